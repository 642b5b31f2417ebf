"""The pytest plugin, through real runs of pytest."""

import json
import re

import pytest

import ratecheck as rc

CHECKS = {
    "sound": 'rc.assert_rate(lambda X, y: y.mean(), "E[m]", rc.models(), examples=2, max_n=512)',
    "biased": 'rc.assert_rate(lambda X, y: y.mean() + 1, "E[m]", MODEL, max_n=1024)',
    "noisy": 'rc.check_rate(lambda X, y: y.mean() + np.random.normal() / len(y), "E[m]", MODEL, '
    "max_n=512)",
    "held": 'risk_baseline.check(lambda X, y: y.mean(), "E[m]", MODEL, n=16, replications=64)',
}


def write(pytester, names):
    header = 'import numpy as np, ratecheck as rc\nMODEL = rc.Model("x")\n'
    tests = [f"def test_{name}(risk_baseline):\n    {CHECKS[name]}\n" for name in names]
    pytester.makepyfile(test_study=header + "".join(tests))


def verdicts(folder):
    return json.loads((folder / "report.json").read_text())["verdicts"]


def rows(result):
    return [line for line in result.outlines if re.match(r"(agrees|refuted|inconclusive) ", line)]


@pytest.fixture
def run(pytester):
    """Run pytest in this process, which forgets afterwards whatever the run imported."""
    rc.check_rate(lambda X, y: y.mean(), "E[m]", rc.Model("x"), max_n=256)._repr_html_()
    assert rc.RiskBaseline
    return pytester.runpytest_inprocess


def test_workers_and_order_change_neither_the_numbers_nor_the_summary(pytester, run, monkeypatch):
    monkeypatch.setattr("ratecheck.journal.seed_offset", 0)
    write(pytester, CHECKS)
    serial = run("-n0", "--rate-report=serial", "--update-baselines")
    (baseline,) = pytester.path.glob("baselines/test_study/*")
    recorded = baseline.read_text()
    baseline.unlink()
    write(pytester, reversed(CHECKS))
    shared = run("-n2", "--rate-report=shared", "--update-baselines")

    for result in (serial, shared):
        result.assert_outcomes(passed=3, failed=1)
        assert len(rows(result)) == 4
    assert rows(serial) == rows(shared)
    assert verdicts(pytester.path / "serial") == verdicts(pytester.path / "shared")
    assert (pytester.path / "shared/report.html").read_text().count("<img") == 3
    assert baseline.read_text() == recorded


def test_rate_seed_moves_the_checks_but_not_the_baselines(pytester, run):
    write(pytester, ["biased", "held"])
    first, second = run("--update-baselines"), run("--rate-seed=5")
    risks = [re.findall("risk / theory.*", result.stdout.str())[0] for result in (first, second)]
    assert risks[0] != risks[1]
    second.stdout.fnmatch_lines(["*replay:*seed=5*", "agrees*test_held*MSE 1.00 *"])


def test_each_parametrised_case_has_a_baseline_of_its_own(pytester, run):
    pytester.makepyfile("""
        import pytest, ratecheck as rc

        class TestMeans:
            @pytest.mark.parametrize("rows", [1, 4, 16], ids=["a/b", "A/B", "../" * 99])
            def test_mean(self, risk_baseline, rows):
                mean = lambda X, y: y[:rows].mean()
                risk_baseline.check(mean, "E[m]", rc.Model("0"), n=16, replications=32)
    """)
    missing = run()
    missing.assert_outcomes(failed=3)
    missing.stdout.fnmatch_lines(["*no baseline*pytest --rate-update-baselines*"])
    run("--rate-update-baselines").assert_outcomes(passed=3)
    assert len({file.name.lower() for file in pytester.path.glob("baselines/*/*.json")}) == 3
    run().assert_outcomes(passed=3)


def test_ctrl_c_stops_the_run_and_leaves_a_row(pytester, run):
    pytester.makepyfile("""
        import ratecheck as rc

        def test_long():
            def mean(X, y):
                if len(y) > 20_000:
                    raise KeyboardInterrupt
                return y.mean()
            rc.assert_rate(mean, "E[m]", rc.Model("x"))

        def test_next():
            pass
    """)
    result = run(no_reraise_ctrlc=True)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.assert_outcomes()
    result.stdout.fnmatch_lines(["inconclusive*test_long*"])


@pytest.mark.parametrize("option", ["--rate-seed=-1", "--rate-report=test_study.py/out"])
def test_a_bad_option_is_refused_before_any_test(pytester, option):
    write(pytester, ["sound"])
    result = pytester.runpytest_inprocess(option)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert option.partition("=")[0] in result.stderr.str()


def test_the_plugin_is_light_and_survives_a_users_own_theory_module(pytester):
    pytester.makepyfile(
        theory="ANSWER = 42",
        test_mine="""
            import sys

            def test_nothing_heavy_is_loaded(pytestconfig):
                assert pytestconfig.pluginmanager.has_plugin("ratecheck-collector")
                assert not {"numpy", "sympy", "numba", "theory"} & set(sys.modules)

            def test_my_theory():
                import theory
                assert theory.ANSWER == 42

            def test_rate():
                import ratecheck as rc
                rc.assert_rate(lambda X, y: y.mean(), "E[m]", rc.Model("x"), max_n=1024)
                test_my_theory()
        """,
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=3)
