"""rdmans on fake trees: the runtimes and devices that cannot run in the guest."""

import os
import random
import shutil

import pytest
from support.metrics import assert_served_whole, checked_metrics, checked_openmetrics
from support.syscalls import traced
from support.sysfs import in_groups, link
from support.tools import BIN, run, run_json
from support.workloads import Host, cgroup_v1, container_id, kubelet_labels

ID = container_id("web")
POD = "kubepods-burstable-pod0f3c.slice"


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path / "host")
    host.adapter = host.add_mlx5("mlx5_0", netdev="ib0").set_counters(port_xmit_data=1000)
    return host


def rdmans(host, *words, **options):
    return run("rdmans", "--sysroot", host, *words, **options)


def owners(host, *words, **options):
    return run_json("rdmans", "--sysroot", host, *words, **options)["owners"]


def identity(owner):
    return " ".join(str(owner[key]) for key in ("kind", "runtime", "name", "namespace", "pod", "job") if owner[key])


def devices(host, *words):
    """{owner's name: {device: (scope, netdevs)}}."""
    return {owner["name"]: {device["device"]: (device["scope"], device["netdevs"]) for device in owner["devices"]}
            for owner in owners(host, *words)}


def docker(host):
    host.docker(ID, "web")


def containerd(host):
    host.containerd(ID, "ml", "train-0", "main")


def crio(host):
    host.crio(ID, "ml", "train-0", "main")


def moved_docker(host):
    host.write({"etc/docker/daemon.json": b'\xef\xbb\xbf{\r\n  "data-root": "/raid/docker"\r\n}\r\n'})
    host.docker(ID, "web", root="raid/docker")


def rootless_podman(host):
    host.write({"etc/passwd": "root:x:0:0:root:/root:/bin/sh\nann:x:1000:1000::/home/ann:/bin/sh"})
    host.podman(ID, "web", root="home/ann/.local/share/containers/storage")


def writes(path, value):
    return lambda host: host.write_json(path, value)


def nothing(host):
    pass


@pytest.mark.parametrize("cgroup, state, expected", [
    (f"/docker/{ID}", docker, "container docker web"),
    (f"/system.slice/docker-{ID}.scope", docker, "container docker web"),
    (cgroup_v1(f"/docker/{ID}"), moved_docker, "container docker web"),
    (f"/docker/{ID}/kubepods/{container_id('inner')}", docker, "container docker web"),
    (f"/system.slice/docker-{ID}.scope", nothing, f"container docker {ID}"),
    (f"/kubepods/pod0f3c/{ID}", lambda host: host.docker(ID, "k8s_main", kubelet_labels("ml", "train-0", "main")),
     "container docker main ml train-0"),
    (f"/kubepods.slice/{POD}/cri-containerd-{ID}.scope", containerd, "container containerd main ml train-0"),
    (cgroup_v1(f"/kubepods/burstable/pod0f3c/{ID}"), containerd, "container containerd main ml train-0"),
    (f"/system.slice/containerd.service/{POD}:cri-containerd:{ID}", containerd, "container containerd main ml train-0"),
    (f"/kubepods/pod0f3c/{ID}", lambda host: host.containerd(ID, "ml", "train-0", "main", "run/k3s/containerd"),
     "container containerd main ml train-0"),
    (f"/kubepods.slice/{POD}/crio-{ID}.scope/container", crio, "container cri-o main ml train-0"),
    (cgroup_v1(f"/kubepods/pod0f3c/crio-{ID}"), crio, "container cri-o main ml train-0"),
    (f"/kubepods.slice/{POD}/crio-conmon-{ID}.scope", crio, "host host"),
    (f"/kubepods/pod0f3c/{ID}", writes(f"var/log/containers/train-0_ml_main-{ID}.log", ""), "container main ml train-0"),
    (f"/machine.slice/libpod-{ID}.scope/container", lambda host: host.podman(ID, "web"), "container podman web"),
    (f"/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-{ID}.scope", rootless_podman, "container podman web"),
    ("/one/inner", writes("run/runc/one/state.json", {"cgroup_paths": {"": "/sys/fs/cgroup/one"}}), "container runc one"),
    (cgroup_v1("/user.slice/one", ["memory"]),
     writes("run/runc/one/state.json", {"cgroup_paths": {"memory": "/sys/fs/cgroup/memory/user.slice/one"}}),
     "container runc one"),
    ("/two", writes("run/user/1000/crun/two/status", {"cgroup-path": "/two"}), "container crun two"),
    ("/twofold", writes("run/crun/two/status", {"cgroup-path": "/two"}), "host host"),
    ("/system.slice/slurmstepd.scope/job_42/step_0/user/task_0", nothing, "job slurm 42 42"),
    ("/system.slice/gpu01_slurmstepd.scope/sEKNKTV3WPV500/step_batch/user/task_0", nothing,
     "job slurm sEKNKTV3WPV500 sEKNKTV3WPV500"),
    (cgroup_v1("/slurm/uid_1000/job_42/step_0", ["freezer"], "/system.slice/slurmd.service"), nothing, "job slurm 42 42"),
    (f"/system.slice/slurmstepd.scope/job_42/step_0/user/libpod-{ID}", nothing, f"container podman {ID} 42"),
    ("/system.slice/slurmstepd.scope/system", nothing, "host host"),
    ("/user.slice/job_42", nothing, "host host"),
    ("nonsense", nothing, "host host"),
], ids=lambda value: value.replace(ID, "ID")[:60] if isinstance(value, str) else "")
def test_each_runtime_is_recognised(host, cgroup, state, expected):
    state(host)
    pid = host.process(cgroup, uses=["mlx5_0"])
    [owner] = [owner for owner in owners(host) if pid in owner["pids"]]
    assert identity(owner) == expected
    [process] = run_json("rdmans", "ps", "--sysroot", host)["processes"]
    assert (identity(process), process["pid"], process["uid"], process["qps"]) == (expected, pid, 1000, None)


def test_targets(host):
    for id, name in (("ab1" + ID[3:], "web"), ("ab2" + ID[3:], "ab")):
        host.docker(id, name)
        web = host.process(f"/docker/{id}")
    netns = host.new_netns("cni-1")
    for namespace, name in (("ml", None), ("ml", "main"), ("ml", "log"), ("dev", "main")):
        host.pod_container(namespace, "train-0", name, netns=netns if namespace == "ml" else host.new_netns())
    host.process("/system.slice/slurmstepd.scope/job_42/step_0")
    host.new_netns("empty")
    for target, names in {"web": ["web"], "AB1": ["web"], "ab": ["ab"], f"pid:{web}": ["ab"], "pid:1": ["host"],
                          "host": ["host"], "pod:ml/train-0": ["log", "main"], "ml/train-0/main": ["main"],
                          "netns:cni-1": ["log", "main"], "netns:empty": ["empty"], "job:42": ["42"]}.items():
        assert [owner["name"] for owner in owners(host, "show", target)] == names, target
    for target, message in {"a": f"ab1{ID[3:12]} (web)", "main": "(dev/train-0/main), ", "webb": "did you mean 'web'?",
                            "pod:train-0": "could mean pod:dev/train-0, pod:ml/train-0", "job:4": "no job '4'",
                            "pid:x": "not a process id", "pid:999": "no pid", "vm:1": "job:ID", "pod:": "names nothing"}.items():
        assert message in rdmans(host, "show", target, exit=2).stderr, target


def test_shared_mode_finds_devices_by_netdev(host):
    ethernet = host.add_mlx5("mlx5_1", link_layer="Ethernet", netdev="eth0")
    vf = host.add_mlx5("mlx5_2", link_layer="Ethernet", vf_of=ethernet)
    host.write({"sys/class/net/eth0/ifindex": 2, "sys/class/net/eth0.7/ifindex": 9, "sys/class/net/eth0.7/lower_eth0": ""})
    ethernet.write_port({"gid_attrs/ndevs/2": "net1"})
    views = {name: host.view(host.pod_container("ml", name, name, netns=host.new_netns()), [host.adapter, ethernet, vf])
             for name in ("ipoib", "sriov", "macvlan", "veth", "coincidence")}
    views["ipoib"].write({"sys/class/net/net1/address": in_groups(0x1234 << 128 | host.adapter.guid + 1, 40, 2)})
    link(views["sriov"].root / "sys/class/net/net1/device", vf.pci)
    views["macvlan"].write({"sys/class/net/net1/iflink": 9})
    views["veth"].write({"sys/class/net/net1/iflink": 15})
    views["coincidence"].write({"sys/class/net/dummy0/iflink": 2})
    assert devices(host) == {
        "ipoib": {"mlx5_0": ("shared", ["net1"])}, "sriov": {"mlx5_2": ("shared", ["net1"])},
        "macvlan": {"mlx5_1": ("shared", ["net1"])},
        "host": {"mlx5_0": ("shared", ["ib0"]), "mlx5_1": ("shared", ["eth0", "eth0.7"]), "mlx5_2": ("shared", [])}}


def test_a_shared_devices_traffic_is_shown_as_such_and_never_exported(host):
    host.pod_container("ml", "train-0", "main", uses=["mlx5_0"])
    [port] = owners(host, "show", "main")[0]["devices"][0]["ports"]
    assert port == run_json("rdmastat", "--sysroot", host)["ports"][0] and port["tx_bytes"] == 4000
    assert "Shared ports" in rdmans(host, "show", "main").stdout
    for words in (["list"], ["show", "main"]):
        metrics = checked_metrics(rdmans(host, *words, "--format", "prometheus").stdout)
        assert not [name for name in metrics.names if "_port_" in name]
        assert [s.labels["scope"] for s in metrics.samples if s.labels.get("pod") == "train-0"] == ["shared"]


@pytest.fixture
def exclusive(tmp_path):
    """Pods in exclusive mode: one with a VF, one whose two containers share a VF, and one with none."""
    host = Host(tmp_path / "host", "exclusive")
    adapter = host.add_mlx5("mlx5_0")
    host.process("/system.slice/slurmstepd.scope/job_42/step_0", uses=["mlx5_0"])
    for pod, device, containers in (("solo", "mlx5_1", ["main"]), ("pair", "mlx5_2", ["a", "b"]), ("none", None, ["idle"])):
        netns = host.new_netns()
        view = host.view(host.pod_container("ml", pod, None, netns=netns))
        if device:
            view.add_mlx5(device, netdev="net1", vf_of=adapter).set_counters(port_xmit_data=250, symbol_error=3)
        for name in containers:
            host.pod_container("ml", pod, name, netns=netns, uses=[device] if name in ("main", "a") else [])
    return host


def test_exclusive_only_where_the_device_is_one_owners_alone(exclusive):
    assert devices(exclusive) == {
        "main": {"mlx5_1": ("exclusive", ["net1"])}, "a": {"mlx5_2": ("shared", ["net1"])},
        "b": {"mlx5_2": ("shared", ["net1"])}, "42": {"mlx5_0": ("shared", [])}, "host": {"mlx5_0": ("shared", [])}}
    assert devices(exclusive, "show", "pod:none") == {"idle": {}}
    assert owners(exclusive, "show", "pod:solo")[0]["devices"][0]["ports"][0]["tx_bytes"] == 1000
    metrics = checked_metrics(rdmans(exclusive, "--format", "prometheus").stdout)
    [sent] = metrics.find("rdma_owner_port_transmit_bytes_total")
    assert sent.value == 1000 and {"container": "main", "pod": "solo", "namespace": "ml"}.items() <= sent.labels.items()
    assert metrics.value("rdma_owner_device_info", job=42, device="mlx5_0") == 1
    # A process elsewhere that opened the device before it was moved still has it.
    exclusive.process("/user.slice", uses=["mlx5_1"])
    assert devices(exclusive)["main"]["mlx5_1"][0] == "shared"


def test_a_view_that_leads_out_of_the_sysroot_is_not_taken(exclusive):
    shutil.rmtree(exclusive.root / "proc/3/root")
    (exclusive.root / "proc/3/root").symlink_to("/")
    result, opened = traced("rdmans", "--sysroot", exclusive, exit=4)
    assert "no proc/PID/root/sys for 1 network namespace" in result.stderr
    assert not [path for path in opened if path.startswith(("/sys", "/proc", "/run", "/var"))]


def test_each_namespace_is_looked_into_once_and_show_looks_only_into_its_own(exclusive):
    def views(*words):
        return [path for path in traced("rdmans", "--sysroot", exclusive, *words)[1] if path.endswith("root/sys")]
    assert len(views("--format", "prometheus")) == len(set(views())) == 3 and len(views("show", "main")) == 1


@pytest.mark.parametrize("version", [1, 2])
def test_cgroup_use_with_the_tightest_limits(host, version):
    path = f"/kubepods/pod0f3c/{ID}"
    host.process(cgroup_v1(path) if version == 1 else f"{path}/inner", uses=["mlx5_0"])
    own = f"sys/fs/cgroup{'/rdma' if version == 1 else ''}{path}"
    host.write({f"{own}/rdma.current": "mlx5_0 hca_handle=1 hca_object=4 \nmlx5_1 hca_handle=0 hca_object=0 ",
                f"{own}/rdma.max": "mlx5_0 hca_handle=max hca_object=500 \nmlx5_1 hca_handle=max hca_object=max ",
                f"{own}/../rdma.max": "mlx5_0 hca_handle=max hca_object=100 "})
    assert owners(host, "show", ID[:6])[0]["cgroup"] == [
        {"device": "mlx5_0", "handles": 1, "handle_limit": None, "objects": 4, "object_limit": 100}]
    metrics = checked_metrics(rdmans(host, "show", ID[:6], "--format", "prometheus").stdout)
    assert metrics.value("rdma_owner_show_cgroup_object_limit", container=ID[:12]) == 100


def spoil_with_fifo(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize("spoil, message", [
    (lambda path: path.write_text('{"Name":\n"/web'), "config.v2.json:2: bad JSON"),
    (lambda path: os.truncate(path, 2**31), "larger than the limit of 16 MiB"),
    (spoil_with_fifo, "timed out"),
])
def test_a_bad_state_file_costs_only_a_name(host, spoil, message):
    docker(host)
    host.process(f"/docker/{ID}", uses=["mlx5_0"])
    host.pod_container("ml", "train-0", "main", uses=["mlx5_0"])
    spoil(host.root / f"var/lib/docker/containers/{ID}/config.v2.json")
    result = run("bash", "-c", 'ulimit -v 262144; exec "$@"', "-", BIN / "rdmans", "--sysroot", host, "-t", 1000,
                 "-no", "name", exit=4)
    assert message in result.stderr and sorted(result.stdout.split()) == sorted([ID, "main", "host"])


def test_whatever_vanishes_mid_scan_is_no_problem(host):
    generator = random.Random(5)
    for n in range(30):
        host.view(host.pod_container("ml", f"pod-{n}", "main", netns=host.new_netns(), uses=["mlx5_0"]), [host.adapter])
    parts = [path for top in ("proc", "run") for path in sorted((host.root / top).rglob("*"))
             if "proc/1/" not in f"{path}/" and "sys" not in path.parts[-3:] and len(path.relative_to(host.root).parts) > 2]
    for path in generator.sample(parts, 60):
        if os.path.lexists(path):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    expected = {int(path.parts[-3]) for path in host.root.glob("proc/*/fd/*")
                if path.name == "3" and (path.parents[1] / "cgroup").exists()}
    assert 5 < len(expected) < 30
    assert {process["pid"] for process in run_json("rdmans", "ps", "--sysroot", host)["processes"]} == expected
    assert {pid for owner in owners(host) for device in owner["devices"] for pid in device["pids"]} == expected


def test_every_format_of_every_command(exclusive, tmp_path):
    exclusive.docker(ID, '=cmd("\x1b[2J\\')
    exclusive.process(f"/docker/{ID}", uses=["mlx5_0"], command="\x1b]0;x")
    (tmp_path / "text").mkdir()
    run("rdmastat", "--sysroot", exclusive, "--format", "prometheus", "--output", tmp_path / "text/rdmastat.prom")
    for words in (["list"], ["ps"], ["show", "main"]):
        table = rdmans(exclusive, *words).stdout
        assert "\x1b" not in table and max(map(len, table.splitlines())) <= 80
        assert ",=" not in rdmans(exclusive, *words, "--format", "csv").stdout
        checked_openmetrics(rdmans(exclusive, *words, "--format", "openmetrics").stdout)
        rdmans(exclusive, *words, "--format", "prometheus", "--output", tmp_path / f"text/{words[0]}.prom")
        checked_metrics((tmp_path / f"text/{words[0]}.prom").read_text())
    assert_served_whole(tmp_path / "text")


def test_no_rdma_at_all(tmp_path):
    result = rdmans(tmp_path, "-J")
    assert '"netns_mode": "shared", "owners": []' in result.stdout and result.stderr == ""
    assert rdmans(tmp_path, "ps").stdout == "" and "libib" not in run("ldd", BIN / "rdmans").stdout
