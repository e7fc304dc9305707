"""The diagnosis page on a narrow screen."""

import numpy as np

import emcheck as ec
from emcheck.report.diagnosis_html import diagnosis_html


def test_a_phone_shows_every_number_whole(chromium):
    rng = np.random.default_rng(0)
    rows = 1e6 + 1234 * (rng.standard_normal((340, 3)) + 4 * rng.integers(2, size=(340, 1)))
    fit = ec.diagnose_data(rows, "gaussian-mixture", starts=2).parameters
    page = chromium.new_page(viewport={"width": 320, "height": 600})
    page.set_content(diagnosis_html(ec.diagnose(fit, rows), "t.csv"))
    boxes = page.eval_on_selector_all(
        "td span", "all => all.map(each => [...each.getClientRects()].map(box => box.right))"
    )
    assert len(boxes) > 100
    assert all(len(rights) == 1 and rights[0] <= 320 for rights in boxes)
