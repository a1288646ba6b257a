"""The files that belong to a .tra file, which are found by their names, and the .sta file."""

import os
import re
from collections.abc import Iterable
from itertools import count, takewhile
from typing import NamedTuple

from exactmdp.errors import InputError, quoted
from exactmdp.formats.files import Source, decompressed, errors_in, read_bytes, without_compression
from exactmdp.formats.model_checkers.lines import at_line, lines_of, read_index
from exactmdp.formats.model_checkers.listing import valuation_names
from exactmdp.formats.model_checkers.model_types import INVENTED_STATES
from exactmdp.model.validate.limits import MAX_STATES, require_at_most

# PRISM numbers the files of several structures. Storm's users put a name between dots.
_AFTER_STEM = re.compile(r"(?:\.sta|(\d*)\.[st]rew|(?:\.([^.]+))?\.(?:state|trans)\.rew)$", re.I)
_REWARD = re.compile(r"(\.[st]rew|(\.state|\.trans)?\.rew)$", re.I)
_LOOSE = re.compile(r"([_-](states?|trans[a-z]*))?\.([^.]+\.)*\w*rew\w*", re.I)
_MODEL = re.compile(r"\.(tra|prism|nm|pm|jani|drn|umb)$", re.I)
_PACKED = re.compile(r"(\.(tar|t?[bglx]z(ip)?\d?|lzma|lzo|zstd?|zip|7z|z|br|rar|txt))+$", re.I)


class Companion(NamedTuple):
    """A file beside a .tra file."""

    path: str
    extension: str
    tag: str
    """What the file's name adds to tell one reward structure from another."""
    is_apart: bool = False
    """Whether its name leaves open which reward it belongs to, so that it is one by itself."""


def companions(path: Source) -> tuple[list[Companion], list[str]]:
    """Return the files of states and rewards of a .tra file, and the names of any left unread."""
    folder, own = os.path.split(path)
    names = _plain_names(folder)
    stems, stem = _models(names), os.path.splitext(without_compression(own))[0]
    _refuse_unread(folder, names, stem, stems)
    found = []
    for plain, name in names.items():
        if (match := _match(plain, stem)) and _owner(plain, stems) == stem:
            extension = os.path.splitext(plain)[1].lower()
            tag = match[1] or match[2] or ""
            found.append(Companion(os.path.join(folder, name), extension, tag))
    # PRISM counts from 1, so a number after a gap is part of some other name.
    numbers = {x.tag for x in found if x.extension != ".rew"}
    counted = {"", *takewhile(numbers.__contains__, map(str, count(1)))}
    read = [x for x in found if x.extension == ".rew" or x.tag in counted]
    taken = {os.path.basename(x.path) for x in read}
    akin = (x for x in names if _prefix(x, stems) == stem or _is_loose(x, stem))
    longer = tuple(f"{x}." for x in stems if x.startswith(f"{stem}."))
    strays = sorted(
        names[x]
        for x in akin
        if (_REWARD.search(x) or _is_loose(x, stem))
        and names[x] not in taken
        and _owner(x, stems) in (stem, None)
        and not x.startswith(longer)
    )
    if any(x.extension != ".sta" for x in read):
        for name in strays:
            if not _REWARD.search(plain := without_compression(name)):
                raise InputError(
                    f"{name} could be a part of this model's rewards. If it is, give it the "
                    "extension .srew, .trew, .state.rew or .trans.rew. If not, rename it."
                )
            extension = os.path.splitext(plain)[1].lower()
            read.append(Companion(os.path.join(folder, name), extension, plain, is_apart=True))
        strays = []
    for file in read:
        for twin in {f"{file.path}.gz", f"{file.path}.xz"}:
            if os.path.exists(twin):
                raise InputError(f"{file.path} and {twin} could differ. Move one of them away.")
    read.sort(key=lambda x: (x.is_apart, int(x.tag) if x.tag.isdecimal() else 0, x.tag, x.path))
    return read, strays


def _refuse_unread(folder: str, names: dict[str, str], stem: str, stems: set[str]) -> None:
    for plain, name in names.items():
        if (inner := _PACKED.sub("", plain)).lower() == f"{stem.lower()}.chlab":
            raise InputError(
                f"{name} labels the choices, but is not read. End each line of the .tra file with "
                "its label, or let the choices go by their numbers. Then move that file away."
            )
        near = re.fullmatch(rf"{re.escape(stem)}(?:\.tra)?\.(sta|lab)", plain, re.I)
        if near and _prefix(plain, stems) == stem:
            if near[1].lower() == "lab":
                _refuse_invented(os.path.join(folder, name))
            elif not any(_match(x, stem) for x in names if x.lower().endswith(".sta")):
                raise InputError(
                    f"{name} could name this model's states. Rename it to {stem}.sta, or move it "
                    "away."
                )
        if inner != plain and _owner(inner, stems) == stem:
            raise InputError(
                f"{name} could belong to this model, but is not read. Unpack or rename it to "
                f"{inner}, or move it away."
            )


def _refuse_invented(path: str) -> None:
    """Refuse a .lab file, in either dialect, that marks a state whose transitions Storm made up."""
    with errors_in(path):
        text = decompressed(path, read_bytes(path)).decode(errors="replace")
    numbered = dict(re.findall(r'(\d+)\s*=\s*"([^"]*)"', text))
    lists = re.findall(r"(?m)^[ \t]*\d+[: \t](.*)", text)
    if marks := INVENTED_STATES & {numbered.get(x, x) for line in lists for x in line.split()}:
        raise InputError(
            f"{path} labels some states {quoted(min(marks))}, so their transitions are not the "
            "program's. Export the whole model or, if the label is your own, rename it."
        )


def tag_of(path: Source) -> str:
    """Return what a reward file's name adds to its model's: "cost" in "m.cost.trew".

    With no model beside the file, that is its whole name.
    """
    folder, own = os.path.split(path)
    names, plain = _plain_names(folder), without_compression(own)
    stem = _prefix(plain, _models(names))
    return _REWARD.sub("", plain[len(stem) :]).lstrip("._-")


def _prefix(name: str, stems: Iterable[str]) -> str:
    """Return the longest stem that a name starts with in any case, and that no letter follows."""
    starts = (x for x in stems if name.lower().startswith(x.lower()))
    fitting = (x for x in starts if not name[len(x) :][:1].isalpha())
    return max(fitting, key=lambda x: (len(x), name.startswith(x), x), default="")


def namesake(path: Source, extension: str) -> str | None:
    """Return the .tra or .sta file after which a reward file is named, if there is one."""
    folder, own = os.path.split(path)
    names, plain = _plain_names(folder), without_compression(own)
    wanted = {x[: -len(extension)]: y for x, y in names.items() if x.lower().endswith(extension)}
    stems = {*wanted, *_models(x for x in names if not x.lower().endswith(".tra"))}
    loose = (x for x in stems if _is_loose(plain, x))
    stem = _owner(plain, stems) or max(loose, key=len, default=None)
    return os.path.join(folder, wanted[stem]) if stem in wanted else None


def extends_name(path: Source, model: str) -> bool:
    """Tell whether a file's name could be another model's: "m2.trew" or "m.b.trew" by "m.tra"."""
    own, other = (without_compression(os.path.basename(x)) for x in (path, model))
    stem = other[: -len(".tra")]
    return own[len(stem)].isdecimal() or not (_match(own, stem) or own.rpartition(".")[0] == stem)


def _models(names: Iterable[str]) -> set[str]:
    """Return the stems of those files that hold a model."""
    return {os.path.splitext(x)[0] for x in names if _MODEL.search(x)}


def _plain_names(folder: str) -> dict[str, str]:
    """Return a folder's files by their names without .gz or .xz. A plain file comes first."""
    try:
        names = sorted(os.listdir(folder or "."), reverse=True)
    except OSError as error:
        raise InputError(f"cannot look for the files beside it: {error.strerror}.") from None
    return {without_compression(name): name for name in names}


def _is_loose(name: str, stem: str) -> bool:
    """Tell whether a name looks like that of a model's rewards, as "m.time.rew" does."""
    return name.startswith(stem) and _LOOSE.fullmatch(name, len(stem)) is not None


def _match(name: str, stem: str) -> re.Match[str] | None:
    return _AFTER_STEM.fullmatch(name, len(stem)) if name.startswith(stem) else None


def _owner(name: str, stems: Iterable[str]) -> str | None:
    """Return the stem of a file's model: "m1.srew" is that of "m1.tra" before "m.tra"."""
    return max((stem for stem in stems if _match(name, stem)), key=len, default=None)


def state_names(data: bytes) -> list[str]:
    """Read a .sta file: "(x,y)", and then a line such as "0:(1,true)" for each state."""
    stripped = enumerate(("".join(x.partition("#")[0].split()) for x in lines_of(data)), 1)
    (number, header), *lines = [(i, line) for i, line in stripped if line] or [(1, "")]
    variables = header[1:-1].split(",")
    if not re.fullmatch(r"\([^():]+\)", header) or len(set(variables)) < len(variables):
        raise at_line(number, f'expected variables such as "(x,y)", found {quoted(header)}.')
    size = len(lines)
    require_at_most(size, MAX_STATES, "states")
    found: dict[int, list[str]] = {}
    for number, line in lines:
        index, _, rest = line.partition(":(")
        values = rest[:-1].split(",")
        if not rest.endswith(")") or len(values) != len(variables):
            raise at_line(
                number,
                f'expected a state and {len(variables)} values, as in "0:(1,2)", found '
                f"{quoted(line)}.",
            )
        if (s := read_index(index, size, "state", number)) in found:
            raise at_line(number, f"state {s} is listed twice.")
        found[s] = values
    names = valuation_names(dict(zip(variables, zip(*map(found.__getitem__, range(size))))))
    if len(set(names)) < size:
        raise InputError("two states have the same values, so these cannot name them.")
    return names
