"""Steps in building the manual: it lists the public names, and typesets formulas."""

import html
import inspect
import re
from importlib import import_module

from latex2mathml.converter import convert

_EVERY_NAME = re.compile(r"<!-- every public name of (\S+) -->")
_FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)


def on_page_markdown(markdown, **_):
    """Put an entry for each name that a package exports in place of its marker."""

    def entries(match):
        package = import_module(match[1])
        names = [name for name in package.__all__ if not inspect.ismodule(getattr(package, name))]
        # Functions come first, since they are where a reader starts.
        names.sort(key=lambda name: (name[0].isupper(), name))
        return "\n\n".join(f"::: {match[1]}.{name}" for name in names)

    return _EVERY_NAME.sub(entries, markdown)


def on_page_content(page_html, **_):
    """Turn TeX into MathML, which browsers typeset without a script or a network."""

    def typeset(match):
        display = "block" if match[1] == "div" else "inline"
        return convert(html.unescape(match[2]), display=display)

    return _FORMULA.sub(typeset, page_html)
