"""Output files: checked before the long work, and replaced only once all of them are written."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from bisub.core.errors import InputError

Writer = Callable[[Path], object]


def check_outputs(
    paths: Iterable[Path], formats: Collection[str], inputs: Iterable[Path] = ()
) -> None:
    """Refuse a path that cannot be written, or that would overwrite one of the `inputs`."""
    sources = [source for source in inputs if source.exists()]
    for path in paths:
        if path.suffix.lower() not in formats:
            raise InputError(f"cannot write {path}: the name must end in {', '.join(formats)}")
        folder = path.resolve().parent
        if not folder.is_dir():
            raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise InputError(f"cannot write {path}: permission denied")
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError(f"cannot write {path}: it is also an input; choose another name")


def write_outputs(paths: Iterable[Path], writers: Mapping[str, Writer]) -> None:
    """Write each path with the writer for its extension. If one fails, no file changes."""
    paths = list(paths)
    check_outputs(paths, writers)
    drafts = {}
    try:
        with ExitStack() as cleanup:
            for path in paths:
                final = path.resolve()
                folder = cleanup.enter_context(
                    TemporaryDirectory(dir=final.parent, prefix=".bisub")
                )
                drafts[final] = Path(folder, path.name)
                writers[path.suffix.lower()](drafts[final])
            for path, draft in drafts.items():
                if path.exists():
                    shutil.copymode(path, draft)
                draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
