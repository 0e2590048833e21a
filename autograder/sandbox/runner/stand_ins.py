"""What stands in for a kernel's keyboard, screen, environment and libraries."""

import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from autograder.limits import OUTPUT_CHARACTERS
from autograder.sandbox.lacks import MissingVariable, NotInGrading

STUDENT, GIVEN = "<your cell ", "<given cell "
"""How the file name of a cell's code begins."""
IN_MAGIC = ("<timed ", "<magic-", "<ipython-input-")


def no_input(*args: Any, **kwargs: Any) -> str:
    raise NotInGrading("has nobody to answer input()")


def watch_for_chains(on_chain: Callable[[], None]) -> None:
    """pandas only warns of an assignment that it ignores, and checks and students mute warnings."""
    warn = warnings.warn

    def watched(message: Any, category: Any = None, stacklevel: int = 1, *a: Any, **k: Any) -> None:
        if getattr(category, "__name__", "") == "ChainedAssignmentError":
            on_chain()
        warn(message, category, max(stacklevel, 1) + 1, *a, **k)

    vars(warnings).update(warn=watched)


class Environment(type(os.environ)):  # type: ignore[misc]
    """Its KeyError can be told from a mistake in the code."""

    def __getitem__(self, name: str) -> str:
        try:
            return super().__getitem__(name)
        except KeyError:
            raise MissingVariable(name) from None


class Printed:
    """What one step has written to either stream, up to the limit."""

    def __init__(self) -> None:
        self.streams = _Stream(self, is_stderr=False), _Stream(self, is_stderr=True)
        self.clear()

    def clear(self) -> None:
        self.parts: list[str] = []
        self.room = OUTPUT_CHARACTERS
        self.complained = False
        """Whether the assignment's own code wrote to standard error, which fails a test."""


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, printed: Printed, is_stderr: bool) -> None:
        self._printed, self._is_stderr = printed, is_stderr

    def write(self, text: str) -> int:
        printed = self._printed
        if self._is_stderr and text:
            files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
            printed.complained |= not any(name.startswith((STUDENT, *IN_MAGIC)) for name in files)
        if printed.room > 0:
            printed.parts.append(str.__getitem__(text, slice(printed.room)))
            printed.room -= len(text)
        return len(text)

    def close(self) -> None:
        """Later cells still need it."""


class LastFinder:
    """Asked for a module only when no other finder has it, even if the import is in a `try`."""

    def __init__(self, folder: str, on_missing: Callable[[str], None]) -> None:
        self._own_code, self._on_missing = (STUDENT, GIVEN, *IN_MAGIC, folder), on_missing

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
        importer = next((file for file in files if "importlib" not in file), "")
        if path is None and importer.startswith(self._own_code):
            self._on_missing(name)
