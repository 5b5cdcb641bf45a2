"""What people type without reading the manual: help, units of time, and near misses."""

import json
import time

import pytest
from support.sysfs import Sysfs
from support.tools import ROOT, run, run_json

TOOLS = ["ibfabricerr", "ibkv", "ibtraffic", "rdmans", "rdmaprobe", "rdmastat", "rdmatriage"]


def commands(tool):
    return json.loads(run(tool, "--describe").stdout)["commands"]


@pytest.fixture
def host(tmp_path):
    tree = Sysfs(tmp_path / "root")
    tree.add_mlx5("mlx5_0")
    return tree


@pytest.mark.parametrize("tool", TOOLS)
def test_help_is_a_command(tool):
    assert run(tool, "help").stdout == run(tool, "help", "help").stdout == run(tool, "--help").stdout
    for command in commands(tool):
        name = command["name"]
        assert run(tool, "help", name).stdout == run(tool, name, "--help").stdout
        if not command["arguments"]:
            assert run(tool, name, "help").stdout == run(tool, name, "--help").stdout
    assert "unknown command 'nothing'" in run(tool, "help", "nothing", exit=2).stderr
    assert "did you mean help?" in run(tool, "hlep", exit=2).stderr


def test_an_argument_may_still_be_called_help(host):
    for words in (["list", "help"], ["--", "help"]):
        assert "no device or port 'help'" in run("rdmastat", "--sysroot", host, *words, exit=2).stderr


@pytest.mark.parametrize("line, message", [
    ("ibfabricerr --node leaf1", "unknown option '--node' for check; did you mean --nodes?"),
    ("ibfabricerr --node leaf1 sweep", "did you mean --nodes?"),
    ("ibfabricerr links --node=leaf1", "did you mean --nodes?"),
    ("ibfabricerr links --state file", "unknown option '--state' for links"),
    ("ibfabricerr swep", "did you mean sweep?"),
    ("ibtraffic fabirc", "did you mean fabric?"),
    ("ibkv bnech --threads 2", "did you mean bench?"),
    ("rdmans --timout 5", "did you mean --timeout?"),
])
def test_a_near_miss_names_what_was_meant(line, message):
    assert message in run(*line.split(), exit=2).stderr


@pytest.mark.parametrize("line", ["ibfabricerr -nodes leaf1", "ibfabricerr --ack known", "rdmastat -json"])
def test_a_long_option_needs_both_dashes_and_its_whole_name(line):
    assert run(*line.split(), exit=2).stdout == ""


def test_a_value_may_look_like_an_option(host):
    assert "there is no column 'json'" in run("rdmastat", "--sysroot", host, "--sort", "-json", exit=2).stderr


@pytest.mark.parametrize("tool", [tool for tool in TOOLS if tool != "rdmatriage"])
def test_every_length_of_time_takes_a_unit(tool):
    options = {option["names"][-1]: command["name"] for command in commands(tool) for option in command["options"]
               if option["value"] in ("SECONDS", "MS")}
    assert options
    for option, command in options.items():
        for good in ("10", "10s", "100ms", "0.5m", "1 min", "0m30s"):
            run(tool, command, option, good, "--help")
        for bad in ("10x", "ms", "-1s", "1m30", "99999w", ""):
            assert f"{option}: '{bad}' is not a time" in run(tool, command, option, bad, "--help", exit=2).stderr


@pytest.mark.parametrize("option, longest, too_long", [
    ("-i", ["86400", "8.64e4", "86400s", "86400000ms", "1440m", "23h60m", "1d"], ["86401", "1441m", "1d1ms"]),
    ("-t", ["60000", "0xea60", "60000ms", "60s", "1m"], ["60001", "61s", "1m1ms"]),
])
def test_units_have_their_values_and_a_bare_number_its_released_one(option, longest, too_long):
    for times, status in ((longest, 0), (too_long, 2)):
        for length in times:
            run("ibtraffic", "fabric", option, length, "--help", exit=status)


def test_an_interval_with_a_unit_is_waited_for(host):
    # It is longer than the usual interval, and as 1,500 seconds it would outlast the timeout.
    start = time.monotonic()
    report = run_json("ibtraffic", "--sysroot", host, "-i", "1500ms", "--count", 1, timeout=60)
    assert time.monotonic() - start >= 1.5 and report["seconds"] > 1.2


@pytest.mark.parametrize("words", [["show"], ["show", "--json"], ["show", "--format", "prometheus"], ["check"]])
def test_each_counter_pattern_that_matches_nothing_is_named(host, words):
    def messages(patterns):
        return run("rdmastat", "--sysroot", host, *words, "--counters", patterns).stderr.splitlines()

    assert messages("symbol*,counters/link_downed") == []
    first, second = messages("simbol*,link_downed,ethtool/*")
    assert "no counter matches 'simbol*'" in first and "no counter matches 'ethtool/*'" in second


@pytest.mark.parametrize("words, hint, exit", [
    (["check", "--since", "1h"], "needs --history", 2), (["recable", "plan.csv"], "unexpected argument 'plan.csv'", 2),
    (["check", "--nodes", "leaf1"], "'ibfabricerr links -v' lists the names", 3)])
def test_a_natural_guess_is_shown_the_way(words, hint, exit):
    snapshot = ROOT / "tests/frozen/ibfabricerr/snapshot-1.json"
    assert hint in run("ibfabricerr", *words, "--from-file", snapshot, exit=exit).stderr
