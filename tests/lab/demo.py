"""./dev demo and ./dev shell: the reference fabric, simulated, with a few planted faults."""

import os
import shlex
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from support.aged import Years
from support.fabric import Fabric, fat_tree
from support.fleet import Host, copies, lines_of
from support.logs import timeout
from support.nvidia import DAY, Agents, made_by_nvidia
from support.plans import HEADING, csv_text, ndt_rows, power_off, replug
from support.sysfs import Sysfs
from support.tools import BIN, run_json

FABRIC_PROGRAMS = ["ibfabricerr", "ibtraffic", "ibnetdiscover", "ibqueryerrors", "iblinkinfo", "perfquery", "smpquery"]
THINGS_TO_TRY = """\
A job has died on it. To find out why:
    rdmatriage slurm-81234.out --history fabric.db
To write the findings and a map into a page for your browser:
    ibfabricerr check --history fabric.db --format html --output fabric.html
"""


def demo_topology():
    tree = fat_tree()
    tree.cable("leaf031", 27, "spine006", 32, "w=1 s=4 e=4")
    return made_by_nvidia(tree)


def cable_plan():
    """It has two pairs of cables the other way round, and another host in the place of the last."""
    tree = fat_tree()
    for a, b in ((("leaf005", 3), ("leaf005", 4)), (("leaf012", 21), ("leaf013", 21))):
        replug(tree, (a, b), (b, a))
    power_off(tree, "node00899")
    tree.add_host("node00900")
    tree.cable("leaf044", 20, "node00900", 1)
    return csv_text([HEADING, *ndt_rows(tree)])


def plant_faults(fabric):
    """Years of service, then a baseline, then more reboots and the new faults."""
    with Years(fabric) as years:
        years.age("leaf009")
        years.add("leaf040", 7, SymbolErrorCounter=17)
    fabric.run("ibfabricerr", "sweep", "--json", "--output", "baseline.json")
    (fabric.directory / "plan.csv").write_text(cable_plan())
    (fabric.directory / "cabling.txt").write_text(fabric.run("ibnetdiscover").stdout)
    fabric.run("ibfabricerr", "record", "--history", "fabric.db", exit=1)
    with years:
        years.reboot(*years.hosts()[400:420])
        years.add("leaf003", 2, SymbolErrorCounter=4812, PortRcvErrors=96)
        years.flap("leaf017", 25, 2)
    fabric.run("ibfabricerr", "record", "--history", "fabric.db", exit=1)


def physical_layer(fabric):
    """The cable with the bit errors has a dirty fibre."""
    agents = Agents(fabric)
    port = agents.port("leaf003", 2)
    port.seconds, port.raw, port.symbol, port.module.rx[2] = 2 * DAY, (5, 6), (9, 13), -9.2
    port.set_lane_rates(2e-8, 1e-8, 2e-5, 3e-8)
    return agents


def save_host(directory):
    """A host for --sysroot, with one slow port and a few old errors."""
    host = Sysfs(directory)
    for number, rate in enumerate(["400 Gb/sec (4X NDR)"] * 2 + ["200 Gb/sec (2X NDR)"]):
        adapter = host.add_mlx5(f"mlx5_{number}", rate=rate, netdev=f"ib{number}")
        adapter.set_counters(port_xmit_data=3 * 10**13, port_rcv_data=4 * 10**13)
    adapter.set_counters(symbol_error=17)


def save_fleet(directory):
    """The snapshots of 64 RoCE hosts, of which two have a small MTU and one has missed an update."""
    hosts = copies(Host(directory / "roce-host", rails=8).snapshot(), 64)
    for port in hosts[4]["ports"] + hosts[30]["ports"]:
        port["settings"]["mtu"] = 1500
    hosts[16]["settings"]["kernel"] = "6.1.0-26-amd64"
    (directory / "hosts.jsonl").write_text(lines_of(hosts))


def save_dead_job(directory):
    """The log of a job that died when the history's second sweep saw a cable between switches flap."""
    seen = run_json("ibfabricerr", "events", "--history", directory / "fabric.db")["events"][-1]["time"]
    when = datetime.fromisoformat(seen).astimezone().strftime("%F %T")
    hosts = {number: f"node{number:05}" for number in range(340, 400)}
    lines = [f"{host}:4100:4200 [0] NCCL INFO Bootstrap: Using eth0:192.0.2.{number - 300}<0>\n"
             for number, host in hosts.items()]
    lines += [timeout(hosts[number], "192.0.2.64", time=when) for number in (340, 351)]
    (directory / "slurm-81234.out").write_text("".join(lines))


def attach_programs(fabric):
    """A PATH whose fabric programs talk to the simulator. Preloading it into a whole shell would not work."""
    wrappers = fabric.directory / "bin"
    wrappers.mkdir()
    variables = " ".join(f"{name}={shlex.quote(value)}" for name, value in physical_layer(fabric).env().items())
    for program in FABRIC_PROGRAMS:
        (wrappers / program).write_text(
            f'#!/bin/bash\nPATH=${{PATH#*:}}\n{{ env {variables} {program} "$@" 2>&1 >&3 | grep -v sim_connect: >&2; }} 3>&1\n'
            'exit "${PIPESTATUS[0]}"\n')
        (wrappers / program).chmod(0o755)
    return {**os.environ, "PATH": f"{wrappers}:{BIN}:{os.environ['PATH']}"}


def main(mode, *command):
    with tempfile.TemporaryDirectory(prefix="rdmakit-") as scratch, Fabric(Path(scratch), demo_topology()) as fabric:
        plant_faults(fabric)
        save_host(fabric.directory / "saved-host")
        if mode == "shell":
            save_fleet(fabric.directory)
            save_dead_job(fabric.directory)
        options = {"cwd": scratch, "env": attach_programs(fabric)}
        if command:
            return subprocess.run(["bash", "-c", command[0]] if len(command) == 1 else command, **options).returncode
        print("A simulated fabric of 900 hosts and 65 switches is up, with the counters of long service.\n"
              "Since baseline.json was saved, 20 hosts have rebooted and two cables have gone bad. A third\n"
              "has only ever had one lane.\n", flush=True)
        if mode == "shell":
            print(f"{THINGS_TO_TRY}\nThe files are in {scratch}, until you leave with exit.", flush=True)
            return subprocess.run([os.environ.get("SHELL", "bash")], **options).returncode
        print("$ ibfabricerr check --since baseline.json", flush=True)
        status = subprocess.run(["ibfabricerr", "check", "--since", "baseline.json"], **options).returncode
        print(f"\n./dev shell builds the other tools, and opens a shell on this fabric.\n{THINGS_TO_TRY}", end="")
        return 0 if status == 1 else 1  # Findings are what the demo is for.


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
