"""A scripted agent of NVIDIA's vendor class, which ibsim lacks. It writes the table that canned.so answers from."""

import math
import random
import struct
from dataclasses import dataclass, field

from .recorded import with_canned

GENERAL_INFO, REGISTER = 0x17, 0x51
PMLP, PPCNT, PLIB, PDDR, MFCR, MFSM, MTMP, MSGI = 0x5002, 0x5008, 0x500A, 0x5031, 0x9001, 0x9003, 0x900A, 0x9021
ACTIVE, OPTICAL, COPPER, UNPLUGGED = 1, 2, 3, 4
DAY = 86400
# Replies in the place of a register's bytes, as an offset in the MAD and what goes there.
BUSY, UNSUPPORTED, BAD_PARAMETER = (4, "0001"), (4, "000c"), (4, "001c")
SHORT, SILENT, NONSENSE = (100, "short"), (0, "silent"), (44, "ff" * 212)


def made_by_nvidia(tree):
    """Quantum switches and ConnectX-6 adapters."""
    for node in tree.nodes.values():
        node.update(vendor=0x02C9, device=0xD2F0 if node["kind"] == "Switch" else 0x101B)
    return tree


@dataclass
class Module:
    serial: str
    kind: int = OPTICAL
    celsius: float = 50
    celsius_limit: float = 75
    rx: list = field(default_factory=lambda: [1.0] * 8)
    tx: list = field(default_factory=lambda: [1.0] * 8)
    limits: tuple = (-7, 5)
    length: int = 0x40 | 30
    technology: int = 0
    monitors: int = 0x1F


@dataclass
class Port:
    local: int
    module: Module
    lanes: tuple = (0, 1, 2, 3)
    seconds: int = 30 * DAY
    lane_errors: list = field(default_factory=lambda: [0] * 4)
    raw: tuple = (2, 8)
    effective: tuple = (15, 255)
    symbol: tuple = (15, 255)
    errors: tuple = (0, 0)
    fec: int = 12
    down: tuple = (0, 0)

    def set_lane_rates(self, *rates):
        self.lane_errors = [int(rate * self.seconds * 53.125e9) for rate in rates]


@dataclass
class Node:
    psid: str
    firmware: tuple
    serial: str
    uptime: int
    celsius: float = 55
    fans: dict = field(default_factory=dict)
    offers_registers: bool = True
    knows_microwatts: bool = True
    ports: dict = field(default_factory=dict)
    # By attribute, or by (register, page): the replies that come first. None stands for the true one.
    script: dict = field(default_factory=dict)


def packed(size, *fields):
    data = bytearray(size)
    for offset, form, *values in fields:
        struct.pack_into(">" + form, data, offset, *values)
    return data


def module_page(module, in_microwatts):
    def power(dbm):
        return round(1000 * 10 ** (dbm / 10)) if in_microwatts else math.floor(dbm) & 0xFFFF

    def text(words):
        return words.encode().ljust(16)

    limits = [power(module.limits[1]), power(module.limits[0])]
    return packed(
        220, (0x08, "B", module.technology), (0x0C, "BBB", module.kind << 4, module.length, 8),
        (0x1C, "16s16s", text("ACME"), text("AC-200")), (0x44, "16s", text(module.serial)),
        (0x54, "hH", round(module.celsius * 256), 33000), (0x58, "16H", *map(power, module.rx + module.tx)),
        (0x88, "hh", round(module.celsius_limit * 256), -5 * 256), (0x90, "4H", *limits, *limits),
        (0xA6, "B", module.monitors))


def port_registers(port, knows_microwatts):
    """Yields each register with its group, its page, whether microwatts are asked for, and its bytes."""
    rates = [(0x6A + 4 * n, "BB", magnitude, coefficient)
             for n, (coefficient, magnitude) in enumerate([port.raw, port.effective, port.symbol])]
    yield PPCNT, 0x16, 0, 0, packed(
        220, (0x08, "QQQ", port.seconds * 1000, port.seconds * 212_500_000_000 % 2**64, port.errors[1]),
        (0x28, f"{len(port.lane_errors)}Q", *port.lane_errors), *rates, (0x84, "Q", port.errors[0]))
    yield PDDR, 0, 0, 0, packed(40, (0x24, "H", port.fec))
    yield PDDR, 0, 6, 0, packed(20, (0x0F, "B", port.down[0]), (0x13, "B", port.down[1]))
    for asked in (0, 1):
        yield PDDR, 0, 3, asked, module_page(port.module, asked and knows_microwatts)


def registers_of(node):
    """Yields each register with the first word and the page that ask for it, and its bytes."""
    yield MTMP, 0, 0, 0, packed(32, (6, "h", round(node.celsius * 8)), (14, "h", 105 * 8))
    yield MSGI, 0, 0, 0, packed(128, (0, "24s", node.serial.encode()), (0x20, "20s", b"AC-BOX"))
    if node.fans:
        yield MFCR, 0, 0, 0, packed(8, (4, "H", sum(1 << fan for fan in node.fans)))
    for fan, rpm in node.fans.items():
        yield MFSM, fan << 24, 0, 0, packed(8, (0, "B", fan), (6, "H", rpm))
    for number, port in node.ports.items():
        place = port.local << 16
        yield PLIB, place, 0, 0, packed(8, (0, "I", place | number))
        yield PMLP, place, 0, 0, packed(36, (0, "I", place | len(port.lanes)),
                                        *((5 + 4 * n, "B", lane) for n, lane in enumerate(port.lanes)))
        for register, group, page, asked, data in port_registers(port, node.knows_microwatts):
            struct.pack_into(">II", data, 0, place | group, asked << 29 | page)
            yield register, place | group, page, asked, data


class Agents:
    """A healthy, noisy physical layer for a Fabric of NVIDIA's nodes. Change `nodes`, then ask for `env()`."""

    def __init__(self, fabric, seed=1):
        self.fabric = fabric
        self.lids = fabric.lids()
        self.random = random.Random(seed)
        self.nodes = {name: self.healthy_node(name, node) for name, node in fabric.topology.nodes.items()}

    def healthy_node(self, name, node):
        uptime = self.random.randint(30, 300) * DAY
        if node["kind"] != "Switch":
            return Node("MT_0000000223", (20, 39, 1002), f"SN-{name}", uptime, ports={1: self.healthy_port(name, 1, 1)})
        # Local ports are odd, and in an order of their own.
        places = self.random.sample(range(1, 2 * node["ports"], 2), node["ports"])
        ports = {number: self.healthy_port(name, number, local) for number, local in enumerate(places, 1)}
        for number in set(ports) - set(node["cables"]):
            ports[number].module = Module("", UNPLUGGED)
        fans = {fan: self.random.randint(5000, 9000) for fan in range(1, 7)}
        return Node("MT_0000000063", (27, 2012, 1010), f"SN-{name}", uptime, fans=fans, ports=ports)

    def healthy_port(self, name, number, local):
        def levels():
            return [round(self.random.uniform(-2, 3), 2) for _ in range(8)]

        port = Port(
            local,
            Module(f"{name}-{number}"[-16:], celsius=self.random.randint(35, 70), rx=levels(), tx=levels()),
            seconds=self.random.randint(DAY, 30 * DAY),
            raw=(self.random.randint(1, 9), self.random.randint(7, 10)),
            effective=self.random.choice([(15, 255), (3, 16), (8, 13)]),
            down=self.random.choice([(0, 0), (0, 15)]),
        )
        port.set_lane_rates(*(10 ** self.random.uniform(-8.5, -6.7) for _ in range(4)))
        return port

    def port(self, name, number):
        return self.nodes[name].ports[number]

    def rows(self):
        for name, node in self.nodes.items():
            def replies(key, attribute, selector, true):
                for offset, data in (reply or true for reply in node.script.get(key, [None])):
                    yield f"10 {self.lids[name]} {attribute} {selector} {offset} {data}\n"

            info = packed(0x84, (0x1C, "I", node.uptime), (0x30, "16s", node.psid.encode()),
                          (0x44, "III", *node.firmware), (0x80, "I", node.offers_registers << 20))
            yield from replies(GENERAL_INFO, GENERAL_INFO, -1, (32, info.hex()))
            yield from replies(REGISTER, REGISTER, -1, BAD_PARAMETER)
            for register, word, page, asked, data in registers_of(node):
                selector = asked << 56 | register << 40 | word << 8 | page
                yield from replies((register, page), REGISTER, selector, (36, data.hex()))

    def env(self, **options):
        (self.fabric.directory / "agents").write_text("".join(self.rows()))
        return with_canned(self.fabric.env(**options), CANNED=self.fabric.directory / "agents")

    def run(self, *arguments, **options):
        return self.fabric.run("ibfabricerr", *arguments, env=self.env(), **options)

    def json(self, *arguments, **options):
        return self.fabric.json("ibfabricerr", *arguments, env=self.env(), **options)

    def sent(self, *arguments, **options):
        """Each MAD that the command sends, with the name of the node whose LID it goes to."""
        log = self.fabric.directory / "sent"
        log.unlink(missing_ok=True)
        self.fabric.run("ibfabricerr", *arguments, env={**self.env(), "CANNED_LOG": str(log)}, **options)
        names = {lid: name for name, lid in self.lids.items()}
        return [(names.get(int(lid)), bytes.fromhex(mad)) for lid, mad in map(str.split, log.read_text().splitlines())]
