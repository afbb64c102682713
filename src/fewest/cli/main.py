"""The `fewest` command: parsing, errors as one line, and Ctrl-C."""

import gc
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from io import TextIOWrapper
from typing import cast

from cyclopts import App, CycloptsError, Parameter

from fewest import __version__
from fewest.cli import commands
from fewest.data.errors import FewestError

app = App(
    name="fewest",
    help="Find the fewest measurements that tell your classes apart.\n\n"
    "Start with: fewest example olive && fewest study olive.csv --target area",
    version=f"fewest {__version__}",
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for place, name in enumerate(("study", "predict", "rank", "tree", "bands", "example")):
    app.command(getattr(commands, name), sort_key=place)


def main() -> int:
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # the imports make many lasting objects, and little garbage
    # Python hears Ctrl-C only in its main thread, and only between kernels, so that thread waits.
    threading.stack_size(16 << 20)
    running = ThreadPoolExecutor(1).submit(run, sys.argv[1:])
    try:
        while not wait([running], timeout=1).done:
            pass
    except KeyboardInterrupt:
        from fewest.io.outputs import abandon_outputs

        abandon_outputs()
        show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
        os.write(2, f"{show_cursor}Stopped. Earlier results are as they were.\n".encode())
        os._exit(130)
    return running.result()


def run(arguments: list[str]) -> int:
    """The exit status: 2 for a wrong command line, 1 for any other fault that a user can mend."""
    try:
        app(arguments)
        sys.stdout.flush()
    except CycloptsError as error:
        error.verbose = False
        return _fail(f"{error} See --help.", 2)
    except FewestError as error:
        return _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        return _fail(f"{error.strerror or error}{where}")
    except MemoryError:
        return _fail("There is not enough memory for this data.")
    return 0


def _fail(message: str, status: int = 1) -> int:
    from fewest.report.terminal import printable

    print(f"fewest: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
    return status
