"""A Hypothesis strategy for confounded studies.

One coordinate drives both the treatment and the outcome. Where a function bends, it bends in that
coordinate too, so that a linear model of it leaves a bias which no sample size removes.
"""

from typing import Any

from hypothesis import strategies as st

from ratecheck.problems.regression.shapes import coordinate_names, times, total
from ratecheck.problems.treatments.model import Treatment
from ratecheck.validation import one_of

# Which parts a linear model gets right: the propensity's logit, or the mean outcomes.
_LINEAR = {
    "either": st.sampled_from([{"outcomes"}, {"propensity"}]),
    "propensity": st.just({"propensity"}),
    "outcomes": st.just({"outcomes"}),
    "both": st.just({"propensity", "outcomes"}),
    "neither": st.just(set[str]()),
}
_SIGNS = st.sampled_from([1, -1])
_LEVELS = st.sampled_from([2, 3, 4])
_NOISE_LEVELS = st.sampled_from([1, 0.5, 0.25])
_NOISES = st.sampled_from(["gaussian", "bounded", "skewed"])


def treatments(
    d: Any = 2,
    s: Any = 2,
    *,
    linear: str = "either",
    sigma: Any = _NOISE_LEVELS,
    noise: Any = _NOISES,
) -> st.SearchStrategy[Treatment]:
    """Return a strategy of confounded studies, with propensities from 0.07 to 0.93.

    The target is "ATE", and the estimator takes X, a and y.

    Parameters
    ----------
    d, s, sigma, noise
        As in `Treatment`; each may be a value or a strategy.
    linear : str
        What a linear model gets right: the logit of the "propensity", the mean "outcomes", "both"
        or "neither". With "either", each study has exactly one of the two, so a doubly robust
        estimator passes, and one that relies on either model is refuted.

    Returns
    -------
    strategy of Treatment
        To pass to a check as its `models`.

    Examples
    --------
    >>> nonparametric = treatments(linear="neither")
    """
    options = {"d": d, "s": s, "sigma": sigma, "noise": noise}
    fixed = {k: v for k, v in options.items() if not isinstance(v, st.SearchStrategy)}
    Treatment("0.5", "0", "0", **fixed)  # so that a bad option fails here, not inside Hypothesis
    return _treatments(options, one_of("linear", linear, _LINEAR))


@st.composite
def _treatments(draw: st.DrawFn, options: dict[str, Any], linear: str) -> Treatment:
    drawn = {k: draw(v) if isinstance(v, st.SearchStrategy) else v for k, v in options.items()}
    # Each of these runs from -1 to 1, and the bend from 0 to 1.
    u, *others = draw(st.permutations([f"2*{x} - 1" for x in coordinate_names(int(drawn["d"]))]))
    power = f"abs({u})^{drawn['s']:g}".removesuffix("^1") if drawn["s"] < 2 else f"({u})^2"
    bend = draw(st.sampled_from([power, f"(1 - cos({times(3, u)}))/2"]))
    parts, slope, curvature = draw(_LINEAR[linear]), draw(_SIGNS), draw(_SIGNS)

    logit = [times(0.4 * draw(_SIGNS), v) for v in others[:1]]
    if "propensity" in parts:
        logit = [times(2 * slope, u), *logit]
    else:
        logit = [times(1.1 * slope, u), times(2 * curvature, bend), f"{-curvature}", *logit]
    baseline = [times(2, u), *(times(draw(_SIGNS), v) for v in others)]
    effect = [times(2, u), *(times(draw(_SIGNS) / 2, v) for v in others[:1])]
    if "outcomes" not in parts:
        baseline.append(times(sign := draw(_SIGNS), bend))
        effect.append(times(3 * sign, bend))
    return Treatment(
        f"1/(1 + exp(-({total(0, logit)})))",
        # With the other sign, a level would cancel the bias that wrong weights leave.
        total(-slope * draw(_LEVELS), baseline),
        total(-slope * draw(_LEVELS), effect),
        is_generated=True,
        **drawn,
    )
