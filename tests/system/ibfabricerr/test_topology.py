"""What the cabling says without a plan: rails, uplinks and tiers, also for Slurm and Graphviz."""

import json
import random
import re
from collections import Counter

import pytest
from support.aged import Years
from support.fabric import Fabric, fat_tree, small_tree
from support.plans import listing, place, power_off, pull, rail_tree, replug
from support.tools import run, run_json, sample


@pytest.fixture
def saved(tmp_path):
    def save(tree):
        (tmp_path / "fabric").write_text(listing(tree))
        return "--from-file", tmp_path / "fabric"
    return save


def verdicts(*arguments):
    """For each rule and severity, the hosts of a rail or the switches of uplinks."""
    found = {}
    for finding in run_json("ibfabricerr", "check", *arguments, exit=(0, 1))["findings"]:
        switches = [
            place(ends[0])[0] for ends in [member["ends"] for member in finding["members"]] or [finding["ends"]]
        ]
        found.setdefault((finding["rule"], finding["severity"]), []).extend(finding["hosts"] or switches)
    return {key: sorted(names) for key, names in found.items()}


def swap(tree, a, b):
    replug(tree, (a, b), (b, a))


def rename(tree, host, devices):
    for rail, device in enumerate(devices):
        tree.nodes[f"{host} mlx5_{rail}"]["description"] = f"{host} {device}"


def add_server(tree, name, *ports):
    for number, port in enumerate(ports):
        tree.add("Ca", f"{name} mlx5_{number}", 1)
        tree.cable(*port, f"{name} mlx5_{number}", 1)


def test_rails_and_their_near_misses(saved, tmp_path):
    tree = rail_tree(units=3, hosts=10)
    for host in range(10):
        rename(tree, f"gpu2{host}", ["HCA-1", "HCA-2", "HCA-5", "HCA-6"])
    rename(tree, "gpu03", ["mlx5_1", "mlx5_2", "mlx5_3", "mlx5_4"])  # It has one more adapter, for storage.
    rename(tree, "gpu04", ["ibp1s0", "ibp2s0", "ibp3s0", "ibp4s0"])
    pull(tree, "gpu05 mlx5_1", 1)
    add_server(tree, "ufm", ("leaf22", 19), ("leaf23", 19))
    assert verdicts(*saved(tree)) == {("missing_rail", "warning"): ["gpu05"]}

    swap(tree, ("leaf00", 1), ("leaf03", 1))
    swap(tree, ("leaf21", 3), ("leaf22", 3))
    replug(tree, (("leaf11", 2), ("leaf12", 19)))
    replug(tree, (("leaf13", 5), ("leaf03", 19)))  # On its rail, in another unit.
    add_server(tree, "login", ("leaf10", 19), ("leaf10", 20))
    assert verdicts(*saved(tree)) == {
        ("missing_rail", "warning"): ["gpu05"],
        ("rail", "warning"): ["gpu00", "gpu11", "gpu22"],
        ("rail", "info"): ["gpu14", "login"],
    }
    assert verdicts(*saved(tree), "--nodes", "gpu00,gpu01") == {("rail", "warning"): ["gpu00"]}
    assert verdicts(*saved(tree), "--expect", tmp_path / "fabric") == {}
    assert "Swap the cables in gpu00 mlx5_0 and gpu00 mlx5_3." in " ".join(
        run("ibfabricerr", *saved(tree), exit=1).stdout.split()
    )


@pytest.mark.parametrize("seed", range(20))
def test_hosts_that_follow_no_rails_give_no_warning(saved, seed):
    tree, choose = rail_tree(), random.Random(seed)
    for host in sorted({name.split()[0] for name in tree.nodes if name.startswith("gpu")}):
        rename(tree, host, choose.sample([f"mlx5_{rail}" for rail in range(4)], 4))
    assert ("rail", "warning") not in verdicts(*saved(tree))


def test_uplinks_and_their_near_misses(saved, tmp_path):
    tree = rail_tree(units=8)
    power_off(tree, "spine3")  # All leaves lack those alike.
    assert verdicts(*saved(tree)) == {}
    for port in (9, 11):
        pull(tree, "leaf00", port)
    pull(tree, "leaf10", 9)
    replug(tree, (tree.nodes["leaf20"]["cables"][9][:2], ("spine1", 68)))
    assert verdicts(*saved(tree)) == {("uplinks", "warning"): ["leaf00", "leaf20"], ("uplinks", "info"): ["leaf10"]}
    assert verdicts(*saved(tree), "--nodes", "gpu00") == verdicts(*saved(tree), "--expect", tmp_path / "fabric") == {}

    # A leaf for a few servers needs few uplinks.
    tree = rail_tree(units=8)
    for port in (*range(3, 9), *range(11, 17)):
        pull(tree, "leaf00", port)
    assert [item for item in verdicts(*saved(tree)).items() if item[0][0] == "uplinks"] == [
        (("uplinks", "info"), ["leaf00"])]


def test_an_aged_fabric_tells_of_a_lost_uplink_as_a_cable_and_once_that_is_retired_as_a_shape(tmp_path):
    with Fabric(tmp_path, fat_tree(leaves=6, spines=4, hosts_per_leaf=4)) as fabric:
        def rules():
            findings = fabric.json("ibfabricerr", "check", "--state", "state", exit=(0, 1))["findings"]
            return [(f["rule"], f["severity"]) for f in findings if f["kind"] in ("missing", "miscabled")]

        with Years(fabric) as years:
            years.age("leaf002")
        assert rules() == []
        fabric.console('Unlink "leaf003"[5]', 'Unlink "leaf003"[6]')
        fabric.configure()
        assert rules() == rules() == [("cable_down", "warning")] * 2
        fabric.run("ibfabricerr", "faults", "--state", "state", "--close", "leaf003", "--reason", "removed")
        assert rules() == [("uplinks", "warning")]


def test_public_samples():
    topograph, selene = (("--from-file", sample(name))
                         for name in ("NVIDIA-topograph/example.out", "Mellanox-ufm_sdk_3.0/selene.storage.txt"))
    found = verdicts(*topograph)
    lost_their_leaf = found.pop(("missing_rail", "warning"))
    assert len(lost_their_leaf) == 10 and all(host.startswith("a05-p1-dgx-01") for host in lost_their_leaf)
    assert found.pop(("rail", "warning")) == ["b08-p1-dgx-08-c01"] and found.keys() == {("uplinks", "info")}
    assert verdicts(*selene).keys() == {("uplinks", "info")}
    switches = run_json("ibfabricerr", "topology", *selene)["switches"]
    assert Counter((re.search(";([A-Z]+)", switch["name"])[1], switch["tier"]) for switch in switches) == {
        ("SLG", 1): 64, ("SSPINE", 2): 64, ("SCORE", 3): 32}


def three_tiers():
    return fat_tree(leaves=4, spines=2, hosts_per_leaf=4, pods=3, cores=2, spare_ports=1)


def test_tiers_survive_empty_leaves_and_a_server_on_a_spine(saved):
    tree = three_tiers()
    power_off(tree, *(f"node{host:05}" for host in (*range(4, 8), *range(32, 48))))
    tree.nodes["spine000"]["ports"] += 1
    add_server(tree, "ufm", ("spine000", 7))
    switches = {switch["name"]: switch for switch in run_json("ibfabricerr", "topology", *saved(tree))["switches"]}
    assert {(name.rstrip("0123456789"), switch["tier"]) for name, switch in switches.items()} == {
        ("leaf", 1),
        ("spine", 2),
        ("core", 3),
    }
    assert [switches["leaf000"][key] for key in ("hosts", "downlinks", "uplinks", "oversubscription")] == [4, 4, 2, 2]
    assert [switches["spine000"][key] for key in ("hosts", "downlinks", "uplinks")] == [1, 5, 2]
    assert switches["core00"]["oversubscription"] is None
    assert (
        "Hosts: 0 to 4. Downlinks: 0 to 4. Uplinks: 2.\n        Oversubscription: 2:1."
        in run("ibfabricerr", "topology", *saved(tree)).stdout
    )


def test_cores_stay_on_top_while_only_one_pod_has_hosts(saved):
    tree = three_tiers()
    power_off(tree, *(f"node{host:05}" for host in range(16, 48)))
    switches = run_json("ibfabricerr", "topology", *saved(tree))["switches"]
    assert {(each["name"].rstrip("0123456789"), each["tier"]) for each in switches} == {
        ("leaf", 1), ("spine", 2), ("core", 3)}
    power_off(tree, "node")
    assert "nothing to tell Slurm" in run("ibfabricerr", "topology", "--format", "slurm", *saved(tree), exit=2).stderr


def slurm_lines(*arguments):
    return [
        line
        for line in run("ibfabricerr", "topology", "--format", "slurm", *arguments).stdout.splitlines()
        if line[0] != "#"
    ]


def test_slurm_gets_each_host_once_and_a_tree(saved):
    tree = rail_tree()
    replug(tree, (("leaf00", 1), ("leaf10", 20)))
    add_server(tree, "login", ("spine0", 20))
    tree.nodes["leaf10"]["description"] = "x y\tNodes=ALL[1-9]#"
    tree.nodes["leaf11"]["description"] = tree.nodes["leaf12"]["description"] = tree.nodes["leaf13"]["description"] = (
        "z"
    )
    assert slurm_lines(*saved(tree)) == [
        "SwitchName=leaf00 Nodes=gpu[00-07]",
        "SwitchName=spine0 Nodes=login",
        "SwitchName=x_y_Nodes_ALL_1-9__ Nodes=gpu[10-17]",
        "SwitchName=spine0_3 Switches=leaf00,spine0,x_y_Nodes_ALL_1-9__",
    ]
    assert slurm_lines(*saved(three_tiers()), "--nodes", "node[00000-00005,00016]") == [
        "SwitchName=leaf000 Nodes=node[00000-00003]",
        "SwitchName=leaf001 Nodes=node[00004-00005]",
        "SwitchName=leaf004 Nodes=node00016",
        "SwitchName=spine000 Switches=leaf[000-001]",
        "SwitchName=core00 Switches=leaf004,spine000",
    ]


def drawn(text):
    """Graphviz's own reading: the boxes by their text, and the lines between them."""
    graph = json.loads(run("dot", "-Tjson", input=text).stdout)
    boxes = {box["_gvid"]: {**box, "text": [part["text"] for part in box["_ldraw_"] if part["op"] == "T"]}
             for box in graph["objects"] if "pos" in box}
    return (
        {" | ".join(box["text"]): box for box in boxes.values()},
        [(boxes[edge["tail"]]["text"][0], boxes[edge["head"]]["text"][0], edge["color"]) for edge in graph["edges"]],
    )


def test_the_drawing(tmp_path):
    tree = small_tree()
    tree.nodes["spine000"]["ports"] += 1
    tree.cable("leaf000", 7, "spine000", 4)
    tree.nodes["spine001"]["description"] = r"a\N&amp;<b>];x"
    with Fabric(tmp_path, tree) as fabric:
        boxes, lines = drawn(fabric.run("ibfabricerr", "topology", "--format", "dot").stdout)
        heights = {text: float(box["pos"].split(",")[1]) for text, box in boxes.items()}
        assert (
            heights["spine000"]
            == heights[r"a\N&amp;<b>];x"]
            > heights["leaf000 | 4 adapters"]
            == heights["leaf002 | 4 adapters"]
        )
        assert len(boxes) == 5 + 2 and len(lines) == 6 and len({colour for *_, colour in lines}) == 1
        fabric.plant("leaf001", 2, SymbolErrorCounter=5000)
        fabric.plant("leaf002", 5, SymbolErrorCounter=5000)
        boxes, marked = drawn(fabric.run("ibfabricerr", "check", "--format", "dot", exit=1).stdout)
        assert {text for text in boxes if "bit_errors" in text} == {
            "CRITICAL: bit_errors | leaf001 port 2 | node00005 mlx5_0",
            "CRITICAL: bit_errors | leaf002 port 5 | spine000 port 3",
        }
        assert {line[:2] for line in set(marked) - set(lines)} == {
            ("spine000", "leaf002"), ("leaf001", "CRITICAL: bit_errors"), ("leaf002", "CRITICAL: bit_errors")}
        assert "dot" in fabric.run("ibfabricerr", "links", "--format", "dot", exit=2).stderr
