import argparse
import json
import subprocess
import sys

import pytest

from ratecheck.commands import derive


@pytest.fixture
def output(capsys):
    def run(*words):
        parser = argparse.ArgumentParser()
        derive.add_arguments(parser)
        assert derive.run(parser.parse_args(words)) == 0
        return capsys.readouterr().out

    return run


def test_target(output):
    assert "exponent -1/3" in output("E[exp(m)]", "--d", "2")
    record = json.loads(output("L2", "--d", "d", "--s", "s", "--json"))
    assert (record["exponent"], record["bandwidth"]) == ("-s/(d + 2*s)", "n**(-1/(d + 2*s))")


def test_design(output):
    text = output("--omega", "r*h^s", "--nu", "h^beta", "--assume", "beta > -1")
    assert "exponent -s/(beta + 2*s + 1)" in text
    assert "Theorem 1" in text


def test_exact_roots_on_one_side(output):
    words = ("--omega", "h", "--F", "0", "h", "--sigma", "2", "--n", "4000", "4e300")
    assert "At n = 4000, h_n = 0.1 and" in output(*words)
    assert json.loads(output(*words, "--json"))["exact"][1]["rate"] == "1.0e-100"


def test_bound(output):
    words = ("--bound", "h^2 + 1/sqrt(n*h)", "--over", "h")
    assert json.loads(output(*words, "--json"))["optimum"] == "n**(-1/5)"
    assert output(*words, "--latex").startswith(r"\begin{aligned}")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ((), "give one of"),
        (("L2", "--omega", "h"), "give one of"),
        (("--omega", "h", "--nu", "1", "--d", "2"), "--d cannot go with --omega"),
        (("--omega", "h"), "either nu"),
        (("--bound", "h + 1/(n*h)"), "needs --over"),
        (("--omega", "h", "--F", "h*log(1/h)", "--n", "4"), "too small"),
    ],
)
def test_bad_input(output, words, reason):
    with pytest.raises(ValueError, match=reason):
        output(*words)


def test_help_does_not_wait_for_sympy():
    code = "import sys, ratecheck.commands.derive; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
