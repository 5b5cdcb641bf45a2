"""rdmastat show, list and explain on fake trees and public samples, above all on odd ones."""

import csv
import errno
import io
import json
import os
import random
import subprocess
import tarfile
from collections import Counter

import pytest
from support.metrics import (Metrics, assert_served_whole, checked_metrics, checked_openmetrics, fetch,
                             node_exporter)
from support.syscalls import traced
from support.sysfs import EFA_DEVICE, EFA_PORT, MLX5, STANDARD, Sysfs
from support.tools import BIN, background, run, run_json, sample

FORMATS = ["table", "json", "csv", "prometheus", "openmetrics"]


@pytest.fixture
def host(tmp_path):
    return Sysfs(tmp_path / "host")


def rdmastat(host, *words, **options):
    return run("rdmastat", "--sysroot", host, *words, **options)


def show(host, *words, **options):
    return run_json("rdmastat", "--sysroot", host, *words, **options)


def metrics(host, *words, **options):
    return checked_metrics(rdmastat(host, "--format", "prometheus", *words, **options).stdout)


def values(report):
    """Every counter, by (device, port, group, name)."""
    return {(row["device"], row.get("port"), group, name): value
            for row in report["devices"] + report["ports"] for group in ("counters", "counters_ext", "hw_counters")
            for name, value in row.get(group, {}).items()}


def errors(report):
    return [problem["error"] for problem in report["problems"]]


class Pair:
    """Two adapters with distinct values. Tests spoil `odd`, then ask what that cost."""

    def __init__(self, host):
        self.host = host
        self.odd, self.other = host.add_gpu_node(2)
        numbers = iter(range(1000, 2000))
        for device in (self.odd, self.other):
            device.set_counters(**{name: next(numbers) for name in STANDARD})
            device.set_hw_counters(**{name: next(numbers) for name in MLX5})
        self.before = values(show(host))

    def lost(self, report):
        now = values(report)
        assert all(self.before[key] == value for key, value in now.items())
        gone = self.before.keys() - now.keys()
        assert {device for device, *_ in gone} <= {"mlx5_0"}
        return {name for *_, name in gone}


@pytest.fixture
def pair(host):
    return Pair(host)


def test_no_pma_is_absent_and_no_fault(pair):
    pair.odd.set_counters(**dict.fromkeys(STANDARD[:-1], "N/A (no PMA)"))
    report = show(pair.host)
    assert pair.lost(report) == set(STANDARD[:-1])
    assert report["complete"] and report["ports"][0]["tx_bytes"] is None


@pytest.mark.parametrize("error", ["EINVAL", "EOPNOTSUPP"])
def test_a_failed_read_costs_only_its_value(pair, error):
    files = [pair.odd.port() / name for name in ("counters/symbol_error", "hw_counters/out_of_buffer")]
    report = json.loads(traced("rdmastat", "--sysroot", pair.host, "-J", fail=files, error=error, exit=4)[0].stdout)
    assert pair.lost(report) == {"symbol_error", "out_of_buffer"}
    assert report["problems"][0] == {
        "error": f"mlx5_0/1: cannot read counters/symbol_error: {os.strerror(getattr(errno, error))}",
        "device": "mlx5_0", "port": 1}


def test_a_directory_that_keeps_failing_is_left_alone(pair):
    files = list((pair.odd.port() / "counters").iterdir())
    result, reads = traced("rdmastat", "--sysroot", pair.host, "-J", fail=files, exit=4)
    report = json.loads(result.stdout)
    assert len(reads) == 4 and pair.lost(report) == set(STANDARD)
    assert len(report["problems"]) == 1 and "counters/ keep failing" in errors(report)[0]


def test_traffic_survives_when_only_the_error_query_is_refused(pair):
    refused = {name for name in STANDARD if not name.endswith(("_data", "_packets"))}
    files = [pair.odd.port() / "counters" / name for name in sorted(refused)]
    result, reads = traced("rdmastat", "--sysroot", pair.host, "-J", fail=files, exit=4)
    assert len(reads) == 3 and pair.lost(json.loads(result.stdout)) == refused


@pytest.mark.parametrize("missing, key, lost", [
    ("board_id", "board", []), ("fw_ver", "firmware", []), ("ports/1/counters", None, STANDARD)])
def test_a_missing_file_is_no_problem(pair, missing, key, lost):
    pair.odd.write({missing: None})
    report = show(pair.host)
    assert pair.lost(report) == set(lost)
    assert [name for name, value in report["devices"][0].items() if value is None] == ([key] if key else [])


def test_rate_that_is_unreadable_or_zero_is_null(pair):
    rate = [pair.odd.port() / "rate"]
    report = json.loads(traced("rdmastat", "--sysroot", pair.host, "-J", fail=rate, exit=4)[0].stdout)
    assert [port["gbps"] for port in report["ports"]] == [None, 400] and not pair.lost(report)
    pair.odd.write_port({"rate": "0 GB/sec"})
    report = show(pair.host)
    assert [port["gbps"] for port in report["ports"]] == [None, 400] and not pair.lost(report)
    pair.odd.take_down()
    assert show(pair.host)["ports"][0]["gbps"] is None
    traced("rdmastat", "--sysroot", pair.host, fail=rate, exit=0)


@pytest.mark.parametrize("text", [b"", b"-1\n", b"12 apples\n", b"18446744073709551616\n", b"7" * 100_000])
def test_nonsense_is_a_problem_and_never_a_number(pair, text):
    pair.odd.set_counters(symbol_error=text)
    report = show(pair.host, exit=4)
    assert pair.lost(report) == {"symbol_error"} and "counters/symbol_error" in errors(report)[0]


@pytest.mark.parametrize("ending", [b"", b"\r\n", b" \n\n"])
def test_line_endings_make_no_difference(pair, ending):
    before = show(pair.host, "list")
    for path in pair.odd.path.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().rstrip(b"\n") + ending)
    assert not pair.lost(show(pair.host))
    assert {**show(pair.host, "list"), "time": None} == {**before, "time": None}


def test_odd_and_unknown_names_are_all_exported(host):
    names = ["SwLinkUp,32", "Foo", "foo", "wait_ms", "hit_counter", "x_total", "9 lives", 'q"\\', "é", "\x1b[31m"]
    host.add("hfi1_0", "hfi1", hw_counters={name: n + 1 for n, name in enumerate(names)}, counters={"new_thing": 77},
             device_counters={"DRIVER_CtxtsOpen": 88})
    assert show(host)["ports"][0]["hw_counters"] == {name: n + 1 for n, name in enumerate(names)}
    exported = metrics(host)
    assert sorted(s.value for s in exported.samples if s.name.startswith("rdma_port_hw")) == list(range(1, 11))
    assert exported.value("rdma_port_hw_sw_link_up_total", counter="SwLinkUp,32") == 1
    assert exported.value("rdma_port_other_new_thing_total") == 77
    assert exported.value("rdma_device_hw_driver_ctxts_open") == 88
    assert checked_openmetrics(rdmastat(host, "--format", "openmetrics").stdout).series == exported.series
    assert show(host, "--counters", "SwLinkUp,32")["ports"][0]["hw_counters"] == {"SwLinkUp,32": 1}
    assert "\x1b" not in rdmastat(host, "-v").stdout


def test_data_is_four_bytes_a_word_on_a_2x_link(host):
    host.add_mlx5("mlx5_0", rate="100 Gb/sec (2X HDR)").set_counters(port_xmit_data=1008, port_rcv_data=1080)
    port = show(host)["ports"][0]
    assert (port["width"], port["speed"], port["tx_bytes"], port["rx_bytes"]) == (2, "HDR", 4032, 4320)
    assert metrics(host).value("rdma_port_transmit_bytes_total") == 4032


def test_saturation_goes_by_each_counters_own_width(host):
    stuck = {"local_link_integrity_errors": 15, "link_downed": 255, "symbol_error": 65535, "port_xmit_wait": 2**32 - 1}
    moving = {"link_error_recovery": 15, "port_rcv_errors": 255, "port_rcv_packets": 65535,
              "unicast_rcv_packets": 2**32 - 1, "port_xmit_data": 2**53 + 1, "port_rcv_data": 2**63}
    host.add_mlx5("mlx5_0").set_counters(**stuck, **moving).set_hw_counters(out_of_buffer=2**32 - 1)
    port = show(host)["ports"][0]
    assert set(port["saturated"]) == set(stuck) and (stuck | moving).items() <= port["counters"].items()
    assert (port["tx_bytes"], port["rx_bytes"]) == (4 * (2**53 + 1), None)
    for format in ("prometheus", "csv"):
        assert str(4 * (2**53 + 1)) in rdmastat(host, "--format", format).stdout
    assert {s.labels["counter"] for s in metrics(host).find("rdma_port_saturated")} == set(stuck)


def make_hang(path):
    """A FIFO, whose reader waits for a writer."""
    path.unlink()
    os.mkfifo(path)
    return path


def test_a_device_that_vanishes_mid_read(pair):
    gate = make_hang(pair.odd.port() / "counters/link_downed")
    with background(BIN / "rdmastat", "--sysroot", pair.host, "-J", "-t", 60_000, stdout=subprocess.PIPE) as process:
        with open(gate, "w") as writer:
            pair.host.remove(pair.odd)
            writer.write(str(pair.before["mlx5_0", 1, "counters", "link_downed"]))
        report = json.load(process.stdout)
        assert process.wait() == 4
    assert errors(report) == ["mlx5_0: it vanished while it was being read"]
    assert pair.lost(report) == set(STANDARD[3:] + MLX5)


def test_a_hang_costs_a_timeout_and_only_the_rest_of_its_port(host):
    devices = host.add_gpu_node(1, vfs=40)
    dual = host.add_mlx5("mlx5_50", ports=2).set_counters(2, symbol_error=9)
    for device in devices[1:] + [dual]:
        make_hang(device.port() / "counters/link_downed")
    # One after another, these hangs would outlast the limit.
    report = show(host, "-t", 1000, exit=4, timeout=30)
    assert len(report["problems"]) == 41 and "mlx5_1/1: reading counters/link_downed timed out" in errors(report)[0]
    assert [len(port["counters"]) for port in report["ports"]] == [21] + [2] * 41 + [21]
    assert {port["state"] for port in report["ports"]} == {"active"}


def test_killing_the_tool_leaves_no_process(host):
    gate = make_hang(host.add_mlx5("mlx5_0").port() / "state")
    with background(BIN / "rdmastat", "--sysroot", host, "-t", 600_000, stdout=subprocess.PIPE) as process:
        with open(gate, "w"):
            process.kill()
            assert process.communicate(timeout=30)[0] == b""


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("command", ["show", "list", "check"])
def test_no_rdma_at_all(tmp_path, command, format):
    if command == "check":
        (tmp_path / "sys").mkdir()
    result = rdmastat(tmp_path, command, "--format", format)
    assert result.stderr == ("rdmastat: no RDMA devices\n" if format == "table" and command != "check" else "")
    if format == "json":
        report = json.loads(result.stdout)
        assert report["complete"] and report["findings" if command == "check" else "ports"] == []


@pytest.mark.parametrize("driver, name, counters, expected", [
    ("efa", "efa", {"tx_bytes": 12, "rx_bytes": 34, "send_bytes": 5, "rdma_write_bytes": 6}, (12, 34)),
    ("bnxt_en", "bnxt_re", {"tx_bytes": 12, "rx_bytes": 34, "rx_roce_good_bytes": 30}, (12, 34)),
    ("ice", "irdma", {"ip4OutOctets": 10, "ip6OutOctets": 2, "ip4InOctets": 30, "ip6InOctets": 4}, (12, 34)),
    ("erdma", "erdma", {"tx_bytes_cnt": 12, "rx_bytes_cnt": 34}, (12, 34)),
    ("ionic", "ionic", {"tx_rdma_ucast_bytes": 10, "tx_rdma_mcast_bytes": 2, "rx_rdma_ucast_bytes": 2**64 - 1}, (12, None)),
    ("hfi1", "hfi1", {"TxWords": 3, "RxWords": 4}, (None, None)),
])
def test_bytes_mean_the_same_on_every_driver(host, driver, name, counters, expected):
    host.add("rocep1s0", driver, hw_counters=counters)
    report = show(host)
    assert report["devices"][0]["driver"] == name
    assert (report["ports"][0]["tx_bytes"], report["ports"][0]["rx_bytes"]) == expected
    assert metrics(host).value("rdma_port_transmit_bytes_total") == expected[0]


def test_filters_apply_before_reading_and_each_file_is_read_once(host):
    host.add_gpu_node(3)
    opened = traced("rdmastat", "--sysroot", host)[1]
    assert {count for path, count in Counter(opened).items() if os.path.isfile(path) and "/devices/" in path} == {1}
    opened = traced("rdmastat", "--sysroot", host, "mlx5_[01]", "--exclude", "mlx5_1", "--counters", "port_*_data")[1]
    files = [path for path in opened if os.path.isfile(path) and "/devices/" in path]
    assert all("/mlx5_0/" in path for path in files)
    assert sorted(os.path.basename(path) for path in files if "counters/" in path) == ["port_rcv_data", "port_xmit_data"]
    assert not [path for path in traced("rdmastat", "--sysroot", host, "list")[1] if "counters" in path]
    assert not [path for path in opened if path.startswith("/sys/")]


def test_selection(host):
    for name in ("mlx5_10", "mlx5_2"):
        host.add_mlx5(name, ports=2)
    assert rdmastat(host, "-no", "device,port", "--exclude", "*_2/1").stdout.split() == "mlx5_2 2 mlx5_10 1 mlx5_10 2".split()
    assert errors(show(host, "mlx5_2/2", "mlx5_3", exit=4)) == ["mlx5_3: there is no such device or port"]
    assert "this host has mlx5_2/1, mlx5_2/2, mlx5_10/1" in rdmastat(host, "mlx5_2/3", exit=2).stderr
    assert "no counter matches" in rdmastat(host, "--counters", "nothing").stderr
    assert "cannot use" in rdmastat(host.root / "nowhere", exit=2).stderr


def test_tables_fit_80_columns_and_show_what_matters(host):
    host.add_gpu_node(2)[0].set_counters(**dict.fromkeys(STANDARD, 14)).set_counters(port_xmit_data=10**12)
    host.add_mlx5("rocep132s0f1", link_layer="Ethernet", netdev="enp132s0f1np1")
    host.add_efa("rdmap16s27").write({"hw_counters/cmds_err": 3})
    table, everything = rdmastat(host).stdout, rdmastat(host, "-v").stdout
    assert table.splitlines()[1].split()[:6] == ["mlx5_0", "1", "active", "400", "4.00", "TB"]
    assert "symbol_error=14" in table and "cmds_err=3" in table and "=0" not in table
    assert all(name in everything for name in STANDARD + MLX5 + EFA_PORT + EFA_DEVICE)
    assert max(map(len, (table + everything + rdmastat(host, "list").stdout).splitlines())) <= 80


def test_every_format_holds_the_same_random_values(host):
    generator = random.Random(3)
    for device in host.add_gpu_node(3) + [host.add_efa("efa_0")]:
        for path in sorted(device.path.rglob("*counters/*")):
            path.write_text(f"{generator.getrandbits(generator.choice([3, 30, 50]))}\n")
    expected = values(show(host))
    rows = csv.DictReader(io.StringIO(rdmastat(host, "--by-counter", "--format", "csv").stdout))
    assert expected == {(row["device"], int(row["port"]) if row["port"] else None, row["group"], row["counter"]):
                        int(row["value"]) for row in rows if row["counter"] != "lifespan"}
    exported = metrics(host)
    names = {(entry["group"], entry["counter"]): entry["metric"] for entry in run_json("rdmastat", "explain", "*")["counters"]}
    for (device, port, group, name), value in expected.items():
        metric = names[group, name] if port else names[group, name].replace("port", "device", 1)
        assert exported.value(metric, device=device) == value * (4 if name.endswith("_data") else 1)


def test_inventory(host):
    adapter, _ = host.add_gpu_node(1, vfs=1)
    adapter.write({"device/current_link_speed": "8 GT/s", "device/numa_node": -1, "device/net/ib0.8001/dev_port": 0})
    host.add("mlx4_0", "mlx4_core", ports=2, netdev="ib")
    host.add("soft0", link_layer="Ethernet", files={"parent": "eth0"})
    report = show(host, "list")
    devices = {device["device"]: device for device in report["devices"]}
    assert devices["mlx5_0"] == {
        "device": "mlx5_0", "driver": "mlx5", "firmware": "28.39.1002", "board": "MT_0000000838", "model": "MT4129",
        "guid": f"{adapter.guid:#018x}", "pci_address": adapter.pci.name, "pci_id": "15b3:1021", "function": "PF",
        "parent_pci_address": None, "numa_node": None, "pcie_gts": 8, "pcie_width": 16, "pcie_max_gts": 32,
        "pcie_max_width": 16, "description": "node17 mlx5_0"}
    assert [devices["mlx5_1"][key] for key in ("function", "parent_pci_address", "pcie_gts")] == ["VF", adapter.pci.name, None]
    assert (devices["soft0"]["driver"], devices["soft0"]["function"]) == ("rxe", None)
    assert [(port["netdev"], port["lid"]) for port in report["ports"]] == [
        ("ibp1", 31), ("ibp2", 32), ("ib0", 11), ("ib1", 21), ("eth0", None)]
    assert "Gen3 x16" in rdmastat(host, "list").stdout


def test_explain():
    for query in ("symbol_error", "symbolerrorcounter", "rdma_port_symbol_errors_total"):
        [entry] = run_json("rdmastat", "explain", query)["counters"]
        assert (entry["counter"], entry["bits"], entry["fault"]) == ("symbol_error", 16, True)
    text = run("rdmastat", "explain", "*").stdout
    assert max(map(len, text.splitlines())) <= 80 and "Cause" in text and "Try" in text
    assert run_json("rdmastat", "explain", "TxWaitVL3")["counters"][0]["metric"] == "rdma_port_hw_tx_wait_vl3_total"
    assert "did you mean 'out_of_buffer'?" in run("rdmastat", "explain", "outofbuffer", exit=2).stderr


def test_the_whole_catalogue_passes_promtool_and_shares_a_textfile_directory(host, tmp_path):
    entries = [entry for entry in run_json("rdmastat", "explain", "*")["counters"]
               if entry["metric"] and entry["group"] not in ("ethtool", "ethernet")]
    host.add_mlx5("mlx5_0").write_port({f"{entry['group']}/{entry['counter']}": 1 for entry in entries})
    host.add_efa("efa_0")
    assert {entry["metric"] for entry in entries} <= metrics(host).names
    (tmp_path / "text").mkdir()
    for n, words in enumerate([["show"], ["list"], ["check"], ["explain", "*"], ["--compat", "node_exporter"],
                               ["--compat", "amazonefa"]]):
        rdmastat(host, *words, "--format", "prometheus", "--output", tmp_path / f"text/{n}.prom")
        checked_openmetrics(rdmastat(host, *words, "--format", "openmetrics").stdout)
        if "amazonefa" not in words:  # That exporter's counters lack _total.
            checked_metrics((tmp_path / f"text/{n}.prom").read_text())
    assert_served_whole(tmp_path / "text")


def test_a_failed_run_still_publishes_scrape_ok_0(host, tmp_path):
    rdmastat(host, "mlx5_0", "--format", "prometheus", "--output", tmp_path / "out.prom", exit=2)
    assert Metrics((tmp_path / "out.prom").read_text()).value("rdma_scrape_ok") == 0


def by_series(parsed):
    return {(s.name, tuple(sorted(s.labels.items()))): s.value
            for s in parsed.samples if s.name.startswith("node_infiniband_")}


def test_compat_gives_what_the_real_node_exporter_gives(pair):
    with node_exporter("--collector.infiniband", f"--path.sysfs={pair.host}/sys") as address:
        theirs = by_series(Metrics(fetch(f"http://{address}/metrics")))
    ours = by_series(metrics(pair.host, "--compat", "node_exporter"))
    assert len(theirs) > 30 and theirs.items() <= ours.items()
    assert "needs --format" in rdmastat(pair.host, "--compat", "node_exporter", exit=2).stderr


def test_compat_matches_node_exporters_own_sample():
    tree = sample("prometheus-node_exporter")
    expected = by_series(Metrics((tree / "expected-node_infiniband.prom").read_text()))
    assert len(expected) == 51 and by_series(metrics(tree, "--compat", "node_exporter")) == expected


def test_amazonefa_compat_fills_the_device_level_counters(host):
    expected = {name: n + 1 for n, name in enumerate(EFA_PORT + EFA_DEVICE)}
    host.add_efa("rdmap16s27", hw_counters={"lifespan": 12, **{name: expected[name] for name in EFA_PORT}},
                 device_counters={"lifespan": 12, **{name: expected[name] for name in EFA_DEVICE}})
    host.add("bnxt_re0", "bnxt_en", hw_counters={"tx_bytes": 5})
    text = rdmastat(host, "--compat", "amazonefa", "--format", "prometheus").stdout
    assert {line for line in text.splitlines() if line.startswith("node_")} == {
        'node_amazonefa_info{device="rdmap16s27"} 1',
        *(f'node_amazonefa_{name}{{device="rdmap16s27",port="1"}} {value}'
          for name, value in {**expected, "lifespan": 12}.items())}


@pytest.mark.parametrize("name", ["prometheus-node_exporter", "prometheus-procfs", "mlx4-scif", "qib"])
def test_every_sample_tree_reads(tmp_path, name):
    if name.startswith("prometheus"):
        tree = sample(name)
    else:
        tarfile.open(sample("open-mpi-hwloc/sysfs-trees.tar.gz")).extractall(tmp_path)
        tree = tmp_path / name
    exit = 4 if name == "mlx4-scif" else 0  # Its scif0 is a link to nothing.
    expected = {(path.parts[-5], int(path.parts[-3]), path.parts[-2], path.name): int(path.read_text())
                for device in (tree / "sys/class/infiniband").iterdir() for path in device.glob("ports/*/*counters*/*")
                if path.read_text().strip().isdigit() and path.name != "lifespan" and "diag" not in path.parent.name}
    report = show(tree, exit=exit)
    assert expected and values(report) == expected
    metrics(tree, exit=exit)
    assert len(show(tree, "list", exit=exit)["ports"]) == len(report["ports"])
    assert ("port_xmit_data" in report["ports"][0]["saturated"]) == (name == "qib")


def test_the_catalogue_knows_the_ionic_sample():
    names = json.loads(sample("ROCm-device-metrics-exporter/rdma_statistic_j.txt").read_text())[0].keys()
    known = {entry["counter"] for entry in run_json("rdmastat", "explain", "*")["counters"] if entry["drivers"] == "ionic"}
    assert names - known == {"ifname", "port"}


def test_it_links_no_infiniband_library():
    assert "libib" not in run("ldd", BIN / "rdmastat").stdout
