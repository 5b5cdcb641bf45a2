"""Generated XDR fabrics, for ibsim and as ibnetdiscover would list them."""

from .fabric import Topology
from .plans import pull

PLANES = (1, 2, 3, 4)
QUANTUM_3 = 0xD2F4
# ibsim has no faster lane than HDR's.
ONE_LANE = "w=1 s=4 e=4"


class PlaneFabric(Topology):
    """The chips of the switch `leaf00` are the nodes `leaf00-1` to `leaf00-4`."""

    def add_switch(self, name):
        for plane in PLANES:
            self.add("Switch", f"{name}-{plane}", 149, f"MF0;{name}:Q3400_RA/U{plane}", device=QUANTUM_3)
            self.add("Rt", f"{name}-{plane}-rt", 2, f"MF0;{name}:Q3400_RA/U{plane}/RT")
            self.cable(f"{name}-{plane}", 149, f"{name}-{plane}-rt", 2, ONE_LANE)
        for plane in PLANES:
            self.nodes[f"{name}-{plane}"]["system"] = self.nodes[f"{name}-1"]["guid"]
            self.cable(f"{name}-{plane}", 146, f"{name}-{plane % 4 + 1}", 147, ONE_LANE)

    def remove(self, node):
        for port in list(self.nodes[node]["cables"]):
            pull(self, node, port)
        del self.nodes[node]

    def listing(self):
        """All planes of an adapter have one LID."""
        lids = {name: lid for lid, name in enumerate(self.nodes, 1)}
        lines = []

        def label(name):
            return f'"{dict(Switch="S", Ca="H", Rt="R")[self.nodes[name]["kind"]]}-{self.nodes[name]["guid"]:016x}"'

        def port_label(name, port):
            node = self.nodes[name]
            return f"[{port}]" + ("" if node["kind"] == "Switch" else f'({node["guid"] + 1:x})')

        for name, node in self.nodes.items():
            is_switch = node["kind"] == "Switch"
            lines += [
                "vendid=0x2c9",
                f'devid={node["device"]:#x}',
                f'sysimgguid={node.get("system", node["guid"]):#x}',
                f'{node["kind"].lower()}guid={node["guid"]:#x}',
                f'{node["kind"]}\t{node["ports"]} {label(name)}\t\t# "{node["description"]}"'
                + (f" base port 0 lid {lids[name]} lmc 0" if is_switch else ""),
            ]
            lines += [
                f"{port_label(name, port)}\t{label(peer)}{port_label(peer, peer_port)}\t\t# "
                + ("" if is_switch else f"lid {lids[name]} lmc 0 ")
                + f'"{self.nodes[peer]["description"]}" lid {lids[peer]} {"1xXDR" if rate == ONE_LANE else rate}'
                for port, (peer, peer_port, rate) in sorted(node["cables"].items())
            ]
            lines.append("")
        return "\n".join(lines)


def xdr_tree(leaves=2, spines=2, hosts_per_leaf=4, cables_per_spine=1):
    """Host n of a leaf is on its port n + 1. The uplinks start at port 73."""
    tree = PlaneFabric()
    for host in range(leaves * hosts_per_leaf):
        tree.add("Ca", f"gpu{host:04}", 4, f"gpu{host:04} mlx5_0")
    for spine in range(spines):
        tree.add_switch(f"spine{spine:02}")
    for leaf in range(leaves):
        tree.add_switch(f"leaf{leaf:02}")
        for plane in PLANES:
            chip = f"leaf{leaf:02}-{plane}"
            for slot in range(hosts_per_leaf):
                tree.cable(chip, slot + 1, f"gpu{leaf * hosts_per_leaf + slot:04}", plane, ONE_LANE)
            for uplink in range(spines * cables_per_spine):
                spine, cable = divmod(uplink, cables_per_spine)
                tree.cable(chip, 73 + uplink, f"spine{spine:02}-{plane}", leaf * cables_per_spine + cable + 1, ONE_LANE)
    return tree


def large_xdr_tree():
    """1,000 hosts on 20 leaves under 10 spines, with no oversubscription."""
    return xdr_tree(leaves=20, spines=10, hosts_per_leaf=50, cables_per_spine=5)
