"""Density estimation: the estimator is given X alone."""
