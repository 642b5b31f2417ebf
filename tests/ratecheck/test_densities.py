import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.neighbors import KernelDensity

import ratecheck as rc
from ratecheck import Density
from ratecheck.problems.arguments import Request
from ratecheck.protocol import Limits

UNLIKELY = 1e-6  # the false-alarm rate of each test of a distribution
SMOOTHNESS = st.sampled_from([0.5, 1, 1.5, 2, 3])


@pytest.mark.parametrize(
    ("model", "entropy"),
    [
        (Density(stats.gamma(1.5), scale=1000), stats.gamma(1.5, scale=1000).entropy()),
        (Density("gennorm(0.5)"), stats.gennorm(0.5).entropy()),
        (Density(["uniform(0, 1)", "uniform(0, 2)"]), -0.75 * math.log(0.75) + 0.25 * math.log(4)),
        (Density(["norm(-40)", "norm(40)"]), stats.norm.entropy() + math.log(2)),
        (
            Density("norm()", d=2, correlation=0.6, scale=0.01),
            stats.multivariate_normal(cov=1e-4 * np.array([[1, 0.6], [0.6, 1]])).entropy(),
        ),
    ],
)
def test_the_entropy(model, entropy):
    assert model.truth("entropy") == pytest.approx(entropy, abs=1e-9)


def test_the_joint_density():
    model = Density("norm()", d=3, correlation=-0.5, location=7, scale=2, x0=8)
    normal = stats.multivariate_normal([7] * 3, 4 * (-0.5) ** abs(np.arange(3) - np.c_[:3]))
    X = model.sample(20_000, rng=0)
    np.testing.assert_allclose(model.pdf(X), normal.pdf(X), rtol=1e-10)
    np.testing.assert_allclose(np.cov(X.T), normal.cov, atol=0.2)
    assert model.truth("f(x0)") == pytest.approx(normal.pdf([8, 6.5, 7.25]))


@settings(max_examples=25)
@given(rc.densities(s=SMOOTHNESS))
def test_the_sampler_the_density_and_the_entropy_agree(model):
    x = np.sort(model.sample(20_000, rng=0)[:, 0])
    f = model.pdf(x)
    masses = np.cumsum(np.diff(x) * (f[1:] + f[:-1]) / 2)
    assert stats.kstest(masses, "uniform").pvalue > UNLIKELY
    assert abs(-np.log(f).mean() - model.truth("entropy")) < 5 * stats.sem(np.log(f))
    assert eval(repr(model)) == model


@pytest.mark.parametrize("s", [0.5, 1, 1.5, 2])
def test_generated_densities_have_their_smoothness_and_some_no_more(s):
    def roughness(model, h):
        order = math.floor(s) + 1
        x = model.point[0] + model.scale * np.arange(-2, 2, h / 4)[:, None]
        values = model.pdf((x + model.scale * h * np.arange(order + 1)).ravel())
        return np.abs(np.diff(values.reshape(len(x), -1), order)).max() / h**s

    models = [scenario.source for scenario in Request("L2", rc.densities(s=s)).scenarios(0)]
    growth = [roughness(model, 1 / 1024) / roughness(model, 1 / 128) for model in models]
    assert 0.8 < max(growth) < 1.3
    assert max(model.scale for model in models) > 1000 * min(model.scale for model in models)


def test_x0_wanders_with_the_data():
    trial = Request("f(x0)", Density("uniform()", scale=10, wander=2)).scenarios(0)[0].at(500)
    samples = list(trial.draw(20, np.random.default_rng(0)))
    centres, points = [s.arguments[0].mean() for s in samples], [s.hints["x0"] for s in samples]
    assert np.ptp(points) > 20
    np.testing.assert_allclose(centres, points, atol=0.7)


def test_a_scikit_learn_density_is_read_on_its_own_scale():
    trial = Request("L2", Density("norm()", scale=100)).scenarios(0)[0].at(2000)
    (sample,) = trial.draw(1, np.random.default_rng(0))
    fitted = KernelDensity(bandwidth=sample.hints["h"]).fit(*sample.arguments)
    truth = stats.norm.pdf(sample.hints["x0"], scale=100)
    np.testing.assert_allclose(trial.shared_truth().value, truth)
    np.testing.assert_allclose(trial.error(fitted, sample), truth, atol=4e-4)


def test_a_baseline_rebuilds_densities_that_are_no_longer_generated(tmp_path, monkeypatch):
    def check(update=False):
        baseline = rc.RiskBaseline(tmp_path / "stored.json", update=update)
        return baseline.check(lambda X: np.log(X.std()), "entropy", n=16, replications=32)

    check(update=True)
    monkeypatch.setattr(Request, "scenarios", None)
    assert check().ratio == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Density("poisson(3)"), "continuous"),
        (lambda: Density("x^2"), "got 'x\\^2'"),
        (lambda: Density([]), "a component"),
        (lambda: Density("gamma(-1)"), "valid parameters"),
        (lambda: Density(["norm()"], weights=[1, 2]), "weights needs 1 entries"),
        (lambda: Density("norm()", correlation=0.5), "d of at least 2"),
        (lambda: rc.densities(scale=0), "scale must be"),
        (lambda: rc.check_rate(np.mean, "sup", rc.densities()), "'f\\(x0\\)', 'L2', 'entropy'"),
        (lambda: rc.check_rate(np.mean, "entropy", rc.models()), "on rc.densities"),
        (lambda: rc.check_rate(np.mean, "entropy", Density("cauchy()")), "4 moments.*rate="),
        (lambda: rc.check_rate(np.mean, "f(x0)", Density("gamma(0.5)", x0=0)), "finite density"),
    ],
)
def test_a_bad_request_is_refused_with_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("target", ["f(x0)", "L2"])
def test_a_bias_may_grow_against_theory_only_until_a_spike_is_resolved(target):
    def growth(mixture):
        (scenario,) = Request(target, Density(mixture, scale=1000)).scenarios(0)
        ladder = scenario.ladder(None, Limits(), ())
        return ladder.theory(2**20).sound_bias / ladder.theory(2**16).sound_bias

    assert growth(["norm(0, 0.01)", "norm()", "norm(1)", "norm(-1)"]) > 2
    assert growth("norm()") == pytest.approx(1, abs=0.02)
