"""Respell mathematics as people type it in the syntax that Python's `ast` reads."""

import re
import unicodedata

from ..errors import FormulaError

_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_GREEK_LETTER = re.compile("[α-ωΑ-Ω]")
_SIGNS = str.maketrans(
    dict.fromkeys("−–‐", "-")
    | dict.fromkeys("×·⋅∗", "*")
    | dict.fromkeys("÷∕", "/")
    | dict.fromkeys("≤⩽", "<=")
    | dict.fromkeys("≥⩾", ">=")
    | dict.fromkeys("\ufeff\u200b", "")
    | {"≠": "!=", "∣": "|", "ˆ": "^"}
)
_ROOT_OF_A_WORD = re.compile(r"√\s*([\w.]+)(?![\w.(])")
_MODULE_PREFIX = re.compile(r"\b(?:np|numpy|math|sp|sympy)\.(?=[A-Za-z])")
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | (?P<name>[A-Za-z]\w*)
      | (?P<operator>\*\*|[<>=!]=|&&|[-+*/^<>,&|~()\[\]{}])
      | (?P<stray>\S)
    )""",
    re.VERBOSE | re.ASCII,
)
_KEYWORDS = {"and", "or", "not", "if", "else"}
# `&` and `|` become words, which bind more loosely than a comparison, as people mean them to.
_SPELLINGS = {"^": "**", "&": "and", "&&": "and", "~": "not", "lambda": "lambda_"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def plain_text(text: str) -> str:
    """Return `text` with superscripts, Greek letters and typeset signs written in ASCII."""
    text = _SUPERSCRIPT.sub(lambda match: f"^({match[0]})", text)
    text = re.sub("[½⅓⅔¼¾]", lambda match: f"({match[0]})", text.translate(_SIGNS))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).replace("⁄", "/")
    text = _ROOT_OF_A_WORD.sub(r" sqrt(\1)", text).replace("√", " sqrt")
    return " ".join(_GREEK_LETTER.sub(_spell_letter, text).split())


def _spell_letter(match: re.Match[str]) -> str:
    name = unicodedata.name(match[0], "? ?").split()[-1].replace("LAMDA", "LAMBDA")
    before = " " if match.string[: match.start()][-1:].isalpha() else ""
    after = " " if match.string[match.end() :][:1].isalpha() else ""
    return before + (name.lower() if match[0].islower() else name.title()) + after


def python_syntax(text: str) -> str:
    """Return one line of ASCII with Python's operators, brackets and `abs` for bars."""
    words: list[str] = []
    awaited: list[str] = []  # the closers of the open brackets and bars
    after_operand = False
    for match in _TOKEN.finditer(_MODULE_PREFIX.sub("", plain_text(text))):
        token = match[0].strip()
        is_operand = match["operator"] is None and token not in _KEYWORDS
        if match["stray"]:
            remedy = "; give the right-hand side alone, or == to compare" if token == "=" else ""
            raise FormulaError(f"{token!r} has no meaning in a formula{remedy}")
        if is_operand and after_operand:
            raise FormulaError(
                f"nothing joins {words[-1]!r} and {token!r}; "
                "write a product as 2*h and a function as log(n)"
            )
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
            token = "("
        elif token in ")]}" or (token == "|" and after_operand and awaited[-1:] == ["|"]):
            if not awaited or awaited.pop() != token:
                raise FormulaError(f"{token!r} closes no matching bracket")
            token = ")"
        elif token == "|" and after_operand:
            token = "or"
        elif token == "|":
            if match.string[: match.end()].endswith("||") and words[-1:] == ["or"]:
                continue
            awaited.append("|")
            token = "abs("
        words.append(_SPELLINGS.get(token, token))
        after_operand = is_operand or token == ")"
    if awaited:
        raise FormulaError(f"a closing {awaited[-1]!r} is missing")
    return " ".join(words)
