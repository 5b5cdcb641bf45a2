"""The largest fabric, as `ibfabricerr sweep --json` writes it: 40,000 adapters in three full tiers.

A leaf has 28 adapters and a cable to each of its pod's 32 spines. A spine has a cable to each of the 32 core
switches of its plane. That makes 43,893 nodes and 263,616 linked ports.
"""

import random
from collections import namedtuple
from datetime import datetime, timedelta

ADAPTERS = 40_000
PORTS = 263_616
ADAPTERS_PER_LEAF = 28
UPLINKS = 32
LEAVES_PER_POD = 32

START = datetime(2026, 1, 1)
SECONDS_UP = 3 * 86_400
WORDS_PER_SECOND = 400 * 10**9 // 32  # At full rate.

Node = namedtuple("Node", "guid name type lid device_id cables")

HEAD = (
    '{"schema": 1, "host": "node00000", "time": "%s.000Z", "complete": true, "problems": [], "time_known": true, '
    '"whole_fabric": true, "totals": false, "cabling_cached": false, "subnet_managers": null, "ports": [')
ROW = (
    '{"guid": "%s", "name": "%s", "port": %d, "label": null, '
    '"peer": {"guid": "%s", "name": "%s", "port": %d, "label": null, "type": "%s"}, '
    '"type": "%s", "lid": %d, "state": "active", "physical_state": "link_up", "port_guid": "%s", '
    '"width": 4, "speed": "NDR", "gbps": 400, "tx_bytes": %d, "rx_bytes": %d, '
    '"counters": {"SymbolErrorCounter": %d, "LinkErrorRecoveryCounter": 0, "LinkDownedCounter": 0, '
    '"PortRcvErrors": 0, "PortRcvRemotePhysicalErrors": 0, "PortRcvSwitchRelayErrors": 0, "PortXmitDiscards": 0, '
    '"PortXmitConstraintErrors": 0, "PortRcvConstraintErrors": 0, "LocalLinkIntegrityErrors": 0, '
    '"ExcessiveBufferOverrunErrors": 0, "VL15Dropped": 0, "PortXmitWait": %d, "PortXmitData": %d, '
    '"PortRcvData": %d, "PortXmitPkts": %d, "PortRcvPkts": %d, "PortUnicastXmitPkts": %d, "PortUnicastRcvPkts": %d, '
    '"PortMulticastXmitPkts": %d, "PortMulticastRcvPkts": %d}, "saturated": [], "invalid": [], '
    '"lmc": 0, "sm_lid": 1, "vendor_id": 713, "device_id": %d, "enabled_widths": [4], "enabled_speeds": ["NDR"], '
    '"fastest_supported": "NDR"}')


def cabled_nodes():
    """All nodes. A node's `cables` maps a port's number to the node and the port at the far end."""
    nodes = []

    def add(name, kind="switch"):
        lid = len(nodes) + 1
        guid = f"0x{0x0200000000000000 + lid * 0x100:016x}"
        nodes.append(Node(guid, name, kind, lid, 54002 if kind == "switch" else 4129, {}))
        return nodes[-1]

    def connect(a, a_port, b, b_port):
        a.cables[a_port], b.cables[b_port] = (b, b_port), (a, a_port)

    adapters = [add(f"node{n:05} mlx5_0", "ca") for n in range(ADAPTERS)]
    leaves = [add(f"leaf{n:04}") for n in range(-(-ADAPTERS // ADAPTERS_PER_LEAF))]
    spines = [add(f"spine{n:04}") for n in range(-(-len(leaves) // LEAVES_PER_POD) * UPLINKS)]
    cores = [add(f"core{n:04}") for n in range(UPLINKS * UPLINKS)]
    for n, adapter in enumerate(adapters):
        connect(adapter, 1, leaves[n // ADAPTERS_PER_LEAF], n % ADAPTERS_PER_LEAF + 1)
    for up in range(UPLINKS):
        for n, leaf in enumerate(leaves):
            connect(leaf, 33 + up, spines[n // LEAVES_PER_POD * UPLINKS + up], n % LEAVES_PER_POD + 1)
        for n, spine in enumerate(spines):
            connect(spine, 33 + up, cores[n % UPLINKS * UPLINKS + up], n // UPLINKS + 1)
    return nodes


def sent_by_port(nodes, seconds):
    """By LID and port: the words, unicast packets, multicast packets and waiting ticks so far.

    Each port has its own load, and each of its counters strays from that by up to 30 seconds' worth, in a way
    that never lets it fall. So no two intervals rise alike.
    """
    steady = random.Random(16).random
    minute, part = divmod(SECONDS_UP + seconds, 60)
    before, after = random.Random(minute).random, random.Random(minute + 1).random
    now, late, early = SECONDS_UP + seconds, part / 2, 30 - part / 2
    sent = {}
    for node in nodes:
        for number in node.cables:
            rate = WORDS_PER_SECOND * (0.05 + 0.55 * steady())
            busy = now + early * before() + late * after()
            sent[node.lid, number] = (
                int(rate * busy),
                int(rate / (500 + 500 * steady()) * (busy + (early * before() + late * after()) / 20)),
                int(3 * steady() * busy),
                int(5000 * steady() * (now + early * before() + late * after())))
    return sent


def write_largest_snapshot(path, seconds=0):
    """Every port is busy. A later `seconds` gives a later time and higher counters on the same cabling.

    Port 1 of every 500th node has symbol errors, which rise by one a second until they near their largest value.
    """
    nodes = cabled_nodes()
    sent = sent_by_port(nodes, seconds)
    with open(path, "w") as file:
        file.write(HEAD % (START + timedelta(seconds=seconds)).isoformat(timespec="seconds"))
        separator = ""
        for node in sorted(nodes, key=lambda node: node.name):
            for number, (peer, peer_number) in sorted(node.cables.items()):
                tx_words, tx_unicast, tx_multicast, waits = sent[node.lid, number]
                rx_words, rx_unicast, rx_multicast, _ = sent[peer.lid, peer_number]
                errors = min(200 + seconds, 65_000) if number == 1 and node.lid % 500 == 0 else 0
                file.write(separator + ROW % (
                    node.guid, node.name, number, peer.guid, peer.name, peer_number, peer.type, node.type, node.lid,
                    node.guid, 4 * tx_words, 4 * rx_words, errors, waits, tx_words, rx_words,
                    tx_unicast + tx_multicast, rx_unicast + rx_multicast, tx_unicast, rx_unicast,
                    tx_multicast, rx_multicast, node.device_id))
                separator = ", "
        file.write("]}\n")
