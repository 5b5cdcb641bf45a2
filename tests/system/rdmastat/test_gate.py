"""The shipped prolog and rdmastat gate: which hosts take a job, and what the timer pages for."""

import fcntl
import json
import subprocess

import pytest
from support.metrics import checked_metrics
from support.optics import cmis_module
from support.roce import Port, stack
from support.sysfs import Sysfs, link
from support.timer import stamp, with_clock
from support.tools import BIN, ROOT, run, run_json

PROLOG = ROOT / "contrib/slurm/prolog"


class Node(Sysfs):
    """A host with a clock, which each check moves on."""

    minute = 0

    @property
    def state(self):
        return self.root / "var/lib/rdmakit/host-check.json"

    def at(self, later):
        self.minute += later
        return with_clock({"PATH": f"{BIN}:/usr/bin:/bin"}, stamp(self.minute))

    def drains(self, *options, later=2):
        """The prolog's reason, or nothing."""
        result = run(PROLOG, "--sysroot", self, *options, env=self.at(later), exit=(0, 1))
        assert result.stdout == "" and bool(result.stderr) == bool(result.returncode)
        return result.stderr

    def timer(self, *options, later=1):
        self.state.parent.mkdir(parents=True, exist_ok=True)
        return run_json("rdmastat", "check", "--sysroot", self, "--state", self.state, *options, env=self.at(later),
                        exit=(0, 1, 4))["findings"]

    def faults(self):
        report = run_json("rdmastat", "faults", "--state", self.state, env=self.at(0), exit=(0, 1))
        return [(fault["status"], fault["rule"]) for fault in report["faults"]]

    def reboot(self):
        self.write({"proc/sys/kernel/random/boot_id": f"boot-{self.minute}"})


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path / "node")


@pytest.fixture
def rails(node):
    return node.add_gpu_node(4)


@pytest.mark.parametrize("stuck", [{"excessive_buffer_overrun_errors": 15}, {"symbol_error": 65535}])
def test_a_counter_that_stuck_long_ago_passes(node, rails, stuck):
    node.write({"proc/uptime": "9000000.00 1.00"})
    rails[0].set_counters(**stuck)
    assert not node.drains() and not node.drains()


def test_a_counter_that_stuck_within_hours_of_the_boot_drains(node, rails):
    node.write({"proc/uptime": "7200.00 1.00"})
    rails[0].set_counters(symbol_error=65535)
    assert "65,535 or more since the boot, 2.0 h ago" in node.drains()


def test_the_victim_of_a_dead_peer_passes_and_pages_nobody(node, rails):
    assert not node.drains()
    for rail in rails:
        rail.set_hw_counters(local_ack_timeout_err=4000, roce_adp_retrans=9000, roce_adp_retrans_to=2000,
                             req_cqe_error=64, req_cqe_flush_error=9000, packet_seq_err=3)
    text = run("rdmastat", "check", "--sysroot", node, "--state", node.state, "--format", "prometheus",
               env=node.at(1)).stdout
    checked_metrics(text)
    assert 'rule="retransmissions"' in text and 'finding{severity="warning"' not in text
    assert not node.drains() and node.faults() == []


@pytest.mark.parametrize("packets, severity", [(10**6, "warning"), (10**9, "info")])
def test_loss_is_judged_as_a_share_and_never_drains(node, rails, packets, severity):
    node.timer()
    rails[0].set_counters(port_xmit_packets=packets).set_hw_counters(packet_seq_err=5000)
    assert [(each["severity"], each["rule"]) for each in node.timer()] == [(severity, "retransmissions")]
    assert not node.drains()
    node.timer(later=20)
    assert node.faults() == []


def test_jobs_that_start_together_all_pass(node, rails):
    command = [PROLOG, "--sysroot", node.root]
    runs = [subprocess.Popen(command, env={"PATH": str(BIN)}, stderr=subprocess.PIPE) for _ in range(100)]
    assert {(each.communicate()[1], each.returncode) for each in runs} == {(b"", 0)}


def test_a_state_that_cannot_be_had_neither_drains_nor_hides_a_fault(node, rails, tmp_path):
    result = run(PROLOG, "--sysroot", node, "--state", tmp_path / "no/such/folder", env={"PATH": str(BIN)})
    assert "not remembered" in result.stderr
    node.timer()
    rails[0].set_counters(port_rcv_errors=500)
    node.timer()
    with open(f"{node.state}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "bit_errors" in run(PROLOG, "--sysroot", node, env={"PATH": str(BIN)}, exit=1).stderr


def test_an_uncabled_ethernet_port_passes_and_a_failed_one_does_not(node, rails):
    front, free = Port(node, 8), Port(node, 9)
    free.device.take_down()
    assert not node.drains()
    assert "mlx5_9/1 port_down" in node.drains("mlx5_9")
    assert not node.drains()
    front.device.take_down()
    node.reboot()
    assert "mlx5_8/1 port_down" in node.drains()


@pytest.mark.parametrize("sign", ["peers", "carrier"])
def test_an_ethernet_rail_that_should_be_up_drains_at_first_sight(node, sign):
    ports = [Port(node, number) for number in range(4 if sign == "peers" else 2)]
    ports[0].write({"carrier_up_count": int(sign == "carrier")}).device.take_down()
    assert "mlx5_0/1 port_down" in node.drains()


def test_a_slip_in_the_known_faults_drains_only_the_hosts_that_have_one(node, rails, tmp_path):
    (tmp_path / "bad").write_text("mlx5_1 someday riser ordered\n")
    for name in ("absent", "bad"):
        result = run(PROLOG, "--sysroot", node, "--acknowledged", tmp_path / name, env=node.at(2))
        assert "the gate does without that file" in result.stderr
    rails[1].take_down()
    assert "mlx5_1/1 port_down" in node.drains("--acknowledged", tmp_path / "bad")


def test_a_host_without_adapters_is_not_called_fit(tmp_path):
    (tmp_path / "sys/class/net").mkdir(parents=True)
    assert run("rdmastat", "gate", "--sysroot", tmp_path).stdout.startswith("Found no RDMA device")


def test_a_replaced_cable_is_proving(node, rails):
    node.timer()
    rails[1].set_counters(symbol_error=9000)
    assert node.drains()
    rails[1].take_down()
    for _ in range(4):
        node.timer()
    rails[1].write_port({"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "400 Gb/sec (4X NDR)"})
    rails[1].set_counters(link_downed=1, symbol_error=9400)
    assert not node.drains() and node.faults() == [("proving", "bit_errors")]
    assert "bit_errors (proving)" in run("rdmastat", "gate", "--sysroot", node, env=node.at(1)).stdout
    rails[1].set_counters(symbol_error=19000)
    assert "bit_errors" in node.drains()


def test_another_serial_number_shows_a_repair_even_across_a_reboot(node):
    port = Port(node, 0).write(cmis_module(serial="OLD"))
    assert not node.drains()
    port.add(rx_crc_errors_phy=5000, rx_pcs_symbol_err_phy=9000)
    assert node.drains()
    node.reboot()
    port.add(rx_crc_errors_phy=-5000, rx_pcs_symbol_err_phy=-9000)
    assert node.drains()
    port.write(cmis_module(serial="NEW"))
    assert not node.drains() and [status for status, _ in node.faults()] == ["proving"]


def test_errors_since_the_boot_drain_until_they_are_closed(node, rails):
    rails[2].set_counters(symbol_error=60000, link_downed=200)
    assert node.drains().startswith("rdma: mlx5_2/1 bit_errors: symbol_error +60,000 since the boot.")
    assert node.drains(later=60) and node.faults() == [("open", "bit_errors")]
    run("rdmastat", "faults", "--state", node.state, "--close", "mlx5_2", "--reason", "cleaned", env=node.at(1))
    assert not node.drains()


@pytest.mark.parametrize("days, errors, downs, drains", [(0.1, 900, 9, False), (0.1, 0, 10, True), (5, 4000, 40, False),
                                                         (400, 9000, 90, False), (400, 10000, 0, True)])
def test_totals_are_held_against_the_uptime(node, rails, days, errors, downs, drains):
    node.write({"proc/uptime": f"{days * 86400:.2f} 1.00"})
    rails[0].set_counters(port_rcv_errors=errors, link_downed=downs)
    assert bool(node.drains()) == drains


def test_errors_since_a_reboot_drain(node, rails):
    assert not node.drains()
    node.reboot()
    rails[0].set_counters(symbol_error=50000)
    assert "50,000 since the boot" in node.drains(later=0.1)


@pytest.mark.parametrize("counter", ["link_downed", "port_rcv_errors"])
def test_one_event_pages_and_only_the_second_drains(node, rails, counter):
    node.timer()
    rails[0].set_counters(**{counter: 1})
    assert [each["severity"] for each in node.timer()] == ["warning"] and not node.drains()
    rails[0].set_counters(**{counter: 2})
    assert node.drains() and node.drains(later=60)


@pytest.mark.parametrize("left", ["169.254.7.1", "fe80::9"])
def test_a_rail_without_an_address_drains_until_it_has_one(node, left):
    ports = [Port(node, number) for number in range(4)]
    ports[3].set_gids({0: ("fe80::4", 2), 1: (left, 2)})
    assert "mlx5_3/1 no_address" in node.drains()
    ports[3].set_gids({0: ("fe80::4", 2), 5: ("fd00::4", 2)})
    assert not node.drains()


@pytest.mark.parametrize("gone", [1, 4])
def test_adapters_that_are_gone_drain(node, rails, gone):
    assert not node.drains()
    node.reboot()
    for rail in rails[:gone]:
        node.remove(rail)
    assert "mlx5_0/1 adapter_gone" in node.drains() and node.drains()


def test_a_gate_leaves_open_what_only_the_timer_expects(node, rails):
    node.timer("--expect-ports", 5)
    assert "too_few_ports" in node.drains()
    assert [each["fault"] for each in node.timer("--expect-ports", 5)] == [1]
    node.timer()
    assert not node.drains()


def test_bad_usage_drains_and_a_counter_that_cannot_be_read_does_not(node, rails):
    assert "the gate failed: rdmastat: --expect-ports" in node.drains("--expect-ports", "many")
    rails[0].set_counters(symbol_error="garbage")
    report = run_json("rdmastat", "gate", "--sysroot", node)
    assert (report["fit"], report["complete"]) == (True, False)


def test_crc_errors_stand_although_the_link_flapped(node):
    port = Port(node, 0)
    node.timer()
    port.add(rx_crc_errors_phy=5000, rx_pcs_symbol_err_phy=9000).write({"carrier_down_count": 1})
    severities = {each["rule"]: each["severity"] for each in node.timer()}
    assert severities == {"crc_failures": "critical", "link_flap": "warning", "fec_errors": "info"}
    assert "crc_failures" in node.drains(later=60)


@pytest.mark.parametrize("passed_over", ["by selection", "by failure"])
def test_a_rise_is_graded_over_its_own_interval(node, rails, passed_over):
    node.timer()
    if passed_over == "by failure":
        rails[0].set_counters(symbol_error="garbage")
    node.timer(*(["mlx5_1"] if passed_over == "by selection" else []), later=7 * 24 * 60)
    rails[0].set_counters(symbol_error=150)
    (finding,) = node.timer()
    assert finding["severity"] == "info" and "+150 in the last 7 days" in finding["evidence"]
    assert "age" not in json.dumps(json.loads(node.state.read_text())["entries"])


def outage(node, rails, count):
    """The timer sees them down for minutes, and then up with that many link-downs."""
    for rail in rails:
        rail.take_down()
    for _ in range(4):
        node.timer()
    for rail in rails:
        rail.write_port({"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "400 Gb/sec (4X NDR)"})
        rail.set_counters(link_downed=count)
    node.timer()


def test_the_third_outage_is_no_repair(node, rails):
    node.timer()
    for count in (1, 2, 3):
        outage(node, rails[:1], count)
        assert bool(node.drains()) == (count == 3)


def test_an_outage_of_all_links_ends_with_it(node, rails):
    node.timer()
    outage(node, rails, 1)
    assert node.faults() == [] and not node.drains()


def test_links_may_bounce_while_the_host_boots(node, rails):
    node.write({"proc/uptime": "30.00 1.00"})
    node.timer()
    for rail in rails:
        rail.set_counters(link_downed=2)
    assert not node.drains() and node.faults() == []
    rails[0].set_counters(link_downed=4)
    assert node.drains()


def test_an_address_that_is_late_after_a_boot_stops_jobs_and_pages_nobody(node):
    port = Port(node, 0)
    node.timer()
    node.reboot()
    node.write({"proc/uptime": "20.00 1.00"})
    port.set_gids({0: ("fe80::1", 2)})
    assert "no_address" in node.drains(later=5) and node.faults() == []
    node.timer(later=3)
    assert node.faults() == [("open", "no_address")]
    run("rdmastat", "faults", "--state", node.state, "--close", "mlx5_0", "--reason", "retired", env=node.at(1))
    assert not node.drains()


def test_an_outage_does_not_repair_pcie(node, rails):
    rails[0].write({"device/aer_dev_fatal": "DLP 1\nTOTAL_ERR_FATAL 1"})
    node.timer()
    outage(node, rails[:1], 1)
    assert "pcie_errors" in node.drains()


@pytest.mark.parametrize("errors, drains", [(60000, False), (65535, True)])
def test_a_day_of_traffic_proves_nothing_to_a_stuck_counter(node, rails, errors, drains):
    node.timer()
    rails[0].set_counters(symbol_error=errors)
    assert "Last seen" in node.drains()
    rails[0].set_counters(port_xmit_data=10**14)
    assert bool(node.drains(later=25 * 60)) == drains


def test_a_front_end_is_the_timers_to_page_for_and_drains_nothing(node, rails):
    front, spare = Port(node, 8), Port(node, 9).set_gids({0: ("fe80::9", 2)})
    assert not node.drains("--expect-ports", 4)
    front.add(rx_crc_errors_phy=5000, rx_pcs_symbol_err_phy=9000)
    spare.device.take_down()
    for _ in range(2):
        assert not node.drains("--link-layer", "infiniband", "--expect-ports", 4)
        assert [status for status, _ in node.faults()] == ["open"]
        node.timer()


@pytest.mark.parametrize("lacking, left, options, drains", [
    (5, "fe80::9", [], False), (5, "fe80::9", ["--expect-ports", 8], True), (8, "169.254.1.1", [], True),
    (8, "fe80::9", ["--expect-ports", 8], False)])
def test_when_most_rails_lack_an_address(node, lacking, left, options, drains):
    for port in [Port(node, number) for number in range(8)][:lacking]:
        port.set_gids({0: (left, 2)})
    assert bool(node.drains(*options)) == drains


def test_a_repaired_member_of_a_bond_is_proving(node):
    port = Port(node, 0)
    stack(node, "bond0", ["eth0"])
    port.write({"bonding_slave/mii_status": "up"})
    link(port.path.resolve() / "master", node.root / "sys/devices/virtual/net/bond0")
    node.write({"sys/class/net/bond0/bonding/slaves": "eth0 eth1", "sys/class/net/eth1/operstate": "up"})
    node.timer()
    port.add(rx_pcs_symbol_err_phy=9000)
    assert "fec_errors" in node.drains()
    port.write({"bonding_slave/mii_status": "down"})
    for _ in range(4):
        node.timer()
    port.write({"bonding_slave/mii_status": "up"})
    assert not node.drains() and node.faults() == [("proving", "fec_errors")]
