"""ibfabricerr sweep and links against ibsim."""

import csv
import io
import json
import os
import re
import stat

import pytest
from support.fabric import Fabric, ports_by_name, sample_topology, small_tree
from support.metrics import Metrics, assert_served_whole, checked_metrics, checked_openmetrics
from support.tools import BIN, run, sample


def test_real_topology_has_the_cables_of_ibnetdiscover(tmp_path):
    with Fabric(tmp_path, sample_topology(sample("NVIDIA-topograph/example.out"))) as fabric:
        sweep = fabric.json("ibfabricerr", "sweep")
        links = fabric.json("ibfabricerr", "links")["links"]
        listing = fabric.run("ibnetdiscover", "-p").stdout
        # The site has lost a leaf, has two cables of one host the other way round, and some leaves with fewer uplinks.
        assert [f["rule"] for f in fabric.json("ibfabricerr", "check", exit=1)["findings"]] == ["missing_rail", "rail", "uplinks"]
    theirs = set(re.findall(r"^\w+ +\d+ +(\d+) (0x\w+) .* - \w+ +\d+ +(\d+) (0x\w+)", listing, re.M))
    port_guids = {(row["guid"], row["port"]): row["port_guid"] for row in sweep["ports"]}
    linked = [row for row in sweep["ports"] if row["peer"]]
    ours = {(str(row["port"]), row["port_guid"], str(row["peer"]["port"]), port_guids[row["peer"]["guid"], row["peer"]["port"]])
            for row in linked}
    assert len(linked) == 2228 and ours == theirs and len(links) == 1114
    assert all(row["counters"] and row["name"] == row["name"].strip() for row in sweep["ports"])


@pytest.mark.parametrize("topology", [[], ["--discovery", "libibnetdisc"], ["--load-cache", "cache"]])
def test_reference_fabric_is_read_exactly_and_gently(reference, topology):
    reference.run("ibnetdiscover", "--cache", "cache")
    errors = {"SymbolErrorCounter": 3, "LinkErrorRecoveryCounter": 4, "LinkDownedCounter": 255, "PortRcvErrors": 6,
              "PortRcvRemotePhysicalErrors": 7, "PortRcvSwitchRelayErrors": 8, "PortXmitDiscards": 9,
              "PortXmitConstraintErrors": 10, "PortRcvConstraintErrors": 11, "LocalLinkIntegrityErrors": 12,
              "ExcessiveBufferOverrunErrors": 13, "VL15Dropped": 14, "PortXmitWait": 4_000_000_000}
    reference.plant("leaf003", 2, **errors)
    reference.plant("node00899", 1, SymbolErrorCounter=65535)
    reference.plant("node00899", 1, "PortCountersExtended", PortUnicastXmitPkts=2**53 + 1)
    result, sent = reference.audit("ibfabricerr", "sweep", "--json", *topology)
    report = json.loads(result.stdout)
    ports = ports_by_name(report)

    assert list(report)[:5] == ["schema", "host", "time", "complete", "problems"] and report["complete"]
    assert sum(row["peer"] is not None and row["state"] == "active" for row in ports.values()) == 3600
    assert list(ports) == sorted(ports)
    leaf, host = ports["leaf003", 2], ports["node00899", 1]
    assert errors.items() <= leaf["counters"].items() and leaf["saturated"] == ["LinkDownedCounter"]
    assert (leaf["type"], leaf["width"], leaf["speed"], leaf["gbps"]) == ("switch", 4, "HDR", 200)
    assert leaf["peer"] == {"guid": reference.topology.guid("node00061"), "port": 1, "name": "node00061 mlx5_0", "type": "ca", "label": None}
    assert leaf["tx_bytes"] == 4 * leaf["counters"]["PortXmitData"] > 0
    assert host["counters"]["PortUnicastXmitPkts"] == 2**53 + 1 and host["saturated"] == ["SymbolErrorCounter"]
    assert sum(row["counters"]["SymbolErrorCounter"] for row in ports.values()) == 3 + 65535
    assert sent["sets"] == 0 and sent["pma"] == 965 + 2 * 3600
    assert sent["peak_smp"] <= 8 and sent["peak"] <= 8 + 128 and sent["peak_per_agent"] <= 2


def test_down_ports_and_details(small):
    small.plant("leaf001", 2, "PortXmitDiscardDetails", PortInactiveDiscards=5)
    small.plant("leaf001", 2, "PortRcvErrorDetails", PortLocalPhysicalErrors=6, PortLoopingErrors=7)
    small.console('Error "node00009"[1] 100 22')
    report = small.json("ibfabricerr", "sweep", "--details", exit=4)
    ports = ports_by_name(report)
    down, counters = ports["leaf001", 8], ports["leaf001", 2]["counters"]
    assert (down["state"], down["peer"], down["width"], down["counters"]["LinkDownedCounter"]) == ("down", None, None, 0)
    assert (counters["PortInactiveDiscards"], counters["PortLocalPhysicalErrors"], counters["PortLoopingErrors"]) == (5, 6, 7)
    assert "SymbolErrorCounter" in ports["node00009", 1]["counters"]
    assert "PortInactiveDiscards" not in ports["node00009", 1]["counters"]
    assert [(p["name"], p["attribute"]) for p in report["problems"]] == [("node00009 mlx5_0", "PortXmitDiscardDetails")]


def test_selection(small):
    def selected(*options, **expect):
        return set(ports_by_name(small.json("ibfabricerr", "sweep", *options, **expect)))

    host = int(small.topology.guid("node00005"), 16)
    assert len(selected("--ca")) == 12 and len(selected("--switch")) == 30 and selected("--router") == set()
    assert selected("-G", hex(host)) == selected("-G", hex(host + 1)) == {("node00005", 1)}
    assert selected("-G", small.topology.guid("leaf001") + "/7") == {("leaf001", 7)}
    assert selected("--nodes", "node0000[4-5]", "--switch") == {("leaf001", 1), ("leaf001", 2)}
    assert selected("--nodes", "node00004,typo", exit=4) == {("leaf001", 1), ("node00004", 1)}
    counters = small.json("ibfabricerr", "sweep", "-c", "-s", "vl15dropped")["ports"][0]["counters"]
    assert "PortRcvErrors" in counters and not {"VL15Dropped", "PortRcvSwitchRelayErrors"} & set(counters)


def test_table_and_csv(small):
    small.plant("leaf000", 2, SymbolErrorCounter=3)
    table = small.run("ibfabricerr", "sweep").stdout.splitlines()
    assert table[0].split() == ["NAME", "PORT", "PEER", "LINK", "TX", "RX", "ERRORS"]
    assert table[2].endswith("SymbolErrorCounter=3") and max(map(len, table[3:])) <= 80
    worst = small.run("ibfabricerr", "-n", "-o", "name,symbolerrorcounter", "--sort", "-SymbolErrorCounter", "sweep")
    assert worst.stdout.splitlines()[0].split() == ["leaf000", "3"]
    rows = list(csv.DictReader(io.StringIO(small.run("ibfabricerr", "sweep", "--format", "csv").stdout)))
    assert (len(rows), rows[1]["SymbolErrorCounter"], rows[1]["QP1Dropped"]) == (42, "3", "")


def test_hostile_names_stay_text_everywhere(tmp_path):
    tree = small_tree()
    for host, name in enumerate(["back\\slash\\", "esc\x1b[2J\tbell\x07", "bad\udcff\udcfe", "=cmd|' /C calc'!A0", "twin", "twin"], 1):
        tree.nodes[f"node{host:05}"]["description"] = name
    with Fabric(tmp_path, tree) as fabric:
        # ibsim cannot put a quotation mark in a name, so that one arrives in a snapshot.
        snapshot = fabric.run("ibfabricerr", "sweep", "--json").stdout.replace("leaf000", 'say \\"hi\\"\\n')
        (tmp_path / "snapshot.json").write_text(snapshot)
        fabric.plant("node00002", 1, SymbolErrorCounter=50)
        (tmp_path / "textfile").mkdir()
        fabric.run("ibfabricerr", "sweep", "--format", "prometheus", "--output", "textfile/sweep.prom")
        fabric.run("ibfabricerr", "sweep", "--format", "prometheus", "--output", "textfile/old.prom", "--compat", "infiniband-exporter")
        fabric.run("ibfabricerr", "check", "--format", "prometheus", "--output", "textfile/check.prom", exit=1)
        fabric.run("ibfabricerr", "links", "--format", "prometheus", "--output", "textfile/links.prom", "--from-file", "snapshot.json")
        assert_served_whole(tmp_path / "textfile")
        for command in ("sweep", "links", "check"):
            for source in ([], ["--from-file", "snapshot.json"]):
                def output(name):
                    return fabric.run("ibfabricerr", command, "--format", name, *source, exit=(0, 1)).stdout
                assert checked_metrics(output("prometheus")).series == checked_openmetrics(output("openmetrics")).series
                for name in ("table", "csv", "json"):
                    assert not re.search("[\x00-\x09\x0b-\x1f\udc80-\udcff]", output(name))
                assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(output("csv"))) for cell in row)
    assert len(Metrics((tmp_path / "textfile/sweep.prom").read_text()).find("ibfabric_port_info", name="twin")) == 2


def test_native_metrics_give_bytes(small):
    small.plant("leaf002", 8, "PortCountersExtended", PortXmitData=1000)
    metrics = checked_metrics(small.run("ibfabricerr", "sweep", "--format", "prometheus").stdout)
    port = {"guid": small.topology.guid("leaf002"), "port": 8}
    assert metrics.value("ibfabric_port_transmit_bytes_total", **port) == 4000
    assert metrics.value("ibfabric_port_state", **port) == 1 and metrics.value("ibfabric_port_lanes", **port) is None
    assert len(metrics.find("ibfabric_port_symbol_errors_total")) == 42 and metrics.value("ibfabric_scrape_ok") == 1


def test_exporter_compatibility(small):
    small.plant("node00005", 1, SymbolErrorCounter=3, PortXmitDiscards=2)
    small.plant("node00005", 1, "PortXmitDiscardDetails", PortInactiveDiscards=2)
    small.plant("node00011", 1, PortRcvErrors=1)
    small.console('Error "node00006"[1] 100', 'Error "node00009"[1] 100 1', 'Error "node00010"[1] 100 29')
    small.plant("node00008", 1, PortXmitDiscards=1)
    small.console('Error "node00008"[1] 100 22')
    text = small.run("ibfabricerr", "sweep", "--format", "prometheus", "--compat", "infiniband-exporter", exit=4).stdout
    metrics = Metrics(text)
    (found,) = metrics.find("infiniband_symbolerrorcounter_total", local_name="node00005 mlx5_0")
    assert found.value == 3 and found.labels == {
        "component": "ca", "local_name": "node00005 mlx5_0", "local_guid": "0x2c90300000601", "local_port": "1",
        "remote_guid": small.topology.guid("leaf001"), "remote_port": "2", "remote_name": "leaf001"}
    assert metrics.value("infiniband_portinactivediscards_total", **found.labels) == 2
    assert (metrics.value("infiniband_speed", **found.labels), metrics.value("infiniband_width", **found.labels)) == (53.125, 4)
    assert metrics.value("infiniband_portxmitdata_total", **found.labels) == 72 * metrics.value("infiniband_portxmitpkts_total", **found.labels)
    assert metrics.value("infiniband_scrape_ok") == 0 and metrics.value("infiniband_ibqueryerrors_duration_seconds") > 0
    assert metrics.value("infiniband_bad_status_error", status=110) == 1
    assert metrics.value("infiniband_query_cap_mask_error", local_name="node00009 mlx5_0") == 1
    assert metrics.value("infiniband_print_error", local_name="node00010 mlx5_0") == 1
    assert metrics.value("infiniband_query_failed_error", local_name="node00008 mlx5_0") == 1
    assert len(metrics.find("infiniband_mad_rpc_failed_error")) == 3 and "ibfabric" not in text


def test_stale_cache_lends_no_counters(small):
    small.run("ibnetdiscover", "--cache", "cache")
    lids = small.lids()
    small.plant("node00005", 1, SymbolErrorCounter=5)
    small.console(f'Baselid "node00005"[1] {lids["node00006"]}', f'Baselid "node00006"[1] {lids["node00005"]}')
    (small.directory / "guid2lid").unlink()  # Or OpenSM would put the old LIDs back.
    small.configure()
    report = small.json("ibfabricerr", "sweep", "--load-cache", "cache", exit=4)
    assert {problem["kind"] for problem in report["problems"]} == {"stale_lid"}
    assert ports_by_name(report)["node00006", 1]["counters"] == {}


def test_each_way_of_not_starting_has_its_remedy(tmp_path):
    assert "no InfiniBand port" in run("ibfabricerr", exit=3).stderr
    with Fabric(tmp_path, small_tree(), subnet_manager=False) as fabric:
        assert "no subnet manager" in fabric.run("ibfabricerr", "sweep", exit=3).stderr
        links = fabric.json("ibfabricerr", "links")["links"]
        assert len(links) == 18 and {link["state"] for link in links} == {"init"}
        fabric.configure()
        assert "choose one of ibsim0/1" in fabric.run("ibfabricerr", "-C", "mlx5_9", exit=3).stderr
        unknown = fabric.run("ibfabricerr", "sweep", "-G", "0x42", exit=3)
        assert unknown.stdout == "" and "0x0000000000000042 is not on the fabric" in unknown.stderr
        env = fabric.env()
        env["LD_PRELOAD"] = f"{BIN.parent / 'lab/deny_umad.so'} {env['LD_PRELOAD']}"
        assert "no permission" in fabric.run("ibfabricerr", env=env, exit=3).stderr
        fabric.console('Unlink "node00000"[1]')
        assert "is down; check its cable" in fabric.run("ibfabricerr", exit=3).stderr


def test_output_file_never_looks_alive_after_a_failure(small):
    path = small.directory / "out.prom"
    small.run("ibfabricerr", "sweep", "--format", "prometheus", "--output", path, preexec_fn=lambda: os.umask(0o077))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    run("ibfabricerr", "sweep", "--format", "prometheus", "--output", path, exit=3)
    metrics = checked_metrics(path.read_text())
    assert metrics.value("ibfabric_scrape_ok") == 0 and all("scrape" in name for name in metrics.names)


def test_closed_pipe_is_quiet_and_a_full_disk_is_not(reference):
    reference.run("ibfabricerr", "sweep", "--json", "--output", "snapshot.json")
    command = f"{BIN}/ibfabricerr sweep --from-file {reference.directory}/snapshot.json"
    assert run("bash", "-c", f"trap '' PIPE; {command} | head -1").stderr == ""
    assert "No space left" in run("bash", "-c", f"{command} >/dev/full", exit=3).stderr
