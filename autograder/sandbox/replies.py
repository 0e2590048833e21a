"""What running one cell came to. Replies from the run are read here, and none is trusted."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from autograder.errors import NeedsReview
from autograder.limits import FIGURES_PER_CELL, OUTPUT_CHARACTERS
from autograder.plain_text import plain
from autograder.sandbox.lacks import NotInGrading
from utils.checks.verdict import Verdict

PNG = re.compile(r"iVBORw0KGgo[A-Za-z0-9+/]+={0,2}")
LIBRARY = re.compile(r"(?!google$)\w{1,60}", re.ASCII)
"""Not Colab's own, which cannot be installed."""


@dataclass(frozen=True)
class Error:
    """An exception, and the lines of the notebook that it passed through, outermost first."""

    name: str
    text: str
    lines: tuple[str, ...] = ()
    is_stop: bool = False
    """The grader ended the cell, and `text` is its own words."""
    place: int = 0
    """The number of the first of `lines` in its cell."""
    in_library: bool = False
    """Whether it was raised inside a library that the notebook called."""

    @classmethod
    def stopped(cls, cause: str) -> "Error":
        """For a cell that the grader ended."""
        return cls("Stopped", cause, is_stop=True)

    def __str__(self) -> str:
        """The end of a sentence about the cell."""
        if self.is_stop:
            return self.text
        if self.name == NotInGrading.__name__:
            return f"met a grader that {self.text}"
        return f"raised {self.name}{': ' if self.text else ''}{self.text[:300].rstrip('. ')}"


@dataclass
class CellOutcome:
    """Only text and PNG are kept, so that nothing a student's code shows is ever markup."""

    printed: str = ""
    figures: list[str] = field(default_factory=list)
    value: str | None = None
    error: Error | None = None
    went_on: bool = False
    """Definitions below the error were run all the same."""
    complained: bool = False
    """The assignment's own code wrote to standard error."""
    chained: bool = False
    """pandas 3 ignored an assignment through a chain, which pandas 2 carries out."""
    failure: Verdict | None = None
    evidence: str = ""
    """Equal for failures that gave the same outputs."""
    success: Verdict | None = None
    failed_unseen: bool = False
    """The check or the line that failed was a hidden one."""
    raised: Error | None = None
    """The first error that the answer raised in a check that failed, or why it was stopped."""
    share: float | None = None
    """The part of its points that an exam's own check gave."""
    right_for: tuple[str, ...] = ()
    libraries: set[str] = field(default_factory=set)
    """The libraries that the code tried to import, and the grader lacks."""
    unsure: dict[str, str] = field(default_factory=dict)
    """Names that a kernel may have given other values, each with what the grader lacked."""
    unrun: str = ""
    """The cell's statements that did not finish, since the grader stopped them or had a lack."""

    def add(self, reply: dict[str, Any]) -> None:
        """Take in the reply to some statements."""
        self.printed = (self.printed + plain(reply.get("printed", "")))[:OUTPUT_CHARACTERS]
        self.complained |= bool(reply.get("complained"))
        self.chained |= "chained" in reply
        self.value = plain(reply["value"]) if "value" in reply else None
        if isinstance(figures := reply.get("figures"), list):
            valid = [png for png in figures if isinstance(png, str) and PNG.fullmatch(png)]
            self.figures += valid[:FIGURES_PER_CELL]
        self.libraries |= libraries_in(reply)
        if isinstance(unsure := reply.get("unsure"), dict):
            self.unsure |= {name: plain(lack)[:200] for name, lack in islice(unsure.items(), 1000)}
        self.unrun += plain(reply.get("unrun", ""))
        if "error" in reply:
            self.went_on = bool(reply.get("went_on"))
            error = reply["error"] if isinstance(reply["error"], dict) else {}
            lines = error["lines"][:6] if isinstance(error.get("lines"), list) else []
            name, text = plain(error.get("name", "Error"))[:100], plain(error.get("text", ""))
            place = error["place"] if isinstance(error.get("place"), int) else 0
            shown = tuple(plain(line)[:200] for line in lines)
            self.error = Error(name, text, shown, False, place, bool(error.get("in_library")))

    def add_verdict(self, verdict: Verdict, evidence: str) -> None:
        """Take in the verdict of one `check`."""
        if verdict.passed:
            self.success = self.success or verdict
            self.printed += f"{verdict.message}\n"
        else:
            self.failure, self.evidence = verdict, evidence

    def score(self, points: float) -> float:
        """A test's score by nbgrader's rules, in which a final number is partial credit."""
        if self.share is not None:
            return round(self.share * points, 2)
        if self.error or self.failure or self.complained:
            return 0.0
        try:
            credit = float(self.value or "")
        except ValueError:
            return points
        if credit > points:
            raise NeedsReview(f"was given {credit:g} points by a test that is worth {points:g}")
        return credit if credit >= 0 else points


def libraries_in(reply: dict[str, Any]) -> set[str]:
    """The missing libraries that a reply names."""
    names = reply["libraries"][:100] if isinstance(reply.get("libraries"), list) else []
    return {name for name in names if isinstance(name, str) and LIBRARY.fullmatch(name)}
