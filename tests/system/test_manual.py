"""Runs the commands of the README and the walk-through as written, on the demo's fabric.

A `console` block holds commands after '$ ', and what they print. Figures that depend on time may differ.
"""

import re
import sys

import pytest
from support.fabric import Fabric
from support.tools import ROOT, run

sys.path.insert(0, str(ROOT / "tests/lab"))
import demo  # noqa: E402


def examples(page):
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return [example.partition("\n")[::2] for block in blocks for example in re.split(r"^\$ ", block, flags=re.M)[1:]]


def words(text):
    return set(re.findall(r"[A-Za-z]\w{3,}", text))


@pytest.mark.parametrize("page", ["README.md", "docs/incident.md", "docs/history.md", "docs/recipes.md",
                                  "docs/physical-layer.md", "docs/bring-up.md"])
def test_examples_print_what_the_page_shows(tmp_path, page):
    with Fabric(tmp_path, demo.demo_topology()) as fabric:
        demo.plant_faults(fabric)
        env = demo.attach_programs(fabric)
        assert examples(page)
        for command, shown in examples(page):
            result = run("bash", "-o", "pipefail", "-c", command, env=env, cwd=tmp_path, exit=(0, 1))
            assert not words(shown) - words(result.stdout + result.stderr), f"{command}\n{result.stdout}{result.stderr}"


def test_demo_runs():
    assert "CRITICAL  physical: leaf003 port 2" in run(sys.executable, ROOT / "tests/lab/demo.py", "demo").stdout


def test_links_lead_somewhere():
    links = [(page, target) for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
             for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links and [target for page, target in links if not (page.parent / target).exists()] == []
