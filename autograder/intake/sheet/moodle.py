"""Moodle's grading worksheet. Its headers are translated, but their order is always the same:

identifier, [name, other identity fields], status, [opening, due and cut-off dates], [group],
[marker], grade, maximum grade, [workflow state], can be changed, time handed in, [online text],
time graded, [feedback]
"""

import re
from collections import Counter

from autograder.dates import CLOCK
from autograder.intake.sheet.parts import NO, Cells, Column, Person, Sheet, titles_of
from autograder.intake.uploads import MOODLE
from autograder.table import Row, Table, number

PARTICIPANT = re.compile(r"[^\d@]+?(\d+)")
STATUS = re.compile(
    r"stat[ou]|estad|stav|állapot|tila$|durum|статус|الحالة|状态|狀態|ステータス|상태"
)
GROUP = re.compile(r"gr[ouy]|груп|ryhmä|csoport|skupin|ομάδα|مجموع|קבוצ|.[组組]|グループ|그룹")
NO_GROUP = re.compile(r"(\S+ ){7,}\S+\.|[^\s\d]+( [^\s\dA-Z]+){6,}|.+，.+。")
"""A sentence such as "Not a member of any group, so unable to make submissions.\""""
EXTENSION = re.compile(r"[^\d:：]*[:：]\s*(.*\d.*)|\D*? (?:until|bis|au|hasta|até) (.*\d.*)")
YEAR = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d\d")
"""It tells an extension from "Assignment is overdue by: 2 days"."""
DRAFT = re.compile(r"[^()（）]+[(（][^()（）]+[)）]")
"""Of the statuses, only "Draft (not submitted)" has brackets."""
REOPENED = re.compile(
    r"reopened|erneut geöffnet|r(é)?ouvert|re-?[ao]bi?ert|riapert|heropend|återöppnad",
    re.IGNORECASE,
)
"""With this status, the time is that at which a new attempt was allowed. Only its words tell."""


def read(table: Table, header: Row, rows: list[Row]) -> Sheet | None:
    titles = titles_of(header)
    identifier = titles.index("identifier") if "identifier" in titles else 0
    found = [(row, m[1]) for row in rows if (m := PARTICIPANT.fullmatch(row[identifier]))]
    if not found:
        return None
    if not {"identifier", "grade"} <= set(titles):
        titles = _in_english(header, [row for row, _ in found]) if found[0][0] is rows[0] else []
        if not titles:
            return None
    grade = titles.index("grade")
    people = [_person(Cells(row, titles), user, grade) for row, user in found]
    points = None
    if "scale" in titles:
        points = "a scale"
    elif "maximumgrade" in titles:
        ((points, _),) = Counter(r[titles.index("maximumgrade")] for r, _ in found).most_common(1)
    graded_at = titles.index("lastmodifiedgrade") if "lastmodifiedgrade" in titles else None
    column = Column(grade, header[grade], header[grade], points)
    return Sheet(MOODLE, table, people, [column], graded_at)


def _in_english(header: Row, rows: list[Row]) -> list[str]:
    """The titles that the columns have in English, by their places. Empty if they do not fit."""
    titles = titles_of(header)
    # The maximum grade is the last column with one number all the way down.
    same = [
        i
        for i in range(3, len(titles) - 2)
        if len({row[i] for row in rows}) == 1 and number(rows[0][i])
    ]
    if not same or not all(titles[: same[-1] + 1]):
        return []
    grade = same[-1] - 1
    dues = [row[grade - 2] for row in rows if row[grade - 2] and grade > 4]
    last = grade - 4 if dues and all(map(CLOCK.search, dues)) else grade - 1
    status = next((i for i in range(1, grade) if STATUS.match(titles[i])), last)
    places = {status + 2: "duedate"} if grade - status > 3 else {}
    places[1] = "fullname"  # Blind marking has the status in its place.
    places |= {0: "identifier", status: "status", grade: "grade", grade + 1: "maximumgrade"}
    times = [
        i
        for i in range(grade + 3, len(titles))
        if all(re.fullmatch(r"-?|.*\d{4}.*\d", row[i][:80].rstrip("APMapm. ")) for row in rows)
        and re.search(r"[(（]|modif", header[i], re.IGNORECASE)
    ]
    if times:
        places |= dict(zip(times, ("lastmodifiedsubmission", "lastmodifiedgrade")))
    places[lock := times[0] - 1 if times else grade + 2] = "gradecanbechanged"
    # Only with a workflow state can there be a marker, whom no place tells from a group.
    groups = [i for i in range(status + 1, grade) if GROUP.search(titles[i])]
    if groups or (lock == grade + 2 and grade - status in (2, 5)):
        places[min(groups, default=grade - 1)] = "group"
    return [places.get(i, "") for i in range(len(titles))]


def _person(cells: Cells, user: str, grade: int) -> Person:
    addresses = (cells["emailaddress"], *(cells.row[i] for i in range(grade)))
    statuses = [part.strip() for part in re.split(r"\s+-(?=\s|$)", cells["status"])]
    granted = [m[1] or m[2] for status in statuses if (m := EXTENSION.fullmatch(status))]
    return Person(
        MOODLE,
        user,
        cells["fullname"],
        login=cells.id("username"),
        number=cells.id("idnumber"),
        email=next((cell for cell in addresses if "@" in cell), ""),
        label=cells["identifier"],
        group="" if NO_GROUP.fullmatch(cells["group"]) else cells["group"],
        handed_in="" if REOPENED.match(statuses[0]) else cells["lastmodifiedsubmission"].strip("-"),
        extensions=tuple(filter(YEAR.search, [*granted, cells["duedate"]])),
        draft=bool(DRAFT.fullmatch(statuses[0])),
        locked=cells["gradecanbechanged"].casefold() in NO,
        row=cells.row,
    )
