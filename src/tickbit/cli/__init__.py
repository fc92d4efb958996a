"""The `tickbit` command: arguments in, text out.

Commands reach the library through the lazy top-level package, so `--help` imports none of it.
"""

import io
import os
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Parameter

import tickbit as tb
from tickbit.cli.convert import convert
from tickbit.cli.info import info
from tickbit.cli.measure import measure
from tickbit.cli.output import BAD_INPUT, BROKEN_PIPE, INTERRUPTED, note
from tickbit.cli.predict import predict
from tickbit.cli.reproduce import reproduce
from tickbit.cli.simulate import simulate
from tickbit.cli.solve import solve
from tickbit.cli.sweep import sweep
from tickbit.cli.tune import tune
from tickbit.model.errors import InputError

app = App(
    name="tickbit",
    help="Synchronous p-bit annealing: how many spins may update at once?\n\n"
    "Example: tickbit tune demo",
    help_format="plaintext",
    version=lambda: tb.__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
_COMMANDS: list[Callable[..., object]] = [
    tune,
    solve,
    simulate,
    measure,
    predict,
    sweep,
    info,
    convert,
    reproduce,
]
for _order, _command in enumerate(_COMMANDS):
    app.command(_command, sort_key=_order)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # Idle BLAS threads spin, on the cores that the engine's own threads need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' names may not fit the locale
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        status = command(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`; Python would flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (InputError, CycloptsError, OSError) as error:
        note(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        note("error: the job needs more memory than this process may use")
        return BAD_INPUT
    except KeyboardInterrupt:
        note("interrupted")
        return INTERRUPTED
    return int(status or 0)
