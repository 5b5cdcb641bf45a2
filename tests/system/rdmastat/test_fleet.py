"""What `rdmastat compare` finds among many hosts, and what it leaves alone."""

import json
import random
import re
import subprocess

import pytest
from support.fleet import Host, as_host, compare, copies, lines_of, verdicts
from support.frozen import FROZEN, assert_still_holds
from support.roce import Port
from support.timer import stamp, with_clock
from support.tools import ROOT, run, run_json


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return {kind: Host(tmp_path_factory.mktemp(kind), kind).snapshot() for kind in ("gpu", "ib", "store")}


@pytest.fixture
def cases(tmp_path):
    subprocess.run(["tar", "xzf", ROOT / "tests/cases/hosts.tar.gz", "-C", tmp_path, "--wildcards", "*between-hosts"],
                   check=True)
    return tmp_path


def test_the_host_with_another_mtu(cases):
    trees = sorted((cases / "mtu-between-hosts").iterdir())
    report = compare("".join(run("rdmastat", "snapshot", "--sysroot", tree).stdout for tree in trees), exit=1)
    (finding,) = report["findings"]
    assert {key: finding[key] for key in ("kind", "setting", "value", "usual", "hosts", "evidence")} == {
        "kind": "drift", "setting": "mtu", "value": 1500, "usual": 9000, "hosts": ["larch03"],
        "evidence": "larch03: MTU 1500; 2 others have 9000."}
    assert finding["members"][0]["ends"] == [{"host": "larch03", "device": "mlx5_0", "port": 1}]
    for tree in trees:
        run("rdmastat", "capture", "--sysroot", tree, cases / "captures" / tree.name)
    for source in ([cases / "mtu-between-hosts"], trees, [cases / "captures"]):
        assert run_json("rdmastat", "compare", *source, exit=1)["findings"] == [finding]
    assert run("rdmastat", "compare", *trees, "--print-hosts", exit=1).stdout == "larch03\n"


def test_the_host_whose_second_adapter_is_its_front_end(cases):
    report = run_json("rdmastat", "compare", cases / "names-between-hosts", exit=1)
    assert verdicts(report) == [("warning", "device", ["larch03"])]
    evidence = report["findings"][0]["evidence"]
    assert "mlx5_1 is front0 at 0000:15:00.0 with 100 Gb/s, which 2 others call mlx5_2" in evidence


def swap_names(host):
    host.rename(host.devices[1], "spare")
    host.rename(host.devices[8], "mlx5_1")
    host.rename(host.devices[1], "mlx5_8")


def lose_adapter(host):
    """After a reboot, the later ones move up."""
    host.remove(host.devices[2])
    for number, device in enumerate(host.devices[3:], 2):
        host.rename(device, f"mlx5_{number}")


def shift_gids(host):
    host.ports[5].set_gids({0: ("fe80::1", 1), 1: ("fe80::1", 2), 4: ("10.45.0.1", 1), 5: ("10.45.0.1", 2)})


# What is named: its severity, the type of its hosts, how many they are, and the change to their tree.
PLANTED = {
    "mtu": ("warning", "gpu", 2, lambda host: [port.write({"mtu": 1500}) for port in host.ports]),
    "pfc": ("warning", "gpu", 3, lambda host: host.set_pfc(0)),
    "firmware": ("info", "gpu", 5, lambda host: host.devices[3].write({"fw_ver": "28.36.1010"})),
    "device": ("warning", "gpu", 1, swap_names),
    "fewer_adapters": ("warning", "gpu", 2, lose_adapter),
    "subnet": ("warning", "gpu", 1, lambda host: host.set_address(6, 99)),
    "gid_index": ("warning", "gpu", 2, shift_gids),
    "NCCL_IB_TC": ("warning", "gpu", 4, lambda host: host.write({"etc/nccl.conf": None})),
    "pkey": ("warning", "ib", 1, lambda host: host.devices[0].write_port({"pkeys/0": "0x7fff"})),
    "kernel": ("info", "ib", 6, lambda host: host.write({"proc/sys/kernel/osrelease": "6.1.0-26-amd64"})),
    "gbps": ("warning", "store", 1,
             lambda host: [device.write_port({"rate": "200 Gb/sec (4X HDR)"}) for device in host.devices]),
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    lines = {}
    for name, (_, kind, _, change) in PLANTED.items():
        host = Host(tmp_path_factory.mktemp(name), kind)
        change(host)
        lines[name] = host.snapshot()
    return lines


# The storage hosts have a part of the GPU hosts' cards, and names like theirs.
SMALLER = ("info", "smaller_type", [])


def kinds_of_hosts(rng):
    """The names say nothing of the types."""
    kinds = ["gpu"] * 384 + ["ib"] * 96 + ["store"] * 32
    rng.shuffle(kinds)
    return dict(enumerate(kinds, 1))


@pytest.mark.parametrize("seed", range(20))
def test_a_noisy_fleet_is_quiet_and_each_planted_difference_is_named_once(healthy, planted, seed):
    rng = random.Random(seed)
    kinds = kinds_of_hosts(rng)
    hosts = {number: as_host(healthy[kind], f"elm{number:03}", number, rng) for number, kind in kinds.items()}
    quiet = compare(hosts.values(), exit=0)
    assert verdicts(quiet) == [SMALLER] and [len(each["hosts"]) for each in quiet["types"]] == [384, 96, 32]

    unused = {kind: rng.sample([number for number in kinds if kinds[number] == kind], 30) for kind in healthy}
    expected = [SMALLER]
    for name, (severity, kind, count, _) in PLANTED.items():
        numbers = sorted(unused[kind].pop() for _ in range(count))
        expected.append((severity, name, [f"elm{number:03}" for number in numbers]))
        for number in numbers:
            hosts[number] = as_host(planted[name], f"elm{number:03}", number, rng, unread=0)
    first, second = sorted(unused["gpu"][:2])
    hosts[second]["ports"][4]["settings"]["address"] = hosts[first]["ports"][4]["settings"]["address"]
    expected.append(("warning", "duplicate_address", [f"elm{first:03}", f"elm{second:03}"]))
    report = compare(rng.sample(list(hosts.values()), len(hosts)), exit=1)
    assert sorted(verdicts(report)) == sorted(expected)
    assert [len(each["hosts"]) for each in report["types"]] == [384, 96, 32]


def test_the_twelve_fit_two_screens(healthy, planted):
    rng = random.Random(0)
    hosts = [as_host(healthy[kind], f"elm{number:03}", number, rng) for number, kind in kinds_of_hosts(rng).items()]
    hosts += [as_host(line, f"elm{number}", number, rng, unread=0) for number, line in enumerate(planted.values(), 600)]
    lines = run("rdmastat", "compare", input=lines_of(hosts), exit=1).stdout.splitlines()
    assert len(lines) <= 70 and max(map(len, lines)) <= 80


def set_on_ports(hosts, **settings):
    for host in hosts:
        for port in host["ports"][:8]:
            port["settings"].update(settings)


@pytest.mark.parametrize("changed, of", [(1, 2), (32, 64), (25, 64), (40, 64)])
def test_a_tie_or_half_a_rollout_blames_nobody(healthy, changed, of):
    hosts = copies(healthy["gpu"], of)
    set_on_ports(hosts[:changed], firmware="28.43.1014")
    (finding,) = compare(hosts, exit=0)["findings"]
    assert (finding["rule"], finding["setting"], finding["hosts"], finding["value"]) == (
        "split_setting", "firmware", [], None)
    assert {group["value"]: len(group["hosts"]) for group in finding["groups"]} == {
        "28.43.1014": changed, "28.39.1002": of - changed}

    set_on_ports(hosts[:changed], mtu=1500)
    assert verdicts(compare(hosts, exit=1))[0] == ("warning", "mtu", [])
    assert run("rdmastat", "compare", "--print-hosts", input=lines_of(hosts), exit=1).stdout == ""


def test_one_difference_on_two_types_is_one_finding(healthy):
    hosts = copies(healthy["gpu"], 40) + copies(healthy["store"], 10, "oak")
    set_on_ports([hosts[4], hosts[30], hosts[45]], mtu=1500)
    (finding,) = compare(hosts, exit=1)["findings"]
    assert finding["evidence"] == "elm[05,31],oak06: MTU 1500 on some ports; 47 others have 9000."


def test_an_acknowledged_host_no_longer_drains(healthy, tmp_path):
    hosts = copies(healthy["gpu"], 12)
    set_on_ports(hosts[:2], mtu=1500)
    (tmp_path / "known").write_text("elm01 2199-01-01 waits for its switch\n")
    options = "--acknowledged", tmp_path / "known"
    assert verdicts(compare(hosts, *options)) == [("warning", "mtu", ["elm02"]), ("info", "mtu", ["elm01"])]
    assert run("rdmastat", "compare", "--print-hosts", *options, input=lines_of(hosts), exit=1).stdout == "elm02\n"


@pytest.mark.parametrize("left, name, is_odd", [(8, "elm99", True), (5, "elm99", True), (0, "elm99", True),
                                                (1, "elm99", True), (8, "login1", False), (0, "login1", False)])
def test_a_host_with_fewer_adapters_is_odd_unless_it_is_of_another_kind(healthy, left, name, is_odd):
    hosts = copies(healthy["gpu"], 20)
    hosts[0].update(host=name, ports=hosts[0]["ports"][:left])
    assert verdicts(compare(hosts)) == [("warning", "fewer_adapters", [name])] * is_odd
    text = " ".join(run("rdmastat", "compare", input=lines_of(hosts), exit=None).stdout.split())
    assert (f"No other host is built like {name}" in text) != is_odd


@pytest.mark.parametrize("count, left, found",
                         [(4, 8, "warning"), (30, 0, "warning"), (3, 6, "warning"), (20, 8, "info")])
def test_many_hosts_that_lack_the_same_adapters_never_pass_in_silence(healthy, count, left, found):
    hosts = copies(healthy["gpu"], 64)
    for host in hosts[:count]:
        del host["ports"][left:]
    assert [(severity, len(names)) for severity, _, names in verdicts(compare(hosts))] == [
        (found, count * (found == "warning"))]


def test_a_rack_s_letter_or_a_swapped_board_makes_no_other_type(healthy):
    hosts = copies(healthy["gpu"], 20)
    for number, host in enumerate(hosts):
        host["host"] = f"dgx-{'ab'[number >= 16]}{number}"
        host["settings"].update(product="SYS-821GE" + "-X" * (number == 3),
                                memlock=270_000_000_000 - 4096 * (number == 5))
    hosts[19]["ports"].pop()
    set_on_ports(hosts[3:4], mtu=1500)
    assert verdicts(compare(hosts)) == [("warning", "fewer_adapters", ["dgx-b19"]), ("warning", "mtu", ["dgx-a3"]),
                                        ("info", "memlock", ["dgx-a5"])]


def test_a_slow_third_warns_and_a_small_second_rack_does_not(healthy):
    hosts = copies(healthy["gpu"], 20)
    for host in hosts[16:]:
        host["ports"][8]["settings"]["subnet"] = "10.49.0.0/16"
    set_on_ports(hosts[:7], gbps=200)
    assert verdicts(compare(hosts)) == [
        ("warning", "gbps", []), ("info", "subnet", ["elm17", "elm18", "elm19", "elm20"])]


def test_a_host_s_own_finding_and_the_comparison_tell_one_fault_once(healthy, tmp_path):
    down, small = Host(tmp_path / "down", name="elm21", number=21), Host(tmp_path / "small", name="elm22", number=22)
    down.devices[3].take_down()
    small.ports[2].write({"mtu": 1500})
    report = compare(lines_of(copies(healthy["gpu"], 20)) + down.snapshot() + small.snapshot())
    assert verdicts(report) == [("critical", "port_down", ["elm21"]), ("warning", "mtu", ["elm22"])]
    # Where every host has that port so, it is meant.
    assert [severity for severity, _, _ in verdicts(compare(copies(small.snapshot(), 8), exit=0))] == ["info"]


def test_settings_come_from_the_tree_and_no_secret_with_them(tmp_path):
    host = Host(tmp_path / "host", "store")
    host.write({"etc/nccl.conf": "NCCL_IB_HCA=mlx5\nNCCL_PLUGIN_TOKEN=hunter2", "sys/module/nvidia/version": "570.1",
                "proc/self/limits": "Max locked memory         8388608              8388608              bytes"})
    (host.root / "usr/lib64").mkdir(parents=True)
    (host.root / "usr/lib64/libibverbs.so.1").symlink_to("libibverbs.so.1.14.44.0")
    host.ports[0].write({f"ecn/{side}/enable/{priority}": int(priority == 3)
                         for side in ("roce_np", "roce_rp") for priority in range(8)})
    host.devices[0].write({"tc/1/traffic_class": "Global tclass=106"})
    line = host.snapshot(env={"NCCL_IB_SL": "5", "AWS_SECRET_ACCESS_KEY": "hunter2"})
    assert "hunter2" not in line and line.count("\n") == 1
    snapshot = json.loads(line)
    assert_still_holds({"NCCL_IB_HCA": "mlx5", "NCCL_IB_SL": "unset", "peer_memory": "none", "memlock": 8388608,
                        "libibverbs": "1.14.44.0"}, snapshot["settings"])
    assert_still_holds({"ecn": "3", "traffic_class": "106", "subnet": "10.80.0.0/16", "pfc": "3"},
                       snapshot["ports"][0]["settings"])
    run("rdmastat", "capture", "--sysroot", host, tmp_path / "capture")
    assert not (tmp_path / "capture/etc").exists()
    again = json.loads(run("rdmastat", "snapshot", "--sysroot", tmp_path / "capture").stdout)
    assert again["ports"] == snapshot["ports"]


class Timed:
    """Hosts whose timers run under a clock that the test sets."""

    def __init__(self, directory, count):
        self.hosts = [Host(directory / str(n), "store", f"elm{n:02}", n) for n in range(1, count + 1)]
        for host in self.hosts:
            (host.root / "var/lib/rdmakit").mkdir(parents=True)

    def tick(self, minute):
        for host in self.hosts:
            run("rdmastat", "check", "--sysroot", host, "--state", host.root / "var/lib/rdmakit/host-check.json",
                env=with_clock({}, stamp(minute)), exit=(0, 1))

    def lines(self, minute):
        return "".join(host.snapshot(env=with_clock({}, stamp(minute))) for host in self.hosts)

    def lose_packets(self, hosts, count=5000):
        for host in hosts:
            host.devices[0].set_hw_counters(local_ack_timeout_err=count, packet_seq_err=count)
            host.devices[0].set_counters(port_xmit_packets=10 * count)


@pytest.mark.parametrize("timer_has_run", [False, True])
def test_one_bad_cable_is_one_finding_with_its_peers_as_witnesses(tmp_path, timer_has_run):
    fleet = Timed(tmp_path, 17)
    fleet.tick(0)
    fleet.hosts[4].devices[0].set_counters(symbol_error=50000)
    fleet.lose_packets(fleet.hosts)
    if timer_has_run:
        fleet.tick(1)
    state = fleet.hosts[4].root / "var/lib/rdmakit/host-check.json"
    before = state.read_bytes()
    lines = fleet.lines(2)
    (finding,) = compare(lines, exit=1)["findings"]
    assert (finding["rule"], finding["hosts"], len(finding["witnesses"])) == ("bit_errors", ["elm05"], 16)
    assert "elm[01-04,06-17] (16 hosts)" in finding["evidence"]
    assert run("rdmastat", "compare", "--print-hosts", input=lines, exit=1).stdout == "elm05\n"
    assert state.read_bytes() == before


def test_timeouts_are_remembered_and_those_of_another_time_are_not_nested(tmp_path):
    fleet = Timed(tmp_path, 4)
    fleet.tick(0)
    fleet.hosts[0].devices[0].set_counters(symbol_error=50000)
    fleet.hosts[1].devices[0].set_hw_counters(local_ack_timeout_err=7)
    for minute in (1, 2, 120):
        fleet.tick(minute)
    fleet.lose_packets(fleet.hosts[2:])
    report = compare(fleet.lines(121))
    assert [(each["rule"], each["hosts"], each["witnesses"]) for each in report["findings"]] == [
        ("bit_errors", ["elm01"], ["elm02"]), ("retransmissions", ["elm03", "elm04"], [])]


def test_a_host_that_sends_pauses_explains_those_that_others_get_until_it_is_over(tmp_path):
    fleet = Timed(tmp_path, 5)
    fleet.tick(0)
    fleet.hosts[2].ports[0].add(tx_prio3_pause_duration=59_000_000)
    for host in fleet.hosts[:2]:
        host.ports[0].add(rx_prio3_pause_duration=59_000_000)
    fleet.tick(1)
    (finding,) = compare(fleet.lines(2), exit=1)["findings"]
    assert (finding["rule"], finding["hosts"], finding["witnesses"]) == ("pause_storm", ["elm03"], ["elm01", "elm02"])
    for minute in range(5, 30, 5):
        fleet.tick(minute)
    (finding,) = compare(fleet.lines(30), exit=0)["findings"]
    assert (finding["rule"], finding["severity"], finding["witnesses"]) == ("pause_storm", "info", ["elm01", "elm02"])
    assert compare(fleet.lines(26 * 60), exit=0)["findings"] == []


def test_the_timer_s_acknowledgement_holds_and_a_state_that_cannot_be_read_is_told(tmp_path):
    host, state = Host(tmp_path / "host", "store"), tmp_path / "state"
    host.devices[0].set_counters(symbol_error=50000)
    assert "earlier faults are unknown" in host.snapshot("--state", state, exit=4) and not state.exists()
    (tmp_path / "known").write_text("mlx5_0 2199-01-01 a cable is ordered\n")
    run("rdmastat", "check", "--sysroot", host, "--state", state, "--acknowledged", tmp_path / "known")
    (finding,) = compare(host.snapshot("--state", state), exit=0)["findings"]
    assert finding["acknowledged"] == "a cable is ordered"


def test_virtual_functions_come_and_go_unremarked(healthy, tmp_path):
    host = Host(tmp_path, name="elm09", number=9)
    Port(host, 9, vf_of=host.devices[0])
    assert compare(lines_of(copies(healthy["gpu"], 8)) + host.snapshot(), exit=0)["findings"] == []


def test_the_manual_lists_every_setting():
    names = re.findall(r'(?:Setting\{\s*(?:\.name = )?|nccl_row\()"(\w+)"',
                       (ROOT / "libcore/model/fleet/settings.cpp").read_text())
    table = (ROOT / "man/rdmastat.1").read_text().split(".SS Settings")[1].split("\n.S")[0]
    listed = [name for row in re.findall(r"^\.TP\n(.*)", table, re.M) for name in re.findall(r"\\fB(\w+)", row)]
    assert len(names) > 40 and sorted(listed) == sorted(names)


def test_frozen_snapshots_still_open():
    report = run_json("rdmastat", "compare", FROZEN / "rdmastat/snapshots-1.jsonl", exit=1, env={"TZ": "UTC"})
    assert_still_holds(json.loads((FROZEN / "rdmastat/compare-1.json").read_text()), report)
