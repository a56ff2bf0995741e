"""What a process asks of the operating system: memory, files and its share of the cores."""

import ctypes
import os
import sys

OPEN_FILES = 10_240  # The most that macOS grants.
_NICENESS = 10
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before threads start. Each would keep its own largest buffers, and fault in its own pages."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """glibc holds on to what has been freed."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def allow_many_files() -> None:
    """Each person's database keeps some nine open, and launchd starts a service with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def yield_the_cores() -> None:
    """Call it before threads start, since Linux keeps a priority for each."""
    if sys.platform != "win32":
        os.nice(_NICENESS)
