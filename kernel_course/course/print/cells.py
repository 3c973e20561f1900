"""Code cells on paper: no folded code, explorers as stills, and HTML tables as real ones."""

from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform


class picture(nodes.General, nodes.Element):
    """A cell's image, and for an explorer a paragraph that says which frame it is."""


class PrintCells(SphinxPostTransform):
    default_priority = 3  # at 4, MyST-NB keeps one form of each output, and drops the HTML
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        for node in list(self.document.findall(nodes.container)):
            element = node.get("nb_element")
            if element == "mime_bundle":
                _print_output(node)
            elif element == "cell_code_source" and _folds_code(node.parent):
                node.parent.remove(node)


def plain_text(html: str) -> str:
    return _text(BeautifulSoup(html, "html.parser"))


def _folds_code(cell: nodes.Element) -> bool:
    return cell.get("hide_mode") in ("input", "input+output", "all")


def _print_output(bundle: nodes.Element) -> None:
    forms = {form["mime_type"]: form for form in bundle.children if isinstance(form, nodes.Element)}
    html = forms["text/html"].astext() if "text/html" in forms else ""
    # An explorer's script holds every frame, and is slow to parse.
    page = BeautifulSoup(html.partition("<script")[0], "html.parser")
    if "image/png" in forms:
        figure = picture("", *forms["image/png"].findall(nodes.image))
        if explorer := page.select_one(".kc-explorer"):
            figure += _legend(explorer)
        bundle.replace_self(figure)
    elif page.table:
        parts = [part for part in page.select("table, p") if not part.find_parent("table")]
        bundle.replace_self(
            [
                _table(part) if part.name == "table" else nodes.paragraph(text=_text(part))
                for part in parts
                if part.name == "p" or part.select("td, th")
            ]
        )


def _legend(explorer: Tag) -> nodes.paragraph:
    position, caption = explorer["data-still"], str(explorer["data-still-caption"])
    if caption and not caption.endswith(tuple(".?!")):
        caption += "."
    return nodes.paragraph(
        "",
        "",
        nodes.strong(text=f"Explorer at {position}."),
        nodes.Text(f" {caption} "),
        nodes.emphasis(text="It moves in the online book."),
    )


def _table(html: Tag) -> nodes.table:
    head, body = nodes.thead(), nodes.tbody()
    covered: set[tuple[int, int]] = set()  # places under a cell that spans rows
    for number, line in enumerate(html.select("tr")):
        row, column = nodes.row(), 0
        for cell in line.select("td, th"):
            while (number, column) in covered:
                row += nodes.entry()
                column += 1
            width, height = (int(str(cell.get(span, "1"))) for span in ("colspan", "rowspan"))
            covered |= {(number + i, column + j) for i in range(height) for j in range(width)}
            left = "left" in str(cell.get("style")) or (cell.name == "th" and line.td)
            row += nodes.entry(
                "",
                nodes.paragraph(text=_text(cell)),
                morecols=width - 1,
                classes=["text-left" if left else "text-right"],
            )
            column += width
        (head if line.find_parent("thead") else body).append(row)
    return nodes.table("", nodes.tgroup("", head, body))


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())
