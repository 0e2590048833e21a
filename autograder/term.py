"""term.toml: the syllabus, the late policies, extensions, and the LMS's time zone.

`descent term` writes it, and a person may edit it. An assignment and the class's own copy of it
are one here, under the assignment's name.
"""

import math
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.dates import in_utc, to_end_of_day
from autograder.edition import chapter_of
from autograder.errors import Refusal
from autograder.files import write_whole
from autograder.rules.facts import INSTRUCTOR, Allowance
from autograder.rules.lateness import LatePolicy

FILE = "term.toml"
VERSION = 1
EXCUSED = "excused"
HOMEWORK, EXAMS = "homework", "exams"
"""The categories of all that no other category names."""

DURATION = re.compile(r"(\d{1,4}(?:\.\d+)?) *(d|days?|h|hours?|m|mins?|minutes?)(?![a-z])[ ,]*")
UNITS = {"d": "days", "h": "hours", "m": "minutes"}


@dataclass(frozen=True)
class CategorySettings:
    """What the file says of one category. None means that it says nothing."""

    weight: float | None = None
    drop_lowest: int | None = None
    late: LatePolicy | None = None
    assignments: tuple[str, ...] = ()
    has_rate: bool = False
    """Whether `late` gives a daily rate, if only 0."""


@dataclass(frozen=True)
class Term:
    timezone: str = ""
    late: LatePolicy = field(default_factory=LatePolicy)
    """The policy for all but exams, unless a category has its own."""
    weights: dict[str, float] = field(default_factory=dict)
    drop_lowest: int = 0
    """The number of homeworks to drop, unless that category has its own."""
    never_drop: tuple[str, ...] = ()
    categories: dict[str, CategorySettings] = field(default_factory=dict)
    extensions: dict[str, dict[str, list[Allowance]]] = field(default_factory=dict)
    """Extensions and excusals, by assignment and by the student as the instructor named them."""

    @cached_property
    def zone(self) -> tzinfo:
        """The time zone for times that name none. By default, it is this computer's."""
        if self.timezone:
            return ZoneInfo(self.timezone)
        from dateutil import tz

        return tz.tzlocal()

    def category_of(self, assignment: str, is_exam: bool) -> str:
        named = (n for n, c in self.categories.items() if chapter_of(assignment) in c.assignments)
        return next(named, EXAMS if is_exam else HOMEWORK)

    def category(self, name: str) -> CategorySettings:
        return self.categories.get(name, CategorySettings())


def load_term(root: Path) -> Term:
    """The settings of the course in `root`. A fault in them is refused, never passed over."""
    return _parse(_text(root))


@contextmanager
def editing(root: Path) -> Iterator[Any]:
    """The file as a document, which is saved with its comments if it is still sound."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(_text(root) or f"version = {VERSION}\n")
    except TOMLKitError as error:
        raise Refusal(f"{FILE} has an error: {error}.") from error
    yield document
    text = tomlkit.dumps(document)
    _parse(text)
    write_whole(root / FILE, text.encode())


def rename_in_settings(root: Path, old: str, new: str) -> None:
    """Carry an assignment's weight, category and extensions over to a new name."""
    if old not in _text(root):
        return
    with editing(root) as document:
        totals, categories = document.get("totals", {}), document.get("categories", {}).values()
        for table in (totals.get("weights", {}), document.get("extensions", {})):
            if (value := table.pop(old, None)) is not None and new not in table:
                table[new] = value
            elif isinstance(value, dict):
                table[new].update({name: value[name] for name in value if name not in table[new]})
        for names in (
            totals.get("never_drop", []),
            *(c.get("assignments", []) for c in categories),
        ):
            if old in names:
                names.remove(old)
                names.append(new)


def rename_grantee(root: Path, old: str, new: str) -> None:
    """Carry the extensions and excusals under one name of a student over to another."""
    if not any(old in granted for granted in load_term(root).extensions.values()):
        return
    with editing(root) as document:
        for granted in (each for each in document["extensions"].values() if old in each):
            values = granted.unwrap()
            both = listed(values.get(new, [])) + listed(values[old])
            del granted[old]
            granted[new] = both if both[1:] else both[0]


def listed(value: Any) -> list[Any]:
    """What the file grants one student: one thing, or an extension and an excusal."""
    return value if isinstance(value, list) else [value]


def is_excusal(value: Any) -> bool:
    return str(value).strip().lower() == EXCUSED


def read_duration(text: str) -> timedelta | None:
    """`2 days`, `1d 12h` or `90 minutes`. None for anything else."""
    text = " ".join(text.lower().split())
    if not text or DURATION.sub("", text):
        return None
    parts = (timedelta(**{UNITS[unit[0]]: float(n)}) for n, unit in DURATION.findall(text))
    return sum(parts, timedelta())


def _text(root: Path) -> str:
    try:
        return (root / FILE).read_text("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeError as error:
        raise Refusal(f"{FILE} is not in UTF-8; save it again in that encoding.") from error


def _parse(text: str) -> Term:
    try:
        data = _table(tomllib.loads(text), "", "version timezone late totals categories extensions")
        if _number(data.get("version", VERSION), "version") > VERSION:
            raise Refusal(f"{FILE} was written by a newer version of descent; upgrade first.")
        totals = _table(data.get("totals", {}), "totals.", "weights drop_lowest never_drop")
        weights = _table(totals.get("weights", {}), "totals.weights.")
        term = Term(
            _zone_name(data.get("timezone", "")),
            _policy(data.get("late", {}), "late."),
            {chapter_of(n): _number(w, f"the weight of {n}") for n, w in sorted(weights.items())},
            _count(totals.get("drop_lowest", 0)),
            _names(totals.get("never_drop", []), "never_drop"),
            _categories(_table(data.get("categories", {}), "categories.")),
        )
        for name, granted in sorted(_table(data.get("extensions", {}), "extensions.").items()):
            for student, value in _table(granted, f"{name}.").items():
                theirs = [_allowance(each, name, student, term.zone) for each in listed(value)]
                term.extensions.setdefault(chapter_of(name), {})[student] = theirs
        return term
    except (ValueError, OverflowError, RecursionError) as error:
        raise Refusal(f"{FILE} cannot be used: {error}.") from error


def _categories(tables: dict[str, Any]) -> dict[str, CategorySettings]:
    found: dict[str, CategorySettings] = {}
    for name, table in tables.items():
        given = _table(table, f"categories.{name}.", "weight drop_lowest late assignments")
        category = CategorySettings(
            _number(given["weight"], f"the weight of {name}") if "weight" in given else None,
            _count(given["drop_lowest"]) if "drop_lowest" in given else None,
            _policy(given["late"], f"categories.{name}.late.") if "late" in given else None,
            _names(given.get("assignments", []), "assignments"),
            any(key.endswith("_per_day") for key in given.get("late", ())),
        )
        if name not in (HOMEWORK, EXAMS) and "assignments" not in given:
            raise ValueError(
                f"the category {name} needs assignments, unlike {HOMEWORK} and {EXAMS}"
            )
        for other, settings in found.items():
            if both := set(settings.assignments) & set(category.assignments):
                raise ValueError(f"{min(both)} is in both {other} and {name}")
        found[name] = category
    return found


def _policy(value: Any, prefix: str) -> LatePolicy:
    late = _table(value, prefix, "percent_per_day points_per_day most_percent grace_minutes")
    numbers: dict[str, Any] = {name: _number(value, name) for name, value in late.items()}
    return LatePolicy(**numbers)


def _count(value: Any) -> int:
    if _number(value, "drop_lowest") % 1:
        raise ValueError("drop_lowest must be a whole number")
    return int(value)


def _names(value: Any, name: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list")
    return tuple(chapter_of(str(each)) for each in value)


def _table(value: Any, prefix: str, allowed: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{prefix.rstrip('.')} must be a table")
    for name in value if allowed else ():
        if name not in allowed.split():
            choices = allowed.replace(" ", ", ")
            raise ValueError(f"there is no setting {prefix}{name}; there are {choices}")
    return value


def _number(value: Any, name: str) -> float:
    most = 100 if name in ("percent_per_day", "most_percent") else math.inf
    if type(value) not in (int, float) or not (0 <= value <= most and math.isfinite(value)):
        span = "from 0 to 100" if most == 100 else "of 0 or more"
        raise ValueError(f"{name} must be a number {span}, and not {value!r}")
    return value


def _zone_name(name: Any) -> str:
    try:
        return name and ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as 'America/Chicago'") from None


def _allowance(value: Any, assignment: str, student: str, zone: tzinfo) -> Allowance:
    blank = Allowance(assignment, student, INSTRUCTOR)
    if type(value) is date:
        value = datetime.combine(value, time(23, 59))
    if isinstance(value, datetime):
        return replace(blank, until=in_utc(to_end_of_day(value), zone))
    if is_excusal(value):
        return replace(blank, excused=True)
    if isinstance(value, str) and (longer := read_duration(value)):
        return replace(blank, longer=longer)
    raise ValueError(
        f'the extension for {student} must be like "2 days", 2026-10-09T17:00:00 or "{EXCUSED}", '
        "and a name with a dot in it needs quotes"
    )
