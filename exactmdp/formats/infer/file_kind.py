"""The format of a file without a known extension."""

import re

from exactmdp.formats.infer.aliases import COLUMN
from exactmdp.model.validate.vocabulary import folded


def kind_of_text(text: str, is_plain: bool) -> str | None:
    """Return the extension that the first lines suggest. Unless `is_plain` text, only JSON counts.

    Other tools' formats are numbers between spaces too, so such a table needs a header.
    """
    stripped = (line.strip() for line in text[:65536].splitlines())
    lines = [line for line in stripped if line and not line.startswith("#")][:10] or ["{"]
    if lines[0].startswith(("{", "[")):
        return ".json"
    if not is_plain:
        return None
    if next((x for x in lines if not x.startswith("//")), "").startswith("@type:"):
        return ".drn"
    if all(re.search(x, text, re.MULTILINE) for x in (r"^values *: *(reward|cost)", r"^T *:")):
        return ".mdp"
    if lines[0].startswith(("//", "/*")):
        return ".json"
    if re.match(r"---|%YAML|- |[^,;\t]*:(\s|$)", lines[0]):
        return ".yaml"
    words = (re.split(r'[\s,;|"]+', line) for line in lines)
    has_header = any(len({folded(x) for x in line if COLUMN.role(x)}) > 1 for line in words)
    first = text[:4096].lstrip().partition("\n")[0].lstrip("#").split()  # as numpy.savetxt heads it
    has_header = has_header or (len(first) > 1 and all(map(COLUMN.role, first)))
    return ".csv" if has_header or re.search(r"[,;|\t]", lines[0]) else None
