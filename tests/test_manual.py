"""Runs the `python` and `sh` blocks of each page, in order, in a copy of the demo's folder."""

import inspect
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

import warpwise as ww
from warpwise.cli.demo import demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, demo_folder, command, tmp_path):
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    names = {}
    for language, code in examples(page):
        if language == "python" and ("import torch" not in code or find_spec("torch")):
            exec(compile(code, page.name, "exec"), names)
        for line in code.splitlines() if language == "sh" else ():
            ran = command(*shlex.split(line)[1:])
            assert ran.code == int("forgery.csv" in line) and "NOT RELIABLE" not in ran.out, (line, ran)


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return ["", *(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (target.suffix != ".md" or heading in headings(target)), (file, heading)


def public_things():
    modules = {"": ww, "signatures.": ww.signatures}
    return {prefix + name: getattr(module, name) for prefix, module in modules.items() for name in module.__all__}


def test_the_reference_gives_every_function_with_its_own_parameters():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    listed = dict(re.findall(r"`([\w.]+)\(([^)]*)\)`", reference.partition("## Results")[0]))
    for name, thing in public_things().items():
        if inspect.isfunction(thing) or name in listed:
            assert listed.get(name) == ", ".join(inspect.signature(thing).parameters), name
        elif inspect.isclass(thing) and not issubclass(thing, Exception):
            assert f"| `{thing.__name__}` |" in reference or f"`{name}(" in reference, name


def test_every_public_function_documents_its_parameters_and_its_result():
    for name, thing in public_things().items():
        if inspect.isfunction(thing):
            text = inspect.getdoc(thing)
            heads = re.findall(
                r"^([\w, ]+)(?: : .*)?$", text.partition("Parameters\n")[2].partition("Returns\n")[0], re.M
            )
            assert ", ".join(heads) == ", ".join(inspect.signature(thing).parameters), name
            assert "Returns\n-------" in text, name
