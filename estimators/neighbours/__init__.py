"""Each row's nearest neighbours, and Chen's estimators built on them.

`estimates`  the public functions
`compiled`   the exact search, and the sums over what it finds
"""
