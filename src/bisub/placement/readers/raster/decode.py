"""Decodes pictures at 8 bits per channel, and says how they are meant to be shown."""

import math
import warnings
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from bisub.core.arrays import Bools
from bisub.core.errors import InputError
from bisub.placement.readers.limits import require_pixels, too_many_pixels

Greys = NDArray[np.uint8]
Pixels = NDArray[np.uint8]  # Grey levels, or RGB along a third axis.

_FORMATS = ("PNG", "JPEG", "PPM", "TIFF", "BMP", "GIF", "WEBP")
_MOST_OBLONG = 10  # One side of a pixel over the other.
_THUMBNAIL_OR_MASK = 0b101  # In a TIFF frame's NewSubfileType.
_Tag = ExifTags.Base
_UNDONE = {6: 8, 8: 6}  # Every other EXIF orientation undoes itself.


class Picture(NamedTuple):
    """An image in mode L, LA, RGB or RGBA, with its pixels' height over their width."""

    image: Image.Image
    aspect: float


def open_image(path: Path, page: int | None = 1, *, as_stored: bool = False) -> Picture:
    """Decode one page of a picture. With no `page`, the file must have just one.

    The picture is turned as its EXIF data say, unless it is wanted `as_stored`: then only its
    rows of samples count, as they do for a program that takes it as a grid.
    """
    try:
        # Pillow warns of sizes that are refused below, and of metadata that is not used.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,  # Given a name, Pillow maps a turned TIFF wrongly.
            Image.open(file, formats=_FORMATS) as image,
        ):
            frames = _frames(image)
            image.seek(frames[page_index(path, page, len(frames))])
            require_pixels(path, image.width * image.height)
            clear = _keyed_out(image, file)
            orientation = image.getexif().get(_Tag.Orientation, 1)
            aspect = 1.0 if as_stored else _aspect(path, image)
            decoded = _eight_bit(image, clear, full_range=as_stored)
            turned = image.format == "TIFF"  # Pillow turns these as it decodes them.
        if orientation not in range(2, 9):
            return Picture(decoded, aspect)
        if as_stored == turned:
            turn = _UNDONE.get(orientation, orientation) if as_stored else orientation
            decoded.getexif()[_Tag.Orientation] = turn
            ImageOps.exif_transpose(decoded, in_place=True)
        return Picture(decoded, 1 / aspect if orientation >= 5 else aspect)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels(path) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path} is not a PNG, JPEG, PGM or TIFF image, or is damaged") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error


def read_grey(path: Path) -> Greys:
    """Grey levels as they look on white paper, in square pixels."""
    image, aspect = open_image(path)
    return on_white(squared(path, image, aspect))


def squared(path: Path, image: Image.Image, aspect: float) -> Image.Image:
    """The image in square pixels, whose side is the shorter side of its own."""
    size = round(image.width / min(aspect, 1)), round(image.height * max(aspect, 1))
    if size == image.size:
        return image
    require_pixels(path, math.prod(size))
    return image.resize(size, Image.Resampling.NEAREST)  # Blending would thicken a scan's walls.


def on_white(image: Image.Image, mode: str = "L") -> Pixels:
    """The pixels in mode L or RGB, with white showing through whatever is transparent."""
    flat = image.convert(mode)
    if "A" in image.mode and (alpha := image.getchannel("A")).getextrema() != (255, 255):
        flat = Image.composite(flat, Image.new(mode, image.size, "white"), alpha)
    return np.asarray(flat)


def greys(picture: Pixels) -> Greys:
    return picture if picture.ndim == 2 else np.asarray(Image.fromarray(picture).convert("L"))


def page_index(path: Path, page: int | None, pages: int) -> int:
    """The position of a page that is counted from 1. With no `page`, there must be just one."""
    if page is None and pages > 1:
        raise InputError(f"{path} has {pages} pages: choose one with `page`")
    if page is not None and page > pages:
        raise InputError(f"`page` is {page}, but {path} ends at page {pages}")
    return (page or 1) - 1


def _frames(image: Any) -> list[int]:
    """The frames that are pages. A photograph's other frames are previews and depth maps."""
    if image.format == "TIFF":
        kinds = [
            page.getexif().get(_Tag.NewSubfileType, 0) for page in ImageSequence.Iterator(image)
        ]
        return [index for index, kind in enumerate(kinds) if not kind & _THUMBNAIL_OR_MASK] or [0]
    return list(range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)))


def _aspect(path: Path, image: Image.Image) -> float:
    """A stored pixel's height over its width, from the resolution along each side."""
    info, exif = image.info, image.getexif()
    stated = exif.get(_Tag.XResolution, 0), exif.get(_Tag.YResolution, 0)
    if image.format in ("PNG", "BMP"):
        stated = info.get("dpi") or info.get("aspect") or stated
    elif info.get("jfif_density", (1, 1)) != (1, 1):
        stated = info["jfif_density"]
    across, down = map(float, stated)
    if not (across > 0 and down > 0) or math.isclose(across, down, rel_tol=0.002):
        return 1.0
    if not 1 / _MOST_OBLONG <= across / down <= _MOST_OBLONG:
        raise InputError(
            f"{path} states an implausible resolution, {across:g} across and {down:g} down: "
            "save it with square pixels"
        )
    return across / down


def _keyed_out(image: Any, file: IO[bytes]) -> Bools | None:
    """The pixels of a PNG's one transparent colour, which Pillow finds only at 8 bits."""
    if image.format != "PNG" or image.mode == "P" or "transparency" not in image.info:
        return None
    key, packing = image.info["transparency"], image.tile[0][3] if image.tile else None
    samples = np.atleast_3d(np.asarray(image))
    if packing == "RGB;16B":
        # Pillow keeps each sample's high byte. Told the other byte order, it keeps the low one.
        low: Any = Image.open(file)
        low.tile = [low.tile[0]._replace(args="RGB;16L")]
        samples = samples.astype(np.uint16) << 8 | np.asarray(low)
    elif image.mode == "1":
        key = bool(key)
    elif (top := {"L;2": 3, "L;4": 15}.get(packing or "")) and key <= top:
        key *= 255 // top
    return np.asarray((samples == key).all(axis=2))


def _eight_bit(image: Image.Image, clear: Bools | None, *, full_range: bool) -> Image.Image:
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips at 255, which would turn every grey wall white.
        levels = np.nan_to_num(np.array(image, dtype=np.float32), copy=False)
        brightest = levels.max(initial=0, where=True if clear is None else ~clear)
        tops = () if full_range and image.mode != "F" else (1, 255, 4095)
        levels *= 255 / next((top for top in tops if brightest <= top), 65535)
        grey = np.rint(levels, out=levels).clip(0, 255, out=levels).astype(np.uint8)
        zero_is_white = image.getexif().get(_Tag.PhotometricInterpretation) == 0
        decoded = Image.fromarray(~grey if zero_is_white and image.format == "TIFF" else grey)
    else:
        decoded = image.convert(
            mode + "A" if clear is None and image.has_transparency_data else mode
        )
    if clear is not None:
        decoded.putalpha(Image.fromarray(~clear))
    return decoded
