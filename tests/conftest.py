"""Settings for the whole suite."""

import gc
import os
import random
import signal
import sys

import pytest

import programs

# The suite runs a worker on each core. Torch and BLAS read these when they are first imported,
# in the tests' child processes too.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # in tests that ask for more threads, none spins
# Many containers set this. Every child process would then compile the project's Python again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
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


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Importing and compiling make millions of objects, which the collector would look through."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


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


@pytest.fixture(scope="session")
def warm_child():
    """`with warm_child(module, *arguments, cwd=folder) as child`: `python -m`, torch imported."""
    import warm_python  # which copies the environment as it is set above

    with warm_python.parent() as start:
        yield start


@pytest.fixture
def scale(request):
    return request.config.getoption("scale")


@pytest.fixture
def cases(request, scale):
    """`for rng in cases(100)`: a generator for each case, seeded by the test's name."""
    name = request.node.name
    return lambda count: (random.Random(f"{name} {case}") for case in range(count * scale))
