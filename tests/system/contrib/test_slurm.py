"""The shipped prolog under a real Slurm, whose nodes each read a fake tree."""

import os

import pytest
from support.slurm import NODES, slurm
from support.sysfs import Sysfs
from support.tools import BIN, ROOT, wait_for


@pytest.fixture
def adapters(tmp_path):
    return {node: Sysfs(tmp_path / "hosts" / node).add_gpu_node(2) for node in NODES}


@pytest.fixture
def script(tmp_path):
    """As a site would write it, since slurm.conf takes no arguments."""
    path = tmp_path / "check-rdma"
    path.write_text(f"#!/bin/sh\nexport PATH={BIN}:{os.environ['PATH']} SLURM_CONF={tmp_path}/slurm.conf\n"
                    f"exec {ROOT}/contrib/slurm/prolog --expect-ports 2 --sysroot {tmp_path}/hosts/$SLURMD_NODENAME\n")
    path.chmod(0o755)
    return path


def reasons(command):
    return dict(line.split(" ", 1) for line in command("sinfo", "-R", "-h", "-N", "-o", "%N %E").splitlines())


def test_the_prolog_drains_the_bad_node_and_jobs_run_on_the_others(adapters, script, tmp_path):
    adapters["n1"][1].set_counters(symbol_error=60000)
    adapters["n2"][0].set_counters(excessive_buffer_overrun_errors=15).set_hw_counters(local_ack_timeout_err=900)
    with slurm(tmp_path, f"Prolog={script}") as command:
        def submit():
            return command("sbatch", "--parsable", "--no-requeue", "-o", "%j.out", "--wrap", "echo $SLURMD_NODENAME")

        def node_of(job):
            path = tmp_path / f"{job}.out"
            return wait_for(lambda: path.exists() and path.read_text().strip(), "the job")

        def wait_until_idle():
            wait_for(lambda: command("squeue", "-h") == "", "the jobs to end")

        first = submit()
        wait_for(lambda: reasons(command), "the drain")
        wait_until_idle()
        assert {node_of(job) for job in [submit(), submit()]} <= {"n2", "n3"}
        assert node_of(first).startswith("Error running slurm prolog")
        assert list(reasons(command)) == ["n1"]
        assert reasons(command)["n1"].startswith("rdma: mlx5_1/1 bit_errors: symbol_error +60,000 since the boot")

        wait_until_idle()
        command("scontrol", "update", "nodename=n1", "state=resume")
        assert reasons(command) == {}
        command("sbatch", "-w", "n1", "--no-requeue", "-o", "resumed.out", "--wrap", "echo ran")
        assert "bit_errors" in wait_for(lambda: reasons(command), "the second drain")["n1"]
        wait_until_idle()
        assert "ran" not in (tmp_path / "resumed.out").read_text()


def test_the_health_check_drains_an_idle_node(adapters, script, tmp_path):
    settings = f"HealthCheckProgram={script}", "HealthCheckInterval=2", "HealthCheckNodeState=NONDRAINED_IDLE"
    with slurm(tmp_path, *settings) as command:
        adapters["n3"][0].take_down()
        found = wait_for(lambda: reasons(command), "the drain")
        assert list(found) == ["n3"] and "mlx5_0/1 port_down" in found["n3"]
