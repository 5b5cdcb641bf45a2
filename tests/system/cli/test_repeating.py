"""--every, which stands in for cron in a container."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
import yaml
from support.metrics import checked_metrics
from support.roce import Port
from support.sysfs import Sysfs
from support.tools import BIN, ROOT, background, run, wait_for


@pytest.fixture
def host(tmp_path):
    return Sysfs(tmp_path / "host")


def child_of(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def test_the_daemon_sets_commands_repeat_as_a_containers_first_process(host, tmp_path):
    port = Port(host, 0)
    pod = yaml.safe_load((ROOT / "contrib/kubernetes/daemonset.yaml").read_text())["spec"]["template"]["spec"]
    for container, sign in zip(pod["containers"], ('crc_errors_total{device="mlx5_0",port="1",netdev="eth0"} [1-9]',
                                                   "crc_failures")):
        tool, *words = [re.sub("=/(textfile|var/lib/rdmakit)", f"={tmp_path}", word) for word in container["command"]]
        path = tmp_path / words[-1].split("/")[-1]
        with background("unshare", "--user", "--map-root-user", "--pid", "--kill-child", BIN / tool, *words,
                        "--every=0.1", "--sysroot", host, stderr=subprocess.DEVNULL) as process:
            wait_for(path.exists, "the first run")
            wait_for(lambda: port.add(rx_crc_errors_phy=500) and re.search(sign, path.read_text()), "a later run")
            os.kill(child_of(process.pid), signal.SIGTERM)
            assert process.wait(60) == 0
        checked_metrics(path.read_text())
    assert not list(tmp_path.glob("*.tmp"))


def test_a_stop_does_not_wait_for_a_run_that_hangs(host):
    gate = Port(host, 0).path / "ethtool_stats"
    gate.unlink()
    os.mkfifo(gate)
    with background(BIN / "rdmastat", "--sysroot", host, "--every", 3600, "-t", 600_000) as process:
        with open(gate, "w"):
            process.terminate()
            assert process.wait(60) == 0


def test_repeating_outlives_a_later_run_that_is_killed(host):
    gate = Port(host, 0).path / "ethtool_stats"
    with background(BIN / "rdmastat", "--sysroot", host, "--every", 0.1, "-t", 600_000, "-J",
                    stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        os.mkfifo(gate.with_name("gate"))
        gate.with_name("gate").rename(gate)
        with open(gate, "w"):
            gate.unlink()
            os.kill(child_of(process.pid), signal.SIGKILL)
        wait_for(lambda: json.loads(process.stdout.readline())["ports"][0]["ethernet"]["counters"] == {}, "a run")


def test_repeating_ends_on_what_waiting_cannot_cure(host, tmp_path):
    Port(host, 0)
    assert "no device or port" in run("rdmastat", "--sysroot", host, "mlx5_9", "--every", 3600, exit=2).stderr
    nowhere = ["--output", tmp_path / "no/file"]
    assert "cannot write" in run("rdmastat", "--sysroot", host, "--every", 3600, *nowhere, exit=3).stderr
    with background(BIN / "rdmans", "--sysroot", host, "--every", 0.1, "-J", stdout=subprocess.PIPE) as process:
        assert [json.loads(process.stdout.readline())["complete"] for _ in range(2)] == [True, True]
        process.stdout.close()
        assert process.wait(60) == -signal.SIGPIPE
