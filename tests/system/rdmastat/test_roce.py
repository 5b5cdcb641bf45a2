"""The Ethernet side and the GIDs of RoCE ports, on fake trees and public samples."""

import json
import os
import re
import resource
import subprocess

import pytest
from support.frozen_metrics import assert_as_frozen
from support.metrics import checked_metrics
from support.roce import MLX5_STATISTICS, Port, age_state, ethtool_text, stack
from support.syscalls import traced
from support.sysfs import Sysfs, link
from support.tools import BIN, ROOT, background, run, run_json, sample


@pytest.fixture
def host(tmp_path):
    return Sysfs(tmp_path / "host")


def rdmastat(host, *words, **options):
    return run("rdmastat", "--sysroot", host, *words, **options)


def ethernet(host, *words, **options):
    return json.loads(rdmastat(host, "-J", *words, **options).stdout)["ports"][0]["ethernet"]


def metrics(host, *words):
    return checked_metrics(rdmastat(host, "--format", "prometheus", *words).stdout)


def by_priority(rows):
    return {row["priority"]: row for row in rows}


# The sample, how many of its counters are not about a queue, and its names for ours. Times are in microseconds.
DRIVERS = {
    "mlx5": ("isc-projects-ethq/mlx5_core", 143, {
        "pause.None.rx_frames": "rx_global_pause", "pause.None.tx_frames": "tx_global_pause",
        "pause.None.rx_seconds": "rx_global_pause_duration", "pause.None.tx_seconds": "tx_global_pause_duration",
        "rx_discards": "rx_discards_phy", "crc_errors": "rx_crc_errors_phy", "symbol_errors": "rx_pcs_symbol_err_phy",
        "fec_corrected_bits": "rx_corrected_bits_phy"}),
    "bnxt_en": ("isc-projects-ethq/bnxt_en", 211, {
        "pause.None.rx_frames": "rx_pause_frames", "pause.None.tx_frames": "tx_pause_frames",
        "pause.3.rx_frames": "rx_pfc_ena_frames_pri3", "pause.7.tx_frames": "tx_pfc_ena_frames_pri7",
        "pause.3.rx_seconds": "pfc_pri3_rx_duration_us", "pause.0.tx_seconds": "pfc_pri0_tx_duration_us",
        "rx_pfc_frames": "rx_pfc_frames", "pause_storms": "continuous_roce_pause_events",
        "rx_discards": "rx_stat_discard", "crc_errors": "rx_fcs_err_frames", "symbol_errors": "rx_pcs_symbol_err",
        "fec_uncorrectable_blocks": "rx_fec_uncorrectable_blocks", "fec_corrected_blocks": "rx_fec_corrected_blocks",
        "fec_corrected_bits": "rx_corrected_bits"}),
    "ice": ("isc-projects-ethq/ice", 90, {
        "pause.None.rx_frames": "link_xoff_rx.nic", "pause.None.tx_frames": "link_xoff_tx.nic",
        "pause.3.rx_frames": "rx_priority_3_xoff.nic", "pause.5.tx_frames": "tx_priority_5_xoff.nic",
        "pause.3.rx_seconds": None, "rx_discards": "rx_dropped.nic", "crc_errors": "rx_crc_errors.nic",
        "pause_storms": None, "fec_uncorrectable_blocks": None}),
    "ionic": ("ROCm-device-metrics-exporter/ethtool_S_enp132s0.txt", 111, {
        "pause.None.rx_frames": "frames_rx_pause", "pause.None.tx_frames": "frames_tx_pause",
        "pause.None.rx_seconds": "rx_pause_1us_count", "pause.None.tx_seconds": None, "pause.3.rx_frames": None,
        "pause.3.rx_seconds": "rx_pripause_3_1us_count", "pause.6.tx_seconds": "tx_pripause_6_1us_count",
        "rx_pfc_frames": "frames_rx_pripause", "tx_pfc_frames": "frames_tx_pripause",
        "rx_discards": "frames_rx_dropped", "crc_errors": "frames_rx_bad_fcs"}),
}


@pytest.mark.parametrize("numbered", [False, True], ids=["as it is", "with a value of its own for each name"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_the_four_drivers_samples(host, driver, numbered):
    name, without_queues, sources = DRIVERS[driver]
    values = {name: int(value) for name, value in re.findall(r"^ *(.+): (\d+)$", sample(name).read_text(), re.M)}
    if numbered:
        values = {name: 1_000_003 * number for number, name in enumerate(values, 1)}
    port = Port(host, 0, values)
    if not numbered:
        (port.path / "ethtool_stats").unlink()
        (port.path / "ethtool_stats").symlink_to(sample(name))
    ours = ethernet(host)
    assert ethernet(host, "--queue-counters")["counters"] == values and len(ours["counters"]) == without_queues
    for path, source in sources.items():
        key, *rest = path.split(".")
        value = by_priority(ours[key])[None if rest[0] == "None" else int(rest[0])][rest[1]] if rest else ours[key]
        assert value == (source and values[source] / (1e6 if path.endswith("seconds") else 1)), path
    assert metrics(host).value("rdma_port_ethernet_receive_discards_total") == values[sources["rx_discards"]]
    assert max(map(len, rdmastat(host, "-v").stdout.split("\n\n", 1)[1].splitlines())) <= 80


def test_mlx5_with_pfc(host):
    Port(host, 0).add(rx_prio3_pause=12, rx_pause_ctrl_phy=12, rx_prio3_pause_duration=4000, rx_prio3_buf_discard=2,
                      rx_prio3_cong_discard=5)
    ours = ethernet(host)
    assert ours["pause"] == [{"priority": 3, "tx_frames": 0, "rx_frames": 12, "tx_seconds": 0, "rx_seconds": 0.004}]
    assert by_priority(ours["discards"])[3] == {"priority": 3, "rx_port_discards": 0, "rx_host_discards": 7}
    assert (ours["mtu"], ours["roce_mtu"], ours["pfc_priorities"], ours["rx_pfc_frames"]) == (9000, 4096, [3], 12)
    exported = metrics(host)
    assert exported.value("rdma_port_ethernet_receive_pause_seconds_total", netdev="eth0", priority=3) == 0.004
    assert [each.value for each in exported.find("rdma_port_ethernet_pfc_enabled")] == [0, 0, 0, 1, 0, 0, 0, 0]
    assert "mlx5_0/1 eth0 9000 3 0 12 0 0 0" in " ".join(rdmastat(host).stdout.split())
    assert rdmastat(host, "-n", "-o", "mtu,pfc_priorities,rx_pfc_frames").stdout.split() == ["9000", "3", "12"]


@pytest.mark.parametrize("names", ["np_ecn_marked_roce_packets np_cnp_sent rp_cnp_handled",
                                   "rx_ecn_marked_pkts tx_cnp_pkts rx_cnp_pkts", "RxECNMrkd cnpSent cnpHandled",
                                   "np_ecn_marked_roce_packets np_cnp_pkts rp_cnp_handled",
                                   "rx_rdma_ecn_pkts tx_rdma_cnp_pkts rx_rdma_cnp_pkts"])
def test_ecn_marks_and_cnps_have_one_name_on_every_driver(host, names):
    Port(host, 0, hw_counters=dict(zip(names.split(), (7, 5, 3))))
    assert [ethernet(host)[key] for key in ("ecn_marked_packets", "tx_cnps", "rx_cnps")] == [7, 5, 3]
    assert metrics(host).value("rdma_port_ethernet_transmit_cnps_total", device="mlx5_0") == 5


def test_every_explained_name_gives_its_metric(host):
    entries = [entry for entry in run_json("rdmastat", "explain", "*")["counters"]
               if entry["group"] in ("ethtool", "ethernet")]
    Port(host, 0, {entry["counter"]: 1 for entry in entries if entry["group"] == "ethtool"})
    names = {entry["metric"] for entry in entries}
    assert len(names) == 22 and names <= metrics(host).names
    assert_as_frozen("rdmastat show", rdmastat(host, "--format", "prometheus").stdout, "every driver")
    [entry] = run_json("rdmastat", "explain", "pfc_pri3_rx_duration_us")["counters"]
    assert (entry["drivers"], entry["unit"]) == ("bnxt_en", "microseconds")
    [ours] = run_json("rdmastat", "explain", entry["metric"])["counters"]
    assert (ours["counter"], ours["unit"], ours["drivers"]) == ("rx_pause_seconds", "seconds", "mlx5, bnxt_en, ionic")


def test_counters_are_chosen_by_glob_and_queues_only_on_request(host):
    Port(host, 0)
    assert MLX5_STATISTICS.keys() - ethernet(host)["counters"].keys() == {"rx0_packets", "ch0_events"}
    assert list(ethernet(host, "--counters", "ethtool/*crc*")["counters"]) == ["rx_crc_errors_phy"]
    assert metrics(host, "--queue-counters").value("rdma_port_ethernet_statistic", counter="rx0_packets") == 0
    assert "rdma_port_ethernet_statistic" not in metrics(host).names
    for words in (["--counters", "hw_counters/*"], ["--compat", "node_exporter", "--format", "prometheus"], ["list"]):
        assert not any("ethtool" in path for path in traced("rdmastat", "--sysroot", host, *words)[1])


def test_an_infiniband_port_has_no_ethernet_side(host):
    host.add_gpu_node(1)
    result, opened = traced("rdmastat", "--sysroot", host, "-J")
    assert "ethernet" not in result.stdout and not any(re.search("ethtool|mtu|gids", path) for path in opened)


def test_a_vlan_on_a_bond_leads_to_the_physical_ports(host):
    first, second = Port(host, 0).add(rx_crc_errors_phy=3, only_here=1), Port(host, 1).add(rx_crc_errors_phy=4)
    host.remove(second.device)
    stack(host, "bond0", ["eth0", "eth1"])
    stack(host, "bond0.7", ["bond0"], mtu=1500)
    first.device.write_port({"gid_attrs/ndevs/0": "bond0.7"})
    ours = ethernet(host)
    assert [(member["netdev"], member["crc_errors"]) for member in ours["members"]] == [("eth0", 3), ("eth1", 4)]
    assert (ours["crc_errors"], ours["counters"]["rx_crc_errors_phy"], ours["roce_mtu"]) == (7, 7, 1024)
    assert "only_here" not in ours["counters"]
    assert metrics(host).value("rdma_port_ethernet_crc_errors_total", device="mlx5_0", netdev="eth1") == 4
    rdmastat(host, "capture", host.root.parent / "capture")
    assert ethernet(host.root.parent / "capture") == ours


def test_a_bonds_device_that_names_one_member_has_them_all(host):
    member = Port(host, 0).write({"bonding_slave/mii_status": "up"})
    host.remove(Port(host, 1).device)
    stack(host, "bond0", ["eth0", "eth1"])
    link(member.path.resolve() / "master", (host.root / "sys/class/net/bond0").resolve())
    assert (ethernet(host)["netdev"], ethernet(host)["members"]) == ("eth0", [])
    (host.root / "sys/class/infiniband/mlx5_0").rename(host.root / "sys/class/infiniband/mlx5_bond_0")
    assert [each["netdev"] for each in ethernet(host)["members"]] == ["eth0", "eth1"]


def test_a_vf_in_a_pod_is_not_given_the_hosts_interface_of_that_name(host):
    Port(host, 1).add(rx_crc_errors_phy=9)
    Port(host, 0).device.write_port({"gid_attrs/ndevs/0": "eth1"})
    assert ethernet(host)["crc_errors"] is None


CLEAN = ethtool_text({"[0]: rx_discards": 1, "rx_crc_errors_phy": 12, "rx_prio3_pause": 7}) + "\n"


@pytest.mark.parametrize("text", [
    CLEAN.replace("\n", "\r\n").encode("utf-16"), CLEAN.encode("utf-8-sig"), CLEAN.replace("     ", "\t").encode(),
    f"[root@gpu17 ~]# ethtool -S eth0\n{CLEAN}\n[root@gpu17 ~]# ".encode(), CLEAN.split("\n", 1)[1].strip().encode()])
def test_a_file_as_people_save_it(host, text):
    Port(host, 0).write({"ethtool_stats": text})
    assert ethernet(host, "--queue-counters")["counters"] == {
        "[0]: rx_discards": 1, "rx_crc_errors_phy": 12, "rx_prio3_pause": 7}


@pytest.mark.parametrize("text, message, crc", [
    (CLEAN + "rx_discards_phy: 1,234", "ethtool_stats:5: expected NAME: COUNT", 12),
    (CLEAN + "x" * 70_000, "ethtool_stats:5: the line is longer", None),
    ("a: 1\n" * 262_145, "limit of 262,144 counters", None), (" " * 2 ** 24, "limit of 16 MiB", None)],
    ids=["number", "line", "counters", "size"])
def test_a_bad_file_costs_no_other_port(host, text, message, crc):
    Port(host, 0).write({"ethtool_stats": text})
    Port(host, 1)
    capped = rdmastat(host, "-J", exit=4, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 * 10**6,) * 2))
    report = json.loads(capped.stdout)
    assert [message in problem["error"] for problem in report["problems"]] == [True]
    assert [port["ethernet"]["crc_errors"] for port in report["ports"]] == [crc, 0]


def test_names_stay_text(host):
    Port(host, 0, {'=evil\x1b[2J"': 1})
    assert "\x1b" not in rdmastat(host, "-v").stdout
    assert "'=evil" in rdmastat(host, "--by-counter", "--format", "csv").stdout
    assert len(metrics(host, "--counters", "*evil*").find("rdma_port_ethernet_statistic")) == 1


@pytest.fixture
def busy(host):
    """Runs a check of four rails, an interval of 1,000 seconds in which they are as noisy as healthy ones, and another.

    The function takes what else rises on mlx5_0, and returns the findings above info.
    """
    ports = [Port(host, number).add(rx_crc_errors_phy=90_000, tx_pause_storm_error_events=3) for number in range(4)]
    state = host.root.parent / "state"

    def check(**rises):
        rdmastat(host, "check", "--state", state, exit=(0, 1))
        age_state(state, 1000)
        for port in ports:
            port.add(rx_prio3_pause=9_000_000, tx_prio3_pause=800_000, rx_prio3_pause_duration=30_000_000,
                     tx_prio3_pause_duration=20_000_000, rx_corrected_bits_phy=10 ** 10, rx_prio0_discards=5000,
                     rx_discards_phy=5000, rx_crc_errors_phy=2, rx_pcs_symbol_err_phy=3)
        ports[0].add(**rises)
        report = json.loads(rdmastat(host, "check", "--state", state, "-J", exit=(0, 1)).stdout)
        return [finding for finding in report["findings"] if finding["severity"] != "info"]

    check.ports = ports
    return check


@pytest.mark.parametrize("rises, rule, severity, words", [
    ({"tx_pause_storm_error_events": 1}, "pause_storm", "critical", "turned its pauses off"),
    ({"tx_pause_storm_warning_events": 1}, "pause_storm", "warning", "for a long time"),
    ({"tx_prio3_pause_duration": 10 ** 9}, "pause_storm", "critical", "This host is the slow side"),
    ({"rx_prio3_pause_duration": 10 ** 9}, "slow_network", "critical", "The network is the slow side"),
    ({"tx_prio3_pause_duration": 4 * 10 ** 8}, "slow_host", "warning", "This host is the slow side"),
    ({"rx_prio3_pause_duration": 4 * 10 ** 8}, "slow_network", "warning", "priority 3 of eth0 for 4"),
    ({"rx_prio3_buf_discard": 1}, "lossless_discards", "warning", "priority 3, which has PFC"),
    ({"rx_crc_errors_phy": 5000}, "crc_failures", "critical", "crc_errors +5,002"),
    ({"rx_pcs_symbol_err_phy": 50}, "fec_errors", "warning", "symbol_errors +53")])
def test_one_fault_on_a_busy_host(busy, rises, rule, severity, words):
    [finding] = busy(**rises)
    assert (finding["rule"], finding["severity"], finding["ends"][0]["device"]) == (rule, severity, "mlx5_0")
    assert words in finding["evidence"]
    assert [later["rule"] for later in busy()] == [rule], "its fault stays open"


def test_near_misses_on_a_busy_host(busy):
    assert busy(tx_prio3_pause_duration=22 * 10 ** 7, rx_prio3_pause_duration=21 * 10 ** 7, rx_crc_errors_phy=7) == []
    assert busy(tx_prio3_pause_duration=10 ** 11) == []  # A hundred times the interval.
    busy.ports[0].write({"mtu": 4200})
    assert busy() == []


def test_the_prolog_drains_the_host_that_sends_pauses_and_not_its_victim(host, tmp_path):
    port, prolog = Port(host, 0), [ROOT / "contrib/slurm/prolog", "--sysroot", host, "--state", tmp_path / "state"]
    env = {"PATH": f'{BIN}:{os.environ["PATH"]}'}
    run(*prolog, env=env)
    for side, exit in (("rx", 0), ("tx", 1)):
        age_state(tmp_path / "state", 60)
        port.add(**{f"{side}_prio3_pause_duration": 30_000_000})
        assert ("slow_host" in run(*prolog, env=env, exit=exit).stderr) == bool(exit)


def test_a_member_of_a_bond_that_flaps_or_lacks_pfc(host, tmp_path):
    ports = [Port(host, number, settings={"pfc_priority_bits": 0 if number else 8}) for number in range(4)]
    stack(host, "bond0", ["eth0", "eth1"])
    for port in ports[:2]:
        port.set_gids({0: ("fe80::1", 2), 1: ("192.0.2.1", 2)}, "bond0").write({"carrier_down_count": 1})
    check = ["check", "--state", tmp_path / "state", "--exclude", "mlx5_1", "-J"]
    rdmastat(host, *check, exit=1)
    age_state(tmp_path / "state", 60)
    ports[1].write({"carrier_down_count": 3}).add(rx_pcs_symbol_err_phy=5000)
    findings = json.loads(rdmastat(host, *check, exit=1).stdout)["findings"]
    assert sorted((each["rule"], "eth1" in each["evidence"]) for each in findings if each["severity"] != "info") == [
        ("link_flap", True), ("pfc_mismatch", True)]


def test_a_function_that_cannot_see_its_physical_port_has_no_counters_of_it(host):
    Port(host, 0).add(rx_packets=5, rx_packets_phy=0, tx_packets_phy=0)
    Port(host, 1).add(rx_packets_phy=0, tx_packets_phy=0)
    assert [port["ethernet"]["crc_errors"] for port in json.loads(rdmastat(host, "-J").stdout)["ports"]] == [None, 0]


def test_the_one_port_that_has_less_than_its_peers(busy):
    busy.ports[1].write({"mtu": 1500})
    busy.ports[2].write({"ethtool_netlink": "pfc_priority_bits: 16"})
    mtu, pfc = [each for each in busy() if each["kind"] == "config"]
    assert (mtu["rule"], pfc["rule"]) == ("mtu_mismatch", "pfc_mismatch")
    assert "eth1 is 1500, against 9000 on 3" in mtu["evidence"] and "1024 bytes instead of 4096" in mtu["evidence"]
    assert "4 on eth2, against 3 on 3" in pfc["evidence"]


def test_each_wrong_setting_of_a_port_gets_its_advice(host, busy):
    busy.ports[1].write({"mtu": 1500, "ethtool_netlink": "pfc_priority_bits: 16"})
    assert rdmastat(host, "check", exit=1).stdout.count("->") == 2


@pytest.mark.parametrize("words", [["--counters", "counters/*"], ["--exclude", "mlx5_0"]])
def test_after_a_run_that_left_a_port_out_its_drops_count_and_its_pauses_do_not(host, tmp_path, words):
    port, check = Port(host, 0), ["check", "--state", tmp_path / "state", "-J"]
    rdmastat(host, *check)
    rdmastat(host, *check, *words)
    age_state(tmp_path / "state", 60)
    port.add(rx_prio3_discards=1, rx_prio3_pause_duration=10 ** 8)
    assert [each["rule"] for each in json.loads(rdmastat(host, *check, exit=1).stdout)["findings"]] == [
        "lossless_discards"]


def test_ibtraffic_shows_pauses_and_cnps(host):
    port = Port(host, 0)
    host.add_mlx5("mlx5_1")
    with background(BIN / "ibtraffic", "--sysroot", host, "-i", 1, "-J", stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        port.add(rx_prio3_pause_duration=200_000).device.set_hw_counters(np_cnp_sent=500)
        paused = cnps = 0
        while not (paused and cnps):
            roce, infiniband = json.loads(process.stdout.readline())["ports"]
            paused += (roce["rx_paused_share"] or 0) * roce["seconds"]
            cnps += (roce["tx_cnps_per_second"] or 0) * roce["seconds"]
    assert 0 < paused < 1 and cnps == pytest.approx(500) and not roce["tx_paused_share"]
    assert infiniband["rx_paused_share"] is None and infiniband["tx_cnps_per_second"] is None
    table = run("ibtraffic", "--sysroot", host, "-i", 0.01, "--count", 1).stdout.splitlines()
    assert table[0].split()[-2:] == ["PAUSED", "CNP/s"] and max(map(len, table)) <= 80


def preferred(host, **env):
    gids = json.loads(rdmastat(host, "gids", "-J", env=env).stdout)["gids"]
    return {gid["device"]: gid["index"] for gid in gids if gid["preferred"]}


def test_gids(host):
    Port(host, 0)
    Port(host, 1).set_gids({0: ("fe80::2", 1), 1: ("fe80::2", 2), 5: ("2001:db8::2", 2), 6: ("192.0.2.2", 1),
                            7: ("192.0.2.2", 2), 11: ("198.51.100.2", 2)})
    host.add_mlx5("mlx5_2").write_port({"gids/1": "fe80:0000:0000:0000:0000:0000:0000:0000"})
    gids = json.loads(rdmastat(host, "gids", "-J").stdout)["gids"]
    assert gids[3] == {"device": "mlx5_0", "port": 1, "index": 3, "gid": "0000:0000:0000:0000:0000:ffff:c000:0201",
                       "type": "RoCE v2", "address": "192.0.2.1", "netdev": "eth0", "preferred": True}
    assert len(gids) == 11 and (gids[-1]["type"], gids[-1]["address"]) == ("InfiniBand", None)
    assert preferred(host) == {"mlx5_0": 3, "mlx5_1": 7, "mlx5_2": 0}
    assert preferred(host, NCCL_IB_GID_INDEX="3") == {"mlx5_0": 3, "mlx5_2": 0}
    assert preferred(host, NCCL_IB_GID_INDEX="-1", NCCL_IB_ADDR_FAMILY="AF_INET6")["mlx5_1"] == 5
    assert preferred(host, NCCL_IB_ADDR_RANGE="198.51.96.0/20") == {"mlx5_0": 0, "mlx5_1": 11, "mlx5_2": 0}
    assert preferred(host, NCCL_IB_ROCE_VERSION_NUM="1")["mlx5_1"] == 6
    table = rdmastat(host, "gids", env={"NCCL_IB_GID_INDEX": "3"})
    assert "mlx5_1/1: NCCL would use index 3, which is empty" in table.stderr
    assert max(map(len, table.stdout.splitlines())) <= 80
    rdmastat(host, "capture", host.root.parent / "capture")
    assert json.loads(rdmastat(host.root.parent / "capture", "gids", "-J").stdout)["gids"] == gids


def test_a_gid_table_that_cannot_be_read_whole_marks_nothing(host):
    Port(host, 0).device.write_port({"gids/2": "nonsense"})
    Port(host, 1)
    report = json.loads(rdmastat(host, "gids", "-J", exit=4).stdout)
    assert {gid["device"] for gid in report["gids"]} == {"mlx5_1"} and "gids/2" in report["problems"][0]["error"]
