"""What every LMS's gradebook file has: rows that are people, and columns that take grades."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.names import split_name
from autograder.intake.uploads import MOODLE
from autograder.table import Row, Table

NOTHING = re.compile(r"#?n/a|n\.a\.|none|null|nan|[-–—?]+", re.IGNORECASE)
"""What stands in a cell for want of an id or an address."""
NO = {"no", "nein", "non", "nee", "não", "nej", "nei", "ei", "nie", "ne", "nem", "nu", "hayır"}
NO |= {"tidak", "không", "нет", "ні", "όχι", "לא", "لا", "否", "いいえ", "아니오", "아니요"}
HEADINGS = {
    "login": "username user login loginid sisloginid netid benutzername anmeldename usuario",
    "number": "lmsuserid id userid studentid idnumber studentnumber sid orgdefinedid sisuserid "
    "sisid matrikelnummer",
    "email": "email emailaddress mail emailadresse courriel correo",
    "name": "name fullname student studentname names students",
    "first_name": "firstname givenname forename first vorname prénom nombre",
    "last_name": "lastname surname familyname last nachname nom apellidos",
    "role": "role roles rolle rôle rol",
    "available": "availability",
}
"""The titles that each column may have, the best first."""


@dataclass(frozen=True)
class Person:
    """One row of a gradebook or a roster. Whatever the file does not give is empty."""

    lms: str = ""
    user: str = ""
    """What that LMS knows the row by: a number of its own, or else the login."""
    name: str = ""
    first_name: str = ""
    last_name: str = ""
    login: str = ""
    number: str = ""
    """The school's id for them."""
    email: str = ""
    role: str = ""
    left: bool = False
    """Whether the LMS has shut them out of the course. Only Moodle gives the fields below."""
    label: str = ""
    """A label such as "Participant 701", which names the download's files under blind marking."""
    group: str = ""
    handed_in: str = ""
    """The time as it is written, in the LMS's language and zone."""
    extensions: tuple[str, ...] = ()
    """Deadlines of their own, written likewise."""
    draft: bool = False
    locked: bool = False
    row: Row = field(default_factory=lambda: Row(0, [], ""), compare=False)

    @property
    def first_and_last(self) -> tuple[str, str]:
        """The two names, from whichever form was given."""
        given = self.first_name, self.last_name
        return given if any(given) else split_name(self.name)

    @property
    def lms_id(self) -> str:
        """An id that lasts all term. Moodle's own lasts for one assignment."""
        return self.number if self.lms == MOODLE else self.user or self.number


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    title: str
    points: str | None
    """What full marks are, as written. None if the file does not say."""


@dataclass(frozen=True)
class Sheet:
    lms: str
    table: Table
    people: list[Person]
    columns: list[Column]
    graded_at: int | None = None
    """The column in which Moodle says when each grade was last changed."""
    name: str = ""
    """The file's name, and below it, when the file was saved."""
    saved: datetime = datetime.max

    def decimal_mark(self) -> str:
        """The one that the file's numbers use, or else the one that goes with its separator."""
        cells = [column.points or "" for column in self.columns]
        cells += [cell.strip() for person in self.people for cell in person.row.cells]
        marks = (re.fullmatch(r"[\d.,]*([.,])(?!\d{3}$)\d+", cell) for cell in cells)
        return next((m[1] for m in marks if m), "," if self.table.separator == ";" else ".")


def titles_of(header: Row) -> list[str]:
    """The headings without their spaces, punctuation and letter case."""
    return [re.sub(r"[\W_]", "", cell).casefold() for cell in header.cells]


@dataclass(frozen=True)
class Cells:
    """A row's cells by the titles of their columns. A column that the file lacks is empty."""

    row: Row
    titles: list[str]

    def __getitem__(self, title: str) -> str:
        """pandas saves the id 101 as 101.0, if any cell of its column is empty."""
        cell = self.row[self.titles.index(title)] if title in self.titles else ""
        return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell

    def id(self, *titles: str) -> str:
        """The first id or address in these columns. Brightspace puts a # before each."""
        cells = (self[title] for title in titles if title in self.titles)
        return next((c.lstrip("#") for c in cells if c and not NOTHING.fullmatch(c)), "")


def person_in(cells: Cells) -> Person:
    """What a row says under the headings that any table of people may have."""
    given = {field: [t for t in HEADINGS[field].split() if t in cells.titles] for field in HEADINGS}
    cell = {field: next((cells[t] for t in given[field] if cells[t]), "") for field in given}
    cell |= {field: cells.id(*given[field]) for field in ("login", "number", "email")}
    if cell["first_name"] and not cell["last_name"]:  # As in "Name, Vorname".
        cell["last_name"] = "" if cell["first_name"] in cell["name"] else cell["name"]
    cell["name"] = cell["name"] or f"{cell['first_name']} {cell['last_name']}".strip()
    cell["email"] = cell["email"] if "@" in cell["email"] else ""
    left = cell.pop("available").casefold() in NO or cell["login"].endswith("_previewuser")
    return Person(**cell, left=left, row=cells.row)  # type: ignore[arg-type]
