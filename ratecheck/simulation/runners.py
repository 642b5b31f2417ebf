"""Carry out batches of replications."""

from collections.abc import Sequence

from ratecheck.simulation.batches import Batch, Estimates


class Runner:
    """Runs batches one after another."""

    def run(self, batches: Sequence[Batch]) -> list[Estimates]:
        return [batch.run() for batch in batches]
