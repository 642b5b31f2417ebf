"""Root-n estimators of E[g(m(X))] and of the noise variance, with intervals.

`estimates`  the public functions, each a mean of own terms plus weighted noise variances
`result`     what they return
`intervals`  the standard error, and the allowances for skewness and bias
`expansion`  g as a parabola around a pilot estimate of m, found numerically
`residuals`  a nearly unbiased estimate of the noise variance at each row
`metrics`    the coordinates in which rows are neighbours
`trend`      the additive part of m, which is taken out first
`columns`    the sample in a fixed order, and each column sorted
`compiled`   the loops over the rows
"""
