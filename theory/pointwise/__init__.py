"""The minimax rate at one point, however the design vanishes or explodes there.

Following Gaïffas (2005), the bandwidth h_n is the smallest root of

    omega(h) = sigma / sqrt(2 n F(h)),

where bias equals noise, and the rate is omega(h_n). Here omega is the modulus of continuity of
the regression function at x0, and F(h) is the design's mass within h on one side of x0.

- `closed_forms`: F and h_n exactly, where they are elementary or given by Lambert's W.
- `designs`: F and its equivalent on each side of x0.
- `asymptotics`: the equivalents of h_n and the rate in one case, and the theorem that applies.
- `finite_n`: the equation in numbers, for its exact root at a given n.
- `rates`: `pointwise_rate`, which reads a problem and gathers its cases.
"""
