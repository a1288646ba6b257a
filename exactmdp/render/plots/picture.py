"""The figure that `plot` returns."""

import re
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

_DPI = 200
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_TAG = re.compile(rb"<(?!!)[^>]*>")
_RANDOM_ID = re.compile(rb'(?:(?<=id=")|(?<=#))(?:[a-zA-Z]|image|C\w+_)[0-9a-f]{10}(?=["\)])')


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook without pyplot."""

    def encode(self, extension: str, dpi: float = _DPI) -> bytes:
        """Return the figure as an "svg", "png" or "pdf" file with no date and nothing random."""
        stream = BytesIO()
        self.savefig(stream, format=extension, dpi=dpi, metadata=_UNDATED[extension])
        return _numbered(stream.getvalue()) if extension == "svg" else stream.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.encode("png", 192), {"width": round(self.get_figwidth() * 96)}


def _numbered(svg: bytes) -> bytes:
    """Replace matplotlib's random ids, which otherwise only a global setting fixes."""
    names: dict[bytes, bytes] = {}

    def name(found: re.Match[bytes]) -> bytes:
        return names.setdefault(found[0], b"n%d" % len(names))

    return _TAG.sub(lambda tag: _RANDOM_ID.sub(name, tag[0]), svg)
