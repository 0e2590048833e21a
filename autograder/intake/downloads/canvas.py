"""Canvas: `lastfirst[_LATE]_USER_UPLOAD_NAME`."""

import re
from collections import defaultdict
from collections.abc import Container

from autograder.intake.archive import File
from autograder.intake.replies import CANVAS_KINDS
from autograder.intake.uploads import CANVAS, Upload

ENTRY = re.compile(
    r"(?P<stem>(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[^\s.]*?)(?P<late>[_-](?i:late))?_(?P<user>[1-9]\d*))"
    r"(?!(?<=_20\d\d)_[01]?\d_[0-3]?\d(?!\d))"  # ana_2026_10_5 is a date.
    r"(?:_(?P<upload>[1-9]\d*)|(?=_(?:text|link)\.html$)))_(?P<file>.+)"
)


def read(files: list[File], assignment: str, known: Container[object] = ()) -> list[Upload]:
    """An upload for each hand-in. `known` has the names of the assignment's own files."""
    by_user = defaultdict(list)
    for file in files:
        match = ENTRY.fullmatch(file.parts[0])
        # In ana_2024_10_capstone.ipynb, 10 is the assignment's number and not an upload's.
        if match and not f"{match['upload']}_{match['file']}".startswith(assignment):
            by_user[match["anon"] or match["user"]].append((match, file))

    uploads = []
    for user, found in by_user.items():
        if len({match["name"] for match, _ in found}) > 1:
            continue  # two names share this number, so it is no user id
        found.sort(key=lambda pair: int(pair[0]["upload"] or 0))
        current: dict[str, File] = {}
        places = {match["file"]: place for place, (match, _) in enumerate(found)}
        for place, (match, file) in enumerate(found):
            # Canvas adds -1, -2 to a name that the student has uploaded before, and never after.
            name = match["file"]
            bare = name if name in known else re.sub(r"-\d+(?=\.(?:ipynb|zip|py)$)", "", name)
            is_usual = bare in known or bare == f"{assignment}.ipynb" or bare.endswith(".py")
            if places[bare] < place if bare in places else is_usual:
                name = bare
            if not current or name in current:
                uploads.append(Upload(CANVAS, user, match["name"] or "", ""))
            current["/".join((name, *file.parts[1:]))] = file.at(name, *file.parts[1:])
            upload = uploads[-1]
            upload.files = list(current.values())
            if match["upload"]:  # A text entry can take no reply.
                upload.reply_to = min(upload.reply_to, match[0], key=_unfitness)
            upload.late = bool(match["late"] or match["late_anon"])
            upload.number = int(match["upload"] or 0)
    return uploads


def _unfitness(name: str) -> list[bool]:
    """Lowest for the upload that is best to reply to."""
    return [not name.lower().endswith(kind) for kind in CANVAS_KINDS]
