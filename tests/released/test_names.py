"""Every name that the manual of commit 4199870 shows."""

import inspect

import pytest

import estimators
import ratecheck as rc
import theory
from ratecheck.cli import main
from tests.released import checks

SIGNATURES = {
    "check_rate": "estimator target models rate sharp seed max_n min_n gap loss examples sampler "
    "shrink n_jobs checkpoint progress",
    "check_coverage": "estimator target models level n seed sharp max_width examples",
    "check_properties": "estimator target d s waive strict only examples seed",
    "assert_rate": "estimator target models",
    "assert_coverage": "estimator target models",
    "parametrize_with_properties": "estimators target waive strict",
    "judge": "n errors rate sharp gap loss name",
    "read_table": "path n error estimate truth by decimal encoding",
    "Model": "m d sigma s margin noise design nu x0 omega wander",
    "models": "d s nu margin sigma noise design x0 omega",
    "worst_case": "d s nu sigma",
    "moduli": "s",
    "design_shapes": "",
    "last_verdict": "",
    "RiskBaseline": "path update",
}
ATTRIBUTES = {
    "a bias": "outcome explain slope interval sizes model replay resolution failures findings "
    "to_dict records plot from_dict",
    "narrow intervals": "outcome coverage interval model failures models explain to_dict",
    "properties": "outcome failed properties explain to_dict",
}
OPTIONS = {
    "check": "rate sharp gap loss json report m worst-case d s margin sigma noise design nu omega "
    "x0 seed max-n min-n examples sampler n-jobs checkpoint progress no-progress",
    "table": "rate sharp gap loss json report n error estimate truth by decimal encoding",
    "derive": "d s margin omega nu F sigma n bound over assume latex json",
}
EXPORTS = {
    theory: "Balance CannotDerive CurveRate Derivation FormulaError FunctionalRate "
    "ImprovedRate PointwiseRate Target as_number balance exact_mse_constant "
    "functional_rate improved_rate in_degree_bound limit_matrix limiting_variance "
    "log_density lower_risk_constant mutual_neighbour_share noise_moment parse "
    "pointwise_rate read_target shared_neighbour_count show smallest_eigenvalue "
    "symbol target_rate upper_risk_constant",
    estimators: "EmptyWindowWarning Estimate balanced_bandwidth balanced_polynomial "
    "estimate_functional estimate_noise_variance estimate_second_moment "
    "explained_variance in_degrees lepski local_polynomial nearest_neighbours "
    "neighbour_means neighbour_moment neighbour_plugin neighbour_regression "
    "residual_variance two_window_mean",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_call_keeps_its_parameters(name):
    assert set(inspect.signature(getattr(rc, name)).parameters) >= set(SIGNATURES[name].split())


@pytest.mark.parametrize("check", ATTRIBUTES)
def test_a_result_keeps_its_attributes(check, monkeypatch):
    monkeypatch.setattr("ratecheck.journal.listeners", [])
    assert set(dir(checks.CHECKS[check]())) >= set(ATTRIBUTES[check].split())


@pytest.mark.parametrize("command", OPTIONS)
def test_a_command_keeps_its_options(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    words = capsys.readouterr().out.replace(",", " ").split()
    assert set(words) >= {f"--{option}" for option in OPTIONS[command].split()}


@pytest.mark.parametrize("package", EXPORTS, ids=lambda package: package.__name__)
def test_a_package_keeps_its_names(package):
    assert [name for name in EXPORTS[package].split() if not hasattr(package, name)] == []
