"""Output files: checked before the long work, and replaced only once all of them are written."""

import os
import secrets
import shutil
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from bisub.core.errors import InputError

Writer = Callable[[Path], object]

PICTURE_FORMATS = (".png", ".svg", ".pdf")


def check_outputs(
    paths: Iterable[Path], formats: Collection[str], inputs: Iterable[Path] = ()
) -> None:
    """Refuse a path that cannot be written, or that would overwrite an input or another output."""
    sources = [source for source in inputs if source.exists()]
    earlier: list[Path] = []
    for path in paths:
        try:
            problem = _problem(path, formats, sources, earlier)
        except (OSError, RuntimeError) as error:  # A name too long, or a loop of links.
            problem = getattr(error, "strerror", None) or str(error)
        if problem:
            raise InputError(f"cannot write {path}: {problem}")
        earlier.append(path)


def _problem(
    path: Path, formats: Collection[str], inputs: list[Path], outputs: list[Path]
) -> str | None:
    folder = path.resolve().parent
    if path.suffix.lower() not in formats:
        return f"the name must end in {', '.join(formats)}"
    if not folder.is_dir():
        return f"the folder {path.parent} does not exist"
    if path.exists() and not path.is_file():
        return "it is a folder" if path.is_dir() else "it is not an ordinary file"
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        return "permission denied"
    if path.exists() and any(path.samefile(source) for source in inputs):
        return "it is also an input; choose another name"
    if same := [other for other in outputs if _are_one_file(path, other)]:
        return f"it is the same file as another output, {same[0]}; choose another name"
    return None


def _are_one_file(*paths: Path) -> bool:
    """Names that differ only in case count as one, as they are on Windows and macOS."""
    names = {unicodedata.normalize("NFC", str(path.resolve())).casefold() for path in paths}
    return len(names) == 1 or (all(map(Path.exists, paths)) and paths[0].samefile(paths[1]))


def write_outputs(paths: Iterable[Path], writers: Mapping[str, Writer]) -> None:
    """Write each path with the writer for its extension. If one fails, no file changes."""
    paths = list(paths)
    check_outputs(paths, writers)
    drafts = {}
    try:
        with ExitStack() as cleanup:
            for path in paths:
                # Beside its destination, a draft gets the permissions of any new file there.
                draft = path.resolve().with_name(f".bisub-{secrets.token_hex(6)}{path.suffix}")
                cleanup.callback(draft.unlink, missing_ok=True)
                draft.touch()
                if path.exists():
                    shutil.copymode(path, draft)
                writers[path.suffix.lower()](draft)
                with draft.open("rb+") as file:
                    os.fsync(file)  # Some disks only now report that they are full.
                drafts[path] = draft
            for path, draft in drafts.items():
                draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
