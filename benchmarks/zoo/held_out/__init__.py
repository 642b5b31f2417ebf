"""The half on which error rates are reported."""

ENTRIES = []
