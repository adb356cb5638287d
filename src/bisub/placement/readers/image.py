"""Decodes pictures, the right way up and at 8 bits a channel."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from bisub.core.errors import InputError

Greys = NDArray[np.uint8]

MOST_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "PPM", "TIFF", "BMP", "GIF", "WEBP")


def open_image(path: Path, page: int | None = 1) -> Image.Image:
    """The picture in mode L, LA, RGB or RGBA. With no `page`, the file must have just one."""
    try:
        # Pillow warns of sizes that are refused below, and of metadata that is not used.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,  # Given a name, Pillow maps a turned TIFF wrongly.
            Image.open(file, formats=_FORMATS) as image,
        ):
            pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            if index := page_index(path, page, pages):
                image.seek(index)
            if image.width * image.height > MOST_PIXELS:
                raise too_many_pixels(path)
            ImageOps.exif_transpose(image, in_place=True)
            return _eight_bit(image)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels(path) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path} is not a PNG, JPEG, PGM or TIFF image, or is damaged") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error


def read_grey(path: Path) -> Greys:
    """Grey levels as they look on white paper."""
    return on_white(open_image(path))


def on_white(image: Image.Image) -> Greys:
    grey = image.convert("L")
    if "A" in image.mode and (alpha := image.getchannel("A")).getextrema() != (255, 255):
        grey = Image.composite(grey, Image.new("L", image.size, 255), alpha)
    return np.asarray(grey)


def page_index(path: Path, page: int | None, pages: int) -> int:
    if page is None and pages > 1:
        raise InputError(f"{path} has {pages} pages: choose one with --page")
    if page is not None and page > pages:
        raise InputError(f"--page is {page}, but {path} ends at page {pages}")
    return (page or 1) - 1


def too_many_pixels(path: Path) -> InputError:
    limit = f"{MOST_PIXELS // 10**6} million pixels"
    return InputError(f"{path} is past the limit of {limit}: save it at a lower resolution")


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips at 255, which would turn every grey wall white.
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        white = next((top for top in (1, 255, 4095) if levels.max() <= top), 65535)
        return Image.fromarray(np.rint(levels * (255 / white)).clip(0, 255).astype(np.uint8))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return image.convert(mode + "A" if image.has_transparency_data else mode)
