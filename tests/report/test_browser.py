import os
import shutil

import pytest

from emcheck.report.verification import write_report
from emcheck.results import Premise, Witness


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None and not os.environ.get("EMCHECK_REQUIRE_BROWSER"):
        pytest.skip("chromium is not on PATH")
    assert chromium, "EMCHECK_REQUIRE_BROWSER is set, but chromium is not on PATH"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def address(catalogue_run, tmp_path_factory):
    return write_report(catalogue_run, tmp_path_factory.mktemp("page")).as_uri()


def shown(page):
    return page.eval_on_selector_all(".entry:visible", "entries => entries.map(entry => entry.id)")


def test_filters_search_and_graph_links_work_without_errors_or_requests(
    browser, address, catalogue_run
):
    page, complaints, requests = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    everything = shown(page)

    refuted = [result for result in catalogue_run.results if result.verdict == "refuted"]
    page.select_option("[name=verdict]", "refuted")
    assert set(shown(page)) == {result.id.partition("/")[0] for result in refuted}
    page.select_option("[name=model]", "symmetric-regression")
    assert set(shown(page)) == {
        r.id.partition("/")[0] for r in refuted if r.model == "symmetric-regression"
    }

    # The link's target is hidden by the filter, which has to give way.
    page.click('.graph .across a[href="#theorem-3.1"]')
    page.wait_for_selector('[id="theorem-3.1"] .command')
    assert page.url.endswith("#theorem-3.1")
    assert 0 <= page.locator('[id="theorem-3.1"]').bounding_box()["y"] < 200
    assert shown(page) == everything

    page.fill("[name=words]", "Borel MEASURABLE")
    assert shown(page) == ["lemma-d.2"]
    for symbol in ("κ", r"\kappa"):
        page.fill("[name=words]", symbol)
        assert "theorem-3.1" in shown(page)
        assert "lemma-d.2" not in shown(page)

    assert complaints == []
    assert requests == [address]
    page.close()


def test_a_phone_without_scripts_reads_it_all_and_nothing_sticks_out(browser, address):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})
    page.goto(address)
    assert not page.is_visible("[name=words]")
    check = page.locator('[id="theorem-3.1"] .check').first
    assert not check.locator(".command").is_visible()
    check.locator("summary").dispatch_event("click")
    assert check.locator(".command").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()


def test_long_words_and_formulas_do_not_widen_a_phones_page(browser, result, run_of, tmp_path):
    word = "W" * 120
    texts = dict.fromkeys(["model", "title", "source", "note", "consequence", "summary"], word)
    long = result(
        word,
        "refuted",
        statement=f"${word}$, and $${word}$$",
        witness=Witness({word: word}, 2, 1, part=word),
        premises=(Premise(word, 0, 0),),
        uses=(word + "2",),
        **texts,
    )
    run = run_of(long, result(f"{word}2/{word}", title=word), origins={word: f"{word}.py"})
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(write_report(run, tmp_path).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()
