"""Gradescope's Export Submissions: `submission_ID/NAME`, and a YAML file of whose each is."""

import re
from collections import defaultdict
from datetime import UTC, datetime

from autograder.errors import Refusal
from autograder.intake.archive import File
from autograder.intake.uploads import Upload
from autograder.rules.facts import GRADESCOPE

METADATA = "submission_metadata.yml"


def read(files: list[File]) -> list[Upload]:
    """An upload for each submitter, so that every member of a group gets its grade."""
    metadata = next((file for file in files if file.path == METADATA), None)
    if metadata is None:
        return []
    import yaml

    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.parts[0]].append(file.at(*file.parts[1:] or file.parts))
    uploads = []
    try:
        # This loader leaves every value as text, so an id keeps its leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for folder, about in yaml.load(metadata.read(), loader).items():
            time = _time_of(about)
            later = [t for t in map(_time_of, about.get(":history") or ()) if t > time]
            for who in about[":submitters"]:
                user = str(who.get(":email") or who.get(":sid") or who[":name"])
                upload = Upload(GRADESCOPE, user, str(who[":name"]), "", by_folder[folder])
                upload.time, upload.school_id = time, str(who.get(":sid", ""))
                upload.chosen_after = max(later, default=None)
                uploads.append(upload)
    except (yaml.YAMLError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise Refusal(f"Gradescope's {METADATA} is damaged; export it again.") from error
    return uploads


def _time_of(submission: dict[str, str]) -> datetime:
    time = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", submission[":created_at"]))
    return time.replace(tzinfo=time.tzinfo or UTC)
