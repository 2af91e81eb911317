"""The `okey` command line: finds the commands, and reports bad input."""

import importlib
import io
import os
import pkgutil
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from okey_app import commands

BAD_INPUT = 2
# An install for serving lacks these.
_ONLY_FOR_TRAINING = ("torch", "pytorch_optimizer", "tensorboard", "matplotlib")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from okey_env.release import VERSION

        print(f"okey {VERSION}")
        raise typer.Exit


_VersionOption = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the release.")
]


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    @app.callback()
    def okey(_version: _VersionOption = False) -> None:
        """Train, measure, serve and play Okey bots: Classic, Team and 101."""

    for found in pkgutil.iter_modules(commands.__path__):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{commands.__name__}.{found.name}")
            # "\b" keeps the example on one line, so that it can be copied.
            app.command(found.name, epilog=f"\b\nExample: {module.EXAMPLE}")(module.command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and raise SystemExit with its status."""
    warnings.formatwarning = _plain_warning
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As standard error does. A pipe on Windows is often cp1252, which lacks Turkish letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:
        # No shell on Windows expands "~". Left to it, typer would also expand the "*" of --cors.
        arguments = list(map(os.path.expanduser if os.name == "nt" else str, sys.argv[1:]))
    try:
        with _ending_tidily():
            build_app()(args=arguments, prog_name="okey")
    except MemoryError as error:
        print(f"okey: out of memory. {error}".strip(), file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in _ONLY_FOR_TRAINING:
            raise
        print(f"okey: this needs {library}, which a plain `pip install .` brings", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None
    except (OSError, ValueError) as error:
        # Imported here, since `okey --help` should not wait for the engine.
        from okey_env.errors import OkeyError

        if not isinstance(error, OkeyError | OSError):
            raise
        print(f"okey: {_cause(error)}", file=sys.stderr)
        raise SystemExit(BAD_INPUT) from None


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """SIGTERM and a closed terminal act as Ctrl-C, so results are kept and partial files go."""
    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    fatal = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    # Only the main thread may set a handler.
    fatal = fatal if threading.current_thread() is threading.main_thread() else []
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _plain_warning(message: Warning | str, *args: Any, **kwargs: Any) -> str:
    """A notice is for the user, who has no use for its source line."""
    return f"okey: {message}\n"


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        return f"{path}: {error.strerror}" if path else error.strerror
    return str(error)
