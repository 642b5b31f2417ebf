"""Root-n estimators of E[g(m(X))] and of the noise variance, with intervals.

`residuals`   a nearly unbiased estimate of the noise variance at each row
`expansion`   g as a parabola around a pilot estimate of m, found numerically
`intervals`   the standard error, and the allowance for bias
`estimates`   the public functions, each a mean of own terms plus weighted noise variances
"""
