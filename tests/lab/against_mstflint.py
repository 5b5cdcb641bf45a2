"""Gives the same scripted replies to ibfabricerr and to mstflint, and compares what they make of them.

usage: against_mstflint.py ROOT

ROOT holds mstflint 4.31 or later, which Debian 12 lacks: its 4.21 crashes on any device that it reaches by LID.
`mmdebstrap --variant=extract --include=mstflint,libibmad5 trixie ROOT` makes one. mstflint needs root.
"""

import re
import sys
import tempfile
from pathlib import Path

from support.fabric import Fabric, ports_by_name, small_tree
from support.nvidia import BAD_PARAMETER, PDDR, REGISTER, Agents, made_by_nvidia, packed

MGIR, PTYS, SLTP = 0x9020, 0x5004, 0x5027
CHIPS = {"Switch": (0x24D, 0x100000), "Ca": (0x20F, 0)}  # Each one's id, and where it keeps its mailbox's address.
MAILBOX = 0x200000


def formalities(lid, kind):
    """What mstflint asks before it reads a register, and mstlink before it shows a port."""
    def at(address, words=1):
        return f"10 {lid} 80 {address & 0xFFFF | words << 16 | address >> 16 << 24} 32"

    chip, pointer = CHIPS[kind]
    yield from (f"10 {lid} 80 -1 32 00", f"{at(0xF0014)} {chip:08x}", f"{at(pointer)} {1 << 24 | MAILBOX:08x}")
    yield from (f"{at(MAILBOX, words)} 20000000" for words in range(1, 57))
    yield from (f"1 {lid} {attribute} -1 4 000c" for attribute in (0xFF17, 0xFF50, 0xFF52, 0xFF53))
    yield f"10 {lid} {REGISTER} -1 4 0000"
    # A 16 nm chip. On older ones, mstlink shows the symbol errors as the effective ones.
    yield f"10 {lid} {REGISTER} {MGIR << 40} 36 {packed(0x50, (4, 'I', 3 << 11), (0x44, 'III', 20, 39, 1002)).hex()}"
    yield f"10 {lid} {REGISTER} {SLTP << 40 | 0x10000 << 8} 36 03"
    rate = packed(0x2C, (0, "I", 0x10001), (0x28, "HH", 4, 0x40))
    yield f"10 {lid} {REGISTER} {PTYS << 40 | 0x10001 << 8} 36 {rate.hex()}"


def with_link_up(row):
    *key, data = row.split()
    if int(key[3]) >> 40 == PDDR and int(key[3]) & 0xFF == 0:
        data = data[:16] + "0010000003000000" + data[32:56] + "00040040" + data[64:]
    return " ".join([*key, data])


class Mstflint:
    def __init__(self, root, agents):
        self.root, self.agents = Path(root).resolve(), agents
        self.env = {**agents.env(), "MTCR_IB_TIMEOUT": "50"}
        rows = [with_link_up(row) for row in agents.rows() if not row.endswith("-1 %d %s\n" % BAD_PARAMETER)]
        for name, node in agents.fabric.topology.nodes.items():
            rows += formalities(agents.lids[name], node["kind"])
        self.env["CANNED"] += "-mstflint"
        Path(self.env["CANNED"]).write_text("\n".join(rows) + "\n")

    def fields(self, program, node, *arguments):
        libraries = next(self.root.glob("usr/lib/*-linux-gnu"))
        env = dict(self.env)
        text = self.agents.fabric.run(
            "unshare",
            "-m",
            "sh",
            "-c",
            'mount --bind "$0/usr/share" /usr/share && exec "$@"',
            self.root,
            "env",
            f"LD_PRELOAD={env.pop('LD_PRELOAD')}",
            next(libraries.glob("ld-linux*")),
            "--library-path",
            libraries,
            self.root / "usr/bin" / program,
            "-d",
            f"lid-{self.agents.lids[node]}",
            *arguments,
            env=env,
        ).stdout
        return dict(re.findall(r"^(\S.*?) *[:|] (.*?) *$", re.sub("\x1b[^m]*m", "", text), re.M)[::-1])

    def register(self, node, name, indexes=""):
        fields = self.fields("mstreg", node, "--reg_name", name, "--get", *(["--indexes", indexes] if indexes else []))
        return {key: int(value, 16) for key, value in fields.items() if value.startswith("0x")}


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?(?:E-\d+)?", text)]


def pairs_of_adapter(theirs, name, row):
    link, module = theirs.fields("mstlink", name, "-m", "-c"), row["module"]
    yield "names", [module[key] for key in ("vendor", "part_number", "serial")], [
        link[f"Vendor {key}"] for key in ("Name", "Part Number", "Serial Number")]
    yield "length", [module["length_m"]], numbers(link["Transfer Distance [m]"])
    yield "heat", [module["celsius"], -5, module["celsius_limit"]], numbers(link["Temperature [C]"])
    for side in ("rx", "tx"):
        yield side, [*module[f"{side}_dbm"], module[f"{side}_dbm_low"], module[f"{side}_dbm_high"]], numbers(
            link[f"{side.title()} Power Current [dBm]"])
    yield "fec", re.findall(r"\d+,\d+|PLR", row["fec"]), re.findall(r"\d+,\d+|PLR", link["FEC"])
    yield "minutes", [round(row["seconds_counted"] / 60, 1)], numbers(link["Time Since Last Clear [Min]"])
    yield "lanes", row["lane_errors"], numbers(link["Raw Physical Errors Per Lane"])
    yield "errors", [row["effective_errors"], row["symbol_errors"]], numbers(
        f'{link["Effective Physical Errors"]} {link["Symbol Errors"]}')
    for stage, title in (("raw", "Raw Physical"), ("effective", "Effective Physical"), ("symbol", "Symbol")):
        yield stage, [str(row[f"{stage}_ber"])], [str(float(link[f"{title} BER"]))]


def text_in(fields, name):
    words = [fields[key] for key in sorted(fields) if key.startswith(f"{name}[")]
    return b"".join(word.to_bytes(4, "big") for word in words).rstrip(b"\0").decode()


def pairs_of_switch(theirs, name, node, ports):
    heat = theirs.register(name, "MTMP", "sensor_index=0,slot_index=0,asic_index=0,ig=0,i=0")
    yield "chip", [node["celsius"], node["celsius_limit"]], [
        heat["temperature"] / 8,
        heat["temperature_threshold_hi"] / 8,
    ]
    label = theirs.register(name, "MSGI")
    yield "label", [node["serial"], node["part_number"]], [
        text_in(label, "serial_number"),
        text_in(label, "part_number"),
    ]
    yield "fans", [sum(1 << fan["fan"] for fan in node["fans"])], [theirs.register(name, "MFCR")["tacho_active"]]
    yield "rpm", [node["fans"][0]["rpm"]], [theirs.register(name, "MFSM", f"tacho={node['fans'][0]['fan']}")["rpm"]]
    for number in (1, 2):
        row, place = ports[name, number], f"local_port={theirs.agents.port(name, number).local},lp_msb=0"
        yield "port", [number], [theirs.register(name, "PLIB", place)["ib_port"]]
        counters = theirs.register(
            name, "PPCNT", f"{place},grp=0x16,pnat=0,port_type=0,swid=0,prio_tc=0,grp_profile=0,plane_ind=0"
        )
        symbol = float(f"{counters['symbol_ber_coef']}e-{counters['symbol_ber_magnitude']}")
        yield "symbol", [str(row["symbol_ber"]), row["symbol_errors"]], [str(symbol), counters["phy_symbol_errors_low"]]
        down = theirs.register(name, "PDDR", f"{place},page_select=6,pnat=0,port_type=0,plane_ind=0")
        yield "link-down", [row["link_down_reason"]], [str(down["local_reason_opcode"])]


def agree(ours, theirs):
    return len(ours) == len(theirs) and all(
        a == b if isinstance(a, str) else abs(a - b) <= 0.0051 for a, b in zip(ours, theirs))


def main(root):
    with tempfile.TemporaryDirectory() as directory, Fabric(directory, made_by_nvidia(small_tree())) as fabric:
        agents = Agents(fabric)
        choose = agents.random.choice
        for node in agents.nodes.values():
            node.knows_microwatts = choose([True, False])
            for port in node.ports.values():
                port.lanes, port.fec = choose([(0, 1, 2, 3), (4, 5, 6, 7), (3, 2, 1, 0)]), choose([2, 3, 7, 12, 13])
                port.module.length = choose([0x40 | 30, 15, 0x80 | 5])
                port.symbol, port.errors = (choose([1, 9]), 14), (choose([0, 70000]), choose([0, 12]))
                port.down = (choose([100, 200]), 0)
        ports = ports_by_name(agents.json("phy"))
        nodes = {node["name"].split()[0]: node for node in agents.json("nodes")["nodes"]}
        theirs = Mstflint(root, agents)
        compared = differing = 0
        for name, node in nodes.items():
            is_switch = node["type"] == "switch"
            for what, *both in (pairs_of_switch(theirs, name, node, ports) if is_switch
                                else pairs_of_adapter(theirs, name, ports[name, 1])):
                compared += len(both[0])
                if not agree(*both):
                    differing += 1
                    print(f"{name}: {what}: ours {both[0]}, mstflint's {both[1]}")
        print(f"{compared} values compared, {differing} groups of them differ")
        return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
