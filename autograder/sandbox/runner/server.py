"""A process with the libraries loaded, which forks a confined copy of itself for each run.

A fork inherits memory, so this process is told only the names of modules to load. Each fork reads
its own work from its own socket.
"""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress

import numpy as np
from matplotlib import font_manager, pyplot

from autograder.sandbox.runner import figures
from autograder.sandbox.runner.confinement import Confinement, library_paths
from autograder.sandbox.runner.huge_pages import use_huge_pages
from autograder.sandbox.runner.steps import preload, serve
from utils.checks.plain import encode
from utils.checks.probe import probe
from utils.checks.registry import by_chapter

PRELOAD = ("autograder.sandbox.runner.shell", "IPython.core.magics", "IPython.display")


def _stub(*args: object, **kwargs: object) -> None:
    """Like an assignment's, down to having a docstring."""
    raise NotImplementedError


def warm_up() -> None:
    """Do once what every fork would do on first use. The grader is still starting meanwhile."""
    pyplot.plot([0, 1])
    figures.show()
    figures.drawn.clear()
    with suppress(AttributeError):  # Or each fork would close the fonts for itself.
        font_manager._get_font.cache_clear()  # type: ignore[attr-defined]
    preload(PRELOAD)
    # A fork that evicts one of matplotlib's names from this cache has to copy the name's page.
    sys._clear_type_cache()
    for task in (task for tasks in by_chapter().values() for task in tasks if not task.needs):
        with suppress(Exception):  # A fault in a check shows when it is used.
            probe(task.name, _stub)
    encode([{"": np.float32(0)}, np.int64(0), np.bool_(0), range(0)])


def main(requests: socket.socket, scratch_root: str) -> None:
    """Serve until every grader has gone, however it went, and then clear up after them."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system reaps the forks.
    confinement = Confinement()
    loaded: set[str] = set()
    warm_up()
    use_huge_pages()
    sys.path[:] = library_paths()
    server = os.getpid()
    while True:
        modules, descriptors, _, _ = socket.recv_fds(requests, 65536, 1)
        if not descriptors:
            os.execv("/bin/rm", ["rm", "-rf", scratch_root])
        if new := set(modules.decode().split()) - loaded:
            preload(sorted(new))
            loaded |= new
        gc.freeze()  # Or the collector would make every fork copy these pages.
        if os.fork() == 0:
            try:
                confinement.detach(server, keep=descriptors[0])
                reader, writer = open(descriptors[0], "rb"), open(descriptors[0], "wb")  # noqa: SIM115
                serve(reader, writer, confinement.apply)
            finally:
                os._exit(0)
        os.close(descriptors[0])


if __name__ == "__main__":
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    main(channel, sys.argv[1])
