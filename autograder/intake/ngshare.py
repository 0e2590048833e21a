"""Collecting and enrolling through ngshare, the exchange of a hub whose users share no disk.

Its API is described at https://ngshare.readthedocs.io. A server's own token says who is asking.
"""

import json
import os
from base64 import b64decode
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from autograder.errors import Refusal
from autograder.intake.archive import File, is_wanted, path_parts
from autograder.intake.sheet import Person
from autograder.intake.uploads import HUB, Download, Upload

URL = "NGSHARE_URL"
"""The variable that turns all this on."""
NO_HAND_IN = "ngshare has no hand-in to reply to; send their page from feedback/ yourself"


class NotFound(Refusal):
    """ngshare has no such course, assignment or student."""


def is_in_use() -> bool:
    return bool(os.environ.get(URL))


def released(course_id: str) -> list[str]:
    """The assignments that are out. ngshare has the hand-ins of no other."""
    try:
        return _ask("GET", "assignments", course_id)["assignments"]
    except NotFound:  # Nobody has been enrolled yet.
        return []


def stamps(course_id: str, assignment: str) -> list[tuple[str, str]]:
    """The sender and time of each hand-in, as ngshare writes them."""
    try:
        found = _ask("GET", "submissions", course_id, assignment)["submissions"]
    except NotFound:
        return []
    return [(entry["student_id"], entry["timestamp"]) for entry in found]


def time_of(stamp: str) -> datetime:
    """ngshare stamps by its own clock, which must be UTC."""
    return datetime.fromisoformat(stamp.strip().removesuffix(" UTC")).replace(tzinfo=UTC)


def from_ngshare(course_id: str, names: Sequence[str]) -> Download:
    """Every submission under these names, oldest first."""
    found = ((stamp, user, name) for name in names for user, stamp in stamps(course_id, name))
    uploads, unplaced = [], []
    for stamp, user, name in sorted(found):
        try:
            files = _ask("GET", "submission", course_id, name, user, timestamp=stamp)["files"]
        except NotFound:
            unplaced.append(f"{user} is no longer enrolled, so ngshare holds their work back.")
            continue
        kept = []
        for parts, content in ((path_parts(file["path"]), file["content"]) for file in files):
            try:
                if is_wanted(f"The work of {user}", parts):
                    kept.append(File(parts, len(content) * 3 // 4, partial(b64decode, content)))
            except Refusal as refusal:
                unplaced.append(str(refusal))
        uploads.append(Upload(HUB, user, "", "", kept, time=time_of(stamp)))
    return Download(HUB, uploads, list(dict.fromkeys(unplaced)))


def enrol_students(course_id: str, students: dict[str, Person]) -> list[str]:
    """Make these the course's students, and the caller its instructor. Returns who was dropped."""
    if course_id not in _ask("GET", "courses")["courses"]:
        _ask("POST", "course", course_id, instructors=json.dumps([os.environ["JUPYTERHUB_USER"]]))
    rows = [
        {"username": name, "first_name": s.first_name, "last_name": s.last_name, "email": s.email}
        for name, s in students.items()
    ]
    for status in _ask("POST", "students", course_id, students=json.dumps(rows))["status"]:
        if not status["success"]:
            raise Refusal(f"ngshare did not take {status['username']}: {status['message']}.")
    enrolled = [row["username"] for row in _ask("GET", "students", course_id)["students"]]
    leavers = [name for name in enrolled if name not in students]
    for name in leavers:
        _ask("DELETE", "student", course_id, name)
    return leavers


def _ask(method: str, *path: str, **arguments: str) -> dict[str, Any]:
    if not (is_in_use() and os.environ.get("JUPYTERHUB_API_TOKEN")):
        raise Refusal("Run this in JupyterLab's terminal, on a hub that uses ngshare.")
    url = "/".join([os.environ[URL].rstrip("/"), *(quote(part, safe="") for part in path)])
    form = urlencode(arguments)
    request = Request(
        url if method == "POST" else f"{url}?{form}",
        form.encode() if method == "POST" else None,
        {"Authorization": f"token {os.environ['JUPYTERHUB_API_TOKEN']}"},
        method=method,
    )
    try:
        try:
            response = build_opener(ProxyHandler({})).open(request, timeout=120)
        except HTTPError as error:
            response = error  # It says why, in JSON.
        with response:
            answer = json.load(response)
    except (OSError, ValueError) as error:
        raise Refusal(f"ngshare does not answer at {os.environ[URL]}: {error}.") from None
    if not answer["success"]:
        kind = NotFound if response.status == 404 else Refusal
        raise kind(f"ngshare refused {'/'.join(path)}: {answer['message']}.")
    return answer
