"""Chapters take their numbers from their file names: ``09_name`` is 9, and ``A_name`` is A."""

import re
from pathlib import PurePath
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector


def setup(app: Sphinx) -> None:
    # Sphinx's own numbering would undo ours in each build, and then rewrite every chapter.
    # No setting turns it off.
    for listener in list(app.events.listeners["env-get-updated"]):
        if isinstance(getattr(listener.handler, "__self__", None), TocTreeCollector):
            app.disconnect(listener.id)
    app.connect("env-get-updated", _number_chapters)


def chapter_number(page: str | PurePath) -> int | str | None:
    match = re.match(r"(\d+|[A-Z])_", PurePath(page).name)
    if not match:
        return None
    return int(match[1]) if match[1].isdigit() else match[1]


def _number_chapters(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Number the chapters, their sections and their theorems. Return the pages that changed.

    Sphinx would count from 1, so an edition with only some chapters would renumber them.
    """
    collector = TocTreeCollector()
    changed = collector.assign_section_numbers(env)
    for page, contents in env.tocs.items():
        chapter: Any = chapter_number(page)
        if chapter is not None:
            title, *sections = _headings(contents)
            numbers = [(chapter,), *((chapter, k + 1) for k in range(len(sections)))]
            # A subsection gets no number. Were it left out, Sphinx would give it the chapter's.
            links = contents.findall(nodes.reference)
            env.toc_secnumbers[page] = {link["anchorname"]: () for link in links}
            for heading, number in zip([title, *sections], numbers, strict=True):
                heading["secnumber"] = list(number)
                env.toc_secnumbers[page][heading["anchorname"]] = number
            env.titles[page]["secnumber"] = [chapter]
    return changed + collector.assign_figure_numbers(env)


def _headings(contents: nodes.Element) -> list[nodes.reference]:
    """Return the links to a page's title and its sections, but not to their subsections."""

    def depth(node: nodes.Element) -> int:
        return isinstance(node, nodes.list_item) + depth(node.parent) if node.parent else 0

    return [link for link in contents.findall(nodes.reference) if depth(link) <= 2]
