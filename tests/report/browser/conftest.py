"""One small interface to Chromium, through Playwright, and to Firefox, through Marionette."""

import gc
import os
import shutil
import time

import pytest

from emcheck.report.verification import render_report

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None and not os.environ.get("EMCHECK_REQUIRE_BROWSER"):
        pytest.skip(f"{names[0]} is not on PATH")
    assert found, f"EMCHECK_REQUIRE_BROWSER is set, but {names[0]} is not on PATH"
    return found


class Window:
    """What a reader does in a browser."""

    def until(self, expression):
        deadline = time.monotonic() + 20
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.05)

    def shown(self):
        return self.evaluate(
            "[...document.querySelectorAll('.entry:not([hidden])')].map(e => e.id)"
        )

    def at_top(self, id):
        """Wait until this element stands near the top of the window, clear of the filter bar."""
        self.until(
            f"(top => top < 200 && top >= document.forms[0].getBoundingClientRect().bottom)"
            f"(document.getElementById({id!r}).getBoundingClientRect().top)"
        )


class Chromium(Window):
    def __init__(self, browser):
        self.page = page = browser.new_page(viewport={"width": 1200, "height": 800})
        self.evaluate, self.reload, self.back = page.evaluate, page.reload, page.go_back
        self.click, self.type, self.choose = page.click, page.fill, page.select_option
        self.press, self.hover = page.keyboard.press, page.hover

    def open(self, address, dark=False):
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        self.page.goto(address)


class Firefox(Window):
    def __init__(self, driver):
        self.driver, self.reload, self.back = driver, driver.refresh, driver.go_back
        driver.navigate("about:blank")

    def open(self, address, dark=False):
        self.driver.set_pref("layout.css.prefers-color-scheme.content-override", int(not dark))
        self.driver.navigate(address)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        self.find(selector).click()

    def type(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def choose(self, selector, value):
        self.click(f"{selector} option[value={value!r}]")

    def press(self, chord):
        from marionette_driver.keys import Keys

        keys = [getattr(Keys, key.upper(), key) for key in chord.split("+")]
        sequence = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            sequence.key_down(key)
        for key in reversed(keys):
            sequence.key_up(key)
        sequence.perform()


@pytest.fixture(scope="package")
def chromium():
    path = program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture(scope="package")
def firefox(tmp_path_factory):
    path = program("firefox-esr", "firefox")
    from marionette_driver.marionette import Marionette

    # Marionette's own profile turns off updates, telemetry and the other background requests.
    home = str(tmp_path_factory.mktemp("firefox"))
    driver = Marionette(bin=path, port=0, headless=True, workspace=home, gecko_log=f"{home}/log")
    driver.start_session()
    driver.set_window_rect(width=1200, height=800)
    yield driver
    driver.cleanup()
    # Its profile cleans up when it is collected, which fails if Python is exiting by then.
    driver.instance = None
    gc.collect()


@pytest.fixture(params=["chromium", "firefox"])
def window(request):
    browser = request.getfixturevalue(request.param)
    if request.param == "firefox":
        yield Firefox(browser)
    else:
        opened = Chromium(browser)
        yield opened
        opened.page.close()


@pytest.fixture(scope="package")
def publish(tmp_path_factory):
    def address_of(run):
        page = tmp_path_factory.mktemp("page") / "index.html"
        page.write_text(render_report(run), encoding="utf-8")
        return page.as_uri()

    return address_of


@pytest.fixture(scope="package")
def address(catalogue_run, publish):
    return publish(catalogue_run)
