"""What a sound estimator may show on one model, short of its asymptotic regime.

A smoother's bias follows m's own modulus w(h), not h^s. Until h resolves m's features, w(h) / h^s
rises as h shrinks, and so may that bias in units of theory. And an error that is still well below
what theory allows with its constants may have been lucky so far, or hidden under the noise.
"""

import math
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.integration import even_points
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.targets.base import Target
from ratecheck.problems.regression.targets.curves import Curve, ExcessRisk
from ratecheck.problems.regression.targets.functionals import Functional, Threshold
from ratecheck.problems.regression.targets.points import Derivative, PointValue
from ratecheck.problems.regression.tuning import Tuning

_STEPS = np.array([1, 0.7, 0.45, 0.25, 0.1])  # as shares of h; one alone could match a period
_SMALLEST_DIFFERENCE = 1e-9  # relative to m; smaller ones are lost to rounding
_SMOOTHEST = 1e-4  # roughness, relative to m, below which it counts as constant
_BIAS_SHARE = 0.1  # of w(h); a line fitted to a parabola has 1/12
_NEARLY = 0.8  # share of its limiting growth, below which an excess risk counts as stalling
_WELL_BELOW = 1 / 3  # of the error of theory's window; more would excuse fixed bandwidths


class Allowance(NamedTuple):
    """As in `protocol.Theory`, but in the units of the error."""

    sound_bias: float = 1.0
    tolerated_bias: float = 0.0
    tolerated: float = 0.0


@singledispatch
def allowance(target: Target, model: Model, tuning: Tuning) -> Allowance:
    """The bias of a smooth functional is a squared change in m."""
    return Allowance(_roughness_of_the_curve(model, tuning) ** 2)


@allowance.register
def _of_a_functional(target: Functional, model: Model, tuning: Tuning) -> Allowance:
    is_linear = target.derive(model).kind == "linear"
    return Allowance() if is_linear else allowance.dispatch(Target)(target, model, tuning)


@allowance.register
def _of_a_threshold(target: Threshold, model: Model, tuning: Tuning) -> Allowance:
    """Bins may put the jump anywhere within one of them, however well their edges fell at first."""
    here, there = map(target.g, _within_a_bin(model, tuning))
    one_bin = 4 * float(np.abs(here - there).mean())  # a row moves by a quarter of one, on average
    return Allowance(_roughness_of_the_curve(model, tuning), tolerated=one_bin)


@allowance.register
def _of_a_classifier(target: ExcessRisk, model: Model, tuning: Tuning) -> Allowance:
    """The excess risk of a window's mean, which stalls while m is within its error of 1/2."""
    from scipy.special import ndtr  # slow to import

    here, there = _within_a_bin(model, tuning)
    gaps = np.abs(here - 0.5)
    error = _error_of_a_window(model, tuning, _roughness_of_the_curve(model, tuning))
    excess, at_thrice = (float(np.mean(2 * gaps * ndtr(-gaps / e))) for e in (error, 3 * error))
    # Past the stall, three times the error would cost 3^(1 + margin) times as much.
    is_stalling = at_thrice < _NEARLY * 3 ** (1 + model.margin) * excess
    one_bin = 4 * float(np.mean(2 * gaps * ((here > 0.5) != (there > 0.5))))
    sound_bias = max(excess * tuning.window ** ((1 + model.margin) / 2), _SMOOTHEST)
    return Allowance(sound_bias, tolerated=max(one_bin, 2 * excess * is_stalling))


@allowance.register
def _of_a_curve(target: Curve, model: Model, tuning: Tuning) -> Allowance:
    return _of_a_window(model, tuning, _roughness_of_the_curve(model, tuning))


@allowance.register
def _of_a_point(target: PointValue, model: Model, tuning: Tuning) -> Allowance:
    around = model.point + tuning.h * np.linspace(-0.5, 0.5, 5)[:, None]
    return _of_a_window(
        model, tuning, roughness(model, tuning.h, np.repeat(around, model.d, axis=0))
    )


@allowance.register
def _of_a_derivative(target: Derivative, model: Model, tuning: Tuning) -> Allowance:
    of_the_value = _of_a_point(target, model, tuning)
    return of_the_value._replace(tolerated_bias=of_the_value.tolerated_bias / tuning.h)


def roughness(model: Model, h: float, around: Array) -> float:
    """Return w(h) / h^s, where w is the largest typical ⌈s⌉-th difference of m over steps up to h.

    The differences are taken along each axis in turn, around these points of the unit cube, and
    are sized by their root mean square.
    """
    order = math.ceil(model.s)
    h = min(max(h, _SMALLEST_DIFFERENCE ** (1 / order)), 1 / order)
    signs = np.array([(-1) ** j * math.comb(order, j) for j in range(order + 1)])
    rows, axes = np.arange(len(around)), np.arange(len(around)) % model.d
    largest = _SMOOTHEST * h**model.s * (float(np.abs(model.typical_values).mean()) or 1)
    for step in h * _STEPS:
        start = np.clip(around[rows, axes] - order * step / 2, 0, 1 - order * step)
        stencils = np.repeat(around.clip(0, 1)[None], order + 1, axis=0)
        stencils[:, rows, axes] = start + step * np.arange(order + 1)[:, None]
        values = model.regression(stencils.reshape(-1, model.d)).reshape(order + 1, -1)
        differences = np.nan_to_num(signs @ values, posinf=0, neginf=0)  # m may have a pole at 0
        largest = max(largest, math.sqrt(np.mean(differences**2)))
    return largest / h**model.s


def _roughness_of_the_curve(model: Model, tuning: Tuning) -> float:
    return roughness(model, tuning.n ** (-1 / (2 * model.s + model.d)), even_points(1024, model.d))


def _of_a_window(model: Model, tuning: Tuning, rough: float) -> Allowance:
    return Allowance(rough, tolerated_bias=_WELL_BELOW * _error_of_a_window(model, tuning, rough))


def _error_of_a_window(model: Model, tuning: Tuning, rough: float) -> float:
    return model.noise_level / math.sqrt(tuning.window) + _BIAS_SHARE * rough * tuning.h**model.s


def _within_a_bin(model: Model, tuning: Tuning) -> tuple[Array, Array]:
    """Return m at evenly spread points, and at others up to half a bin from them."""
    side, uniforms = (tuning.window / tuning.n) ** (1 / model.d), even_points(2**14, model.d)
    moved = np.abs(uniforms + side * (np.random.default_rng(0).random(uniforms.shape) - 0.5))
    moved = np.minimum(moved, 2 - moved) * np.nextafter(1, 0)  # reflected at the walls
    here, there = (model.regression(model.covariates.transform(u)) for u in (uniforms, moved))
    return here, there
