"""The tuning parameter that makes an error bound smallest.

- `terms`: takes the bound apart into terms, each a function of n times one of the parameter.
- `crossings`: finds where the terms that rise meet those that fall, in one case.
- `optimum`: the result, `Balance`.
- `bounds`: `balance`, which reads a bound and gathers its cases.
"""
