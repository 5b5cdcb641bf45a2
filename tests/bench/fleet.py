"""Comparing invented hosts with eight RoCE adapters, beside jq reading each line's host."""

import json
import random
import subprocess

from support.fleet import Host, as_host, lldp_text
from support.measure import median_seconds, peak_megabytes, report
from support.tools import BIN


def write_fleet(path, line, count):
    """One host in a hundred has another MTU, and all have heard their leaves."""
    rng = random.Random(0)
    with open(path, "w") as file:
        for number in range(count):
            host = as_host(line, f"elm{number:05}", number, rng)
            for rail, port in enumerate(host["ports"]):
                leaf = f"leaf{number // 32}-{rail}"
                port["neighbours"][0].update(name=leaf, chassis=leaf, port=f"swp{number % 32 + 1}")
                port["settings"]["mtu"] = 1500 if number % 100 == 7 else 9000
            file.write(json.dumps(host) + "\n")
    return path


def runner(*command, exit):
    def action():
        assert subprocess.run(command, stdout=subprocess.DEVNULL).returncode == exit
    return action


def main(scratch):
    host = Host(scratch / "host", rails=8)
    line = host.snapshot("--lldp", "-", input=lldp_text({f"eth{rail}": ("leaf", "swp1") for rail in range(8)}))
    small, large = (write_fleet(scratch / str(count), line, count) for count in (4096, 40960))
    compare = BIN / "rdmastat", "compare"
    ours, theirs = median_seconds(runner(*compare, small, exit=1), runner("jq", ".host", small, exit=0))
    few, many = median_seconds(runner(*compare, small, exit=1), runner(*compare, large, exit=1), rounds=3)
    report("4,096 hosts: size of the file", small.stat().st_size / 1e6, "MB")
    report("4,096 hosts: compare", ours, "s")
    report("4,096 hosts: time against jq's", ours / theirs, "x", at_most=0.5)
    report("4,096 hosts: peak memory", peak_megabytes(*compare, small), "MB", at_most=500)
    report("40,960 hosts: time against that of 4,096", many / few, "x", at_most=12)
    report("40,960 hosts: peak memory", peak_megabytes(*compare, large), "MB")
    snapshot = runner(BIN / "rdmastat", "snapshot", "--sysroot", host.root, exit=0)
    report("8 adapters: snapshot", 1000 * median_seconds(snapshot, rounds=21)[0], "ms")
