"""A project keeps its own names, options and settings with ratecheck installed."""

import json
import subprocess
import sys

import matplotlib
import pytest

import ratecheck as rc
from ratecheck.cli import main
from ratecheck.reports.folder import write_report
from ratecheck.reports.summary import summary_table

# Stands for a check, without the time that one takes to load.
PUBLISH = """
from ratecheck import journal

class Verdict:
    def to_dict(self):
        return dict(outcome="agrees", estimator="rice", target="σ²", summary="slope -0.5")

def test_twice():
    journal.publish(Verdict())
    journal.publish(Verdict())
"""


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_pytest_rewrites_no_module_for_sharing_a_name_with_ours(pytester):
    # What a wheel records of us, and an editable install does not.
    record = pytester.mkdir("installed-1.dist-info")
    (record / "METADATA").write_text("Name: installed\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[pytest11]\nratecheck.plugin = ratecheck.plugin\n")
    (record / "RECORD").write_text("estimators/__init__.py,,\nother/__init__.py,,\n")
    for package in ("estimators", "other"):
        (pytester.mkdir(package) / "__init__.py").write_text("assert True")
    pytester.makepyfile(
        **{"estimators/test_inside": "def test_rewritten(): assert '@pytest_ar' in globals()"},
        test_mine="""
            import estimators, other

            def test_as_written():
                assert "@pytest_ar" in vars(other)
                assert "@pytest_ar" not in vars(estimators)
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_a_projects_own_theory_serves_its_estimator_on_workers(tmp_path):
    (tmp_path / "theory.py").write_text("def width(n): return n ** (-1 / 3)")
    (tmp_path / "mine.py").write_text(
        "import theory\ndef mean(X, y, x0, n): return y[abs(X[:, 0] - x0) < theory.width(n)].mean()"
    )
    words = ["check", "mine.py:mean", "m(x0)", "--m", "abs(x - 0.5)", "--max-n", "4096", "-j", "2"]
    result = python(f"from ratecheck.cli import main; raise SystemExit(main({words}))", tmp_path)
    assert (result.returncode, result.stdout[:6]) == (0, "AGREES"), result.stderr


@pytest.mark.parametrize(("package", "taken"), [("estimators", "smoothing"), ("theory", "risk")])
def test_a_folder_without_init_stays_importable_or_is_named(package, taken, tmp_path):
    (tmp_path / package).mkdir()
    (tmp_path / package / "mine.py").write_text("print(42)")
    assert python(f"from {package} import mine", tmp_path).stdout == "42\n"
    (tmp_path / package / f"{taken}.py").touch()
    message = python(f"from {package} import {taken}", tmp_path).stderr
    assert f"{package}.{taken} hides your module" in message
    assert f"__init__.py in {tmp_path / package}" in message


@pytest.mark.parametrize("folder", ["", "deep/inside/"])
def test_a_project_keeps_its_own_update_baselines(pytester, folder):
    own = "def pytest_addoption(parser): parser.addoption('--update-baselines', default='none')"
    test = f"""
        def test_option(pytestconfig):
            assert pytestconfig.getoption("update_baselines") == "{"none" if folder else "all"}"
            assert not pytestconfig.getoption("rate_update_baselines")
    """
    pytester.makepyfile(**{f"{folder}conftest": own, f"{folder}test_mine": test})
    words = [] if folder else ["--update-baselines", "all"]
    pytester.runpytest_inprocess(*words).assert_outcomes(passed=1)


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_report_outside_the_project_does_not_move_the_root(pytester, monkeypatch, workers):
    pytester.mkdir("out")
    project = pytester.mkdir("project")
    (project / "pytest.ini").write_text("[pytest]\npython_functions = verify_*\n")
    (project / "conftest.py").write_text("def pytest_addoption(parser): parser.addoption('--own')")
    (project / "test_mine.py").write_text(
        "def verify_root(pytestconfig): assert pytestconfig.rootpath.name == 'project'"
    )
    monkeypatch.chdir(project)
    result = pytester.runpytest_subprocess("--rate-report", "../out", "--own=1", workers)
    result.assert_outcomes(passed=1)
    assert (pytester.path / "out/report.html").exists()


def test_the_summary_keeps_its_lines_on_a_console_without_greek(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    pytester.makepyfile(PUBLISH)
    lines = subprocess.check_output([sys.executable, "-m", "pytest"], encoding="cp1252").split("\n")
    assert sum(line.startswith("agrees") and "\\u03c3²" in line for line in lines) == 2


def test_a_report_survives_the_users_plot_settings_and_any_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # so there is no LaTeX
    name = "mean \udc80\x1b[2J"
    verdict = rc.check_rate(lambda X, y: y.mean(), "E[m]", rc.Model("x"), max_n=256, name=name)
    with matplotlib.rc_context({"text.usetex": True}):
        page = write_report([verdict.to_dict()], tmp_path)
        assert matplotlib.rcParams["text.usetex"]
    assert "<img" in page.read_text("utf-8")
    assert json.loads((tmp_path / "report.json").read_text())["verdicts"][0]["estimator"] == name
    summary = summary_table([{"test": ""} | verdict.to_dict()], colour=False)
    assert all(r"mean \udc80\x1b[2J" in text for text in (verdict.explain(), summary))


@pytest.mark.parametrize("options", [["--by", "method"], ["--error", "missing"]])
def test_escape_codes_in_a_table_do_not_reach_the_terminal(options, tmp_path, capsys):
    rows = [f"{n},{k / n**0.5},\x1b[2J,0" for n in (100, 400, 1600) for k in range(1, 30)]
    (tmp_path / "errors.csv").write_text("\n".join(["n,error,method,\x1b[2J", *rows]))
    main(["table", str(tmp_path / "errors.csv"), "--rate", "n^(-1/2)", *options])
    shown = "".join(capsys.readouterr())
    assert "[2J" in shown
    assert "\x1b" not in shown
