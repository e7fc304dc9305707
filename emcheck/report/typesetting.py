"""Text with maths in it, as HTML. Whatever is not maths is escaped, and stays text."""

import re
import warnings
from unicodedata import normalize

from markupsafe import Markup, escape

lazy from .formulas import EM, Piece, lay_out

_CODE = r"(?P<ticks>``?)(?P<code>[^`]+)(?P=ticks)"
_DISPLAY = r"(?<!\\)\$\$(?P<display>.+?)\$\$"
# As in Pandoc, inline maths hugs its dollar signs, so "$5 or $10" is plain text.
_INLINE = r"(?<!\\)\$(?P<inline>[^\s$`](?:[^$`]*?[^\s$\\`])?)\$(?![0-9])"
_SPANS = re.compile(f"{_CODE}|{_DISPLAY}|{_INLINE}", re.DOTALL)
_CLINGING = re.compile(r"[.,;:!?)’”]+|-\w+")


def copied(text: str) -> Markup:
    """Text that is not seen, but is copied and searched in place of what is only drawn."""
    return Markup('<span class="copied">{}</span>').format(text)


def plain(text: object) -> Markup:
    """Escaped text. Few fonts have subscript letters or place a macron well, so the page does."""
    html = str(escape(text)).replace("Ē", "E\u0304")
    html = re.sub(
        "(\\w)[\u0304\u0305]", r'<span class="bar">\1</span>' + str(copied("\u0304")), html
    )
    lower = f"{copied('_')}<sub>{{}}</sub>"
    html = re.sub(r"(?<=\b[α-ω])_([a-z0-9])\b", lambda low: lower.format(low[1]), html)
    return Markup(re.sub("[ₐ-ₜᵢⱼ]+", lambda low: lower.format(normalize("NFKD", low[0])), html))


def _words(text: str) -> Markup:
    return plain(re.sub(r"(?<=\w)'(?=s\b)", "’", text).replace(r"\$", "$"))


class Typesetter:
    """Typesets the text of one page, whose formulas all share the outlines in `glyphs`."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def line(self, text: str) -> Markup:
        """One paragraph. A formula that will not parse shows as its source."""
        parts, done = [], 0
        for found in _SPANS.finditer(text):
            parts.append(_words(text[done : found.start()]))
            done = found.end()
            if found["code"]:
                parts.append(Markup("<code>{}</code>").format(found["code"]))
                continue
            # Punctuation must not start the next line.
            tail = clinging[0] if (clinging := _CLINGING.match(text, done)) else ""
            parts.append(self._formula(found, tail))
            done += len(tail)
        return Markup().join([*parts, _words(text[done:])])

    def paragraphs(self, text: str) -> Markup:
        blocks = [block for block in re.split(r"\n\s*\n", text) if block.strip()]
        return Markup().join(Markup("<p>{}</p>").format(self.line(block)) for block in blocks)

    def glyphs(self) -> Markup:
        """The outlines used so far. The page needs them once, anywhere."""
        paths = "".join(f'<path id="{name}" d="{d}"/>' for d, name in self._names.items())
        return Markup(f'<svg class="glyphs" aria-hidden="true"><defs>{paths}</defs></svg>')

    def _formula(self, found: re.Match[str], tail: str) -> Markup:
        latex, inline = found["inline"] or found["display"], bool(found["inline"])
        # The first formula makes ziamath load its font, by a deprecated call.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            formula = lay_out(latex, inline)
        if formula is None or not formula.pieces:
            return Markup('<code class="unparsed">{}</code>{}').format(found[0], tail)
        *first, last = (self._piece(piece) for piece in formula.pieces)
        last += copied(" ".join(found[0].split()))
        ending = Markup('<span class="clinging">{}{}</span>').format(last, tail) if tail else last
        return Markup(
            '<span class="{}" role="math" aria-label="{}" data-text="{}">{}</span>'
        ).format(
            "inline" if inline else "display",
            " ".join(latex.split()),
            formula.text,
            Markup().join([*first, ending]),
        )

    def _piece(self, piece: Piece) -> Markup:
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
