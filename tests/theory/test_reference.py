"""Roots, equivalents and constants against values computed independently to 30 digits."""

import json
from pathlib import Path

import pytest
import sympy as sp
from mpmath import mp

import theory

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))


def agrees(value, expected, digits):
    with mp.workdps(40):
        return abs(mp.mpf(sp.N(value, 40)) / mp.mpf(expected) - 1) < 10.0**-digits


@pytest.mark.parametrize("role", ["nu", "F"])
@pytest.mark.parametrize("row", REFERENCE["bandwidths"], ids=lambda row: row["id"])
def test_bandwidth(row, role):
    found = theory.pointwise_rate(row["omega"], **{role: row[role]}, sigma=row["sigma"])
    size = {theory.symbol("n"): sp.Rational(row["n"])}
    assert agrees(found.bandwidth_at(row["n"]), row["h_n"], 15)
    assert agrees(found.rate_at(float(row["n"])), row["rate"], 14)
    assert agrees(found.bandwidth.subs(size), row["h_asymptotic"], 25)
    assert agrees(found.rate.subs(size), row["rate_asymptotic"], 25)
    if row["family"] == "gamma_varying":
        assert (found.closed_form, found.beta, found.theorem) == (None, sp.oo, "Theorem 2")
    else:
        assert agrees(found.closed_form.subs(size), row["h_n"], 25)
        branches = [(*w.args, 0)[1] for w in found.closed_form.atoms(sp.LambertW)]
        assert branches == ([] if row["lambert_branch"] is None else [row["lambert_branch"]])


@pytest.mark.parametrize("row", REFERENCE["matrices"])
def test_limit_matrix(row):
    for kernel in (row["kernel"], row["K_on_0_1"]):
        arguments = (row["beta"], row["degree"], kernel)
        matrix = theory.limit_matrix(*arguments, sides=row["sides"])
        assert matrix.tolist() == [list(map(sp.Rational, line)) for line in row["matrix"]]
        eigenvalue = theory.smallest_eigenvalue(*arguments, sides=row["sides"])
        assert agrees(eigenvalue, row["smallest_eigenvalue"], 25)


@pytest.mark.parametrize("row", REFERENCE["noise_moments"], ids=lambda row: row["p"])
def test_noise_moment(row):
    moment = theory.noise_moment(row["p"])
    assert agrees(moment, row["value"], 25)
    if row["closed_form"]:
        assert sp.expand(moment - theory.parse(row["closed_form"])) == 0


@pytest.mark.parametrize("row", REFERENCE["mutual_shares"], ids=lambda row: row["d"])
def test_mutual_neighbour_share(row):
    assert agrees(theory.mutual_neighbour_share(row["d"]), row["q_d"], 25)
