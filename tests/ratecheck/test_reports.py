"""Figures, pages, LaTeX and records."""

import json
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ratecheck as rc
from ratecheck.reports.folder import write_report
from ratecheck.reports.summary import summary_table

AWKWARD = r'<script>alert("x")</script> $\frac{a_1$ 100% & #~ \input{secret} é σ 漢'
PLAIN_RESULT = {
    "test": "test_a.py::test_cover[<b>]",
    "outcome": "inconclusive",
    "estimator": "interval",
    "target": "P(m > 0.5)",
    "summary": "covers 93% <i>",
    "explanation": "INCONCLUSIVE  interval <u>\n  more replications <em>",
}
N = np.repeat([100, 400, 1600], 400)
SIGNS = np.resize([1.0, -1.0], N.size)


@pytest.fixture
def verdict():
    """At each n, the bias is 1/√n, the spread 3/√n, and so the mean absolute error 3/√n."""
    return rc.judge(N, (1 + 3 * SIGNS) / np.sqrt(N), "n^(-1/2)", name=AWKWARD)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_records_are_in_the_units_of_the_error(verdict):
    frame = pd.DataFrame(verdict.records())
    assert frame["n"].tolist() == [100, 400, 1600]
    scaled = frame[["risk", "bias", "spread", "theory"]].mul(np.sqrt(frame["n"]), axis=0)
    np.testing.assert_allclose(scaled, [[3, 1, 3, 1]] * 3, rtol=0.002)
    np.testing.assert_allclose(frame["ratio"], 3)


def test_the_figure_shows_risk_theory_ratio_bias_and_spread(verdict):
    axes = Figure().subplots(1, 3)
    assert verdict.plot(axes) is axes[0].figure
    heights = [[line.get_ydata()[-1] for line in panel.lines] for panel in axes]
    np.testing.assert_allclose(heights, [[3 / 40, 3 / 40], [3, 3], [1, 3]], rtol=0.002)
    assert (axes[0].get_xscale(), axes[0].get_yscale()) == ("log", "log")


def test_an_exact_estimator_has_a_card_but_no_figure():
    exact = rc.judge(N, 0 * SIGNS, "n^(-1/2)")
    assert "img" not in Page(exact._repr_html_()).tags
    with pytest.raises(ValueError, match="no error to plot"):
        exact.plot()


def test_a_report_is_self_contained_and_keeps_text_as_text(verdict, tmp_path):
    page = Page(write_report([verdict.to_dict(), PLAIN_RESULT], tmp_path).read_text("utf-8"))
    assert not page.tags & {"script", "link", "b", "i", "u", "em"}
    assert {link[:5] for link in page.links} == {"data:", "#chec"}
    assert AWKWARD in page.text
    assert "more replications <em>" in page.text

    document = json.loads((tmp_path / "report.json").read_text())
    assert (document["format"], document["version"]) == ("ratecheck-report", 1)
    assert rc.Verdict.from_dict(document["verdicts"][0]) == verdict

    rows = re.findall(r"(?m)^\\raggedright.*", (tmp_path / "report.tex").read_text("ascii"))
    assert len(rows) == 2
    for row in rows:
        assert (row.count("&"), row.count("{")) == (3, row.count("}"))
        assert not re.search(r"(?<!\\)%|[_#~<>]|\\input|\\frac", row)


def test_the_page_shows_the_derivation_and_the_replay_line(tmp_path, monkeypatch):
    verdict = rc.check_rate(
        lambda X, y: y.mean(), "E[m]", [rc.Model("x"), rc.Model("1")], max_n=256
    )
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    page = Page(write_report([verdict.to_dict()], tmp_path).read_text("utf-8"))
    assert "img" not in page.tags
    for expected in (verdict.derivation, verdict.replay, "Model('1')", "ratecheck[plot]"):
        assert expected in page.text


def test_plot_says_how_to_get_matplotlib(verdict, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delitem(sys.modules, "ratecheck.reports.figures", raising=False)
    monkeypatch.delattr("ratecheck.reports.figures", raising=False)
    with pytest.raises(ImportError, match=r"ratecheck\[plot\]"):
        verdict.plot()


def test_the_summary_takes_results_that_have_no_findings():
    (_, row) = summary_table([PLAIN_RESULT], colour=False).splitlines()
    assert re.split(r"\s{2,}", row) == [
        *("inconclusive", "test_cover[<b>]", "interval", "P(m > 0.5)", "covers 93% <i>")
    ]
