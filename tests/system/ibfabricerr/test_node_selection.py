"""Patterns and lid:N in --nodes and in acknowledgements, and long names in a narrow terminal."""

import json
import re

import pytest
from support.fabric import Fabric, small_tree
from support.terminal import lines_on_terminal
from support.tools import run, run_json

LONG_HOST = "node00005.rack12.cluster.example.org mlx5_1"
ERRORS = {"SymbolErrorCounter": 500, "LinkErrorRecoveryCounter": 7, "PortRcvErrors": 1234, "PortXmitDiscards": 99}


class Saved:
    """A snapshot in which the cable from leaf001/2 to LONG_HOST has errors."""

    def __init__(self, folder):
        tree = small_tree()
        tree.nodes["node00005"]["description"] = LONG_HOST
        with Fabric(folder, tree) as fabric:
            clean = fabric.json("ibfabricerr", "sweep")
            fabric.plant("leaf001", 2, **ERRORS)
            sick = fabric.json("ibfabricerr", "sweep")
            fabric.console('Unlink "node00005"')
            without_host = fabric.json("ibfabricerr", "sweep")
        self.lids = {row["name"][:9]: row["lid"] for row in clean["ports"]}
        self.history = ["--history", folder / "fabric.db"]
        for minute, snapshot in enumerate((clean, sick, without_host)):
            path = folder / f"{minute}.json"
            path.write_text(json.dumps({**snapshot, "time": f"2026-01-05T01:0{minute}:00Z"}))
            run("ibfabricerr", "record", *self.history, "--from-file", path, exit=(0, 1))
        self.source = ["--from-file", folder / "1.json"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return Saved(tmp_path_factory.mktemp("fabric"))


@pytest.mark.parametrize("pattern, plainly", [
    ("leaf*", "leaf[000-002]"),
    ("NODE0001?", "node000[10-11]"),
    ("node*1", "node00001,node00011"),
    ("* mlx5_1", "node00005"),
    ("*.example.org", "node00005"),
    ("*00[0-1]/3", "leaf00[0-1]/3,spine00[0-1]/3"),
    ("leaf001/*", "leaf001"),
    ("lid:{node00005}", "node00005"),
    ("lid:{leaf001}/5", "leaf001/5"),
])
def test_a_pattern_selects_what_the_list_would(saved, pattern, plainly):
    def ports(nodes):
        return run_json("ibfabricerr", "sweep", *saved.source, "--nodes", nodes)["ports"]

    assert ports(pattern.format(**saved.lids)) == ports(plainly) != []


def test_a_pattern_that_matches_nothing_says_so(saved):
    assert "gpu* is not on the fabric" in run("ibfabricerr", "links", *saved.source, "--nodes", "gpu*", exit=3).stderr
    assert "gpu* is not on" in run("ibfabricerr", "links", *saved.source, "--nodes", "gpu*,leaf*", exit=4).stderr
    assert "is not a range" in run("ibfabricerr", "links", *saved.source, "--nodes", "leaf[a-c]*", exit=2).stderr


@pytest.mark.parametrize("nodes", ["lid:{node00005}", "lid:{leaf001}", "lid:{leaf001}/2", "node*5", "leaf*/2"])
def test_events_are_found_by_pattern_and_by_the_lid_of_a_host_that_is_down(saved, nodes):
    events = run_json("ibfabricerr", "events", *saved.history, "--nodes", nodes.format(**saved.lids))["events"]
    assert [event["event"] for event in events] == ["errors", "link_down"]


def test_events_of_other_lids_are_left_out(saved):
    quiet = f"lid:{saved.lids['node00001']}"
    assert run_json("ibfabricerr", "events", *saved.history, "--nodes", quiet)["events"] == []
    assert "lid:999 is not in" in run("ibfabricerr", "events", *saved.history, "--nodes", "lid:999", exit=3).stderr


@pytest.mark.parametrize("entry, status", [("node*5", 0), ("leaf*/2", 0), ("lid:{node00005}", 0), ("node*1", 1)])
def test_acknowledgements_take_the_same_names(saved, tmp_path, entry, status):
    (tmp_path / "known").write_text(f"{entry.format(**saved.lids)} 2199-01-01 ticket 7\n")
    report = run_json("ibfabricerr", "check", *saved.source, "--acknowledged", tmp_path / "known", exit=status)
    assert {finding["acknowledged"] for finding in report["findings"]} == {None if status else "ticket 7"}


@pytest.mark.parametrize("options", [[], ["-o", "+lid"], ["-n"], ["-o", "name,port,errors"]])
def test_sweep_keeps_every_error_whole_in_80_columns(saved, options):
    lines = lines_on_terminal("ibfabricerr", "sweep", *saved.source, *options)
    assert max(map(len, lines)) <= 80
    row = re.search(r"^leaf001 +2 .*(\n +.*)+", "\n".join(lines), re.M)[0]
    assert {f"{name}={count}" for name, count in ERRORS.items()} <= set(row.split())


def test_a_pipe_gets_one_whole_line_for_each_row(saved):
    lines = run("ibfabricerr", "sweep", *saved.source, "--nodes", "node00005", "-n").stdout.splitlines()
    assert len(lines) == 2 and f"{LONG_HOST}/1" in lines[0] and "PortXmitDiscards=99" in lines[0]


@pytest.mark.parametrize("command", ["sweep", "links"])
def test_a_long_peer_keeps_its_device_and_port(saved, command):
    lines = lines_on_terminal("ibfabricerr", command, *saved.source, "--nodes", "node00005")
    assert max(map(len, lines)) <= 80 and re.match(r"leaf001 +2  node0000\S*~ mlx5_1/1 ", lines[1])


def test_a_table_of_findings_keeps_both_ports(saved):
    lines = lines_on_terminal("ibfabricerr", "check", *saved.source, "--sort", "kind")
    assert max(map(len, lines)) <= 80 and re.search(r"leaf001 port 2 <-> node000\S*~ port 1 ", lines[1])


def test_a_table_of_events_keeps_both_ports_and_every_word(saved):
    lines = lines_on_terminal("ibfabricerr", "events", *saved.history, "--sort", "time")
    assert max(map(len, lines)) <= 80 and re.search(r"leaf001/2 <-> node0000\S*~ mlx5_1/1$", lines[1])
    assert set(ERRORS) <= set(" ".join(lines).split())
