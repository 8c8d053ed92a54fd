"""Markdown tables, and their places in docs/performance.md."""

import re
from collections.abc import Iterable, Sequence

from .setup import ROOT

PAGE = ROOT / "docs/performance.md"

Row = Sequence[str | float | None]


def table(labels: Sequence[str], figures: Sequence[str], rows: Iterable[Row]) -> str:
    """The columns of `labels` come first. Those of `figures` are aligned right, and their numbers rounded."""

    def line(row: Row) -> str:
        texts = ("" if value is None else value if isinstance(value, str) else f"{value:,.0f}" for value in row)
        return "|" + "".join(f" {text} |" if text else " |" for text in texts)

    rule = "|" + "---|" * len(labels) + "--:|" * len(figures)
    return "\n".join([line([*labels, *figures]), rule, *map(line, rows)])


def replace(name: str, tables: str) -> bool:
    """Puts `tables` between the page's two comments for the measure `name`, and says whether it has them."""
    text = PAGE.read_text("utf-8")
    place = re.search(rf"<!-- measure\.py {name} -->\n(.*?)<!-- end -->", text, re.DOTALL)
    if place:
        PAGE.write_text(f"{text[: place.start(1)]}\n{tables}\n\n{text[place.end(1) :]}", "utf-8")
    return place is not None
