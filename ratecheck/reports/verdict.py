"""The result that users hold: a conclusion that can show itself."""

from typing import Any

from ratecheck.reports import text
from ratecheck.verdicts.conclusion import Conclusion


class Verdict(Conclusion):
    """Whether an estimator's error falls as claimed. Truthy only if `outcome` is "agrees"."""

    def explain(self) -> str:
        """Return the outcome with its evidence, in a few lines."""
        return text.explain(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"summary": text.evidence(self.finding)}

    def __repr__(self) -> str:
        return self.explain()
