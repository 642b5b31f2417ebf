"""Verdicts as HTML, from their `to_dict` records: a whole page, or one card for a notebook.

The page has no scripts and refers to no other file.
"""

import base64
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib.util import find_spec
from typing import Any

_WORST_FIRST = ("refuted", "inconclusive", "agrees", "measured")
_CARD_STYLE = """
.ratecheck h3 { margin: 0 0 .5em; font-size: 1.05em; overflow-wrap: anywhere }
.ratecheck .outcome { color: #fff; padding: .1em .55em; border-radius: 4px; font-size: .85em;
  font-weight: 600; white-space: nowrap }
.ratecheck .agrees { background: #1a7f37 }
.ratecheck .refuted { background: #c62828 }
.ratecheck .inconclusive { background: #8a6100 }
.ratecheck .measured { background: #0b5cad }
.ratecheck pre { background: #8881; padding: .7em; font-size: 12.5px; overflow-x: auto }
.ratecheck pre.prose { white-space: pre-wrap; overflow-wrap: anywhere }
.ratecheck img { max-width: min(100%, 920px); background: #fff }
.ratecheck summary { cursor: pointer; margin: .3em 0 }
.ratecheck table { border-collapse: collapse; font-size: .9em }
.ratecheck th, .ratecheck td { text-align: left; vertical-align: top; padding: .35em .8em .35em 0;
  border-bottom: 1px solid #8884; overflow-wrap: anywhere }
.ratecheck th { white-space: nowrap }
"""
_PAGE_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em }
section { border-top: 1px solid #8886; margin-top: 2em; padding-top: 1em }
section > p { color: #666; margin: 0 0 .5em; overflow-wrap: anywhere }
table { width: 100% }
body > table td:nth-child(3) { min-width: 7em }
"""


def page(records: Sequence[dict[str, Any]]) -> str:
    ordered = sorted(records, key=lambda record: _WORST_FIRST.index(record["outcome"]))
    counts = Counter(record["outcome"] for record in ordered)
    tally = " ".join(f"{_badge(outcome)} {count}" for outcome, count in counts.items())
    overview = [
        [
            _badge(record["outcome"]),
            f'<a href="#check-{index}">{escape(_label(record))}</a>',
            escape(record["target"] or ""),
            escape(record["summary"]),
        ]
        for index, record in enumerate(ordered)
    ]
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>ratecheck report</title><style>{_CARD_STYLE}{_PAGE_STYLE}</style></head>",
        f'<body class="ratecheck"><h1>ratecheck report</h1><p>{tally or "No check was run."}</p>',
    ]
    if not find_spec("matplotlib"):
        parts.append("<p>For plots, <code>pip install 'ratecheck[plot]'</code>.</p>")
    if ordered:
        parts.append(_table(["Outcome", "Check", "Target", "Evidence"], overview))
    for index, record in enumerate(ordered):
        test = f"<p>{escape(record['test'])}</p>" if record.get("test") else ""
        parts.append(f'<section id="check-{index}">{test}{_details(record)}</section>')
    return "\n".join([*parts, "</body></html>\n"])


def card(record: dict[str, Any]) -> str:
    return f'<div class="ratecheck"><style>{_CARD_STYLE}</style>{_details(record)}</div>'


def _details(record: dict[str, Any]) -> str:
    headline, *lines = record["explanation"].splitlines() or [""]
    headline = headline.removeprefix(record["outcome"].upper())
    parts = [f"<h3>{_badge(record['outcome'])} {escape(headline)}</h3>", _figure(record)]
    if lines:
        parts.append(_prose("\n".join(line.removeprefix("  ") for line in lines)))
    if record.get("derivation"):
        parts.append(_folded("How theory derives the rate", _prose(record["derivation"])))
    if len(findings := record.get("findings", ())) > 1:
        rows = [
            [_badge(f["outcome"]), f"<code>{escape(f['model'] or '')}</code>", escape(f["reason"])]
            for f in findings
        ]
        table = _table(["Outcome", "Model", "Reason"], rows)
        parts.append(_folded(f"All {len(findings)} models", table))
    return "\n".join(parts)


def _figure(record: dict[str, Any]) -> str:
    if not (find_spec("matplotlib") and (drawn := _drawn(record))):
        return ""
    description, svg = drawn
    data = base64.b64encode(svg).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def _drawn(record: dict[str, Any]) -> tuple[str, bytes] | None:
    """Return the description and the SVG of a result's figure, if it has one."""
    from ratecheck.reports.drawings import as_svg, draw_comparison, draw_limit
    from ratecheck.reports.figures import draw_rate
    from ratecheck.reports.verdict import Verdict

    if record.get("findings") and record["slope"] is not None:
        description = "Risk against theory, their ratio, and bias beside spread"
        return description, as_svg(draw_rate, Verdict.from_dict(record))
    if record.get("quantiles"):
        return "A Q–Q plot, and the distance to the law", as_svg(draw_limit, record)
    if record.get("curves", {}).get("points"):
        return "Each estimator against n", as_svg(draw_comparison, record["curves"])
    return None


def _label(record: dict[str, Any]) -> str:
    test = record.get("test", "")
    return f"{test.partition('::')[2] or test}: {record['estimator']}".removeprefix(": ")


def _badge(outcome: str) -> str:
    return f'<span class="outcome {escape(outcome)}">{escape(outcome)}</span>'


def _prose(text: str) -> str:
    return f'<pre class="prose">{escape(text)}</pre>'


def _folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>{content}</details>"


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return f"<table><tr>{head}</tr>\n{body}</table>"
