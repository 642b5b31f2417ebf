"""Hold three of scikit-learn's regressors to the minimax rate for a Lipschitz curve, n^(-1/3).

Each is checked with neighbourhoods that grow as n^(2/3), and at its defaults.
"""

from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import ratecheck as rc


def tuned_neighbours(k):
    return KNeighborsRegressor(k)


def tuned_tree(k):
    return DecisionTreeRegressor(min_samples_leaf=k // 4)


def tuned_forest(k):
    return RandomForestRegressor(10, min_samples_leaf=k // 4)


if __name__ == "__main__":
    tuned = tuned_neighbours, tuned_tree, tuned_forest
    defaults = KNeighborsRegressor(), DecisionTreeRegressor(), RandomForestRegressor(10)
    for regressor in *tuned, *defaults:
        print(rc.check_rate(regressor, "L2", rc.models(d=1), seconds=60), end="\n\n")
