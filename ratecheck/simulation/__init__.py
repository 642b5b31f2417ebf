"""Running an estimator on samples from a model, reproducibly."""
