"""Text with maths in it, as HTML. Whatever is not maths is escaped, and stays text."""

import re
import warnings
from typing import TYPE_CHECKING
from unicodedata import normalize

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from .formulas import Piece

# As in Pandoc, inline maths hugs its dollar signs, so "$5 or $10" is plain text.
_MATHS = re.compile(
    r"(?<!\\)\$\$(?P<display>.+?)\$\$|(?<!\\)\$(?P<inline>[^\s$](?:[^$]*?[^\s$\\])?)\$(?![0-9])",
    re.DOTALL,
)
_CLINGING = re.compile(r"[.,;:!?)’”]+|-\w+")


def plain(text: object) -> Markup:
    """Escaped text. Few fonts have subscript letters or place a macron well, so the page does."""
    html = str(escape(text)).replace("Ē", "E\u0304")
    html = re.sub("(\\w)[\u0304\u0305]", r'<span class="bar">\1</span>', html)
    html = re.sub(r"(?<=\b[α-ω])_([a-z0-9])\b", r"<sub>\1</sub>", html)
    return Markup(re.sub("[ₐ-ₜᵢⱼ]+", lambda low: f"<sub>{normalize('NFKD', low[0])}</sub>", html))


def _words(text: str) -> Markup:
    html = str(plain(re.sub(r"(?<=\w)'(?=s\b)", "’", text).replace(r"\$", "$")))
    return Markup(re.sub(r"(``?)([^`]+)\1", r"<code>\2</code>", html))


class Typesetter:
    """Typesets the text of one page, whose formulas all share the outlines in `glyphs`."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def line(self, text: str) -> Markup:
        """One paragraph. A formula that will not parse shows as its source."""
        parts, done = [], 0
        for found in _MATHS.finditer(text):
            parts.append(_words(text[done : found.start()]))
            # Punctuation must not start the next line.
            tail = _CLINGING.match(text, found.end())
            parts.append(self._formula(found, tail[0] if tail else ""))
            done = (tail or found).end()
        return Markup().join([*parts, _words(text[done:])])

    def paragraphs(self, text: str) -> Markup:
        blocks = [block for block in re.split(r"\n\s*\n", text) if block.strip()]
        return Markup().join(Markup("<p>{}</p>").format(self.line(block)) for block in blocks)

    def glyphs(self) -> Markup:
        """The outlines used so far. The page needs them once, anywhere."""
        paths = "".join(f'<path id="{name}" d="{d}"/>' for d, name in self._names.items())
        return Markup(f'<svg class="glyphs" aria-hidden="true"><defs>{paths}</defs></svg>')

    def _formula(self, found: re.Match[str], tail: str) -> Markup:
        # A page without maths does not wait for the font, which ziamath loads by a deprecated call.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            from .formulas import lay_out

        latex, inline = found["inline"] or found["display"], bool(found["inline"])
        formula = lay_out(latex, inline)
        if formula is None or not formula.pieces:
            return Markup('<code class="unparsed">{}</code>{}').format(found[0], tail)
        *first, last = (self._piece(piece) for piece in formula.pieces)
        ending = Markup('<span class="clinging">{}{}</span>').format(last, tail) if tail else last
        return Markup(
            '<span class="{}" role="math" aria-label="{}" data-text="{}">{}</span>'
        ).format(
            "inline" if inline else "display",
            " ".join(latex.split()),
            formula.text,
            Markup().join([*first, ending]),
        )

    def _piece(self, piece: "Piece") -> Markup:
        from .formulas import EM

        marks = [
            f'<use href="#{self._name(d)}" x="{x}"' + (f' y="{y}"/>' if y else "/>")
            for d, x, y in piece.glyphs
            if d
        ]
        marks += [f'<path d="M{x} {y}h{w}v{h}h{-w}z"/>' for x, y, w, h in piece.bars]
        box = f"{piece.left} {-piece.ascent} {piece.width} {piece.ascent + piece.descent}"
        style = f"width:{piece.width / EM}em;vertical-align:{-piece.descent / EM}em"
        return Markup(f'<svg viewBox="{box}" style="{style}">{"".join(marks)}</svg>')

    def _name(self, outline: str) -> str:
        return self._names.setdefault(outline, f":{len(self._names)}")
