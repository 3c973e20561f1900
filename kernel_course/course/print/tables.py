"""Tables that fit the page: columns share the width as in a browser, and long tables break."""

import re
from collections.abc import Callable

from docutils import nodes

# In ems of the table's font, which is 10 pt.
PAGE_WIDTH, BOX_WIDTH, GAP = 45.0, 42.5, 1.2
LETTER, CODE_LETTER = 0.48, 0.52
UNBROKEN_LINES = 14
ALIGN = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}


def table_latex(table: nodes.Element, render: Callable[[nodes.Element], str], boxed: bool) -> str:
    """``render`` gives the LaTeX of a cell. In a box, a long table can break only in pieces."""
    rows = [list(row.findall(nodes.entry)) for row in table.findall(nodes.row)]
    heads = sum(isinstance(row.parent, nodes.thead) for row in table.findall(nodes.row))
    columns = _columns(rows)
    widths = _widths(columns, (BOX_WIDTH if boxed else PAGE_WIDTH) - GAP * len(columns))
    layout = "".join(
        rf">{{{ALIGN[_alignment(cells)]}\arraybackslash}}p{{{width:.2f}em}}"
        for cells, width in zip(columns, widths, strict=True)
    )
    lines = [_row(row, widths, render, number < heads) for number, row in enumerate(rows)]
    head = "\\toprule\n" + "".join(lines[:heads]) + ("\\midrule\n" if heads else "")
    body = lines[heads:]

    height = max(
        sum(1 + _extent(cell)[1] // (width + 0.01) for cell in cells)
        for cells, width in zip(columns, widths, strict=True)
    )
    fits = sum(widths) + GAP * len(widths) <= PAGE_WIDTH + 0.01
    if height > UNBROKEN_LINES and fits and not boxed:
        start = rf"\begin{{kclongtable}}{{{layout}}}{head}\endhead\bottomrule\endfoot"
        return f"\n{start}\n{''.join(body)}\\end{{kclongtable}}\n"
    step = max(1, int(len(body) * min(1, 2 * UNBROKEN_LINES / max(height, 1))))
    pieces = ("".join(body[k : k + step]) for k in range(0, len(body) or 1, step))
    return "".join(f"\n\\kctable{{{layout}}}{{{head}{piece}\\bottomrule}}\n" for piece in pieces)


def _columns(rows: list[list[nodes.entry]]) -> list[list[nodes.entry]]:
    """Return each column's own cells, without those that span several."""
    columns: list[list[nodes.entry]] = [[] for _ in range(max(sum(map(_span, r)) for r in rows))]
    for row in rows:
        column = 0
        for cell in row:
            if _span(cell) == 1:
                columns[column].append(cell)
            column += _span(cell)
    return columns


def _widths(columns: list[list[nodes.entry]], room: float) -> list[float]:
    """Give each column its longest word, and share what is left among those that want more."""
    extents = [[(1.0, 1.0), *map(_extent, cells)] for cells in columns]
    least = [max(word for word, _ in column) for column in extents]
    most = [max(line for _, line in column) for column in extents]
    # By square roots, so that a column of sentences does not starve one of short phrases.
    claims = [
        sum(max(0.0, line - width) for _, line in column) ** 0.5
        for column, width in zip(extents, least, strict=True)
    ]
    widths, spare = least.copy(), max(0.0, room - sum(least))
    order = sorted(range(len(columns)), key=lambda k: (most[k] - least[k]) / (claims[k] or 1))
    for place, k in enumerate(order):
        share = claims[k] / (sum(claims[j] for j in order[place:]) or 1)
        extra = min(most[k] - least[k], spare * share)
        widths[k] += extra
        spare -= extra
    return widths


def _extent(cell: nodes.Element) -> tuple[float, float]:
    """Estimate the widths of a cell's longest word and of its whole text."""
    text = ""
    for piece in cell.findall(nodes.Text):
        if isinstance(piece.parent, nodes.math):
            symbols = re.sub(r"\\(text|math|operatorname|big|Big)[a-z]*|[{}_^ ]", "", piece)
            symbols = re.sub(r"\\[a-zA-Z]+", "xx", symbols)
            text += re.sub(r"[=+<>-]", "xx ", symbols) + "x"
        else:
            text += piece
    bold = isinstance(cell.parent.parent, nodes.thead) or cell.next_node(nodes.strong)
    letter = (CODE_LETTER if cell.next_node(nodes.literal) else LETTER) * (1.12 if bold else 1)

    def width(words: str) -> float:
        return letter * (len(words) + 0.6 * len(re.findall(r"[A-Zmw%±−+]", words))) + 0.2

    return max(map(width, text.split()), default=0), width(text)


def _row(
    cells: list[nodes.entry],
    widths: list[float],
    render: Callable[[nodes.Element], str],
    head: bool,
) -> str:
    texts, column = [], 0
    for cell in cells:
        text, span = (r"\bfseries " if head else "") + render(cell), _span(cell)
        if span > 1:
            text = rf"\kcremark{{{text}}}" if span == len(widths) and not head else text
            width = sum(widths[column : column + span]) + GAP * (span - 1)
            align = ALIGN["c" if head else "l"] + r"\arraybackslash"
            text = rf"\multicolumn{{{span}}}{{>{{{align}}}p{{{width:.2f}em}}}}{{{text}}}"
        texts.append(text)
        column += span
    return " & ".join(texts) + " \\tabularnewline\n"


def _span(cell: nodes.entry) -> int:
    return 1 + cell.get("morecols", 0)


def _alignment(cells: list[nodes.entry]) -> str:
    classes = cells[-1]["classes"] if cells else []
    return "r" if "text-right" in classes else "c" if "text-center" in classes else "l"
