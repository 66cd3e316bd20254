"""Decorators that compile functions with numba. ``NUMBA_DISABLE_JIT=1`` turns them off."""

import inspect
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import overload, register_jitable

from condwins._numerics.threads import call_in_worker
from condwins.errors import InputError


class _OptionalCache(FunctionCache):
    """numba's disk cache, in which an OSError, such as a full disk, is only a cache miss."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
        except OSError:
            # numba writes the index first, so it may now refer to an obsolete data file.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def jit[F: Callable[..., Any]](function: F) -> F:
    """Compile ``function`` on first use, cache it on disk, and run it on a worker thread."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return np.errstate(over="ignore")(function)  # The RNG's integers wrap around.

    @wraps(function)
    def call_compiled(*arguments: Any, **keywords: Any) -> Any:
        try:
            return call_in_worker(lambda: dispatcher(*arguments, **keywords))
        except (EOFError, pickle.UnpicklingError) as error:
            raise InputError(
                "The cache of compiled code is corrupt. "
                f"Delete the directory {dispatcher.stats.cache_path} and run again."
            ) from error

    # numba invalidates its cache only when the function's own file changes. The cache key includes
    # the qualified name, so a checksum there extends invalidation to imported helpers.
    function.__qualname__ += f"_{_compute_source_checksum(function.__module__):x}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No cache directory is writable, so every process compiles.
        dispatcher._cache = _OptionalCache(function)  # type: ignore[attr-defined,no-untyped-call]
    # Compiled callers bypass the wrapper.
    overload(call_compiled, {"error_model": "numpy"}, strict=False)(lambda *_, **__: function)
    return cast(F, call_compiled)


def jit_inline[F: Callable[..., Any]](function: F) -> F:
    """Let compiled code inline ``function``, which must not allocate or return an array.

    Reference counting is off (``_nrt``): it would take 45% of the tuned kernel's time.
    """
    return register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)


@cache
def _compute_source_checksum(module_name: str) -> int:
    """Return a CRC-32 of the package's files that the module imports from, transitively."""
    modules, stack = {sys.modules[module_name]}, [sys.modules[module_name]]
    while stack:
        for module in map(inspect.getmodule, filter(callable, vars(stack.pop()).values())):
            if module and module not in modules and module.__name__.startswith("condwins."):
                modules.add(module)
                stack.append(module)
    sources = (Path(inspect.getfile(module)).read_bytes() for module in modules)
    return zlib.crc32(b"".join(sorted(sources)))
