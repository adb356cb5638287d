"""Joins the page, its style, its scripts and the plan's data into one file."""

import json
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from bisub.placement.result import Placement
from bisub.placement.writers.report.content import content
from bisub.placement.writers.wording import summary, title

_SCRIPTS = ("elements.js", "camera.js", "map.js", "curve.js", "report.js")


def write_report(placement: Placement, path: Path) -> None:
    def asset(name: str) -> str:
        return files("bisub.placement.writers.report").joinpath(name).read_text(encoding="utf-8")

    page = Template(asset("page.html")).substitute(
        title=escape(title(placement)),
        summary=escape(summary(placement)),
        style=asset("report.css"),
        # With no "<" in it, a name cannot end the element that holds the data.
        data=json.dumps(content(placement), separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(map(asset, _SCRIPTS)),
    )
    path.write_text(page, encoding="utf-8", errors="replace", newline="\n")
