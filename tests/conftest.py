"""Settings for the whole suite."""

import gc
import os
import random
import signal

import pytest

import programs

# The suite runs a worker on each core. Torch and BLAS read these when they are first imported,
# in the tests' child processes too.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A shell's background job ignores Ctrl-C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)
programs.put_on_path()


def pytest_addoption(parser):
    parser.addoption(
        "--scale", type=int, default=1, help="compare this many times more cases with the oracle"
    )
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be left out")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): left out unless these are on the PATH")


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.needs("chromium"))
        for program in (name for mark in item.iter_markers("needs") for name in mark.args):
            if not programs.is_there(program):
                item.add_marker(pytest.mark.skip(f"needs {program}, which is not on the PATH"))


def pytest_collection_finish():
    """Compiling makes millions of objects, and the collector would look through torch each time."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _unless_wrongly_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _unless_wrongly_skipped((yield), collector.config)


def _unless_wrongly_skipped(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[-1]}"
    return report


@pytest.fixture
def scale(request):
    return request.config.getoption("scale")


@pytest.fixture
def cases(request, scale):
    """`for rng in cases(100)`: a generator for each case, seeded by the test's name."""
    name = request.node.name
    return lambda count: (random.Random(f"{name} {case}") for case in range(count * scale))
