"""rdmans with Slurm's SLUID cgroups, and with devices that cannot be read."""

import pytest
from support.tools import run_json
from support.workloads import Host

SLUID = "s5K1KKYAYG5D00"
JOB = f"/system.slice/slurmstepd.scope/{SLUID}"


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path)
    host.device = host.add_mlx5("mlx5_0")
    return host


def titled(host, cgroup, title):
    pid = host.process(cgroup)
    host.write({f"proc/{pid}/cmdline": title.encode() + b"\0\0"})
    return pid


def job(host, target):
    [owner] = run_json("rdmans", "show", target, "--sysroot", host)["owners"]
    return owner["job"], owner["sluid"], owner["devices"][0]["pids"]


@pytest.mark.parametrize("title", ["slurmstepd: [3385.0]", "slurmstepd: [3385.extern stepmgr]"])
def test_a_job_is_found_by_its_id_and_by_its_sluid(host, title):
    task = host.process(f"{JOB}/step_0/user/task_0", uses=["mlx5_0"])
    titled(host, f"{JOB}/step_0/slurm", title)
    assert job(host, "job:3385") == job(host, f"job:{SLUID}") == ("3385", SLUID, [task])


def test_only_a_step_daemon_is_believed(host):
    task = host.process(f"{JOB}/step_0/user/task_0", uses=["mlx5_0"])
    titled(host, f"{JOB}/step_0/user/slurm", "slurmstepd: [1.0]")
    assert job(host, f"job:{SLUID}") == (SLUID, SLUID, [task])
    daemon = titled(host, "/system.slice/slurmstepd.scope/system", "slurmstepd: [3385.0]")
    host.write({f"sys/fs/cgroup{JOB}/step_0/slurm/cgroup.procs": daemon})
    assert job(host, "job:3385") == ("3385", SLUID, [task])


def test_ps_reports_the_problems_that_list_does(host):
    host.device.write_port({"state": "nonsense"})
    (host.root / "sys/class/infiniband/mlx5_1").symlink_to("nowhere")
    listed, processes = (run_json("rdmans", name, "--sysroot", host, exit=4)["problems"] for name in ("list", "ps"))
    assert len(listed) == 2 and processes == listed
