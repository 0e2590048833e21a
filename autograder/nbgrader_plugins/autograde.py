"""Makes `nbgrader autograde`, and formgrader's button, run `descent grade`.

nbgrader's own loop passes over renamed files and deletes the graded copy before any plugin has a
say. It has no setting that replaces the loop, so importing this module does.
"""

import subprocess
import sys
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException

CARRIED_OVER = {"assignment_id", "student_id", "notebook_id", "force", "create_student"}
LOGGING = {"log_level", "logfile", "show_config"}


class DescentGrade(NotebookExporter):
    """Naming this as `Autograde.exporter_class` imports the module, and turns it on."""


def _start(converter: Autograde, stock: Any = Autograde.start) -> None:
    """In a process of its own, so that a long-lived formgrader grades with today's checks."""
    if converter.exporter_class is not DescentGrade:
        return stock(converter)
    assignment, student = converter.coursedir.assignment_id, converter.coursedir.student_id
    given = getattr(converter.parent, "cli_config", {})
    options = {f"{section}.{name}" for section in given for name in given[section]}
    for option in sorted(o for o in options if o.partition(".")[2] not in CARRIED_OVER | LOGGING):
        _refuse(converter, f"`descent grade` cannot take {option} from the command line.")
    command = [sys.executable, "-P", "-m", "autograder", "grade", f"--student={student}"]
    done = subprocess.run(
        [*command, *["--force"] * converter.force, "--", *[assignment] * (assignment != "*")],
        cwd=converter.coursedir.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        _refuse(converter, done.stdout.strip())
    converter.log.info("%s", done.stdout.strip())


def _refuse(converter: Autograde, sentence: str) -> None:
    converter.log.error("%s", sentence)
    raise NbGraderException(sentence)


Autograde.start = _start
