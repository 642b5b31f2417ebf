"""Test functions of the smoothing literature, moved to the unit cube.

Each is infinitely smooth unless its comment says otherwise.
"""

# Donoho and Johnstone. The sine vanishes at both ends, as the root does, so Doppler has s = 3/2.
DOPPLER = "sqrt(x*(1-x))*sin(2.1*pi/(x+0.05))"
# Eleven narrow peaks, each with a corner at its top: s = 1.
BUMPS = " + ".join(
    f"{height}/(1 + abs(x - {place})/{width})^4"
    for place, height, width in zip(
        (0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81),
        (4, 5, 3, 4, 5, 4.2, 2.1, 4.3, 3.1, 5.1, 4.2),
        (0.005, 0.005, 0.006, 0.01, 0.01, 0.03, 0.01, 0.01, 0.005, 0.008, 0.005),
        strict=True,
    )
)

# Fan and Gijbels: a bump on a line, and a bump on a sine.
BUMP = "4*x - 2 + 2*exp(-16*(4*x - 2)^2)"
SINE_BUMP = "sin(8*x - 4) + 2*exp(-16*(4*x - 2)^2)"

HARDLE = "sin(2*pi*x^3)^3"
WAHBA = "4.26*(exp(-3.25*x) - 4*exp(-6.5*x) + 3*exp(-9.75*x))"  # steep at x = 0
GU_WAHBA = "0.2*x^11*(10*(1 - x))^6 + 10*(10*x)^3*(1 - x)^10"

CORNER = "2*abs(x - 0.5)"  # s = 1
CUSP = "sqrt(abs(x - 0.37))"  # s = 1/2
HINGE = "max(2*x - 1, 0)"  # s = 1

FRANKE = (
    "0.75*exp(-((9*x1 - 2)^2 + (9*x2 - 2)^2)/4) + 0.75*exp(-(9*x1 + 1)^2/49 - (9*x2 + 1)/10)"
    " + 0.5*exp(-((9*x1 - 7)^2 + (9*x2 - 3)^2)/4) - 0.2*exp(-(9*x1 - 4)^2 - (9*x2 - 7)^2)"
)
ISHIGAMI = "sin(pi*(2*x1 - 1))*(1 + 0.1*(pi*(2*x3 - 1))^4) + 7*sin(pi*(2*x2 - 1))^2"
FRIEDMAN = "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5"
