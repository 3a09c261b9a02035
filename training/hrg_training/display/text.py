"""Tables as Markdown, LaTeX and CSV. Users' names stay text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hrg_training.display.page import Section, Table

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").lower()
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*`"},  # after \\, or in a ligature
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    **{letter: rf"$\{name}$" for letter, name in _GREEK.items()},  # pdflatex reads none as text
}
_ROWS_IN_A_FLOAT = 36


def markdown(sections: Sequence[Section]) -> str:
    """The sections' tables, under their titles."""

    def escaped(text: object) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", str(text))

    lines = []
    for section in sections:
        lines += [f"### {escaped(section.title)}", ""]
        for table in tables_in(section):
            rule = ["---" if i < table.labels else "---:" for i in range(len(table.header))]
            rows = [table.header, rule, *table.rows]
            lines += [escaped(table.caption), ""]
            lines += [*(f"| {' | '.join(map(escaped, row))} |" for row in rows), ""]
    return "\n".join(lines)


def latex(sections: Sequence[Section]) -> str:
    """The sections' tables, a float each. One that is too long for a page goes on in another."""
    lines = ["% Needs the packages booktabs and graphicx."]
    for section in sections:
        for table in tables_in(section):
            for start in range(0, max(1, len(table.rows)), _ROWS_IN_A_FLOAT):
                caption = f"{section.title}. {table.caption}"
                caption = f"{section.title}, continued." if start else caption
                rows = table.rows[start : start + _ROWS_IN_A_FLOAT]
                lines += _float(replace(table, rows=rows, caption=caption))
    return "\n".join([*lines, ""])


def _float(table: Table) -> list[str]:
    """The lines of a table that shrinks to the width of the text, if it is wider."""

    def escaped(text: object) -> str:
        return re.sub("-(?=-)", "-{}", printable(str(text)).translate(str.maketrans(_LATEX)))

    header, *rows = (" & ".join(map(escaped, r)) + r" \\" for r in [table.header, *table.rows])
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    return [
        *("", r"\begin{table}", r"\centering", rf"\caption{{{escaped(table.caption)}}}"),
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows),
        *(r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
    ]


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """The rows as CSV. `None` is empty, and text that a spreadsheet would run starts with `'`."""

    def inert(cell: object) -> object:
        text = str(cell).lstrip() if isinstance(cell, str | Path) else ""
        return f"'{cell}" if text.startswith(("=", "+", "-", "@")) else cell

    csv.writer(buffer := io.StringIO()).writerows(map(inert, row) for row in rows)
    return buffer.getvalue()


def printable(text: str) -> str:
    """The text with its control characters spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def tables_in(section: Section) -> Iterator[Table]:
    return (block for block in section.blocks if isinstance(block, Table))
