"""Titles and labels in ROOT's markup (TLatex), such as "p_{T}(#mu)". All other text stays text."""

from __future__ import annotations

import ctypes
import importlib
import re
from collections.abc import Iterator

from .. import _c as c

# A group in braces, with groups inside it to a depth that titles do not reach.
_GROUP = r"\{[^{}]*\}"
for _ in range(5):
    _GROUP = rf"\{{(?:[^{{}}]|{_GROUP})*\}}"
_PIECE = re.compile(
    rf"(?P<command>#[a-z]+)(?:\[[^][]*\])?(?P<first>{_GROUP})(?P<second>{_GROUP})?"
    rf"|(?:\{{\}})?(?P<script>[_^])(?P<inside>{_GROUP})"
    r"|#(?P<word>[A-Za-z]+8?)"
    r"|[A-Za-z0-9]+|.",
    re.DOTALL,
)
# The commands that mathtext has too. Others, such as fonts and colours, leave only their argument.
_FORMS = {f"#{name}": rf"\{name}{{%s}}" for name in ("sqrt", "bar", "hat", "tilde", "dot", "vec")}
_FORMS |= {"#it": r"\mathit{%s}", "#bf": r"\mathbf{%s}", "#frac": r"\frac{%s}{%s}"}
_FORMS |= {"#splitline": r"\genfrac{}{}{0}{0}{%s}{%s}"}
_DOLLAR = re.compile(r"(?<!\\)\$")
_IN_MATH = str.maketrans({" ": r"\ ", "\\": r"\backslash ", **{s: f"\\{s}" for s in "#$%_{}"}})


def plain(text: str) -> str:
    """The text in plain Unicode, as print(h) shows it."""
    result = ctypes.create_string_buffer(c.HIST_PLAIN_SIZE)
    c.hist_plain_text(text.encode(errors="replace"), result, len(result))
    return result.value.decode(errors="ignore")


def scripts(text: str) -> Iterator[tuple[str, str]]:
    """Pieces of plain text, each paired with "_" for a subscript, "^" for a superscript, or ""."""
    start, text = 0, text[: c.HIST_PLAIN_SIZE]
    for piece in _PIECE.finditer(text):
        if piece["script"]:
            yield "", plain(text[start : piece.start()])
            yield piece["script"], plain(piece["inside"][1:-1])
            start = piece.end()
    yield "", plain(text[start:])


def _is_valid(text: str) -> bool:
    try:
        importlib.import_module("matplotlib.mathtext").MathTextParser("path").parse(text)
    except (ValueError, RecursionError):
        return False
    return True


def _symbol(word: str) -> str:
    """For "DeltaR", the mathtext of its symbol and of the letters after that."""
    shown = plain(f"#{word}")
    name = word.removesuffix(shown[1:])
    if name not in ("circ", "left", "right") and _is_valid(rf"$\{name}$"):
        return rf"\{name} {shown[1:]}"
    return shown


def _math(piece: re.Match[str]) -> str:
    if piece["script"]:
        return f"{piece['script']}{{{_all_math(piece['inside'][1:-1])}}}"
    shown = plain(piece[0])
    if piece["word"] and shown != piece[0]:
        return _symbol(piece["word"])
    if piece["command"]:
        arguments = tuple(
            _all_math(group[1:-1]) for group in piece.group("first", "second") if group
        )
        form = _FORMS.get(piece["command"], "")
        if form.count("%s") == len(arguments):
            return form % arguments
        if shown == plain(piece["first"][1:-1]):
            return arguments[0]
    return shown.translate(_IN_MATH)


def _all_math(text: str) -> str:
    return "".join(map(_math, _PIECE.finditer(text)))


def _translated(text: str) -> str:
    """Only the markup, and what carries a script, is set as mathematics."""
    pieces = list(_PIECE.finditer(text))
    result, math = "", ""
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        if (following and following["script"]) or plain(piece[0]) != piece[0]:
            math += _math(piece)
        else:
            result += (rf"$\mathrm{{{math}}}$" if math else "") + piece[0].replace("$", r"\$")
            math = ""
    return result + (rf"$\mathrm{{{math}}}$" if math else "")


def mathtext(text: str) -> str:
    """For Matplotlib. Its own "$...$" is kept if it is valid, and else shown as it was typed."""
    fallback = text
    if len(_DOLLAR.findall(text)) < 2 and len(text.encode()) < c.HIST_PLAIN_SIZE:
        fallback = plain(text)
        text = text if fallback == text else _translated(text)
    if len(_DOLLAR.findall(text)) < 2 or all(map(_is_valid, text.split("\n"))):
        return text
    return _DOLLAR.sub(r"\\$", fallback)
