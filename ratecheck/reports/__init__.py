"""Verdicts as text, data, figures and pages."""
