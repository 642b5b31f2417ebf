"""An asymptotic calculus of powers, logarithms and exponentials with symbolic exponents.

Everything is a function of one variable x that tends to infinity: n, or 1/h.

- `polynomials`, `inequalities`: a normal form for exponents, and proofs about their signs.
- `facts`: the sign of a constant. A sign that the assumptions leave open raises `Split`.
- `assumptions`: from what a user assumes to those facts.
- `cases`: reruns a derivation once for each sign, and gathers the answers.
- `constants`: powers and logarithms of constants whose signs only the facts know.
- `monomials`: the scale x^a (log x)^b (log log x)^c ... exp(...), and how two of them compare.
- `series`: sums of monomials with a bound on what was left out, and their arithmetic.
- `expansion`: from a formula to its series, with more terms whenever the first ones cancel.
- `calculus`: integration by Karamata's theorem, and inversion by de Bruijn's iteration.
"""
