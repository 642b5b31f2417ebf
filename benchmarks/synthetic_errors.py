"""The verdict's error rates on synthetic errors, whose rate is known exactly.

    python -m benchmarks.synthetic_errors [--runs 600] [--sound-runs 10000]

Each run is a whole check of one problem, the hardest case: with more of them a defect has more
chances to show. The sampler draws the error itself, so a run takes milliseconds.
"""

import argparse
from collections import Counter

import numpy as np

import ratecheck as rc

LAWS = {
    "Gaussian": lambda rng, size=None: rng.standard_normal(size),
    "t3": lambda rng, size=None: rng.standard_t(3, size),
    "skewed": lambda rng, size=None: rng.standard_exponential(size) - 1,
    "mostly bias": lambda rng, size=None: 3 + rng.standard_normal(size),
}
OUTCOMES = ("agrees", "inconclusive", "refuted")


def power_law(law, gap):
    return rc.Problem(lambda n, rng: LAWS[law](rng) * n ** (gap - 0.5), 0.0)


def with_bias(bias):
    return rc.Problem(lambda n, rng: rng.standard_normal() * n**-0.5 + bias(n), 0.0)


def check(problem, seed, **options):
    return rc.check_rate(lambda error: error, problem, rate="n^(-1/2)", seed=seed, **options)


def table(law, gap, seed, replications=500):
    n = np.repeat((100, 400, 1600, 6400), replications)
    errors = LAWS[law](np.random.default_rng(seed), len(n)) * n ** (gap - 0.5)
    return rc.judge(n, errors, "n^(-1/2)")


def show(label, verdicts):
    counts = Counter(verdict.outcome for verdict in verdicts)
    cells = [label, counts.total(), *(counts[outcome] for outcome in OUTCOMES)]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def covers(verdicts):
    return np.mean([verdict.interval[0] <= -0.5 <= verdict.interval[1] for verdict in verdicts])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=600)
    parser.add_argument("--sound-runs", type=int, default=10000)
    arguments = parser.parse_args()
    runs, laws = arguments.runs, list(LAWS)

    def row(label, problems, count=runs, **options):
        verdicts = [check(problems[seed % len(problems)], seed, **options) for seed in range(count)]
        show(label, verdicts)
        return verdicts

    def every_law(gap):
        return [power_law(law, gap) for law in laws]

    print("| Errors | Runs | Agrees | Inconclusive | Refuted |\n" + "|---" * 5 + "|")
    sound = row("the claimed rate", every_law(0), arguments.sound_runs)
    row("the same, claimed as sharp", every_law(0), sharp=True)
    changing = [
        with_bias(lambda n, n0=n0, size=size: size * n**-0.5 * (1 - (n0 / n) ** (1 / 3)))
        for n0 in (100, 1000, 10000)
        for size in (1, 3, 10)
    ]
    row("sound, with a bias that changes sign and nears its limit slowly", changing)
    row("too slow by 0.1", every_law(0.1))
    row("too fast by 0.1, claimed as sharp", every_law(-0.1), sharp=True)
    row("a constant bias, 3 times the error at n = 65,536", [with_bias(lambda n: 0.00935)])
    row("too slow by 0.05, with `gap=0.05`", every_law(0.05), runs // 4, gap=0.05)
    for label, gap in (("the claimed rate", 0), ("too slow by 0.1", 0.1)):
        tables = (table(laws[seed % 4], gap, seed) for seed in range(5 * runs))
        show(f"`judge`, 500 replications at n = 100 to 6,400: {label}", tables)

    print(f"\nThe slope's 95% interval covers {covers(sound):.3f} after a check, and in `judge`:")
    for replications in (20, 500):
        shares = [covers(table(law, 0, seed, replications) for seed in range(runs)) for law in laws]
        print(f"  {min(shares):.3f} to {max(shares):.3f} with {replications} replications a size")


if __name__ == "__main__":
    main()
