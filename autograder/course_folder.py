"""An instructor's course folder, laid out as its nbgrader configuration says."""

import os
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import cached_property
from glob import escape, glob
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.edition import read_edition
from autograder.errors import Refusal
from autograder.exam_folder import exam_names, is_exam, key_folder, paper_folder
from autograder.limits import Limits
from autograder.settings import read_settings, require_sound_settings

STEPS = ("source", "release", "submitted", "autograded", "feedback")
DEFAULTS: dict[str, Any] = {f"{step}_directory": step for step in STEPS} | {
    "directory_structure": os.path.join("{nbgrader_step}", "{student_id}", "{assignment_id}"),
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
    "groupshared": False,
    **dict.fromkeys(("root", "course_id", "db_url", "student_id_exclude"), ""),
}
"""The defaults of nbgrader's `CourseDirectory`, which takes two seconds to import."""


class Course:
    """Where things are. `directory` is nbgrader's `CourseDirectory`, if the caller has one."""

    def __init__(self, directory: Any, config: Config) -> None:
        self.config = config
        if directory:
            self.directory = directory
        self._settings = {
            name: getattr(directory, name) if directory else _configured(config, name)
            for name in DEFAULTS
        }
        self.root = Path(self._settings["root"]).absolute()
        self.ignore: list[str] = self._settings["ignore"]
        self.course_id: str = self._settings["course_id"]
        self.is_shared: bool = self._settings["groupshared"]
        self.db_url: str = self._settings["db_url"] or f"sqlite:///{self.root / 'gradebook.db'}"
        self.limits = Limits.configured(config)
        self.exchange_zone: str = config.Exchange.get("timezone", "UTC")

    @classmethod
    def here(cls) -> "Course":
        """The course in the current folder, configured as for any `nbgrader` command."""
        config = read_settings()
        if Path("source").is_dir():
            config.CourseDirectory.root = str(Path.cwd())
        course = cls(None, config)
        if not course.assignments():
            raise Refusal(f"{course.root} has no assignments in source/; run this in the course.")
        return course

    @classmethod
    def of(cls, caller: Any) -> "Course":
        """The course of one of nbgrader's apps or plugins, if its settings are sound."""
        while not getattr(caller, "coursedir", None):
            caller = caller.parent
        require_sound_settings(Path(caller.coursedir.root))
        return cls(caller.coursedir, caller.config)

    @cached_property
    def directory(self) -> Any:
        """nbgrader's `CourseDirectory`, for a caller that loads nbgrader anyway."""
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config, root=str(self.root))

    def folder(self, step: str) -> Path:
        """The top folder of one of nbgrader's steps, such as "submitted"."""
        return self.root / self._settings[f"{step}_directory"]

    def path(self, step: str, student: str, assignment: str) -> Path:
        """One student's folder for one assignment. `student` is the name of their folder."""
        return self.root / self.relative_path(step, student, assignment)

    def relative_path(self, step: str, student: str, assignment: str) -> str:
        """One student's folder for one assignment, relative to the course's root."""
        top = self._settings[f"{step}_directory"]
        names = {"nbgrader_step": top, "student_id": student, "assignment_id": assignment}
        return os.path.normpath(self._settings["directory_structure"].format(**names))

    def source(self, assignment: str, paper: str | None = None) -> Path:
        """The assignment with its solutions and hidden tests. An exam's is one paper's key."""
        if is_exam(self.root, assignment):
            return key_folder(self.root, assignment, paper)
        return self.path("source", ".", assignment)

    def release(self, assignment: str, paper: str | None = None) -> Path:
        """The assignment as it is handed out. An exam's is one paper."""
        if is_exam(self.root, assignment):
            return paper_folder(self.root, assignment, paper)
        return self.path("release", ".", assignment)

    def submitted(self, assignment: str, student: str) -> Path:
        """The student's latest attempt."""
        return self.path("submitted", student, assignment)

    def assignments(self, names: Sequence[str] = ()) -> list[str]:
        """The edition's assignments and the exams, or those named, perhaps by their paths.

        Work that has been handed in keeps its assignment on the list, whatever the edition says.
        """
        edition = read_edition(self.root)
        found = _matches(self.path("source", ".", "\0"))
        found = [a for a in found if any(self.source(a).glob("*.ipynb"))]
        found = [a for a in found if edition.takes(a) or self.students(a)]
        found = list(dict.fromkeys(found + exam_names(self.root)))
        chosen = list(dict.fromkeys(Path(name).name for name in names))
        for name in chosen:
            if name not in found and not edition.takes(name):
                raise edition.lacks(name)
            if name not in found:
                raise Refusal(f"There is no assignment {name}; the course has {', '.join(found)}.")
        return chosen or found

    def students(self, assignment: str) -> list[str]:
        """The names of the folders in submitted/ that have this assignment."""
        return [s for s in _matches(self.submitted(assignment, "\0")) if not self.excludes(s)]

    def all_submitted(self) -> list[str]:
        """The relative path of all that stands where someone's work would, in one quick look."""
        pattern = escape(self.relative_path("submitted", "\0", "\0")).replace("\0", "*")
        return glob(pattern, root_dir=self.root)

    def excludes(self, student: str) -> bool:
        """Whether nbgrader's settings leave this folder out."""
        return student in self._settings["student_id_exclude"].split(",")

    def source_files(self, assignment: str, paper: str | None = None) -> dict[str, Path]:
        """The assignment's own files. Unlike a student's, its links are followed."""
        folder, found = self.source(assignment, paper), []
        for above, folders, files in os.walk(folder, followlinks=True):
            for names in (folders, files):
                names[:] = [n for n in names if not any(fnmatch(n, each) for each in self.ignore)]
            found += [Path(above, name) for name in files]
        return {path.relative_to(folder).as_posix(): path for path in sorted(found)}


def _configured(config: Config, name: str) -> Any:
    value = config.CourseDirectory.get(name, DEFAULTS[name])
    # `c.CourseDirectory.ignore.append(...)` leaves a change to be made to the default.
    return value.get_value(DEFAULTS[name]) if hasattr(value, "get_value") else value


def _matches(template: Path) -> list[str]:
    """The names that make `template` an existing folder when put in place of its NUL."""
    before, after = str(template).split("\0")
    (above, start), end = os.path.split(before), after.partition(os.sep)[0]
    listed = glob(f"{escape(start)}*{escape(end)}", root_dir=above)
    names = (name.removeprefix(start).removesuffix(end) for name in listed)
    # Most are not there, which `access` finds out sooner.
    there = (name for name in names if os.access(before + name + after, os.F_OK))
    return sorted(name for name in there if os.path.isdir(before + name + after))
