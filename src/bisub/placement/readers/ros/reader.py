"""ROS occupancy maps: a YAML file and the image that it names."""

import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from pydantic import BaseModel, Field

from bisub.core.errors import InputError
from bisub.placement.floor_plan import FloorPlan
from bisub.placement.readers.doorways.doorways import with_doorways
from bisub.placement.readers.raster.decode import open_image
from bisub.placement.readers.raster.scan import UNEXPLORED, scan_underlay
from bisub.placement.readers.reading import Coordinate, Reading
from bisub.placement.validation import Finite, Share, validated

_MOST_BYTES = 200_000
_DEEPEST = 20


class _Map(BaseModel):
    image: Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00-\x1f]*$")]
    resolution: Annotated[Finite, Field(ge=1e-4, le=100)]
    origin: tuple[Coordinate, Coordinate, Coordinate]
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read(path: Path, reading: Reading) -> FloorPlan:
    keys = _parse(path)
    if reading.scale not in (None, keys.resolution):
        raise InputError(f"`scale` does not apply to {path}, a ROS map that states another")
    picture = path.parent / keys.image
    image = open_image(picture, as_stored=True).image
    grey = np.arange(256)  # Each grey is judged once, and the pixels look theirs up.
    known = np.ones(256, dtype=bool)
    if keys.mode == "raw":
        occupancy = grey / 100
        known &= occupancy <= 1
    else:
        darkness = grey if keys.negate else 255 - grey
        occupancy = darkness / 255
    free = known & (occupancy <= keys.free_thresh)
    occupied = known & ~free & (occupancy >= keys.occupied_thresh)
    if keys.mode == "trinary":
        # The usual free_thresh of 0.25 would make it floor.
        free &= darkness != 255 - UNEXPLORED
    else:
        occupied = known & ~free
    luma = np.asarray(image.convert("L"))  # nav2 weighs colours by Rec. 601, as Pillow does.
    opaque = np.asarray(image.getchannel("A")) == 255 if "A" in image.mode else True
    free, occupied = free[luma] & opaque, occupied[luma] & opaque
    if not free.any():
        raise InputError(f"{path} has no free space: check negate, mode and free_thresh")
    x, y, yaw = keys.origin
    plan = FloorPlan(
        free,
        keys.resolution,
        outside=~occupied,
        origin=(x, y),
        yaw=math.degrees(yaw),
        source=path,
        image=picture,
        kind="ROS map",
        underlay=scan_underlay(
            np.where(occupied, 0, np.where(free, 255, UNEXPLORED)).astype(np.uint8)
        ),
    )
    return with_doorways(plan, scale_is_stated=True)


def _parse(path: Path) -> _Map:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is not a ROS map: it is past the limit of {_MOST_BYTES:,} bytes")
    text = path.read_bytes()
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
                raise InputError(f"{path} is not a ROS map: it has aliases or deep nesting")
        # Every value stays text, so that `5e-2` and `image: 2024` mean what they say.
        content = yaml.load(text, yaml.BaseLoader)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}," if mark else path
        problem = " ".join(str(getattr(error, "problem", None) or error).split())
        raise InputError(f"{place} is not valid YAML: {problem}") from error
    if not isinstance(content, dict) or not content.keys() & _Map.model_fields.keys():
        raise InputError(
            f"{path} is not a ROS map: it has no image, resolution or origin. "
            "For a drawing, give its image with `scale`"
        )
    if isinstance(content.get("mode"), str):
        content["mode"] = content["mode"].lower()
    keys = validated(_Map, content, path)
    if keys.free_thresh > keys.occupied_thresh:
        raise InputError(f"{path}: free_thresh should not be above occupied_thresh")
    return keys
