"""Getting papers to students without a hub: in a zip for an LMS, or on paper.

No LMS gives each student a different file with an assignment. But most can reply, in bulk, to work
that was handed in, so the students first hand in any notebook to sign in.
"""

from pathlib import Path

from autograder.errors import Refusal
from autograder.exams.clock import TIME, print_times, sitting_later
from autograder.exams.paper import PAPER_CODE, RULES, TYPE_BELOW
from autograder.exams.sitting import open_exam
from autograder.files import write_whole
from autograder.intake.collecting import read_download
from autograder.intake.identity import of_senders
from autograder.intake.people import recognise_people
from autograder.intake.replies import reply, zip_of
from autograder.intake.seating import own_papers
from autograder.intake.uploads import NUMBERED
from autograder.listing import Outcome, shown
from autograder.notebooks.cells import read_cells
from autograder.record.record import Record
from autograder.rendering.render import render
from autograder.wording import counted


def pack_papers(record: Record, name: str, sign_in: Path | None) -> tuple[Path, Outcome]:
    """Write a zip that replies to a download of sign-ins, or else has a folder for each student.

    Returns its path, a sentence about it, and under titles, those who get no paper from it.
    """
    exam = open_exam(record, name)
    print_times(record, exam.name)
    file, strangers, lms, later = f"{exam.name}.ipynb", [], "", set()
    if sign_in is None:
        entries = {p: (f"{p}/{file}", exam.paper(p).read_bytes()) for p in exam.students}
        signed_in = set(entries)
    else:
        download = read_download(record, exam.name, sign_in)
        if download.lms not in NUMBERED:
            raise Refusal(
                "That is no download of submissions from Canvas, Moodle or Brightspace, which can "
                "hand out a zip; give each student their own file from papers/."
            )
        uploads = list({upload.user: upload for upload in download.uploads}.values())
        students = recognise_people(record, of_senders(uploads, f"#{exam.name}"))
        papers, lms = own_papers(record, exam.name), f" for {download.lms}"
        entries, signed_in = {}, set()
        later = {
            papers[each] for each in sitting_later(record, exam.name, set(students) & {*papers})
        }
        for upload, student in zip(uploads, students):
            if not (paper := papers.get(student)):
                strangers.append(f"{upload.name} ({upload.user})")
                continue
            signed_in.add(paper)
            entry = reply(upload.lms, upload.reply_to, file, exam.paper(paper).read_bytes())
            if entry and paper not in later:
                entries[paper] = entry
    write_whole(path := exam.folder / "papers.zip", zip_of(entries.values()))
    listings = {
        "Not signed in, so send their papers yourself": exam.students.keys() - signed_in,
        "Signed in without a notebook, so send their papers yourself": signed_in
        - later
        - {*entries},
        "Sitting it later, so make another zip then": later,
        "Signed in, but not surely anyone on the exam's roster": set(strangers),
    }
    sentence = f"Wrote {shown(path)}, with {counted(len(entries), 'paper')}{lms}."
    return path, Outcome([sentence], {title: sorted(names) for title, names in listings.items()})


def printable(record: Record, name: str, keys: bool = False) -> Path:
    """Write every paper, or every key, into one page for a browser to print."""
    exam, papers = open_exam(record, name), []
    print_times(record, exam.name)
    for student in exam.students:
        cells = {c.grade_id: c for c in read_cells((exam.key if keys else exam.paper)(student))}
        heading, who, *rest = cells["title"].source.split("\n\n")
        title = "\n\n".join([heading, who, *(p for p in rest if p.startswith(TIME)), RULES])
        tasks = (PAPER_CODE.sub("", cells[f"{each}_task"].source) for each in exam.questions)
        questions = zip((task.replace(TYPE_BELOW, "") for task in tasks), exam.questions)
        papers.append((student, title, [(task, cells[each]) for task, each in questions]))
    page = render("autograder.exams", "papers.html", title=exam.name, papers=papers, keys=keys)
    write_whole(path := exam.folder / f"{'keys' if keys else 'papers'}.html", page.encode())
    return path
