"""Listing and closing faults, and what draining makes of them. tests/unit/fabric has their lifetimes."""

import os
import re
from datetime import timedelta

import pytest
from support.fabric import Fabric, small_tree
from support.site import START, stamp
from support.timer import UnitTimer
from support.tools import BIN, ROOT, run


@pytest.mark.parametrize("keeper", [["record", "--history"], ["check", "--state"]])
def test_a_lost_cable_is_missing_until_it_is_closed_by_hand(small, keeper):
    def serious():
        findings = small.json("ibfabricerr", *keeper, "kept", exit=(0, 1))["findings"]
        return {finding["rule"]: finding["since"] for finding in findings if finding["severity"] != "info"}

    faults = ["ibfabricerr", "faults", keeper[1], "kept"]
    assert serious() == {}
    small.console('Unlink "leaf002"[6]')
    small.plant("leaf002", 6, LinkDownedCounter=1)
    small.plant("leaf002", 1, SymbolErrorCounter=400)
    small.configure()
    first = serious()
    assert first.keys() == {"cable_down", "bit_errors"} and all(first.values()) and serious() == first
    for words, message in ((["leaf002/6"], "needs --reason"),
                           (["leaf002/6,leaf001", "--reason", "x"], "none was closed")):
        assert message in small.run(*faults, "--close", *words, exit=2).stderr
    assert len(small.json(*faults, exit=1)["faults"]) == 2
    assert "Closed 1 fault" in small.run(*faults, "--close", "SPINE001/3", "--reason", "moved \x1b[2J").stdout
    assert serious().keys() == {"bit_errors"}
    still_open, closed = small.json(*faults, "--all", exit=1)["faults"]
    assert (closed["closed_by"], closed["reason"], still_open["hosts"]) == ("hand", r"moved \x1b[2J", ["node00008"])
    small.run(*faults, "--close", still_open["id"], "--reason", "new cable")
    assert "No open fault" in small.run(*faults).stdout and serious() == {}


def test_a_file_that_is_not_there_is_no_all_clear(tmp_path):
    for words in (["--history", "absent"], ["--state", "absent"], [],
                  ["--history", "absent", "--close", 1, "--reason", "x"]):
        result = run("ibfabricerr", "faults", *words, cwd=tmp_path, env={"RDMAKIT_HISTORY": "absent"}, exit=2)
        assert "absent" in result.stderr and os.listdir(tmp_path) == []


def test_the_timers_history_is_used_only_if_it_is_fresh_and_of_this_fabric(small, site):
    timer = UnitTimer(small)
    timer.tick(0)
    assert "are from " + str(timer.history) in " ".join(timer.run("ibfabricerr").stdout.split())
    assert timer.json("check", "--totals")["judged"] == "totals"
    timer.time = "2026-01-05T00:30"
    for command, exit in (("check", 0), ("faults", 4), ("events", 4)):
        assert "is stale" in timer.run("ibfabricerr", command, exit=exit).stderr
    assert "is stale" in timer.run("ibfabricerr", "--print-hosts", exit=3).stderr
    tree = small_tree()
    for node in tree.nodes.values():
        node["guid"] += 1 << 32
    with Fabric(site.folder / "other", tree) as timer.fabric:
        timer.time = "2026-01-05T00:01"
        assert (timer.json("check")["judged"], timer.json("check")["history"]) == ("totals", None)


def test_a_plain_check_has_the_faults_that_only_the_timers_options_show(small):
    small.run("ibfabricerr", "sweep", "--json", "--output", "cabling.json")
    small.console('Unlink "node00005"[1]')
    timer = UnitTimer(small)
    for minute in (0, 18):
        timer.tick(minute, "--expect", "cabling.json")
    assert timer.run("ibfabricerr", "--print-hosts", exit=1).stdout == "node00005\n"


def test_an_entry_that_the_timer_does_not_read_covers_what_was_known_when_it_was_saved(site):
    known = site.folder / "known"
    known.write_text("node00004 2199-01-01 ticket\n")
    os.utime(known, (0, (START + timedelta(seconds=90)).timestamp()))
    for minute, errors, hosts in ((0, 0, ""), (1, 5, ""), (2, 0, ""), (3, 9000, "node00004\n")):
        site.counters("leaf001", 1)["SymbolErrorCounter"] += errors
        site.record(minute)
        assert run("ibfabricerr", *site.history, "--print-hosts", "--acknowledged", known, exit=(0, 1)).stdout == hosts


def test_old_totals_drain_nobody_and_a_nameless_host_is_mentioned(site):
    for row in site.snapshot["ports"]:
        for end in (row, row["peer"] or {}):
            if end.get("name") == "node00005 mlx5_0":
                end["name"] = "MT4123 ConnectX6 Mellanox Technologies"
    print_hosts = ["ibfabricerr", "check", *site.history, "--print-hosts"]
    site.counters("leaf001", 1)["SymbolErrorCounter"] = 60_000
    site.record(0)
    assert site.faults() == [("bit_errors", "proving")] and run(*print_hosts, exit=1).stdout == ""
    for port in (1, 2):
        site.counters("leaf001", port)["SymbolErrorCounter"] += 400
    site.record(1)
    site.record(2)
    result = run(*print_hosts, exit=1)
    assert result.stdout == "node00004\n" and "no host's name" in result.stderr
    assert site.faults("--at", stamp(0)) == [("bit_errors", "proving")] and site.faults("--nodes", "node00001") == []


def test_the_manuals_drain_script_fails_if_the_check_cannot_run(small):
    script = re.search(r"```sh\n(\[ -s .*?)```", (ROOT / "docs/gate.md").read_text(), re.S)[1]
    script = 'scontrol() { echo "$2"; }\n' + script.replace("/etc/rdma/", "")
    env = small.env(PATH=f'{BIN}:{os.environ["PATH"]}', RDMAKIT_HISTORY="fabric.db")
    assert "no history" in small.run("sh", "-c", script, env=env, exit=3).stderr
    small.run("ibfabricerr", "record", "--history", "fabric.db")
    assert "not fully checked" in small.run("sh", "-c", script, env=env, exit=2).stderr
    (small.directory / "known-faults").write_text("# none\n")
    assert small.run("sh", "-c", script, env=env).stdout == ""
    small.plant("leaf001", 1, SymbolErrorCounter=60_000)
    assert small.run("sh", "-c", script, env=env).stdout == "nodename=node00004\n"


def test_a_past_path_goes_as_far_as_stored_routes_allow(small):
    path = ["ibfabricerr", "path", "node00001", "node00005"]
    small.run("ibfabricerr", "record", "--history", "fabric.db")
    small.plant("leaf001", 2, SymbolErrorCounter=400)
    small.run("ibfabricerr", "record", "--history", "fabric.db", exit=1)
    report = small.json(*path, "--history", "fabric.db", exit=4)
    assert "record --routes" in report["problems"][0]["error"]
    assert [(each["outcome"], each["hops"][0]["rule"]) for each in report["paths"]] == [
        ("unread", None), ("unread", "bit_errors")]
    small.run("ibfabricerr", "record", "--history", "fabric.db", "--routes", exit=1)
    live, past = ([[(hop["name"], hop["port"], hop["rule"]) for hop in each["hops"]]
                   for each in small.json(*path, *source)["paths"]]
                  for source in ([], ["--history", "fabric.db"]))
    assert past == live and len(past[0]) == 4
