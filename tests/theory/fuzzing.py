"""Strategies for text that is, or almost is, a formula."""

from hypothesis import strategies as st

NUMBERS = ["0", "1", "2", "9", "0.5", "-1", "0.7312345678", "999", "1e300", "1e-300", "pi", "e"]
FUNCTIONS = "exp log sqrt abs sign sin cos tan tanh atan asin sinh erf erfc floor Heaviside Gamma"
SIGNS = "+ - * / ^ ** ( ) ( ) | , < > == & and not if else [ } ² √ . True Piecewise max I 1"


def token_soup():
    words = st.sampled_from([*NUMBERS, *FUNCTIONS.split(), *SIGNS.split() * 2, "h", "m", " "])
    return st.lists(words, max_size=20).map("".join)


def formulas(variables, max_leaves=12):
    def grow(parts):
        operators = st.sampled_from([*"+-*/^+-*/^", ">", "<="])
        return st.one_of(
            st.builds("({} {} {})".format, parts, operators, parts),
            st.builds("{}({})".format, st.sampled_from(FUNCTIONS.split()), parts),
            st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), parts, parts),
        )

    leaves = st.sampled_from(variables) | st.sampled_from(NUMBERS)
    return st.recursive(leaves, grow, max_leaves=max_leaves)
