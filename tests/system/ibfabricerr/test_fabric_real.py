"""The live path on what real fabrics have: misleading counters, labels, slow and hung nodes, and keys."""

import csv
import io
import json
import subprocess

import pytest
from support.fabric import Fabric, fat_tree, ports_by_name, small_tree
from support.metrics import checked_metrics
from support.recorded import ERRORS, RecordedFabric, section, with_canned
from support.tools import BIN, background, run, run_json

LEAF = "0x0200000000002000"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    with RecordedFabric(tmp_path_factory.mktemp("recorded")) as fabric:
        yield fabric


def test_recorded_fabric_gives_its_true_counters_live(recorded):
    assert len(recorded.json("ibfabricerr", "links")["links"]) == 108
    ports = {(row["guid"], row["port"]): row for row in recorded.json("ibfabricerr", "sweep")["ports"]}
    for row in section("PM_INFO"):
        counters = ports[row["NodeGUID"], int(row["PortNumber"])]["counters"]
        for name in ERRORS:
            narrow, wide = int(row[name]), int(row[f"{name}Ext"], 0)
            assert counters[name] == (wide if narrow == 65535 and narrow < wide < 2**63 else narrow), (row, name)
        assert counters["PortXmitData"] == int(row["PortXmitDataExtended"])
    damaged = {row["name"] for row in ports.values() if row["counters"]["SymbolErrorCounter"]}
    assert damaged == {"wren-4 mlx5_0", "wren-12 mlx5_3", "wren-17 mlx5_2", "wren-21 mlx5_1", "wren-6 mlx5_2"}
    assert {row["name"]: row["invalid"] for row in ports.values() if row["invalid"]} == {
        "wren-17 mlx5_2": ["PortRcvErrors"]}
    metrics = checked_metrics(recorded.run("ibfabricerr", "sweep", "--format", "prometheus").stdout)
    assert metrics.value("ibfabric_port_invalid", counter="PortRcvErrors") == 1


def test_labels_are_shown_and_select_ports(recorded):
    report = recorded.json("ibfabricerr", "sweep", "--output", "-")
    labels = {(row["guid"], row["port"]): row["label"] for row in report["ports"]}
    assert all(labels[row["NodeGUID"], int(row["PortNum"])] == row["Label"]
               for row in section("PORT_HIERARCHY_INFO") if row["Cage"] != "N/A")
    assert labels[LEAF, 65] is None
    assert all(row["peer"]["label"] == labels[row["peer"]["guid"], row["peer"]["port"]]
               for row in report["ports"] if row["peer"])

    (link,) = recorded.json("ibfabricerr", "links", "--nodes", "spine-a/1/2/1")["links"]
    assert ("MF0;spine-a:MQM9700/U1", 3, "1/2/1") in {(end["name"], end["port"], end["label"]) for end in link["ends"]}
    table = recorded.run("ibfabricerr", "sweep", "-G", f"{LEAF}/1/32/1").stdout.splitlines()
    assert table[0].split()[:3] == ["NAME", "PORT", "LABEL"] and "63  1/32/1  MF0;spine-a:MQM9700/U1/1/1/1" in table[1]
    assert "(1/" in recorded.run("ibfabricerr", "check", exit=1).stdout
    rates = recorded.json("ibtraffic", "fabric", "-i", 0.05, "--count", 1, "-G", f"{LEAF}/63")["ports"]
    assert [(row["label"], row["peer"]["label"]) for row in rates] == [("1/32/1", "1/1/1")]


def test_new_columns_leave_the_released_ones_in_place(small):
    heading = next(csv.reader(io.StringIO(small.run("ibfabricerr", "links", "--format", "csv").stdout)))
    released = "guid name port peer_guid peer_name peer_port state width speed gbps".split()
    assert heading == [*released, "label", "peer_label", "subnet"]


def test_burst_that_saturates_a_counter_is_a_lower_bound(small):
    command = [BIN / "ibtraffic", "fabric", "-i", 0.2, "--json", "--nodes", "leaf001/2", "--switch"]
    with background(*command, env=small.env(), cwd=small.directory, stdout=subprocess.PIPE, text=True) as traffic:
        assert json.loads(traffic.stdout.readline())["ports"][0]["lower_bounds"] == []
        small.plant("leaf001", 2, SymbolErrorCounter=65535)
        rows = (json.loads(line)["ports"][0] for line in traffic.stdout)
        burst = next(row for row in rows if row["errors"] != 0)
        assert (burst["errors"], burst["new_errors"]) == (65535, {"SymbolErrorCounter": 65535})
        assert burst["lower_bounds"] == ["errors"] and next(rows)["errors"] is None


def test_agents_that_take_250_ms_are_read_whole(tmp_path):
    with Fabric(tmp_path, fat_tree(leaves=2, spines=1, hosts_per_leaf=2)) as fabric:
        fabric.plant("node00003", 1, SymbolErrorCounter=9)
        report = fabric.json("ibfabricerr", "sweep", env=fabric.env(lag=True, MADLAG_US=250_000))
        assert report["complete"] and len(report["ports"]) == 12
        assert all(row["name"] and row["peer"] and row["tx_bytes"] is not None for row in report["ports"])
        assert ports_by_name(report)["node00003", 1]["counters"]["SymbolErrorCounter"] == 9
        # Near miss: the model does drop a reply that nobody waits for.
        fabric.run("ibfabricerr", "links", "--retries", 0, env=fabric.env(lag=True, MADLAG_US=250_000), exit=3)


def test_225_hung_hosts_do_not_starve_the_others(reference):
    hung = set(range(1, 900, 4))
    reference.console(*(f'Error "node{n:05}"[1] 100' for n in hung))
    report = reference.json("ibfabricerr", "sweep", "--deadline", 20, env=reference.env(lag=True), exit=4)
    read = {row["name"] for row in report["ports"] if row["counters"]}
    assert {name for name in read if name.startswith("node")} == {f"node{n:05} mlx5_0" for n in set(range(900)) - hung}
    assert len(read) == 675 + 65
    assert [problem["kind"] for problem in report["problems"]] == ["silent_neighbor"] * 225


def keys_sent(fabric, *options, **variables):
    """The M_Keys that `links` sends along each directed route, and all that it prints."""
    log = fabric.directory / "keys"
    log.unlink(missing_ok=True)
    result = fabric.run("ibfabricerr", "sweep", "--json", "--state", "state", *options,
                        env=with_canned(fabric.env(**variables), CANNED_KEYS=log))
    sent = {}
    for route, key in map(str.split, log.read_text().splitlines()):
        sent.setdefault(route, set()).add(int(key))
    return sent, result.stdout + result.stderr + (fabric.directory / "state").read_text()


def test_keys_come_from_the_subnet_managers_files_and_are_never_shown(small):
    # OpenSM has written both files, with keys of 0. Give each port its own.
    guids = [line.split()[0] for line in (small.directory / "guid2mkey").read_text().splitlines() if line]
    keys = {int(guid, 16): 0xC0FFEE0000 + n for n, guid in enumerate(guids)}
    (small.directory / "guid2mkey").write_text("".join(f"{guid:#018x} {key:#018x}\n\n" for guid, key in keys.items()))
    expected = {route: {keys[int(small.topology.guid(name), 16) + port]} for route, name, port in [
        ("0", "node00000", 1), ("0,1", "leaf000", 0), ("0,1,3", "node00002", 1), ("0,1,5", "spine000", 0)]}
    for sent, printed in (keys_sent(small, "--m_key-dir", "."), keys_sent(small, OSM_CACHE_DIR=small.directory)):
        assert expected.items() <= sent.items() and all(len(tried) == 1 and 0 not in tried for tried in sent.values())
        assert "c0ffee" not in printed.lower() and str(0xC0FFEE0000)[:9] not in printed
    assert set.union(*keys_sent(small, "-y", 7, OSM_CACHE_DIR=small.directory)[0].values()) == {7}
    assert "5ecret" not in small.run("ibfabricerr", "-y", "0x5ecret", exit=2).stderr


def test_ibdiag_conf_gives_the_defaults(small):
    config = small.directory / "ibdiag.conf"
    config.write_text("# site\nCA=ibsim0\nPort=1\nm_key=0x2a\n")
    assert set.union(*keys_sent(small, "-z", config)[0].values()) == {42}
    config.write_text("CA=mlx5_9\nPort=2\n")
    assert f"fits CA and Port in {config}" in small.run("ibfabricerr", "-z", config, exit=3).stderr
    assert small.json("ibfabricerr", "links", "-z", config, "-C", "ibsim0")["complete"]
    config.write_text("\nPort=first\n")
    assert f"{config}:2: " in small.run("ibfabricerr", "-z", config, exit=2).stderr


@pytest.mark.parametrize("command", ["check", "sweep"])
def test_another_fabrics_state_is_named_and_left_alone(tmp_path, command):
    with Fabric(tmp_path, small_tree()) as fabric:
        snapshot = fabric.run("ibfabricerr", "sweep", "--json").stdout
    (tmp_path / "ours").write_text(snapshot)
    (tmp_path / "theirs").write_text(snapshot.replace("0x0002c9", "0x0002c8"))
    state = ["--state", tmp_path / "state"]
    run("ibfabricerr", command, "--from-file", tmp_path / "theirs", *state, "--nodes", "leaf001")
    saved = (tmp_path / "state").read_bytes()
    message = run("ibfabricerr", command, "--from-file", tmp_path / "ours", *state, exit=2).stderr
    assert "state of another fabric" in message and "leaf001 (0x0002c8" in message
    assert (tmp_path / "state").read_bytes() == saved
    # Near miss: another part of the same fabric.
    assert run_json("ibfabricerr", command, "--from-file", tmp_path / "theirs", *state, "--nodes", "node00000")
