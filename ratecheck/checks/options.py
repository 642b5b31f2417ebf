"""The arguments of studies that are run at sample sizes of the user's choice."""

from collections.abc import Iterable, Sequence

from ratecheck.protocol import Scenario
from ratecheck.validation import whole_number

_MOST_ROWS = 10**7


def sample_sizes(n: int | Iterable[int]) -> list[int]:
    """Return one size or several, in rising order."""
    given = list(n) if isinstance(n, Iterable) and not isinstance(n, str) else [n]
    if not given:
        raise ValueError("n is empty; pass a sample size, or a list such as [500, 8000]")
    return sorted({whole_number("n", size, least=2, most=_MOST_ROWS) for size in given})


def require_fixed(scenarios: Sequence[Scenario], n: int) -> None:
    for scenario in scenarios:
        if scenario.members(n) != [scenario]:
            raise TypeError(
                f"this needs fixed models, but {scenario} changes with n; pass rc.models(), "
                "a Model or a list of them"
            )
