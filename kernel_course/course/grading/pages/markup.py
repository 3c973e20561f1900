"""Markdown and LaTeX as HTML that needs no script, and in which anybody's HTML stays text."""

import html
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_CHARACTERS = 100_000  # a longer cell is shown as it was typed


def _formula(latex: str, options: dict[str, Any] | None = None) -> str:
    display = "inline" if options and not options["display_mode"] else "block"
    try:
        tree = convert_to_element(latex, display=display)
    except Exception:  # the converter raises all sorts on LaTeX that it does not know
        return f"<code>{html.escape(latex)}</code>"
    for element in tree.iter():
        element.text = element.text and html.unescape(element.text)  # it writes entities as text
        for attribute in ("href", "style", "class"):
            element.attrib.pop(attribute, None)
    return ElementTree.tostring(tree, encoding="unicode")


MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["image", "link", "autolink", "reference"])
    .use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False)
    .use(amsmath_plugin, renderer=_formula)
)


@lru_cache(maxsize=256)  # every student's page repeats the questions
def render(markdown: str) -> Markup:
    if len(markdown) > MAX_CHARACTERS:
        return Markup("<pre>{}</pre>").format(markdown)
    return Markup(MARKDOWN.render(markdown))
