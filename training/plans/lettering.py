"""Made-up words and numbers, in the fonts that matplotlib ships."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from training.plans.chance import Chance
from training.plans.pen import Pen

FONTS = (
    *["DejaVuSans"] * 3,
    *["DejaVuSans-Bold"] * 2,
    "DejaVuSans-Oblique",
    "DejaVuSansMono",
    "DejaVuSerif",
    "STIXGeneral",
    "STIXGeneralBol",
)
ALPHABETS = ("AEEIILLOTHRNSCBDGKMPUVW", "aeeiillothrnscbdgkmpuvy", "БГДЖИЛПЦШЩЭЮЯΞΠ#⊞⊟")
GLYPH_HEIGHT = 32


def word(rng: Chance, most: int = 10) -> str:
    alphabet = rng.choices(ALPHABETS, (6, 4, 1))[0]
    letters = "".join(rng.choices(alphabet, k=rng.randint(2, most)))
    return letters[0].upper() + letters[1:]


def number(rng: Chance) -> str:
    first, second = rng.uniform(1, 15), rng.uniform(1, 9)
    feet = f"{first:.0f}'{second:.0f}"
    return rng.choice(
        (
            f"{first:.2f} m²",
            f"{first:.2f} x {second:.2f}",
            f"{first * 300:.0f}",
            f"({feet} x {feet})",
        )
    )


@cache
def _glyph(font: str, letter: str) -> NDArray[np.uint8]:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font}.ttf")
    face = ImageFont.truetype(path, GLYPH_HEIGHT - 5)
    image = Image.new("L", (int(face.getlength(letter)) + 1, GLYPH_HEIGHT))
    ImageDraw.Draw(image).text((0, 0), letter, 255, face)
    return np.asarray(image)


def write(pen: Pen, text: str, x: float, y: float, height: float, font: int) -> None:
    """Centre a line of text on a place."""
    ink = np.hstack([_glyph(FONTS[font % len(FONTS)], letter) for letter in text])
    narrowing = 0.7 + 0.05 * (font % 7)
    across, up = narrowing * height * ink.shape[1] / GLYPH_HEIGHT / 2, height / 2
    corners = pen.to_pixels(np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * (across, up) + (x, y))
    window, start = pen.window_on(corners)
    if not window.size:
        return
    source = np.array([(0, 0), (ink.shape[1], 0), (0, GLYPH_HEIGHT)], np.float32)
    matrix = cv2.getAffineTransform(source, (corners[:3] - start).astype(np.float32))
    opacity = cv2.warpAffine(ink, matrix, window.shape[1::-1])
    colour = np.empty_like(window)
    cv2.rectangle(colour, (0, 0), window.shape[1::-1], pen.colour, -1)
    cv2.copyTo(colour, (opacity > 115).view(np.uint8), window)
