"""Simulations that another program ran and saved. Only this package imports pandas."""
