"""The code in the README and the manual runs as it stands."""

import inspect
import re
import shlex
from pathlib import Path

import pytest

import tickbit as tb
from tickbit.cli import app, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = ["README", "tutorial", "simulating", "hardware", "solving", "theory"]


@pytest.mark.parametrize("page", [page for page in PAGES if page.stem in RUNNABLE], ids=str)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, names = re.findall(r"```(python|sh)\n(.*?)```", page.read_text(), re.DOTALL), {}
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            for command in re.findall(r"(?:^|&& )tickbit (.*)", code, re.MULTILINE):
                assert main(shlex.split(command, comments=True)) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_lists_every_public_name_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text()
    commands = [f"tickbit {name}" for name in app if not name.startswith("-")]
    assert [name for name in [*tb.__all__, *commands] if f"`{name}" not in reference] == []


def test_the_reference_gives_real_signatures():
    reference = (ROOT / "docs" / "reference.md").read_text()
    calls = re.findall(r"`(?!help)(\w+)\((\w[\w, =.]*)\)`", reference)
    assert calls
    for name, listed in calls:
        real = [
            each.name + "=" * (each.kind is each.KEYWORD_ONLY)
            for each in inspect.signature(getattr(tb, name)).parameters.values()
        ]
        words = [word for word in listed.split(", ") if word != "..."]
        by_place = [word for word in words if not word.endswith("=")]
        assert set(words) <= set(real), name
        assert by_place == real[: len(by_place)], name
