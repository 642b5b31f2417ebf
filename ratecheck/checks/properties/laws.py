"""The properties. Each changes a sample in ways whose effect on the truth is known.

A property yields one result for each change: a counterexample, True if the estimate followed the
truth, or False if nothing could be demanded.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ratecheck.checks.properties.trials import ROUNDING, Call, Counterexample, Failed, Trial

Results = Iterator[Counterexample | bool]
Law = Callable[[Trial, Call], Results]

# Relative tolerances: far above what rounding does to a careful sum, far below sampling error.
_SAME_ARITHMETIC, _SAME_PRECISION, _LESS_PRECISION = 1e-10, 1e-6, 1e-3
_Y_OFFSET, _X_OFFSET = 1e8, 1e7  # squaring either loses the differences between rows
_HAIR = 1e-10  # by which tied rows are moved apart
_TIE_BREAKS = 4


def input_unchanged(trial: Trial, call: Call) -> Results:
    """X and y are left as they were."""
    given = replace(call, X=call.X.copy(), y=call.y.copy())
    trial.estimate_in_place(given)
    for name, before, after in (("X", call.X, given.X), ("y", call.y, given.y)):
        yield np.array_equal(before, after) or Counterexample(call, f"it overwrites {name}")


def repeatable(trial: Trial, call: Call) -> Results:
    """The same input gives the same estimate. Randomness comes from the parameter `rng`."""
    first, second = trial.estimate(call), trial.estimate(replace(call, global_seed=1))
    point = int(np.argmax(np.abs(first - second)))
    fault = f"it gives {first[point]} and then {second[point]}; take randomness from `rng`"
    yield trial.agree(first, second, _SAME_ARITHMETIC) or Counterexample(call, fault, point)


def row_order(trial: Trial, call: Call, rounding: float = ROUNDING) -> Results:
    """The order of the rows does not matter, where no rows are tied."""
    if _is_randomised(trial, call):  # then only the estimate's distribution is invariant
        return
    rows = np.arange(len(call.y))
    orders = {
        "with the rows reversed": rows[::-1],
        "with the first row moved to the end": np.roll(rows, -1),
        "with the rows sorted by y": np.argsort(call.y, kind="stable"),
    }
    for change, order in orders.items():
        yield trial.compare(call, call.rows(order), change, _SAME_PRECISION, rounding=rounding)


def shift(trial: Trial, call: Call) -> Results:
    """Adding a constant to y does to the estimate what it does to the truth."""
    for offset in (1, -8):
        yield _shift_y(trial, call, offset, _SAME_PRECISION)


def scale(trial: Trial, call: Call) -> Results:
    """A change in the units of y does to the estimate what it does to the truth."""
    breaks: tuple[float, ...] = getattr(trial.target.derive(trial.model), "breaks", ())
    centre = float(breaks[0]) if len(breaks) == 1 else 0.0

    def stretched(values: np.ndarray, factor: float) -> np.ndarray:
        return centre + factor * (values - centre)

    for factor in (2, 1024, 1 / 64):  # powers of two, which floats multiply exactly
        if response := trial.affine_response(partial(stretched, factor=factor)):
            changed = replace(call, y=stretched(call.y, factor), units=factor)
            change = f"with y times {factor:g}" + f" about {centre:g}" * (centre != 0)
            times, plus = response
            yield trial.compare(call, changed, change, _SAME_PRECISION, times=times, plus=plus)


def duplicates(trial: Trial, call: Call) -> Results:
    """Repeated values of X give a finite estimate, and no row becomes its own neighbour.

    Ties may be broken in any way. But if all ways give one estimate, that is the right one.
    """
    for copies in (2, 3):
        tied = _repeated(call, copies)
        trial.estimate(next(_untied(tied)))
        try:
            trial.estimate(tied)
        except Failed as failure:
            yield Counterexample(tied, f"with repeated values of X, it {failure}")
        yield True

    # A step can hide the effect of a tie-break by chance, and only a mean pairs rows with rows.
    if not trial.target.is_global or trial.target.derive(trial.model).kind == "indicator":
        return
    tied = _repeated(call, 2)
    twins = replace(tied, y=np.tile(call.y, 2))
    # An estimator that passes over rows at distance 0 is sound too. It shows itself on twins.
    limit = _limit(trial, twins)
    if limit is None or not trial.agree(limit, trial.estimate(twins), _SAME_PRECISION):
        return
    limit, estimate = _limit(trial, tied), trial.estimate(tied)
    if limit is not None and not trial.agree(limit, estimate, _LESS_PRECISION):
        fault = f"it gives {estimate[0]:.6g}, but {limit[0]:.6g} with the ties moved a hair apart"
        yield Counterexample(tied, f"{fault}; is a row taken for its own neighbour?")


def integers(trial: Trial, call: Call) -> Results:
    """Whole numbers in y give the same estimate as integers and as floats."""
    whole = replace(call, y=np.round(call.y) + 0.0)
    changed = replace(whole, y=whole.y.astype(np.int64))
    yield trial.compare(whole, changed, "with y as int64", _SAME_PRECISION, rounding=0)


def float32(trial: Trial, call: Call) -> Results:
    """Single precision gives nearly the same estimate as double."""
    single = replace(call, X=call.X.astype(np.float32), y=call.y.astype(np.float32))
    yield trial.compare(call, single, "with X and y as float32", _LESS_PRECISION, rounding=1e-6)


def large_offsets(trial: Trial, call: Call) -> Results:
    """An estimator that follows a small offset in y or in X follows a large one."""
    if _shift_y(trial, call, 1, _SAME_PRECISION) is True:
        yield _shift_y(trial, call, _Y_OFFSET, _LESS_PRECISION)
    # One that bins the unit cube is never taken far from it.
    if all(_shift_x(trial, call, offset, _SAME_PRECISION) is True for offset in (np.e, -np.pi)):
        yield _shift_x(trial, call, _X_OFFSET, _LESS_PRECISION)


def tie_order(trial: Trial, call: Call) -> Results:
    """The order of the rows does not matter, even among ties."""
    if all(result is True for result in row_order(trial, call)):
        yield from row_order(trial, _repeated(call, 2), rounding=0)


def narrow_integers(trial: Trial, call: Call) -> Results:
    """Bytes in y do not overflow, and X may be integers."""
    y = np.round(np.interp(call.y, (call.y.min(), call.y.max()), (1, 200)))
    whole = replace(call, y=y)
    changed = replace(whole, y=y.astype(np.uint8))
    yield trial.compare(whole, changed, "with y as uint8", _SAME_PRECISION, rounding=0)
    corners = replace(call, X=np.round(call.X), x0=np.round(call.x0))
    changed = replace(corners, X=corners.X.astype(np.int64))
    yield trial.compare(corners, changed, "with X as int64", _SAME_PRECISION, rounding=0)


def _is_randomised(trial: Trial, call: Call) -> bool:
    if "rng" in trial.subject.asks_for:
        return True
    return next(repeatable(trial, call)) is not True


def _shift_y(trial: Trial, call: Call, offset: float, tolerance: float) -> Counterexample | bool:
    response = trial.affine_response(lambda values: values + offset)
    if response is None:
        return False
    times, plus = response
    changed, change = replace(call, y=call.y + offset), f"with y plus {offset:g}"
    rounding = ROUNDING + 1e-15 * abs(offset)
    return trial.compare(
        call, changed, change, tolerance, times=times, plus=plus, rounding=rounding
    )


def _shift_x(trial: Trial, call: Call, offset: float, tolerance: float) -> Counterexample | bool:
    changed = replace(call, X=call.X + offset, x0=call.x0 + offset)
    change = f"with X{'' if trial.target.is_global else ' and x0'} plus {offset:g}"
    return trial.compare(call, changed, change, tolerance, rounding=1e-14 * abs(offset))


def _repeated(call: Call, copies: int) -> Call:
    """Return the sample with each row of X repeated, every copy with a different response."""
    y = np.concatenate([np.roll(call.y, copy) for copy in range(copies)])
    return replace(call, X=np.tile(call.X, (copies, 1)), y=y)


def _untied(tied: Call) -> Iterator[Call]:
    rng = np.random.default_rng(0)
    for _ in range(_TIE_BREAKS // 2):
        hair = _HAIR * rng.uniform(-1, 1, tied.X.shape)
        yield replace(tied, X=tied.X + hair)
        yield replace(tied, X=tied.X - hair)


def _limit(trial: Trial, tied: Call) -> np.ndarray | None:
    """Return the estimate that every way of breaking the ties gives, if there is one."""
    estimates = (trial.estimate(untied) for untied in _untied(tied))
    first = next(estimates)
    return first if all(trial.agree(first, other, _SAME_PRECISION) for other in estimates) else None


def _by_name(*laws: Law) -> dict[str, Law]:
    return {law.__name__.replace("_", " "): law for law in laws}


LAWS = _by_name(
    input_unchanged,
    repeatable,
    row_order,
    shift,
    scale,
    duplicates,
    integers,
    float32,
    large_offsets,
)
# A library should have these too, but plain numpy code that is statistically sound often has not.
STRICT_LAWS = _by_name(tie_order, narrow_integers)
