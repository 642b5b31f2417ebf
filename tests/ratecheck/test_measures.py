"""The measures of a simulation study, and the tables and figure made of them."""

import numpy as np
import pytest

from ratecheck.inference import measures
from ratecheck.inference.statistics import Statistic
from ratecheck.reports.cells import Cell
from ratecheck.reports.comparison import Comparison
from ratecheck.reports.comparison_tables import rounded


def study(rng, count=200):
    """Return each measure on one study whose true values are in TRUE."""
    shared, own = rng.normal(size=(2, count))
    errors, reference = 0.5 + shared, 1.2 * shared + 1.6 * own
    curves = 0.5 + np.outer(shared, [0.6, 0.6]) + np.outer(own, [0.8, -0.8])
    standard_errors = np.sqrt(rng.chisquare(20, count) / 20)
    intervals = measures.wald_intervals(errors, np.ones(count), 0.95)
    return {
        "bias": measures.bias(errors),
        "sd": measures.empirical_se(errors),
        "skewed sd": measures.empirical_se(rng.exponential(size=10 * count)),
        "mse": measures.mse(errors),
        "rmse": measures.rmse(errors),
        "model se": measures.model_se(standard_errors),
        "coverage": measures.coverage(intervals),
        "power": measures.proportion(abs(errors) > 1.96),
        "gain": measures.precision_gain(errors, reference),
        "ratio": measures.log_rmse_ratio(abs(errors), abs(reference)),
        "curve's bias": measures.bias(curves),
        "curve's sd": measures.empirical_se(curves),
    }


TRUE = {
    "bias": 0.5, "sd": 1, "mse": 1.25, "rmse": 1.25**0.5, "model se": 1, "coverage": 0.9209,
    "power": 0.0791, "gain": 300, "ratio": np.log(1.25 / 4) / 2, "curve's bias": 0.5,
    "curve's sd": 1, "skewed sd": 1,
}  # fmt: skip


def test_each_measure_finds_its_true_value_and_its_error_is_its_spread_over_studies():
    rng = np.random.default_rng(0)
    studies = [study(rng) for _ in range(600)]
    for name, truth in TRUE.items():
        values, errors = np.transpose([each[name][:2] for each in studies])
        assert values.mean() == pytest.approx(truth, abs=0.25 * values.std()), name
        assert errors.mean() == pytest.approx(values.std(), rel=0.12), name


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (0.15113, 0.00338, ("0.151", "0.003", 0)),
        (-0.00004, 0.0021, ("0.0000", "0.0021", 0)),
        (12345.6, 432.1, ("12300", "400", 0)),
        (100.0, 0.0, ("100", "0", 0)),
        (np.nan, np.nan, ("–", "", 0)),
    ],
)
def test_digits_are_rounded_to_their_error(value, error, expected):
    assert rounded(Statistic(value, error)) == expected


def pair(factor, **options):
    noise, other = np.random.default_rng(0).normal(size=(2, 400))
    cells = [Cell("a", errors=noise), Cell("b", errors=factor * (noise + 0.05 * other))]
    return Comparison(cells, **options)


def test_the_best_is_marked_only_where_it_is_significantly_best():
    assert pair(1.05).to_latex().count("mathbf") == pair(1.05).to_markdown().count("**") / 2 == 1
    assert "mathbf" not in pair(1).to_latex()
    assert "mathbf" not in pair(1.05, paired=False).to_latex()


def test_failures_are_counted_and_ratios_use_the_samples_that_both_managed():
    errors = np.array([1.0, -1, 1, 100])
    both = Comparison([Cell("a", errors=errors), Cell("b", errors=np.array([2, 2, -2, np.nan]))])
    assert [(r["replications"], r["failures"]) for r in both.records()] == [(4, 0), (4, 1)]
    assert [row["ratio"] for row in both.ratios(to="a")] == pytest.approx([1, 2])
    with pytest.raises(ValueError, match="to must be one of 'a', 'b'; got 'c'"):
        both.ratios(to="c")


def test_names_stay_text_in_tables_and_figures():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    errors, name = np.arange(5.0), r"_a|b $\input{x$ 5%"
    cells = [Cell(name, model, n, errors / n) for model in (name, "other") for n in (10, 40)]
    comparison = Comparison(cells)
    assert r"\input" not in comparison.to_latex()
    assert r"| \_a\|b \$\\input{x\$ 5% |" in comparison.to_markdown()
    figure = comparison.plot()
    figure.canvas.draw()
    assert [panel.get_title() for panel in figure.axes] == [name, "other"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [name]
    pyplot.close(figure)
