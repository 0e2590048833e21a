"""Finding the work among the files of a submission."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.notebooks.align import AlignedNotebook, align
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.master import Master
from autograder.notebooks.names import names_in
from autograder.notebooks.recognise import Recogniser
from autograder.plain_text import plain

EXPORTS = (".pdf", ".html", ".htm", ".zip", ".docx", ".7z", ".rar", ".gz")
CONVERSIONS = (".py", ".md", ".txt", ".json", "")
"""Such a file may be a notebook. If it is not, it is in doubt only when it has the work's name."""


@dataclass
class ChosenFile:
    """The file to grade for one master. With no `notebook` and no `review`, none was handed in."""

    file: str | None = None
    notebook: AlignedNotebook | None = None
    review: str | None = None
    repairs: list[str] = field(default_factory=list)


def choose(
    masters: list[Master], recogniser: Recogniser, files: dict[str, Path]
) -> dict[Master, ChosenFile]:
    """`files` leaves out the assignment's own."""
    copies: dict[Master, dict[str, AlignedNotebook]] = {master: {} for master in masters}
    doubtful: dict[str, str] = {}
    """Files that may hold the work, and why each is no use."""
    foreign: dict[str, str] = {}
    for name, path in files.items():
        suffix = path.suffix.casefold()
        named = any(master.name.casefold() in path.name.casefold() for master in masters)
        likely = ".ipynb" in name.casefold() or suffix in EXPORTS
        if likely or suffix in CONVERSIONS:
            try:
                cells = read_cells(path)
            except Unreadable as error:
                if likely or named:
                    doubtful[name] = f"{plain(name)} {error}"
                continue
            match recogniser.recognise(cells, path.name):
                case Master() as master:
                    copies[master][name] = align(master, cells)
                case str(label):
                    foreign[name] = f"{plain(name)} is {label}"
                case None:
                    doubtful[name] = f"{plain(name)} has none of this assignment's exercises"

    if not any(copies.values()):
        review = _sentence(doubtful | foreign) or "No notebook was handed in."
        return {master: ChosenFile(review=review) for master in masters}
    for master in (master for master in masters if not copies[master]):
        for name, copy in (pair for found in copies.values() for pair in found.items()):
            asked = master.functions - copy.master.functions
            if any(names_in(item.code).functions & asked for item in copy.cells if item.cell):
                foreign[f"{name} for {master.name}"] = f"{plain(name)} has answers to {master.name}"
    return {master: _among(master, copies[master], doubtful, foreign) for master in masters}


def _among(
    master: Master,
    copies: dict[str, AlignedNotebook],
    doubtful: dict[str, str],
    foreign: dict[str, str],
) -> ChosenFile:
    proper = f"{master.name}.ipynb"
    if not copies:
        return ChosenFile(review=_sentence(doubtful | foreign))
    names = sorted(copies, key=lambda name: (name != proper, len(name), name))
    begun = [n for n in names if copies[n].answers] or [n for n in names if _work(copies[n])]
    attempts = {_work(copies[name]) if begun[1:] else (): name for name in reversed(begun)}
    if len(attempts) > 1:
        listed = " and ".join(sorted(map(plain, attempts.values())))
        return ChosenFile(review=f"There are different attempts in {listed}.")
    if doubtful and not any(copy.answers for copy in copies.values()):
        return ChosenFile(review=f"{plain(names[0])} is untouched, and {_sentence(doubtful)}")
    if proper in doubtful:
        return ChosenFile(review=f"{doubtful[proper]}, and may be newer than {plain(names[0])}.")

    name = next(iter(attempts.values()), names[0])
    repairs = [] if name == proper else [f"{plain(name)} was graded as {proper}."]
    unused = {n: why for n, why in doubtful.items() if PurePosixPath(n).suffix == ".ipynb"}
    if unused:
        repairs.append(f"Not graded: {_sentence(unused)}")
    return ChosenFile(name, copies[name], repairs=repairs)


def _work(notebook: AlignedNotebook) -> tuple[object, ...]:
    cells = (item.cell for item in notebook.cells if item.cell)
    return tuple((cell.text, cell.kind == "code" and cell.structure) for cell in cells)


def _sentence(causes: dict[str, str]) -> str | None:
    return f"{'; '.join(list(causes.values())[:3])}." if causes else None
