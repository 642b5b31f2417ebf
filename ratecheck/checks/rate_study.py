"""The check of a rate on several scenarios: plan, simulate and read each until one is refuted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ratecheck.checks.affordability import Affordability
from ratecheck.checks.ascent import Ascent
from ratecheck.checks.rate_outcome import UNSETTLED_SHARE, conclude
from ratecheck.checks.studies import INTERRUPTED, OUT_OF_TIME, Study
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.engine.streams import extend
from ratecheck.inference.drifts import drift, spans
from ratecheck.inference.planning import Design, Means, plan
from ratecheck.inference.reading import Criterion, Trend
from ratecheck.protocol import Limits, Scenario, UseInstead
from ratecheck.reports.findings import size_text
from ratecheck.reports.verdict import Verdict

_FOLLOWED = 3  # scenarios that are followed beyond the usual sizes, which are dear
_MOST_UNSETTLED = 3  # once a pass is out of reach; less suspicious scenarios will hardly refute
_ROWS_TO_SHRINK = 2**25  # on all the attempts: a few refutations of a clear defect
_PATIENCE = 3  # times the refutation's rows, on one attempt; a sound relative would take far more
_KEPT_DRIFT = 0.8  # by a simpler model; or shrinking would end on one that other seeds pass
_TIMED = 2  # replications at a new size: one to trace its memory, and one to time


@dataclass
class RateStudy(Study[Verdict]):
    """With `design`, the replications at each n are given, and nothing is planned."""

    estimator: Estimator
    scenarios: list[Scenario]
    rate: Any
    criterion: Criterion
    limits: Limits
    seed: int
    shrink: bool
    design: Mapping[float, int] | None
    replay: Callable[[Scenario, dict[str, Any]], str]
    ascents: list[Ascent] = field(default_factory=list)
    _suspect: Ascent | None = None

    def run(self, runner: Runner) -> None:
        self._runner, self._affordable = runner, Affordability(runner, self.limits)
        self.ascents += [self._begin(each, len(self.scenarios)) for each in self.scenarios]
        while chosen := self._next():
            self._advance(chosen)
        for index, ascent in enumerate(self.ascents):
            if self.shrink and ascent.is_refuted and not self._affordable.notes:
                self.ascents[index] = self._simplest(ascent)

    def _begin(self, scenario: Scenario, among: int) -> Ascent:
        ladder = scenario.ladder(self.rate, self.limits, self.estimator.asked)
        return Ascent(self.estimator, ladder, self.criterion, self.seed, among)

    def _next(self) -> list[Ascent]:
        """Pursue a suspect alone; else glance at a new scenario; else advance them all a step."""
        settled = [ascent for ascent in self.ascents if ascent.is_settled]
        unsure = sum(ascent.reading.trend not in (Trend.BOUNDED, Trend.EXACT) for ascent in settled)
        is_hopeless = unsure >= _MOST_UNSETTLED + UNSETTLED_SHARE * len(self.ascents)
        if is_hopeless or any(ascent.is_refuted for ascent in settled):
            return []
        if not (waiting := [ascent for ascent in self.ascents if not ascent.is_settled]):
            return self._followed_up()
        if self._suspect not in waiting or self._suspect.suspicion < 0:
            chief = max(waiting, key=lambda ascent: ascent.suspicion)
            self._suspect = chief if chief.suspicion > self.criterion.gap / 2 else None
        if self._suspect:
            return [self._suspect]
        return [ascent for ascent in waiting if ascent.reading.trend is Trend.TOO_FEW][
            :1
        ] or waiting

    def _followed_up(self) -> list[Ascent]:
        """Reopen the few passes that may hide a rise, and whose bias moves most."""

        def movement(ascent: Ascent) -> float:
            first, *_, last = spans(ascent.reading.span)[-1]
            return abs(last.bias.value - first.bias.value) / last.risk.value

        if any(ascent.among <= _FOLLOWED for ascent in self.ascents):
            return []
        passes = [ascent for ascent in self.ascents if ascent.reading.trend is Trend.BOUNDED]
        chosen = sorted((each for each in passes if each.reading.may_hide), key=movement)[
            -_FOLLOWED:
        ]
        for ascent in chosen:
            ascent.among, ascent.is_settled = _FOLLOWED, False
        return chosen

    def _advance(self, ascents: list[Ascent]) -> None:
        wanted = []
        for ascent in ascents:
            try:
                design = ascent.wanted or self._plan(ascent)
                wanted += [(ascent.stream(s, self._runner), count) for s, count in design.items()]
            except UseInstead as other:
                ascent.start_again(other.ladder)
        extend(self._runner, wanted)
        for stream, _ in wanted[:1]:
            self._affordable.learn_memory(stream)
        for ascent in ascents:
            ascent.look()
            ascent.wanted = self._plan(ascent)
            ascent.is_settled = not ascent.wanted

    def _plan(self, ascent: Ascent) -> Design:
        """Return the next replications, no larger than the costs seen so far can vouch for."""
        ladder = ascent.ladder
        if self.design:
            return {} if ascent.sizes else {ladder.scale_of(n): r for n, r in self.design.items()}
        scales = [scale for scale in ladder.scales if scale < ascent.ceiling]
        costs, most = self._affordable.costs([ascent.rows(scale) for scale in scales])
        sharing = 1 / ascent.among, ascent.among <= _FOLLOWED
        means = Means(
            dict(zip(scales, costs, strict=True)),
            most,
            ladder.reach,
            ladder.knows_its_bias,
            *sharing,
        )
        design = plan(ascent.sizes, ascent.reading, self.criterion, means)
        for scale in sorted(design.keys() - ascent.sizes.keys()):
            rows, among = ascent.rows(scale), 1 if ascent is self._suspect else ascent.among
            obstacle = self._affordable.obstacle(
                ladder.n(scale), rows, ascent.rows(scales[0]), among, is_basic=scale in scales[:3]
            )
            if obstacle and scale != scales[0] and self._stop_below(scale, ascent, obstacle):
                return self._plan(ascent)
            if rows > 2 * self._runner.costs.largest_tried and not ascent.has_begun:
                return {scale: _TIMED}
        return design

    def _stop_below(self, scale: float, ascent: Ascent, obstacle: str) -> bool:
        """Lower the ceiling or, if too few sizes are left, the whole ladder; say if it could."""
        ladder = ascent.ladder
        highest = ladder.n(max(each for each in ladder.scales if each < scale))
        has_failed = any(size.failures for size in ascent.sizes.values())  # a new start forgets it
        if scale > ladder.scales[2] or has_failed or ("memory" in obstacle and self.limits.min_n):
            ascent.ceiling = scale
        elif self.limits.min_n or highest < 256:
            return False
        else:
            ascent.cap = Limits(None, int(highest))
            ascent.start_again(ladder.scenario.ladder(self.rate, ascent.cap, self.estimator.asked))
        ascent.obstacle = self._affordable.notes["size"] = obstacle
        return True

    def _simplest(self, refutation: Ascent) -> Ascent:
        """Return the refutation on the simplest relative that can be afforded."""
        budget, found = _ROWS_TO_SHRINK, abs(drift(refutation.reading.span).value)
        wanted = min(_KEPT_DRIFT * found, 2 * self.criterion.gap)
        patience = _PATIENCE * refutation.rows_drawn
        for relative in refutation.ladder.scenario.simpler():
            attempt = self._begin(relative, 1)
            while not attempt.is_settled and attempt.rows_drawn < min(patience, budget / 2):
                self._advance([attempt])
            if attempt.is_refuted and abs(drift(attempt.reading.span).value) >= wanted:
                return attempt
            if (budget := budget - attempt.rows_drawn) <= 0:
                break
        return refutation

    def result(self, cut_short: str | None = None) -> Verdict | None:
        for ascent in self.ascents:
            ascent.look()
        if cut_short == INTERRUPTED and not any(ascent.has_begun for ascent in self.ascents):
            return None
        outcome, lead, findings = conclude(self.ascents, cut_short)
        scenario = lead.ladder.scenario
        if outcome == "refuted":
            advice = scenario.advice(self.estimator.given, self.estimator.asked)
            findings[0] = replace(findings[0], advice=advice)
        limited = self._limits_met(lead, outcome == "refuted", cut_short)
        pinned: dict[str, Any] = {}
        if lead.sizes and (
            limited
            or self.design
            or not lead.is_settled
            or (lead.has_passed and len(self.ascents) > 1)
        ):
            pinned["replications"] = {size.n: size.replications for size in lead.sizes.values()}
            pinned |= {"sampler": "full"} if lead.has_left_local else {}
            pinned |= {"max_n": lead.cap.max_n} if lead.cap else {}
        return Verdict(
            outcome,
            tuple(findings),
            self.estimator.name,
            scenario.target,
            self.criterion.sharp,
            self.criterion.loss.name,
            self.seed,
            self.replay(scenario, pinned),
            lead.ladder.derivation(),
            limited,
            scenario.source,
        )

    def _limits_met(self, lead: Ascent, is_refuted: bool, cut_short: str | None) -> str | None:
        """Say how time or memory limited the check, and what it did not reach."""
        relevant = [lead] if is_refuted else self.ascents
        notes = [next((each.obstacle for each in relevant if each.obstacle), None)]
        notes.append(self._affordable.notes.get("plan"))
        if cut_short == OUT_OF_TIME:
            notes.append(f"the budget of {self._runner.seconds:g} s ran out")
        if not any(notes):
            return None
        if short := [each for each in relevant if max(each.sizes, default=0) < each.ladder.reach]:
            usual = size_text(short[0].ladder.n(short[0].ladder.reach))
            where = f" on {len(short)} of {len(relevant)} models" * (len(relevant) > 1)
            notes.append(f"the usual n = {usual} was not reached{where}")
        return "; ".join(filter(None, notes))

    def settled(self) -> tuple[int, int]:
        return sum(ascent.is_settled for ascent in self.ascents), len(self.scenarios)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        """An open scenario is taken to need as much again, or as much as the furthest has had."""
        furthest = max(self.ascents, key=lambda ascent: ascent.rows_drawn, default=None)
        for ascent in self.ascents:
            if furthest and not ascent.is_settled:
                for stream in list(furthest.streams.values()):
                    yield stream.experiment.rows, stream.replications
