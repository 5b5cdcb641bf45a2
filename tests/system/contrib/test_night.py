"""A night on a simulated fabric, with the shipped unit's command and alert rules."""

from collections import defaultdict

import pytest
from support.aged import Years
from support.fabric import Fabric, Topology
from support.timer import UnitTimer, minute_of, stamp

HOSTS = 36
FIRST, LAST = minute_of("01:55"), minute_of("06:10")
TOGETHER = range(5, HOSTS)


def two_rails():
    """Host n is on port n + 1 of both leaves, and the two uplinks of each follow."""
    tree = Topology()
    for host in range(HOSTS):
        for rail in (0, 1):
            tree.add("Ca", f"gpu{host:02}-{rail}", 1, f"gpu{host:02} mlx5_{rail}")
    for index in (0, 1):
        tree.add("Switch", f"spine{index}", 2)
    for rail in (0, 1):
        tree.add("Switch", f"leaf{rail}", HOSTS + 2)
        for host in range(HOSTS):
            tree.cable(f"leaf{rail}", host + 1, f"gpu{host:02}-{rail}", 1)
        for spine in (0, 1):
            tree.cable(f"leaf{rail}", HOSTS + 1 + spine, f"spine{spine}", rail + 1)
    return tree


class Night:
    def __init__(self, fabric):
        self.fabric, self.years, self.timer = fabric, Years(fabric), UnitTimer(fabric)
        self.plot = defaultdict(list)
        self.commands, self.log = [], {}
        self.has_manager = True

    def at(self, clock, action, *arguments, later=0, **options):
        minute = minute_of(clock) if isinstance(clock, str) else clock
        self.plot[minute + later].append(lambda: action(*arguments, **options))

    def unplug(self, node, port):
        self.years.flap(node, port)
        self.commands.append(f'Unlink "{node}"[{port}]')

    def plug(self, node, port):
        self.commands.append(f'ReLink "{node}"[{port}]')

    def power_off(self, host, *rails):
        for rail in rails:
            self.years.restart(f"gpu{host:02}-{rail}")
            self.commands.append(f'Unlink "leaf{rail}"[{host + 1}]')

    def power_on(self, host, *rails):
        for rail in rails:
            self.plug(f"leaf{rail}", host + 1)
            self.years.add(f"gpu{host:02}-{rail}", 1, PortRcvData=0)

    def retrain(self, node, port, widths):
        lids = self.fabric.lids()
        for name, number in ((node, port), self.years.peer(node, port)):
            self.fabric.run("ibportstate", lids[name], number, "width", widths)
        self.unplug(node, port)
        self.plug(node, port)

    def set_manager(self, is_running):
        self.has_manager = is_running
        self.fabric.configure() if is_running else self.fabric.manager.kill()

    def play(self):
        for minute in range(FIRST, LAST + 1):
            if self.plot[minute]:
                with self.years:
                    for action in self.plot[minute]:
                        action()
                self.fabric.console(*self.commands)
                if self.has_manager and any("ReLink" in line or "leaf0\"[37" in line for line in self.commands):
                    self.fabric.configure()
                self.commands.clear()
            self.log[minute] = self.timer.tick(minute).stdout


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    with Fabric(tmp_path_factory.mktemp("night"), two_rails()) as fabric:
        night = Night(fabric)
        at, years = night.at, night.years
        with years:
            years.age("leaf1")
        at("02:00", night.unplug, "leaf0", 37)
        at("02:05", years.add, "leaf0", 2, SymbolErrorCounter=4000)
        at("05:56", night.unplug, "leaf0", 2)
        at("06:00", night.plug, "leaf0", 2)
        at("06:05", years.carry_traffic)
        at("02:10", night.power_off, 2, 0, 1)
        at("03:40", night.power_on, 2, 0, 1)
        at("02:40", night.retrain, "leaf1", 38, 1)
        at("03:10", night.retrain, "leaf1", 38, 2)
        at("03:00", years.add, "gpu03-1", 1, SymbolErrorCounter=9000)
        at("03:01", night.unplug, "leaf1", 4)
        at("04:00", night.set_manager, False)
        at("04:28", night.set_manager, True)
        for host in TOGETHER:
            at("04:45", night.power_off, host, 0, 1, later=host % 2)
            at("04:53", night.power_on, host, 0, 1, later=host % 2)
        # One host after another reboots, and each one's links go and come in different sweeps.
        for index, start in enumerate(range(FIRST + 2, LAST - 12, 12)):
            host = 4 if minute_of("04:30") < start < minute_of("04:56") else 5 + index
            for later, action, rail in ((0, night.power_off, 0), (1, night.power_off, 1),
                                        (9, night.power_on, 1), (10, night.power_on, 0)):
                at(start, action, host, rail, later=later)
        night.play()
        yield night


def test_each_fault_has_one_alert_from_its_start_to_its_repair_and_nothing_else_fires(night):
    alerts = night.timer.alerts()
    print(*((labels["alertname"], stamp(first), stamp(last)) for labels, first, last, _ in alerts), sep="\n")
    expected = [("FabricFault", "spine0", "02:00", None, 3), ("BadCable", "gpu01", "02:05", "06:00", 3),
                ("LinkStaysDown", "gpu02", "02:10", "03:40", 20), ("LinkDegraded", "spine1", "02:40", "03:10", 3),
                ("BadCable", "gpu03", "03:00", None, 3), ("SubnetManagerFault", "", "04:00", "04:28", 3)]
    assert [labels["alertname"] for labels, *_ in alerts] == ["Infiniband" + row[0] for row in expected], alerts
    for (labels, first, last, minutes), (_, place, start, repair, patience) in zip(alerts, expected):
        assert labels.get("peer_host", labels.get("peer_name", "")) == place
        assert labels.get("since", stamp(minute_of(start))).startswith(stamp(minute_of(start)))
        assert 0 <= first - minute_of(start) <= patience and minutes == last - first + 1
        assert 0 <= last + 1 - minute_of(repair) <= 3 if repair else last == LAST


def summary(faults):
    return [(fault["rule"], fault["status"], fault["closed_by"], fault["opened"][11:16], (fault["closed"] or "")[11:16])
            for fault in faults]


def test_the_morning_after(night):
    timer = night.timer
    assert summary(timer.json("faults", "--all", exit=1)["faults"]) == [
        ("bit_errors", "open", None, "03:00", ""), ("cable_down", "open", None, "02:00", ""),
        ("bit_errors", "closed", "repaired", "02:05", "06:05"),
        *[("host_down", "closed", "recovered", "02:10", "03:40")] * 2,
        ("link_degraded", "closed", "recovered", "02:40", "03:10"),
        ("no_manager", "closed", "recovered", "04:00", "04:28")]
    (replaced,) = timer.json("faults", "--at", "06:02", "--nodes", "gpu01")["faults"]
    assert replaced["status"] == "proving"
    check = timer.json("check", exit=1)
    serious = [finding for finding in check["findings"] if finding["severity"] != "info"]
    assert check["history"] == str(timer.history) and "gpu01" not in str(serious)
    assert (serious[0]["severity"], serious[0]["hosts"]) == ("critical", ["gpu03"])
    assert "9,000" in serious[0]["evidence"]
    assert timer.run("ibfabricerr", "--print-hosts", exit=1).stdout == "gpu03\n"
    assert timer.run("ibfabricerr", "--print-hosts", "--nodes", "gpu0[1-2]").stdout == ""
    assert "gpu01" in timer.run("ibfabricerr", "--totals", exit=1).stdout


def test_a_check_over_a_span_has_what_was_open_in_it(night):
    def found(since, until, *options):
        report = night.timer.json("check", "--history", night.timer.history, "--since", since, "--until", until,
                                  *options)
        return [(finding["rule"], (finding["since"] or "")[11:16], (finding["until"] or "")[11:16])
                for finding in report["findings"] if finding["severity"] != "info" and finding["status"] != "waiting"]

    assert found("02:35", "03:20", "--nodes", "leaf1/38") == [("link_degraded", "02:40", "03:10")]
    assert found("03:55", "04:35", "--nodes", "gpu04") == [("no_manager", "04:00", "04:28")]
    assert found("04:40", "05:30", "--nodes", "gpu[04-35]") == []
    assert found("02:01", "06:10", "--nodes", "gpu02") == [
        ("no_manager", "04:00", "04:28"), ("host_down", "02:10", "03:40")]


def test_the_timeline_joins_hosts_and_invents_nothing(night):
    span = ["--since", "04:45", "--until", "04:54:30"]
    text = night.timer.run("ibfabricerr", "events", *span, "--nodes", "gpu[05-35]").stdout
    assert [line.split()[2:] for line in text.splitlines() if line.startswith("2026") and "Only" not in line] == [
        [kind, "gpu[05-35]"] for kind in ("link_down", "restart", "link_up")]
    assert not {"flap", "cleared"} & {event["event"] for event in night.timer.json("events")["events"]}
    for options, kinds in (([], []), (["--paths"], ["link_down"])):
        events = night.timer.json("events", "--until", "02:01", "--nodes", "gpu0[0-1]", *options)["events"]
        assert [event["event"] for event in events] == kinds


def test_the_log_tells_of_changes_only(night):
    assert [stamp(minute)[11:] for minute, text in night.log.items() if text] == [
        "02:00", "02:05", "02:27", "02:40", "03:00", "03:03", "03:10", "03:40", "04:00", "04:28",
        "05:58", "06:00", "06:05"]
