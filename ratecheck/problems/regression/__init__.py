"""Regression models with known truth, and the strategies that generate them."""
