"""Estimators of the regression function at a point or along a curve."""
