"""Sound and broken estimators whose true rates are known, on which the verdicts are scored.

The procedure is tuned on one part, and its error rates are reported on the other.
"""
