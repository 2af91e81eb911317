"""Settings for the whole suite."""

import os
import random
import signal

import pytest

# The suite runs a worker on each core. Torch and BLAS read these when they are first imported,
# in the tests' child processes too.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A shell's background job ignores Ctrl-C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--scale", type=int, default=1, help="compare this many times more cases with the oracle"
    )


@pytest.fixture
def scale(request):
    return request.config.getoption("scale")


@pytest.fixture
def cases(request, scale):
    """`for rng in cases(100)`: a generator for each case, seeded by the test's name."""
    name = request.node.name
    return lambda count: (random.Random(f"{name} {case}") for case in range(count * scale))
