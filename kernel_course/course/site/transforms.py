"""Repairs to a page between reading and writing it."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import solution_start_node


class KeepSolutionText(SphinxTransform):
    """Keep the text inside ``{solution-start}``, which sphinx-exercise drops in silence.

    Only there does JupyterLab fold it. Moved to just after the directive, it joins the solution.
    """

    default_priority = 9  # sphinx-exercise merges at 10

    def apply(self, **kwargs: Any) -> None:
        for start in list(self.document.findall(solution_start_node)):
            for body in [child for child in start.children if isinstance(child, nodes.section)]:
                start.remove(body)
                start.parent.insert(start.parent.index(start) + 1, body.children)


class AttachPunctuation(SphinxPostTransform):
    """Keep a formula on one line with the brackets and stops beside it. TeX does so unasked."""

    default_priority = 900
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for formula in list(self.document.findall(nodes.math)):
            # By position: replace() compares text, and might find an equal piece earlier.
            parent, i = formula.parent, formula.parent.index(formula)
            before = _take(r"[(“‘]+\Z", parent, i - 1)
            after = _take(r"\A(?:[.,;:?!)”’]+s?|-|th\b)", parent, i + 1)
            if before or after:
                parent[i] = nodes.inline("", "", *before, formula, *after, classes=["kc-whole"])


def _take(pattern: str, parent: nodes.Element, i: int) -> list[nodes.Text]:
    """Cut what matches out of child i, if that is text, and return it."""
    text = parent[i] if 0 <= i < len(parent) else None
    if isinstance(text, nodes.Text) and (match := re.search(pattern, text)):
        parent[i] = nodes.Text(text[: match.start()] + text[match.end() :])
        return [nodes.Text(match[0])]
    return []


class JoinFoldedCells(SphinxPostTransform):
    """Put folded cells that have no output between them behind one "Show the code"."""

    default_priority = 198  # MyST-NB folds at 199
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for cell in list(self.document.findall(_is_folded)):
            following = cell.next_node(descend=False, siblings=True)
            if len(cell) == 1 and _is_folded(following):
                following[0].insert(0, cell[0].children)
                cell.parent.remove(cell)


def _is_folded(node: nodes.Node | None) -> bool:
    return isinstance(node, nodes.container) and node.get("hide_mode") == "input"
