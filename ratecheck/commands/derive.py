"""`ratecheck derive`: print the derivation of a rate, for a target, a design or a bound."""

import argparse
import json
from typing import Any

# The options that belong to each kind of derivation; the first of each selects it.
_OPTIONS = {
    "target": ("target", "d", "s", "margin"),
    "omega": ("omega", "nu", "F", "sigma", "assume", "n"),
    "bound": ("bound", "over", "assume"),
}
_RESULTS = (
    *("rate", "exponent", "k", "bandwidth", "optimum", "minimiser", "minimum", "kind"),
    *("equation", "closed_form", "s", "beta", "rho", "degree", "theorem", "hypothesis"),
)
_DIGITS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target = parser.add_argument_group("the default rate of a target")
    target.add_argument(
        "target", nargs="?", help='such as "E[g(m)]", "P(m > t)", "sigma^2", "m(x0)", L2 or ATE'
    )
    target.add_argument("--d", help="the dimension, a number or a name (default: 1)")
    target.add_argument("--s", help="the smoothness of m, a number or a name (default: 1)")
    target.add_argument("--margin", help="the margin exponent at a threshold (default: 1)")

    point = parser.add_argument_group("the rate at a point, from the bandwidth equation")
    point.add_argument("--omega", help='the modulus of continuity, such as "r*h^s"')
    point.add_argument(
        "--nu", nargs="+", help="the design's density at distance h; or the left and the right one"
    )
    point.add_argument("--F", nargs="+", help="the integral of nu from 0 to h, in place of nu")
    point.add_argument("--sigma", help="the noise level (default: 1)")
    point.add_argument("--n", nargs="+", help="sample sizes at which to give the exact root")

    bound = parser.add_argument_group("the best tuning parameter of an error bound")
    bound.add_argument("--bound", help='a sum of terms, such as "h^2 + 1/sqrt(n*h)"')
    bound.add_argument("--over", help="the tuning parameter, such as h or k")

    parser.add_argument(
        "--assume", action="append", help='what is known of the symbols, such as "beta > -1"'
    )
    parser.add_argument("--latex", action="store_true", help="write the derivation in LaTeX")
    parser.add_argument("--json", action="store_true", help="write one JSON object")


def run(arguments: argparse.Namespace) -> int:
    import mpmath

    from ratecheck.siblings import theory

    kind, options = _chosen(arguments)
    formula, sizes = options.pop(kind), options.pop("n", [])
    result: Any
    if kind == "target":
        result = theory.target_rate(formula, **options)
    elif kind == "omega":
        sides = {name: options[name] for name in ("nu", "F") if name in options}
        options |= {name: side[0] for name, side in sides.items() if len(side) == 1}
        result = theory.pointwise_rate(formula, **options)
    elif "over" in options:
        result = theory.balance(formula, **options)
    else:
        raise ValueError("--bound needs --over, the name of the tuning parameter, such as --over h")

    exact = [
        {
            "n": size,
            "bandwidth": mpmath.nstr(result.bandwidth_at(size), _DIGITS),
            "rate": mpmath.nstr(result.rate_at(size), _DIGITS),
        }
        for size in sizes
    ]
    explanation = result.explain(latex=arguments.latex)
    if arguments.json:
        found = {name: getattr(result, name, None) for name in _RESULTS}
        record = {name: str(value) for name, value in found.items() if value is not None}
        print(json.dumps({**record, "exact": exact, "explanation": explanation}))
        return 0
    print(explanation)
    comment = "% " if arguments.latex else ""
    for row in exact:
        print(comment + "At n = {n}, h_n = {bandwidth} and the rate is {rate}.".format(**row))
    return 0


def _chosen(arguments: argparse.Namespace) -> tuple[str, dict[str, Any]]:
    """Return the kind of derivation and its options, refusing those of another kind."""
    names = [name for group in _OPTIONS.values() for name in group]
    given = {name: getattr(arguments, name) for name in names}
    given = {name: value for name, value in given.items() if value is not None}
    kinds = [kind for kind in _OPTIONS if kind in given]
    if len(kinds) != 1:
        raise ValueError(
            'give one of: a target, such as "E[m^2]"; --omega with --nu or --F; --bound with --over'
        )
    kind = kinds[0]
    if stray := [f"--{name}" for name in given if name not in _OPTIONS[kind]]:
        chosen = "a target" if kind == "target" else f"--{kind}"
        allowed = ", ".join(f"--{name}" for name in _OPTIONS[kind][1:])
        raise ValueError(f"{', '.join(stray)} cannot go with {chosen}, which takes {allowed}")
    return kind, given
