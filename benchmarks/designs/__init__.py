"""Awkward covariates with a simulated response, for `benchmarks/functionals.py awkward`.

`tuning` shaped the method and set its constants. `held_out` has led to no change.
"""
