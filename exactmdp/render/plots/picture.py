"""The figure that `plot` returns."""

from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

_DPI = 200
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook without pyplot."""

    def encode(self, extension: str, dpi: float = _DPI) -> bytes:
        """Return the figure as an "svg", "png" or "pdf" file with no date and nothing random."""
        stream = BytesIO()
        with rc_context({"svg.hashsalt": "exactmdp"}):
            self.savefig(stream, format=extension, dpi=dpi, metadata=_UNDATED[extension])
        return stream.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.encode("png", 192), {"width": round(self.get_figwidth() * 96)}
