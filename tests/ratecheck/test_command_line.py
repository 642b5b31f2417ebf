"""`ratecheck check` and `ratecheck table`: exit codes, output and bad input."""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ratecheck.cli import main
from ratecheck.commands import check
from ratecheck.problems.arguments import Request

ESTIMATORS = """
import ctypes, os, sys

def mean(X, y): return y.mean()
def biased(X, y): return y.mean() + 1
def failing(X, y): return y.mean() if y[0] < 2 else float("nan")
def huge(X, y): return 1e308 * y[0]
def wordy(X, y): return "no number"
def leaving(X, y): sys.exit(0)

def stopped(X, y):
    if len(y) > 20_000:
        raise KeyboardInterrupt
    return y.mean()

def chatty(X, y):
    print("from Python")
    os.write(1, b"from the system")
    if os.name == "posix":
        ctypes.CDLL(None).puts(b"from C")
    return y.mean()
"""
SMALL = ["E[m]", "--m", "x", "--max-n", "1024"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("mine.py").write_text(ESTIMATORS)


def strictly(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def save_table():
    rng, n = np.random.default_rng(0), np.repeat([100, 400, 1600, 6400], 500)
    powers = {"fast": -0.5, "slow": -0.2}
    rows = [f"{name},{k},{rng.normal() * k**power}" for name, power in powers.items() for k in n]
    Path("runs.csv").write_text("\n".join(["method,size,miss", *rows]))
    return ["table", "runs.csv", "--n", "size", "--error", "miss", "--rate", "n^(-1/2)"]


@pytest.mark.parametrize(
    ("name", "code", "outcome"),
    [
        ("mean", 0, "agrees"),
        ("biased", 1, "refuted"),
        ("failing", 3, "inconclusive"),
        ("stopped", 130, "inconclusive"),
    ],
)
def test_the_exit_code_tells_the_outcome(name, code, outcome, capsys):
    words = ["check", f"mine.py:{name}", "E[m]", "--m", "x", "--max-n", "65536"]
    assert main([*words, "--json", "--report", "out"]) == code
    assert strictly(capsys.readouterr().out)["outcome"] == outcome
    assert strictly(Path("out/report.json").read_text())["verdicts"][0]["outcome"] == outcome


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_json_stays_valid_when_errors_overflow(capsys):
    assert main(["check", "mine.py:huge", *SMALL, "--json"]) in (1, 3)
    assert strictly(capsys.readouterr().out)["failures"] > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check", "mine.py", *SMALL], "module:name"),
        (["check", "absent.py:f", *SMALL], "absent.py"),
        (["check", "mine.py:median", *SMALL], "has no 'median'"),
        (["check", "mine.py:wordy", *SMALL], "must return a number"),
        (["check", "mine.py:leaving", *SMALL], "sys.exit"),
        (["check", "mine.py:mean", "E[q]"], "the targets are"),
        (["check", "mine.py:mean", *SMALL, "--d", "two"], "--d: invalid int value: 'two'"),
        (["check", "mine.py:mean", *SMALL, "--loss", "l1"], "loss must be 'mae', 'rmse'"),
        (["check", "mine.py:mean", *SMALL, "--shrap"], "--shrap; see ratecheck check --help"),
        (["check", "mine.py:mean", *SMALL, "--rate", "-1/2"], "a formula in n"),
        (["check", "mine.py:mean", *SMALL, "--n-jobs", "0"], "n_jobs must be a number of workers"),
        (["check", "mine.py:mean", *SMALL, "--checkpoint", "mine.py"], "cannot use the checkpoint"),
        (["check", "mine.py:leaving", *SMALL, "--report", "mine.py/out"], "cannot write a report"),
        (["table", "absent.csv", "--rate", "1/n"], "absent.csv"),
        (["table", "mine.py", "--rate", "1/n"], "no header"),
        (["table", "mine.py", "--rate", "1/n", "--encoding", "runes"], "unknown encoding: runes"),
        (["table", "mine.py"], "no header"),
        (["table", "mine.py", "--sharp"], "only with --rate or --level"),
        (["tabel"], "invalid choice"),
    ],
)
def test_bad_input_is_named_without_a_traceback(words, cause, capsys):
    assert main([*words, "--json"]) == 2
    out, err = capsys.readouterr()
    assert cause in err
    assert "Traceback" not in err
    assert cause in strictly(out)["error"]


def test_a_formula_may_begin_with_a_minus_sign(capsys):
    assert main(["check", "mine.py:mean", "E[m]", "--m", "-x^2", "--max-n", "1024"]) == 0
    assert "Model('-x^2')" in capsys.readouterr().out
    assert main(["derive", "--omega", "-h*log(h)", "--nu", "-log(h)", "1"]) == 0


def test_a_table_gets_a_verdict_for_each_group_and_the_worst_exit_code(capsys):
    assert main([*save_table(), "--by", "method", "--json"]) == 1
    result = strictly(capsys.readouterr().out)
    outcomes = {verdict["estimator"]: verdict["outcome"] for verdict in result["verdicts"]}
    assert (result["outcome"], outcomes) == ("refuted", {"fast": "agrees", "slow": "refuted"})


def test_a_table_without_groups_is_named_after_its_file(capsys):
    assert main([*save_table(), "--rate", "n^(-1/5)", "--pool"]) == 0
    assert capsys.readouterr().out.startswith("AGREES  runs:")


def test_the_command_that_a_refusal_prints_works(capsys):
    assert main(save_table()) == 2
    proposed = shlex.split(capsys.readouterr().err.splitlines()[1])
    assert main(proposed[1:]) == 1
    assert capsys.readouterr().out.startswith("REFUTED  slow:")


def test_many_methods_get_an_overview_with_the_worst_first(capsys):
    n, powers = np.repeat([100, 400, 1600, 6400], 500), [-0.5, -0.2, -0.6, 0]
    errors = np.random.default_rng(0).normal(size=(4, n.size)) * n ** np.c_[powers]
    np.savetxt("runs.txt", np.c_[n, errors.T], header="n a b c d")
    methods = [word for name in "abcd" for word in ("--error", name)]
    assert main(["table", "runs.txt", *methods, "--rate", "n^(-1/2)"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "refuted: 2, agrees: 2"
    assert [line.split()[1] for line in lines[1:5]] == ["d", "b", "a", "c"]
    assert lines[6].startswith("REFUTED  d:")


def test_without_a_claim_a_table_is_measured(capsys):
    Path("runs.csv").write_text("model,k,b\nA,5,0\nA,5,1\nB,5,1\nB,5,4\n")
    words = ["table", "runs.csv", "--estimate", "b", "--truth", "-1", "--by", "model", "--by", "k"]
    assert main([*words, "--json", "--report", "out"]) == 0
    records = strictly(capsys.readouterr().out)["records"]
    assert [(r["model"], r["k"], r["n"], r["bias"]) for r in records] == [
        ("A", 5, None, 1.5),
        ("B", 5, None, 3.5),
    ]
    assert records[1]["gain"] == pytest.approx(100 * (1 / 9 - 1))
    assert Path("out/report.html").exists()
    assert main([*words, "--latex"]) == 0
    assert r"\toprule" in capsys.readouterr().out


def command(*words, then=""):
    script = f"import sys\nfrom ratecheck.cli import main\ntry: sys.exit(main())\nfinally: {then}0"
    return subprocess.run([sys.executable, "-P", "-c", script, *words], capture_output=True)


def test_json_is_clean_when_a_users_own_estimators_module_prints():
    Path("estimators.py").write_text(ESTIMATORS)
    result = command("check", "estimators:chatty", *SMALL, "--json")
    assert (result.returncode, strictly(result.stdout)["outcome"]) == (0, "agrees")
    assert b"from Python" in result.stderr
    assert b"from the system" in result.stderr


def test_help_loads_nothing_heavy():
    result = command(
        "--help", then="print({'numpy', 'pandas', 'sympy', 'rich'} & set(sys.modules)); "
    )
    assert result.stdout.startswith(b"usage: ratecheck")
    assert result.stdout.strip().endswith(b"set()")


def test_a_check_loads_no_slow_library_that_it_can_do_without_and_closes_the_users_files(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import atexit, sys\n"
        "log = open('log.txt', 'w')\n"
        "atexit.register(lambda: print(*sys.modules, file=log))\n"
        "def mean(X, y): return y.mean()"
    )
    words = ["check", "mine.py:mean", "E[m]", "--d", "2", "--examples", "2", "--max-n", "1024"]
    script = f"from ratecheck.cli import main; main({words})"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    loaded = set((tmp_path / "log.txt").read_text().split())
    assert {"sympy", "ratecheck.problems.regression.sobol"} <= loaded
    assert not loaded & {"scipy.stats", "scipy.linalg", "pytest", "rich", "joblib", "matplotlib"}
    assert "pandas" not in loaded


@pytest.mark.parametrize(
    ("words", "target", "parts"),
    [
        (["--m", "x", "--sigma", "0.1 + x", "--noise", "t(9)"], "R^2", ["'0.1 + x'", "stats.t(9)"]),
        (["--m", "x1", "--d", "2", "--dependence", "0.5"], "Var(m)", ["dependence=0.5"]),
        (["--m", "x1 + x2", "--design", "rows.csv"], "E[m]", ["design=[[1.0, 2.0], [3.0, 4.0]]"]),
        (["--m", "x", "--design", "own.py:law"], "own.py:level", ["stats.expon()"]),
        (["--heteroscedastic", "--dependent", "--monotone"], "L2", ["sigma='", "dependence="]),
        ([], "excess risk", ["bernoulli"]),
        ([], "m'(x0)", ["s=2"]),
        (["--densities", "--scale", "7"], "L2", ["Density(", "scale=7"]),
        (["--d", "2"], "entropy", ["Density(", "d=2"]),
        (["--linear", "neither", "--s", "1"], "ATE", ["Treatment(", "s=1"]),
    ],
)
def test_every_kind_of_model_can_be_named(words, target, parts, monkeypatch):
    def show_the_first(estimator, target, models, **options):
        raise LookupError(repr(Request(target, models).scenarios(0, 1)[0].source))

    Path("rows.csv").write_text("age,dose\n1,2\n3,4\n")
    Path("own.py").write_text("from scipy import stats\nlaw = stats.expon()\nlevel = lambda m: 1")
    monkeypatch.setattr("ratecheck.check_rate", show_the_first)
    parser = argparse.ArgumentParser()
    check.add_arguments(parser)
    with pytest.raises(LookupError) as shown:
        check.run(parser.parse_args(["mine.py:mean", target, *words]))
    assert [part for part in parts if part not in str(shown.value)] == []


def test_an_option_of_another_kind_of_model_is_refused(capsys):
    assert main(["check", "mine.py:mean", "entropy", "--monotone"]) == 2
    assert "takes --d, --s and --scale, but not --monotone" in capsys.readouterr().err
