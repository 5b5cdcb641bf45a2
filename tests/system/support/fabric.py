"""Simulated fabrics: ibsim with OpenSM, on a private socket."""

import json
import os
import re
import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

from .tools import BUILD, background, run, run_json, wait_for

HDR = "w=2 s=4 e=4"


class Topology:
    """Builds ibsim's net file. The tools and OpenSM attach to the first node."""

    def __init__(self):
        self.nodes = {}

    def add(self, kind, name, ports, description=None, guid=None, device=0):
        """`kind` is Switch, Ca or Rt. The console knows the node by `name`."""
        self.nodes[name] = {"kind": kind, "ports": ports, "description": description or name, "cables": {},
                            "device": device, "vendor": 0,
                            "guid": guid or 0x0002C90300000000 + 0x100 * (len(self.nodes) + 1)}

    def add_host(self, name, ports=1):
        self.add("Ca", name, ports, f"{name} mlx5_0")

    def cable(self, a, a_port, b, b_port, rate=HDR):
        self.nodes[a]["cables"][a_port] = (b, b_port, rate)
        self.nodes[b]["cables"][b_port] = (a, a_port, rate)

    def guid(self, name):
        return f'0x{self.nodes[name]["guid"]:016x}'

    def text(self):
        lines = []
        has_devices = any(node["device"] for node in self.nodes.values())
        for name, node in self.nodes.items():
            if has_devices:
                lines += [f'vendid={node["vendor"]:#x}', f'devid={node["device"]:#x}']
            lines.append(f'{node["kind"].lower()}guid={node["guid"]:#x}')
            lines.append(f'{node["kind"]} {node["ports"]} "{name}" # "{node["description"]}"')
            lines += [f'[{port}] "{peer}"[{peer_port}] {rate}'
                      for port, (peer, peer_port, rate) in sorted(node["cables"].items())]
            lines.append("")
        return "\n".join(lines) + "\n"


def fat_tree(leaves=45, spines=20, hosts_per_leaf=20, pods=1, cores=0, spare_ports=0):
    """The defaults give the reference fabric. Host n of a leaf is on its port n + 1; uplinks follow."""
    tree = Topology()
    for host in range(pods * leaves * hosts_per_leaf):
        tree.add_host(f"node{host:05}")
    for core in range(cores):
        tree.add("Switch", f"core{core:02}", 2 * pods * spines // cores)
    for spine in range(pods * spines):
        tree.add("Switch", f"spine{spine:03}", leaves + (2 if cores else 0))
        for uplink in range(2 if cores else 0):
            index = 2 * spine + uplink
            tree.cable(f"spine{spine:03}", leaves + 1 + uplink, f"core{index % cores:02}", index // cores + 1)
    for leaf in range(pods * leaves):
        name = f"leaf{leaf:03}"
        tree.add("Switch", name, hosts_per_leaf + spines + spare_ports)
        for slot in range(hosts_per_leaf):
            tree.cable(name, slot + 1, f"node{leaf * hosts_per_leaf + slot:05}", 1)
        for slot in range(spines):
            tree.cable(name, hosts_per_leaf + slot + 1, f"spine{leaf // leaves * spines + slot:03}", leaf % leaves + 1)
    return tree


def small_tree():
    """12 hosts on 3 leaves under 2 spines. Leaf ports: 1-4 hosts, 5-6 uplinks, 7-8 empty."""
    return fat_tree(leaves=3, spines=2, hosts_per_leaf=4, spare_ports=2)


def large_tree():
    return fat_tree(pods=10, cores=40)


class Fabric:
    """A running simulation, as a context manager. `topology` is a Topology or a net file's text."""

    def __init__(self, directory, topology, subnet_manager=True, opensm_flags=()):
        self.directory = Path(directory)
        self.topology = topology
        self.simulator_library = next(Path("/usr/lib").glob("*/umad2sim/libumad2sim.so"))
        self._socket = f"rdmakit{secrets.token_hex(4)}"
        self._subnet_manager = subnet_manager
        self._opensm_flags = opensm_flags
        self._marks = 0
        self.manager = None

    def __enter__(self):
        self.directory.mkdir(parents=True, exist_ok=True)
        text = self.topology if isinstance(self.topology, str) else self.topology.text()
        (self.directory / "fabric.net").write_bytes(text.encode(errors="surrogateescape"))
        with ExitStack() as stack:
            self._cleanup = stack
            log = stack.enter_context(open(self.directory / "ibsim.log", "w"))
            self._simulator = stack.enter_context(background(
                "stdbuf", "-oL", "ibsim", "-s", "-N", 30000, "-S", 3000, "-P", 200000, "fabric.net",
                cwd=self.directory, env={**os.environ, "IBSIM_SOCKNAME": self._socket},
                stdin=subprocess.PIPE, stdout=log, stderr=log, text=True))
            self.console()
            if self._subnet_manager:
                self.configure()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def configure(self, *flags):
        """Starts OpenSM anew, and waits for its one sweep."""
        if self.manager:
            self.manager.terminate()
            self.manager.wait()
        # OpenSM logs that the subnet is up before it has ended its sweep, whose last step is to store the keys.
        keys = self.directory / "guid2mkey"
        keys.unlink(missing_ok=True)
        self.manager = self.start_manager("opensm", "SUBNET UP", *self._opensm_flags, *flags)
        wait_for(keys.read_text, "OpenSM to store its keys")

    def start_manager(self, name, until, *flags, host=None, settings=""):
        """An OpenSM that has logged `until`. It never sweeps again, so a planted fault is not repaired."""
        home = self.directory if name == "opensm" else self.directory / name
        home.mkdir(exist_ok=True)
        log = home / f"{name}.log"
        log.write_text("")
        (home / f"{name}.conf").write_text(f"sweep_on_trap FALSE\n{settings}")
        env = {**os.environ, **self.env(**({"SIM_HOST": host} if host else {})),
               "OSM_CACHE_DIR": str(home), "OSM_TMP_DIR": str(home)}
        manager = self._cleanup.enter_context(background(
            "opensm", "-F", f"{name}.conf", "-s", 0, "-d2", "-f", log, "-t", 1000, *flags,
            cwd=home, env=env, stdout=subprocess.DEVNULL))

        def is_ready():
            text = log.read_text(errors="replace")
            assert manager.poll() is None, text[-2000:]
            return until in text

        wait_for(is_ready, f"OpenSM to log {until}", 900)
        return manager

    def console(self, *commands):
        """Types at ibsim's console, and waits until it has obeyed."""
        self._marks += 1
        mark = f"mark-{self._marks}-done"
        self._simulator.stdin.write("".join(f"{line}\n" for line in (*commands, f"# {mark}")))
        self._simulator.stdin.flush()

        def obeyed():
            log = (self.directory / "ibsim.log").read_text(errors="replace")
            assert self._simulator.poll() is None, log[-2000:]
            return mark in log

        wait_for(obeyed, "ibsim")

    def plant(self, node, port, attribute="PortCounters", **counters):
        self.console(*(f'PerformanceSet "{node}"[{port}] {attribute}.{name}={value}' for name, value in counters.items()))

    def env(self, lag=False, **variables):
        """The environment that attaches a program. `lag` adds madlag's timing and audit."""
        preload = f"{BUILD / 'lab/madlag.so'} " if lag else ""
        return {"IBSIM_SOCKNAME": self._socket, "LD_PRELOAD": f"{preload}{self.simulator_library}",
                **{name: str(value) for name, value in variables.items()}}

    def run(self, *command, env=None, **options):
        return run(*command, env=env or self.env(), cwd=self.directory, **options)

    def json(self, *command, env=None, **options):
        return run_json(*command, env=env or self.env(), cwd=self.directory, **options)

    def audit(self, *command, variables=None, **options):
        """Runs under madlag. Returns the result and madlag's count of what was sent."""
        stats = self.directory / "madlag.jsonl"
        stats.unlink(missing_ok=True)
        result = self.run(*command, env=self.env(lag=True, MADLAG_STATS=stats, **(variables or {})), **options)
        return result, json.loads(stats.read_text().splitlines()[-1])

    def lids(self):
        """Each node's LID by the first word of its name, according to ibnetdiscover."""
        rows = re.findall(r"^\w+ +(\d+) .*?'([^' ]+)", self.run("ibnetdiscover", "-p").stdout, re.M)
        return {name: int(lid) for lid, name in rows}


def ports_by_name(report):
    """A sweep's rows by the first word of the node's name, and the port."""
    return {(row["name"].split()[0], row["port"]): row for row in report["ports"]}


def sample_topology(path):
    """A real ibnetdiscover listing as ibsim 0.10 accepts it."""
    return path.read_text().replace("xNDR", "xHDR")
