"""ibfabricerr record on a live fabric: each change shows in the very next run, at a fraction of the queries."""

import pytest
from support.aged import Years
from support.fabric import Fabric, ports_by_name, small_tree
from support.metrics import assert_served_whole, checked_metrics
from support.tools import run_json

HISTORY = ["--history", "fabric.db"]
LINK_KEYS = ("guid", "name", "port", "peer", "lid", "sm_lid", "state", "width", "speed", "port_guid")


class Timer:
    """A fabric whose ports all have different counts, so that a counter on the wrong port shows."""

    def __init__(self, fabric):
        self.fabric = fabric
        self.years = Years(fabric)
        with self.years as years:
            years.age("leaf001")
            for index, (name, port) in enumerate((name, port) for name, node in years.nodes.items()
                                                 for port in node["cables"]):
                years.add(name, port, VL15Dropped=index + 1)
        self.seen = 0
        self.tick()
        assert self.tick() == ([], [])

    def count_link_down(self, *ends):
        """ibsim does not count it by itself."""
        with self.years as years:
            for end in ends:
                years.add(*end, LinkDownedCounter=1)

    def tick(self):
        """Records, and holds the result against a full sweep. Returns the new events and the serious rules."""
        report = self.fabric.json("ibfabricerr", "record", *HISTORY, exit=(0, 1, 4))
        stored, full = (ports_by_name(self.fabric.json("ibfabricerr", "sweep", *source, exit=(0, 4)))
                        for source in (HISTORY, []))
        assert stored.keys() == full.keys()
        for key, port in full.items():
            assert [stored[key][name] for name in LINK_KEYS] == [port[name] for name in LINK_KEYS]
            assert stored[key]["counters"].get("VL15Dropped") == port["counters"].get("VL15Dropped")
        assert self.fabric.json("ibfabricerr", "check", *HISTORY, exit=(0, 1, 4))["findings"] == report["findings"]
        events = self.fabric.json("ibfabricerr", "events", *HISTORY)["events"]
        new, self.seen = events[self.seen:], len(events)
        return ([(event["event"], *(f'{end["name"].split()[0]}/{end["port"]}' for end in event["ends"]))
                 for event in new],
                [finding["rule"] for finding in report["findings"] if finding["severity"] != "info"])


@pytest.fixture
def timer(tmp_path):
    tree = small_tree()
    # ibsim links only ports that have once had a cable of the same rate.
    for name, leaf, port in (("spare", "leaf000", 8), ("gone", "leaf002", 7)):
        tree.add_host(name)
        tree.cable(leaf, port, name, 1)
    with Fabric(tmp_path, tree) as fabric:
        fabric.console('Unlink "spare"[1]', 'Unlink "gone"[1]')
        fabric.configure()
        yield Timer(fabric)


def test_a_pulled_cable(timer):
    timer.fabric.console('Unlink "leaf002"[6]', 'Unlink "node00005"[1]')
    timer.count_link_down(("leaf002", 6), ("leaf001", 2))
    timer.fabric.configure()
    events, rules = timer.tick()
    assert events == [("link_down", "leaf001/2", "node00005/1"), ("link_down", "leaf002/6", "spine001/3")]
    assert {"cable_down", "host_down"} <= set(rules)
    assert timer.tick() == ([], rules)


def test_link_downs_that_a_sweep_saw_add_up_with_later_flaps(timer):
    for _ in range(2):
        timer.count_link_down(("leaf002", 6), ("spine001", 3))
        for command in ("Unlink", "ReLink"):
            timer.fabric.console(f'{command} "leaf002"[6]')
            timer.fabric.configure()
            timer.tick()
    timer.count_link_down(("leaf002", 6), ("spine001", 3))
    worst = timer.fabric.json("ibfabricerr", "record", *HISTORY, exit=1)["findings"][0]
    assert (worst["rule"], worst["severity"]) == ("link_flap", "critical") and "3 flaps" in worst["evidence"]


def test_a_moved_and_an_added_cable(timer):
    timer.fabric.console('Unlink "node00005"[1]', 'Link "node00005"[1] "leaf002"[7]', 'Link "spare"[1] "leaf000"[8]')
    timer.count_link_down(("leaf001", 2))
    timer.fabric.configure()
    events, rules = timer.tick()
    assert events == [("link_up", "leaf000/8", "spare/1"), ("link_down", "leaf001/2", "node00005/1"),
                      ("link_up", "leaf002/7", "node00005/1")]
    assert "wrong_cable" in rules


def test_two_swapped_uplinks(timer):
    timer.fabric.console('Unlink "leaf002"[5]', 'Unlink "leaf002"[6]',
                         'Link "leaf002"[5] "spine001"[3]', 'Link "leaf002"[6] "spine000"[3]')
    timer.count_link_down(("leaf002", 5), ("leaf002", 6))
    timer.fabric.configure()
    events, rules = timer.tick()
    assert sorted(event[0] for event in events) == ["link_down"] * 2 + ["link_up"] * 2
    assert rules.count("wrong_cable") == 2


@pytest.mark.parametrize("sweeps_between", [0, 1])
def test_a_replaced_adapter(timer, sweeps_between):
    timer.fabric.console('Unlink "node00005"[1]')
    timer.count_link_down(("leaf001", 2))
    for _ in range(sweeps_between):
        timer.tick()
    timer.fabric.console('Link "spare"[1] "leaf001"[2]')
    timer.fabric.configure()
    assert timer.tick()[0] == [("replaced", "leaf001/2", "spare/1")]


def test_reassigned_lids(timer):
    before = timer.fabric.lids()
    timer.fabric.configure("--reassign_lids", "--lmc", 1)
    assert sum(lid != before[name] for name, lid in timer.fabric.lids().items()) > 10
    assert timer.tick() == ([], [])


def test_a_retrained_cable(tmp_path):
    """ibsim cannot retrain a link, so the same fabric starts again with one lane on one cable."""
    with Fabric(tmp_path, small_tree()) as fabric:
        fabric.run("ibfabricerr", "record", *HISTORY)
    tree = small_tree()
    tree.cable("leaf002", 6, "spine001", 3, "w=1 s=4 e=4")
    with Fabric(tmp_path, tree) as fabric:
        fabric.plant("spine001", 3, LinkDownedCounter=1)
        findings = fabric.json("ibfabricerr", "record", *HISTORY, exit=1)["findings"]
        (change,) = [event for event in fabric.json("ibfabricerr", "events", *HISTORY)["events"]
                     if event["event"] == "rate_change"]
    assert [finding["since"] for finding in findings if finding["rule"] == "link_degraded"] == [change["time"]]
    assert (change["measurements"][0]["before"], change["measurements"][0]["value"]) == (200, 50)


def test_the_subnet_manager_dies_and_comes_back(timer):
    timer.fabric.manager.kill()
    assert timer.tick() == ([("sm_change", "node00000/1")], ["no_manager"])
    assert timer.tick() == ([], ["no_manager"])
    timer.fabric.start_manager("second", "SUBNET UP", host="node00004 mlx5_0")
    assert timer.tick() == ([("sm_change", "node00004/1")], ["manager_failover"])


def test_a_steady_run_asks_little_and_sets_nothing(reference):
    _, first = reference.audit("ibfabricerr", "record", *HISTORY)
    _, steady = reference.audit("ibfabricerr", "record", *HISTORY)
    _, forced = reference.audit("ibfabricerr", "record", *HISTORY, "--rediscover")
    assert steady["smp"] <= 2 * 965 < min(first["smp"], forced["smp"]) / 3
    assert steady["pma"] == first["pma"] and steady["sets"] == 0


def test_an_upgrade_keeps_the_totals_and_both_files(small, tmp_path):
    def total(path):
        return checked_metrics(path.read_text()).value(
            "ibfabric_port_symbol_errors_total", guid=small.topology.guid("leaf001"), port="2")

    folder = tmp_path / "textfiles"
    folder.mkdir()
    for count in (500, 20):
        small.plant("leaf001", 2, SymbolErrorCounter=count)
        small.run("ibfabricerr", "sweep", "--state", "fabric.json", "--format", "prometheus", "--output", "old.prom")
    assert total(tmp_path / "old.prom") == 520
    record = ["ibfabricerr", "record", *HISTORY, "--import-state", "fabric.json", "--textfile-dir", folder]
    assert small.run(*record).stdout == "", "old damage is not reported again"
    assert total(folder / "rdmakit-fabric.prom") == 520
    assert checked_metrics((folder / "rdmakit-fabric.prom").read_text()).names == checked_metrics(
        (tmp_path / "old.prom").read_text()).names

    small.plant("leaf001", 2, SymbolErrorCounter=15)
    assert "SymbolErrorCounter +15" in small.run(*record, exit=1).stdout
    assert total(folder / "rdmakit-fabric.prom") == 535
    assert 'rule="bit_errors"' in (folder / "rdmakit-fabric-check.prom").read_text()
    assert_served_whole(folder)

    small.run(*record, "-C", "nothing", exit=3)
    assert "ibfabric_scrape_ok 0" in (folder / "rdmakit-fabric.prom").read_text()
    assert "ibfabric_check_scrape_ok 0" in (folder / "rdmakit-fabric-check.prom").read_text()


def test_a_selection_narrows_the_report_and_not_the_history(small):
    small.plant("leaf002", 2, SymbolErrorCounter=500)
    report = small.json("ibfabricerr", "record", *HISTORY, "--nodes", "node0000[1-5]", "--paths", "--textfile-dir", ".")
    assert (report["cables_checked"], report["pairs_checked"]) == (9, 20)
    assert "leaf002" not in (small.directory / "rdmakit-fabric.prom").read_text().replace('peer_name="leaf002"', "")
    whole = run_json("ibfabricerr", "check", *HISTORY, cwd=small.directory, exit=1)
    assert whole["findings"][0]["rule"] == "bit_errors"
    small.run("ibfabricerr", "record", *HISTORY, "--nodes", "nobody", exit=3)
    assert small.json("ibfabricerr", "events", *HISTORY)["sweeps"] == 2


def test_hosts_that_reboot_together_are_one_entry_of_the_timeline(small):
    history = ["--history", "fabric.db"]
    with Years(small) as years:
        years.age("leaf001")
    small.run("ibfabricerr", "record", *history, exit=(0, 1))
    with Years(small) as years:
        for host in (4, 5, 6):
            years.reboot(f"node{host:05}")
    small.run("ibfabricerr", "record", *history, exit=(0, 1))
    text = " ".join(small.run("ibfabricerr", "events", *history).stdout.split())
    assert "restart node[00004-00006] 3 adapters restarted" in text and text.count(" restart ") == 1
    assert small.run("ibfabricerr", "events", *history, "-v").stdout.count(" restart ") == 3
