"""Missing links and slow ones, with and without a word from the operator."""

import json

import pytest
from support.invented import EDR, NDR, QUANTUM_2, Cluster
from support.tools import run, run_json


def gpus(*numbers):
    return [f"gpu{number:02}" for number in numbers]


@pytest.fixture
def cluster():
    """With the hosts that are rightly different: fewer and slower links, on the same leaves."""
    cluster = Cluster(pods=3)
    for name, rails in (("store1", 2), ("store2", 2), ("store3", 2), ("store4", 2), ("login1", 1), ("ufm", 2)):
        for rail in range(rails):
            cluster.cable(f"leaf0-{rail}", cluster.add(f"{name} mlx5_{rail}"))
            if name.startswith("store"):
                cluster.slow(f"{name} mlx5_{rail}")
    assert cluster.findings(exit=0) == []
    return cluster


@pytest.mark.parametrize("rails", [[2], [0], [1, 2, 3]])
def test_a_host_with_fewer_adapters(cluster, rails):
    cluster.remove(*(f"gpu07 mlx5_{rail}" for rail in rails))
    (finding,) = cluster.findings(exit=1)
    assert (finding["rule"], finding["hosts"]) == ("missing_rail", ["gpu07"])
    assert f"It lacks mlx5_{rails[0]}" in finding["evidence"] and "switch" not in finding["evidence"]
    assert cluster.serious("--nodes", "gpu07") and not cluster.serious("--nodes", "gpu08")


def test_hosts_whose_names_have_no_pattern_are_compared_too():
    cluster = Cluster(host_name=lambda number: "h" + "abcdefghijkl"[number])
    cluster.remove("hc mlx5_1")
    assert cluster.serious() == [("missing_rail", ["hc"])]


def test_a_lost_leaf_is_one_finding_unless_it_is_expected(cluster, tmp_path):
    whole = tmp_path / "whole"
    whole.write_text(cluster.text())
    cluster.remove("leaf1-2", *(f"{host} mlx5_2" for host in gpus(*range(6, 12))))
    assert cluster.serious() == [("missing_rail", gpus(*range(6, 12)))]
    assert [rule for rule, _ in cluster.serious("--since", whole)] == ["switch_down"]
    (tmp_path / "meant").write_text(cluster.text())
    assert cluster.findings("--expect", tmp_path / "meant", exit=0) == []


def test_a_missing_rail_is_a_fault_from_the_time_for_a_boot_until_it_is_back(cluster, tmp_path):
    history = ["--history", tmp_path / "fabric.db"]

    def faults_at(minute):
        cluster.more["RUN_INFO"] = ["Date,Args", f'"2026-01-05 09:{minute:02}:00 UTC +0000",""']
        cluster.run("record", *history)
        return [f["rule"] for f in run_json("ibfabricerr", "faults", *history, exit=(0, 1))["faults"]]

    cables = cluster.cables
    cluster.remove("gpu07 mlx5_2")
    assert [faults_at(minute) for minute in (0, 16, 18, 30)] == [[], [], ["missing_rail"], ["missing_rail"]]
    cluster.cables, cluster.nodes["gpu07 mlx5_2"]["is_gone"] = cables, False
    assert faults_at(31) == []
    # A rail that was seen to go is a lost cable, and stays retired once that is closed.
    cluster.remove("gpu07 mlx5_2")
    assert [faults_at(minute) for minute in (32, 35)] == [[], ["cable_down"]]
    run("ibfabricerr", "faults", *history, "--close", "gpu07", "--reason", "adapter removed")
    assert [faults_at(minute) for minute in (36, 59)] == [[], []]


def test_an_adapter_without_a_name_is_not_missing(cluster):
    cluster.nodes["gpu07 mlx5_2"]["shown"] = "MT4129 ConnectX7 Mellanox Technologies"
    assert cluster.serious() == []
    assert "could not count 1 link" in cluster.run("check", "--expect-ports", 1, exit=4).stderr


@pytest.mark.parametrize("rate", [{}, {"speed": NDR, "width": 2}])
def test_a_slow_rail_is_one_finding(cluster, rate):
    for host in gpus(*range(18)):
        cluster.slow(f"{host} mlx5_3", **rate)
    (finding,) = cluster.findings(exit=1)
    assert len(finding["members"]) == 18 and "mlx5_3" in finding["evidence"] and "other rails" in finding["evidence"]


def test_a_slow_leaf_is_found_unless_its_hosts_have_another_model():
    cluster = Cluster(pods=4, rails=1)
    for host in gpus(*range(6)):
        cluster.slow(f"{host} mlx5_0", EDR)
    assert cluster.serious() == [("link_degraded", gpus(*range(6)))]
    for host in gpus(*range(6)):
        cluster.nodes[f"{host} mlx5_0"]["device"] = 0x1017
    assert cluster.findings(exit=0) == []


def test_one_command_accepts_a_cluster(cluster):
    accept = ["--nodes", "gpu*", "--expect-ports", 4, "--expect-rate", 400]
    assert "expected to have 4 links of 400 Gb/s" in " ".join(cluster.run("check", *accept, exit=0).stdout.split())
    assert cluster.serious("--expect-rate", 400) == [("link_degraded", [f"store{n}" for n in (1, 2, 3, 4)])]
    # No comparison can find what is wrong with all of them.
    everyone = gpus(*range(18))
    cluster.remove(*(f"{host} mlx5_3" for host in everyone))
    for host in everyone:
        for rail in range(3):
            cluster.slow(f"{host} mlx5_{rail}")
    assert cluster.serious("--nodes", "gpu*") == []
    assert cluster.serious(*accept) == [("too_few_links", everyone), ("link_degraded", everyone)]


def test_what_cannot_be_counted_is_not_accepted():
    text = "## Summary: 2 nodes checked, 0 bad nodes found\n## 4 ports checked, 0 ports have errors beyond threshold\n"
    result = run("ibfabricerr", "check", "--from-file", "-", "--expect-ports", 8, input=text, exit=4)
    assert "need the links of all hosts" in result.stderr


@pytest.mark.parametrize("heading, rate, exit", [
    *(("Speed", rate, 1) for rate in ("400", "400000", '"400,000"', "400G", "400 Gb/s", "ndr", "4xNDR", "NDR (400G)")),
    *(("Rate", rate, 0) for rate in ("200G", "HDR", "NDR200", "2X NDR", "212.5", "100 Gbps", "", "n/a")),
    ("Speed,Width", "NDR,4X", 1), ("Speed,Width", "NDR,2", 0), ("Speed", "fast", 4), ("Speed", "400G-200G", 4),
])
def test_a_plans_rate(tmp_path, heading, rate, exit):
    cluster = Cluster(pods=1, rails=1, hosts=1, spines=0)
    cluster.slow("gpu00 mlx5_0")
    (tmp_path / "plan.csv").write_text(f"From,From Port,To,To Port,{heading}\nleaf0-0,1,gpu00,mlx5_0,{rate}\n")
    result = cluster.run("check", "--expect", tmp_path / "plan.csv", "--json", exit=exit)
    assert [f["rule"] for f in json.loads(result.stdout)["findings"]] == ["link_degraded"] * (exit == 1)
    assert ("plan.csv:2: the rate" in result.stderr) == (exit == 4)


@pytest.mark.parametrize("on, hosts", [(["mid0-0"], 1), (["mid0-0", "mid1-1"], 12), (["core0"], 1),
                                       ([f"mid{pod}-{n}" for pod in range(3) for n in range(2)], 3)])
def test_tiers_with_service_hosts_above_the_leaves(on, hosts):
    cluster = Cluster(pods=0, spines=0)
    cores = [cluster.add(f"core{n}", QUANTUM_2) for n in range(4)]
    for pod in range(3):
        mids = [cluster.add(f"mid{pod}-{n}", QUANTUM_2) for n in range(2)]
        for number, count in enumerate((20, 20, 1, 0)):
            leaf = cluster.add(f"leaf{pod}-{number}", QUANTUM_2)
            for far in mids + [cluster.add(f"gpu{pod}{number}-{n} mlx5_0") for n in range(count)]:
                cluster.cable(leaf, far)
        for n, core in enumerate(cores):
            cluster.cable(core, mids[n // 2])
    for switch in on:
        for n in range(hosts):
            cluster.cable(switch, cluster.add(f"svc-{switch}-{n} mlx5_0"))
    rows = json.loads(cluster.run("topology", "--json").stdout)["switches"]
    assert {(row["name"][:3], row["tier"]) for row in rows} == {("lea", 1), ("mid", 2), ("cor", 3)}


def test_hosts_with_three_of_four_rails_are_short_even_as_a_majority(cluster):
    cluster.remove(*(f"gpu{number:02} mlx5_{number % 4}" for number in range(12)))
    assert sorted(host for _, hosts in cluster.serious() for host in hosts) == gpus(*range(12))


def test_hosts_that_are_counted_in_hexadecimal_are_of_one_kind():
    cluster = Cluster(host_name=lambda number: f"gpu-{0xa9f7b3 * (number + 1) % 0x1000000:06x}")
    cluster.remove("gpu-a9f7b3 mlx5_1", "gpu-a9f7b3 mlx5_2")
    assert cluster.serious() == [("missing_rail", ["gpu-a9f7b3"])]


def test_a_lone_service_host_may_be_slower(cluster):
    cluster.slow("login1 mlx5_0")
    assert cluster.serious() == []
