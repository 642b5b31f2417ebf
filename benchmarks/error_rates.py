"""How often a whole check is wrong, on estimators whose true rates are known.

    python -m benchmarks.error_rates --half "held out" --sound-seeds 24 --broken-seeds 8

With `--replay`, each refutation's model is checked again on another seed. With `--usual`, the
same estimators are judged by fitting a line instead.
"""

import argparse
import time
from collections import Counter, defaultdict

import numpy as np
from ratecheck.checks.sources import adapted, gather
from ratecheck.simulation.errors import magnitudes
from ratecheck.simulation.experiments import Experiment, Setup
from ratecheck.simulation.subjects import Subject
from threadpoolctl import threadpool_limits

import ratecheck as rc
from benchmarks.zoo import HALVES
from ratecheck.problems.regression.ladders import Ladder
from ratecheck.problems.regression.targets import Target
from ratecheck.problems.regression.tuning import scaling_for

OUTCOMES = ("agrees", "inconclusive", "refuted")
THOROUGH_GAP = 0.05
USUAL_SIZES, USUAL_REPLICATIONS, USUAL_TOLERANCE = (250, 500, 1000, 2000, 4000, 8000), 100, 0.1
USUAL_MODELS = 3


def our_verdicts(entry, seed, arguments):
    """Yield a row of the table, and the outcome that counts towards it."""
    options = {"shrink": arguments.replay} | entry.options
    if entry.kind == "slightly slow":
        options["gap"] = THOROUGH_GAP
    verdict = rc.check_rate(entry.estimator, entry.target, entry.models, seed=seed, **options)
    if verdict.outcome != ("agrees" if entry.kind == "sound" else "refuted") and arguments.verbose:
        print(verdict, flush=True)
    yield entry.kind, verdict.outcome
    if arguments.replay and verdict.outcome == "refuted":
        again = rc.check_rate(
            entry.estimator, entry.target, verdict.model, seed=~seed % 2**32, **options
        )
        yield "a counterexample, on another seed", again.outcome


def usual_verdicts(entry, seed, _):
    """Fit log RMSE on log n for one model at a time, and allow the slope a fixed tolerance."""
    target = Target.read(entry.target)
    setup = Setup(Subject(entry.estimator, target), seed=seed)
    for source in gather(entry.models, seed, USUAL_MODELS):
        model = adapted(source, target)
        scaling = scaling_for(getattr(model, "representative", model), target, "1/n")
        experiment = Experiment(setup, model, Ladder(scaling, USUAL_SIZES, 0, np.inf))
        replications = USUAL_REPLICATIONS // (10 if target.is_curve else 1)
        errors = [experiment.errors(height, replications) for height in range(len(USUAL_SIZES))]
        mse = [np.nanmean(magnitudes(error.values, target.name) ** 2) + 1e-300 for error in errors]
        excess = np.polyfit(np.log(USUAL_SIZES), np.log(mse) / 2, 1)[0] - entry.claimed
        for sides, distance in (("one-sided", excess), ("two-sided", abs(excess))):
            yield f"{entry.kind}, {sides}", "agrees" if distance <= USUAL_TOLERANCE else "refuted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default="tuning")
    parser.add_argument("--sound-seeds", type=int, default=1)
    parser.add_argument("--broken-seeds", type=int, default=1)
    parser.add_argument("--thorough-seeds", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="entries whose name contains this")
    parser.add_argument("--replay", action="store_true")
    parser.add_argument("--usual", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print each unexpected verdict")
    arguments = parser.parse_args()
    seeds = {"sound": arguments.sound_seeds, "slightly slow": arguments.thorough_seeds}
    verdicts = usual_verdicts if arguments.usual else our_verdicts

    counts, seconds = defaultdict(Counter), defaultdict(list)
    for entry in HALVES[arguments.half]:
        if arguments.only not in entry.name:
            continue
        own, times = Counter(), []
        for offset in range(seeds.get(entry.kind, arguments.broken_seeds)):
            start = time.process_time()
            for row, outcome in verdicts(entry, arguments.first_seed + offset, arguments):
                if start:
                    times.append(time.process_time() - start)
                counts[row][outcome] += 1
                own[outcome] += 1
                start = None
        if times:
            seconds[entry.kind] += times
            print(f"{entry.kind:14}{entry.name:58}{np.mean(times):6.1f} s  {dict(own)}", flush=True)

    print("\n| Estimators | Checks | Agrees | Inconclusive | Refuted |\n" + "|---" * 5 + "|")
    for row, count in sorted(counts.items()):
        print(f"| {row} | {count.total()} | {' | '.join(str(count[name]) for name in OUTCOMES)} |")
    for kind, times in seconds.items():
        median, high = np.quantile(times, [0.5, 0.9])
        print(f"CPU seconds a check, {kind}: median {median:.1f}, 90% within {high:.1f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
