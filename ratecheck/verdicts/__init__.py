"""From errors to an outcome: agrees, refuted or inconclusive."""
