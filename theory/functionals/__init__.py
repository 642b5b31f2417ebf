"""How well nearest-neighbour estimators reach E[g(m(X))].

- `pieces`: cuts the real line into intervals on which g is one smooth formula.
- `shapes`: classifies g by what happens at the cuts.
- `averaging`: balances a bound in the noise and the bias of k neighbours.
- `rates`: `functional_rate`, the rate of Chen's estimators for each shape.
- `improved`: the rates of estimators that correct their bias.
- `variances`: the constant in front of a root-n rate.
"""
