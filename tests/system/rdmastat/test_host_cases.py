"""Hosts in the shape of public reports, faulty and healthy, each with a near miss."""

import os
import shutil
import subprocess

import pytest
from support.optics import cmis_module, qsfp_module
from support.roce import Port, stack
from support.sysfs import Sysfs, link, write_files
from support.tools import ROOT, run, run_json

SWITCH = "sys/bus/pci/devices"
LIBRARIES = "proc/70/root/usr/lib/x86_64-linux-gnu"
HEALTHY = """ok-azure-vfs ok-efa-with-ib-disabled ok-gb300-data-direct ok-mi300-broadcom ok-mi355-pollara ok-p5-efa
    ok-p6-root ok-p6-user-down ok-spectrum-x-planes separate-subnets mtu-between-hosts/larch03
    names-between-hosts/larch03""".split()


@pytest.fixture
def case(tmp_path):
    def unpack(name, files=None):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
        subprocess.run(["tar", "xzf", ROOT / "tests/cases/hosts.tar.gz", "-C", tmp_path, "--wildcards", f"*{name}"],
                       check=True)
        write_files(tmp_path / name, files or {})
        return tmp_path / name
    return unpack


def serious(*command):
    """{rule: evidence} of what is above info."""
    findings = run_json(*command, exit=(0, 1))["findings"]
    return {each["rule"]: each["evidence"] for each in findings if each["severity"] != "info"}


def stat(root, *options):
    return serious("rdmastat", "check", "--sysroot", root, *options)


def ns(root):
    return serious("rdmans", "check", "job:7", "--sysroot", root)


def environ(**variables):
    return {"proc/70/environ": "".join(f"{name}={value}\0" for name, value in variables.items()).encode()}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_but_odd_hosts_are_quiet(case, name):
    root = case(name)
    assert stat(root) == {} and run("rdmastat", "gate", "--sysroot", root).stdout == "Fit for a job.\n"
    # Whether NCCL takes Azure's Ethernet function is not known.
    assert set(ns(root)) == ({"no_gid"} if name == "ok-azure-vfs" else set())


@pytest.mark.parametrize("name, rules, said", [
    ("rail-without-address", ["no_address"], "unlike 3 identical ports"),
    ("acs-on", ["acs_redirect", "iommu_translates"], "bridges 0000:22:00.0, 0000:22:01.0"),
    ("rails-in-one-subnet", ["shared_subnet"], "10.40.0.0/24"),
    ("pcie-errors/after", ["pcie_errors"], "1 fatal"),
])
def test_a_fault_is_found_and_a_capture_holds_it(case, tmp_path, name, rules, said):
    found = stat(case(name))
    assert list(found) == rules and said in found[rules[0]]
    run("rdmastat", "capture", tmp_path / "capture", "--sysroot", tmp_path / name)
    assert stat(tmp_path / "capture") == found


def acs(control):
    config = bytes(0x100) + b"\x01\x00\x81\x14" + bytes(0x44) + b"\x0d\x00\x01\x00\x5f\x00" + bytes([control, 0])
    return {f"{SWITCH}/0000:22:0{number}.0/config": config.ljust(4096, b"\0") for number in (0, 1)}


PASSTHROUGH = {"sys/kernel/iommu_groups/9/type": "identity"}
NO_PEERMEM = {**PASSTHROUGH, **acs(0), "sys/module/nvidia_peermem": None}
OPEN_DRIVER = {"proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.1"}


@pytest.mark.parametrize("files, rules", [
    ({"proc/cpuinfo": "flags\t: fpu hypervisor avx"}, []),
    ({"sys/class/dmi/id/sys_vendor": "QEMU"}, []),
    ({**PASSTHROUGH, **acs(0x1d)}, ["acs_redirect"]),
    ({**PASSTHROUGH, **acs(0x01)}, []),
    ({**PASSTHROUGH, **{name: bytes(64) for name in acs(0)}}, []),
    (acs(0), ["iommu_translates"]),
    (NO_PEERMEM, ["no_gpudirect"]),
    ({**NO_PEERMEM, **OPEN_DRIVER, "proc/sys/kernel/osrelease": "6.8.0"}, []),
    ({**NO_PEERMEM, **OPEN_DRIVER, "proc/sys/kernel/osrelease": "5.4.0-1"}, ["no_gpudirect"]),
    ({**NO_PEERMEM, "proc/driver": None}, []),
])
def test_the_way_to_a_gpu(case, files, rules):
    root = case("acs-on", files)
    assert list(stat(root)) == rules
    run("rdmastat", "gate", "--sysroot", root)


def test_only_a_check_that_sees_the_bridges_ends_their_fault(case, tmp_path):
    root, state = case("acs-on", PASSTHROUGH), ["--state", tmp_path / "state"]
    assert list(stat(root, *state)) == ["acs_redirect"]
    write_files(root, {name: bytes(64) for name in acs(0)})
    assert list(stat(root, *state)) == ["acs_redirect"]
    write_files(root, acs(0))
    assert stat(root, *state) == {}


@pytest.mark.parametrize("setting", ["all/arp_ignore", "all/arp_filter"])
def test_one_subnet_alone_is_no_fault(case, setting):
    assert stat(case("rails-in-one-subnet", {f"proc/sys/net/ipv4/conf/{setting}": 1})) == {}


@pytest.mark.parametrize("name, expected", [("pcie-errors", [("critical", "physical", "pcie_errors", "mlx5_1")]),
                                            ("lossy-priority", [("warning", "config", "lossy_priority", "mlx5_0"),
                                                                ("warning", "config", "lossy_priority", "mlx5_1")])])
def test_what_changed_between_two_checks(case, tmp_path, name, expected):
    root, state = case(name), ["--state", tmp_path / "state"]
    assert stat(root / "before", *state) == {}
    findings = run_json("rdmastat", "check", "--sysroot", root / "after", *state, exit=1)["findings"]
    assert [(each["severity"], each["kind"], each["rule"], each["ends"][0]["device"]) for each in findings
            if each["severity"] != "info" or each["kind"] == "physical"] == expected


def test_tcp_on_a_priority_without_pfc_is_no_fault(tmp_path):
    host, state = Sysfs(tmp_path / "host"), ["--state", tmp_path / "state"]
    port = Port(host, 0).add(**{f"{way}_prio{priority}_bytes": 0 for way in ("rx", "tx") for priority in (0, 3)})
    stat(host, *state)
    port.add(tx_prio0_bytes=10**12, tx_prio3_bytes=10**10, rx_prio0_discards=50)
    port.device.set_counters(port_xmit_data=10**10 // 4)
    assert run_json("rdmastat", "check", "--sysroot", host, *state)["findings"] == []


def test_nvlink_functions_do_not_stand_in_for_efa(case):
    assert "found 6" in stat(case("p6-two-efas-missing"), "--expect-ports", 8)["too_few_ports"]


def test_a_port_that_is_named_is_no_front_end(case):
    root = case("names-between-hosts/larch03")
    assert stat(root, "--expect-rate", 400) == {}
    assert list(stat(root, "--expect-rate", 400, "mlx5_0", "mlx5_1")) == ["slow_port"]


def test_a_broadcom_front_end_is_told_by_its_subsystem(case):
    assert stat(case("ok-mi300-broadcom"), "--expect-rate", 400, "--expect-ports", 4) == {}


def test_the_rate_of_a_bond_is_that_of_all_its_members(tmp_path):
    host = Sysfs(tmp_path)
    host.add_mlx5("mlx5_bond_0", link_layer="Ethernet", netdev="eth0", rate="200 Gb/sec (4X HDR)")
    stack(host, "bond0", ["eth0"])
    link((tmp_path / "sys/class/net/eth0").resolve() / "master", tmp_path / "sys/devices/virtual/net/bond0")
    host.write({"sys/class/net/eth0/bonding_slave/mii_status": "up", "sys/class/net/eth0/speed": 200000,
                "sys/class/net/bond0/speed": 400000})
    assert list(stat(host, "--expect-rate", 400)) == []
    host.write({"sys/class/net/bond0/speed": 200000})
    assert list(stat(host, "--expect-rate", 400)) == ["slow_port"]


def test_ionic_on_an_old_kernel_has_the_rate_of_its_interface(case):
    root = case("ok-mi355-pollara", {"sys/class/infiniband/ionic_0/ports/1/rate": "100 Gb/sec (4X EDR)"})
    assert stat(root, "--expect-rate", 400) == {}


@pytest.mark.parametrize("module", [cmis_module, qsfp_module])
@pytest.mark.parametrize("readings, expected", [
    ({"rx": (-1, -8.9, 3.9, -40), "celsius": 75}, {}),
    ({"rx": (-1, -12, -1, -1)}, {"weak_light": "The module of eth0 receives -12 dBm on lane 2 (its limit is -9)."}),
    ({"rx": (5, -1, -1, -1)}, {"strong_light": "The module of eth0 receives 5 dBm on lane 1 (its limit is 4)."}),
    ({"celsius": 81}, {"hot_module": "The module of eth0 is at 81 C (its limit is 75)."}),
    ({"rx": (-12,) * 4, "celsius": 81, "technology": 0x0a}, {}),
])
def test_light_and_heat(tmp_path, module, readings, expected):
    host = Sysfs(tmp_path)
    Port(host, 0).write(module(**readings))
    assert stat(host) == expected


@pytest.mark.parametrize("name, rule, said, cure", [
    ("limited-pkey", "limited_pkey", "that at index 1 does", environ(NCCL_IB_PKEY=1)),
    ("mixed-link-layers", "mixed_link_layers", "Ethernet port mlx5_10/1", environ(NCCL_IB_HCA="=mlx5_0,mlx5_1")),
    ("nccl-net-socket", "nccl_disabled", "will not use RDMA", environ(NCCL_NET="IB")),
    ("no-libibverbs", "no_verbs_library", "will not use RDMA", {f"{LIBRARIES}/libc.so.6": None}),
    ("no-libibverbs", "no_verbs_library", "will not use RDMA",
     {**environ(LD_LIBRARY_PATH="/opt/x:/opt/verbs"), "proc/70/root/opt/verbs/libibverbs.so.1": b"",
      "proc/70/root/opt/verbs/libibverbs/libmlx5-rdmav34.so": b""}),
    ("provider-abi", "unfit_provider", "ABI 6", {"sys/class/infiniband_verbs/uverbs0/abi_version": 1}),
    ("provider-abi", "unfit_provider", "ABI 6", {"proc/70/root/usr/local/lib/libbnxt_re-rdmav34.so": b""}),
])
def test_why_a_job_would_not_use_rdma(case, name, rule, said, cure):
    found = ns(case(name))
    assert list(found) == [rule] and said in found[rule]
    assert ns(case(name, cure)) == {}


def test_a_library_without_the_adapters_provider(case):
    root = case("no-libibverbs", {f"{LIBRARIES}/libibverbs.so.1": b""})
    assert "no provider for mlx5" in ns(root)["no_verbs_library"]
    assert "mlx5_0/1" not in run("rdmans", "check", "job:7", "--sysroot", root, exit=1).stdout


def test_nccl_conf_fills_in_what_the_environment_leaves_open(case):
    root = case("nccl-net-socket", environ(HOME="/home/a"))
    write_files(root, {"proc/70/root/etc/nccl.conf": "# NCCL_NET=IB\r\nNCCL_NET=Socket"})
    assert "NCCL_NET in /etc/nccl.conf is 'Socket'" in ns(root)["nccl_disabled"]
    write_files(root, {"proc/70/root/home/a/.nccl.conf": "NCCL_NET=IB"})
    assert ns(root) == {}
    write_files(root, {**environ(HOME="/home/a", NCCL_CONF_FILE="/a.conf"), "proc/70/root/a.conf": "NCCL_IB_HCA=ib"})
    assert "NCCL_IB_HCA in /a.conf" in ns(root)["no_device"]
    write_files(root, environ(NCCL_NET="IB", NCCL_CONF_FILE="/pipe"))
    os.mkfifo(root / "proc/70/root/pipe")
    assert ns(root) == {}


def test_efa_ignores_the_settings_of_verbs_but_not_the_choice_of_tcp(case):
    assert ns(case("ok-p5-efa", environ(NCCL_IB_HCA="mlx5", NCCL_IB_GID_INDEX=3, NCCL_IB_DISABLE=1))) == {}
    for network in ("Socket", "IB"):
        assert list(ns(case("ok-p5-efa", environ(NCCL_NET=network)))) == ["nccl_disabled"]


def test_every_completion_status_of_libibverbs_is_explained():
    header = open("/usr/include/infiniband/verbs.h").read().split("enum ibv_wc_status {")[1].split("}")[0]
    names = [word.strip() for word in header.split(",") if word.strip()]
    assert len(names) > 20
    for number, name in enumerate(names):
        (status,) = run_json("rdmastat", "explain", number)["statuses"]
        assert status["name"] == name and run_json("rdmastat", "explain", name.lower())["statuses"] == [status]
    assert "witness" in run("rdmastat", "explain", "RETRY_EXC_ERR").stdout
    assert "no completion status 99" in run("rdmastat", "explain", 99, exit=2).stderr
