"""Replays the log of a Delta table, to find the files that hold its present rows."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pyarrow.parquet import ParquetFile

from bisub.core.errors import InputError

LOG = "_delta_log"

_HARMLESS_FEATURES = {
    "timestampNtz",
    "vacuumProtocolCheck",
    # These two are refused where they are used.
    "columnMapping",
    "deletionVectors",
}


def delta_files(folder: Path) -> dict[Path, dict[str, str | None]]:
    """Each file of the latest version, with the values of its partition columns."""
    added: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    features: list[str] = []
    for actions in _versions(folder):
        # A version that rewrites a file's entry lists the removal and the addition in any order.
        for action in actions:
            if removal := action.get("remove"):
                added.pop(unquote(removal["path"]), None)
        for action in actions:
            if addition := action.get("add"):
                added[unquote(addition["path"])] = addition
            if metadata := action.get("metaData"):
                settings = dict(metadata.get("configuration") or {})
            if protocol := action.get("protocol"):
                features = protocol.get("readerFeatures") or []
    if unread := set(features) - _HARMLESS_FEATURES:
        raise _refusal(folder, f"uses {min(unread)}")
    if settings.get("delta.columnMapping.mode", "none") != "none":
        raise _refusal(folder, "uses column mapping")
    if any(addition.get("deletionVector") for addition in added.values()):
        raise _refusal(folder, "uses deletion vectors")
    if any(":/" in name or name.startswith("/") or ".." in Path(name).parts for name in added):
        raise _refusal(folder, "keeps files outside its folder")
    return {
        folder / name: {k: v or None for k, v in dict(own.get("partitionValues") or {}).items()}
        for name, own in added.items()
    }


def _versions(folder: Path) -> Iterator[list[dict[str, Any]]]:
    """The actions of the latest checkpoint, if there is one, and of each commit after it."""

    def numbered(ending: str) -> dict[int, Path]:
        paths = (folder / LOG).glob("[0-9]" * 20 + ending)
        return {int(path.name[:20]): path for path in paths}

    checkpoints, commits = numbered(".checkpoint.parquet"), numbered(".json")
    start = max(checkpoints, default=-1)
    later = sorted(version for version in commits if version > start)
    if later != list(range(start + 1, start + 1 + len(later))) or not (checkpoints or later):
        raise _refusal(folder, "has a log with versions missing")
    if checkpoints:
        with ParquetFile(checkpoints[start]) as file:
            yield file.read().to_pylist()
    for version in later:
        lines = commits[version].read_bytes().splitlines()
        yield [json.loads(line) for line in lines if line.strip()]


def _refusal(folder: Path, reason: str) -> InputError:
    return InputError(f"{folder} is a Delta table that {reason}; export it as plain Parquet")
