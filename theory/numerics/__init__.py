"""Exact finite-n values, computed in L = log(1/h) so that nothing underflows.

- `arithmetic`: evaluates a formula together with a bound on its rounding error.
- `logarithms`: the logarithm of a formula in h, at whatever precision that takes.
- `quadrature`: the mass of a design that has no closed form.
- `roots`: the smallest root of the bandwidth equation.
"""
