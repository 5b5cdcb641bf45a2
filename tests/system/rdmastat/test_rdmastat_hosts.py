"""rdmastat on the hosts that people really have. Beside each one that must pass is one that must not."""

import json
import shutil

import pytest
from support.servers import HDR, MANAGEMENT_RATE, Server, pcie
from support.syscalls import traced
from support.sysfs import link, write_files
from support.tools import BIN, ROOT, run, run_json


@pytest.fixture
def host(tmp_path):
    return Server(tmp_path / "host")


def findings(host, *words):
    """Having checked that the exit code agrees, and that a capture gives the same."""
    result = run("rdmastat", "check", "--sysroot", host, "-J", *words, exit=None)
    found = json.loads(result.stdout)["findings"]
    assert result.returncode == any(finding["severity"] != "info" for finding in found), result.stdout
    capture = host.root.with_name("capture")
    shutil.rmtree(capture, ignore_errors=True)
    run("rdmastat", "capture", capture, "--sysroot", host)
    assert run_json("rdmastat", "check", "--sysroot", capture, *words, exit=result.returncode)["findings"] == found
    return found


def check(host, *words):
    """Each finding as "severity rule device"."""
    return [" ".join([finding["severity"], finding["rule"], *(end["device"] for end in finding["ends"])])
            for finding in findings(host, *words)]


def ports(host, key, command="show"):
    return [port[key] for port in run_json("rdmastat", command, "--sysroot", host)["ports"]]


def test_a_gpu_node_with_an_ethernet_bond(host):
    adapters = host.add_gpu_node(8)
    host.add_bond()
    assert check(host, "--expect-ports", 8, "--expect-rate", 400) == ["info front_end mlx5_bond_0"]
    assert check(host, "--expect-ports", 9) == []
    prolog = ROOT / "contrib/slurm/prolog"
    [suggested] = [line.split()[2:] for line in prolog.read_text().splitlines() if "InfiniBand:" in line]
    run(prolog, "--sysroot", host, *suggested, env={"PATH": str(BIN)})
    adapters[3].take_down()
    assert check(host, "--expect-ports", 8) == ["critical too_few_ports", "critical port_down mlx5_3"]
    run(prolog, "--sysroot", host, *suggested, env={"PATH": str(BIN)}, exit=1)


def test_a_front_end_may_be_slower(host):
    fabric = host.add_mlx5("mlx5_ib0", rate=HDR)
    host.add_front_end("mlx5_an0", "40 Gb/sec (4X QDR)")
    assert check(host, "--expect-rate", 200) == ["info front_end mlx5_an0"]
    fabric.write_port({"rate": MANAGEMENT_RATE})
    assert "critical slow_port mlx5_ib0" in check(host, "--expect-rate", 200)


def test_a_port_that_was_never_cabled(host):
    fabric = host.add_mlx5("mlx5_0")
    host.add_front_end("mlx5_1")
    host.add_front_end("mlx5_2").take_down()
    assert check(host, "--expect-ports", 2) == ["info port_down mlx5_2"]
    assert check(host) == ["critical port_down mlx5_2"]
    fabric.take_down()
    assert check(host, "--expect-ports", 2)[:2] == ["critical too_few_ports", "critical port_down mlx5_0"]


def test_unused_planes(host):
    rail = host.add_mlx5("rail0", ports=6, link_layer="Ethernet", rate=HDR)
    for port in (1, 2, 4, 5):
        rail.take_down(port)
    assert check(host, "--expect-ports", 2) == ["info port_down rail0"] * 4
    rail.take_down(3)
    assert check(host, "--expect-ports", 2)[0] == "critical too_few_ports"


def test_nvlink_management_is_listed_and_neither_judged_nor_asked_for_counters(host):
    functions = host.add_nvlink_management()
    host.add_mlx5("mlx5_0")
    functions[3].take_down()
    assert ports(host, "role") == ports(host, "role", "list") == ["management"] * 4 + ["data"]
    assert check(host) == check(host, "--expect-rate", 400) == check(host, "ibp5s0f3") == []
    assert check(host, "--expect-ports", 2) == ["critical too_few_ports"]
    for words in (["rdmastat"], ["rdmastat", "check"], ["ibtraffic", "-i", 0.01, "--count", 2]):
        opened = traced(*words, "--sysroot", host)[1]
        assert opened and not [path for path in opened if "ibp5s0f" in path and "/counters" in path]
    # Without root the mark cannot be read, and the number of functions tells.
    marks = [function.pci / "vpd" for function in functions]
    traced("rdmastat", "check", "--sysroot", host, "--expect-rate", 400, fail=marks, error="EACCES", exit=0)
    for function in functions:
        function.write({"device/vpd": "MLX:MN=MLNX"})
    assert "critical slow_port ibp5s0f0" in check(host, "--expect-rate", 400)


def test_an_smi_device_is_told_from_a_host_without_ib_cm(host):
    place = ("0000:20:01.0", "0000:21:00.0")
    parent = host.at(*place).add_mlx5("mlx5_0").write_port({"cap_mask": "0xa750e848"})
    assert ports(host, "role", "list") == ["data"]
    (parent.pci / "driver").unlink()
    smi = host.at(*place).add_mlx5("any_name", ports=2, rate=HDR)
    for port in (1, 2):
        smi.write_port({"cap_mask": "0xa750e848"}, port)
    assert ports(host, "role") == ports(host, "role", "list") == ["management", "management", "data"]
    assert check(host, "--expect-ports", 1, "--expect-rate", 400) == []


def test_representors_are_not_judged_and_their_uplink_is(host):
    device = host.add_mlx5("mlx5_0", ports=3, link_layer="Ethernet").take_down(2).take_down(3)
    for name, port_name in (("ens1f0_0", "pf0vf0"), ("ens1f0np0", "p0")):
        link(host.root / "sys/class/net" / name, device.pci / "net" / name)
        host.write_netdev(name, {"phys_port_name": port_name, "dev_port": 0})
    assert ports(host, "role") == ["data", "representor", "representor"]
    assert ports(host, "netdev")[0] == "ens1f0np0" and check(host) == []
    device.take_down(1)
    assert check(host) == ["critical port_down mlx5_0"]


def test_a_guests_vf_is_judged_and_its_invented_pcie_link_is_not(host):
    device = host.add_mlx5("mlx5_0").write({"device/uevent": "PCI_ID=15B3:101E", "device/current_link_width": 1})
    assert check(host, "--expect-ports", 1) == []
    assert run_json("rdmastat", "list", "--sysroot", host)["devices"][0]["function"] == "VF"
    device.take_down()
    assert check(host) == ["critical port_down mlx5_0"]


def test_a_slot_that_offers_less(host):
    device = host.add_mlx5("mlx5_0")
    write_files(device.pci, pcie("current", 16))
    assert check(host) == ["warning pcie_degraded mlx5_0"]
    write_files(device.pci.parent, pcie("max", 16))
    assert check(host) == ["info pcie_slot_limit mlx5_0"]
    write_files(device.pci, pcie("current", 16, 8))
    assert check(host) == ["warning pcie_degraded mlx5_0", "info pcie_slot_limit mlx5_0"]


def test_the_degraded_hop_is_named(host):
    above = ("0000:20:01.0", "0000:21:00.0")
    devices = [host.at(*above, f"0000:22:0{n}.0", f"0000:2{3 + n}:00.0").add_mlx5(f"mlx5_{n}") for n in (0, 1)]
    assert check(host) == []
    write_files(devices[0].pci.parent.parent, pcie("current", 32, 4))
    [finding] = findings(host)
    assert all(address in finding["evidence"] for address in above) and len(finding["members"]) == 2
    width = {"device": "mlx5_0", "port": None, "name": "pcie_width", "value": 4, "limit": 16}
    assert width in finding["measurements"] and finding["hosts"] == ["node17"]


@pytest.mark.parametrize("netdev", ["bond0", "eth0"])
@pytest.mark.parametrize("fault", [{"mii_status": "down"}, {"ad_aggregator_id": 2}])
def test_a_bond_that_has_lost_a_member(host, netdev, fault):
    host.add_bond().write_port({"gid_attrs/ndevs/0": netdev})
    host.write_netdev("eth1/bonding_slave", {"state": "backup"})
    assert check(host) == []
    host.write_netdev("eth1/bonding_slave", fault)
    [finding] = findings(host)
    assert (finding["severity"], finding["rule"]) == ("warning", "bond_degraded") and "eth1" in finding["evidence"]


@pytest.mark.parametrize("driver, pci_class, pci_id, severity", [
    ("mlx5_core", "0x020700", "15B3:1021", "critical"),
    (None, "0x020700", "15B3:1021", "critical"),
    (None, "0x020000", "1D0F:EFA1", "critical"),
    ("mlx5_core", "0x020000", "15B3:101D", "warning"),
    ("vfio-pci", "0x020700", "15B3:1021", None),
    ("bnxt_en", "0x020000", "14E4:1750", None),
])
def test_an_adapter_without_an_rdma_device(host, driver, pci_class, pci_id, severity):
    address = host.add_function(driver, pci_class, pci_id).name
    assert check(host) == ([f"{severity} no_rdma_device {address}"] if severity else [])
    assert check(host, "--exclude", address) == []


def test_one_ipoib_interface_down(host):
    host.add_gpu_node(3)
    for n in range(3):
        host.write_netdev(f"ib{n}", {"operstate": "down", "flags": "0x1003"})
    assert check(host) == []
    for n in range(2):
        host.write_netdev(f"ib{n}", {"operstate": "up"})
    assert check(host) == ["warning ipoib_down mlx5_2"]


def test_a_wrong_mount_fails_and_a_host_without_rdma_passes(host):
    assert "no port was checked" in run("rdmastat", "check", "--sysroot", host).stdout
    assert check(host) == []
    assert "has no sys/" in run("rdmastat", "check", "--sysroot", host.root / "sys", exit=2).stderr


@pytest.mark.parametrize("driver", ["bnxt_en", "ice", "mana"])
def test_the_netdev_corrects_a_made_up_rate(host, driver):
    host.add("roce0", driver, link_layer="Ethernet", rate="100 Gb/sec (4X EDR)", netdev="eth0")
    for speed, gbps, found in ((400000, 400, []), (50000, 50, ["critical slow_port roce0"]),
                               (-1, None, ["info rate_unknown roce0"])):
        host.write_netdev("eth0", {"speed": speed})
        assert ports(host, "gbps") == [gbps] and check(host, "--expect-rate", 100) == found


def test_only_mana_may_fail_to_give_its_rate(host):
    rates = [host.add(name, driver, link_layer="Ethernet").port() / "rate"
             for name, driver in (("mana_0", "mana"), ("bnxt_re0", "bnxt_en"))]
    report = json.loads(traced("rdmastat", "--sysroot", host, "-J", fail=rates, exit=4)[0].stdout)
    assert [problem["device"] for problem in report["problems"]] == ["bnxt_re0"]


def utilization(host):
    return run_json("ibtraffic", "--sysroot", host, "-i", 0.01, "--count", 1)["ports"][0]["tx_utilization"]


def test_efas_default_rate_feeds_no_verdict_and_no_utilization(host):
    device = host.add_efa("efa_0")
    assert check(host, "--expect-ports", 1, "--expect-rate", 200) == ["info rate_unknown efa_0"]
    assert ports(host, "gbps") == [100] and utilization(host) is None
    host.write({"sys/module/efa/version": "2.12.1g"})
    assert ports(host, "gbps") == [None]
    host.write({"sys/module/efa/version": "2.15.0g"})
    device.write_port({"rate": HDR})
    assert check(host, "--expect-rate", 400) == ["critical slow_port efa_0"] and utilization(host) == 0


def test_a_wrap_is_an_exact_rise(host, tmp_path):
    broadcom = host.add("bnxt_re0", "bnxt_en", counters={"port_rcv_errors": 65535})
    mellanox = host.add_mlx5("mlx5_0").set_hw_counters(out_of_buffer=2**32 - 3)
    words = ["rdmastat", "check", "--sysroot", host, "--state", tmp_path / "state"]
    assert [finding["rule"] for finding in run_json(*words, exit=1)["findings"]] == ["bit_errors"]
    broadcom.set_counters(port_rcv_errors=4)
    mellanox.set_hw_counters(out_of_buffer=4)
    found = run_json(*words, exit=1)["findings"]
    assert [finding["measurements"][0]["value"] for finding in found] == [5, 7]
    assert not any("or more" in finding["evidence"] for finding in found)


def test_errors_that_could_not_be_read_are_unknown(host):
    unread, some, _ = host.add_gpu_node(3)
    unread.set_counters(symbol_error="N/A (no PMA)")
    some.set_counters(symbol_error="N/A (no PMA)", link_downed=2)
    assert run("rdmastat", "--sysroot", host, "-no", "errors").stdout.split() == ["-", "2+", "0"]
    rates = run_json("ibtraffic", "--sysroot", host, "-i", 0.01, "--count", 1)["ports"]
    assert [port["errors"] for port in rates] == [None, None, 0]


def test_expected_firmware(host):
    host.add_gpu_node(2)
    assert check(host, "--expect-firmware", "28.39.1002") == []
    assert check(host, "--expect-firmware", "28.40.*") == [f"critical firmware_unexpected mlx5_{n}" for n in (0, 1)]


def test_acknowledged_faults_are_info_until_they_expire(host, tmp_path):
    for device in host.add_gpu_node(3)[1:]:
        device.take_down()
    known = tmp_path / "known"
    known.write_text("mlx5_[0-1] 2199-01-01 cable ordered\nmlx5_2/1 2020-01-01 old\nnode18 2199-01-01 elsewhere\n")
    assert [(finding["severity"], finding["acknowledged"]) for finding in findings(host, "--acknowledged", known)] == [
        ("critical", None), ("info", "cable ordered")]
    messages = run("rdmastat", "check", "--sysroot", host, "--acknowledged", known, exit=1).stderr
    assert "known:2: the entry for mlx5_2/1 has expired" in messages and "known:3: the entry for node18" in messages
    known.write_text("node[16-17] 2199-01-01 rack work\n")
    assert {finding["severity"] for finding in findings(host, "--acknowledged", known, "--expect-ports", 8)} == {"info"}


@pytest.mark.parametrize("entry, covered", [
    ("node17.cluster mlx5_9", []), ("*.cluster mlx5_9", []), ("node18 mlx5_0", []), ("node17 mlx5_0", ["mlx5_0"]),
    ("MLX5_0", ["mlx5_0"]), ("node[16-17].cluster mlx5_1/1", ["mlx5_1"]), ("Node17", ["mlx5_0", "mlx5_1"])])
def test_an_entry_for_one_adapter_covers_no_other(host, tmp_path, entry, covered):
    for device in host.add_gpu_node(2):
        device.take_down()
    known = tmp_path / "known"
    known.write_text(f"{entry} 2199-01-01 cable ordered\n")
    found = findings(host, "--acknowledged", known)
    assert len(found) == 2
    assert [finding["ends"][0]["device"] for finding in found if finding["acknowledged"]] == covered


def test_every_rule_is_explained_and_in_the_manual():
    page = (ROOT / "docs/rules.md").read_text()
    rules = run_json("rdmastat", "explain", "rules")["rules"]
    assert len(rules) > 20
    for rule in rules:
        assert f"| `{rule['rule']}` | `{rule['kind']}` |" in page
        assert rule in run_json("rdmastat", "explain", rule["rule"])["rules"]
    assert max(map(len, run("rdmastat", "explain", "rules").stdout.splitlines())) <= 80
    assert "did you mean 'port_down'?" in run("rdmastat", "explain", "portdown", exit=2).stderr
