import io

import numpy as np
import pytest

import equisel as es
from equisel.plot import kinds
from tests.report.browser import DESK, PHONE, layout_faults, needs_chromium, opened

ODD_LABELS = ["<b>", "$x$", "=1+1"]


def fifty_sensors():
    positions = np.random.default_rng(0).random((50, 2)).round(3) * 40
    return es.games.sensor_coverage(positions, 5, 17, range(41)).named("Fifty sensors", (0,) * 50)


def odd_labels():
    game = es.games.symmetric([[3, 0, 5], [0, 4, 0], [-1, 1, 6]], ODD_LABELS)
    return game.named("<script>document.title = 'run'</script>")


GAMES = {
    "two by two": (lambda: es.example("stag-hunt"), 9),
    "fifteen sensors": (lambda: es.example("sensor-coverage"), 10),
    "no potential": (lambda: es.example("rock-paper-scissors"), 8),
    "fifty sensors": (fifty_sensors, 6),
    "odd labels": (odd_labels, 9),
}


@needs_chromium
@pytest.mark.parametrize("name", GAMES)
def test_the_page_is_readable_and_asks_for_nothing(name, tmp_path):
    build, least_figures = GAMES[name]
    path = tmp_path / "report.html"
    path.write_text(es.html_report(es.compare(build())), encoding="utf-8")
    with opened(path) as (page, requests):
        assert requests == []
        assert layout_faults(page, PHONE) + layout_faults(page, DESK) == []
        assert page.locator("figure > svg").count() >= least_figures
        assert page.locator("b, script").count() == 0
        assert ("estimates from simulation" in page.inner_text("body")) == (name == "fifty sensors")
        if name == "odd labels":
            assert set(ODD_LABELS) <= set(page.locator("svg text").all_text_contents())
            assert page.inner_text("h1").startswith("<script>")


@needs_chromium
def test_the_layout_check_sees_a_fault(tmp_path):
    path = tmp_path / "bad.html"
    labels = '<text y="20">one</text><text y="22">two</text><text x="95" y="50">long</text>'
    path.write_text(f'<figure><svg viewBox="0 0 100 100" width="900">{labels}</svg></figure>')
    with opened(path) as (page, _):
        assert layout_faults(page, PHONE) == [
            "the page scrolls sideways",
            "overlap: two and one",
            "cut off: long",
        ]


def test_the_command_writes_the_page(equisel, tmp_path):
    outcome = equisel(
        "compare", "typewriter", "--rule", "metropolis", "--html", tmp_path / "r.html"
    )
    assert outcome.code == 0
    assert "Barrier tree" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("form", "opening"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_a_figure_saves_in_each_format(form, opening):
    image = io.BytesIO()
    es.hierarchy(es.chain(odd_labels(), "log-linear")).plot().savefig(image, format=form)
    assert image.getvalue().startswith(opening)


@pytest.mark.parametrize(
    "name", ["sudoku", "sensor-field", "network-formation", "congestion", "torus"]
)
def test_a_game_is_drawn_in_a_state(name):
    game = es.example(name)
    (state,) = game.states.decode([game.states.random_vector(np.random.default_rng(0))])
    for kind in kinds(game):
        bare, played = io.BytesIO(), io.BytesIO()
        game.plot(kind).savefig(bare, format="raw", dpi=30)
        game.plot(kind, state=state).savefig(played, format="raw", dpi=30)
        assert bare.getvalue() != played.getvalue()
    assert kinds(game)
