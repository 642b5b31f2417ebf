"""The loops behind the functionals.

`neighbourhoods` searches once, `comparison` reads that, and `sums` reduces what it finds.
`coordinates` serves `columns` and `metrics`, `splines` the trend, and `cholesky` both of those.
`parabolas` serves `expansion`.
"""
