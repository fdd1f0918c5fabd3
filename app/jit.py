"""Compiled loops, for the work that NumPy cannot express or would do in several passes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import UserProvidedCacheLocator
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(*signatures: str) -> Callable[[Function], Function]:
    """Compile at import, so that no request waits for it; cache on disk; run without the GIL.

    The cache is keyed on the kernel's own file, so its `inline` helpers must live there too.
    """
    compiler = numba.njit(list(signatures), nogil=True, cache=True, error_model="numpy")
    return cast(Callable[[Function], Function], compiler)


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


def reads(dtype: str, dimensions: int = 2) -> str:
    """The signature of a contiguous array that may be read-only, as the ones from Pillow are."""
    return f"Array({dtype}, {dimensions}, 'C', True)"


# Marks an index as not negative, which spares a kernel the test for wrap-around.
at: Callable[[int], int] = numba.uint64
# Widens a pixel, which `int` does not do in a kernel.
wide: Callable[[int], int] = numba.int64


class PrebuiltCache(UserProvidedCacheLocator):  # type: ignore[misc]
    """Lets numba load from a NUMBA_CACHE_DIR that it cannot write to, as in the container."""

    def ensure_cache_path(self) -> None:
        pass
