from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from sklearn.linear_model import LinearRegression

import ratecheck as rc

LINE = rc.Model("1 + x")


def sample_mean(X, y):
    return y.mean()


def own_neighbour(X, y):
    return np.mean(y * y)


def quick(estimator, target="E[m]", model=LINE, **options):
    return rc.check_rate(estimator, target, model, max_n=1024, **options)


def test_a_pass_states_its_range_and_what_it_would_have_seen():
    verdict = rc.assert_rate(sample_mean, "E[m]", LINE)
    assert verdict.interval[0] < verdict.slope < verdict.interval[1]
    assert 0.05 < verdict.resolution <= 0.1
    assert "over n = 256…" in verdict.explain()
    assert "would have seen an exponent off by" in verdict.explain()


def test_a_refutation_is_shrunk_and_its_replay_line_repeats_the_numbers(monkeypatch):
    with pytest.raises(AssertionError, match="REFUTED  own_neighbour") as failure:
        rc.assert_rate(own_neighbour, "E[m^2]", rc.models(d=2), max_n=4096)
    message = str(failure.value)
    for part in ("theory -0.50", "the bias is at fault", "up to n = 4096", "Model('x1'"):
        assert part in message
    monkeypatch.setattr("ratecheck.journal.seed_offset", 0)  # the line already holds --rate-seed
    replayed = eval(message.partition("replay: ")[2])
    assert replayed.outcome == "refuted"
    assert replayed.explain().splitlines()[:8] == message.splitlines()[:8]


def test_one_refuted_model_refutes_the_claim():
    def wrong_on_skewed_designs(X, y):
        return y.mean() + (X.mean() - 0.5)

    sound = [rc.Model(f"{level} + x") for level in range(5)]
    lopsided = rc.Model("x", design="1 + 2*x")
    verdict = quick(wrong_on_skewed_designs, model=[*sound, lopsided])
    assert (verdict.outcome, verdict.model) == ("refuted", lopsided)


def test_a_defect_that_appears_only_at_large_n_is_found():
    assert rc.check_rate(lambda X, y: y[:4096].mean(), "E[m]", LINE).outcome == "refuted"


def test_a_cap_on_the_rows_is_found_when_only_the_nearest_rows_are_drawn():
    def capped(X, y, x0, h):
        return y[:4000][np.abs(X[:4000, 0] - x0) <= h].mean()

    assert rc.check_rate(capped, "m(x0)", rc.Model("2 + abs(x - 0.5)")).outcome == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_a_bias_that_falls_in_steps_does_not_pass_among_easy_models(seed):
    def few_bins(X, y, n):
        cells = (X[:, 0] * round(n**0.12)).astype(int)
        return np.mean((np.bincount(cells, y) / np.bincount(cells))[cells] ** 2)

    models = [rc.Model("1"), rc.Model("2"), rc.Model("3"), rc.Model("3*x")]
    assert not rc.check_rate(few_bins, "E[m^2]", models, seed=seed)


def test_a_defect_at_large_n_is_found_on_whichever_model_has_it():
    def capped_if_skewed(X, y):
        return y[:2000].mean() if X.mean() > 0.55 else y.mean()

    sound = [rc.Model(f"{level} + x", sigma=0.1) for level in range(5)]
    lopsided = rc.Model("x", design="1 + 9*x")
    verdict = rc.check_rate(capped_if_skewed, "E[m]", [*sound, lopsided])
    assert (verdict.outcome, verdict.model) == ("refuted", lopsided)


def in_steps(X, y, n):
    return y.mean() + (0.1 if n < 2**18 else 0.3 * n**-0.2)


def test_an_error_that_stands_still_until_the_bins_double_agrees_once_it_falls():
    verdict = rc.check_rate(in_steps, "E[m]", LINE, rate="n^(-1/5)")
    assert verdict.outcome == "agrees"
    assert verdict.sizes[-1] >= 2**18


def test_a_sure_rise_is_refuted_without_the_dearest_samples():
    verdict = rc.check_rate(lambda X, y: y.mean() + 0.5, "E[m]", LINE)
    assert (verdict.outcome, max(verdict.sizes)) == ("refuted", 65536)


def test_a_refutation_does_not_stand_if_the_climb_is_interrupted():
    def interrupted(X, y, n):
        if n >= 2**18:
            raise KeyboardInterrupt
        return in_steps(X, y, n)

    with pytest.raises(KeyboardInterrupt):
        rc.check_rate(interrupted, "E[m]", LINE, rate="n^(-1/5)")
    assert rc.last_verdict().outcome == "inconclusive"


def test_nothing_is_refuted_on_small_samples_because_the_large_ones_failed():
    def settling(X, y, n):
        if n > 20_000:
            raise MemoryError
        return y.mean() + min(0.1, 13 * n**-0.5)

    verdict = rc.check_rate(settling, "E[m]", LINE)
    assert verdict.outcome == "inconclusive"
    assert "a lower max_n" in verdict.explain()


def test_an_estimator_that_is_exact_on_small_samples_only_does_not_pass():
    assert not rc.check_rate(lambda X, y: 1.5 if len(y) < 10_000 else 0, "E[m]", LINE)


@pytest.mark.parametrize("examples", [1, 12])
def test_a_gross_defect_at_a_threshold_is_refuted_under_a_cap(examples):
    for seed in range(3):
        options = {"max_n": 4096, "seed": seed, "examples": examples, "shrink": False}
        verdict = rc.check_rate(lambda X, y: np.mean(y > 0.5) + 0.2, "P(m > 0.5)", **options)
        assert verdict.outcome == "refuted"


def test_a_refutation_says_when_the_estimator_was_not_told_the_point():
    def at_the_middle(X, y, h, x0=0.5):
        return y[np.abs(X[:, 0] - x0) <= h].mean()

    verdict = rc.check_rate(at_the_middle, "m(x0)", rc.Model("4*x", x0=0.2), max_n=16384)
    assert verdict.outcome == "refuted"
    assert "name x0 as a parameter with no default" in verdict.explain()


def test_a_claim_that_does_not_fall_at_these_sizes_passes_nothing():
    verdict = quick(lambda X, y: 1e3, rate="log(n)^3 / n^(1/3)")
    assert verdict.outcome == "inconclusive"
    assert "itself does not fall" in verdict.explain()


def test_a_regressor_that_the_estimator_has_fitted_is_not_fitted_again():
    assert quick(lambda X, y: LinearRegression().fit(X[:20], y[:20]), "L2").outcome == "refuted"


def test_rounding_is_no_error_even_when_the_truth_is_zero():
    assert quick(lambda X, y: y.var() + 1e-33, "sigma^2", rc.Model("0.1", sigma=0))


def test_m_may_be_any_callable_and_a_rate_may_name_sigma():
    model = rc.Model(np.polynomial.Polynomial([1, 2]), sigma=2)
    assert quick(sample_mean, model=model, rate="sigma/sqrt(n)")


def test_a_given_rate_replaces_theory_and_may_be_sharp():
    assert quick(sample_mean, rate="n^(-1/(2 + 2*d))")
    too_fast = quick(sample_mean, rate="n^(-1/4)", sharp=True)
    assert too_fast.outcome == "refuted"
    assert "falls faster than n^(-1/4)" in too_fast.explain()


def test_the_same_seed_gives_the_same_numbers_and_another_does_not():
    first, other, again = (quick(sample_mean, seed=seed) for seed in (5, 6, 5))
    assert first == again
    assert first.slope != other.slope


@pytest.mark.parametrize("failure", [lambda: 1 / 0, lambda: np.nan])
def test_failed_replications_are_counted_and_never_agree(failure):
    calls = []

    def flaky(X, y):
        calls.append(X[0, 0] < 0.02)
        return failure() if calls[-1] else y.mean()

    verdict = quick(flaky)
    assert (verdict.outcome, verdict.failures) == ("inconclusive", sum(calls))
    assert f"{sum(calls)} of {len(calls)} replications failed" in verdict.explain()
    assert "ZeroDivisionError" in verdict.explain() or "not finite" in verdict.explain()


def test_an_estimator_that_always_raises_is_given_up_quickly():
    verdict = rc.check_rate(lambda X, y: y.meen(), "E[m]", LINE)
    assert verdict.outcome == "inconclusive"
    assert verdict.sizes == (256, 1024, 4096)
    assert verdict.failures < 200
    assert "no attribute 'meen' (test_check_rate.py:" in verdict.explain()


def test_global_randomness_and_sorting_in_place_do_no_harm():
    def untidy(X, y):
        y.sort()
        return np.random.choice(y, len(y)).mean()

    np.random.seed(1)
    verdict = quick(untidy, sharp=True)
    assert np.random.random() == np.random.RandomState(1).random_sample()
    assert verdict
    assert verdict == quick(untidy, sharp=True)
    errors = verdict.finding.rungs[0].errors
    assert len(set(errors)) == len(errors)


@pytest.mark.parametrize("max_n", [100, 3000])
def test_no_sample_exceeds_max_n_and_a_claim_can_be_refuted_there(max_n):
    seen = set()

    def biased(X, y):
        seen.add(len(X))
        return y.mean() + 1

    assert rc.check_rate(biased, "E[m]", LINE, max_n=max_n).outcome == "refuted"
    assert max(seen) == max_n


def test_min_n_spares_an_estimator_that_needs_many_rows():
    def fussy(X, y):
        return y.mean() if len(y) >= 500 else np.nan

    assert "raise min_n" in rc.check_rate(fussy, "E[m]", LINE, max_n=4096).explain()
    assert rc.check_rate(fussy, "E[m]", LINE, min_n=500, max_n=8000)


def test_an_exact_answer_is_not_refuted_by_the_error_of_the_truth():
    assert quick(lambda X, y: 7 / 3, "E[m^2]")


def test_features_finer_than_the_bandwidth_make_a_stall_inconclusive():
    def window_mean(X, y, x0, h):
        return [y[np.abs(X[:, 0] - point) < h].mean() for point in x0]

    verdict = quick(window_mean, "L2", rc.Model("sin(200*x)", sigma=0.1))
    assert verdict.outcome == "inconclusive"
    assert "may not resolve the model" in verdict.explain()


def test_parameters_are_supplied_by_name():
    seen = {}

    def curious(X, y, n, d, s, k, h, g, sigma, rng, other=7):
        seen[n] = X.shape, d, s, k, float(g(0)), sigma, type(rng), other
        return SimpleNamespace(value=np.nan)

    rc.check_rate(curious, "E[exp(m)]", rc.Model("x1", d=2, sigma=0.5))
    assert seen[4096] == ((4096, 2), 2, 1, 16, 1, 0.5, np.random.Generator, 7)


@pytest.mark.parametrize(
    "regressor", [LinearRegression(), LinearRegression, lambda n: LinearRegression()]
)
def test_a_regressor_is_cloned_for_each_replication(regressor):
    assert rc.check_rate(regressor, "L2", LINE, max_n=256, gap=0.3)
    assert not hasattr(regressor, "coef_")


@settings(max_examples=3, phases=[Phase.generate], deadline=None)
@given(rc.models(d=2))
def test_a_model_can_come_from_the_users_own_given(model):
    verdict = rc.assert_rate(sample_mean, "E[m]", model, max_n=4096)
    assert not verdict.model.adaptable


@pytest.mark.parametrize(
    ("estimator", "target", "message"),
    [
        (3, "E[m]", "must be a callable"),
        (lambda y: 0, "E[m]", "must take X and y"),
        (lambda y, X: 0, "E[m]", "takes y in place of X"),
        (lambda n, kk: 0, "L2", "did you mean 'k'"),
        (lambda X, y: (y, 1.0), "E[m]", "must return a number"),
        (lambda X, y, sigm: 0, "E[m]", "did you mean 'sigma'"),
        (lambda X, y, sigma: 0, "sigma^2", "does not supply"),
        (lambda X, y: None, "E[m]", "returned None"),
        (lambda X, y: "0.5", "E[m]", "returned '0.5'"),
        (lambda X, y: y, "E[m]", r"array of shape \(\d+,\)"),
        (lambda X, y: y.mean(), "L2", "one for each point of x0"),
        (LinearRegression(), "E[m]", "is a regressor"),
    ],
)
def test_an_unusable_estimator_is_refused_with_the_cause(estimator, target, message):
    with pytest.raises(TypeError, match=message):
        quick(estimator, target)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "mean"}, "'mean' is not a target"),
        ({"models": []}, "models is empty"),
        ({"models": [LINE, None]}, "got None"),
        ({"models": "x^2"}, "models must be a strategy"),
        ({"models": rc.models}, "models must be a strategy"),
        ({"max_n": 10}, "max_n must be a whole number of at least 64, got 10"),
        ({"seed": -1}, "seed must be"),
        ({"sharp": "False"}, "sharp must be True or False, got 'False'"),
        ({"gap": 0}, "gap must be"),
        ({"loss": "mse"}, "got 'mse'"),
        ({"rate": "m^2"}, "uses m, but it may use only n, d, s"),
        ({"rate": "sqrt(n)"}, r"grows with n; did you mean 1/sqrt\(n\)"),
        ({"min_n": 4096, "max_n": 256}, "at least 4 times min_n"),
        ({"sampler": "local"}, "needs the target"),
        ({"target": "L2", "models": rc.Model("x", nu="h")}, "needs a regular design"),
    ],
)
def test_a_bad_option_is_refused_with_the_cause(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.check_rate(**{"estimator": sample_mean, "target": "E[m]", "models": LINE} | options)


@pytest.mark.parametrize("fails_from", [0, 4000])
def test_a_curve_that_fails_on_every_sample_of_a_size_is_inconclusive(fails_from):
    def line(X, y, x0):
        if len(y) > fails_from:
            raise ArithmeticError("ill-posed")
        return np.polyval(np.polyfit(X[:, 0], y, 1), x0)

    verdict = rc.check_rate(line, "L2", rc.Model("x"), rate="n^(-1/2)")
    assert verdict.outcome == "inconclusive"
    assert "ArithmeticError: ill-posed" in verdict.explain()
