"""LaTeX as MathML that ziamath sets the way TeX would: its spacing, accents and italics."""

import re
import xml.etree.ElementTree as ET
from html import escape
from itertools import pairwise
from unicodedata import normalize

from ziamath.styles import MathVariant, styledstr
from ziamath.tex import tex2mml
from ziamath.zmath import denamespace

#: The font size, in the units of ziamath's layout.
SIZE = 24
RELATIONS = frozenset("=<>≤≥≈≠⪯⪰≼≽≺≻≪≫≲≳⊆⊂∈∉→↦⇒⟹⇔⟺≔∼∝≡∣⊃⊇≃≅")
#: Each relation that Unicode can strike through, and the result.
_NEGATED = {sign: no for sign in RELATIONS if len(no := normalize("NFC", sign + "\u0338")) == 1}
RELATIONS |= frozenset(_NEGATED.values())
OPENING, CLOSING = frozenset("([{⟨"), frozenset(")]}⟩")
_BINARY, _PUNCTUATION = frozenset("+−±∓×·⋅⊙∘∗∩∪∧∨"), frozenset(",;")
_SPACED = RELATIONS | _BINARY | _PUNCTUATION
_THIN, _MEDIUM, _THICK = (f"{SIZE * eighteenths / 18:.2f}" for eighteenths in (3, 4, 5))
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "munderover")
_ROWS = ("math", "mrow", "mtd", "msqrt", "mstyle")
# The asterisk of text sits too high for a script, and ziamath leaves these letters upright.
_CHARACTERS = {"*": "∗", r"\|": "‖", "-": "−", "ϵ": "𝜖", "ϑ": "𝜗", "ϕ": "𝜙", "ϖ": "𝜛", "ϱ": "𝜚"}
# MathML's names for the styles that ziamath knows by others.
_STYLES = {"double-struck": "double", "sans-serif": "sans", "monospace": "mono"}
_SYNONYMS = {
    r"\lVert": r"\|",
    r"\rVert": r"\|",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\sim": "∼",
    r"\bar": r"\overline",
}


def to_mathml(latex: str, inline: bool) -> ET.Element:
    """Raises whatever the converter does on LaTeX that it cannot read."""
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise ValueError("the converter would close the braces, and change the meaning")
    latex = re.sub(r"\\[A-Za-z]+", lambda name: _SYNONYMS.get(name[0], name[0]), latex)
    latex = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", " ".join(latex.split()))
    # The converter drops the style of a digit.
    latex = re.sub(
        r"\\math(bbm?|bf)(?: ?1|\{1\})", lambda one: "{𝟏}" if one[1] == "bf" else "{𝟙}", latex
    )
    # The converter copies text into its markup as it is.
    latex = re.sub(r"\\text\w*\{[^{}]*\}", lambda text: escape(text[0], quote=False), latex)
    root = denamespace(ET.fromstring(tex2mml(latex.replace(":=", "≔"), inline=inline)))
    _tidy(root[0])
    if "⧸" in "".join(root.itertext()):
        raise ValueError(r"the stroke of this \not would miss its sign")
    # ziamath lays out every row twice, so each level that goes halves the time.
    if r"\\" not in latex and root[0].tag == "mrow" and len(root) == 1:
        root[:] = list(root[0])
    return root


def sign_of(element: ET.Element) -> str:
    return (element.text or "").strip() if element.tag in ("mo", "mi") else ""


def linear(element: ET.Element, upper_first: bool = False) -> str:
    """The formula as one would type it, such as √p or σ^2. Accents are left out."""
    parts = [linear(child, upper_first) for child in element]
    match element.tag, parts:
        case "msub" | "munder", [base, lower]:
            return f"{base}_{lower}"
        case "msup", [base, upper]:
            return f"{base}^{upper}"
        case "msubsup" | "munderover", [base, lower, upper]:
            return f"{base}^{upper}_{lower}" if upper_first else f"{base}_{lower}^{upper}"
        case "mover", [base, _]:
            return base
        case "mfrac", _:
            return "/".join(parts)
        case "msqrt" | "mroot", _:
            return "√" + "".join(parts)
    return (element.text or "").strip() + "".join(parts)


def _negate(row: ET.Element) -> None:
    r"""The converter sets \not as a stroke of its own, beside the relation."""
    for stroke, relation in pairwise(list(row)):
        if "".join(stroke.itertext()) == "⧸" and sign_of(relation) in _NEGATED:
            relation.text = _NEGATED[sign_of(relation)]
            row.remove(stroke)


def _tidy(element: ET.Element) -> None:
    _negate(element)
    if style := _STYLES.get(element.get("mathvariant", "")):
        element.text = styledstr(element.text or "", MathVariant(style))
    for place, child in enumerate(element):
        _tidy(child)
        if child.tag == "mrow" and len(child) == 1 and child[0].tag != "mo" and not child.attrib:
            element[place] = child[0]
    if sign := sign_of(element):
        element.text = _CHARACTERS.get(sign, sign)
        if element.text in _SPACED or _is_name(element):
            element.tag = "mo"
        elif sign in ("∇", "∂", "∞"):
            element.attrib |= {"lspace": "0", "rspace": "0"}
        elif sign == "∫":
            element.set("stretchy", "false")
    for length in ("width", "minsize", "maxsize"):
        if ems := re.fullmatch(r"(-?[0-9.]+)em", element.get(length, "")):
            element.set(length, f"{SIZE * float(ems[1]):.2f}")  # ziamath's em is a third too wide.
    if element.tag == "mover" and element[0].tag == "mi" and sign_of(element[1]) == "\u0302":
        element[1].text = "ˆ"  # The hat that does not stretch.
    if element.tag == "mfrac" and element[1].tag == "mover":
        # An overline as long as the fraction's bar, and right under it, would read as a double bar.
        strut = ET.Element("mspace", width=_THIN, height=f"{0.85 * SIZE}")
        padded = ET.Element("mrow")
        padded.extend([strut, element[1], strut])
        element[1] = padded
    if element.tag in _ROWS:
        _space(element)


def _base(element: ET.Element) -> ET.Element:
    """What is left without scripts and wrappers."""
    while len(element) == 1 or (element.tag in _SCRIPTED and len(element)):
        element = element[0]
    return element


def _is_name(element: ET.Element) -> bool:
    """Whether this is a function's name, such as log or sup, with or without scripts."""
    name = sign_of(_base(element))
    return len(name) > 1 and name.isalpha()


def _space(row: ET.Element) -> None:
    signs = [sign_of(child) for child in row]
    children, bars = [], 0
    for place, (child, sign) in enumerate(zip(row, signs, strict=True)):
        # Bars come in pairs, so after an odd number of them one has just opened.
        opened = (
            place == 0
            or signs[place - 1] in _SPACED | OPENING
            or (signs[place - 1] in ("|", "‖") and bars % 2)
        )
        bars += sign_of(_base(child)) in ("|", "‖")
        before = after = "0"
        if sign in RELATIONS:
            before = after = _THICK
        elif sign in _BINARY and not opened and place < len(signs) - 1:
            before = after = _MEDIUM
        elif sign in _PUNCTUATION and place < len(signs) - 1:
            after = _THIN
        if sign in _SPACED or (sign and _is_name(child)):
            child.attrib |= {"lspace": before, "rspace": after}
        gap = ET.Element("mspace", width=_THIN)
        named = _is_name(child)
        applied = (
            named and place < len(signs) - 1 and signs[place + 1] not in _SPACED | OPENING | CLOSING
        )
        children += (
            [gap] * bool(named and not opened and not _is_name(row[place - 1]))
            + [child]
            + [gap] * applied
        )
    row[:] = children
