"""The loops behind `residuals`: `neighbourhoods` searches once, and `comparison` reads that."""
