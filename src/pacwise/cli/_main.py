"""Finding the command, and turning every expected failure into a message and an exit status."""

import atexit
import contextlib
import functools
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, NoReturn

import typer

import pacwise
from pacwise._errors import InputError, OpenDoubtError
from pacwise._hashing import begin_early
from pacwise._printing import printable
from pacwise.cli._groups import flattened
from pacwise.cli._inapplicable import refuse_inapplicable
from pacwise.cli._repeats import CommandWithoutRepeats

COMMANDS = (
    "certify",
    "verify",
    "plan",
    "sample",
    "compare",
    "threshold",
    "watch",
    "learn",
    "predict",
    "vc",
    "simulate",
    "explore",
)
_M_ARENA_MAX = -8


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command. Exit 0: done; 1: a requirement or a check failed; 2: bad input or usage."""
    if arguments is None:
        arguments = sys.argv[1:]
        _spare_address_space()
        _collect_less_garbage()
        # Once NumPy is loaded, its idle threads would spin for a tenth of a second on the cores that read the file.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
        begin_early(arguments[1:])
    # Python has None for a stream that the shell closed.
    sys.stdout, sys.stderr = (stream or io.StringIO() for stream in (sys.stdout, sys.stderr))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        refuse_inapplicable(arguments)
        _application(arguments)(list(arguments), prog_name="pacwise")
    except InputError as error:
        if isinstance(error, OpenDoubtError) and "--markdown" in arguments:
            _summarise_doubts(error)
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory for this input. Use fewer rows or columns, or a larger machine.")
    except OSError as error:
        _discard_output()
        _fail(f"{error.filename or 'Input or output failed'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)


def _spare_address_space() -> None:
    """glibc reserves 64 MB of addresses for each thread, which under `ulimit -v` leaves none for the data."""
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            import ctypes

            with contextlib.suppress(AttributeError):  # other C libraries have neither the call nor the habit
                ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _collect_less_garbage() -> None:
    """The collector would search the imported libraries again and again, and once more at exit."""
    gc.set_threshold(250_000)  # more objects than the imports make
    atexit.register(gc.freeze)


def _discard_output() -> None:
    """So that the flush at exit does not fail a second time."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _minding_pipes(command: Callable[..., None]) -> Callable[..., None]:
    """Typer would answer a closed pipe with exit 1, which here means that a requirement is not proven."""

    @functools.wraps(command)
    def run(**options: object) -> None:
        try:
            command(**options)
            sys.stdout.flush()
        except BrokenPipeError:
            _discard_output()
            sys.exit(141)

    return run


def _summarise_doubts(error: OpenDoubtError) -> None:
    """Or a pull request would show nothing of why its gate stopped."""
    from pacwise.report import stopped_by

    with contextlib.suppress(OSError):
        print(stopped_by(str(error).split("\n")), flush=True)


def _fail(message: str) -> NoReturn:
    print("Error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(2)


def _application(arguments: Sequence[str]) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    application.callback()(_root)
    # Loading only the command that was asked for keeps the start quick.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = importlib.import_module(f"pacwise.cli.{name}").command
        application.command(name, cls=CommandWithoutRepeats)(flattened(_minding_pipes(command)))
    return application


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pacwise {pacwise.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """How wrong can a classifier really be, and how many examples does it take to know?

    \b
    Examples:
      pacwise certify --errors 3 --n 1000
      pacwise plan test --epsilon 5% --expected 3%
    """
