"""XDR fabrics: a cable is one cable, and a switch one switch, however many planes they have."""

import random

import pytest
from support.fabric import Fabric
from support.metrics import checked_metrics
from support.planes import ONE_LANE, PLANES, large_xdr_tree, xdr_tree
from support.plans import pull
from support.saved import read
from support.timer import UnitTimer
from support.tools import ROOT, run, run_json

CASE = ROOT / "tests/cases/fabric/xdr-plane-down.txt"


def short(end):
    return f'{end["name"].removeprefix("MF0;").replace(":", " ").split()[0]}/{end.get("port") or ""}'


def told(report):
    """Each finding that is no info: its rule, its ends and its bad planes."""
    return [
        (
            finding["rule"],
            *map(short, finding["ends"]),
            *(each["value"] for each in finding["measurements"] if each["name"] == "bad_planes"),
        )
        for finding in report["findings"]
        if finding["severity"] != "info"
    ]


def check(tree, *options):
    return read("check", tree.listing(), *options, exit=(0, 1, 4))[0]


def test_the_case_has_one_fault():
    report = run_json("ibfabricerr", "check", "--from-file", CASE, exit=1)
    assert told(report) == [("missing_plane", "xleaf1/3", "gpu3/1", "2")]
    assert "3 of 4 planes" in run("ibfabricerr", "check", "--from-file", CASE, exit=1).stdout
    links = run_json("ibfabricerr", "links", "--from-file", CASE)["links"]
    assert [short(link["ends"][1]) for link in links] == [f"gpu{host}/1" for host in range(1, 7)]
    assert "Nodes=gpu[1-6]" in run("ibfabricerr", "topology", "--from-file", CASE, "--format", "slurm").stdout


def lose_a_host_plane(tree):
    pull(tree, "gpu0123", 3)
    return ("missing_plane", "leaf02/24", "gpu0123/1", "3")


def lose_the_first_plane(tree):
    pull(tree, "gpu0200", 1)
    pull(tree, "gpu0200", 4)
    return ("missing_plane", "leaf04/1", "gpu0200/1", "1 4")


def lose_an_uplink_plane(tree):
    pull(tree, "leaf07-2", 80)
    return ("missing_plane", "leaf07/80", "spine01/38", "2")


def slow_a_plane(tree):
    tree.cable("leaf09-4", 2, "gpu0451", 4, "1xNDR")
    return ("unequal_planes", "leaf09/2", "gpu0451/1", "4")


def cross_two_planes(tree):
    tree.cable("leaf11-1", 1, "gpu0550", 2, ONE_LANE)
    tree.cable("leaf11-2", 1, "gpu0550", 1, ONE_LANE)
    return ("crossed_planes", "leaf11/1", "gpu0550/1", "1 2")


def trade_a_plane(tree):
    tree.cable("leaf13-3", 1, "gpu0651", 3, ONE_LANE)
    tree.cable("leaf13-3", 2, "gpu0650", 3, ONE_LANE)
    return ("crossed_planes", "leaf13/1", "gpu0650/1", "3")


def lose_a_chip(tree):
    tree.remove("leaf15-2-rt")
    tree.remove("leaf15-2")
    return ("missing_chip", "leaf15/", "2")


FAULTS = [
    lose_a_host_plane,
    lose_the_first_plane,
    lose_an_uplink_plane,
    slow_a_plane,
    cross_two_planes,
    trade_a_plane,
    lose_a_chip,
]


def test_a_thousand_healthy_hosts_are_quiet():
    listing = large_xdr_tree().listing()
    report, messages = read("check", listing, exit=(0, 4))
    assert (report["findings"], messages) == ([], "")
    links = read("links", listing)[0]["links"]
    assert len(links) == 2000 and {(link["width"], link["speed"]) for link in links} == {(4, "XDR")}
    slurm = run("ibfabricerr", "topology", "--from-file", "-", "--format", "slurm", input=listing).stdout
    assert slurm.count("Nodes=gpu[") == 20 and "RT" not in slurm and "U1" not in slurm


@pytest.mark.parametrize("plant", FAULTS)
def test_each_fault_among_a_thousand_hosts_is_told_once(plant):
    tree = large_xdr_tree()
    expected = plant(tree)
    assert told(check(tree)) == [expected]


def test_all_faults_together_and_in_any_order_of_the_file():
    tree = large_xdr_tree()
    expected = sorted(plant(tree) for plant in FAULTS)
    blocks = tree.listing().split("\n\n")
    random.Random(31).shuffle(blocks)
    assert sorted(told(read("check", "\n\n".join(blocks) + "\n", exit=1)[0])) == expected


def test_a_cable_that_is_pulled_whole_is_no_fault_of_planes(tmp_path):
    tree = xdr_tree(leaves=4)
    (tmp_path / "before").write_text(tree.listing())
    for plane in PLANES:
        pull(tree, f"leaf01-{plane}", 74)
    assert told(check(tree, "--since", tmp_path / "before")) == [("cable_down", "leaf01/74", "spine01/2")]


def test_the_two_chips_of_a_q3200_are_two_switches():
    listing = xdr_tree().listing().replace("Q3400", "Q3200").replace("devid=0xd2f4", "devid=0x0")
    assert not any(finding[0] == "missing_chip" for finding in told(read("check", listing, exit=None)[0]))


def test_a_plan_names_whole_cables(tmp_path):
    tree = xdr_tree()
    plan = tmp_path / "plan.csv"
    plan.write_text(run("ibfabricerr", "links", "--from-file", "-", "--format", "csv", input=tree.listing()).stdout)
    assert told(check(tree, "--expect", plan)) == []
    for plane in PLANES:
        tree.cable(f"leaf00-{plane}", 1, "gpu0001", plane, ONE_LANE)
        tree.cable(f"leaf00-{plane}", 2, "gpu0000", plane, ONE_LANE)
    assert told(check(tree, "--expect", plan)) == [
        ("wrong_cable", "leaf00/1", "gpu0001/1"),
        ("wrong_cable", "leaf00/2", "gpu0000/1"),
    ]


@pytest.fixture
def live(tmp_path):
    with Fabric(tmp_path, xdr_tree()) as fabric:
        yield fabric


def test_errors_that_each_plane_repeats_are_not_added_up(live):
    state = ["--state", "state.json"]
    assert told(live.json("ibfabricerr", "check", *state)) == []
    for plane in PLANES:
        live.plant(f"leaf01-{plane}", 73, LinkDownedCounter=3)
    live.plant("leaf00-3", 74, PortRcvErrors=5000)
    report = live.json("ibfabricerr", "check", *state, exit=1)
    flapping, errors = sorted(report["findings"], key=lambda finding: finding["ends"][0]["name"], reverse=True)
    assert [each["value"] for each in flapping["measurements"] if each["name"] == "LinkDownedCounter"] == [3]
    assert told({"findings": [flapping]})[0][1:] == ("leaf01/73", "spine00/2")
    assert told({"findings": [errors]})[0][1:] == ("leaf00/74", "spine01/1", "3")
    checked_metrics(live.run("ibfabricerr", "check", *state, "--format", "prometheus", exit=None).stdout)


def test_planes_may_share_a_lid_but_adapters_may_not(live):
    def clashes():
        return [each for each in told(live.json("ibfabricerr", "check", exit=None)) if each[0] == "duplicate_lid"]

    live.console(*(f'Baselid "gpu0003"[{plane}] 900' for plane in PLANES))
    assert clashes() == []
    live.console(*(f'Baselid "gpu0005"[{plane}] 900' for plane in PLANES))
    assert len(clashes()) == 1


def test_a_snapshot_keeps_the_planes(live):
    live.console('Unlink "gpu0006"[4]')
    expected = [("missing_plane", "leaf01/3", "gpu0006/1", "4")]
    assert told(live.json("ibfabricerr", "check", exit=1)) == expected
    snapshot = live.run("ibfabricerr", "sweep", "--json").stdout
    assert told(read("check", snapshot, exit=1)[0]) == expected


def test_a_lost_plane_pages_once_and_until_it_is_back(live):
    timer = UnitTimer(live)
    changes = {5: 'Unlink "gpu0006"[1]', 25: 'ReLink "gpu0006"[1]'}
    for minute in range(45):
        if minute in changes:
            live.console(changes[minute])
            live.configure()
        timer.tick(minute)
        if minute == 20:
            assert told(timer.json("check")) == [("missing_plane", "leaf01/3", "gpu0006/1", "1")]
    ((labels, first, last, minutes),) = timer.alerts()
    assert labels["rule"] == "missing_plane" and first < 10 and 24 <= last < 44 and minutes == last - first + 1
    assert told(timer.json("check")) == []


def test_a_host_that_is_lost_whole_is_one_host(live):
    timer = UnitTimer(live)
    timer.tick(0)
    live.console(*(f'Unlink "gpu0006"[{plane}]' for plane in PLANES))
    live.configure()
    for minute in (1, 30):
        timer.tick(minute)
    assert [finding[0] for finding in told(timer.json("check"))] == ["host_down"]
