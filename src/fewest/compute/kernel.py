"""The one way this package compiles a hot loop."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core import event
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

# Lets sums vectorise. Plain `fastmath=True` would also assume that no value is NaN.
REORDER_SUMS = {"reassoc", "contract", "nsz", "arcp"}

# Options for kernels that allocate nothing, and so need count no references.
ENTRY: dict[str, Any] = {"_nrt": False}  # called from Python
INNER: dict[str, Any] = {**ENTRY, "no_cpython_wrapper": True}  # called only from kernels
INLINE: dict[str, Any] = {**INNER, "forceinline": True}
# Numba optimises a callee anew at each level above it, so a level less shortens the first run.
MERGED: dict[str, Any] = {**INNER, "inline": "always"}

# In a kernel this makes a plain integer, and keeps a literal from compiling a callee twice.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """Compile on first call: serial, free of the GIL, cached on disk. `options` go to Numba.

    A kernel may call only kernels of its own folder, since the cache is keyed by that folder.
    """
    settings: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    settings |= options

    def compile_lazily(function: F) -> F:
        compiled = numba.njit(**settings)(function)
        if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            _cache_on_disk(compiled, Path(inspect.getfile(function)).parent)
        return cast(F, compiled)

    return compile_lazily if function is None else compile_lazily(function)


def when_compiling(notify: Callable[[], None]) -> AbstractContextManager[Any]:
    """While this is open, `notify` is called whenever a kernel is not in the cache."""

    class Notifier(event.Listener):
        def on_start(self, event: Any) -> None:
            notify()

        def on_end(self, event: Any) -> None:
            pass

    return event.install_listener("numba:compile", Notifier())


def _cache_on_disk(compiled: Any, folder: Path) -> None:
    config: Any = numba.config
    users_choice = config.CACHE_DIR
    config.CACHE_DIR = str(Path(users_choice or user_cache_path("fewest")) / _digest(folder))
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # No folder is writable, so each run compiles.
    finally:
        config.CACHE_DIR = users_choice


@cache
def _digest(folder: Path) -> str:
    """Changes with any kernel of the folder: Numba alone misses a callee in another file."""
    sources = (path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if b"@kernel" in s)).hexdigest()[:16]
