"""What each rule of the procedure is for: the wrong verdicts that come back without it.

    python -m benchmarks.ablation [--runs 450]

The errors are synthetic, in shapes that estimators of the zoo show, with constants drawn so that
many are borderline. Each run is a whole check of one model, on the same seeds for every row.
"""

import argparse
import math
from collections import Counter
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from ratecheck.verdicts import inquiry, study, trends

import ratecheck as rc
from benchmarks import synthetic_errors

# The size of a curve's error hardly varies, being an average.
LAWS = [
    synthetic_errors.LAWS["Gaussian"],
    synthetic_errors.LAWS["skewed"],
    lambda rng, size: rng.choice([-1, 1], size) * rng.normal(1, 0.1, size),
]
TABLE_SIZES, TABLE_REPLICATIONS = (256, 1024, 4096, 16384, 65536), (20, 100, 500)
COLUMNS = [
    ("sound", "refuted"),
    ("sound", "refuted by `judge`"),
    ("broken", "agrees"),
    ("sound", "inconclusive"),
    ("broken", "inconclusive"),
]


def never(*_):
    return False


WITHOUT = {
    "(every rule in place)": nullcontext(),
    "a least precision": patch.object(inquiry, "PRECISION_TO_AGREE", math.inf),
    "no growth of bias or spread": patch.object(trends, "grows", never),
    "4 s.e. after a climb": patch.object(inquiry, "Z_AFTER_CLIMBING", trends.Z_EXCLUDE_GAP),
    "flat over four sizes": patch.object(inquiry.Inquiry, "_rose_lately", lambda _, z: False),
    "the spot check of a pass": patch.object(study, "recheck_pass", never),
    "real: 4.5 s.e., not 2": patch.object(trends, "Z_RISE", 2),
    "real: 1.5-fold": patch.object(trends, "LEAST_RISE", 0),
    "current: 1.5 s.e.": patch.object(trends, "Z_STILL_RISING", 0),
    "steady: no dent": patch.object(trends.Trend, "_has_dent", never),
    "steady: no bend": patch.object(trends.Trend, "_bends", never),
    "steady: a slow bend excluded": patch.object(trends.Trend, "_may_bend", never),
    "steady: the more so in a faint drift": patch.object(trends, "UNBENT_DRIFT", 0),
    "the spot check of a refutation": patch.object(study, "rise_has_ended", never),
}


def shapes(rng):
    """Return sound and broken shapes: functions of n that give bias and spread, over n^(-1/2)."""

    def between(low, high):
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    size, onset, pace = between(1, 10), between(100, 3000), between(1 / 6, 1 / 2)
    factor, power = between(0.5, 2), between(1 / 5, 1 / 3)
    swing, salt = between(0.3, 0.7), rng.integers(2**32)

    def rounding(n):
        return max(1, round(factor * n**power)) / (factor * n**power)

    def luck(bins):
        return 1 - swing * np.random.default_rng([salt, bins]).random()

    def dyadic(n):
        bins = 2 ** round(math.log2(factor * n**0.25))
        return n**0.25 / bins * luck(bins)

    sound = [
        lambda n: (size * (1 - (onset / n) ** pace), 1),  # a bias that changes sign
        lambda n: (3 * size / (1 + (onset / n) ** (pace + 1 / 6)), 1),  # one that saturates
        lambda n: (0, (1 + (onset / n) ** (2 * pace + 1 / 3)) ** -0.5),  # a spread that does
        lambda n: (size / rounding(n) ** 2, rounding(n)),
        lambda n: (0, luck(n)),  # the edges of bins at a threshold
        lambda n: (size * dyadic(n), 0.3),
    ]
    broken = [
        lambda n: (0, n**0.1),
        lambda n: (size * (n / 4096) ** 0.1, 1),
        lambda n: (size * (n / 4096) ** 0.12 / rounding(n), 1),
        lambda n: (2.4 * (n / 65536) ** 0.5, (n / 65536) ** -0.1),  # a constant bias
        lambda n: (0, max(1, n / 4 / onset) ** 0.5),  # a cap on the rows
    ]
    return {"sound": sound, "broken": broken}


def errors(shape, law):
    def draw(rng, n, size):
        bias, spread = shape(n)
        return (bias + spread * law(rng, size)) / math.sqrt(n)

    return draw


def outcomes(runs):
    counts = Counter()
    for run in range(runs):
        law, replications = LAWS[run % 3], TABLE_REPLICATIONS[run // 3 % 3]
        for kind, drawn in shapes(np.random.default_rng(run)).items():
            for index, shape in enumerate(drawn):
                draw, rng = errors(shape, law), np.random.default_rng([run, index])
                table = np.concatenate([draw(rng, n, replications) for n in TABLE_SIZES])
                judged = rc.judge(np.repeat(TABLE_SIZES, replications), table, "n^(-1/2)")
                counts[kind, f"{judged.outcome} by `judge`"] += 1
                counts[kind, synthetic_errors.check(draw, rng).outcome] += 1
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=450, help="of each shape")
    runs = parser.parse_args().runs
    print(f"| Without | {' | '.join(map(', '.join, COLUMNS))} |\n" + "|---" * 6 + "|")
    for rule, removal in WITHOUT.items():
        with removal:
            counts = outcomes(runs)
        print(f"| {rule} | {' | '.join(str(counts[column]) for column in COLUMNS)} |", flush=True)


if __name__ == "__main__":
    main()
