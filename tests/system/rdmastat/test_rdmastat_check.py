"""rdmastat check, its state file, and captures."""

import fcntl
import json
import os
import re
import shutil
import shutil

import pytest
from support.frozen import FROZEN, assert_still_holds
from support.metrics import checked_metrics
from support.syscalls import traced
from support.sysfs import Sysfs
from support.timer import stamp, with_clock
from support.tools import BIN, run, run_json


@pytest.fixture
def host(tmp_path):
    return Sysfs(tmp_path / "host")


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state.json"


def check(host, *words):
    """Each finding as "severity kind place", having checked that the exit code agrees."""
    result = run("rdmastat", "check", "--sysroot", host, "-J", *words, exit=None)
    report = json.loads(result.stdout)
    failed = any(finding["severity"] != "info" for finding in report["findings"])
    assert result.returncode == (1 if failed else 0 if report["complete"] else 4)
    assert all(finding["evidence"] and finding["advice"] for finding in report["findings"])
    return [" ".join([finding["severity"], finding["kind"],
                      *(end["device"] + (f"/{end['port']}" if end["port"] else "") for end in finding["ends"])])
            for finding in report["findings"]]


def test_a_healthy_node_passes(host):
    devices = host.add_gpu_node(4, vfs=3)
    devices[0].set_counters(symbol_error=12, link_downed=1)
    devices[4].take_down().set_counters(symbol_error=65535)
    host.add_mlx5("mlx5_20", rate="100 Gb/sec (4X EDR)", files={"board_id": "OTHER", "fw_ver": "16.35.2000"})
    host.add_mlx5("mlx5_21", rate="200 Gb/sec (4X HDR)", link_layer="Ethernet")
    assert check(host, "--expect-ports", 6, "--expect-rate", 100) == []


@pytest.mark.parametrize("files, finding", [
    ({"ports/1/state": "1: DOWN", "ports/1/phys_state": "2: Polling"}, "critical physical mlx5_1/1"),
    ({"ports/1/state": "1: DOWN", "ports/1/phys_state": "3: Disabled"}, "critical config mlx5_1/1"),
    ({"ports/1/state": "2: INIT"}, "critical config mlx5_1/1"),
    ({"ports/1/state": None}, "critical unreachable mlx5_1/1"),
    ({"ports/1/rate": "200 Gb/sec (2X NDR)"}, "warning degraded mlx5_1/1"),
    ({"fw_ver": "28.41.1000"}, "warning config mlx5_1"),
    ({"device/current_link_width": 8}, "warning degraded mlx5_1"),
    ({"device/current_link_speed": "16.0 GT/s PCIe"}, "warning degraded mlx5_1"),
    ({"ports/1/counters/symbol_error": 65535}, "warning saturated mlx5_1/1"),
    ({"ports/1/counters/port_xmit_wait": 2**32 - 1}, "info saturated mlx5_1/1"),
])
def test_each_fault_gives_one_finding(host, files, finding):
    host.add_gpu_node(3)[1].write(files)
    assert check(host) == [finding]
    assert check(host, "--exclude", "mlx5_1") == []


def test_of_two_firmware_versions_the_older_is_blamed(host):
    host.add_gpu_node(2)[0].write({"fw_ver": "28.100.1"})
    assert check(host) == ["warning config mlx5_1"]


def test_expectations(host):
    devices = host.add_gpu_node(2, vfs=4)
    assert check(host, "--expect-ports", 3) == ["critical missing"]
    assert check(host, "--expect-rate", 800) == ["critical degraded mlx5_0/1", "critical degraded mlx5_1/1"]
    assert check(host, "mlx5_0", "mlx5_9/1") == ["critical missing mlx5_9/1"]
    devices[1].write_port({"rate": "0 GB/sec"})
    assert check(host, "--expect-rate", 400) == ["warning degraded mlx5_1/1"]


def test_vfs_count_where_they_are_named_or_all_there_is(host):
    adapter, used, unused = host.add_gpu_node(1, vfs=2)
    unused.take_down()
    assert check(host, "mlx5_2") == ["critical physical mlx5_2/1"]
    (host.root / "sys/class/infiniband/mlx5_0").unlink()
    assert check(host, "--expect-ports", 1) == []
    assert check(host, "--expect-ports", 2, "--expect-rate", 800) == ["critical missing", "critical degraded mlx5_1/1"]


def test_state_keeps_what_has_risen(host, state):
    first, second = host.add_gpu_node(2)
    efa, roce = host.add_efa("efa_0"), host.add_mlx5("roce0", link_layer="Ethernet", netdev="eth0")
    first.set_counters(symbol_error=100)
    assert check(host, "--state", state) == []
    first.set_counters(symbol_error=103, port_xmit_data=10**9, port_xmit_wait=5).set_hw_counters(np_cnp_sent=9)
    second.set_counters(link_downed=1).set_hw_counters(req_cqe_flush_error=4, out_of_buffer=2)
    efa.write({"hw_counters/no_completion_cmds": 1})
    roce.write({"device/net/eth0/carrier_down_count": 2})
    faults = ["warning physical mlx5_0/1", "warning physical efa_0", "warning flap roce0/1", "warning flap mlx5_1/1"]
    assert check(host, "--state", state) == [*faults, "info discard mlx5_1/1"]
    assert sorted(check(host, "--state", state)) == sorted(faults)
    first.set_counters(symbol_error=2)
    assert "symbol_error +2 or more in the last" in run("rdmastat", "check", "--sysroot", host, "--state", state, exit=1).stdout


def test_state_outlasts_a_run_that_could_not_or_did_not_read_a_port(host, state):
    first, second = host.add_gpu_node(2)
    efa = host.add_efa("efa_0")
    check(host, "--state", state)
    first.set_counters(symbol_error="garbage")
    second.set_counters(symbol_error=5)
    efa.write({"hw_counters/no_completion_cmds": 1})
    assert check(host, "--state", state, "mlx5_0") == []
    first.set_counters(symbol_error=9)
    assert check(host, "--state", state) == [f"warning physical {place}" for place in ("mlx5_0/1", "mlx5_1/1", "efa_0")]


def test_findings_that_were_not_delivered_are_not_forgotten(host, state):
    [adapter] = host.add_gpu_node(1)
    check(host, "--state", state)
    adapter.set_counters(link_downed=1)
    run("rdmastat", "check", "--sysroot", host, "--state", state, "--output", "/dev/full", exit=3)
    assert check(host, "--state", state) == ["warning flap mlx5_0/1"]


def test_rises_are_graded_as_on_the_fabric(host, state):
    first, second = host.add_gpu_node(2)
    check(host, "--state", state)
    state.write_text(re.sub(r'"time": "\d+', '"time": "2020', state.read_text()))
    first.set_counters(symbol_error=1)
    second.set_counters(link_downed=3)
    assert check(host, "--state", state) == ["critical flap mlx5_1/1", "info physical mlx5_0/1"]


def test_evidence_reaches_the_log_when_metrics_go_to_a_file(host, tmp_path):
    result = run("rdmastat", "check", "--sysroot", host, "--expect-rate", 400, "--format", "prometheus", "--output", tmp_path / "out", exit=1)
    assert "CRITICAL  missing" in result.stderr


def test_state_across_reboots_renames_and_lost_adapters(host, state):
    first, second, third, vf = host.add_gpu_node(3, vfs=1)
    check(host, "--state", state)
    classes = host.root / "sys/class/infiniband"
    (classes / "mlx5_2").rename(classes / "ibp3")
    host.remove(vf)
    assert check(host, "--state", state) == []
    # At the next boot the first adapter is dead, and the second takes its name.
    host.write({"proc/sys/kernel/random/boot_id": "second-boot"})
    host.remove(first)
    (classes / "mlx5_1").rename(classes / "mlx5_0")
    third.set_counters(link_downed=1)
    [finding] = run_json("rdmastat", "check", "--sysroot", host, "--state", state, exit=1)["findings"]
    assert finding["kind"] == "missing" and f"{first.guid:#018x}" in finding["evidence"]
    assert run_json("rdmastat", "check", "--sysroot", host, "--state", state, exit=1)["findings"][0]["since"] == finding["since"]
    run("rdmastat", "faults", "--state", state, "--close", finding["fault"], "--reason", "removed")
    assert check(host, "--state", state) == []


def test_errors_outlast_a_reboot_and_end_with_a_repair(host, state):
    def faults(minute):
        run("rdmastat", "check", "--sysroot", host, "--state", state, exit=(0, 1), env=with_clock({}, stamp(minute)))
        listed = run_json("rdmastat", "faults", "--state", state, "--all", exit=(0, 1))["faults"]
        return [(fault["ends"][0]["device"], fault["closed_by"] or fault["status"]) for fault in listed]

    first, second = host.add_gpu_node(2)
    faults(0)
    for adapter in (first, second):
        adapter.set_counters(symbol_error=500)
    assert faults(1) == [("mlx5_0", "open"), ("mlx5_1", "open")]
    host.write({"proc/sys/kernel/random/boot_id": "second-boot"})
    for adapter in (first, second):
        adapter.set_counters(symbol_error=0)
    assert faults(10) == [("mlx5_0", "open"), ("mlx5_1", "open")]
    assert "Closed 1 fault" in run("rdmastat", "faults", "--state", state, "--close", "MLX5_1", "--reason", "new cable").stdout
    first.take_down().set_counters(link_downed=1)
    assert faults(11) == faults(14) == [("mlx5_0", "open"), ("mlx5_1", "hand")]
    first.write_port({"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "400 Gb/sec (4X NDR)"})
    assert faults(15) == faults(16) == [("mlx5_0", "proving"), ("mlx5_1", "hand")]
    assert check(host, "--state", shutil.copy(state, f"{state}.copy")) == ["info physical mlx5_0/1", "info flap mlx5_0/1"]
    first.set_counters(port_rcv_data=10**12)
    assert faults(17) == [("mlx5_0", "repaired"), ("mlx5_1", "hand")]


def test_a_fault_follows_its_adapter_to_a_new_name(host, state):
    adapter = host.add_gpu_node(2)[1]
    check(host, "--state", state)
    adapter.set_counters(symbol_error=500)
    check(host, "--state", state)
    classes = host.root / "sys/class/infiniband"
    (classes / "mlx5_1").rename(classes / "ibp1s0")
    assert check(host, "--state", state, "ibp1s0") == check(host, "--state", state) == ["critical physical ibp1s0/1"]


def test_a_check_that_fails_ends_no_alert(host, state, tmp_path):
    host.add_gpu_node(2)[0].take_down()
    words = ["rdmastat", "check", "--sysroot", host, "--state", state, "--format", "prometheus", "--output", tmp_path / "out"]
    assert "CRITICAL" in run(*words, exit=1).stderr and run(*words, exit=1).stderr == "", "the log tells of it once"
    run(*words, "--acknowledged", tmp_path / "absent", exit=2)
    assert 'severity="critical"' in (tmp_path / "out").read_text() and "scrape_ok 0" in (tmp_path / "out").read_text()


def test_bad_state_files(host, state):
    host.add_gpu_node(1)
    words = ["rdmastat", "check", "--sysroot", host, "--state", state]
    damaged = '{"state": "rdmastat check", "version": 1, "time": "2026-01-01T00:00:00Z",\n"entries": [{"device": 5}]}'
    state.write_text(damaged)
    assert 'state.json, entry 1: "device" is not text' in run(*words).stderr
    assert state.with_suffix(".json.corrupt").read_text() == damaged
    state.write_text('{"state": "rdmastat check", "version": 99, "future": true}')
    assert "upgrade" in run(*words, exit=2).stderr and "future" in state.read_text()
    os.truncate(state, 2**30)
    assert "limit" in run("bash", "-c", 'ulimit -v 262144; exec "$@"', "-", BIN / "rdmastat", *words[1:], exit=2).stderr
    with open(f"{state}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in run(*words, exit=3).stderr


def test_findings_as_metrics(host):
    host.add_gpu_node(2)[1].take_down()
    metrics = checked_metrics(run("rdmastat", "check", "--sysroot", host, "--format", "prometheus", exit=1).stdout)
    assert metrics.value("rdma_check_finding", kind="physical", device="mlx5_1", port=1) == 1


def outputs(root, runner=lambda *words: run(*words, exit=None)):
    """What each command says of a tree, apart from the time."""
    found = {}
    for command in ("show", "list", "check"):
        result = runner("rdmastat", command, "--sysroot", root, "-J", "-t", 500)
        found[command] = (result.returncode, {**json.loads(result.stdout), "time": None})
    return found


def test_a_capture_replays_to_the_same_output_with_failures_and_hangs(host, tmp_path):
    broken, hung, slow, _ = host.add_gpu_node(3, vfs=1)
    host.add_efa("efa_0").write({"hw_counters/cmds_err": 3, "secret": "not needed"})
    host.add_mlx5("roce0", link_layer="Ethernet", netdev="eth0")
    host.add("mlx4_0", "mlx4_core", ports=2, netdev="ib")
    slow.write({"device/current_link_width": 4, "ports/1/counters/symbol_error": "N/A (no PMA)"})
    (hung.port() / "hw_counters/out_of_buffer").unlink()
    os.mkfifo(hung.port() / "hw_counters/out_of_buffer")
    failing = [*(broken.port() / "counters").iterdir(), broken.path / "fw_ver"]
    expected = outputs(host, lambda *words: traced(*words, fail=failing, exit=None)[0])
    assert len(expected["show"][1]["problems"]) == 3
    traced("rdmastat", "capture", tmp_path / "capture", "--sysroot", host, "-t", 500, fail=failing, exit=4)

    shutil.rmtree(host.root)
    moved = (tmp_path / "capture").rename(tmp_path / "moved")
    assert outputs(moved) == expected and not list(moved.rglob("secret"))
    run("rdmastat", "capture", tmp_path / "again", "--sysroot", moved, exit=4)
    assert run("rdmastat", "--sysroot", moved, "-J", exit=4).stdout == run("rdmastat", "--sysroot", tmp_path / "again", "-J", exit=4).stdout


def test_a_capture_keeps_its_links_inside_and_overwrites_nothing(host, tmp_path):
    elsewhere = Sysfs(tmp_path / "elsewhere").add_mlx5("mlx5_0")
    (host.root / "sys/class/infiniband/mlx5_0").symlink_to(elsewhere.path)
    capture = tmp_path / "capture"
    run("rdmastat", "capture", capture, "--sysroot", host)
    assert all(path.resolve().is_relative_to(capture) for path in capture.rglob("*"))
    assert outputs(capture) == outputs(host)
    assert "not an empty directory" in run("rdmastat", "capture", capture, "--sysroot", host, exit=2).stderr
    (capture / "rdmakit-capture").write_text("# edited\nversion=2\n")
    assert "rdmakit-capture:2: the capture has version '2'" in run("rdmastat", "--sysroot", capture, exit=2).stderr


@pytest.mark.parametrize("command", ["show", "list", "check"])
def test_frozen_capture_and_state_still_open(state, command):
    shutil.copy(FROZEN / "rdmastat" / "state-1.json", state)
    result = run("rdmastat", command, "--sysroot", FROZEN / "rdmastat" / "capture-1", "-J",
                 *(["--state", state] if command == "check" else []), exit=None)
    assert "corrupt" not in result.stderr
    assert_still_holds(json.loads((FROZEN / "rdmastat" / f"{command}-1.json").read_text()), json.loads(result.stdout))
