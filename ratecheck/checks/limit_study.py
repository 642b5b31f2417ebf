"""The procedure for a limit law: more replications while in doubt, a larger n while it moves."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ratecheck.checks.studies import Study
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import Stream, extend
from ratecheck.inference.limits import FAR, LOOK_BACK, Fit, Law, read
from ratecheck.protocol import BadProblem, Rate, Scenario
from ratecheck.reports.limit import LimitVerdict, ModelLimit

_AGREEING_N, _REFUTING_N = 4096, 16_384  # the least sizes that may do so, unless max_n is lower
_FIRST_COUNT, _GROWTH = 300, 1.5  # of the replications at the top size
_USUAL_COUNT = 1500  # by which a true law agrees
_MOST_COUNT, _MOST_ROWS = 16_000, 2**28  # at one size; but the usual count is always allowed
_LOWER_SHARE = 2  # times as many replications at the cheaper sizes below the top
_FEWEST = 100  # replications that worked, for a fit
_FAILING = 0.01  # the share of failures at the top size beyond which the rest are no fair sample


class SequentialLimit:
    """One scenario, which climbs its sizes until the distance to the law is read."""

    def __init__(
        self,
        estimator: Estimator,
        scenario: Scenario,
        rate: Rate,
        law: Law,
        law_text: str,
        sizes: Sequence[int],
        seed: int,
    ) -> None:
        self.scenario, self._estimator, self._seed = scenario, estimator, seed
        self._rate, self._law, self._law_text, self._sizes = rate, law, law_text, sizes
        self.streams: list[Stream] = []
        self.top, self.refuting_top = (
            min(max(bisect_left(sizes, n), least), len(sizes) - 1)
            for n, least in ((_AGREEING_N, 2), (_REFUTING_N, LOOK_BACK))
        )
        self._count = _FIRST_COUNT
        self.fits: list[Fit] = []
        self.state: str | None = None

    def advance(self, runner: Runner) -> None:
        for n in self._sizes[len(self.streams) : self.top + 1]:
            seed = (self._seed, self.scenario.seed, n)
            self.streams.append(Stream(self._estimator, self.scenario.at(n), seed))
        *lower, top = self.streams
        # From the smallest size up, so that a budget that runs out leaves something to show.
        wanted = [(stream, _LOWER_SHARE * self._count) for stream in lower]
        try:
            extend(runner, [*wanted, (top, self._count)])
        finally:
            self.fits = [fit for stream in self.streams if (fit := self._fit(stream))]
        is_failing = top.results.failures.total() > _FAILING * top.replications
        if is_failing or len(self.fits) < len(self.streams):
            self.state = "failing"
        else:
            self._follow(*read(self.fits))

    def _follow(self, state: str, is_sure: bool) -> None:
        """Conclude, or ask for more replications, or go on to the next size."""
        rows, may_refute = self.streams[-1].experiment.rows, self.top >= self.refuting_top
        most = max(min(_MOST_COUNT, _MOST_ROWS // rows), _USUAL_COUNT)
        if not may_refute and self.fits[-1].distance.value > FAR:  # far off, so go on to larger n
            most = _USUAL_COUNT
        if self.top == len(self._sizes) - 1 and self._count < _USUAL_COUNT:
            is_sure = False  # no larger size will correct a chance reading
        if state == "close" or (state == "stuck" and may_refute):
            self.state = state
        elif not is_sure and self._count < most:
            self._count = min(round(_GROWTH * self._count), most)
        elif state == "moving" and not is_sure and may_refute:  # near, and not seen to move
            self.state = "close"
        elif self.top == len(self._sizes) - 1:
            self.state = state
        else:
            self.top, self._count = self.top + 1, _FIRST_COUNT

    def result(self, cut_short: str | None) -> ModelLimit:
        failures = sum((stream.results.failures for stream in self.streams), Counter[str]())
        return ModelLimit(
            self.scenario.source,
            str(self.scenario),
            self._rate.full_text,
            self._law_text,
            self.state or cut_short or "unfinished",
            tuple(self.fits),
            {int(stream.experiment.n): stream.replications for stream in self.streams},
            failures,
        )

    def _fit(self, stream: Stream) -> Fit | None:
        if stream.results.values.ndim > 1:
            raise BadProblem(
                f"a limit law is that of one number, but the errors on {self.scenario} have "
                f"{stream.results.values.shape[1]} entries; check one of them, or give the "
                "Problem an error= that returns their norm"
            )
        n, (errors, _) = int(stream.experiment.n), stream.errors()
        usable = errors[np.isfinite(errors)]
        if len(usable) < _FEWEST:
            return None
        return Fit.of(n, usable / self._rate.in_full(n), self._law)


@dataclass
class LimitStudy(Study[LimitVerdict]):
    estimator: Estimator
    parts: list[SequentialLimit]
    replay: Callable[[Scenario], str]

    def run(self, runner: Runner) -> None:
        """Advance the scenario that is farthest from its law, until one is refuted.

        Once one is inconclusive the check cannot agree, so the others climb no more than they must.
        """
        while not any(part.state == "stuck" for part in self.parts):
            waiting = [part for part in self.parts if part.state is None]
            if any(part.state not in (None, "close") for part in self.parts):
                waiting = [part for part in waiting if part.top <= part.refuting_top]
            if not waiting:
                return
            max(waiting, key=_least_distance).advance(runner)

    def result(self, cut_short: str | None = None) -> LimitVerdict | None:
        found = [(part.result(cut_short), part.scenario) for part in self.parts]
        found.sort(key=lambda pair: pair[0].urgency)
        if not any(sum(each.replications.values()) for each, _ in found):
            return None
        lead, models = found[0][1], tuple(each for each, _ in found)
        return LimitVerdict(
            models[0].outcome, self.estimator.name, lead.target, self.replay(lead), models
        )

    def settled(self) -> tuple[int, int]:
        return sum(part.state is not None for part in self.parts), len(self.parts)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        for part in self.parts:
            for stream in part.streams if part.state is None else []:
                done = stream.replications
                yield stream.experiment.rows, max(_USUAL_COUNT - done, done / 2)


def _least_distance(part: SequentialLimit) -> float:
    return part.fits[-1].distance.lower(1) if part.fits else np.inf
