import re

import networkx as nx
import numpy as np
import pytest

import equisel as es
from equisel.report.page import inline
from tests.report.browser import DESK, PHONE, go_to, layout_faults, needs_chromium, opened

ODD_LABELS = ["<b>", "$x$", "=1+1"]
PENNIES = np.array([[1, -2], [-1, 1]])


def fifty_sensors():
    positions = np.random.default_rng(0).random((50, 2)).round(3) * 40
    return es.games.sensor_coverage(positions, 5, 17, range(41)).named("Fifty sensors", (0,) * 50)


def odd_labels():
    game = es.games.symmetric(np.diag([3, 4, 6]), ODD_LABELS)
    return game.named("<script>document.title = 'run'</script>")


def long_labels():
    labels = [f"a name that goes on 鹿 so long that it must be cut, number {k}" for k in range(2)]
    return es.games.symmetric(np.array([[3, 0], [0, 2]]) + 10**9, labels)


COMPARISONS = {
    "two by two": (lambda: es.compare(es.example("stag-hunt")), 9),
    "fifteen sensors": (lambda: es.compare(es.example("sensor-coverage")), 10),
    "no potential": (lambda: es.compare(es.games.normal_form([-PENNIES, PENNIES])), 5),
    "fifty sensors": (lambda: es.compare(fifty_sensors(), "log-linear"), 6),
    "odd labels": (lambda: es.compare(odd_labels(), "log-linear"), 9),
    "long labels": (lambda: es.compare(long_labels(), "log-linear"), 9),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """One browser serves every test."""
    blank = tmp_path_factory.mktemp("pages") / "blank.html"
    blank.touch()
    with opened(blank) as (page, _):
        yield page


def visit(page, html, folder):
    """Show the page, and return whatever else it asked for."""
    path = folder / "report.html"
    path.write_text(html, encoding="utf-8")
    return go_to(page, path)


@needs_chromium
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[pytest.mark.slow] * ("sensors" in x)) for x in COMPARISONS]
)
def test_the_page_is_readable_and_asks_for_nothing(name, page, tmp_path):
    compare, least_figures = COMPARISONS[name]
    assert visit(page, es.html_report(compare()), tmp_path) == []
    assert page.locator("header + * h2, .decision").first.get_attribute("class") == "decision"
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert layout_faults(page, PHONE) + layout_faults(page, DESK) == []
    assert page.locator("figure > svg").count() >= least_figures
    assert page.locator("b, script").count() == 0
    assert ("estimates from simulation" in page.inner_text("body")) == (name == "fifty sensors")
    texts = set(page.locator("svg text").all_text_contents())
    if name == "odd labels":
        assert set(ODD_LABELS) <= texts
        assert page.inner_text("h1").startswith("<script>")
    if name == "long labels":
        assert {"a name …umber 0", "a name …umber 1", "The optimum: welfare 2000000006"} <= texts


@needs_chromium
def test_many_rules_leave_room_for_the_plot(page, tmp_path):
    rules = [f"fixation:population={size}" for size in range(10, 19)]
    figure = es.compare(es.example("stag-hunt"), rules).plot("time-to-nash")
    visit(page, f"<figure>{inline(figure)}</figure>", tmp_path)
    assert layout_faults(page, DESK) == []
    assert figure.axes[0].get_position().height * figure.get_figheight() > 1.8


@needs_chromium
def test_the_checks_see_a_fault(page, tmp_path):
    labels = '<text y="20">one</text><text y="22">two</text><text x="95" y="50">long</text>'
    svg = f'<figure><svg viewBox="0 0 100 100" width="900">{labels}</svg></figure>'
    assert visit(page, f'{svg}<img src="x.png">', tmp_path) == [(tmp_path / "x.png").as_uri()]
    assert layout_faults(page, PHONE) == [
        "the page scrolls sideways",
        "overlap: two and one",
        "cut off: long",
    ]


def test_a_figure_too_costly_to_draw_does_not_cost_the_page(monkeypatch):
    def refuse(*_, **__):
        raise es.TooLargeError("this takes too long")

    comparison = es.compare(es.games.common_payoff([1]), "log-linear")
    monkeypatch.setattr(type(comparison), "plot", refuse)
    assert "This takes too long." in es.html_report(comparison)


def test_the_command_writes_the_page(equisel, tmp_path):
    outcome = equisel(
        "compare", "typewriter", "--rule", "metropolis", "--html", tmp_path / "r.html"
    )
    assert outcome.code == 0
    assert "Barrier tree" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_bad_path_is_refused_before_the_work(equisel, tmp_path):
    outcome = equisel("compare", "typewriter", "--html", tmp_path / "absent" / "r.html")
    assert (outcome.code, outcome.out) == (2, "")
    assert "cannot write" in outcome.err


def test_the_movers_on_a_network_are_named_by_their_nodes():
    graph = nx.relabel_nodes(nx.complete_graph(3), {0: 1, 1: 2, 2: "<b>"})
    game = es.games.network([[3, 0], [0, 2]], graph)
    page = es.html_report(es.compare(game, ["log-linear"], start=(1, 1, 1)))
    nodes = re.search(r"moves nodes (.*?)\.", page)[1].split(", ")
    assert sorted(nodes) == ["&lt;b&gt;", "1", "2"]
