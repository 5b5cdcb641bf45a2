"""Credit loops in OpenSM's routes, with ibdmchk as the oracle."""

import random
import re

import pytest
from support.fabric import Fabric, Topology, fat_tree
from support.nvidia import made_by_nvidia
from support.ports import ManyPorts


def ring(size, hosts=2):
    """Port 1 of a switch leads to the next, and port 2 to the one before."""
    topology = Topology()
    for number in range(size * hosts):
        topology.add_host(f"node{number:02}")
    for number in range(size):
        topology.add("Switch", f"ring{number}", 8)
        for slot in range(hosts):
            topology.cable(f"ring{number}", 5 + slot, f"node{number * hosts + slot:02}", 1)
    for number in range(size):
        topology.cable(f"ring{number}", 1, f"ring{(number + 1) % size}", 2)
    return topology


def mesh(seed):
    """A ring with a few short cuts."""
    rng = random.Random(seed)
    size = rng.randint(4, 9)
    topology = ring(size)
    for port in (3, 4):
        ends = rng.sample(range(size), 2 * rng.randint(0, size // 2))
        for a, b in zip(ends[::2], ends[1::2]):
            topology.cable(f"ring{a}", port, f"ring{b}", port)
    return topology


def loops(fabric):
    report = fabric.json("ibfabricerr", "check", "--routes", exit=(0, 1))
    return [finding for finding in report["findings"] if finding["rule"] == "credit_loop"]


def oracle_finds_a_loop(fabric):
    # It crashes as it ends, after it has printed all.
    files = ("-s", "opensm-subnet.lst", "-f", "opensm.fdbs", "-m", "opensm.mcfdbs")
    text = fabric.run("stdbuf", "-oL", "ibdmchk", *files, env={"LD_PRELOAD": ""}, exit=None).stdout
    (verdict,) = re.findall(r"no credit loops found|credit loops in routing", text)
    return verdict == "credit loops in routing"


def routed(directory, topology, engine="minhop"):
    return Fabric(directory, topology, opensm_flags=("-R", engine, "-D", "0x43"))


def test_a_ring_under_minhop_has_one_and_its_links_are_named(tmp_path):
    with routed(tmp_path, ring(6)) as fabric:
        assert oracle_finds_a_loop(fabric)
        (loop,) = loops(fabric)
        assert {frozenset(end["name"] for end in member["ends"]) for member in loop["members"]} == {
            frozenset((f"ring{number}", f"ring{(number + 1) % 6}")) for number in range(6)
        }
        assert fabric.run("ibfabricerr", "check", "--routes", "--print-hosts", exit=1).stdout == ""
        assert fabric.json("ibfabricerr", "check")["findings"] == []


@pytest.mark.parametrize(
    "topology, engine",
    [(ring(3), "minhop"), (fat_tree(8, 4, 4), "minhop"), (fat_tree(8, 4, 4), "ftree")],
    ids=["triangle", "tree-minhop", "tree-ftree"],
)
def test_routes_that_cannot_deadlock(tmp_path, topology, engine):
    with routed(tmp_path, topology, engine) as fabric:
        assert not oracle_finds_a_loop(fabric) and loops(fabric) == []


def test_meshes_agree_with_the_oracle(tmp_path):
    verdicts = set()
    for seed in range(12):
        with routed(tmp_path / str(seed), mesh(seed)) as fabric:
            assert bool(loops(fabric)) == oracle_finds_a_loop(fabric), seed
            verdicts.add(bool(loops(fabric)))
    assert verdicts == {True, False}


def test_adaptive_routing_is_told_with_what_the_answer_covers(tmp_path):
    with Fabric(tmp_path, made_by_nvidia(fat_tree(2, 2, 2))) as fabric, ManyPorts(tmp_path / "host") as host:
        host.add("mlx5_0", fabric, "node00000", features=["adaptive-routing"])
        host.add("mlx5_1", fabric, "node00001", features=["static-routing"])
        routes = ("ibfabricerr", "check", "--routes")
        assert fabric.json(*routes)["adaptive_routing"] is None
        assert host.json(*routes, "-C", "mlx5_1")["adaptive_routing"] is False
        assert host.json(*routes)["adaptive_routing"] is True
        assert "Adaptive routing is on in 4 switches" in " ".join(host.run(*routes).stdout.split())
