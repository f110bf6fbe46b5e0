"""Keep the tagger's arithmetic on the calling thread.

The tagger's matrices are too small to share out. Torch's OpenMP threads and NumPy's BLAS threads
would spend their time spinning while they wait for each other, above all on a busy machine.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

# BLAS has one limit for the whole process. Two threads that each saved and restored it could
# leave it at 1 for good.
_LIMIT_LOCK = threading.RLock()


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the loaded OpenMP and BLAS libraries, which takes too long to repeat for each word."""
    return ThreadpoolController()


@cache
def _mkl_limit_setter() -> Callable[[int], int]:
    """Find the function that sets MKL's limit for this thread and returns the previous limit.

    Torch for x86 has MKL built in, where threadpoolctl can't see it. MKL follows OpenMP's limit
    only until someone calls `torch.set_num_threads`. Without MKL, the function does nothing.
    """
    torch_library = ctypes.CDLL(torch._C.__file__)
    return getattr(torch_library, "MKL_Set_Num_Threads_Local", lambda limit: limit)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Limit OpenMP, MKL and BLAS to one thread, and restore the caller's limits afterwards.

    The limits that torch uses belong to the calling thread, so Whisper in another keeps its own.
    `torch.set_num_threads` would also set the limit of each thread that starts meanwhile.
    """
    # Torch sets a thread's OpenMP limit on first use. That must not happen after ours is set.
    torch.get_num_threads()
    with _LIMIT_LOCK, _thread_pools().limit(limits=1):
        set_mkl_limit = _mkl_limit_setter()
        previous = set_mkl_limit(1)
        try:
            yield
        finally:
            set_mkl_limit(previous)
