"""Reported bugs and current estimators of public packages; see docs/real-bugs.md."""
