"""Generated problems: each formula as text, and separately as its logarithm in mpmath.

The second form is written out here factor by factor, in L = log(1/h), and shares nothing
with `theory`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from hypothesis import assume
from hypothesis import strategies as st
from mpmath import mp

MOST_SYMBOLS = 3


def fractions(text):
    return st.sampled_from([Fraction(x) for x in text.split()])


POWERS = fractions("1 1/2 2 3 1/3 3/2 0.73 1/4")
INDICES = fractions("0 1 -1/2 2 1/2 0.37 -3/4 4")
LOG_POWERS = fractions("1 -1 2 1/2 -1/2 -2 1.3")
SCALES = fractions("1 2 1/2 3 0.35")


def real(x):
    return mp.mpf(x.numerator) / x.denominator


@dataclass
class Formula:
    text: str
    log: Callable = field(repr=False)

    def __mul__(self, other):
        return Formula(f"({self.text})*({other.text})", lambda L: self.log(L) + other.log(L))

    def __add__(self, other):
        text = f"{self.text} + {other.text}"
        return Formula(text, lambda L: log_sum([self.log(L), other.log(L)]))


def log_sum(logs):
    top = max(logs)
    return top + mp.log(mp.fsum(mp.exp(x - top) for x in logs if x - top > -500))


def of_h(text, function):
    return Formula(text, lambda L: mp.log(function(mp.exp(-L))))


# These tend to a constant.
BOUNDED_FACTORS = [
    of_h("2 + sin(h)", lambda h: 2 + mp.sin(h)),
    of_h("exp(-(h + 1)^2/2)/sqrt(2*pi)", lambda h: mp.npdf(h + 1)),
    of_h("(1 - h)^2.5", lambda h: (1 - h) ** 2.5),
    of_h("1/(3 + h^2)", lambda h: 1 / (3 + h**2)),
    of_h("(1 - cos(h))/h^2", lambda h: 2 * (mp.sin(h / 2) / h) ** 2),
    of_h("erf(2*h)/h", lambda h: mp.erf(2 * h) / h),
    of_h("(sqrt(1 + h) - 1)/h", lambda h: 1 / (mp.sqrt(1 + h) + 1)),
    of_h("log(1 + 3*h)/tanh(h)", lambda h: mp.log1p(3 * h) / mp.tanh(h)),
]


class Writer:
    """Writes each number as itself or as a symbol, and remembers the symbols' values."""

    def __init__(self, draw):
        self.draw, self.values = draw, {}
        self.has_iterated_log, self.powers = False, []

    def write(self, name, value):
        if name in self.values or len(self.values) == MOST_SYMBOLS or self.one_in(2):
            return f"({value})"
        self.values[name] = value
        return name

    def one_in(self, count):
        return self.draw(st.integers(1, count)) == count

    def power_log(self, names, index, *, iterate=True):
        """Return c·h^index, perhaps with logarithms and an analytic factor."""
        scale = self.draw(SCALES)
        self.powers.append((names[0][0], index))
        formula = Formula(
            f"{self.write(names[0], scale)}*h^{self.write(names[1], index)}",
            lambda L: mp.log(real(scale)) - real(index) * L,
        )
        if self.one_in(2):
            a = self.draw(LOG_POWERS)
            text, shift = self.draw(st.sampled_from([("log(1/h)", 0), ("log(e/h)", 1)]))
            power = self.write(names[2], a)
            formula *= Formula(f"{text}^{power}", lambda L: real(a) * mp.log(L + shift))
        if iterate and self.one_in(5):
            b, self.has_iterated_log = self.draw(LOG_POWERS), True
            formula *= Formula(f"log(log(1/h))^({b})", lambda L: real(b) * mp.log(mp.log(L)))
        if self.one_in(3):
            formula *= self.draw(st.sampled_from(BOUNDED_FACTORS))
        return formula


@dataclass
class Side:
    """A density or a mass, and a change of variable under which the density decays like e^-t."""

    formula: Formula
    stretch: Callable = field(repr=False)


def regular_side(writer, offset):
    index = writer.draw(INDICES)
    formula = writer.power_log(("c", "beta", "alpha"), index + offset)
    if writer.one_in(3):
        other = writer.draw(INDICES)
        formula += writer.power_log(("c2", "beta2", "alpha2"), other + offset)
        index = min(index, other)
    return Side(formula, lambda L, t: (t / real(index + 1), 1 / real(index + 1)))


def exploding_side(writer, offset):
    a = writer.draw(fractions("1 2 1/2 3/2"))
    power = a + 1 - offset
    formula = Formula(
        f"h^({offset - 1})/log(1/h)^{writer.write('alpha', power)}",
        lambda L: (1 - offset) * L - real(power) * mp.log(L),
    )
    return Side(
        formula, lambda L, t: (L * mp.expm1(t / real(a)), L * mp.exp(t / real(a)) / real(a))
    )


def flat_side(writer, offset):
    a, scale, index = (writer.draw(x) for x in (fractions("1 2 1/2 3/2"), SCALES, INDICES))
    formula = Formula(
        f"h^({index})*exp(-({scale})/h^{writer.write('alpha', a)})",
        lambda L: -real(index) * L - real(scale) * mp.exp(real(a) * L),
    )

    def stretch(L, t):
        depth = real(scale) * mp.exp(real(a) * L)
        return mp.log1p(t / depth) / real(a), 1 / (real(a) * (depth + t))

    return Side(formula, stretch)


@dataclass
class PointwiseProblem:
    omega: Formula
    role: str
    sides: list
    sigma: Fraction
    values: dict
    has_iterated_log: bool


@st.composite
def pointwise_problems(draw):
    writer, role = Writer(draw), draw(st.sampled_from(["nu", "F"]))
    kinds = st.sampled_from([regular_side, regular_side, exploding_side, flat_side])
    left_kind = right_kind = draw(kinds)
    left = right = left_kind(writer, int(role == "F"))
    if writer.one_in(4):
        right_kind = draw(kinds)
        right = None if writer.one_in(3) else right_kind(writer, int(role == "F"))
    # Beside a flat design, log(log(1/h)) is a triple logarithm of n, which no n makes large.
    iterate = flat_side not in (left_kind, right_kind)
    s = draw(POWERS)
    omega = writer.power_log(("r", "s", "gamma"), s, iterate=iterate)
    if writer.one_in(4):
        # For the same reason, terms beside a flat design must differ by a power.
        s2 = draw(POWERS.filter(lambda s2: iterate or s2 != s))
        omega += writer.power_log(("r2", "s2", "gamma2"), s2, iterate=iterate)
    # Nor is any n large enough to tell apart two terms that differ by a power of log(log(n)).
    assume(not writer.has_iterated_log or len(set(writer.powers)) == len(writer.powers))
    writer.has_iterated_log |= not iterate and "log" in omega.text
    return PointwiseProblem(
        omega, role, [left, right], draw(SCALES), writer.values, writer.has_iterated_log
    )


@dataclass
class BoundProblem:
    """A bound in h or k. `log(N, u)` is its logarithm at N = log(n) and u = log(1/h) or log(k)."""

    text: str
    over: str
    assume: list
    values: dict
    log: Callable = field(repr=False)


@st.composite
def bound_problems(draw):
    writer, over = Writer(draw), draw(st.sampled_from("hk"))
    x = "(1/h)" if over == "h" else "k"
    # The optimum has x large because every rising term starts below every falling one.
    directions = [1, -1, *draw(st.lists(st.sampled_from([1, -1, 0]), max_size=3))]
    texts, terms = [], []
    for i, direction in enumerate(directions):
        a = draw(fractions("1 1/2 2 3/2" if direction >= 0 else "0 0 1/4"))
        is_slow = i > 1 and writer.one_in(4)  # it varies with x only through a logarithm
        b, scale = (Fraction(0) if is_slow else direction * draw(POWERS)), draw(SCALES)
        logs = [draw(LOG_POWERS) if writer.one_in(3) else Fraction(0) for _ in range(2)]
        power = f"({direction}*{writer.write(f'p{i}', abs(b))})" if b else 0
        logs[1] = logs[1] if b else direction * abs(logs[1])
        texts.append(
            f"({scale})*n^(-{a})*{x}^{power}*log(n)^{writer.write(f'q{i}', logs[0])}"
            f"*log({x})^({logs[1]})"
        )
        terms.append((scale, a, b, *logs))

    def log(N, u):
        log_N, log_u = mp.log(N), mp.log(u)
        parts = [[real(x) for x in term] for term in terms]
        logs = [mp.log(c) - a * N + b * u + e * log_N + f * log_u for c, a, b, e, f in parts]
        return log_sum(logs)

    # With the signs of its powers open, a long bound has hundreds of cases.
    powers = [name for name in writer.values if name.startswith("p")]
    known = [f"{name} > 0" for name in powers if len(texts) > 3 or writer.one_in(2)]
    return BoundProblem(" + ".join(texts), over, known, writer.values, log)
