"""Putting a backup's class on a machine, new or not. It overwrites nobody's file."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from autograder.errors import Refusal
from autograder.hub import actions, plan
from autograder.hub.backup import EXCHANGE, FORMAT, INDEX, home_archive, home_member
from autograder.hub.enrolment import Enrolment
from autograder.hub.machine import as_user
from autograder.hub.plan import Step
from autograder.hub.site import COURSE_ID, Class, Identity, Options, Site, options_from


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    members: Class
    people: dict[str, Identity]
    options: Options
    homes: list[str]
    password_hashes: dict[str, str]
    first_passwords: str


def read_backup(path: Path) -> Backup:
    """Check all of it before anything is changed."""
    try:
        with zipfile.ZipFile(path) as archive:
            index = json.loads(archive.read(INDEX))
            if index["format"] > FORMAT:
                raise Refusal(f"A newer version of the course made {path}: update first.")
            needed = {EXCHANGE, *map(home_member, index["homes"])}
            if archive.testzip() or not needed <= set(archive.namelist()):
                raise zipfile.BadZipFile
        return Backup(
            path,
            datetime.fromisoformat(index["made"]),
            Class(**index["class"]),
            {name: Identity(**facts) for name, facts in index["people"].items()},
            options_from(index["options"]),
            index["homes"],
            index["password_hashes"],
            index["first_passwords"],
        )
    except (zipfile.BadZipFile, EOFError, ValueError, KeyError, TypeError):
        raise Refusal(f"{path} is damaged, or is not from `descent hub backup`.") from None


def plan_restore(
    site: Site, clone: Path, python: Path, backup: Backup, say: Callable[[str], None]
) -> list[Step]:
    """A hub that is there already keeps its own roster and options, and only gains files."""
    plan.check_folders(site, clone)
    members, people, options = backup.members, backup.people, backup.options
    installed = ""
    if site.record.exists():
        members, people, options = site.load(), site.people(), site.options()
        installed = members.installed
        if members.owner != backup.members.owner:
            raise Refusal(f"{site.prefix} holds another class: choose another --prefix.")
    members = replace(members, installed=plan.digest(clone, options))
    wanted = Enrolment(members.owner, members.roles, people)

    steps = [*plan.software(site, clone, python, options, members.installed != installed)]
    names = dict.fromkeys([*backup.homes, *members.roles])
    steps += plan.accounts(site, names, backup.password_hashes)
    for name in backup.homes:
        restore = partial(_restore_home, site, backup, name, say)
        steps.append(Step(f"Put back the files that {name}'s home lacks", restore, essential=False))
    steps.append(Step("Put back what the exchange lacks", partial(_restore_exchange, site, backup)))
    text = "Bring the course and the lessons up to date with this clone, keeping all work"
    steps.append(Step(text, partial(_catch_up, site, clone, wanted), essential=False))
    steps += plan.service(site, options)
    steps.append(Step("Record the class", partial(_record, site, backup, members, people)))
    return steps


def _restore_home(site: Site, backup: Backup, name: str, say: Callable[[str], None]) -> None:
    command = home_archive(site, "unpack", f"restored-{backup.made:%Y-%m-%d-%H%M%S}")
    if aside := _feed(backup, home_member(name), command, **as_user(name, site.user_path)):
        say(f"Some of {name}'s files have changed since. The backup's are in ~{name}/{aside}.")


def _restore_exchange(site: Site, backup: Backup) -> None:
    """Unpack out of students' reach, then move whole entries: they could plant links to follow."""
    actions.make_exchange(site, backup.members.owner)
    with tempfile.TemporaryDirectory(dir=site.exchange) as closed:
        _feed(backup, EXCHANGE, ["tar", "-xzp", "--acls"], cwd=closed)
        for entry in list(Path(closed).glob(f"{COURSE_ID}/*/*")):
            target = site.exchange / entry.relative_to(closed)
            if target.parent.is_dir() and not os.path.lexists(target):
                entry.rename(target)
    os.utime(site.exchange / COURSE_ID)  # Or `collect` would take this for the students' doing.


def _catch_up(site: Site, clone: Path, wanted: Enrolment) -> None:
    """These steps can be planned only once the homes are back."""
    steps = plan.course(site, clone, wanted, updated=True)
    failures = []
    for step in (*steps, *plan.lessons(site, wanted.roles, updated=True)):
        try:
            step.apply()
        except Refusal as refusal:
            failures.append(str(refusal))
    if failures:
        raise Refusal("\n".join(failures))


def _record(site: Site, backup: Backup, members: Class, people: dict[str, Identity]) -> None:
    if backup.first_passwords and not site.record.exists():
        site.passwords.touch(mode=0o600)
        since = site.passwords.read_text().splitlines(keepends=True)[1:]
        site.passwords.write_text("".join([backup.first_passwords, *since]))
    site.save_people(people)
    site.save(members)


def _feed(backup: Backup, member: str, command: list[str], **options: Any) -> str:
    """Pipe a member of the backup to a program, and return what that prints."""
    with zipfile.ZipFile(backup.path) as archive, tempfile.TemporaryFile() as output:
        program = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, **options
        )
        assert program.stdin
        with suppress(BrokenPipeError), program.stdin:
            shutil.copyfileobj(archive.open(member), program.stdin)
        program.wait()
        output.seek(0)
        said = output.read(2000).decode(errors="replace").strip()
    if program.returncode:
        raise Refusal(f"Unpacking {member} failed:\n{said}")
    return said.rpartition("\n")[2]
