"""Exact properties of an estimator, which need no simulation."""
