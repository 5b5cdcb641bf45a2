"""The bit error rates that a check reads by default: ibsim, with a scripted agent for NVIDIA's vendor class."""

import json
import time

import pytest
from support.fabric import Fabric, ports_by_name, small_tree
from support.nvidia import GENERAL_INFO, PDDR, PPCNT, REGISTER, SILENT, UNSUPPORTED, Agents, made_by_nvidia
from support.saved import read

MODULE_PAGE = 3


@pytest.fixture(scope="module")
def fabric(tmp_path_factory):
    with Fabric(tmp_path_factory.mktemp("survey"), made_by_nvidia(small_tree())) as fabric:
        yield fabric


@pytest.fixture
def agents(fabric):
    for old in fabric.directory.glob("kept*"):
        old.unlink()
    return Agents(fabric)


def serious(report):
    return [(f["rule"], f["ends"][0]["name"], f["ends"][0]["port"]) for f in report["findings"]
            if f["severity"] != "info"]


def asked(sent, register, page=0):
    """The node of each request for that register."""
    return sorted(name for name, mad in sent
                  if mad[1] == 10 and mad[17] == REGISTER and (mad[22] << 8 | mad[23], mad[43]) == (register, page))


def test_a_bad_rate_without_symbol_errors_is_found_with_gets_alone(agents):
    assert agents.json("check")["phy_ports_checked"] == 36
    assert asked(agents.sent("check"), PDDR, MODULE_PAGE) == []
    agents.port("leaf001", 2).effective = (3, 9)
    report = agents.json("check", exit=1)
    assert serious(report) == [("high_ber", "leaf001", 2)] and "leaf001-2 at" in report["findings"][0]["evidence"]
    sent = agents.sent("check", exit=1)
    assert asked(sent, PDDR, MODULE_PAGE) == ["leaf001", "node00005"]
    assert all(mad[3] == 1 and mad[40] & 0x80 == 0 for _, mad in sent if mad[1] == 10)
    assert serious(agents.json("check", "--nodes", "node00005", exit=1)) == serious(report)


@pytest.mark.parametrize("command", [["check"], ["sweep", "--json"], ["record", "--history", "kept.db"],
                                     ["path", "node00001", "node00005"]])
def test_no_phy_sends_none(agents, command):
    agents.port("leaf001", 2).effective = (3, 9)
    assert not any(mad[1] == 10 for _, mad in agents.sent(*command, "--no-phy"))


def test_the_mode_of_correction_decides_the_limit(agents):
    agents.port("leaf001", 2).effective = (3, 13)
    assert serious(agents.json("check")) == []
    agents.port("leaf001", 2).fec = 7
    assert serious(agents.json("check", exit=1)) == [("high_ber", "leaf001", 2)]


@pytest.mark.parametrize("key, reply", [(GENERAL_INFO, UNSUPPORTED), (GENERAL_INFO, SILENT),
                                        ((PPCNT, 0), UNSUPPORTED), ((PPCNT, 0), SILENT)])
def test_a_node_that_refuses_is_no_finding_and_costs_no_other(agents, key, reply):
    agents.nodes["leaf000"].script[key] = [reply]
    report = agents.json("check")
    assert (report["findings"], report["complete"], report["phy_ports_checked"]) == ([], True, 30)
    for node in agents.nodes.values():
        node.script[key] = [reply]
    assert "No port gave bit error rates" in " ".join(agents.run("check").stdout.split())


def test_a_lost_first_query_is_repeated(agents):
    agents.nodes["leaf000"].script[GENERAL_INFO] = [SILENT, None]
    assert agents.json("check")["phy_ports_checked"] == 36


def test_the_survey_ends_at_its_time_limit(agents):
    for node in agents.nodes.values():
        node.script[PPCNT, 0] = [SILENT]
    start = time.monotonic()
    result = agents.fabric.run("ibfabricerr", "check", "-t", 60_000, env=agents.env(lag=True))
    assert "The time for that ran out" in " ".join(result.stdout.split()) and time.monotonic() - start < 50


@pytest.mark.parametrize("options", [[], ["--phy"]])
def test_a_snapshot_keeps_the_readings(agents, options):
    bad = agents.port("leaf001", 2)
    bad.effective, bad.module.rx[1] = (3, 9), -9.5
    snapshot = agents.run("sweep", "--json", *options).stdout
    assert serious(read("check", snapshot, exit=1)[0]) == [("high_ber", "leaf001", 2), ("weak_light", "leaf001", 2)]
    saved, live = ports_by_name(read("phy", snapshot)[0]), ports_by_name(agents.json("phy"))
    assert saved == live if options else saved["leaf001", 2] == live["leaf001", 2]
    if options:
        assert read("nodes", snapshot)[0]["nodes"] == agents.json("nodes")["nodes"]
    assert read("sweep", snapshot)[0] == json.loads(snapshot)


def test_record_spreads_the_rates_and_keeps_their_fault_open(agents):
    record = ["record", "--history", "kept.db"]
    everyone = asked(agents.sent(*record), PPCNT)
    turns = [asked(agents.sent(*record), PPCNT) for _ in range(10)]
    assert sorted(sum(turns, [])) == everyone and max(map(len, turns)) < len(everyone) / 2
    bad = agents.port("leaf001", 2)
    bad.effective, bad.module.rx[1] = (3, 9), -9
    found = []
    for errors in range(1, 14):
        bad.errors = (errors * 10 ** 6, 0)
        found.append(bool(serious(agents.json(*record, exit=(0, 1)))))
    assert found == sorted(found) and all(found[9:])
    # The light is seen to be right again at once, although it is not that switch's turn and the rate is good.
    bad.effective, bad.module.rx[1] = (15, 255), 1
    assert serious(agents.json(*record, exit=1)) == [("high_ber", "leaf001", 2)]
    bad.module.serial = "another"
    agents.run(*record)
    assert [fault["status"] for fault in agents.json("faults", *record[1:])["faults"]] == ["proving"]


def test_a_module_that_was_not_read_is_not_taken_for_good(agents):
    agents.port("leaf001", 2).module.rx[1] = -9
    check = ["check", "--state", "kept.json"]
    agents.run(*check, "--phy", exit=1)
    agents.port("leaf001", 2).module.rx[1] = 1
    agents.run(*check, "--no-phy", exit=1)
    agents.run(*check)
