"""The files in a zip or a folder, within limits. Nothing here writes to the disk."""

import io
import math
import os
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from autograder.errors import Refusal
from autograder.limits import FOLDER_BYTES, FOLDER_FILES, MB
from autograder.notebooks.cells import NOTEBOOK_BYTES

MAX_DEPTH = 20
MAX_PATH = 500
MAX_NESTED_ZIPS = 2
LITTER = re.compile(
    r"__MACOSX|\.ipynb_checkpoints|__pycache__|\.git|\.venv|\.history|\._.*|\.DS_Store"
    r"|Thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


@dataclass(frozen=True)
class Limit:
    """The most that an archive may hold, unpacked."""

    files: int
    size: int

    def enforce(self, name: str, files: int, size: int) -> None:
        if files > self.files:
            raise Refusal(f"{name} holds more than {self.files:,} files.")
        if size > self.size:
            raise Refusal(f"{name} unpacks to more than {self.size // MB:,} MB.")


CLASS = Limit(files=50_000, size=4_000 * MB)
STUDENT = Limit(files=FOLDER_FILES, size=FOLDER_BYTES)


@dataclass(frozen=True)
class File:
    """One file, not yet read. `read` raises a `Refusal` if it should not or cannot be."""

    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook_or_zip(self) -> bool:
        return self.path.lower().endswith((".ipynb", ".zip"))

    def at(self, *parts: str) -> "File":
        """The same file under another path."""
        return replace(self, parts=parts)


def files_in(path: Path) -> list[File]:
    """What a download holds, without the litter that Jupyter, macOS and Windows leave."""
    if not path.exists():
        raise Refusal(f"There is no zip or folder called {path}.")
    if path.is_file() and path.suffix.lower() == ".ipynb":
        return [File(path_parts(path.name), path.stat().st_size, path.read_bytes)]
    return _in_folder(path) if path.is_dir() else _in_zip(path, path.name, CLASS)


def dates_of(path: Path) -> tuple[datetime, ...]:
    """When Moodle made a zip, on its own clock, if that is known; and the file's date, in UTC.

    A copy resets a file's date. Moodle dates all its entries alike, and unzipping may keep that.
    """
    inside = [each.lstat().st_mtime for each in path.rglob("*.ipynb")]
    saved = min(path.stat().st_mtime, max(inside, default=math.inf))  # It may be unzipped later.
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            dates = {entry.date_time for entry in archive.infolist() if entry.date_time[0] > 1980}
        inside = [time.mktime((*date, 0, 0, -1)) for date in dates]
    own = datetime.fromtimestamp(saved, UTC).replace(tzinfo=None)
    is_alike = inside and max(inside) - min(inside) < 3600
    return (datetime.fromtimestamp(max(inside)), own) if is_alike else (own,)


def contents(files: list[File]) -> tuple[dict[tuple[str, ...], bytes], list[str]]:
    """One student's files by path, their own zips opened, and why any file was left out."""
    kept: dict[tuple[str, ...], bytes] = {}
    left_out = []
    waiting = [(file, 0) for file in files]
    size = 0
    for count, (file, depth) in enumerate(waiting, start=1):
        try:
            STUDENT.enforce("The submission", count, size)
        except Refusal as refusal:
            # Part of a submission could earn a wrong grade; none of it goes to review.
            return {}, [str(refusal)]
        try:
            if file.size > NOTEBOOK_BYTES:
                raise Refusal(f"{file.path} is larger than {NOTEBOOK_BYTES // MB} MB.")
            size += file.size
            data = file.read()
            if not file.path.lower().endswith(".zip"):
                kept[_free_path(file.parts, kept, data)] = data
            elif depth == MAX_NESTED_ZIPS:
                raise Refusal(f"{file.path} is a zip inside {depth} others.")
            else:
                inside = _in_zip(io.BytesIO(data), file.path, STUDENT)
                waiting += [(f.at(*file.parts[:-1], *f.parts), depth + 1) for f in inside]
        except Refusal as refusal:
            left_out.append(str(refusal))
    return kept, left_out


def _free_path(
    parts: tuple[str, ...], taken: dict[tuple[str, ...], bytes], data: bytes
) -> tuple[str, ...]:
    """A path that overwrites no other file, even on a disk that ignores letter case."""
    if taken.get(parts) == data:
        return parts
    paths = ["/".join(other).casefold() + "/" for other in taken]
    free, number = parts, 1
    while any(
        path.startswith(new := "/".join(free).casefold() + "/") or new.startswith(path)
        for path in paths
    ):
        number += 1
        free = (f"({number}) {parts[0]}", *parts[1:])
    return free


def _in_zip(source: Path | IO[bytes], name: str, limit: Limit) -> list[File]:
    try:
        try:
            # macOS and Info-ZIP write UTF-8 names without setting the flag that says so.
            archive = zipfile.ZipFile(source, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(source)
    except DAMAGE as error:
        raise Refusal(f"{name} is not a zip, or was cut short.") from error
    entries = archive.infolist()
    limit.enforce(name, len(entries), sum(entry.file_size for entry in entries))
    files = []
    for entry in entries:
        path = entry.filename.replace("\\", "/")
        parts = path_parts(path)
        if parts and re.match(r"/|[A-Za-z]:/", path):
            raise Refusal(f"{name} holds a path that leaves its folder: {path!r}.")
        if path.endswith("/") or not is_wanted(name, parts):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise Refusal(f"{name} holds a link: {path!r}.")
        files.append(File(parts, entry.file_size, partial(_unzip, archive, entry)))
    return files


def is_wanted(holder: str, parts: tuple[str, ...]) -> bool:
    """Whether a path is work, and not litter. One that no file should be given is refused."""
    if ".." in parts:
        raise Refusal(f"{holder} holds a path that leaves its folder: {'/'.join(parts)!r}.")
    if not parts or any(map(LITTER.fullmatch, parts)):
        return False
    if len(parts) > MAX_DEPTH:
        raise Refusal(f"{holder} holds folders more than {MAX_DEPTH} deep.")
    if len("/".join(parts)) > MAX_PATH:
        raise Refusal(f"{holder} holds a path of more than {MAX_PATH} characters.")
    return True


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise Refusal(f"{entry.filename} is locked with a password.")
    # The other methods inflate a whole block at once, whatever size the zip declares.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal(f"{entry.filename} is not compressed in the ordinary way (deflate).")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except DAMAGE as error:
        raise Refusal(f"{entry.filename} is damaged inside its zip.") from error


def _in_folder(root: Path) -> list[File]:
    files, size = [], 0
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not LITTER.fullmatch(name))
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in sorted(names + links)):
            if is_wanted(str(root), parts := path_parts(path.relative_to(root).as_posix())):
                files.append(File(parts, path.lstat().st_size, partial(_load, path)))
                size += files[-1].size
                CLASS.enforce(str(root), len(files), size)
    return files


def _load(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise Refusal(f"{path.name} is a link or a device, not a file.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"{path.name} cannot be read: {error.strerror}.") from error


def path_parts(path: str) -> tuple[str, ...]:
    """macOS stores an accent apart from its letter; joining them makes equal names equal."""
    text = unicodedata.normalize("NFC", path.encode(errors="replace").decode())
    parts = re.sub(r"[\x00-\x1f\x7f-\x9f]", "_", text).split("/")
    return tuple(part for part in parts if part not in ("", "."))
