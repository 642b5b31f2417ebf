"""Verdicts as a LaTeX table that needs no package. The file compiles alone, or can be input."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

_ROWS_A_TABLE = 10  # a tabular cannot break across pages
_LONGEST_CELL = 160  # characters
# \@nodocument is \relax once a document has begun.
_TEMPLATE = r"""%% ratecheck table, version 1. Compile this file, or \input it in a document.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\ratecheckend{}
\else
  \documentclass{article}
  \addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
  \def\ratecheckend{\end{document}}
  \begin{document}
\fi
%s
\ratecheckend
"""
_TABULAR = r"""\begin{center}\footnotesize
\setlength{\tabcolsep}{0.008\linewidth}\renewcommand{\arraystretch}{1.3}
\begin{tabular}{p{0.27\linewidth}p{0.13\linewidth}p{0.15\linewidth}p{0.38\linewidth}}
\hline
Estimator & Target & Outcome & Evidence \\
\hline
%s\hline
\end{tabular}
\end{center}"""
_SIGNS = {
    "…": r"\ldots{}", "×": r"$\times$", "±": r"$\pm$", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$",
    "∞": r"$\infty$", "·": r"$\cdot$", "²": "$^2$", "³": "$^3$", "ß": r"\ss{}", "ø": r"\o{}",
    "–": "--", "λ": r"$\lambda$", "Λ": r"$\Lambda$", "ο": "o",
}  # fmt: skip
_SIGNS |= {c: f"$\\{unicodedata.name(c).split()[-1].lower()}$" for c in "αβγδεζηθικμνξπρστυφχψω"}
_SIGNS |= {c: f"$\\{unicodedata.name(c).split()[-1].title()}$" for c in "ΓΔΘΞΠΣΦΨΩ"}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def latex_table(records: Sequence[dict[str, Any]]) -> str:
    rows = [_row(record) for record in records]
    starts = range(0, max(len(rows), 1), _ROWS_A_TABLE)
    return _TEMPLATE % "\n".join(_TABULAR % "".join(rows[i : i + _ROWS_A_TABLE]) for i in starts)


def _row(record: dict[str, Any]) -> str:
    name = _code(record["estimator"])
    if test := record.get("test"):
        name += rf"\newline{{\scriptsize {_code(test.partition('::')[2] or test)}}}"
    # Minus signs, in place of hyphens.
    evidence = escaped(re.sub(r"(?<!\w)-(?=\d)", "−", _cut(record["summary"])))
    cells = [name, _code(record["target"] or ""), record["outcome"], evidence]
    return " & ".join(rf"\raggedright {cell}" for cell in cells) + " \\tabularnewline\n"


def _code(text: str) -> str:
    return rf"\texttt{{{escaped(_cut(text), may_break=True)}}}"


def _cut(text: str) -> str:
    return text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)


def escaped(text: str, *, may_break: bool = False) -> str:
    """Return the text in plain ASCII, with nothing in it that TeX would obey."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    pieces = []
    for word in re.findall(r"[A-Za-z0-9]{1,12}|.", text):
        pieces.append(word if word.isascii() and word.isalnum() else _character(word))
        if may_break and (word in "_([,=" or len(word) == 12):
            pieces.append(r"\allowbreak{}")
    return "".join(pieces)


def _character(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if character in " .,;:()[]+=/*'@!?":
        return character
    if character == "-":
        return "{-}"
    if character == "%":
        return r"\%"
    if character.isascii() and character.isprintable():  # the typewriter font has them all
        return rf"\texttt{{\symbol{{{ord(character)}}}}}"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"[U+{ord(character):04X}]"
