"""The manual's ways to collect snapshots, as written: with real clush and Slurm, and a script for ssh and kubectl."""

import os
import re

import pytest
from support.fleet import Host, lldp_text
from support.slurm import NODES, slurm
from support.tools import BIN, ROOT, run

CLUSH, SRUN, KUBECTL, LLDP = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/accept.md").read_text(), re.S)
STAND_INS = {
    # Each node reads its own tree.
    "rdmastat": f'node=${{NODE:-$SLURMD_NODENAME}}\n[ "$1" = snapshot ] || exec {BIN}/rdmastat "$@"\n'
                f'exec {BIN}/rdmastat "$@" --sysroot "$TREES/$node"',
    "ssh": 'while [ $# -gt 2 ]; do shift; done\n[ -d "$TREES/$1" ] || { echo "ssh: No route to host" >&2; exit 255; }\n'
           'NODE=$1 exec sh -c "$2"',
    "lldpctl": 'cat "$TREES/$NODE/lldp.json"',
    "kubectl": 'case "$*" in\n*metadata.name) printf "pod-n%s\\n" 1 2 3 4 ;;\n*nodeName) printf "n%s\\n" 1 2 3 4 ;;\n'
               '*) node=${4#pod-}; shift 7; [ -d "$TREES/$node" ] && NODE=$node "$@" ;;\nesac',
}


@pytest.fixture
def env(tmp_path):
    """n2 has another MTU on one rail, and there is no n4."""
    for number, node in enumerate(NODES, 1):
        host = Host(tmp_path / "trees" / node, name=node, number=number)
        host.ports[1].write({"mtu": 1500 if node == "n2" else 9000})
        host.write({"lldp.json": lldp_text({f"eth{rail}": (f"leaf{rail}", f"swp{number}") for rail in range(8)})})
    (tmp_path / "bin").mkdir()
    for name, script in STAND_INS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    return {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "TREES": str(tmp_path / "trees")}


@pytest.mark.parametrize("recipe", [CLUSH, KUBECTL], ids=["clush", "kubectl"])
def test_the_odd_host_and_the_silent_one_are_named(env, recipe):
    text = run("sh", "-c", recipe.replace("gpu[001-512]", "n[1-4]"), env=env, exit=1, input="").stdout
    assert "n2: MTU 1500 on mlx5_1; 2 others have 9000." in text and "n4 did not answer." in text
    assert "2 warnings" in text


def test_the_switch_port_is_named(env, tmp_path):
    text = run("sh", "-c", LLDP.replace("gpu[001-512]", "n[1-3]"), env=env, exit=1, cwd=tmp_path, input="").stdout
    assert "n2 mlx5_1/1 <-> leaf1 swp2" in text


def test_real_srun_and_the_topology(env, tmp_path):
    variables = [f"{name}={value}" for name, value in env.items()]
    with slurm(tmp_path) as command:
        def in_allocation(script, exit):
            return command("env", *variables, "salloc", "-Q", "-N", 3, "sh", "-c", script, exit=exit)

        text = in_allocation(SRUN, 1)
        assert "n2: MTU 1500 on mlx5_1; 2 others have 9000." in text
        assert text.endswith("1 warning. Compared 3 hosts, all of one type.")
        pieces = in_allocation("srun --label rdmastat snapshot", 0)
        assert len(pieces.splitlines()) > 30
        # Without labels the pieces may be mixed, and that must never blame a healthy host.
        for _ in range(5):
            assert in_allocation("srun rdmastat snapshot | rdmastat compare --print-hosts", (1, 2, 4)) in ("n2", "")
        topology = in_allocation("srun -l sh -c 'rdmastat snapshot --lldp $TREES/$SLURMD_NODENAME/lldp.json' |"
                                 "rdmastat compare --format slurm", 0)
    home = tmp_path / "second"
    home.mkdir()
    (home / "topology.conf").write_text(topology + "\n")
    with slurm(home, "TopologyPlugin=topology/tree") as command:
        assert re.fullmatch(r"SwitchName=leaf0 Level=0 .*Nodes=n\[1-3\]", command("scontrol", "show", "topology"))
