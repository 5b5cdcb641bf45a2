"""Runs the manual's commands as written, on the demo's fabric, and follows its links.

A `console` block holds commands after '$ ', and what they print. Only figures that depend on time may differ.
A last line of '...' stands for the rest of the output.
"""

import re
import sys

import pytest
from support.fabric import Fabric
from support.tools import BIN, ROOT, run

sys.path.insert(0, str(ROOT / "tests/lab"))
import demo  # noqa: E402

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
DEPENDS_ON_TIME = re.compile(r"""
    \d{4}-\d\d-\d\d\s+\d\d:\d\d:\d\d                        # a time
  | \([\d.,]+[kMG]?/(s|min|h|d)\)                           # a rate
  | bit\s+error\s+rate\s+about\s+\de-\d+
  | changes\s+in\s+[\d.]+\s+(ms|s|min)\b
""", re.X)


def examples(page):
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)
    return [example.partition("\n")[::2] for block in blocks for example in re.split(r"^\$ ", block, flags=re.M)[1:]]


def comparable_lines(text):
    """A masked figure has no fixed width, so a paragraph that holds one may wrap anywhere, and becomes one line."""
    lines = []
    for paragraph in text.rstrip("\n").split("\n\n"):
        masked, count = DEPENDS_ON_TIME.subn("<time>", paragraph)
        lines += [" ".join(masked.split())] if count else paragraph.splitlines()
        lines.append("")
    return lines[:-1]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a command as ./dev shell would, and returns all that it prints."""
    directory = tmp_path_factory.mktemp("demo")
    with Fabric(directory, demo.demo_topology()) as fabric:
        demo.plant_faults(fabric)
        demo.save_host(directory / "saved-host")
        demo.save_fleet(directory)
        demo.save_dead_job(directory)
        env = demo.attach_programs(fabric)
        yield lambda command: run("bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}",
                                  env=env, cwd=directory, exit=(0, 1)).stdout


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(shell, page):
    for command, output in examples(page):
        shown, printed = comparable_lines(output), comparable_lines(shell(command))
        if shown[-1:] == ["..."]:
            shown = shown[:-1]
            printed = printed[:len(shown)]
        assert printed == shown, command


def test_only_time_is_masked():
    shown = examples(ROOT / "README.md")[0][1]
    for right, wrong in (("port 25 ", "port 26 "), ("+4,812", "+4,813"), ("1,800 cables", "1,801 cables")):
        assert comparable_lines(shown.replace(right, wrong)) != comparable_lines(shown)


def test_demo_runs(shell):
    printed = run(sys.executable, ROOT / "tests/lab/demo.py", "demo").stdout
    assert "CRITICAL  node00061 mlx5_0 <-> leaf003 port 2" in printed
    ending = printed.rpartition("./dev shell")[2]
    triage, page = re.findall(r"^    (\S.*)", ending, re.M)
    assert shell(triage).startswith("The network was at fault")
    assert "leaf003" in shell(f"{page}; cat fabric.html")


@pytest.mark.parametrize("generator", ["rules.py", "reference.py"])
def test_reference_is_current(generator):
    run(sys.executable, ROOT / "man" / generator, "--check", BIN)


def test_manual_is_short():
    written = [text for text in (page.read_text() for page in PAGES) if "*This page is generated" not in text[:200]]
    assert len(PAGES) - 4 == len(written) <= 15
    assert len(" ".join(written).split()) <= 20_000


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """Each link within the project, as its file and its anchor."""
    targets = (target.partition("#") for target in re.findall(r"\]\(([^):]+)\)", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [f"{file.name}#{anchor}" for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))] == []


def test_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links(PAGES[0])} == set()


def test_man_pages_are_valid_and_name_real_pages():
    manuals = sorted(ROOT.glob("man/*.[157]"))
    complaints = run("mandoc", "-Tlint", "-Wwarning", *manuals, exit=None).stdout
    assert [line for line in complaints.splitlines() if "missing date" not in line] == []
    named = set(re.findall(r"[\w-]+\.md", "".join(page.read_text() for page in manuals).replace("\\-", "-").replace("\\fB", "")))
    assert named and named <= {page.name for page in PAGES}
