"""A share of the marking as a CSV file, for an assistant who cannot reach the page."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from autograder.errors import Refusal
from autograder.files import write_whole
from autograder.listing import Outcome
from autograder.marking.answers import Answer
from autograder.marking.desk import Desk
from autograder.marking.queues import WRITTEN
from autograder.marking.rescoring import check_signs, items_of
from autograder.marking.views import answer_html, question_html, template
from autograder.record.changes import moved_grades
from autograder.record.record import Note
from autograder.record.syncing import SyncedRecord
from autograder.rendering.pictures import detach
from autograder.rendering.render import clip
from autograder.rules.marks import Item, Marking, deducts, rescaled
from autograder.table import Row, number, readings
from autograder.wording import counted, figure

ID, ANSWER, POINTS, COMMENT, MARKER = "Answer id", "Answer", "Points", "Comment", "Marker"
OUT_OF = "Out of"
ITEM_ID = re.compile(r"\[\s*item\W*(\d+)\s*\]", re.I)
HEADING = re.compile(rf"'?(-?\d+(?:\.\d+)?) for: (.*?) ?{ITEM_ID.pattern}", re.I)
YES, NO = {"x", "y", "yes", "true", "✓", "✔", "☑", "×"}, {"n", "no", "-", "–"}
UNTICKED = {"", "false", "☐"}
"""A checkbox is saved so in every row, whether or not anyone has looked at it."""
ROWS = "shared rows of "
"""An assignment's note of the answers in each row, since an edit to source/ can rename a pile."""
CHANGED = "the answer, or the output or files that are shown with it, changed since it was shared"
CELL_ROOM = 8_000
CLAIM_SECONDS = 14 * 86_400

Columns = dict[str | int, int]
"""The place of each column, by its heading or by the id of its rubric item."""


def write_share(desk: Desk, path: Path, marker: str, count: int | None, cell: str | None) -> int:
    """Set aside unmarked answers to one question, and write them and a page that shows them.

    Returns the number of rows. Identical answers take one row.
    """
    if path.suffix.lower() != ".csv":
        raise Refusal(f"A share is a CSV file, so call it {path.stem}.csv.")
    for file in (path, path.with_suffix(".html")):
        if file.exists():
            raise Refusal(f"{file} exists already, and may hold marks. Choose another name.")
    written = {key: queue for key, queue in desk.questions.items() if queue.kind == WRITTEN}
    if cell and cell not in (names := [key.cell for key in written]):
        raise Refusal(f"{cell} is not among the written questions: {', '.join(names) or 'none'}.")
    with desk.record.writing():
        claimed = desk.claimed()
        for question in (queue for key, queue in written.items() if cell in (None, key.cell)):
            free = [a for a in question.in_order if _is_untouched(a) and not a.exercise.review]
            if piles := list({a.pile: a for a in free if a.pile not in claimed}.values())[:count]:
                break
        else:
            raise Refusal("No written answer is left that is unmarked and that nobody else has.")
        # A share may change only its own marks, so one person's second share gets another name.
        if (nth := desk.record.next_id(f"share of {desk.assignment} for {marker}")) > 1:
            marker = f"{marker}, share {nth}"
        desk.claim([a.pile for a in piles], _label(marker), _label(marker), CLAIM_SECONDS)
        shared = {a.pile: [each.id for each in question.piles[a.pile]] for a in piles}
        name = ROWS + desk.assignment
        desk.record.notes.put(Note(name, (desk.record.note(name) or {}) | shared))
        items = items_of(desk.record, piles[0].key)
        rows = [(a, question_html(a.question), answer_html(desk, [a], live=False)) for a in piles]
        about = {"title": question.title, "marker": marker, "file": path.name}
        page = template("share.html", **about, items=items, deducts=deducts(items), rows=rows)
        write_whole(path.with_suffix(".html"), page.encode())
        write_whole(path, _as_csv(piles, items, marker))
    return len(piles)


def read_share(record: SyncedRecord, assignments: list[str], path: Path) -> Outcome:
    """Store a share's marks, all or none, and free its answers. Nobody else's mark is replaced."""
    columns, header, rows = _table(path)
    ids = [row[columns[ID]].lower() for row in rows]
    desk, piles = _piles_of(record, assignments, ids, path)
    first, seen = next(filter(None, piles.values()))[0], dict[str, Marking]()
    marked, outcomes, left_alone = 0, Counter[str](), []
    with moved_grades(record, [desk.assignment]) as moved, record.writing():
        items = {item.id: item for item in items_of(record, first.key)}
        headings = filter(None, (HEADING.match(header[column]) for column in columns.values()))
        shared = [Item(*first.key, int(h[3]), float(h[1]), 0, h[2]) for h in headings]
        for id_, row in zip(ids, rows):
            where, pile = f"Line {row.line} of {path.name}", piles[id_]
            wanted = _marking(row, columns, items, first.exercise.max_points, where)
            if shared and wanted.given is not None:
                change = f"the rubric's edit since {path.name} was shared"
                check_signs(shared, list(items.values()), wanted.given, change)
            if seen.setdefault(id_, wanted) != wanted:
                raise Refusal(f"{where} marks {id_} again, and differently. Nothing was read.")
            label = _label(row[columns[MARKER]].removeprefix("'") if MARKER in columns else "")
            desk.release(label, [id_])
            differing = [answer for answer in pile if answer.graded.marking != wanted]
            if changed := [a for a in differing if a.marker == label or _is_untouched(a)]:
                desk.give(changed, wanted, label)
            if wanted == Marking():
                is_free = not pile or any(answer.waits for answer in pile)
                outcomes["Left empty, and free to be marked on the page"] += is_free
            elif not pile:
                left_alone.append(f"{where}: {CHANGED}; mark it on the page.")
            elif other := next((answer for answer in differing if answer not in changed), None):
                points = other.graded.points
                did = "commented on it" if points is None else f"given it {figure(points)}"
                left_alone.append(f"{where}: {other.marker or 'formgrader'} has {did}.")
            elif pile[0].waits:
                outcomes["A comment but no score, so still to be marked"] += 1
            elif not changed:
                outcomes["Stored already"] += 1
            marked += sum(not answer.waits for answer in changed)
    said = [f"{outcome}: {counted(count, 'row')}." for outcome, count in outcomes.items() if count]
    lists = {"Grades that moved": moved, "Not stored": left_alone}
    return Outcome([f"Stored the marks of {counted(marked, 'student')}.", *said], lists)


def _label(marker: str) -> str:
    return f"{marker or 'An assistant'} (spreadsheet)"


def _is_untouched(answer: Answer) -> bool:
    is_commented = answer.stored and answer.stored.is_unsettled and answer.stored.comment
    return answer.waits and answer.graded.marking == Marking() and not is_commented


def _as_csv(piles: list[Answer], items: Sequence[Item], marker: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    most = piles[0].exercise.max_points
    headings = [f"{figure(i.worth(most))} for: {i.criterion} [item {i.id}]" for i in items]
    writer.writerow([ID, ANSWER, *map(_as_text, headings), POINTS, COMMENT, MARKER, OUT_OF])
    for answer in piles:
        words = clip(detach(answer.exercise.answer)[0], CELL_ROOM)
        words = words or "(Its cell is blank. See the page for anything else that was handed in.)"
        empty = [""] * (len(items) + 2)
        writer.writerow([answer.pile, _as_text(words), *empty, _as_text(marker), figure(most)])
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f]", "", text).strip()
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text


def _table(path: Path) -> tuple[Columns, Row, list[Row]]:
    """A share's columns, their headings, and the rows that are in use."""
    known = {name.casefold(): name for name in (ID, POINTS, COMMENT, MARKER, OUT_OF)}
    for table in readings(path):
        for position, header in enumerate(table.rows):
            columns: Columns = {}
            for column in range(len(header.cells)):
                found = ITEM_ID.search(header[column])
                plain = " ".join(header[column].replace("_", " ").casefold().split())
                name = int(found[1]) if found else known.get(plain)
                if name is not None and columns.setdefault(name, column) != column:
                    raise Refusal(f"{path.name} has two columns headed “{header[column]}”.")
            if ID not in columns:
                continue
            if table.damaged_at:
                raise Refusal(f"{path.name} has an unmatched quote on line {table.damaged_at}.")
            for name in (POINTS, COMMENT):
                if name not in columns:
                    raise Refusal(f"{path.name} has lost its column “{name}”.")
            rows = [row for row in table.rows[position + 1 :] if row.cells != header.cells]
            filled = [column for name, column in columns.items() if name not in (MARKER, OUT_OF)]
            return columns, header, [row for row in rows if any(row[each] for each in filled)]
    raise Refusal(f"{path.name} has no column “{ID}”, so it is not from `descent mark --share`.")


def _piles_of(
    record: SyncedRecord, assignments: list[str], ids: list[str], path: Path
) -> tuple[Desk, dict[str, list[Answer]]]:
    """The answers that each row was written for, and any identical ones that have come since."""
    for desk in (Desk(record, name) for name in assignments):
        shared = record.note(ROWS + desk.assignment) or {}
        for question in (queue for queue in desk.questions.values() if queue.kind == WRITTEN):
            known, piles = {answer.id: answer for answer in question.answers}, {}
            for id_ in ids:
                then = [known[each] for each in shared.get(id_, ()) if each in known]
                piles[id_] = list(dict.fromkeys(then + question.piles.get(id_, [])))
            if any(piles.values()):
                return desk, piles
    raise Refusal(
        f"Nothing was read. {path.name} is not for {' or '.join(assignments)}, or in every row "
        f"{CHANGED}. Copy the marks that still hold into a new share."
    )


def _marking(
    row: Row, columns: Columns, items: dict[int, Item], most: float, where: str
) -> Marking:
    """What a row says, for a question that may have been given other points since."""
    out_of = (number(row[columns[OUT_OF]]) if OUT_OF in columns else None) or most
    ticks = {name: row[column] for name, column in columns.items() if isinstance(name, int)}
    ticks = {name: "" if text.casefold() in UNTICKED else text for name, text in ticks.items()}
    typed, place = row[columns[POINTS]], columns[COMMENT]
    comment = "\n".join(row.cells[place].strip().splitlines()) if row[place] else ""
    if re.search("[\ud800-\udfff]", comment):
        raise Refusal(f"{where} has letters that cannot be read. Save it as “CSV UTF-8”.")
    given = None
    if any(ticks.values()):
        if unknown := [name for name, text in ticks.items() if text and name not in items]:
            raise Refusal(f"{where} gives item {unknown[0]}, which is no longer in the rubric.")
        if lost := [i for i in items.values() if i.in_source and i.id not in ticks]:
            how = f"add one headed “[item {lost[0].id}]”"
            raise Refusal(f"{where}: there is no column for the item “{lost[0].criterion}”; {how}.")
        ticked = sorted(id_ for id_, text in ticks.items() if text)
        given = tuple(n for n in ticked if _is_given(ticks[n], items[n].worth(out_of), where))
    marking = Marking(given, None, comment)
    if not typed:
        return marking
    points = number(re.sub(r"^(?=[.,])", "0", typed))
    if points is None or points > out_of:
        raise Refusal(f"{where}: “{typed}” is not a score from 0 to {figure(out_of)}.")
    return marking.with_score(rescaled(points, out_of, most), list(items.values()), most)


def _is_given(text: str, worth: float, where: str) -> bool:
    """An item is given whole or not at all, so a number must be its points or 0."""
    value = number(re.sub(r"^(?=[.,])", "0", text.lstrip("+-−")))
    if text.casefold() in NO or value == 0:
        return False
    if text.casefold() in YES or value == round(abs(worth), 2):
        return True
    raise Refusal(
        f"{where} has “{text}” under an item worth {figure(worth)}. Put x if it applies "
        f"and 0 if not; for part of it, put the whole score under {POINTS}. Nothing was read."
    )
