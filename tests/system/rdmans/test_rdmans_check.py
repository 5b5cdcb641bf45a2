"""rdmans check on fake trees, for what one Soft-RoCE device cannot show: several adapters, sidecars and jobs."""

import json

import pytest
from support.metrics import checked_metrics
from support.roce import Port, equip
from support.tools import ROOT, run, run_json
from support.workloads import Host, cgroup_v1

RAILS = ["mlx5_0", "mlx5_1"]


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path)
    host.ports = [Port(host, number) for number in range(3)]
    return host


def trainer(host, nodes=RAILS, **options):
    return equip(host, host.pod_container("ml", "train-0", "main"), nodes, **options)


def check(host, *words, target="pod:train-0"):
    result = run("rdmans", "check", target, "--sysroot", host, "-J", *words, exit=(0, 1))
    report = json.loads(result.stdout)
    assert result.returncode == any(finding["severity"] != "info" for finding in report["findings"])
    return report


def verdicts(host, *words, **options):
    return [f'{each["severity"]} {each["rule"]} {each["ends"][0]["device"] or ""}'.strip()
            for each in check(host, *words, **options)["findings"]]


def test_a_pod_that_was_given_some_of_the_devices_passes(host):
    pid = trainer(host, env={"NCCL_IB_GID_INDEX": 3, "NCCL_IB_HCA": "mlx5"})
    host.ports[2].set_gids({})
    report = check(host)
    assert report["findings"] == [] and report["workloads"] == [{
        "owner": "ml/train-0/main", "pid": pid, "command": "python", "sees_all_cgroups": True,
        "usable_ports": ["mlx5_0/1", "mlx5_1/1"]}]
    assert verdicts(host, "--expect-ports", 2) == []
    assert verdicts(host, "--expect-ports", 3) == ["critical too_few_usable_ports"]


def test_a_sidecar_needs_nothing(host):
    trainer(host)
    equip(host, host.pod_container("ml", "train-0", "proxy"), memlock=(65536, 65536))
    assert verdicts(host) == ["info no_device_node"]
    assert verdicts(host, target="ml/train-0/proxy") == ["critical no_device_node", "critical low_memlock"]
    text = run("rdmans", "check", "ml/train-0/proxy", "--sysroot", host, exit=1).stdout
    assert "--device" in text and "IPC_LOCK" in text and max(map(len, text.splitlines())) <= 80
    metrics = checked_metrics(run("rdmans", "check", "pod:train-0", "--sysroot", host, "--format", "prometheus").stdout)
    assert metrics.value("rdma_owner_check_usable_ports", owner="ml/train-0/main") == 2


def test_a_container_that_is_set_up_for_nccl_is_no_sidecar(host):
    trainer(host, nodes=(), env={"NCCL_IB_HCA": "mlx5"})
    equip(host, host.pod_container("ml", "train-0", "agent"), RAILS)
    assert verdicts(host) == ["critical no_device_node"]


SHIFTED = {0: ("fe80::2", 1), 1: ("fe80::2", 2), 4: ("192.0.2.2", 1), 5: ("192.0.2.2", 2)}
NO_ADDRESS = {0: ("fe80::2", 1), 1: ("fe80::2", 2)}
IPV6 = {**NO_ADDRESS, 2: ("2001:db8::2", 1), 3: ("2001:db8::2", 2)}
NCCL = {"NCCL_DEBUG": "WARN"}


@pytest.mark.parametrize("table, env, expected", [
    (SHIFTED, NCCL, []),
    (SHIFTED, {"NCCL_IB_GID_INDEX": 3}, ["critical wrong_gid_index mlx5_1"]),
    (SHIFTED, {"NCCL_IB_GID_INDEX": 3, "NCCL_IB_HCA": "^=mlx5_1"}, []),
    (SHIFTED, {"NCCL_IB_GID_INDEX": 1}, ["warning wrong_gid_index mlx5_0", "warning wrong_gid_index mlx5_1"]),
    (SHIFTED, {"NCCL_IB_HCA": "=mlx5_2:1,mlx5"}, ["critical no_device"]),
    (NO_ADDRESS, NCCL, ["warning no_gid mlx5_1"]),
    (NO_ADDRESS, {}, ["info no_gid mlx5_1"]),
    (NO_ADDRESS, {"NCCL_VERSION": "2.21.5", "NV_LIBNCCL": 1}, ["info no_gid mlx5_1"]),
    (SHIFTED, {"NCCL_IB_DISABLE": 1}, ["warning nccl_disabled"]),
    (SHIFTED, {"NCCL_IB_DISABLE": 0}, []),
    ({}, {"NCCL_IB_HCA": "mlx5_1"}, ["critical no_gid mlx5_1"]),
    (IPV6, NCCL, ["warning no_gid mlx5_1"]),
    (IPV6, {"NCCL_IB_GID_INDEX": 3}, []),
    (IPV6, {}, [])])
def test_gids_of_the_second_rail(host, table, env, expected):
    host.ports[1].set_gids(table)
    trainer(host, env=env)
    assert verdicts(host) == expected


def test_a_device_that_it_is_kept_off_needs_no_gid(host):
    host.ports[1].set_gids({})
    equip(host, host.process("/slurmstepd.scope/job_7/step_0"), RAILS, env=NCCL)
    host.write({f"sys/fs/cgroup/slurmstepd.scope/rdma.{name}": "mlx5_1 hca_handle=0" for name in ("current", "max")})
    assert verdicts(host, target="job:7") == ["info cgroup_full mlx5_1"]


def test_only_roce_needs_an_address(host):
    host.add_mlx5("mlx5_3")
    host.add_efa("efa_0")
    host.ports[2].set_gids({0: ("3cfd:fe01:203::", 1)}).device.write({"node_type": "4: RNIC"})
    trainer(host, ["mlx5_2", "mlx5_3", "efa_0"], env={"NCCL_IB_GID_INDEX": 3})
    assert verdicts(host, "--expect-ports", 3) == []


def test_ports_that_are_down(host):
    trainer(host)
    host.ports[0].set_gids({}).device.take_down()
    assert verdicts(host) == []
    assert verdicts(host, "--exclude", "mlx5_1") == ["critical no_active_port"]


def test_in_exclusive_mode_a_namespace_may_have_no_device(tmp_path):
    host = Host(tmp_path, mode="exclusive")
    Port(host, 0)
    pid = equip(host, host.pod_container("ml", "train-0", "main", netns=host.new_netns()), ["mlx5_0"])
    assert "cannot see the devices" in run("rdmans", "check", "pod:train-0", "--sysroot", host, exit=4).stderr
    host.view(pid)
    [finding] = check(host)["findings"]
    assert finding["rule"] == "no_device" and "RDMA CNI" in finding["advice"]


GIB = 2 ** 30


@pytest.mark.parametrize("limit, status, user_namespace, expected", [
    (8 * 2 ** 20, "", None, ["warning low_memlock"]), (GIB, "VmPin:\t 900000 kB", None, []),
    (GIB, "VmPin:\t 1048000 kB", None, ["critical low_memlock"]),
    (65536, "CapEff:\t0000000000004000", 4026531837, []),
    (65536, "CapEff:\t000001ffffffffff", 4026532999, ["critical low_memlock"]),
    (65536, "CapEff:\t0000000000000000\nCapBnd:\t0000000000004000", 4026531837, ["critical low_memlock"])])
def test_locked_memory(host, limit, status, user_namespace, expected):
    pid = trainer(host, memlock=(limit, limit), status=status)
    if user_namespace:
        (host.root / f"proc/{pid}/ns/user").symlink_to(f"user:[{user_namespace}]")
    assert verdicts(host) == expected
    if expected == ["warning low_memlock"]:
        assert verdicts(host, "--expect-memlock", 8) == []


@pytest.mark.parametrize("version", [1, 2])
def test_a_job_goes_by_its_task_and_by_every_cgroup_above_that(host, version):
    job = "/slurm/uid_1000/job_42" if version == 1 else "/system.slice/slurmstepd.scope/job_42"
    top = "sys/fs/cgroup/rdma" if version == 1 else "sys/fs/cgroup"

    def process(step, **options):
        return host.process(cgroup_v1(f"{job}/{step}") if version == 1 else f"{job}/{step}", **options)

    def set_use(current, limit):
        host.write({f"{top}{job}/rdma.current": f"mlx5_0 {current} ", f"{top}{job}/rdma.max": f"mlx5_0 {limit} "})

    task = equip(host, process("step_0/user/task_0"), ["mlx5_0"], env=NCCL)
    equip(host, process("step_extern/user/task_special", command="sleep"), memlock=(65536, 65536))
    equip(host, process("step_0/slurm", command="slurmstepd"), env=NCCL)
    set_use("hca_handle=1 hca_object=96", "hca_handle=2 hca_object=100")
    assert verdicts(host, target="job:42") == [] and check(host, target="job:42")["workloads"][0]["pid"] == task
    set_use("hca_handle=2 hca_object=96", "hca_handle=2 hca_object=max")
    assert verdicts(host, target="job:42") == ["critical cgroup_full mlx5_0"]
    equip(host, process("step_0/user/task_1", uses=["mlx5_0"]), ["mlx5_0"])
    assert verdicts(host, target="job:42") == ["info cgroup_full mlx5_0"]
    assert verdicts(host, target=f"pid:{task}") == ["critical cgroup_full mlx5_0"]


def test_what_cannot_be_checked_is_refused(host):
    host.new_netns("empty")
    assert "no running process" in run("rdmans", "check", "netns:empty", "--sysroot", host, exit=2).stderr
    assert "name a TARGET" in run("rdmans", "check", "--sysroot", host, exit=2).stderr


def test_every_rule_of_the_manual_is_explained():
    table = (ROOT / "docs/rules.md").read_text().partition("## Workload rules")[2].partition("\n## ")[0]
    rows = [line.split("`")[1:4:2] for line in table.splitlines() if line.startswith("| `")]
    assert len(rows) == 15
    for rule, kind in rows:
        assert [each["kind"] for each in run_json("rdmastat", "explain", rule)["rules"]] == [kind]
