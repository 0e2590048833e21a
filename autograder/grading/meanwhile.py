"""Working something out on a core that would otherwise be idle."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from typing import TypeVar

T = TypeVar("T")


def meanwhile(work: Callable[[], T]) -> Callable[[], T]:
    """Start `work` in a fork, and return a function that waits for its value.

    If there is no fork or it fails, that function does the work itself, and meets any error.
    """
    if sys.platform != "linux":
        return cache(work)
    ours, theirs = multiprocessing.Pipe(duplex=False)

    def send() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        ours.close()
        with suppress(Exception):
            theirs.send(work())

    with closing(theirs):
        multiprocessing.get_context("fork").Process(target=send, daemon=True).start()

    @cache
    def receive() -> T:
        with closing(ours), suppress(EOFError):
            return ours.recv()
        return work()

    return receive
