"""ibfabricerr path, check --routes and check --paths, on tables that OpenSM computed or loaded."""

import itertools
import json
import random
import re

import pytest
from support.aged import Years
from support.fabric import Fabric, fat_tree, sample_topology, small_tree
from support.metrics import checked_metrics
from support.tools import run, run_json, sample

ENGINES = {"minhop": ["-R", "minhop"], "updn": ["-R", "updn"], "ftree": ["-R", "ftree"], "lmc1": ["--lmc", 1]}


def serious(report):
    return [finding for finding in report["findings"] if finding["severity"] != "info"]


def place(end):
    return end["name"].split()[0], end["port"]


@pytest.fixture(params=itertools.product(["reference", "topograph"], ENGINES), ids="-".join)
def engine_fabric(request, tmp_path):
    name, engine = request.param
    topology = fat_tree() if name == "reference" else sample_topology(sample("NVIDIA-topograph/example.out"))
    with Fabric(tmp_path, topology) as fabric:
        # updn and ftree fall back to minhop unless they can tell the top switches and the hosts.
        ports = fabric.json("ibfabricerr", "sweep")["ports"]
        hosts = adapters_in(ports)
        roots = {port["guid"] for port in ports if port["type"] == "switch"} - {port["peer"]["guid"] for port in hosts}
        (tmp_path / "roots").write_text("".join(f"{guid}\n" for guid in sorted(roots)))
        (tmp_path / "hosts").write_text("".join(f"{port['port_guid']}\n" for port in hosts))
        fabric.configure(*ENGINES[engine], "-a", "roots", "-u", "hosts", "--reassign_lids")
        assert f"{engine.replace('lmc1', 'minhop')} tables configured" in (tmp_path / "opensm.log").read_text()
        yield fabric


def adapters_in(ports):
    return [port for port in ports if port["type"] == "ca" and "Aggregation" not in port["name"]]


def hops_by_ibtracert(fabric, pairs):
    """For each pair of LIDs: the port that each hop leaves by, and the GUID and port that it arrives at."""
    (fabric.directory / "pairs").write_text("".join(f"{a} {b}\n" for a, b in pairs))
    traces = fabric.run("ibtracert", "--ports-file", "pairs").stdout.split("From ")[1:]
    return [[(int(out), guid, int(into)) for out, guid, into in re.findall(r"\[(\d+)\] -> .*?{(\w+)}\[(\d+)\]", text)]
            for text in traces]


def test_paths_agree_with_ibtracert_and_all_routes_pass(engine_fabric):
    fabric = engine_fabric
    fabric.run("ibnetdiscover", "--cache", "cache")
    # The sample is read from a spine, which updn and ftree give no route to the other spine's counters.
    ports = fabric.json("ibfabricerr", "sweep", exit=(0, 4))["ports"]
    port_guids = {(port["guid"], port["port"]): port["port_guid"] for port in ports}
    adapters = adapters_in(ports)
    rng = random.Random(15)
    pairs, ours = [], []
    for index in range(100):  # Each gives two of the 200 pairs: there and back.
        a, b = (port["lid"] + rng.randrange(2 ** port["lmc"]) for port in rng.sample(adapters, 2))
        # Most runs skip the discovery, which would take nearly all of the time.
        cache = ["--load-cache", "cache"] if index >= 5 else []
        there, back = fabric.json("ibfabricerr", "path", f"lid:{a}", f"lid:{b}", *cache, exit=(0, 4))["paths"]
        assert (there["lid"], back["lid"], there["outcome"], back["outcome"]) == (b, a, "arrived", "arrived")
        pairs += [(a, b), (b, a)]
        ours += [[(hop["port"], port_guids[hop["peer"]["guid"], hop["peer"]["port"]], hop["peer"]["port"])
                  for hop in path["hops"]] for path in (there, back)]
    assert ours == hops_by_ibtracert(fabric, pairs)

    report = fabric.json("ibfabricerr", "check", "--routes", exit=(0, 1))
    assert [finding for finding in serious(report) if finding["kind"] == "routing"] == []
    assert report["pairs_checked"] == len(adapters) * (len(adapters) - 1)
    assert {problem["kind"] for problem in report["problems"]} <= {"counter_query"}


def test_path_reads_only_its_blocks_and_shows_the_bad_hop(reference):
    there, back = reference.json("ibfabricerr", "path", "node00001", "node00861")["paths"]
    assert there["alternatives"] == 20 and [len(path["hops"]) for path in (there, back)] == [4, 4]
    assert [place(there[end]) for end in ("from", "to")] == [("node00001", 1), ("node00861", 1)]
    assert place(there["hops"][0]) == ("node00001", 1) and place(there["hops"][-1]["peer"]) == ("node00861", 1)
    reference.plant(*place(there["hops"][1]["peer"]), SymbolErrorCounter=4812)

    result, sent = reference.audit("ibfabricerr", "path", "node00001", "node00861")
    _, for_links = reference.audit("ibfabricerr", "links")
    assert "the static route, one of 20" in result.stdout and "SymbolErrorCounter 4,812" in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80
    # At most four switches, each asked for its top, and six blocks.
    assert sent["smp"] - for_links["smp"] <= 10 and sent["sets"] == 0
    hops = reference.json("ibfabricerr", "path", "node00001", "node00861")["paths"][0]["hops"]
    assert [(hop["peer_errors"], hop["severity"]) for hop in hops] == [
        (0, None), (4812, "critical"), (0, None), (0, None)]
    quiet = reference.json("ibfabricerr", "path", "node00001", "node00861", "-i", 0.01)["paths"][0]["hops"]
    assert [(hop["peer_errors"], hop["severity"]) for hop in quiet] == [(0, None)] * 4
    checked_metrics(reference.run("ibfabricerr", "path", "node00001", "spine003", "--format", "prometheus").stdout)


def test_a_host_stands_for_each_adapter_and_a_switch_for_itself(tmp_path):
    tree = small_tree()
    tree.add("Ca", "second", 1, "node00001 mlx5_1")
    tree.cable("leaf002", 7, "second", 1)
    with Fabric(tmp_path, tree) as fabric:
        def ends(*names):
            return [(path["from"]["name"], path["to"]["name"], len(path["hops"]))
                    for path in fabric.json("ibfabricerr", "path", *names)["paths"]]

        assert ends("NODE00001", "node00009") == [
            ("node00001 mlx5_0", "node00009 mlx5_0", 4), ("node00009 mlx5_0", "node00001 mlx5_0", 4),
            ("node00001 mlx5_1", "node00009 mlx5_0", 2), ("node00009 mlx5_0", "node00001 mlx5_1", 2)]
        assert len(ends("node00001", "node00001")) == 2
        assert ends(hex(tree.nodes["leaf000"]["guid"]), "leaf001") == [
            ("leaf000", "leaf001", 2), ("leaf001", "leaf000", 2)]
        assert "nobody is not on the fabric" in fabric.run("ibfabricerr", "path", "node00001", "nobody", exit=3).stderr
        assert "same port" in fabric.run("ibfabricerr", "path", "node00002", "node00002", exit=2).stderr


def load_tables(fabric, edit):
    """Has OpenSM load the present tables, after `edit(switch, lid, port)` gave each entry's port, or None."""
    lines = []
    for line in fabric.run("dump_fts").stdout.splitlines():
        if line.startswith("Unicast"):
            switch = re.search(r"\((\w+)\)", line)[1]
            lines.append(line)
        elif line.startswith("0x"):
            lid, port = int(line.split()[0], 16), int(line.split()[1])
            if (port := edit(switch, lid, port)) is not None:
                lines.append(f"{lid:#06x} {port}")
    (fabric.directory / "tables.lft").write_text("\n".join(lines) + "\n")
    fabric.configure("-R", "file", "-U", "tables.lft")
    assert "file tables configured" in (fabric.directory / "opensm.log").read_text()


def routing_findings(fabric, *options, exit=1):
    report = fabric.json("ibfabricerr", "check", "--routes", *options, exit=exit)
    return [(finding["rule"], *(place(end)[0] for end in finding["ends"])) for finding in serious(report)]


def test_a_loop_and_a_hole_are_each_one_finding(reference):
    lids = reference.lids()

    def edit(switch, lid, port):
        if lid == lids["node00100"] and switch.startswith("spine"):
            return 2
        return None if lid == lids["node00700"] and switch in ("leaf010", "leaf011") else port

    load_tables(reference, edit)
    assert sorted(routing_findings(reference)) == [("route_hole", "node00700"), ("route_loop", "node00100")]
    assert routing_findings(reference, "--nodes", "node00400") == [("route_loop", "node00100")]
    assert routing_findings(reference, "--nodes", "node00101", exit=0) == []

    there, back = reference.json("ibfabricerr", "path", "node00400", "node00100", exit=1)["paths"]
    assert (there["outcome"], back["outcome"]) == ("loop", "arrived")
    assert there["hops"][-1]["peer"]["guid"] in [hop["guid"] for hop in there["hops"][:-1]]
    assert "Hole: leaf010 has no route to LID" in reference.run(
        "ibfabricerr", "path", "node00200", "node00700", exit=1).stdout
    job = reference.json("ibfabricerr", "check", "--nodes", "node00[200,700]", "--paths", exit=1)
    assert [(finding["rule"], finding["exposure"]) for finding in serious(job)] == [("route_hole", 0.5)]
    assert len(routing_findings(reference, "--nodes", "spine000")) == 2


def test_a_detour_and_a_crowded_uplink(tmp_path):
    with Fabric(tmp_path, fat_tree(leaves=6, spines=4, hosts_per_leaf=8)) as fabric:
        lids = fabric.lids()
        hosts = {lid for name, lid in lids.items() if name.startswith("node")}

        def edit(switch, lid, port):
            if lid == lids["node00047"]:  # By way of leaf001.
                return {"leaf002": 9, "spine000": 2, "leaf001": 10}.get(switch, port)
            return 12 if switch == "leaf003" and lid in hosts and port > 8 and lid % 4 else port

        load_tables(fabric, edit)
        assert sorted(routing_findings(fabric)) == [
            ("route_detour", "node00047"), ("route_imbalance", "leaf003", "spine003")]
        assert routing_findings(fabric, "--nodes", "node00008", exit=0) == []


def test_routes_into_a_pulled_cable_are_one_finding_until_rerouted(small):
    small.console('Unlink "leaf001"[5]')
    report = small.json("ibfabricerr", "check", "--routes", "-i", 0.01, "-s", "PortXmitDiscards", exit=1)
    assert [finding["rule"] for finding in serious(report)] == ["route_dead_end"]
    assert small.run("ibfabricerr", "check", "--routes", "--print-hosts", "-s", "PortXmitDiscards", exit=1).stdout == ""
    assert "Dead end: leaf001 port 5" in small.run("ibfabricerr", "path", "node00004", "node00000", exit=1).stdout
    small.configure()
    assert routing_findings(small, "-i", 0.01, exit=0) == []


def test_a_job_is_told_only_of_the_cables_that_it_can_use(reference):
    with Years(reference) as years:
        years.age("leaf007")
        years.add("spine004", 2, SymbolErrorCounter=60000)
        years.add("spine004", 31, SymbolErrorCounter=60000)
    job = ["--nodes", "node[00000-00059]"]
    alone = reference.run("ibfabricerr", "check", *job).stdout
    assert "The links between switches were not checked" in " ".join(alone.split())

    report = reference.json("ibfabricerr", "check", *job, "--paths", exit=1)
    (finding,) = serious(report)
    assert [place(end) for end in finding["ends"]] == [("leaf001", 25), ("spine004", 2)]
    assert report["cables_checked"] == 60 + 3 * 20 and report["paths"] == "adaptive"
    lids = [lid for name, lid in reference.lids().items() if "node00000" <= name <= "node00059"]
    spine, leaf = (reference.topology.guid(name) for name in ("spine004", "leaf001"))
    crossing = [any(hop[1:] in ((spine, 2), (leaf, 25)) for hop in hops)
                for hops in hops_by_ibtracert(reference, itertools.permutations(lids, 2))]
    assert finding["exposure"] == pytest.approx(sum(crossing) / (60 * 59)) and finding["exposure"] > 0

    reference.run("ibfabricerr", "sweep", "--json", "--output", "saved.json")
    saved = ["ibfabricerr", "check", "--from-file", reference.directory / "saved.json", *job, "--paths"]
    (from_file,) = serious(run_json(*saved, exit=1))
    assert (from_file["ends"], from_file["exposure"]) == (finding["ends"], None)
    assert "needs a live fabric" in run(*saved, "--routing", "static", exit=2).stderr


def test_static_routing_takes_only_the_tables_routes(reference):
    pair = ["node00001", "node00861"]
    used = {place(hop) for path in reference.json("ibfabricerr", "path", *pair)["paths"] for hop in path["hops"]}
    (on_route,) = [port for name, port in used if name == "leaf000" and port > 20]
    beside = next(port for port in range(21, 41) if port != on_route and (f"spine{port - 21:03}", 1) not in used)
    for port in (on_route, beside):
        reference.plant("leaf000", port, SymbolErrorCounter=4812)

    def exposures(*options):
        report = reference.json("ibfabricerr", "check", "--nodes", ",".join(pair), "--paths", *options, exit=1)
        return {finding["ends"][0]["port"]: finding["exposure"] > 0 for finding in serious(report)}

    assert exposures() == {on_route: True, beside: False}
    assert exposures("--routing", "static") == {on_route: True}


def test_a_lost_cable_that_the_job_could_use_is_found_in_the_expected_cabling(small):
    (small.directory / "good.json").write_text(json.dumps(small.json("ibfabricerr", "sweep")))
    small.console('Unlink "leaf001"[6]', 'Unlink "leaf002"[6]')
    small.configure()
    report = small.json("ibfabricerr", "check", "--nodes", "node0000[0-7]", "--paths", "--expect", "good.json", exit=1)
    assert [(finding["rule"], place(finding["ends"][0])) for finding in serious(report)] == [
        ("cable_down", ("leaf001", 6))]


@pytest.mark.parametrize("options, message", [
    (["--paths"], "needs the job's hosts"),
    (["--nodes", "a", "--routing", "static"], "needs --paths"),
    (["--routes", "--from-file", "saved.json"], "needs a live fabric"),
])
def test_options_that_cannot_work(options, message):
    assert message in run("ibfabricerr", "check", *options, exit=2).stderr
