"""What people see of a fabric fits a screen."""

import random
import re

from support.invented import DAY, QUANTUM_2, SHARP, Cluster
from support.saved import IBDIAGNET
from support.tools import run


def noisy_cluster():
    """271 cables and 9 unnamed switches, after months of reboots. Returns it with its 15 damaged adapters."""
    chance = random.Random(26)
    cluster = Cluster(pods=1, rails=8, hosts=32, spines=1, host_name="hall2-gpu-{:03}".format)
    for rail in range(7):
        cluster.cable(f"leaf0-{rail}", cluster.add(f"sharp{rail}", SHARP))
    for name, node in cluster.nodes.items():
        node["uptime"] = {"spi": 16, "hal": 6}.get(name[:3], 120) * DAY
        if node["device"] == QUANTUM_2:
            node["shown"] = "Quantum-2 Mellanox Technologies"
    boots = {f"hall2-gpu-{host:03}": chance.randint(5, 60) for host in range(32)}
    for end, (far, _) in cluster.cables.items():
        cluster.count(end, PortXmitWait=chance.randrange(2 ** 32), PortRcvDataExtended=chance.randrange(10 ** 15))
        if downs := chance.randint(10, 15) if far == "spine0" else boots.get(far.split()[0]):
            cluster.count(end, LinkDownedCounter=downs, PortXmitDiscards=chance.randint(1, 3000),
                          PortRcvSwitchRelayErrors=chance.choice([592, 65_535]))
    damaged = chance.sample([name for name in cluster.nodes if "mlx5" in name], 15)
    for name, errors in zip(damaged, [65_535] * 6 + [18_200, 9_400, 4_000, 2_500, 1_200, 141, 80, 28, 3]):
        cluster.count((name, 1), SymbolErrorCounter=errors, PortRcvErrors=errors // 10)
    cluster.count((damaged[0], 1), LinkDownedCounter=55, PortXmitDiscards=900)
    cluster.counts[cluster.cables[damaged[0], 1]]["LinkDownedCounter"] += 55
    return cluster, damaged


def test_fifteen_bad_cables_fit_seventy_lines():
    cluster, damaged = noisy_cluster()
    text = cluster.run("check", exit=1).stdout
    lines = text.splitlines()
    assert len(lines) <= 70 and max(map(len, lines)) <= 80
    entries = re.findall(r"^(CRITICAL|WARNING|INFO) +(.*)\n((?: {10}[^-].*\n)*)", text, re.M)
    assert all(more.count("\n") <= 1 for _, _, more in entries)
    assert sorted(heading.split(" <-> ")[0] for _, heading, _ in entries[:-1]) == sorted(damaged)
    assert [severity for severity, _, _ in entries] == ["CRITICAL"] * 7 + ["WARNING"] * 4 + ["INFO"] * 5
    assert entries[-1][1].startswith("Background: ") and entries[-1][2] == ""
    assert text.count("Reseat") == 1 and text.count("flapping") == 1 and "0x00ab" not in text
    leaf, port = cluster.cables[damaged[0], 1]
    guid = f'0x{cluster.nodes[leaf]["guid"]:016x}'
    assert f"{damaged[0]} <-> switch ..{guid[-6:]} port {port} (1/{(port + 1) // 2}/{2 - port % 2})" in text
    assert guid in cluster.run("check", "-v").stdout


def test_short_guids_still_tell_the_switches_apart():
    cluster = Cluster()
    for number, name in enumerate(("leaf0-0", "leaf0-1")):
        cluster.nodes[name].update(shown="Quantum-2 Mellanox Technologies", guid=0x00AB000001123456 + (number << 24))
    cluster.count(("gpu00 mlx5_0", 1), SymbolErrorCounter=65_535)
    assert "switch ..01123456 port 1" in cluster.run("check").stdout


def test_each_piece_of_advice_is_given_once():
    text = run("ibfabricerr", "check", "--from-file", IBDIAGNET, exit=1).stdout
    assert re.findall(r" \[(\d)\]$", text, re.M) == list("111123")
    assert re.findall(r"^\[(\d)\] (\w+)", text, re.M) == [("1", "Reseat"), ("2", "Check"), ("3", "Bring")]


def test_nodes_begins_with_the_odd_one():
    assert run("ibfabricerr", "nodes", "--from-file", IBDIAGNET).stdout.splitlines()[:4] == [
        "4 switches: Quantum-2, firmware 31.2012.1068",
        "1 switch: Quantum-2, firmware 31.2012.1024 (0x02000000000020c0)",
        "96 adapters: ConnectX-7, firmware 28.40.1000",
        ""]
    assert run("ibfabricerr", "nodes", "--from-file", IBDIAGNET, "-o", "name").stdout.startswith("NAME\n")


def test_phy_prints_no_empty_rows():
    assert Cluster().run("phy", exit=0).stdout == "No readings of the physical layer.\n"
    rows = run("ibfabricerr", "phy", "--from-file", IBDIAGNET, "-n", "-o", "serial").stdout.split()
    assert rows and "-" not in rows
