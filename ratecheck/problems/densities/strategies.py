"""A Hypothesis strategy for densities of a stated smoothness."""

from typing import Any, NamedTuple

from hypothesis import strategies as st

from ratecheck.problems.densities.model import NORMAL, Density

# Each list starts with its simplest value, towards which Hypothesis shrinks.
_SCALES = st.sampled_from([1, 1000, 0.001, 50, 0.02])
_LOCATIONS = st.sampled_from([0, 10, -3])  # in units of the scale
_CORRELATIONS = st.sampled_from([0.6, -0.6, 0])
_WANDER = 0.5  # half of a wide bin


class _Shape(NamedTuple):
    """A mixture with a spread of about 1, and a point at which it is hard to estimate."""

    mixture: list[str]
    weights: list[float] | None
    x0: float


def densities(d: Any = 1, s: Any = 2, *, scale: Any = _SCALES) -> st.SearchStrategy[Density]:
    """Return a strategy of skewed, multimodal and cusped densities of smoothness s.

    The targets are "f(x0)", "L2" and "entropy", and the estimator takes X alone.

    Parameters
    ----------
    d, s, scale
        As in `Density`; each may be a value or a strategy. By default the scale runs from 0.001 to
        1,000.

    Returns
    -------
    strategy of Density
        To pass to a check as its `models`.

    Examples
    --------
    >>> lipschitz = densities(d=2, s=1)
    """
    options = {"d": d, "s": s, "scale": scale}
    fixed = {k: v for k, v in options.items() if not isinstance(v, st.SearchStrategy)}
    Density(NORMAL, **fixed)  # so that a bad option fails here, not inside Hypothesis
    return _densities(options)


@st.composite
def _densities(draw: st.DrawFn, options: dict[str, Any]) -> Density:
    drawn = {k: draw(v) if isinstance(v, st.SearchStrategy) else v for k, v in options.items()}
    frame = Density(NORMAL, **drawn)
    shape, centre = draw(st.sampled_from(_shapes(frame.s))), draw(_LOCATIONS)
    return Density(
        shape.mixture,
        weights=shape.weights,
        correlation=draw(_CORRELATIONS) if frame.d > 1 else 0,
        location=float(f"{centre * frame.scale:.12g}"),
        x0=float(f"{(centre + shape.x0) * frame.scale:.12g}"),
        wander=_WANDER,
        is_generated=True,
        **drawn,
    )


def _shapes(s: float) -> list[_Shape]:
    """chi(s + 1) starts as t^s, and gennorm(s) peaks as -|t|^s, so neither is smoother than s.

    A gamma law starts as t^s too, but a kernel's bias would near its limit only as 1 - O(h).
    """
    edge = f"chi({s + 1:.12g})"
    shapes = [
        _Shape(["skewnorm(4, scale=1.5)"], None, 0.5),
        _Shape(["norm(-1, 0.5)", "norm(1, 0.5)"], [2, 1], -1),
        _Shape(["norm(0, 0.4)", "norm(-1.5, 0.4)", "norm(1.5, 0.5)"], None, -0.7),
        _Shape([edge], None, round(s**0.5, 1)),
        _Shape([edge, "norm(-1)"], [2, 1], 0),
    ]
    cusp = _Shape([f"gennorm({s:.12g}, scale={min(s, 1) ** (1 / s):.2g})", "norm(1)"], [2, 1], 0)
    return shapes + [cusp] * bool(s % 2)  # an even power is smooth
