"""Estimators of the regression function at a point or along a curve.

`estimates`  the public functions
`balance`    Gaïffas' bandwidth H_n
`adaptive`   Lepski's rule
`curves`     fits at many points, which share their moments by `sliding`
`smoother`   the fit at one point
`compiled`   the loops over the rows of a window

`arguments`, `kernels` and `monomials` turn a call's options into what those read.
"""
