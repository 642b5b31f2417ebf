"""The suite's Hypothesis profiles and thread limits."""

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

# Compiling a kernel or deriving a rate can make one example slow, so nothing is timed.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("explore", settings.get_profile("seeded"), derandomize=False)
settings.register_profile("thorough", settings.get_profile("explore"), max_examples=2000)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_thread_a_worker():
    """Keep BLAS from competing with xdist for the cores."""
    with threadpool_limits(1):
        yield
