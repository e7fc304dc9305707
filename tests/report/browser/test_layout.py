"""Phones, print, and pages without scripts, which only Chromium can be asked to imitate here."""

from emcheck.results import Premise, Witness

PHONE = {"width": 360, "height": 700}


def test_the_page_makes_no_request_and_no_complaint(chromium, address):
    page, complaints, requests = chromium.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{address}?verdict=unheard-of&words=%E0#nowhere")
    page.fill("[name=words]", "κ")
    page.click('.graph .across a[href="#theorem-3.1"]')
    page.wait_for_selector('[id="theorem-3.1"] .command')
    assert (complaints, len(requests)) == ([], 1)
    page.close()


def test_a_phone_without_scripts_reads_it_all_and_nothing_sticks_out(chromium, address):
    page = chromium.new_page(java_script_enabled=False, viewport=PHONE)
    page.goto(address)
    assert not page.is_visible("[name=words]")
    check = page.locator('[id="theorem-3.1"] .check').first
    assert not check.locator(".command").is_visible()
    check.locator("summary").dispatch_event("click")
    assert check.locator(".command").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()


def test_long_words_and_formulas_do_not_widen_a_phones_page(chromium, publish, result, run_of):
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
    page, address = chromium.new_page(viewport=PHONE), publish(run)
    for view in ("", "#:attachment"):
        page.goto(address + view)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()


def test_the_attachment_prints_alone_in_dark_ink_and_needs_no_scripts(chromium, address):
    page = chromium.new_page(java_script_enabled=False, color_scheme="dark")
    page.goto(address)
    assert not page.is_visible(".attachment")
    page.click('main a[href="#:attachment"]')
    page.emulate_media(media="print")
    assert page.locator(".erratum .repair-text").first.is_visible()
    assert not page.is_visible("main")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 31, 36)"
    page.close()


def test_errata_that_are_filtered_from_their_repairs_print_with_them(chromium, address):
    page, repair = chromium.new_page(), '[id="lemma-3.2"] .repair-text'
    page.goto(address)
    assert not page.is_visible(repair)
    page.select_option("[name=verdict]", "refuted")
    page.emulate_media(media="print")
    assert page.is_visible(f"{repair} [role=math]")
    page.close()


def test_a_browser_that_darkens_by_force_draws_formulas_as_the_dark_palette_does(
    chromium, publish, result, run_of
):
    address = publish(run_of(result("a", statement=r"$$\|\theta^t - \theta^*\| \le r$$")))
    pictures = []
    for scheme, forced in [("dark", False), ("light", True)]:
        page = chromium.new_page(color_scheme=scheme)
        tools = page.context.new_cdp_session(page)
        tools.send("Emulation.setAutoDarkModeOverride", {"enabled": forced})
        page.goto(address)
        pictures.append(page.locator(".statement").screenshot())
        page.close()
    assert pictures[0] == pictures[1]
