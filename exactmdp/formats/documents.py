"""What a file holds before it has a meaning: mappings, lists, text, arrays, or a `CsvText`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from exactmdp.formats.options import Options
    from exactmdp.formats.parts import ModelParts
    from exactmdp.model import Kernel


class Anchored(dict[str, Any]):
    """A mapping at the place where YAML gives it an anchor."""

    is_reused = False


TEMPLATE = re.compile(r"(defaults|templates?|anchors)|[._]+[^\W\d_].*", re.IGNORECASE)
"""The usual names of a key that only holds what other keys share."""


def reused_anchors(table: Any) -> set[str]:
    """Return the keys whose values YAML merges or repeats elsewhere."""
    entries = table.items() if isinstance(table, dict) else ()
    return {key for key, x in entries if isinstance(x, Anchored) and x.is_reused}


class CsvText(NamedTuple):
    """The text of a CSV or TSV file, whose columns depend on what it is read as."""

    text: str
    marked: bool = False
    """Whether the file starts with a byte-order mark."""


class CheckerModel(ABC):
    """A model checker's file, whose states and choices depend on constants and on repairs."""

    @abstractmethod
    def parts(self, options: "Options") -> "ModelParts":
        """Build the model under the options `set`, `snap` and `normalize`."""


class IndexedReward(ABC):
    """A model checker's reward file, which numbers the states and choices of some model."""

    @abstractmethod
    def labelled(
        self, kernels: "Sequence[Kernel]", options: "Options", remarks: list[str]
    ) -> dict[str, Any]:
        """Return the reward by the labels of aligned models, and add any notes to `remarks`."""


def is_result(document: Any) -> bool:
    """Tell whether a document is what a command prints as JSON."""
    return isinstance(document, dict) and {"states", "discount", "notes"} <= document.keys()


def is_records(document: Any) -> bool:
    """Tell whether a value is a list of mappings."""
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict)


def is_table(document: Any) -> bool:
    """Tell whether a document has rows with named columns."""
    return isinstance(document, CsvText) or is_records(document)
