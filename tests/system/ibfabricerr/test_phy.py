"""The physical layer of a live fabric: ibsim, with a scripted agent for NVIDIA's vendor class."""

import os
import time

import pytest
from support import nvidia
from support.aged import Years
from support.fabric import Fabric, ports_by_name, small_tree
from support.metrics import assert_served_whole, checked_metrics
from support.nvidia import COPPER, GENERAL_INFO, PDDR, PLIB, PMLP, PPCNT, REGISTER, Agents, Module, made_by_nvidia

HISTORY = ["--history", "fabric.db"]


@pytest.fixture(scope="module")
def aged(tmp_path_factory):
    tree = made_by_nvidia(small_tree())
    tree.nodes["node00011"]["vendor"] = 0x1175
    with Fabric(tmp_path_factory.mktemp("phy"), tree) as fabric:
        with Years(fabric) as years:
            years.reboot(*years.hosts())
            years.carry_traffic()
        yield fabric


@pytest.fixture
def agents(aged):
    return Agents(aged)


def findings_of(agents, *options, info=()):
    """Those above info, and those of the rules in `info`, by rule and first end."""
    report = agents.json("check", "--phy", *options, exit=(0, 1))
    assert report["complete"]
    return {(f["rule"], *(f'{end["name"].split()[0]}/{end["port"]}' for end in f["ends"][:1])): f
            for f in report["findings"] if f["severity"] != "info" or f["rule"] in info}


def severities(findings):
    return {key: finding["severity"] for key, finding in findings.items()}


def register_of(mad):
    return int.from_bytes(mad[22:24], "big") if mad[1] == 10 and mad[17] == REGISTER else None


@pytest.mark.parametrize("knows_microwatts", [True, False])
def test_each_port_gets_its_own_readings_in_either_unit(agents, knows_microwatts):
    for node in agents.nodes.values():
        node.knows_microwatts = knows_microwatts
    agents.port("leaf001", 2).lanes = (7, 6, 5, 4)
    agents.port("leaf001", 3).module.rx[1] = -9
    agents.port("leaf001", 4).down = (200, 0)
    agents.port("leaf001", 5).module.rx[7] = -41
    rows = ports_by_name(agents.json("phy"))
    for name, node in agents.fabric.topology.nodes.items():
        for number in node["cables"] if name != "node00011" else ():
            port, row = agents.port(name, number), rows[name, number]
            assert row["raw_ber"] == float("%de-%d" % port.raw) and row["symbol_ber"] == 1.5e-254
            assert (row["lane_errors"], row["seconds_counted"]) == (port.lane_errors, port.seconds)
            module = row["module"]
            assert (module["serial"], module["celsius"], module["length_m"]) == (
                port.module.serial,
                port.module.celsius,
                30,
            )
            for side, levels in (("rx", port.module.rx), ("tx", port.module.tx)):
                expected = [levels[lane] if knows_microwatts else levels[lane] // 1 for lane in port.lanes]
                assert module[f"{side}_dbm"] == pytest.approx(expected, abs=0.02)
    assert rows["leaf001", 4]["link_down_reason"] == "200" and rows["leaf001", 4]["fec"] == "RS(544,514)+PLR"
    assert rows["node00011", 1]["module"] is None and rows["node00011", 1]["raw_ber"] is None
    assert findings_of(agents).keys() == {("weak_light", "leaf001/3")}


def test_nodes(agents):
    agents.nodes["node00002"].offers_registers = False
    nodes = {node["name"].split()[0]: node for node in agents.json("nodes")["nodes"]}
    leaf, truth = nodes["leaf002"], agents.nodes["leaf002"]
    assert [leaf[key] for key in ("model", "firmware", "psid", "serial", "uptime_seconds", "celsius")] == [
        "Quantum", "27.2012.1010", truth.psid, "SN-leaf002", truth.uptime, 55]
    assert {fan["fan"]: fan["rpm"] for fan in leaf["fans"]} == truth.fans
    assert [nodes["node00002"][key] for key in ("firmware", "serial", "celsius", "fans")] == [
        "20.39.1002",
        None,
        None,
        None,
    ]
    assert [nodes["node00011"][key] for key in ("model", "firmware", "uptime_seconds")] == [None] * 3
    assert agents.run("nodes", "--nodes", "leaf001", "-n", "-o", "name").stdout == "leaf001\n"
    assert max(len(line) for command in ("nodes", "phy") for line in agents.run(command).stdout.splitlines()) <= 80


def test_it_only_reads_and_only_where_it_may(agents):
    agents.nodes["node00002"].offers_registers = False
    for command in (["phy"], ["nodes"], ["check"], ["check", "--phy"], ["record", "--phy", "--history", "audit.db"]):
        sent = agents.sent(*command)
        assert {mad[3] for _, mad in sent} == {1}  # Get.
        vendor = [(name, mad) for name, mad in sent if mad[1] not in (1, 4, 0x81)]
        assert {(mad[1], mad[16], mad[17]) for _, mad in vendor} == {(10, 0, GENERAL_INFO), (10, 0, REGISTER)}
        for name, mad in vendor:
            # PPCNT's clr is the top bit of byte 40, and MTMP's mtr is in byte 44.
            assert mad[40] in (0, 0x20) and not any(mad[24:36] + mad[44:])
            assert name != "node00011" and (name != "node00002" or mad[17] == GENERAL_INFO)
    for command in (["sweep", "--details"], ["links"], ["topology"]):
        assert {mad[1] for _, mad in agents.sent(*command)} <= {1, 4, 0x81}


def test_a_selection_asks_only_its_ports(agents):
    sent = agents.sent("phy", "--nodes", "node00005")
    assert {name for name, mad in sent if mad[1] == 10} == {"node00005", "leaf001"}
    assert {(name, mad[37]) for name, mad in sent if register_of(mad) in (PPCNT, PDDR, PMLP)} == {
        ("node00005", 1), ("leaf001", agents.port("leaf001", 2).local)}


def test_busy_and_passing_faults_are_tried_again_and_refusals_are_no_problem(agents):
    agents.nodes["leaf000"].script = {(PPCNT, 0): [nvidia.BUSY, nvidia.BUSY, None], (PDDR, 3): [nvidia.SHORT, None],
                                      (PLIB, 0): [nvidia.SILENT, None]}
    agents.nodes["leaf001"].script = {(PPCNT, 0): [nvidia.UNSUPPORTED], (PMLP, 0): [(4, "0014")]}
    agents.nodes["leaf002"].script = {(PLIB, 0): [nvidia.BAD_PARAMETER]}
    agents.nodes["spine000"].script = {GENERAL_INFO: [(4, "0004")]}
    report = agents.json("phy")
    rows = ports_by_name(report)
    assert report["problems"] == []
    assert all(rows["leaf000", port]["raw_ber"] and rows["leaf000", port]["module"]["rx_dbm"] for port in range(1, 7))
    assert rows["leaf001", 1]["raw_ber"] is None and len(rows["leaf001", 1]["module"]["rx_dbm"]) == 4
    assert rows["leaf002", 1]["module"] is None and rows["spine000", 1]["fec"] is None


@pytest.mark.parametrize("reply, reason", [
    (nvidia.BUSY, "the agent stayed busy"), (nvidia.SHORT, "malformed reply"), (nvidia.NONSENSE, "malformed reply"),
    ((37, "63"), "malformed reply"), (nvidia.SILENT, "no answer")])
@pytest.mark.parametrize("register, key", [((PPCNT, 0), "raw_ber"), ((PDDR, 3), "module")])
def test_a_bad_reply_is_one_problem_and_costs_nothing_else(agents, register, key, reply, reason):
    agents.nodes["node00004"].script = {register: [reply]}
    report = agents.json("phy", exit=4)
    assert [(p["kind"], p["name"], p["reason"]) for p in report["problems"]] == [
        ("vendor_query", "node00004 mlx5_0", reason)
    ]
    assert {name for (name, _), row in ports_by_name(report).items() if row["peer"] and row[key] is None} == {
        "node00004", "node00011"}


def test_a_fabric_that_ignores_the_class_is_one_problem_and_no_finding(agents):
    for node in agents.nodes.values():
        node.script = {GENERAL_INFO: [nvidia.SILENT]}
    report = agents.json("check", "--phy", exit=4)
    assert [problem["reason"] for problem in report["problems"]] == ["no answer; the same on 15 other nodes"]
    assert report["phy_ports_checked"] == 0 and {f["severity"] for f in report["findings"]} <= {"info"}


def test_bit_error_rates_and_their_near_misses(agents):
    for number, changes in enumerate([
            {"symbol": (2, 12)}, {"symbol": (6, 15)}, {"symbol": (5, 15)},
            {"symbol": (1, 9), "seconds": 124 * 60, "lane_errors": [0] * 4}], 1):
        vars(agents.port("leaf000", number)).update(changes)
    for number, changes in enumerate([
            {"effective": (6, 12)}, {"effective": (4, 12)}, {"effective": (2, 12), "fec": 7},
            {"symbol": (0, 0), "errors": (0, 10**7)}], 1):
        vars(agents.port("leaf001", number)).update(changes)
    agents.port("leaf002", 1).set_lane_rates(1e-8, 1e-8, 2e-6, 1e-8)
    agents.port("leaf002", 2).set_lane_rates(3e-8, 1e-8, 2e-6, 1e-8)
    agents.port("leaf002", 3).set_lane_rates(1e-9, 5e-7, 1e-9, 1e-9)
    found = findings_of(agents)
    assert severities(found) == {
        ("high_ber", "leaf000/1"): "critical",
        ("high_ber", "leaf000/2"): "warning",
        ("high_ber", "leaf001/1"): "warning",
        ("high_ber", "leaf001/3"): "critical",
        ("high_ber", "leaf001/4"): "critical",
        ("weak_lane", "leaf002/1"): "warning",
    }
    assert "At leaf002, lane 3 has a raw BER of 2e-6" in found["weak_lane", "leaf002/1"]["evidence"]
    assert findings_of(agents, info=("high_ber", "weak_lane")).keys() - found.keys() == {
        ("high_ber", "leaf000/4"), ("weak_lane", "leaf002/3")}


def test_light_and_heat_and_what_is_no_fault(agents):
    agents.port("node00001", 1).module.rx[2] = -7.5
    agents.port("leaf000", 3).module.tx[0] = -8
    agents.port("leaf000", 4).module.rx[3] = 5.5
    agents.port("leaf000", 5).module.celsius = 76
    agents.port("leaf001", 1).module.rx[:4] = [-7, -6.9, -5, -6]
    agents.port("leaf001", 2).module.celsius = 75
    agents.port("leaf001", 3).module.rx[4:] = [-40] * 4  # The other half of a twin module.
    agents.port("leaf001", 4).module.rx = [-40] * 8  # It cannot be measuring, since the link is up.
    agents.port("leaf001", 5).module = Module("copper", COPPER, celsius=90, rx=[-20] * 8)
    agents.port("leaf001", 6).module = Module("active", nvidia.ACTIVE, technology=0x0C, rx=[-20] * 8)
    agents.port("leaf002", 1).module = Module("blind", celsius=90, rx=[-20] * 8, monitors=0)
    agents.port("leaf002", 2).module = Module("no-limits", celsius_limit=0, limits=(-40, -40))
    agents.port("leaf002", 7).module = Module("uncabled", rx=[-40] * 8)
    found = findings_of(agents)
    assert found.keys() == {("weak_light", "leaf000/2"), ("weak_light", "leaf000/3"), ("strong_light", "leaf000/4"),
                            ("hot_module", "leaf000/5")}
    weak = found["weak_light", "leaf000/2"]
    assert weak["evidence"] == (
        "At node00001 mlx5_0, lane 3 receives -7.5 dBm (the module's limit is -6.99). The serial "
        "numbers are leaf000-2 at leaf000 and node00001-1 at node00001 mlx5_0."
    )
    assert [(m["name"], m["value"]) for m in weak["measurements"]] == [
        ("rx_dbm_lane_3", -7.5), ("serial", "leaf000-2"), ("serial", "node00001-1")]
    assert "replace the module at leaf000 port 3" in found["weak_light", "leaf000/3"]["advice"]
    assert found["hot_module", "leaf000/5"]["kind"] == "environment"


def test_fans_chips_and_firmware(agents):
    agents.nodes["leaf000"].fans[3] = 0
    agents.nodes["leaf001"].fans = dict.fromkeys(range(1, 7), 0)
    agents.nodes["leaf002"].celsius, agents.nodes["spine000"].celsius = 106, 105
    for number in range(1, 5):
        agents.port("leaf002", number).module.celsius = 80
    agents.nodes["spine001"].firmware = (27, 2010, 6102)
    agents.nodes["node00001"].firmware = agents.nodes["node00002"].firmware = (20, 31, 1014)
    agents.nodes["node00003"].psid, agents.nodes["node00003"].firmware = "DEL0000000010", (20, 35, 1012)
    found = findings_of(agents, info=("odd_firmware", "fan_stopped"))
    assert severities(found) == {
        ("fan_stopped", "leaf000/None"): "warning", ("fan_stopped", "leaf001/None"): "info",
        ("hot_chip", "leaf002/None"): "warning", ("hot_module", "leaf002/None"): "warning",
        ("odd_firmware", "spine001/None"): "warning", ("odd_firmware",): "info"}
    assert found[("odd_firmware",)]["hosts"] == ["node00001", "node00002"]
    assert len(found["hot_module", "leaf002/None"]["members"]) == 4
    assert agents.run("check", "--phy", "--print-hosts", exit=1).stdout == ""
    assert findings_of(agents, "--nodes", "node00000") == {}


def test_a_bad_cable_names_its_lane_serial_and_rate_since_boot(tmp_path):
    with Fabric(tmp_path, made_by_nvidia(small_tree())) as fabric:
        agents = Agents(fabric)
        (tmp_path / "cabling").write_text(agents.run("sweep", "--json").stdout)
        agents.nodes["leaf001"].uptime = 10 * 3600
        agents.port("leaf001", 2).module.serial = agents.port("node00005", 1).module.serial = "AOC77"
        agents.port("leaf001", 2).set_lane_rates(1e-8, 9e-7, 1e-8, 1e-8)
        agents.port("leaf002", 6).down = (23, 0)
        fabric.plant("leaf001", 2, SymbolErrorCounter=5000)
        fabric.console('Unlink "leaf002"[6]')
        fabric.configure()
        found = findings_of(agents, "--expect", "cabling")
        for words in ("5,000 (500/h since boot)", "at leaf001 are on lane 2", "The cable's serial number is AOC77"):
            assert words in found["bit_errors", "leaf001/2"]["evidence"]
        assert "last link-down, leaf002 gives: cable unplugged" in found["cable_down", "leaf002/6"]["evidence"]
        # A clear may have hidden errors, so a low rate since the boot acquits nothing.
        for limits, severity in (
            ("499/h", "warning"),
            ("501/h", "info"),
            ("501/h\nSymbolErrorCounter=100", "warning"),
        ):
            (tmp_path / "limits").write_text(f"SymbolErrorCounter={limits}\n")
            found = findings_of(agents, "--threshold-file", "limits", info=["bit_errors"])
            assert severities(found) == {("bit_errors", "leaf001/2"): severity}


def test_files_that_are_no_longer_written_go_before_they_are_stale(agents, tmp_path):
    record = ["record", "--history", tmp_path / "own.db", "--textfile-dir", tmp_path]
    agents.run(*record, "--phy")
    os.utime(tmp_path / "rdmakit-fabric-phy.prom", (time.time() - 8 * 60,) * 2)
    agents.run(*record)
    assert not (tmp_path / "rdmakit-fabric-phy.prom").exists() and (tmp_path / "rdmakit-fabric-nodes.prom").exists()


def test_a_history_keeps_the_readings_and_sees_a_new_serial(agents, tmp_path):
    agents.port("leaf000", 5).module.celsius = 76.25
    agents.port("leaf001", 2).module.serial = agents.port("node00005", 1).module.serial = "OLD"
    agents.run("record", "--phy", *HISTORY, "--textfile-dir", tmp_path, exit=1)
    for command, key in (("phy", "ports"), ("nodes", "nodes")):
        assert agents.json(command, *HISTORY)[key] == agents.json(command)[key]
    assert ("hot_module", "leaf000/5") in findings_of(agents, *HISTORY)
    assert_served_whole(tmp_path)
    metrics = checked_metrics((tmp_path / "rdmakit-fabric-phy.prom").read_text())
    place = {"guid": agents.fabric.topology.guid("leaf000"), "port": 5}
    assert metrics.value("ibfabric_module_temperature_celsius", **place) == 76.25
    assert metrics.value("ibfabric_phy_lane_errors_total", lane=2, **place) == agents.port("leaf000", 5).lane_errors[1]

    # Neither a run without --phy nor an empty cage makes it forget.
    assert "hot_module" in agents.run("record", *HISTORY, "-v", exit=1).stdout
    agents.port("leaf001", 2).module.kind = nvidia.UNPLUGGED
    agents.run("record", "--phy", *HISTORY, exit=1)
    assert agents.json("events", *HISTORY)["events"] == []
    agents.port("leaf001", 2).module = agents.port("node00005", 1).module = Module("NEW")
    for _ in range(2):
        agents.run("record", "--phy", *HISTORY, exit=1)
    [event] = agents.json("events", *HISTORY)["events"]
    assert (event["event"], [(m["port"], m["value"], m["before"]) for m in event["measurements"]]) == (
        "replaced", [(2, "NEW", "OLD"), (1, "NEW", "OLD")])
    assert agents.run("events", *HISTORY).stdout.count("serial NEW in the place of OLD") == 1


def test_a_mended_cable_stops_showing_its_fault_once_its_quiet_proves_it(agents):
    def record():
        """The ports at which this sweep showed it. Their faults need a repair or a day to close."""
        time = agents.json("record", "--phy", "--history", "mended.db", exit=1)["time"]
        faults = agents.json("faults", "--history", "mended.db", exit=1)["faults"]
        assert [(fault["rule"], fault["status"]) for fault in faults] == [("high_ber", "open")] * 3
        return sorted(fault["ends"][0]["port"] for fault in faults if fault["last_seen"] == time)

    ports = mended, failing, too_rare_to_tell = [agents.port("leaf000", number) for number in (1, 2, 3)]
    for port in ports:
        port.symbol, port.errors = (1, 12), (0, 400_000)
    too_rare_to_tell.symbol = (2, 14)
    assert record() == [1, 2, 3]
    for port in ports:
        port.seconds += 60
    failing.errors = (0, 400_010)
    assert record() == [2, 3]
    # Neither of these two steps alone would be long enough.
    for expected in ([3], []):
        for port in ports:
            port.seconds += 600
        assert record() == expected


def test_a_busy_switch_is_given_up_soon(agents):
    agents.nodes["spine000"].script = {(PLIB, 0): [nvidia.BUSY], REGISTER: [nvidia.BUSY]}
    assert {mad[37] for name, mad in agents.sent("phy", exit=4) if (name, register_of(mad)) == ("spine000", PLIB)} == {
        1,
        2,
        3,
    }
