"""The code keeps to the stages of docs/architecture.md."""

import re
from pathlib import Path

import pytest
from support.tools import BIN, ROOT, run, run_json

CORE, TOOLS = ROOT / "libcore", ROOT / "tools"
STAGES = sorted(path.name for path in CORE.iterdir() if path.is_dir())
PURE_STAGES = ["model", "analysis", "check", "rules", "report"]

# Any other header, such as <unistd.h>, <fstream> or <filesystem>, may reach outside the process.
PURE_LIBRARY_HEADERS = set("""
    algorithm any array atomic bit bitset cassert cctype charconv chrono climits cmath compare concepts cstddef cstdint
    cstring ctime deque functional future initializer_list iterator limits list map memory numeric optional queue
    ranges set span stdexcept string string_view tuple type_traits unordered_map unordered_set utility variant vector
    fmt/format.h fmt/ranges.h""".split())
IO_HEADERS = {f"base/{name}.hpp" for name in ("atomic_file", "fd", "input_file", "line_reader", "stop_signals",
                                              "watchdog")}
READS_CLOCK = re.compile(r"::now\(|\b(steady_to_wall|clock_gettime|gettimeofday)\(|\btime\((nullptr|NULL|0)\)")


def sources(folder):
    return sorted(folder.rglob("*.[ch]pp"))


def includes(path, opener):
    return re.findall(rf'^\s*#\s*include\s*{opener}([^">]+)', path.read_text(), re.MULTILINE)


def offences(folder, opener, is_allowed):
    """A line for each include under `folder` that starts with `opener` and is not allowed."""
    return [f"{path.relative_to(ROOT)} includes {header}" for path in sources(folder)
            for header in includes(path, opener) if not is_allowed(header)]


def documented_includes():
    """Each folder of libcore, with those that the page's column "May include" allows it."""
    lines = (ROOT / "docs/architecture.md").read_text().splitlines()
    start = next(number for number, line in enumerate(lines) if "| May include |" in line)
    column = lines[start].split("|").index(" May include ")
    allowed = {}
    for line in lines[start + 2:]:
        if not line.startswith("|"):
            break
        cells = [re.findall(r"`(\w+)/`", cell) for cell in line.split("|")]
        (stage,) = cells[1]
        allowed[stage] = {stage, *cells[column]}
    return allowed


def folder_of(header):
    """Nothing for a path with dots, which could lead anywhere."""
    return None if ".." in Path(header).parts else Path(header).parts[0]


def test_the_page_lists_every_stage():
    assert sorted(documented_includes()) == STAGES
    assert set(PURE_STAGES) <= set(STAGES)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_includes_only_what_the_page_allows(stage):
    allowed = documented_includes()[stage]
    assert allowed <= set(documented_includes())
    assert offences(CORE / stage, '"', lambda header: folder_of(header) in allowed) == []


@pytest.mark.parametrize("tool", sorted(path.name for path in TOOLS.iterdir() if path.is_dir()))
def test_a_tool_includes_no_other_tool(tool):
    assert offences(TOOLS / tool, '"', lambda header: folder_of(header) in {tool, *STAGES}) == []


@pytest.mark.parametrize("folder", [CORE, TOOLS], ids=lambda folder: folder.name)
def test_our_own_headers_are_included_in_quotes(folder):
    assert offences(folder, "<", lambda header: not (CORE / header).is_file() and not (TOOLS / header).is_file()) == []


@pytest.mark.parametrize("stage", PURE_STAGES)
def test_a_pure_stage_includes_no_io(stage):
    assert offences(CORE / stage, "<", lambda header: header in PURE_LIBRARY_HEADERS) == []
    assert offences(CORE / stage, '"', lambda header: header not in IO_HEADERS) == []


@pytest.mark.parametrize("stage", PURE_STAGES)
def test_a_pure_stage_reads_no_clock(stage):
    assert [str(path.relative_to(ROOT)) for path in sources(CORE / stage) if READS_CLOCK.search(path.read_text())] == []


def test_reports_take_only_the_field_tables_from_the_store():
    assert offences(CORE / "report", '"', lambda header: folder_of(header) != "store"
                    or header == "store/fabric/fields.hpp") == []


RULE_FOLDERS = {"fabric": ("ibfabricerr", "explain"), "host": ("rdmastat", "explain", "rules"),
                "workload": ("rdmastat", "explain", "workload-rules"), "fleet": ("rdmastat", "explain", "fleet-rules"),
                "probe": ("rdmastat", "explain", "probe-rules"), "triage": ("rdmatriage", "explain")}


@pytest.mark.parametrize("folder", RULE_FOLDERS)
def test_a_rule_is_known_to_one_file_and_its_family_is_listed_and_tested(folder):
    texts = {path: path.read_text() for path in sources(CORE / "rules" / folder)}
    declared = [name for text in texts.values() for name in re.findall(r"constexpr Rule (\w+)_rule\{", text)]
    assert sorted(declared) == sorted(rule["rule"] for rule in run_json(*RULE_FOLDERS[folder])["rules"])
    for name in declared:
        (path,) = [path for path, text in texts.items() if re.search(rf"\b{name}_rule\b", text)]
        test = ROOT / "tests/unit/rules" / folder / f"{path.stem}_test.cpp"
        assert re.search(rf"check_family<\w+>\(\s*{path.stem}_family", test.read_text())


def test_rdmastat_links_nothing_of_the_fabric():
    of_fabric = re.compile(r"rdmakit::(Facts|Topology|Sweep|NodeRef|PortRef|NameIndex|check_fabric)\b")
    assert of_fabric.search(run("nm", "--demangle", BIN / "ibfabricerr").stdout)
    assert not of_fabric.search(run("nm", "--demangle", BIN / "rdmastat").stdout)


def test_infiniband_headers_stay_in_their_folders():
    found = [line for folder in (CORE, TOOLS)
             for line in offences(folder, "<", lambda header: not header.startswith("infiniband/"))]
    allowed = re.compile(r"libcore/source/mad/|"
                         r"(libcore/verbs|tools/ibkv/transport/rdma|tools/rdmaprobe/rank)/\S+ "
                         r"includes infiniband/verbs\.h")
    assert [line for line in found if not allowed.match(line)] == []
