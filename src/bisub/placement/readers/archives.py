"""Reads the files in a ZIP archive, once their size is known to be within a limit."""

import zipfile
import zlib
from pathlib import Path

from bisub.core.errors import InputError


def unpacked(path: Path, suffixes: tuple[str, ...], most_bytes: int) -> dict[str, bytes]:
    """The contents of the members that have one of the suffixes, by their names in the archive."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(suffixes)
                and not Path(member.filename).name.startswith("._")  # Added by macOS.
            ]
            if not members:
                raise InputError(f"{path} holds no {suffixes[0]} file")
            require_size(path, sum(member.file_size for member in members), most_bytes)
            if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members):
                raise InputError(f"{path} is compressed in an unusual way: unpack it first")
            # Asking for the stated size keeps to it, even if the member holds more.
            return {each.filename: archive.open(each).read(each.file_size) for each in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"cannot unpack {path}: {error}") from error


def require_size(path: Path, n_bytes: int, most_bytes: int) -> None:
    """Refuse a file whose contents are past the limit."""
    if n_bytes > most_bytes:
        limit = f"{most_bytes // 10**6:,} MB"
        raise InputError(f"{path} holds more than the limit of {limit}: export one floor of it")
