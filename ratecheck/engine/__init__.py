"""Running an estimator on the samples of any problem, reproducibly."""
