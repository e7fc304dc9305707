import re

import pytest

from emcheck.report.formulas import EM, lay_out
from emcheck.report.typesetting import Typesetter, plain


def width(latex):
    return sum(piece.width for piece in lay_out(latex, True).pieces)


@pytest.mark.parametrize("latex", [r"\bar K_n", r"\overline{\Gamma}", r"\sqrt{x}"])
def test_a_bar_lies_above_its_letter_and_inside_the_picture(latex):
    (piece,) = lay_out(latex, True).pieces
    ((x, y, length, _),) = piece.bars
    assert -piece.ascent <= y < -0.45 * EM
    assert 0.35 * EM < length <= piece.left + piece.width - x + 1


def test_a_hat_raises_the_picture_without_widening_it():
    (bare,), (hatted,) = (lay_out(latex, True).pieces for latex in (r"\theta", r"\hat\theta"))
    assert hatted.ascent > bare.ascent + 0.1 * EM
    assert hatted.width < 1.1 * bare.width


def test_a_sign_is_spaced_only_between_two_terms():
    assert width("a-b") - width("-ab") == pytest.approx(4 / 9 * EM, abs=5)
    assert width(r"\|a\|_2 \|b\| + c") - width(r"\|a\|_2 \|b\|") == pytest.approx(
        width("b+c") - width("b"), abs=30
    )
    assert width("a=-b") == pytest.approx(width("a=b") + width("-b") - width("b"), abs=5)


def test_a_long_formula_may_break_at_relations_but_not_at_one_in_brackets():
    formula = lay_out(r"\Pr(abcdefg \le hijklmn) \ge 1 - \delta = x", False)
    assert len(formula.pieces) == 3
    assert all(
        a.left + a.width == pytest.approx(b.left, abs=1)
        for a, b in zip(formula.pieces[:-1], formula.pieces[1:], strict=True)
    )


@pytest.mark.parametrize(
    "latex",
    [
        r"\big\|a\big\|",
        r"\lVert a \rVert",
        "a := b",
        r"\text{a < b & c}",
        r"a = b \tag{3}",
        r"a \\ b",
        r"\begin{cases} 1 & x \\ 0 & y \end{cases}",
    ],
)
def test_common_notation_is_typeset(latex):
    assert lay_out(latex, False).pieces[0].glyphs


def test_the_styles_of_one_are_kept():
    assert (
        len(
            {
                lay_out(one, True).pieces[0].glyphs[0][0]
                for one in ("1", r"\mathbb{1}", r"\mathbf 1")
            }
        )
        == 3
    )


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{a",
        r"\frac{a}",
        "x^",
        r"\left( x",
        r"\unknown x",
        "a}",
        r"a \not\ll b",
        "漢",
        "{" * 2000 + "}" * 2000,
        r"\sqrt{a+" * 30 + "b" + "}" * 30,
    ],
    ids=lambda latex: latex[:12],
)
def test_what_cannot_be_typeset_shows_as_its_source(latex, read):
    page = read(Typesetter().line(f"Let ${latex}$ hold."))
    assert page.text == f"Let ${latex}$ hold."
    assert page.values("class") == ["unparsed"]


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>}",
        r'\color{"><script>}{a}',
        r"\href{javascript:x}{a}",
        r'a" onclick="b',
        r"\mbox{<script/>}",
    ],
)
def test_no_markup_escapes_from_a_formula(latex, read):
    page = read(Typesetter().line(f"${latex}$"))
    assert {tag for tag, _ in page.elements} <= {"span", "svg", "use", "path", "code"}
    assert all(href.startswith("#:") for href in page.values("href"))
    assert not page.values("onclick")


def test_prices_are_not_maths():
    assert Typesetter().line(r"From $5 to $10, or \$x\$.") == "From $5 to $10, or $x$."


def test_formulas_share_their_glyphs(read):
    typesetter = Typesetter()
    used = read(typesetter.paragraphs("$x + y$\n\n$$y + x + x$$")).values("href")
    assert len(used) == 8
    assert sorted(set(used)) == sorted(f"#{id}" for id in read(typesetter.glyphs()).values("id"))
    assert len(set(used)) == 3


def test_macrons_and_subscripts_in_plain_text_are_drawn_and_can_be_copied(read):
    html = plain("K̄ₙ < 1")
    assert '<span class="bar">K</span>' in html
    assert html.endswith("<sub>n</sub> &lt; 1")
    assert read(html).text == "K̄_n < 1"


def outlines(latex):
    return [glyph[0] for piece in lay_out(latex, True).pieces for glyph in piece.glyphs]


@pytest.mark.parametrize("style", ["mathbb", "mathsf", "mathtt", "mathcal", "mathfrak"])
def test_a_style_holds_without_braces_and_over_several_letters(style):
    (braced,) = outlines(rf"\{style}{{R}}")
    assert outlines(rf"\{style} R") + outlines(rf"\{style}{{RR}}") == [braced] * 3
    assert [braced] not in (outlines("R"), outlines(r"\mathrm{R}"))


@pytest.mark.parametrize(
    ("struck", "whole"),
    [(r"\not=", r"\ne"), (r"\not\le", "≰"), (r"\not\equiv", "≢"), (r"\not\subset", "⊄")],
)
def test_a_negated_relation_is_one_sign_and_spaced_as_a_relation(struck, whole):
    assert lay_out(f"a {struck} b", True) == lay_out(f"a {whole} b", True)
    assert width(f"a {struck} b") > width("ab") + EM


def test_dollar_signs_between_backticks_are_code(read):
    html = Typesetter().line(r"Set `$HOME/$x`, pay $5 for `a$`, and $x$ is `K̄_\$`.")
    assert re.findall("<code>(.*?)</code>", html) == ["$HOME/$x", "a$", r"K̄_\$"]
    assert read(html).values("aria-label") == ["x"]
