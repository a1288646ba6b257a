"""Labels and numbers as short text that the font can set."""

import math
import re
from collections import Counter
from collections.abc import Container, Sequence
from fractions import Fraction
from itertools import takewhile

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from exactmdp.algebra.numbers import Number, decimal_text, number_text
from exactmdp.model import Kernel
from exactmdp.model.space import Space
from exactmdp.render.blocks import visible

ABOUT = "\N{ALMOST EQUAL TO}"
DOTS = "\N{HORIZONTAL ELLIPSIS}"
GAMMA = "\N{GREEK SMALL LETTER GAMMA}"
MINUS = "\N{MINUS SIGN}"
STAR = "\N{BLACK STAR}"

HINTING = 1.04  # fitting letters to pixels widens a line by up to this much
_KEYS = "\u25a0-\u2605"  # the triangles, circles and stars that captions explain
_BREAK = re.compile(rf"(?<![={ABOUT}{_KEYS}]) (?![={ABOUT}]|[^()]{{0,30}}\))")


class PlainText(Text):
    """One line that starts at its position, on its baseline, and is never read as mathtext.

    Skipping matplotlib's layout halves the cost of a table (benchmarks/pictures.py).
    """

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        x, y = self.get_transform().transform(self.get_position())
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        pen = renderer.new_gc()
        pen.set_foreground(self.get_color())
        if box := self.get_clip_box():
            pen.set_clip_rectangle(box)
        font, angle = self.get_fontproperties(), self.get_rotation()
        renderer.draw_text(pen, x, y, self.get_text(), font, angle)
        pen.restore()


class Lettering:
    """The user's matplotlib font, backed by the one that matplotlib ships, and its widths."""

    def __init__(self) -> None:
        families = [*matplotlib.rcParams["font.family"], "DejaVu Sans"]
        self.families = list({self._font(name, False).fname: name for name in families}.values())
        self._advances: dict[tuple[str, bool], float | None] = {}

    def _font(self, family: str, bold: bool) -> FT2Font:
        weight = "bold" if bold else "normal"
        return get_font(findfont(FontProperties(family=[family], weight=weight)))

    def _advance(self, character: str, bold: bool) -> float | None:
        """Return a character's width in ems, or None if no font has it."""
        if (character, bold) not in self._advances:
            fonts = (self._font(family, bold) for family in self.families)
            font = next((font for font in fonts if font.get_char_index(ord(character))), None)
            advance = None
            if font is not None:
                font.set_size(100, 72)
                advance = font.load_char(ord(character)).linearHoriAdvance / 65536 / 100
            self._advances[character, bold] = advance
        return self._advances[character, bold]

    def spelled(self, text: str, bold: bool = False) -> str:
        """Spell out what would be invisible, or an empty box."""
        return "".join(
            f"[U+{ord(c):04X}]" if self._advance(c, bold) is None else c for c in visible(text)
        )

    def width(self, text: str, size: float, bold: bool = False) -> float:
        """Return the width in points of one line, once it is spelled."""
        return HINTING * size * sum(self._advance(c, bold) or 0 for c in self.spelled(text, bold))

    def line(
        self, at: tuple[float, float], text: str, size: float, colour: str, bold: bool, angle: int
    ) -> PlainText:
        font = FontProperties(family=self.families, weight="bold" if bold else "normal", size=size)
        line = PlainText(*at, self.spelled(text, bold), color=colour, rotation=angle, usetex=False)
        line.set_rotation_mode("anchor")
        line.set_parse_math(False)
        line.set_fontproperties(font)
        return line

    def wrapped(self, text: str, width: float, size: float, bold: bool = False) -> list[str]:
        """Break a text at its spaces, but not inside a short formula."""
        lines, used = list[str](), math.inf
        for word in _BREAK.split(text):
            used += self.width(f" {word}", size, bold)
            if used <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
                used = self.width(word, size, bold)
        return lines


def clipped(label: str, limit: int) -> str:
    """Cut the middle out of a long label: similar labels tend to differ at one end.

    >>> clipped("waiting_room_number_12", 12).split(DOTS)
    ['waitin', 'er_12']
    """
    text = visible(label if len(label) <= 4 * limit else label[:limit] + label[-limit:])
    if len(text) <= limit:
        return text
    return text[: limit // 2] + DOTS + text[len(text) - (limit - 1) // 2 :]


def names(labels: Sequence[str], limit: int) -> list[str]:
    """Clip distinct labels so that they stay distinct: by dropping what all share, or by number."""
    short = [clipped(label, limit) for label in labels]
    if len(set(short)) < len(short):
        head = max(0, _shared(labels) - 3)
        tail = max(0, _shared([label[head:][::-1] for label in labels]) - 3)
        before, after = DOTS if head else "", DOTS if tail else ""
        short = [clipped(before + x[head : len(x) - tail] + after, limit) for x in labels]
    uses = Counter(short)
    return [text if uses[text] == 1 else f"{text} #{k}" for k, text in enumerate(short, 1)]


def _shared(texts: Sequence[str]) -> int:
    """Return the length of the start that all the texts have in common."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*texts))))


def short_space(kernel: Kernel) -> Space:
    """Return the kernel's states and actions under the names that every picture gives them."""
    return kernel.derived(_shortened)


def _shortened(kernel: Kernel) -> Space:
    space, offered = kernel.space, dict.fromkeys(kernel.space.actions)
    every = list(dict.fromkeys(a for actions in offered for a in actions))
    name = dict(zip(every, names(every, 14)))
    short = {actions: tuple(name[a] for a in actions) for actions in offered}
    return Space(tuple(names(space.states, 16)), tuple(short[at] for at in space.actions))


def chosen_names(kernel: Kernel, state: int, chosen: Container[str]) -> tuple[str, ...]:
    """Return the short names of some of a state's actions, in the model's order."""
    pairs = zip(kernel.space.actions[state], short_space(kernel).actions[state])
    return tuple(name for action, name in pairs if action in chosen)


def numeral(value: Number, limit: int = 9, digits: int = 3) -> str:
    """Write a number exactly if that is short, and otherwise rounded and marked as such.

    >>> numeral(Fraction(13, 20)), numeral(Fraction(1, 10**60)), numeral(Fraction(2, 3), 2)[1:]
    ('13/20', '1e\N{MINUS SIGN}60', '0.667')
    """
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    text = number_text(value) if bits < 4 * limit else ""
    if not text or len(text) > limit or value.denominator > 20:
        rounded = decimal_text(value, digits)
        if Fraction(rounded) == value:
            text = rounded
        elif not text or len(text) > limit:
            text = ABOUT + rounded
    return text.replace("e+", "e").replace("-", MINUS)


def equation(name: str, value: Number) -> str:
    """Write "name = value", with the sign for "about" if the value is rounded."""
    text = numeral(value, 15, 6)
    return f"{name} {ABOUT} {text[1:]}" if text[0] == ABOUT else f"{name} = {text}"
