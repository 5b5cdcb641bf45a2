"""ibtraffic on fake sysfs trees, under Soft-RoCE, against ibsim, and in a terminal."""

import csv
import json
import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest
from support.fabric import Fabric, small_tree
from support.metrics import checked_metrics, checked_openmetrics
from support.sysfs import Sysfs, zeros
from support.tools import BIN, SOFT_ROCE, background, guest, run, wait_for


@pytest.fixture
def host(tmp_path):
    tree = Sysfs(tmp_path / "root")
    tree.devices = [tree.add_mlx5("mlx5_0"), tree.add_efa("efa_0"), tree.add("rxe0", hw_counters=zeros(["sent_pkts", "rcvd_pkts"]))]
    return tree


@contextmanager
def traffic(*arguments, env=None, **options):
    with background(BIN / "ibtraffic", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                    env={**os.environ, **(env or {})}, **options) as process:
        yield process


def intervals_until(process, condition, most=200):
    """The JSON lines up to the first that meets the condition."""
    seen = []
    while not seen or not condition(seen[-1]):
        assert len(seen) < most
        seen.append(json.loads(process.stdout.readline()))
    return seen


def test_every_driver_gives_what_it_can(host):
    with traffic("--sysroot", host, "-i", 0.05, "--json") as process:
        process.stdout.readline()
        host.devices[0].set_counters(port_xmit_data=1000, symbol_error=2)
        host.devices[1].set_hw_counters(rx_bytes=77)
        host.devices[2].set_hw_counters(sent_pkts=5)
        lines = intervals_until(process, lambda line: line["ports"][2]["tx_packets"])
        lines += intervals_until(process, lambda line: line["ports"][1]["errors"] is not None)
    rows = [row for line in lines for row in line["ports"]]

    def total(device, key):
        return sum(row[key] or 0 for row in rows if row["device"] == device)

    assert total("rxe0", "tx_packets") == 5 and lines[-1]["ports"][2]["tx_bytes_per_second"] is None
    assert (total("mlx5_0", "tx_bytes"), total("mlx5_0", "errors"), total("efa_0", "rx_bytes")) == (4000, 2, 77)
    busy = next(row for row in rows if row["tx_bytes"])
    assert busy["tx_utilization"] == pytest.approx(4000 / busy["seconds"] / 50e9)


def test_table_fits_and_labels_its_units(host):
    result = run("ibtraffic", "--sysroot", host, "-i", 0.01, "--count", 2, "--units", "GiB/s")
    assert result.stdout.count("TX GiB/s") == 2 and max(map(len, result.stdout.splitlines())) <= 80
    assert result.stderr.count("bytes are unknown on rxe0/1") == 1
    assert "letter case" in run("ibtraffic", "--units", "gb/s", exit=2).stderr
    assert "mlx5_0" in run("ibtraffic", "--sysroot", host, "mlx5_7", exit=(2, 3)).stderr


def test_csv_and_metrics(host, tmp_path):
    options = ["--sysroot", host, "-i", 0.01]
    rows = list(csv.DictReader(run("ibtraffic", *options, "mlx5_0", "--count", 3, "--format", "csv").stdout.splitlines()))
    assert [(row["device"], row["tx_bytes_per_second"]) for row in rows] == [("mlx5_0", "0")] * 3
    metrics = checked_metrics(run("ibtraffic", *options, "--format", "prometheus").stdout)
    assert metrics.value("rdma_traffic_transmit_bytes_per_second", device="efa_0") == 0
    assert metrics.value("rdma_traffic_transmit_bytes_per_second", device="rxe0") is None
    assert checked_openmetrics(run("ibtraffic", *options, "--format", "openmetrics").stdout).series == metrics.series

    path, versions = tmp_path / "traffic.prom", set()
    with traffic(*options, "--format", "prometheus", "--output", path):
        wait_for(lambda: path.exists() and not versions.add(path.read_text()) and len(versions) >= 3, "three versions")
    assert all(text.count("\nrdma_traffic_scrape_ok 1") == 1 for text in versions)


def test_interrupt_ends_a_table_with_mean_and_peak(host):
    with traffic("--sysroot", host, "-i", 0.02) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
        assert process.wait() == 0
    assert re.search(r"in Gb/s:\nPORT +TX MEAN +TX PEAK +RX MEAN +RX PEAK +NEW ERR\nefa_0/1 +0.00", rest)
    assert re.search(r"in packets/s:\n.*\nrxe0/1", rest)


def test_files_are_opened_once(host, tmp_path):
    def opened(count):
        run("strace", "-f", "-e", "trace=openat", "-o", tmp_path / "trace", BIN / "ibtraffic", "--sysroot", host, "-i", 0.001, "--count", count)
        return (tmp_path / "trace").read_text()

    assert opened(2).count("port_xmit_data") == opened(40).count("port_xmit_data") > 0
    assert "unicast_rcv_packets" not in opened(2)


def test_soft_roce_packets_add_up(tmp_path):
    guest(SOFT_ROCE + """
        sent() { sleep 0.1; cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts; }
        lines() { wc -l <"$1"; }
        sent >$OUT/before
        ibtraffic -i 0.3 --json >/tmp/host & host=$!
        unshare -nm sh -c 'mount -t sysfs sysfs /sys; exec ibtraffic -i 0.3 --json' >/tmp/container & container=$!
        until [ -s /tmp/host ] && [ -s /tmp/container ]; do sleep 0.1; done
        ib_send_bw -d rxe0 -x 1 -s 4096 -n 2000 >/dev/null & server=$!
        until ss -ltn | grep -q 18515; do sleep 0.1; done
        ib_send_bw -d rxe0 -x 1 -s 4096 -n 2000 127.0.0.1 >/dev/null; wait $server
        sent >$OUT/after
        for file in /tmp/host /tmp/container; do
          enough=$(($(lines $file) + 2)); until [ "$(lines $file)" -ge $enough ]; do sleep 0.1; done
        done
        kill $host $container; wait; cp /tmp/host /tmp/container $OUT""", out=tmp_path)
    change = int((tmp_path / "after").read_text()) - int((tmp_path / "before").read_text())
    for view in ("host", "container"):
        lines = [json.loads(line) for line in (tmp_path / view).read_text().splitlines()]
        assert sum(line["ports"][0]["tx_packets"] for line in lines) == change >= 2000
        assert round(sum(line["ports"][0]["tx_packets_per_second"] * line["seconds"] for line in lines)) == change
        assert lines[0]["ports"][0]["tx_bytes_per_second"] is None


def test_fabric_puts_the_hot_link_first_and_sets_nothing(reference):
    stats = reference.directory / "stats"
    with traffic("fabric", "-i", 0.5, "--top", 3, "--json", env=reference.env(lag=True, MADLAG_STATS=stats), cwd=reference.directory) as process:
        process.stdout.readline()
        reference.plant("leaf007", 23, "PortCountersExtended", PortXmitData=10**9)
        reference.plant("leaf007", 23, PortXmitWait=5000)
        hot = intervals_until(process, lambda line: line["ports"][0]["tx_bytes"] > 10**9)[-1]
        process.terminate()
        assert process.wait() == 0
    first = hot["ports"][0]
    assert (len(hot["ports"]), first["name"], first["port"], first["peer"]["name"]) == (3, "leaf007", 23, "spine002")
    assert first["tx_utilization"] == pytest.approx(first["tx_bytes_per_second"] / 25e9)
    assert json.loads(stats.read_text())["sets"] == 0

    result, sent = reference.audit("ibtraffic", "fabric", "-i", 0.01, "--count", 2, "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [sum(row["rx_bytes_per_second"] is not None for row in line["ports"]) for line in lines] == [3600, 3600]
    assert sent["pma"] == 965 + 4 * 2 * 3600 and sent["smp"] < 6520 + 3 * (965 + 256)  # One discovery, three polls.


def test_fabric_by_node_and_selection(small):
    def names(*options):
        return [(row["name"], row["port"]) for row in small.json("ibtraffic", "fabric", "-i", 0.01, "--count", 1, *options)["ports"]]

    assert names("--nodes", "node00005") == [("leaf001", 2), ("node00005 mlx5_0", 1)]
    assert names("--by", "node")[2:4] == [("leaf002", None), ("node00000", None)] and len(names("--by", "node")) == 17
    assert max(map(len, small.run("ibtraffic", "fabric", "-i", 0.01, "--count", 1).stdout.splitlines())) <= 80
    assert checked_metrics(small.run("ibtraffic", "fabric", "-i", 0.01, "--format", "prometheus").stdout).value("ibfabric_traffic_scrape_ok") == 1


def test_reassigned_lid_lends_no_traffic_and_links_come_and_go(small):
    def row(line, name):
        return next((row for row in line["ports"] if row["name"].startswith(name)), None)

    lids = small.lids()
    small.plant("node00005", 1, "PortCountersExtended", PortXmitData=10**15)
    with traffic("fabric", "-i", 0.05, "--json", env=small.env(), cwd=small.directory) as process:
        process.stdout.readline()
        small.console(f'Baselid "node00005"[1] {lids["node00006"]}', f'Baselid "node00006"[1] {lids["node00005"]}', 'Unlink "node00011"[1]')
        (small.directory / "guid2lid").unlink()
        small.configure()
        lines = intervals_until(process, lambda line: not row(line, "node00011"))
        small.console('ReLink "node00011"[1]')
        small.configure()
        lines += intervals_until(process, lambda line: all((row(line, name) or {}).get("tx_bytes") for name in ("node00011", "node00006")))
    assert small.lids()["node00006"] == lids["node00005"]
    assert max(row["tx_bytes"] or 0 for line in lines for row in line["ports"]) < 10**9


def test_one_silent_node_costs_no_other_rates(small):
    with traffic("fabric", "-i", 0.05, "--json", env=small.env(), cwd=small.directory) as process:
        process.stdout.readline()
        small.console('Error "node00005"[1] 100 29')
        line = intervals_until(process, lambda line: line["problems"])[-1]
    assert [row["name"] for row in line["ports"] if row["tx_bytes"] is None] == ["node00005 mlx5_0"]


@contextmanager
def terminal(directory, command):
    """A command in tmux. Yields a function that runs tmux commands, and one that waits for the screen to match."""
    def tmux(*words):
        return run("tmux", "-u", "-f", "/dev/null", "-S", directory / "tmux", *words, env={"LC_ALL": "C.UTF-8"}).stdout

    def shows(pattern):
        return wait_for(lambda: re.search(pattern, tmux("capture-pane", "-p"), re.M), f"{pattern!r} on the screen", 30)

    script = f'cd {directory}; trap : INT; before=$(stty -g); sh -c \'echo $$ >pid; exec "$@"\' - {command}; ' \
             'echo "exit $? $([ "$(stty -g)" = "$before" ] && echo restored)"; sleep 600'
    tmux("new-session", "-d", "-x", 80, "-y", 12, "bash", "-c", script)
    try:
        yield tmux, shows
    finally:
        tmux("kill-server")


@contextmanager
def flowing(device):
    """Keeps a port sending at about half of its 400 Gb/s."""
    stop = threading.Event()

    def drive():
        words = 10**12
        while not stop.wait(0.01):
            words += 62_500_000
            device.set_counters(port_xmit_data=words)

    device.set_counters(port_xmit_data=10**12)
    thread = threading.Thread(target=drive)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_top_in_a_terminal(host, tmp_path):
    with flowing(host.devices[0]), terminal(tmp_path, f"{BIN}/ibtraffic top --sysroot {host} -i 0.2") as (tmux, shows):
        shows(r"HISTORY\nmlx5_0/1 +\d+\.\d\d █+·* .* [▁-█]{3}")
        shows(r"^rxe0/1 +0 pkt/s")
        tmux("send-keys", "s", "u")
        shows(r"by name\n.*TX GB/s.*\nefa_0/1")
        tmux("send-keys", "/", "MLX", "Enter")
        shows(r"1 port, by name, matching 'MLX'\n.*\nmlx5_0/1.*\n\n")
        tmux("resize-window", "-x", 120, "-y", 20)
        shows(r"\A(.*\n){19}q quit")
        shows(r"[█·]{20}")
        tmux("resize-window", "-x", 10, "-y", 2)
        tmux("resize-window", "-x", 80, "-y", 12)
        tmux("send-keys", "q")
        shows("exit 0 restored")


@pytest.mark.parametrize("ending, status", [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGQUIT, 131)])
def test_top_of_the_fabric_restores_the_terminal(small, ending, status):
    variables = " ".join(f"{name}={value}" for name, value in small.env().items())
    with terminal(small.directory, f"env {variables} {BIN}/ibtraffic top fabric -i 0.1") as (tmux, shows):
        shows("fabric  36 ports")
        tmux("send-keys", "n")
        shows("17 nodes")
        os.kill(int((small.directory / "pid").read_text()), ending)
        shows(f"exit {status} restored")
        assert tmux("display", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"


def test_top_shows_peers_keeps_ports_and_has_help(tmp_path):
    tree = small_tree()
    tree.nodes["node00005"]["description"] = "node00005.rack12.cluster.example.org mlx5_1"
    with Fabric(tmp_path, tree) as fabric:
        variables = " ".join(f"{name}={value}" for name, value in fabric.env().items())
        with terminal(tmp_path, f"env {variables} {BIN}/ibtraffic top fabric -i 100ms") as (tmux, shows):
            tmux("send-keys", "/", "rack12", "Enter")
            shows(r"^PORT +PEER .* NEW ERR")
            shows(r"^leaf001/2 +node00005\S*~ mlx5_1/1 +\d")
            shows(r"^node00005\S*~ mlx5_1/1 +leaf001/2 +\d")
            tmux("send-keys", "?")
            shows(r"^  p +Hide or show the peers")
            tmux("send-keys", "x", "p")
            shows(r"^PORT +TX .* HISTORY\nnode00005\S*~ mlx5_1/1 +\d.*\n\n")
            shows(r"^q quit  \? help")


def test_top_n_follows_sort(host):
    def devices(*options):
        ports = json.loads(run("ibtraffic", "--sysroot", host, "-i", 0.01, "--count", 1, "--json", *options).stdout)["ports"]
        return [port["device"] for port in ports]

    assert devices("--top", 1, "--sort", "-device") == ["rxe0"]
    assert devices("--top", 2, "--sort", "device") == ["efa_0", "mlx5_0"]
    with traffic("--sysroot", host, "-i", 0.02, "--top", 1, "--sort", "-device") as process:
        assert "NEW ERR" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert re.search(r"in packets/s:\n.*\nrxe0/1", rest) and "efa_0" not in rest


def test_the_errors_column_answers_to_its_name_and_its_heading(host):
    for name in ("errors", "new err"):
        assert run("ibtraffic", "--sysroot", host, "-i", 0.01, "--count", 1, "-o", name, "--format", "csv").stdout.startswith("errors\n")


def test_top_refuses_a_pipe():
    assert "needs a terminal" in run("ibtraffic", "top", exit=2).stderr


def test_the_stalled_share_is_shown_where_the_tick_is_known(tmp_path):
    tree = small_tree()
    tree.nodes["leaf000"]["device"], tree.nodes["leaf001"]["device"] = 0xd2f0, 0xcb20
    with Fabric(tmp_path, tree) as fabric:
        with traffic("fabric", "-i", 0.5, "--json", env=fabric.env(), cwd=tmp_path) as process:
            process.stdout.readline()
            rows = {}
            for leaf in ("leaf000", "leaf001", "leaf002"):
                fabric.plant(leaf, 2, PortXmitWait=10**7)
                waited = intervals_until(process, lambda line: any(row["tx_wait"] for row in line["ports"]))[-1]
                rows[leaf] = max(waited["ports"], key=lambda row: row["tx_wait"])
        for leaf, bytes_per_count in (("leaf000", 8), ("leaf001", 32 * 4)):
            assert rows[leaf]["stalled_share"] == pytest.approx(rows[leaf]["tx_wait_per_second"] * bytes_per_count / 25e9)
        assert rows["leaf002"]["stalled_share"] is None
        table = fabric.run("ibtraffic", "fabric", "-i", 0.01, "--count", 1).stdout
        assert "STALL%" in table and max(map(len, table.splitlines())) <= 80
        variables = " ".join(f"{name}={value}" for name, value in fabric.env().items())
        with terminal(tmp_path, f"env {variables} {BIN}/ibtraffic top fabric -i 0.1") as (_, shows):
            shows("STALL%")
