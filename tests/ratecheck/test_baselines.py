"""Baselines: what they catch, what they let pass, and what they refuse to compare."""

import json
import math

import numpy as np
import pytest

import ratecheck as rc
from ratecheck.inference.changes import BLOCKS, MARGIN, Change
from ratecheck.problems import arguments as requests
from ratecheck.problems.regression.noise import NOISES

FLAT = rc.Model("0")


def mean_of(rows):
    """Its MSE for E[m] on FLAT is 1 / rows."""
    return lambda X, y: y[:rows].mean()


def first(X, y):
    return y[0]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.json"


@pytest.fixture
def record(path):
    return lambda *arguments, **options: rc.RiskBaseline(path, update=True).check(
        *arguments, **options
    )


@pytest.fixture
def compare(path):
    return lambda *arguments, **options: rc.RiskBaseline(path).check(*arguments, **options)


def test_a_rise_of_30_percent_fails_and_a_fall_is_reported(record, compare, path):
    record(mean_of(130), "E[m]", FLAT, n=256)
    recorded = path.read_bytes()
    with pytest.raises(
        AssertionError, match=r"(?s)REFUTED.*MSE 1\.[23]\d .*--rate-update-baselines"
    ):
        compare(mean_of(100), "E[m]", FLAT, n=256)
    harmless = compare(mean_of(129), "E[m]", FLAT, n=256)
    assert harmless.ratio == pytest.approx(130 / 129, abs=0.012)
    assert harmless.paired
    assert not harmless.improved
    better = compare(mean_of(200), "E[m]", FLAT, n=256)
    assert better.improved
    assert "improved" in better.to_dict()["summary"]
    assert compare(mean_of(100), "E[m]", FLAT, n=256, margin=0.5)
    assert path.read_bytes() == recorded
    assert len(recorded) < 2000


@pytest.mark.parametrize(("ratio", "least", "most"), [(1.01, 0, 2), (1.3, 1980, 2000)])
def test_error_rates_hold_even_without_pairing(ratio, least, most):
    """The block means of 4096 squared Gaussian errors, as recorded for one model, are gammas."""
    rng = np.random.default_rng(0)
    runs = rng.gamma(4096 / BLOCKS / 2, size=(2000, 2, 1, BLOCKS))
    outcomes = [Change.measure(ratio * new, old, MARGIN).outcome for new, old in runs]
    assert least <= len(outcomes) - outcomes.count("agrees") <= most


def test_a_rise_on_one_model_of_many_is_traced_to_it(record, compare):
    models = [rc.Model("0", sigma=sigma) for sigma in range(1, 9)]
    record(first, "E[m]", models, n=8, replications=64)

    def worse(X, y, sigma):
        return y[0] * math.sqrt(1.3 if sigma == 3 else 1)

    with pytest.raises(AssertionError, match=r"worst model, 1.30 .*sigma=3"):
        compare(worse, "E[m]", models, n=8, replications=64)


def test_a_rare_disaster_does_not_pass(record, compare):
    record(first, "E[m]", FLAT, n=8)
    with pytest.raises(AssertionError, match=r"^(REFUTED|INCONCLUSIVE).*MSE"):
        compare(lambda X, y: y[0] + 100 * (X[0, 0] < 0.002), "E[m]", FLAT, n=8)


def test_other_random_numbers_are_noticed_and_still_compared(record, compare, monkeypatch):
    record(first, "E[m]", FLAT, n=8)
    monkeypatch.setitem(NOISES, "gaussian", lambda rng, size: rng.standard_normal(size)[::-1])
    same = compare(first, "E[m]", FLAT, n=8)
    assert not same.paired
    assert "unpaired" in same.explain()
    with pytest.raises(AssertionError, match=r"(?s)REFUTED.*unpaired"):
        compare(lambda X, y: 1.2 * y[0], "E[m]", FLAT, n=8)


def window_mean(X, y, x0, h):
    inside = np.abs(np.subtract.outer(x0, X[:, 0])) <= 2 * h
    return inside @ y / inside.sum(axis=-1)


@pytest.mark.parametrize(
    ("estimator", "target", "models"),
    [
        (lambda X, y: y.var(), "sigma^2", rc.Model("x1*x2", d=2, design=("uniform", "1 + x"))),
        (lambda X, y: np.mean(y > 0.5), "P(m > 0.5)", [rc.Model(lambda X: X[:, 0] ** 2), FLAT]),
        (window_mean, "m(x0)", rc.Model("1 + x", nu=("1", "h"))),
        (window_mean, "L2", rc.worst_case(sigma=1)),
        (window_mean, "sup", rc.Model("x")),
        (lambda X, y: 0.0, "E[m]", FLAT),
    ],
)
def test_every_kind_of_target_and_model_is_rebuilt(record, compare, estimator, target, models):
    record(estimator, target, models, n=64, replications=32)
    result = compare(estimator, target, models, n=64, replications=32)
    assert result.paired
    assert result.ratio == pytest.approx(1, abs=1e-4)


def test_a_strategys_models_come_from_the_file(record, compare, monkeypatch):
    options = {"n": 16, "replications": 32, "examples": 2}
    recorded = record(first, "E[m]", rc.models(), **options)
    generate = requests.generate
    monkeypatch.setattr(requests, "generate", lambda s, count, seed: generate(s, count, seed + 1))
    assert compare(first, "E[m]", rc.models(), **options).models == recorded.models
    with pytest.raises(AssertionError, match="another value of `models`"):
        compare(first, "E[m]", rc.models(d=2), **options)


@pytest.mark.parametrize(
    ("model", "n", "cause"),
    [
        (rc.Model(lambda X: X[:, 0]), 16, "`n`"),
        (rc.Model(lambda X: X[:, 0], sigma=0.5), 8, "`models`"),
        (rc.Model(lambda X: 1 - X[:, 0]), 8, "another regression function"),
    ],
)
def test_another_question_is_not_compared(record, compare, model, n, cause):
    record(first, "E[m]", rc.Model(lambda X: X[:, 0]), n=8, replications=32)
    with pytest.raises(AssertionError, match=f"{cause}.*--rate-update-baselines"):
        compare(first, "E[m]", model, n=n, replications=32)


def test_several_checks_share_a_file(path):
    for update in (True, False):
        baseline = rc.RiskBaseline(path, update=update)
        for rows, name in [(8, None), (1, None), (4, "four")]:
            baseline.check(mean_of(rows), "E[m]", FLAT, n=8, replications=32, name=name)
    assert list(json.loads(path.read_text())["baselines"]) == ["E[m]", "E[m] #2", "four"]


def test_failed_replications_are_neither_recorded_nor_passed(record, compare, path):
    def fragile(X, y):
        return y[0] if X[0, 0] > 0.2 else 1 / 0

    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        record(fragile, "E[m]", FLAT, n=8, replications=64)
    assert not path.exists()
    record(first, "E[m]", FLAT, n=8, replications=64)
    with pytest.raises(AssertionError, match="of 64 replications failed"):
        compare(fragile, "E[m]", FLAT, n=8, replications=64)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "upgrade ratecheck"),
        ('"request"', '<<<<<<< HEAD\n"request"', "damaged"),
        ('"losses": [', '"losses": [NaN, ', "damaged"),
        ('"losses": [', '"losses": [-', "damaged"),
        ('"seed": [', '"seed": ["a", ', "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_left_alone(record, compare, path, old, new, message):
    record(first, "E[m]", FLAT, n=8, replications=32)
    path.write_text(text := path.read_text().replace(old, new))
    for check in (compare, record):
        with pytest.raises(ValueError, match=message):
            check(first, "E[m]", FLAT, n=8, replications=32)
    assert path.read_text() == text


def test_a_stored_model_is_never_run_as_python(record, compare, path, tmp_path):
    record(first, "E[m]", FLAT, n=8, replications=32)
    document = json.loads(path.read_text())
    trace = tmp_path / "trace"
    document["baselines"]["E[m]"]["models"][0]["model"]["m"] = f"open({str(trace)!r}, 'w')"
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=r"is damaged .*cannot read the formula"):
        compare(first, "E[m]", FLAT, n=8, replications=32)
    assert not trace.exists()


def test_a_folder_that_cannot_be_written_is_named_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    baseline = rc.RiskBaseline(tmp_path / "file" / "risk.json", update=True)
    with pytest.raises(OSError, match="cannot write a baseline in"):
        baseline.check(lambda X, y: pytest.fail("it was run"), "E[m]", rc.Model("x"))
