import numpy as np
import pytest
from emcheck.theorems import collection
from emcheck.theorems.wu2016.figures import contraction, coverage, rates

from emcheck.claims.paper import Collection
from emcheck.engine import suprema
from emcheck.judge.options import Options
from emcheck.results import CoveragePoint, load_run
from emcheck.results.merging import Entry
from emcheck.results.outline import front_matter
from emcheck.session.folder import Folder
from emcheck.session.publishing import Publisher


def publish(results, folder, source=None, seed=7, interrupted=False):
    """The front matter that a run with these results stores."""
    folder.mkdir(exist_ok=True)
    publisher = Publisher(Folder(folder), Options(seed), "selection", "wu2016")
    for result in results:
        publisher.add(Entry(result), None)
    publisher.publish(source or collection(), None, interrupted=interrupted)
    return front_matter(load_run(folder))


@pytest.fixture(scope="module")
def folder(catalogue_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    publish(catalogue_run.results, folder)
    return folder


@pytest.fixture(scope="module")
def drawn(folder):
    return {figure.id: figure for figure in front_matter(load_run(folder)).figures}


def test_the_whole_catalogue_gets_every_figure(folder, drawn):
    html = (folder / "index.html").read_text(encoding="utf-8")
    assert html.count("<figure") == len(drawn) == 7
    assert 'class="unparsed"' not in html
    assert "Not drawn" not in html


def test_the_coverage_figure_draws_what_the_results_measured(result):
    curve = (
        CoveragePoint(0.2, 1400, 2000, 0.64, 0.76),
        CoveragePoint(0.05, 1800, 2000, 0.86, 0.94),
    )
    lemma = result("lemma-3.2", "refuted", model="symmetric-regression", coverage_curve=curve)
    figure = coverage.coverage([lemma, result("theorem-3.2/pathwise", model="symmetric-mixture")])
    (panel,) = figure.panels
    assert (figure.opening, panel.title) == (True, "Lemma 3.2")
    assert panel.series[-1].x == pytest.approx((0.8, 0.95), abs=0.01)
    assert [series.y for series in panel.series[1:]] == [(0.64, 0.76), (0.86, 0.94), (0.7, 0.9)]


def test_figure_1_has_twenty_lines_at_each_size_and_they_gather(drawn):
    one, three = drawn["observed-rates"].panels
    assert len(one.series) == 20
    ends = np.log([line.y[-1] for line in three.series]).reshape(3, 20)
    assert np.all(np.diff(ends.std(axis=1)) < 0)


def test_the_rate_closes_on_kappa_like_root_n(drawn):
    gaps = drawn["concentration"].panels[1].series[0]
    assert np.polyfit(np.log(gaps.x), np.log(gaps.y), 1)[0] == pytest.approx(-0.5, abs=0.1)


def test_the_rough_search_finds_the_rate_that_a_full_one_does():
    setting = rates.mixture(np.eye(2)[0], snr=1.5, sigma=1, omega=0.25)
    rough = rates.adaptive_rates(np.random.default_rng(1), setting, 100, 50)
    surface = setting.surface(setting.draw(np.random.default_rng(1), 100, 50))
    full = suprema.gamma_bar(surface, setting.radius).value / setting.oracle.nu
    assert rough == pytest.approx(full, rel=0.02)


def test_em_lies_under_the_sharp_bound_and_that_under_the_papers(drawn):
    for panel in drawn["bounds"].panels:
        paper, sharp, em = (np.array(series.y) for series in panel.series)
        assert np.all(em <= sharp)
        assert np.all(sharp <= paper)
        assert sharp[-1] < paper[-1] / 2


@pytest.mark.parametrize("model", contraction.MAPS)
def test_the_edges_of_a_map_agree_with_the_engines_search(model):
    plane = contraction.MAPS[model]
    for snr in (2.0, 25.0):
        edge = plane.edge(contraction.theorem_applies, snr)
        assert (
            plane.build(snr, 0.97 * edge).oracle.kappa
            < 1
            < plane.build(snr, 1.03 * edge).oracle.kappa
        )
        assert plane.edge(contraction.lemmas_show_it, snr) < edge
        edge = plane.edge(contraction.em_contracts, snr)
        inside = plane.build(snr, 0.97 * edge)
        assert suprema.worst_step(inside.population, inside.radius).value[0] < 1


def test_a_selection_gets_its_own_figures_the_same_as_in_a_whole_run(drawn, result, tmp_path):
    def figures(id, seed):
        return publish([result(id)], tmp_path / f"{id}{seed}", seed=seed).figures

    assert figures("theorem-3.1", 7) == (drawn["bounds"],)
    assert figures("theorem-3.1", -8) != (drawn["bounds"],)
    assert figures("lemma-e.1", 7) == ()


def test_a_run_cut_short_has_an_outline_and_no_figures(result, tmp_path):
    stored = publish([result("theorem-3.1")], tmp_path, interrupted=True)
    assert (stored.outline.citation, stored.figures) == ("arXiv:1611.00519v2", ())


def test_a_users_claim_with_one_of_our_ids_gets_nothing_of_our_paper(result, tmp_path):
    assert publish([result("theorem-3.1")], tmp_path, Collection(())).outline.title == ""
    assert "arXiv" not in (tmp_path / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("id", "name"),
    [
        ("lemma-c.1-corrected", "Lemma C.1, corrected"),
        ("equation-75", "Equation (75)"),
        ("q-function-4.2", "Q-function of §4.2"),
        ("note-ascent", "Note: ascent"),
    ],
)
def test_statements_have_the_names_that_a_reader_knows(id, name):
    assert collection().paper.outline(collection().claims).names[id] == name
