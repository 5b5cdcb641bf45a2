"""Invented fleets. Each host's line is the real snapshot of a fake tree, with its own name and noise."""

import json
import random
import socket
from datetime import datetime, timedelta

from .roce import Port, ethtool_text
from .servers import CONNECTX_6
from .sysfs import Sysfs, link
from .tools import run, run_json

LINK_SETTINGS = {"pfc_priority_bits": 8, "pause_tx": 0, "pause_rx": 0}


class Host(Sysfs):
    """gpu: eight RoCE rails and a front end. ib: four InfiniBand rails. store: two RoCE ports."""

    def __init__(self, root, kind="gpu", name="elm001", number=1, rails=None):
        super().__init__(root)
        self.number = number
        self.write({"proc/sys/kernel/hostname": name, "proc/sys/kernel/osrelease": "6.1.0-28-amd64",
                    "etc/nccl.conf": "NCCL_IB_TC=106"})
        if kind == "ib":
            self.devices = [device.write_port({"pkeys/0": "0xffff"}) for device in self.add_gpu_node(4)]
            return
        self.ports = [Port(self, rail, settings=LINK_SETTINGS) for rail in range(rails or {"gpu": 8, "store": 2}[kind])]
        if kind == "gpu" and not rails:
            self.ports.append(Port(self, 8, rate="100 Gb/sec (4X EDR)", files=CONNECTX_6).write({"mtu": 1500}))
        self.devices = [port.device for port in self.ports]
        self.subnets = {}
        for rail in range(len(self.ports)):
            self.set_address(rail, (40 if kind == "gpu" else 80) + rail)

    def set_address(self, rail, network):
        """10.NETWORK.0.0/16."""
        address = f"10.{network}.{self.number // 250}.{self.number % 250 + 1}"
        self.ports[rail].set_gids({0: ("fe80::1", 1), 1: ("fe80::1", 2), 2: (address, 1), 3: (address, 2)})
        self.subnets[rail] = socket.inet_aton(f"10.{network}.0.0")[::-1].hex().upper()
        self.write({"proc/net/route": "\n".join(f"eth{each}\t{base}\t00000000\t0001\t0\t0\t0\t0000FFFF"
                                                for each, base in self.subnets.items())})

    def set_pfc(self, bits):
        for port in self.ports[:8]:
            port.write({"ethtool_netlink": ethtool_text({**LINK_SETTINGS, "pfc_priority_bits": bits})})

    def rename(self, device, name):
        (self.root / "sys/class/infiniband" / device.name).unlink()
        device.name, device.path = name, device.path.rename(device.path.with_name(name))
        link(self.root / "sys/class/infiniband" / name, device.path)

    def snapshot(self, *options, **how):
        return run("rdmastat", "snapshot", "--sysroot", self, *options, **how).stdout


def lldp_text(neighbours):
    """What `lldpctl -f json0` prints for {interface: (switch, port)}."""
    return json.dumps({"lldp": [{"interface": [
        {"name": name, "via": "LLDP",
         "chassis": [{"id": [{"type": "local", "value": f"id-{switch}"}], "name": [{"value": switch}],
                      "capability": [{"type": "Bridge", "enabled": True}]}],
         "port": [{"id": [{"type": "ifname", "value": port}]}]}
        for name, (switch, port) in neighbours.items()]}]}, indent=2)


def as_host(line, name, number, rng, unread=0.02):
    """The snapshot as another host's, with all that differs between healthy ones."""
    host = json.loads(line)
    host.update(host=name, boot_id=f"{rng.getrandbits(64):x}",
                time=(datetime.fromisoformat(host["time"]) + timedelta(seconds=rng.uniform(-90, 90))).isoformat())
    host["settings"]["huge_pages"] = rng.choice([0, 5128, 5130])
    for index, port in enumerate(host["ports"]):
        settings = port["settings"]
        settings["guid"] = f"0x{rng.getrandbits(64):016x}"
        if "lid" in settings:
            settings["lid"] = 10 * number + index
        if "address" in settings:
            settings["address"] = f"{settings['address'].rsplit('.', 2)[0]}.{number // 250}.{number % 250 + 1}"
        # As where a driver does not tell, or a read has failed.
        if rng.random() < unread:
            settings.pop(rng.choice(["pfc", "mtu", "numa_node", "pcie", "firmware", "link_pause", "subnet"]), None)
        for group in host["counters"][f"{port['device']}/{port['port']}"].values():
            group.update({name: rng.getrandbits(44)
                          for name in group if name.endswith(("data", "packets", "requests"))})
    return host


def lines_of(hosts):
    return "".join(json.dumps(host) + "\n" for host in hosts)


def copies(line, count, prefix="elm", seed=0):
    rng = random.Random(seed)
    return [as_host(line, f"{prefix}{number:0{len(str(count))}}", number, rng, unread=0)
            for number in range(1, count + 1)]


def compare(text, *options, exit=(0, 1)):
    return run_json("rdmastat", "compare", *options, input=text if isinstance(text, str) else lines_of(text), exit=exit)


def verdicts(report):
    """(severity, setting or else rule, hosts) of each finding."""
    return [(each["severity"], each["setting"] or each["rule"], each["hosts"]) for each in report["findings"]]
