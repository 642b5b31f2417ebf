"""Test functions of the smoothing literature, moved to the unit cube.

All are infinitely smooth, except where a comment or docstring says otherwise.
"""

import numpy as np

from benchmarks.zoo.held_out.smoothers import Array

# Both ends vanish as the distance to the power 3/2, which is its smoothness.
DOPPLER = "sqrt(x*(1 - x))*sin(2.1*pi/(x + 0.05))"
FAN_GIJBELS_LINE = "4*x - 2 + 2*exp(-16*(4*x - 2)^2)"
FAN_GIJBELS_WAVE = "sin(8*x - 4) + 2*exp(-16*(4*x - 2)^2)"
FAN_GIJBELS_PEAKS = "0.3*exp(-4*(4*x - 1)^2) + 0.7*exp(-16*(4*x - 3)^2)"
HAERDLE_SINE = "sin(2*pi*x^3)^3"
HAERDLE_PEAK = "1 - x + exp(-200*(x - 0.5)^2)"
WAND = "0.6*exp(-((x - 0.35)/0.15)^2/2) - 0.4*exp(-((x - 0.8)/0.04)^2/2)"
WAHBA = "4.26*(exp(-3*x) - 4*exp(-6*x) + 3*exp(-9*x))"
GU_WAHBA = "0.2*x^11*(10*(1 - x))^6 + 10*(10*x)^3*(1 - x)^10"
RUNGE = "1/(1 + 25*(2*x - 1)^2)"
LOGISTIC = "1/(1 + exp(-12*(x - 0.5)))"
CUSP = "sqrt(abs(x - 0.37))"  # of smoothness 1/2
FRANKE = (
    "0.75*exp(-((9*x1 - 2)^2 + (9*x2 - 2)^2)/4) + 0.75*exp(-(9*x1 + 1)^2/49 - (9*x2 + 1)/10)"
    " + 0.5*exp(-((9*x1 - 7)^2 + (9*x2 - 3)^2)/4) - 0.2*exp(-(9*x1 - 4)^2 - (9*x2 - 7)^2)"
)
ISHIGAMI = "sin(pi*(2*x1 - 1))*(1 + 0.1*(pi*(2*x3 - 1))^4) + 7*sin(pi*(2*x2 - 1))^2"
FRIEDMAN = "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5"
BATEMAN = "exp(-2*x) - exp(-15*x)"
DAMPED_COSINE = "exp(-1.4*x)*cos(3.5*pi*x)"
FORRESTER = "(6*x - 2)^2*sin(12*x - 4)"
GOMPERTZ = "exp(-5*exp(-6*x))"
GRAMACY_LEE = "sin(10*pi*(2*x + 0.5))/(4*x + 1) + (2*x - 0.5)^4"
HASTIE = "sin(12*(x + 0.2))/(x + 0.2)"
HIGDON = "sin(2*pi*x) + 0.2*sin(8*pi*x)"
MARRON_WAVE = "0.5 + 0.2*cos(4*pi*x) + 0.1*cos(24*pi*x)"
MICHAELIS_MENTEN = "x/(0.1 + x)"
SPIKES = (
    "exp(-500*(x - 0.23)^2) + 2*exp(-2000*(x - 0.33)^2) + 4*exp(-8000*(x - 0.47)^2)"
    " + 3*exp(-16000*(x - 0.69)^2) + exp(-32000*(x - 0.83)^2)"
)
BRANIN = (
    "(15*x2 - 5.1*(15*x1 - 5)^2/(4*pi^2) + 5*(15*x1 - 5)/pi - 6)^2"
    " + 10*(1 - 1/(8*pi))*cos(15*x1 - 5) + 10"
)
LIM = "((30 + 5*x1*sin(5*x1))*(4 + exp(-5*x2)) - 100)/6"
DETTE_PEPELYSHEV = "4*(x1 - 2 + 8*x2 - 8*x2^2)^2 + (3 - 4*x2)^2 + 16*sqrt(x3 + 1)*(2*x3 - 1)^2"
PARK = "2*exp(x1 + x2)/3 - x4*sin(x3) + x3"

_POSITIONS = np.array([0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81])
_JUMPS = np.array([4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2])
_HEIGHTS = np.array([4, 5, 3, 4, 5, 4.2, 2.1, 4.3, 3.1, 5.1, 4.2])
_WIDTHS = np.array([5, 5, 6, 10, 10, 30, 10, 10, 5, 8, 5]) / 1000


def bumps(X: Array) -> Array:
    """Donoho and Johnstone's Bumps, which is Lipschitz with a constant of about 4,000."""
    total = np.zeros(len(X))
    for position, height, width in zip(_POSITIONS, _HEIGHTS, _WIDTHS, strict=True):
        total += height / np.square(np.square(1 + np.abs(X[:, 0] - position) / width))
    return total


def blocks(X: Array) -> Array:
    """Donoho and Johnstone's Blocks, a step function."""
    return np.append(0, np.cumsum(_JUMPS))[np.searchsorted(_POSITIONS, X[:, 0])]


def heavisine(X: Array) -> Array:
    """Donoho and Johnstone's HeaviSine, a wave with two jumps."""
    x = X[:, 0]
    return 4 * np.sin(4 * np.pi * x) - np.sign(x - 0.3) - np.sign(0.72 - x)


def angles(X: Array) -> Array:
    """Marron's Angles, a broken line with slopes up to 12."""
    corners = [0, 0.15, 0.2, 0.5, 0.6, 0.65, 0.85, 1]
    return np.interp(X[:, 0], corners, [0.5, 0.8, 0.2, 0.5, 0.8, 0.3, 0.2, 0.5])


def blip(X: Array) -> Array:
    """Marron's Blip, a bump on a line that jumps at 0.8."""
    x = (X[:, 0] + 0.2) % 1 - 0.2
    return 0.32 + 0.6 * x + 0.3 * np.exp(-100 * (x - 0.3) ** 2)


def shifted_sine(X: Array) -> Array:
    """Marron's Time-Shifted Sine, which runs fastest in the middle."""
    time = X[:, 0]
    for _ in range(4):
        time = (1 - np.cos(np.pi * time)) / 2
    return 0.5 + 0.3 * np.sin(3 * np.pi * (time + X[:, 0]))
