"""What a file holds before it has a meaning: mappings, lists, text, arrays, or a `CsvText`."""

from typing import Any, NamedTuple


class CsvText(NamedTuple):
    """The text of a CSV or TSV file, whose columns depend on what it is read as."""

    text: str
    marked: bool = False
    """Whether the file starts with a byte-order mark."""


def is_records(document: Any) -> bool:
    """Tell whether a value is a list of mappings."""
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict)


def is_table(document: Any) -> bool:
    """Tell whether a document has rows with named columns."""
    return isinstance(document, CsvText) or is_records(document)
