"""RoCE ports and workloads in a fake tree."""

import ipaddress
import json
from datetime import datetime, timedelta

from .sysfs import link, write_files

MLX5_STATISTICS = dict.fromkeys("""
    rx_packets rx0_packets ch0_events rx_64_bytes_phy rx_pause_ctrl_phy tx_pause_ctrl_phy rx_discards_phy
    rx_crc_errors_phy rx_pcs_symbol_err_phy rx_corrected_bits_phy tx_pause_storm_warning_events
    tx_pause_storm_error_events rx_prio0_discards rx_prio3_discards rx_prio3_buf_discard rx_prio3_cong_discard
    rx_prio3_pause tx_prio3_pause rx_prio3_pause_duration tx_prio3_pause_duration""".split(), 0)


def ethtool_text(statistics):
    return "NIC statistics:\n" + "\n".join(f"     {name}: {value}" for name, value in statistics.items())


class Port:
    """A RoCE adapter with its netdev, and the GIDs that mlx5 gives one that has an IPv4 address."""

    def __init__(self, host, number, statistics=MLX5_STATISTICS, settings=None, **options):
        self.netdev, self.statistics = f"eth{number}", dict(statistics)
        self.device = host.add_mlx5(f"mlx5_{number}", link_layer="Ethernet", netdev=self.netdev, **options)
        self.path = host.root / "sys/class/net" / self.netdev
        self.write({"mtu": 9000, "ethtool_netlink": settings and ethtool_text(settings)}).add()
        local, address = f"fe80::{number + 1}", f"192.0.2.{number + 1}"
        self.set_gids({0: (local, 1), 1: (local, 2), 2: (address, 1), 3: (address, 2)})

    def write(self, files):
        write_files(self.path, files)
        return self

    def add(self, **rises):
        """Raises counters. The file is replaced whole, so a reader never sees half of it."""
        for name, rise in rises.items():
            self.statistics[name] = self.statistics.get(name, 0) + rise
        self.write({"next": ethtool_text(self.statistics)})
        (self.path / "next").rename(self.path / "ethtool_stats")
        return self

    def set_gids(self, entries, netdev=None):
        """{index: (address, RoCE version)} is the whole table."""
        self.device.write_port({"gids": None, "gid_attrs": None})
        self.device.write_port({f"gids/{index}": ":".join(["0000"] * 8) for index in range(12)})
        for index, (address, version) in entries.items():
            gid = ipaddress.IPv6Address(address if ":" in address else f"::ffff:{address}")
            self.device.write_port({f"gids/{index}": gid.exploded, f"gid_attrs/ndevs/{index}": netdev or self.netdev,
                                    f"gid_attrs/types/{index}": "RoCE v2" if version == 2 else "IB/RoCE v1"})
        return self


def stack(host, name, lowers, mtu=9000):
    """A bond or a VLAN on top of other netdevs."""
    path = host.root / "sys/devices/virtual/net" / name
    link(host.root / "sys/class/net" / name, path)
    write_files(path, {"mtu": mtu})
    for lower in lowers:
        link(path / f"lower_{lower}", (host.root / "sys/class/net" / lower).resolve())


def age_state(path, seconds):
    state = json.loads(path.read_text())
    then = datetime.fromisoformat(state["time"]) - timedelta(seconds=seconds)
    path.write_text(json.dumps({**state, "time": then.isoformat()}))


def equip(host, pid, nodes=(), env=None, memlock=("unlimited", "unlimited"), status=""):
    """Gives a process of a workloads.Host its device nodes, variables and limits."""
    for device in nodes:
        name = host.verbs.setdefault(device, f"uverbs{len(host.verbs)}")
        host.write({f"sys/class/infiniband_verbs/{name}/ibdev": device, f"proc/{pid}/root/dev/infiniband/{name}": b""})
    write_files(host.root / f"proc/{pid}", {
        "root/dev/null": b"", "environ": "".join(f"{name}={value}\0" for name, value in (env or {}).items()).encode(),
        "limits": f"Max open files   1024   4096   files\nMax locked memory   {memlock[0]}   {memlock[1]}   bytes",
        "status": f"Tgid:\t{pid}\nUid:\t1000\t1000\t1000\t1000\n{status}"})
    return pid
