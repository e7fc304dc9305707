"""A reader's session, in each browser."""

import re

import pytest

LEMMA = '[id="lemma-4.10"] h4 a'


def fields(window):
    return window.evaluate("['words', 'verdict'].map(name => document.forms[0][name].value)")


@pytest.fixture
def filtered(window, address):
    window.open(address)
    window.choose("[name=verdict]", "refuted")
    window.type("[name=words]", "η")
    return window


def test_the_filter_keeps_the_statements_with_that_verdict_on_that_model(
    window, address, catalogue_run
):
    window.open(address)
    refuted = [result for result in catalogue_run.results if result.verdict == "refuted"]
    window.choose("[name=verdict]", "refuted")
    assert set(window.shown()) == {result.id.partition("/")[0] for result in refuted}
    window.choose("[name=model]", "symmetric-regression")
    assert set(window.shown()) == {
        each.id.partition("/")[0] for each in refuted if each.model == "symmetric-regression"
    }


def test_a_reload_or_a_shared_address_shows_the_same_filter_and_statement(filtered):
    kept = filtered.shown()
    filtered.click(LEMMA)
    filtered.at_top("lemma-4.10")
    link = filtered.evaluate("location.href")
    assert link.endswith("?verdict=refuted&words=%CE%B7#lemma-4.10")
    for arrive in (filtered.reload, lambda: (filtered.open("about:blank"), filtered.open(link))):
        arrive()
        filtered.at_top("lemma-4.10")
        assert (fields(filtered), filtered.shown()) == (["η", "refuted"], kept)


def test_a_link_lifts_the_filter_that_hides_its_target_and_back_restores_it(filtered):
    kept = filtered.shown()
    filtered.click('[id="lemma-4.10"] .relations a[href="#lemma-4.10-corrected"]')
    filtered.at_top("lemma-4.10-corrected")
    assert filtered.evaluate("location.search") == ""
    assert len(filtered.shown()) > len(kept)
    filtered.back()
    filtered.until("document.forms[0].verdict.value")
    assert (fields(filtered), filtered.shown()) == (["η", "refuted"], kept)
    filtered.until(
        "(box => box.bottom > 0 && box.top < innerHeight)"
        "(document.querySelector('[id=\"lemma-4.10\"] .relations').getBoundingClientRect())"
    )


def test_a_search_finds_a_symbol_however_it_is_typed(window, publish, result, run_of):
    statements = {
        "star": r"$\|\theta - \theta^*\| \le r$",
        "braced-star": r"$\theta_s^{\ast}$",
        "square": r"$\frac{1}{\sigma^{2}}$",
        "second": r"$\sigma_2 + \theta$",
        "tolerance": r"$\varepsilon_s$",
        "unicode": "ε_s and σ² outside maths",
        "root": r"$\sqrt{p}$",
        "rate": r"$\overline{K}_n < 1$",
        "words": "A Borel function is known to be measurable for any p.",
    }
    window.open(publish(run_of(*(result(id, statement=text) for id, text in statements.items()))))
    for spellings, expected in [
        (["θ*", "θ^*", "θ∗"], {"star", "braced-star"}),
        ([r"\theta^{*}"], {"star"}),
        (["σ^2", "σ²"], {"square", "unicode"}),
        ([r"\sigma^2"], {"square"}),
        (["ε_s", "εₛ", "ϵ_s"], {"tolerance", "unicode"}),
        (["√p", "√(p)", r"\sqrt{p}"], {"root"}),
        (["K̄ₙ", "K_n"], {"rate"}),
        (["<=r"], {"star"}),
        (["MEASURABLE borel"], {"words"}),
    ]:
        for spelling in spellings:
            window.type("[name=words]", spelling)
            assert set(window.shown()) == expected, spelling


def test_a_search_for_theta_star_keeps_every_statement_that_holds_it(
    window, address, catalogue_run
):
    holding = {
        each.id.partition("/")[0] for each in catalogue_run.results if r"\theta^*" in each.statement
    }
    window.open(address)
    window.type("[name=words]", "θ*")
    assert len(holding) > 20
    assert holding <= set(window.shown())
    assert "lemma-d.2" not in window.shown()


def test_copied_text_has_its_formulas_as_latex(window, publish, result, run_of):
    statement = r"If $\bar\kappa < 1$, then $$\|\theta^t - \theta^*\| \le \bar\kappa^t r = x.$$"
    window.open(publish(run_of(result("a", statement=statement))))
    window.evaluate("getSelection().selectAllChildren(document.querySelector('.statement'))")
    window.press("Control+c")
    window.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    window.press("Control+v")
    window.until("document.querySelector('textarea').value")
    assert window.evaluate("document.querySelector('textarea').value").split() == statement.split()


def test_the_focus_is_never_under_the_filter_bar(window, address):
    window.open(f"{address}#lemma-4.10")
    window.evaluate(f"document.querySelector({LEMMA!r}).focus()")
    for _ in range(12):
        window.press("Shift+Tab")
        window.until(
            "document.activeElement.getBoundingClientRect().top >= document.forms[0].offsetHeight"
        )


def test_a_node_says_in_words_what_rests_on_it(window, address):
    window.open(address)
    window.evaluate("document.querySelector('.across .node[href=\"#lemma-3.2\"]').focus()")
    window.until("document.getElementById(':pointed').textContent.includes('Theorem 3.2')")


# Each distinct pair of a text's colour and the colour behind it, as red, green and blue.
COLOURS = """(() => {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const rgb = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  const behind = (element) => {
    const box = element.matches(".node text") && element.parentNode.querySelector("rect");
    if (box) return getComputedStyle(box).fill;
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const writes = (element) =>
    element.matches("use") || [...element.childNodes].some((node) => node.data?.trim());
  const ink = (element) => getComputedStyle(element)[element.closest("svg") ? "fill" : "color"];
  const texts = [...document.body.querySelectorAll(":not(script, title, option)")].filter(writes);
  const pairs = texts.map((element) => `${ink(element)}|${behind(element)}`);
  return [...new Set(pairs)].map((pair) => pair.split("|").map(rgb));
})()"""


def luminance(colour):
    weights = (0.2126, 0.7152, 0.0722)
    return sum(w * ((c / 255 + 0.055) / 1.055) ** 2.4 for w, c in zip(weights, colour, strict=True))


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_all_text_and_maths_stands_out_from_its_ground(window, address, dark):
    window.open(f"{address}#lemma-3.2", dark)
    ground = window.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (luminance(map(int, re.findall(r"\d+", ground))) < 0.05) == dark
    pairs = window.evaluate(COLOURS)
    assert len(pairs) > 10
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        # The ratio that WCAG asks of small text.
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
