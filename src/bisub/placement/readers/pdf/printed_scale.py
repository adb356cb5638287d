"""Finds the scale that is printed on a sheet, such as 1:100 or 1/4" = 1'-0"."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

_POINTS_PER_MILLIMETRE = 72 / 25.4
_SAME = 0.03  # Two scales, or two sizes of paper, that differ by this share are one.
_PAPERS = {f"A{n}": (841 / 2 ** (n / 2), 1189 / 2 ** (n / 2)) for n in range(5)}  # Millimetres.
# Without a word for scale, any other ratio is more likely a slope or a time.
_USUAL = {20, 25, 48, 50, 75, 96, 100, 125, 150, 192, 200, 250, 300, 400, 500, 750, 1000, 1250}

_MARKS = str.maketrans("’‘′”“⁄–", "'''\"\"/-")
_SCALE_WORD = r"scale|scala|escala|[ée]chelle|[ée]ch|ma(?:ß|ss)stab|schaal|skala|масштаб|[mм]"
_RATIO = re.compile(
    rf"(?:(?P<word>\b(?:{_SCALE_WORD}))[\s.:=]*|(?<![\w.,:/]))"
    r"1\s*(?(word)[:/]|:)\s*(?P<ratio>[1-9](?:[ ,.]\d{3}|\d{0,3}))"
    r"""(?![\d:]|[.,]\d|\s*(?:[ap]m\b|"|(?:in(?:ch)?\.?\s*)?=\s*\d+\s*(?:'|f)))""",
    re.IGNORECASE,
)
_IMPERIAL = re.compile(
    r"(?<![\d./])(?:(?P<whole>\d{1,2})[ -](?=\d+/))?(?P<paper>[1-9]\d?(?:/[1-9]\d{0,2})?)\s*"
    r"""(?:"|in(?:ch)?\.?)\s*=\s*(?P<feet>[1-9]\d{0,2})\s*(?:'|ft|foot|feet)"""
    r"""(?:[\s-]*(?P<inches>\d\d?)\s*")?""",
    re.IGNORECASE,
)
_PAPER = re.compile(r"\s*[(,]?\s*(?:@|at|on|bei|op|in)?\s*(?:DIN\s*)?(A[0-4])\b", re.IGNORECASE)
_SLOPE = re.compile(r"slope|ramp|fall|pitch|gradient|gefälle|neigung|pente", re.IGNORECASE)


class PrintedScale(NamedTuple):
    """A scale as a sheet states it.

    Attributes:
        text: The words on the sheet.
        ratio: A length on the ground over the same length on this page.
        resized: Whether it is stated for paper of another size than the page's.
    """

    text: str
    ratio: float
    resized: bool


def printed_scales(lines: Iterable[str], page: tuple[float, float]) -> list[PrintedScale]:
    """The different scales in the text of a page, whose size is in points."""
    found = [scale for line in lines if not _SLOPE.search(line) for scale in _scales(line, page)]
    distinct: list[PrintedScale] = []
    for scale in sorted(found, key=lambda scale: scale.resized):
        if not any(math.isclose(scale.ratio, seen.ratio, rel_tol=_SAME) for seen in distinct):
            distinct.append(scale)
    return distinct


def _scales(line: str, page: tuple[float, float]) -> Iterator[PrintedScale]:
    line = re.sub(r"(?<=\d)(?=[¼½¾⅛⅜])", " ", line)
    line = unicodedata.normalize("NFKC", line).translate(_MARKS).replace("''", '"')
    for match, ratio in _ratios(line):
        paper = _PAPER.match(line, match.end())
        shrunk = _shrinkage(_PAPERS[paper[1].upper()], page) if paper else 1.0
        text = line[match.start() : (paper or match).end()]
        yield PrintedScale(text, ratio * shrunk, shrunk != 1)


def _ratios(line: str) -> Iterator[tuple[re.Match[str], float]]:
    for match in _RATIO.finditer(line):
        ratio = int(re.sub(r"\D", "", match["ratio"]))
        if ratio in _USUAL or (match["word"] and ratio > 1):
            yield match, ratio
    for match in _IMPERIAL.finditer(line):
        ground = 12 * int(match["feet"]) + int(match["inches"] or 0)
        yield match, float(ground / (int(match["whole"] or 0) + Fraction(match["paper"])))


def _shrinkage(paper: tuple[float, float], page: tuple[float, float]) -> float:
    """How many times smaller a sheet of this paper became when it was fitted to the page."""
    sides = zip(paper, sorted(page), strict=True)
    times = max(side * _POINTS_PER_MILLIMETRE / own for side, own in sides)
    return 1.0 if math.isclose(times, 1, rel_tol=_SAME) else times
