"""The verdict procedure's error rates on synthetic errors, whose rate is known exactly.

    python -m benchmarks.synthetic_errors [--runs 2000] [--sound-runs 30000]

Each run is a whole check of one model, the hardest case: with more models a defect has more
chances to show. Errors are drawn directly, so a run takes milliseconds.
"""

import argparse
from collections import Counter
from types import SimpleNamespace

import numpy as np

import ratecheck as rc
from ratecheck.modelling.targets import Target
from ratecheck.simulation.errors import Errors
from ratecheck.simulation.experiments import Experiment, Setup
from ratecheck.simulation.subjects import Subject
from ratecheck.verdicts.inquiry import Inquiry
from ratecheck.verdicts.study import conclude, pursue
from ratecheck.verdicts.trends import Standard

LAWS = {
    "Gaussian": lambda rng, size: rng.standard_normal(size),
    "t3": lambda rng, size: rng.standard_t(3, size),
    "skewed": lambda rng, size: rng.standard_exponential(size) - 1,
    "mostly bias": lambda rng, size: 3 + rng.standard_normal(size),
}
SETUP = Setup(Subject(lambda n: 0.0, Target.read("E[m]")))
REAL = Experiment(SETUP, rc.Model("x"))


class Synthetic:
    """An experiment whose claim is n^(-1/2), with errors from `draw(rng, n, size)`."""

    setup, source, model, rows_drawn = SETUP, REAL.source, REAL.model, 0

    def __init__(self, draw, rng, ladder=REAL.ladder):
        self.draw, self.rng, self.ladder, self.drawn = draw, rng, ladder, {}

    def rows(self, height):
        return self.ladder.size(height).n

    def on_fresh_seeds(self, ladder):
        return Synthetic(self.draw, self.rng, ladder)

    def errors(self, height, replications):
        n, known = self.rows(height), self.drawn.get(height, np.empty(0))
        more = self.draw(self.rng, n, max(0, replications - len(known)))
        self.drawn[height] = np.concatenate([known, more])
        self.rows_drawn += n * len(more)
        return Errors(n, n, n**-0.5, self.drawn[height])


def power_law(law, gap):
    return lambda rng, n, size: LAWS[law](rng, size) * n ** (gap - 0.5)


def with_bias(bias):
    return lambda rng, n, size: rng.standard_normal(size) * n**-0.5 + bias(n)


def check(draw, rng, *, gap=0.1, sharp=False):
    inquiry = Inquiry(Synthetic(draw, rng), Standard.read(gap, sharp, "mae"))
    pursue([inquiry])
    outcome, ((_, finding),) = conclude([inquiry])
    return SimpleNamespace(outcome=outcome, finding=finding, rows=inquiry.rows_drawn)


def outcome_row(label, draws, runs, rng, **options):
    results = [check(draws[run % len(draws)], rng, **options) for run in range(runs)]
    counts = Counter(result.outcome for result in results)
    shares = [counts[outcome] for outcome in ("agrees", "inconclusive", "refuted")]
    rows = np.mean([result.rows for result in results]) / 1e6
    print(f"| {label} | {runs} | {' | '.join(map(str, shares))} | {rows:.0f} |", flush=True)
    return results


def table_of_errors(law, gap, rng, sizes=(100, 400, 1600, 6400), replications=500):
    n = np.repeat(sizes, replications)
    return rc.judge(n, power_law(law, gap)(rng, n, len(n)), "n^(-1/2)")


def covers(slopes):
    return np.mean([low <= -0.5 <= high for low, high in slopes])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--sound-runs", type=int, default=30000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rng, runs = np.random.default_rng(arguments.seed), arguments.runs

    def every_law(gap):
        return [power_law(law, gap) for law in LAWS]

    print("| Errors | Runs | Agrees | Inconclusive | Refuted | Million rows |\n" + "|---" * 6 + "|")
    sound = outcome_row("exactly the claimed rate", every_law(0), arguments.sound_runs, rng)
    outcome_row("the same, claimed as sharp", every_law(0), runs, rng, sharp=True)
    changing = [
        with_bias(lambda n, n0=n0, size=size: size * n**-0.5 * (1 - (n0 / n) ** (1 / 3)))
        for n0 in (100, 1000, 10000)
        for size in (1, 3, 10)
    ]
    outcome_row("sound, with a bias that changes sign", changing, runs, rng)
    outcome_row("too slow by 0.1", every_law(0.1), runs, rng)
    outcome_row("too fast by 0.1, claimed as sharp", every_law(-0.1), runs, rng, sharp=True)
    constant = with_bias(lambda n: 3 * np.sqrt(2 / np.pi / 65536))
    outcome_row("a constant bias, 3 times the error at n = 65,536", [constant], runs, rng)
    outcome_row("too slow by 0.05, `gap=0.05`", every_law(0.05), runs // 2, rng, gap=0.05)
    outcome_row("the claimed rate, `gap=0.05`", every_law(0), runs // 2, rng, gap=0.05)
    stated = [
        power_law(list(LAWS)[run % len(LAWS)], result.finding.resolution)
        for run, result in enumerate(sound[:runs])
        if result.outcome == "agrees"
    ]
    outcome_row("too slow by the gap that a pass stated", stated, runs, rng)

    print("\n`judge` on 500 replications at n = 100, 400, 1600, 6400:")
    for gap, count in ((0, arguments.sound_runs), (0.1, runs)):
        verdicts = [table_of_errors(list(LAWS)[i % len(LAWS)], gap, rng) for i in range(count)]
        print(f"  too slow by {gap}: {dict(Counter(verdict.outcome for verdict in verdicts))}")
    print("\nCoverage of the slope's 95% interval:")
    print(f"  after a live check: {covers([r.finding.slope.interval for r in sound]):.3f}")
    for replications in (20, 500):
        for law in LAWS:
            tables = [table_of_errors(law, 0, rng, replications=replications) for _ in range(runs)]
            print(f"  {law}, {replications} a size: {covers([t.interval for t in tables]):.3f}")


if __name__ == "__main__":
    main()
