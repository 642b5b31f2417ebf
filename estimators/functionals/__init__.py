"""Root-n estimators of E[g(m(X))] and of the noise variance, with intervals.

`estimates`  the public functions, each a mean of own terms plus weighted noise variances
`intervals`  the standard error, and the allowance for bias
`expansion`  g as a parabola around a pilot estimate of m, found numerically
`residuals`  a nearly unbiased estimate of the noise variance at each row
`columns`    the columns of X on a common scale, and the linear trend in them
`compiled`   the loops over each row's neighbours
"""
