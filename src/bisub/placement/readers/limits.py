"""The limits that every format keeps to, which are checked before the work that they guard."""

from pathlib import Path

from bisub.core.errors import InputError
from bisub.core.memory import require_memory

SHORTEST_PLAN, LONGEST_PLAN = 3.0, 2000.0  # Metres.
MOST_PIXELS = 80_000_000
LONGEST_UNDERLAY = 2500  # Pixels.
_BYTES_PER_PIXEL = 28  # To decode a picture and to find its floor.


def require_pixels(path: Path, pixels: float) -> None:
    """Refuse a picture that is past the limit, or that cannot be read in the free memory."""
    if pixels > MOST_PIXELS:
        raise too_many_pixels(path)
    require_memory(pixels * _BYTES_PER_PIXEL, f"reading {path}", "save it at a lower resolution")


def too_many_pixels(path: Path) -> InputError:
    limit = f"{MOST_PIXELS // 10**6} million pixels"
    return InputError(f"{path} is past the limit of {limit}: save it at a lower resolution")
