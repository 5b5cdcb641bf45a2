"""Fabrics as ibnetdiscover prints them, and their cable plans."""

import csv
import io

from .fabric import Topology

HEADING = ["#StartDevice", "StartPort", "EndDevice", "EndPort"]


def rail_tree(units=2, rails=4, hosts=8, spines=4, uplinks=2, spare_ports=4):
    """Host h of a unit has adapter r on port h + 1 of leaf r. The uplinks follow the hosts, and then empty ports."""
    tree = Topology()
    for unit in range(units):
        for host in range(hosts):
            for rail in range(rails):
                tree.add("Ca", f"gpu{unit}{host} mlx5_{rail}", 1)
    for spine in range(spines):
        tree.add("Switch", f"spine{spine}", units * rails * uplinks + spare_ports, f"MF0;spine{spine}:MQM8700/U1")
    for index in range(units * rails):
        unit, rail = divmod(index, rails)
        leaf = f"leaf{unit}{rail}"
        tree.add("Switch", leaf, hosts + spines * uplinks + spare_ports, f"MF0;{leaf}:MQM8700/U1")
        for host in range(hosts):
            tree.cable(leaf, host + 1, f"gpu{unit}{host} mlx5_{rail}", 1)
        for uplink in range(spines * uplinks):
            spine, nth = divmod(uplink, uplinks)
            tree.cable(leaf, hosts + uplink + 1, f"spine{spine}", index * uplinks + nth + 1)
    return tree


def cables_of(tree):
    """Each once, with a switch's end first."""
    def order(end):
        return tree.nodes[end[0]]["kind"] != "Switch", end

    return sorted({tuple(sorted([(name, port), far[:2]], key=order))
                   for name, node in tree.nodes.items() for port, far in node["cables"].items()})


def pull(tree, name, port):
    """Returns the far end."""
    far = tree.nodes[name]["cables"].pop(port)[:2]
    del tree.nodes[far[0]]["cables"][far[1]]
    return far


def replug(tree, *moves):
    """Each move takes the plug from one (node, port) to another, all at once."""
    for to, far in [(to, pull(tree, *origin)) for origin, to in moves]:
        tree.cable(*to, *far)


def power_off(tree, *starts):
    for name, node in tree.nodes.items():
        for port in list(node["cables"]) if name.startswith(starts) else ():
            pull(tree, name, port)


def ndt_rows(tree):
    def end(name, port):
        node = tree.nodes[name]
        return [name, f"Port {port}"] if node["kind"] == "Switch" else [name.split()[0], node["description"]]

    return [end(*near) + end(*far) for near, far in cables_of(tree)]


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def listing(tree):
    """ibnetdiscover's text of the nodes that have a cable."""
    lids = {name: lid for lid, name in enumerate(tree.nodes, 1)}

    def ident(name):
        return f'"{"S" if tree.nodes[name]["kind"] == "Switch" else "H"}-{tree.nodes[name]["guid"]:016x}"'

    def port_of(name, port):
        return f"[{port}]" + ("" if tree.nodes[name]["kind"] == "Switch" else f'({tree.nodes[name]["guid"]:x})')

    lines = []
    for name, node in tree.nodes.items():
        if not node["cables"]:
            continue
        is_switch = node["kind"] == "Switch"
        lines += [
            "",
            f'devid={node["device"]:#x}',
            f'{node["kind"]}\t{node["ports"]} {ident(name)}\t# "{node["description"]}"'
            + (f" base port 0 lid {lids[name]} lmc 0" if is_switch else ""),
        ]
        own = "" if is_switch else f"lid {lids[name]} lmc 0 "
        lines += [f'{port_of(name, port)}\t{ident(far)}{port_of(far, far_port)}\t# {own}'
                  f'"{tree.nodes[far]["description"]}" lid {lids[far]} 4xHDR'
                  for port, (far, far_port, _) in sorted(node["cables"].items())]
    return "\n".join(lines) + "\n"


def place(end):
    """A finding's end as the tree calls it."""
    return end["name"].removeprefix("MF0;").split(":")[0], end["port"]
