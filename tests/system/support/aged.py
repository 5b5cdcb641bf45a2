"""Gives a simulated fat tree the counters of one that has been in service."""

import random
from collections import Counter


class Years:
    """Plays events on a Fabric. ibsim can only set a counter, so this keeps what each one should hold."""

    def __init__(self, fabric, seed=1):
        self.fabric = fabric
        self.nodes = fabric.topology.nodes
        self.random = random.Random(seed)
        self.values = Counter()
        self.changed = set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        def command(node, port, name):
            attribute = "PortCountersExtended" if name.endswith("Data") else "PortCounters"
            return f'PerformanceSet "{node}"[{port}] {attribute}.{name}={self.values[node, port, name]}'

        self.fabric.console(*(command(*counter) for counter in sorted(self.changed)))
        self.changed.clear()

    def hosts(self):
        return [name for name, node in self.nodes.items() if node["kind"] == "Ca"]

    def peer(self, node, port):
        return self.nodes[node]["cables"][port][:2]

    def add(self, node, port, **counts):
        for name, count in counts.items():
            self.values[node, port, name] += count
            self.changed.add((node, port, name))

    def link_goes_down_at(self, node, port, times=1):
        self.add(node, port, LinkDownedCounter=times, PortXmitDiscards=self.random.randint(1, 20))

    def restart(self, node):
        """A host's boot or a switch's restart: its counters start again, and each far end counts it."""
        for port in self.nodes[node]["cables"]:
            for name in ("LinkDownedCounter", "PortXmitDiscards", "PortRcvSwitchRelayErrors", "PortXmitWait",
                         "PortRcvData", "PortXmitData"):
                self.add(node, port, **{name: -self.values[node, port, name]})
            self.link_goes_down_at(*self.peer(node, port))

    def reboot(self, *hosts):
        for host in hosts:
            self.restart(host)
            leaf, _ = self.peer(host, 1)
            self.add(leaf, max(self.nodes[leaf]["cables"]), PortRcvSwitchRelayErrors=self.random.randint(1, 90))

    def flap(self, node, port, times=1):
        for end in ((node, port), self.peer(node, port)):
            self.link_goes_down_at(*end, times)

    def carry_traffic(self):
        for name, node in self.nodes.items():
            for port in node["cables"]:
                words = self.random.randint(10**12, 10**14)
                self.add(name, port, PortRcvData=words, PortXmitWait=self.random.randint(0, 10**8))
                self.add(*self.peer(name, port), PortXmitData=words)

    def age(self, restarted_switch):
        """Each host has booted a few times, one switch has restarted, and every link has been busy."""
        self.reboot(*self.hosts())
        self.restart(restarted_switch)
        self.reboot(*self.random.choices(self.hosts(), k=2 * len(self.hosts())))
        self.carry_traffic()
