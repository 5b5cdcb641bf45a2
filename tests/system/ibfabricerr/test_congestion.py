"""The root of congestion. ibsim moves no traffic, so the counters of each scene are planted."""

import json
import random
from datetime import datetime, timedelta

import pytest
from support.aged import Years
from support.fabric import Fabric, fat_tree
from support.tools import run_json

QUANTUM = 0xd2f0
SECONDS = 1  # A 32-bit PortXmitWait, which is all that ibsim has, holds no more.
BYTES = 25e9 * SECONDS


@pytest.fixture
def quantum(tmp_path):
    tree = fat_tree()
    for node in tree.nodes.values():
        node["device"] = QUANTUM if node["kind"] == "Switch" else 0x101b
    with Fabric(tmp_path, tree) as fabric:
        yield fabric


def judge(fabric, stalls, loads, *options, exit=0):
    """Checks one second in which each port was stalled, and was sending, for these shares of the time."""
    rng = random.Random(15)
    with Years(fabric) as years:
        years.age("leaf009")
    before = fabric.json("ibfabricerr", "sweep")
    with years:
        for name, node in fabric.topology.nodes.items():
            for port in node["cables"]:
                years.add(name, port, PortXmitWait=int(stalls.get((name, port), rng.uniform(0, 0.004)) * BYTES / 8),
                          PortXmitData=int(loads.get((name, port), rng.uniform(0, 0.3)) * BYTES / 4))
    after = fabric.json("ibfabricerr", "sweep")
    later = datetime.fromisoformat(before["time"].replace("Z", "+00:00")) + timedelta(seconds=SECONDS)
    after["time"] = later.isoformat(timespec="milliseconds")
    for name, snapshot in (("before.json", before), ("after.json", after)):
        (fabric.directory / name).write_text(json.dumps(snapshot))
    return run_json("ibfabricerr", "check", "--from-file", "after.json", "--since", "before.json", *options,
                    cwd=fabric.directory, exit=exit)["findings"]


def places(ends):
    return [(end["name"].split()[0], end["port"]) for end in ends]


def assert_one_root(findings, cable, victims):
    (root,) = [finding for finding in findings if finding["rule"] == "congestion_root"]
    assert places(root["ends"]) == cable
    assert {places(member["ends"])[0] for member in root["members"]} == set(victims)
    measured = {(each["guid"], each["port"]) for each in root["measurements"]}
    for other in findings:
        assert other is root or not measured & {(each["guid"], each["port"]) for each in other["measurements"]}
    return root


def victims_of_a_slow_receiver():
    """Four leaves of hosts send to node00402, on leaf020, by way of four spines."""
    victims = {(f"spine{spine:03}", 21): 0.45 for spine in range(4)}
    victims |= {(f"leaf{leaf:03}", 21 + spine): 0.6 for leaf in range(4) for spine in range(4)}
    return victims | {(f"node{host:05}", 1): 0.8 for host in range(80)}


def test_a_slow_receiver(quantum):
    victims = victims_of_a_slow_receiver()
    findings = judge(quantum, {**victims, ("leaf020", 3): 0.3}, {("leaf020", 9): 0.95})
    root = assert_one_root(findings, [("leaf020", 3), ("node00402", 1)], victims)
    assert root["severity"] == "info" and len(victims) == 100
    assert "node00402 mlx5_0 takes packets more slowly" in root["evidence"]
    shares = [each["value"] for each in root["measurements"] if each["name"] == "stalled_share"]
    assert shares[0] == pytest.approx(0.3) and len(shares) == 21, "an adapter's tick is not known"


def test_an_oversubscribed_uplink_with_a_threshold(quantum):
    """All hosts of five leaves send through spine002's link to leaf030."""
    victims = {(f"leaf{leaf:03}", 23): 0.5 for leaf in range(5)} | {(f"node{host:05}", 1): 0.7 for host in range(100)}
    (quantum.directory / "thresholds").write_text("PortXmitWait=100000000\n")
    findings = judge(quantum, {**victims, ("spine002", 31): 0.01}, {("spine002", 31): 0.98},
                     "--threshold-file", "thresholds", exit=1)
    root = assert_one_root(findings, [("leaf030", 23), ("spine002", 31)], victims)
    assert [finding for finding in findings if finding["severity"] != "info"] == [root]
    assert "The link to leaf030 is 98% full" in root["evidence"]


def test_a_busy_fabric_has_no_root(quantum):
    """Full links that hold nobody up, and stalls that lead nowhere."""
    findings = judge(quantum, {("leaf001", 22): 0.2, ("node00020", 1): 0.3, ("leaf005", 4): 0.1},
                     {("spine007", port): 0.97 for port in range(1, 40)})
    (waits,) = [finding for finding in findings if finding["kind"] == "congestion"]
    assert waits["rule"] == "transmit_wait" and "no common cause" in waits["evidence"]
