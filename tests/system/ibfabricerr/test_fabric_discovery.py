"""Native discovery, with libibnetdisc as the oracle, on fabrics that are odd or failing."""

import json
import random

import pytest
from support.fabric import HDR, Fabric, Topology, fat_tree, ports_by_name, sample_topology
from support.tools import BIN, run, sample

RATES = [HDR, HDR, "w=1 s=1", "w=2 s=2", "w=16 s=4 e=4", "w=2 s=4 e=2", "w=4 s=4", "w=8 s=4 e=1"]


def random_topology(seed):
    """Switches in a tree with extra cables (parallel ones and loops), and hosts and routers with one or two ports."""
    rng, tree, free = random.Random(seed), Topology(), {}
    tree.add_host("local", ports=2)
    switches = [f"s{n}" for n in range(rng.randint(1, 12))]

    def cable(a, b):
        if len(free[a]) > (a == b) and free[b]:
            tree.cable(a, free[a].pop(), b, free[b].pop(), rng.choice(RATES))

    for index, name in enumerate(switches):
        tree.add("Switch", name, 36)
        free[name] = rng.sample(range(1, 37), 36)
        if index:
            cable(name, rng.choice(switches[:index]))
    free["local"] = [2, 1]
    for _ in range(rng.randint(1, 2)):
        cable("local", rng.choice(switches))
    for _ in range(rng.randint(0, 12)):
        cable(rng.choice(switches), rng.choice(switches))
    for index in range(rng.randint(1, 20)):
        name = f"h{index}"
        tree.add("Rt" if index == 3 else "Ca", name, 2)
        free[name] = rng.sample([1, 2], 2)
        for _ in range(rng.randint(1, 2)):
            cable(name, rng.choice(switches))
    return tree


def assert_discoveries_agree(fabric):
    def topology(*options):
        report = fabric.json("ibfabricerr", "sweep", *options)
        return [{**row, "counters": sorted(row["counters"]), "tx_bytes": 0, "rx_bytes": 0} for row in report["ports"]]

    fabric.run("ibnetdiscover", "--cache", "cache")
    native = topology()
    assert native == topology("--discovery", "libibnetdisc") == topology("--load-cache", "cache")
    return native


@pytest.mark.parametrize("seed", range(25))
def test_random_topologies(tmp_path, seed):
    tree = random_topology(seed)
    with Fabric(tmp_path, tree, opensm_flags=["--lmc", seed % 3]) as fabric:
        ports = assert_discoveries_agree(fabric)
    assert sum(row["peer"] is not None for row in ports) == sum(len(node["cables"]) for node in tree.nodes.values())
    assert ("h3" in tree.nodes) == any(row["type"] == "router" for row in ports)


@pytest.mark.parametrize("name", ["NVIDIA-topograph/example.out", *(f"jabl-ibtopotool/{n}.topo" for n in range(1, 5))])
def test_sample_topologies(tmp_path, name):
    # ibsim takes a line with only a space for the end of the file's records.
    text = sample_topology(sample(name)).replace("\n \n", "\n\n")
    with Fabric(tmp_path, text) as fabric:
        assert_discoveries_agree(fabric)
        live = fabric.json("ibfabricerr", "links")["links"]
        saved = fabric.json("ibfabricerr", "links", "--from-file", sample(name), exit=(0, 4))["links"]  # One has stderr mixed in.

    def cables(links):
        return {frozenset((end["guid"], end["port"]) for end in link["ends"]) for link in links}

    assert cables(live) == cables(saved) != set()


def test_back_to_back_hosts(tmp_path):
    tree = Topology()
    tree.add_host("a")
    tree.add_host("b")
    tree.cable("a", 1, "b", 1)
    with Fabric(tmp_path, tree) as fabric:
        assert [row["peer"]["name"] for row in assert_discoveries_agree(fabric)] == ["b mlx5_0", "a mlx5_0"]


def test_each_cable_is_crossed_once(reference):
    _, sent = reference.audit("ibfabricerr", "links")
    needed = (1800 + 1) + 965 + 3600 + 2 * 65  # NodeInfo, NodeDescription, PortInfo, and port 0 with SwitchInfo
    # A few cables are crossed from both ends at the same moment.
    assert needed <= sent["smp"] <= needed + 20 and sent["pma"] == 0


@pytest.mark.parametrize("discovery", ["native", "libibnetdisc"])
def test_hung_nodes_and_silent_agents_are_named(reference, discovery):
    lids = reference.lids()
    hung, silent = range(100, 900, 160), [f"node{n:05}" for n in range(150, 900, 160)]
    reference.console(*(f'Error "node{n:05}"[1] 100' for n in hung))
    result, sent = reference.audit("ibfabricerr", "sweep", "--json", "--discovery", discovery, exit=4,
                                   variables={"MADLAG_DEAD": ",".join(str(lids[name]) for name in silent)})
    report = json.loads(result.stdout)
    assert {(problem["name"].split()[0], problem["port"]) for problem in report["problems"]} == (
        {(f"leaf{n // 20:03}", n % 20 + 1) for n in hung} | {(name, 1) for name in silent})
    assert len(report["problems"]) == 10 and not report["complete"] and "leaf005 port 1" in result.stderr
    assert sum(row["type"] == "ca" and bool(row["counters"]) for row in report["ports"]) == 890
    assert sent["pma"] == 955 + 2 * 3590 + 5 * 4


def test_lost_attributes_become_problems_with_libibnetdisc(small):
    small.console('Error "node00005"[1] 100 21', 'Error "node00006"[1] 100 16')
    report = small.json("ibfabricerr", "links", "--discovery", "libibnetdisc", exit=4)
    assert {(problem["guid"], problem["attribute"]) for problem in report["problems"]} == {
        (small.topology.guid("node00005"), "PortInfo"), (small.topology.guid("node00006"), "NodeDescription")}


@pytest.mark.parametrize("retries", [0, 3])
def test_random_loss_gives_no_wrong_value_and_no_silent_hole(tmp_path, retries):
    tree = fat_tree(leaves=8, spines=4, hosts_per_leaf=8)
    ends = {(tree.guid(name), port): (name, cable) for name, node in tree.nodes.items() for port, cable in node["cables"].items()}
    planted = {end: index + 1 for index, end in enumerate(ends)}
    with Fabric(tmp_path, tree) as fabric:
        fabric.console(*(f'PerformanceSet "{ends[end][0]}"[{end[1]}] {field}={value}' for end, value in planted.items()
                         for field in ("PortCounters.SymbolErrorCounter", "PortCountersExtended.PortUnicastRcvPkts")))
        reports = []
        for seed in range(8):
            env = fabric.env(lag=True, MADLAG_LOSS=5, MADLAG_SEED=seed)
            result = fabric.run("ibfabricerr", "sweep", "--json", "-t", 5, "--retries", retries, env=env, exit=(0, 3, 4))
            reports += [json.loads(result.stdout)] if result.returncode != 3 else []
    assert any(report["complete"] == (retries > 0) for report in reports)
    assert max(len(report["ports"]) for report in reports) > len(ends) / 2
    for report in reports:
        listed = {(problem["guid"], problem.get("port")) for problem in report["problems"]}
        rows = {(row["guid"], row["port"]): row for row in report["ports"]}
        for (guid, port), row in rows.items():
            peer, peer_port, _ = ends[guid, port][1]
            values = [row["counters"].get(name) for name in ("SymbolErrorCounter", "PortUnicastRcvPkts")]
            assert set(values) <= {planted[guid, port], None}
            assert row["peer"] is None or (row["peer"]["guid"], row["peer"]["port"]) == (tree.guid(peer), peer_port)
            if None in (*values, row["peer"], row["state"], row["speed"]) or not row["name"]:
                assert {(guid, port), (guid, None)} & listed, row
        # An absent node lies behind a port without a peer, and every such port is listed.
        assert len(rows) == len(ends) or any(row["peer"] is None for row in rows.values())


@pytest.mark.parametrize("discovery, exit", [("native", 4), ("libibnetdisc", 3)])
def test_deadline_ends_a_sweep_that_would_wait_for_minutes(small, discovery, exit):
    small.console('Error "node00006"[1] 100')
    result = small.run("ibfabricerr", "sweep", "--json", "-t", 60000, "--deadline", 2, "--discovery", discovery,
                       env=small.env(lag=True), exit=exit, timeout=30)
    assert "deadline" in result.stderr
    if discovery == "native":
        assert len(ports_by_name(json.loads(result.stdout))) == 41


def test_progress_shows_only_on_a_terminal(small):
    small.console('Error "node00006"[1] 100')
    variables = " ".join(f"{name}='{value}'" for name, value in small.env(lag=True).items())
    command = f"env {variables} TERM=xterm {BIN}/ibfabricerr links -t 300"
    assert "Sweeping: 16 nodes found" in run("script", "-qec", command, "/dev/null", cwd=small.directory, exit=4).stdout
    assert "Sweeping" not in run("bash", "-c", command, cwd=small.directory, exit=4).stderr
