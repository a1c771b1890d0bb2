"""Every example in the README and the manual runs, and prints what the page says."""

import doctest
import re
import shlex
import sys
import types
from pathlib import Path

import pytest

import equisel as es
from equisel.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block, equisel):
    for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        command, _, saved_to = line.partition(" > ")
        program, *arguments = shlex.split(command)
        assert program == "equisel"
        outcome = equisel(*arguments)
        assert outcome.code == (2 if expected.startswith("equisel: ") else 0), outcome.err
        if saved_to:
            Path(saved_to).write_text(outcome.out, encoding="utf-8")
        elif expected:
            printed = outcome.err.splitlines(True)[-1] if outcome.code else outcome.out
            assert doctest.OutputChecker().check_output(expected, printed, FLAGS), printed


def paced(page):
    return pytest.param(page, marks=[pytest.mark.slow] * (page.name == "engineer.md"))


@pytest.mark.parametrize("page", list(map(paced, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page(page, equisel, tmp_path, monkeypatch):
    """A block with title="NAME" is saved as that file, for the examples after it."""
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType(f"page_{page.stem}".replace("-", "_"))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), vars(module))
        elif language == "console":
            run_console(block, equisel)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, {}, page.name, None, 0)
            test.globs, report = vars(module), []
            runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
            assert not runner.run(test, out=report.append, clear_globs=False).failed, report[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_index_links_every_page():
    linked = re.findall(r"\]\(([\w-]+\.md)", (ROOT / "docs/index.md").read_text(encoding="utf-8"))
    assert {page.name for page in PAGES} - set(linked) == {"README.md", "index.md"}


def test_the_reference_lists_every_public_name_and_command():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in es.__all__ if f"`{name}`" not in reference] == []
    commands = [command.name or command.callback.__name__ for command in app.registered_commands]
    assert [name for name in commands if f"`equisel {name}" not in reference] == []
    for package in (es, es.games, es.rules, es.foresight):
        assert all(hasattr(package, name) for name in package.__all__)
