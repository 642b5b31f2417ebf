"""Sound and broken claims for `check_limit` and `check_size`. The labels are model-labelled.

Each follows from a textbook result, and was written before any check was run on it.
"""
