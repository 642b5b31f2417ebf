"""Run each reported bug's general checks on the faulty and on the repaired version.

python -m benchmarks.real_bugs.bugs FOLDER [REPORT ...]

FOLDER keeps the releases' virtual environments; choose one outside the repository.
"""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import ratecheck as rc
from benchmarks.real_bugs import checks, released, slips
from benchmarks.real_bugs.environments import Release, served

SECONDS = 60  # for each check
STACK_OF_2022 = "numpy==1.23.5 scipy==1.9.3 pandas==1.5.3"
STACK_OF_2023 = "numpy==1.26.4 scipy==1.11.4"
PINGOUIN_NEEDS = f"{STACK_OF_2022} statsmodels==0.13.5 scikit-learn==1.1.3"


class Bug(NamedTuple):
    checks: list[checks.Check]
    faulty: Release | Callable
    repaired: Release | Callable


def releases(function, package, faulty, repaired, needs=""):
    return (Release(function, f"{package}=={each} {needs}".strip()) for each in (faulty, repaired))


def ours(function):
    return partial(function, slip=True), partial(function, slip=False)


BUGS = {
    # Both versions are releases.
    "scikit-learn#23162": Bug(
        checks.DEVIATION, *releases(released.robust_deviation, "scikit-learn", "1.7.2", "1.8.0")
    ),
    "scikit-learn#26696": Bug(
        checks.INFORMATION,
        *releases(released.mutual_information, "scikit-learn", "1.3.0", "1.3.1", STACK_OF_2023),
    ),
    "scikit-learn#33757": Bug(
        checks.PREDICTION_INTERVAL,
        *releases(released.bayesian_prediction, "scikit-learn", "1.8.0", "1.9.1"),
    ),
    "pyGAM#370": Bug(
        checks.NOISE_VARIANCE, *releases(released.noise_variance, "pygam", "0.10.1", "0.12.0")
    ),
    "statsmodels#8425": Bug(
        checks.SUPERIORITY_INTERVAL,
        *releases(
            released.superiority_in_summary, "statsmodels", "0.13.5", "0.14.0", STACK_OF_2022
        ),
    ),
    "pingouin#119": Bug(
        checks.T_INTERVAL,
        *releases(released.t_interval, "pingouin", "0.3.7", "0.3.8", PINGOUIN_NEEDS),
    ),
    "hyppo#429": Bug(
        checks.ASYMPTOTIC_TEST,
        *releases(released.distance_correlation_test, "hyppo", "0.5.1", "0.5.2", "future"),
    ),
    # The latest release is faulty, so the repair is ours.
    "scikit-learn#26658": Bug(
        checks.DENSITY,
        Release(released.kernel_density, "scikit-learn==1.9.1"),
        slips.kernel_density,
    ),
    "xicor#21": Bug(
        checks.ASYMPTOTIC_TEST,
        Release(released.xi_test, "xicor==1.0.1 scipy setuptools==75.8.0"),
        slips.xi_test,
    ),
    "lifelines#1682": Bug(
        checks.RESTRICTED_MEAN_INTERVAL,
        Release(released.restricted_mean, "lifelines==0.30.3"),
        slips.restricted_mean,
    ),
    "KDEpy#199": Bug(
        checks.BANDWIDTH, Release(released.sheather_jones, "KDEpy==1.1.12"), slips.sheather_jones
    ),
    # Both versions are ours.
    "KDEpy#95": Bug(checks.BANDWIDTH, *ours(slips.sheather_jones)),
    "torcheeg#71": Bug(checks.NORMAL_ENTROPY, *ours(slips.normal_entropy)),
    "dowhy#8": Bug(checks.WEIGHTED_EFFECT, *ours(slips.weighted_effect)),
    "causalml#1006": Bug(checks.EFFECT_INTERVAL, *ours(slips.effect_interval)),
    "CausalPy#1025": Bug(checks.INTERACTION_INTERVAL, *ours(slips.interaction_interval)),
    "lpirfs#48": Bug(checks.INSTRUMENTED_INTERVAL, *ours(slips.two_stage_interval)),
    "gentropy#268": Bug(checks.MEAN_INTERVAL, *ours(slips.mean_interval)),
    "fairpipe#23": Bug(checks.MEAN_INTERVAL, *ours(slips.bootstrap_interval)),
    "effectsize#584": Bug(checks.RISK_RATIO_INTERVAL, *ours(slips.risk_ratio_with_odds)),
    "statsmodels#3822": Bug(checks.RISK_RATIO_INTERVAL, *ours(slips.risk_ratio_from_wrong_row)),
    "lifelines#8": Bug(checks.HAZARD_INTERVAL, *ours(slips.cumulative_hazard)),
    "aprender#2110": Bug(checks.EXACT_TEST, *ours(slips.t_test)),
    "scipy#16460": Bug(checks.EXACT_TEST, *ours(slips.permutation_test)),
    "scipy#11246": Bug(checks.EXACT_TEST, *ours(slips.exact_kendall_test)),
    "scipy#6677": Bug(checks.ASYMPTOTIC_TEST, *ours(slips.kendall_test)),
    "scipy#7759": Bug(checks.ASYMPTOTIC_TEST, *ours(slips.kruskal_test)),
}

# Checks that were written after a miss, to confirm its cause. They are no part of the score.
HINDSIGHT = {
    f"{report}-hindsight": BUGS[report]._replace(checks=[check])
    for report, check in {
        "scipy#7759": checks.size(checks.UNTIED, [50_000])[0],
        "hyppo#429": checks.Check(
            rc.check_size, (checks.UNTIED,), {"n": 200, "alpha": 0.5, "sharp": True}
        ),
        "KDEpy#95": checks.rate(*checks.BANDWIDTH[0].arguments, rate="n^(-1/4)"),
    }.items()
}


def outcome(label: str, version: Release | Callable, kind: list[checks.Check], folder=None) -> str:
    """Print each verdict up to the first refutation, and return the worst outcome."""
    outcomes = []
    for check in kind:
        is_release = isinstance(version, Release)
        with (
            served(version.function, version.install(folder))
            if is_release
            else nullcontext(version)
        ) as estimator:
            try:
                verdict = check(estimator, SECONDS)
            except ChildProcessError as crash:
                print(f"{label}, {check}: {crash}", flush=True)
                return "crashed"
        print(
            f"{label} ({version if is_release else 'in process'}), {check}: {verdict}", flush=True
        )
        outcomes.append(verdict.outcome)
        if verdict.outcome == "refuted":
            break
    return min(outcomes, key=["refuted", "inconclusive", "agrees"].index)


def main(folder: Path, reports: list[str]) -> None:
    bugs = BUGS | HINDSIGHT
    results = {
        report: [
            outcome(f"{report} {state}", getattr(bugs[report], state), bugs[report].checks, folder)
            for state in ("faulty", "repaired")
        ]
        for report in reports or BUGS
    }
    for report, (faulty, repaired) in results.items():
        print(f"{report:24}{faulty:14}{repaired}")
    for state, outcomes in zip(
        ("faulty", "repaired"), zip(*results.values(), strict=True), strict=True
    ):
        print(state, dict(Counter(outcomes)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
