"""Awkward covariates with a simulated response, for `benchmarks/functionals.py awkward`.

`tuning` set the constants of the intervals. `held_out` was written before that, and set none.
"""
