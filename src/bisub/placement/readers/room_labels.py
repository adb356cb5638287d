"""Picks the names of rooms out of the text on a drawing."""

import re
from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from bisub.placement.floor_plan import FloorPlan
from bisub.placement.rooms import RoomLabel

_MOST_WORDS, _MOST_LETTERS = 4, 32
# Parts of words, which may be compounded.
_ROOM_STEMS = (
    "room|office|kitchen|bath|toilet|lobby|corridor|entr[ayeé]|vestib|foyer|lounge|dining|living|"
    "closet|stor(?:e|age)|pantry|laundry|utility|garage|stair|elevator|reception|waiting|meeting|"
    "conference|studio|workshop|warehouse|librar|balcon|terra[cs]|porch|janitor|mechanical|server|"
    "zimmer|raum|küche|flur|diele|büro|wohnen|schlafen|lager|keller|trepp|kamer|keuken|berging|"
    "kantoor|chambre|cuisine|salle|salon|séjour|bureau|couloir|cocina|baño|dormitorio|comedor|"
    "pasillo|oficina|cucina|bagno|soggiorno|ufficio|quarto|cozinha|huone|keittiö|kök|pokój|"
    "комнат|кухн|коридор|кабинет|спальн|сануз|аудитор|室|厅|間"
)
_ROOM_WORDS = (
    "hall(?:way)?|wc|bar|bed|den|study|lab|shop|gym|lift|cafe|café|(?:wo)?men'?s?|suite|landing|"
    "bad|gang|hal|sala|aula|зал"
)
_ROOM = re.compile(rf"{_ROOM_STEMS}|\b(?:{_ROOM_WORDS})\b", re.IGNORECASE)
_NOTE = re.compile(
    r"[=@:%©]|\b(?:up|dn|down|typ|sim|eq|min|max|ref|nts|ffl|aff|scale|plan|section|elevation|"
    r"detail|sheet|level|north|note|see|by|to|of|for|with|above|below|existing|exist|new|"
    r"provide|remove|verify|align|walls?|doors?|windows?|columns?|beams?|ceiling|slope|exit|sink|"
    r"shelf|shelves|table|counter|cabinets?|bench|fridge|oven)\b",
    re.IGNORECASE,
)
_NUMBER = r"\d+(?:[.,]\d+)?"
_LENGTH = rf"""{_NUMBER}\s*(?:['’′][-\s]*(?:[\d /]+["”″])?|["”″]|(?:mm|cm|m|ft)\b)"""
_MEASURE = re.compile(
    rf"(?:\b[AS]\s*[=:]\s*)?[\d,]*{_NUMBER}\s*(?:[mм][²2]|qm|sf|sq\.?\s*(?:ft|m)|ft[²2])(?!\w)\.?|"
    rf"(?:{_LENGTH}|{_NUMBER})\s*[x×]\s*(?:{_LENGTH}|{_NUMBER})|{_LENGTH}",
    re.IGNORECASE,
)


class PlacedText(NamedTuple):
    """A line of text on a drawing, with its centre and the height of its letters, in metres."""

    text: str
    x: float
    y: float
    height: float


class _Evidence(IntEnum):
    """How surely a text is a room's name."""

    NONE = 0
    WORDS = 1
    ROOM_WORD = 2


def room_name(text: str) -> str | None:
    """The text without areas and sizes, or `None` if it is a dimension, a tag or a note."""
    name = " ".join(_MEASURE.sub(" ", text).replace("()", " ").split()).strip(" ,;-")
    return name if _evidence(name) else None


def with_room_names(plan: FloorPlan, texts: Iterable[PlacedText]) -> FloorPlan:
    """The plan with each room named by the best of the texts that lie in it.

    A word for a room, such as "kitchen", beats other words, and large letters beat small ones.
    Other words count only in letters about as large as those of the rooms' names.
    """
    names = [text._replace(text=name) for text in texts if (name := room_name(text.text))]
    sure = sorted(name.height for name in names if _evidence(name.text) == _Evidence.ROOM_WORD)
    least_height = 0.85 * sure[len(sure) // 2] if sure else 0.0
    best: dict[int, PlacedText] = {}
    labels = []
    for name in sorted(names, key=lambda name: (-_evidence(name.text), -round(name.height, 2))):
        is_sure = _evidence(name.text) == _Evidence.ROOM_WORD
        if (room := plan.room_at(name.x, name.y)) and (is_sure or name.height >= least_height):
            first = best.setdefault(room, name)
            if first is name or (is_sure and name.height >= 0.85 * first.height):
                labels.append(RoomLabel(name.text, name.x, name.y))
    return replace(plan, labels=(*plan.labels, *labels)) if labels else plan


def _evidence(name: str) -> _Evidence:
    if len(name) > _MOST_LETTERS or len(name.split()) > _MOST_WORDS or _NOTE.search(name):
        return _Evidence.NONE
    if _ROOM.search(name):
        return _Evidence.ROOM_WORD
    return _Evidence.WORDS if re.search(r"[^\W\d_]{4}", name) else _Evidence.NONE
