"""Making a process cheaper to fork."""

import ctypes
from pathlib import Path

MADV_COLLAPSE = 25


def use_huge_pages() -> None:
    """Move the heap into 2 MB pages, so that a fork has fewer to map, and to unmap when it ends.

    It is only advice. Linux takes it from 6.1 on.
    """
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, access, _, _, _, *name = line.split()
        if access == b"rw-p" and name in ([], [b"[heap]"]):
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            madvise(start, end - start, MADV_COLLAPSE)
