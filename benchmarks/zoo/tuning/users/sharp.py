"""Claims that the error falls at a rate and no faster."""

from math import log

from benchmarks.zoo.parts import knn, on_first_rows
from benchmarks.zoo.tuning.users import functions as f
from benchmarks.zoo.tuning.users.claims import true_and_false
from benchmarks.zoo.tuning.users.functionals import (
    binned_plugin,
    mean_response,
    rice,
    variance_within_cells,
)
from benchmarks.zoo.tuning.users.smoothers import (
    cubic_spline,
    local_linear,
    nadaraya_watson,
    neighbours,
    polynomial,
    regressogram,
)
from estimators import neighbour_moment
from ratecheck import Model

true, false = true_and_false("sharp", sharp=True)

# fmt: off
CASES = [
    true("sharp: the mean", mean_response,
        "E[m]", Model("sin(5*x)", sigma=0.5, noise="heavy"),
        why="It is unbiased, and its spread is a constant over √n."),
    true("sharp: Rice under weak noise", rice,
        "sigma^2", Model(f.HARDLE, sigma=0.003),
        why="The bias of n^(-2) leads at first, and then leaves a spread of n^(-1/2)."),
    true("sharp: neighbour products on bumps", neighbour_moment,
        "E[m^2]", Model(f.BUMPS, sigma=0.1),
        why="The bias ends as n^(-2), and the spread is n^(-1/2)."),
    true("sharp: regressogram", regressogram(lambda n: 2 * n ** (1 / 3)),
        "L2", Model("sin(20*x)", sigma=0.1),
        why="Bias and spread are both exactly of the order of a bin's width."),
    true("sharp: cubic spline on the bump", cubic_spline(lambda n: 4 * n**0.2),
        "L2", Model(f.BUMP, sigma=0.4, s=2),
        why="The bias of n^(-4/5) vanishes beside a spread of n^(-2/5)."),
    true("sharp: neighbours on a smooth curve", knn,
        "L2", Model("sin(5*x)", sigma=0.1),
        why="The bias, mostly from the edges, is n^(-1/2), but the spread is n^(-1/3)."),
    true("sharp: window at a corner", nadaraya_watson(lambda n: n ** (-1 / 3)),
        "m(x0)", Model(f.CORNER, sigma=0.3),
        why="Bias and spread are both exactly of the order of h."),
    true("sharp: local linear in sup", local_linear(lambda n: 0.3 * (log(n) / n) ** 0.2),
        "sup", Model("sin(2*pi*x)", sigma=0.5, s=2),
        why="The largest bias is h², and the largest noise (log n / nh)^(1/2) is of that order."),

    false("sharp: Rice at n^(-2/5)", rice,
        "sigma^2", Model("sin(5*x)", sigma=0.5), rate="n^(-2/5)",
        why="Too fast: the error is n^(-1/2)."),
    false("sharp: cell variances on Ishigami", variance_within_cells(lambda n: (n / 2) ** (1 / 3)),
        "sigma^2", Model(f.ISHIGAMI, d=3, sigma=2),
        why="Too fast: the bias is n^(-2/3) and the spread n^(-1/2), against n^(-1/3)."),
    false("sharp: a line fitted to a line", polynomial(1),
        "L2", Model("1 + 2*x", sigma=1, s=2),
        why="Too fast: the error is n^(-1/2), against n^(-2/5)."),
    false("sharp: cubic spline at the Lipschitz rate", cubic_spline(lambda n: 3 * n ** (1 / 9)),
        "L2", Model("sin(5*x)", sigma=0.3),
        why="Too fast: bias and spread are both n^(-4/9), against n^(-1/3)."),
    false("sharp: plug-in where m crosses the kink", binned_plugin(lambda n: n ** (1 / 3)),
        "E[abs(m)]", Model("2*x - 0.7", sigma=0.5),
        why="Too fast: only bins at the crossing are biased, by n^(-2/3), which leaves n^(-1/2)."),
    false("sharp: k = 2n^0.45", neighbours(lambda n: 2 * n**0.45),
        "L2", Model(f.HARDLE, sigma=0.1),
        why="Too slow: the spread is n^(-0.225), against n^(-1/3)."),
    false("sharp: Rice on n^(3/4) rows", on_first_rows(rice, power=0.75),
        "sigma^2", Model(f.SINE_BUMP, sigma=0.3),
        why="Too slow: the spread is n^(-3/8)."),
    false("sharp: 5n^(1/5) bins", regressogram(lambda n: 5 * n**0.2),
        "L2", Model("sin(5*x)", sigma=1),
        why="Too slow: the bias is a bin's width, n^(-1/5), against n^(-1/3)."),
]
# fmt: on
