"""ibkv over TCP on loopback: everything that does not depend on the transport."""

import csv
import json
import os
import random
import re
import select
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import kv_wire as wire
from support.frozen import FROZEN
from support.frozen_metrics import assert_as_frozen
from support.metrics import Metrics, checked_metrics, checked_openmetrics
from support.sysfs import Sysfs
from support.tools import BIN, BUILD, background, free_port, run, wait_for

TCP = ("--transport", "tcp", "--timeout", "60000")


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        self.address = self.says(r"listening on (\S+)")[1]

    def says(self, pattern):
        return wait_for(lambda: re.search(pattern, self.log.read_text()), f"the server to say {pattern}")

    def still_serves(self):
        return report(self.address, "--ops", 50, "--keys", 5)["passes"][0]["ops"] == 50


@contextmanager
def serving(folder, *options, env=None):
    log = folder / "server.log"
    with log.open("w") as stderr, background(BIN / "ibkv", "serve", *TCP, "--listen", "127.0.0.1:0", *options,
                                             stderr=stderr, env=env) as process:
        yield Server(process, log)


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as started:
        yield started


def bench(address, *options, **expectations):
    return run("ibkv", "bench", address, *TCP, *options, **expectations)


def report(address, *options, **expectations):
    return json.loads(bench(address, "--json", *options, **expectations).stdout)


@contextmanager
def endless_bench(server, *options):
    """A client in the middle of its measured pass."""
    with background(BIN / "ibkv", "bench", server.address, *TCP, "--json", "--duration", 600, "--no-preload",
                    "--mix", "set=1", "--keys", 1, "--depth", 1, *options, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE, text=True) as client:
        for _ in range(2):  # At depth 1, a key that returns after a delete proves that a reply was read.
            wait_for(lambda: report(server.address, "--no-preload", "--mix", "del=1", "--keys", 1, "--ops", 1)
                     ["passes"][0]["hits"], "the client to start")
        yield client


def test_a_mixed_workload_adds_up(server):
    result = report(server.address, "--threads", 3, "--ops", 10007, "--mix", "set=4,get=3,del=2,probe=1",
                    "--value-size", "0,13,64K", "--keys", 50, "--repeat", 2, "--warmup", 0.02)
    assert [(one["value_size"], one["pass"]) for one in result["passes"]] == [
        (size, number) for size in (0, 13, 65536) for number in (1, 2)]
    assert [one["phase"] for one in result["preparation"]] == ["preload", "warmup"] * 3
    for one in result["passes"]:
        assert one["ops"] == 10007 == one["sets"] + one["hits"] + one["misses"]
        assert one["sets"] > one["gets"] > one["deletes"] > one["probes"] > 0 and one["hits"] and one["misses"]
        assert one["errors"] == one["corrupt"] == 0
        assert one["ops_per_second"] == pytest.approx(one["ops"] / one["seconds"])
        assert one["tx_bytes"] == one["messages"] // 2 * 16 + one["ops"] * 13 + one["sets"] * one["value_size"]
        times = one["round_trip_us"]
        assert 0 < times["p50"] <= times["p99"] <= times["p999"] <= times["max"] <= one["seconds"] * 1e6 + 1
    server.says(r"(?s)(finished after.*){3}")
    served = re.findall(r"finished after ([\d,]+)", server.log.read_text())
    assert sum(int(count.replace(",", "")) for count in served) == sum(
        one["ops"] for one in result["preparation"] + result["passes"])


@pytest.mark.parametrize("distribution", ["uniform", "zipfian", "sequential"])
def test_a_seed_repeats_a_run(server, distribution):
    def outcome(seed):
        one = report(server.address, "--ops", 5000, "--keys", 300, "--mix", "set=1,get=1,del=1",
                     "--distribution", distribution, "--seed", seed)["passes"][0]
        return one["sets"], one["hits"], one["rx_bytes"]

    assert outcome(7) == outcome(7) != outcome(8)


def test_clients_share_one_store(server):
    gets = ("--mix", "get=1", "--ops", 100, "--keys", 100, "--distribution", "sequential")
    assert report(server.address, *gets, "--no-preload")["passes"][0]["misses"] == 100
    assert report(server.address, *gets)["passes"][0]["hits"] == 100
    assert report(server.address, *gets, "--no-preload", "--seed", 9)["passes"][0]["hits"] == 100
    assert report(server.address, *gets, "--no-preload", "--value-size", 7)["passes"][0]["misses"] == 100


def test_a_trace_is_replayed_once(server):
    trace = "op,key\r\nget,alpha\r\nDEL,alpha\r\nprobe,alpha\r\nset,alpha\r\nget,alpha\r\nget,7\r\n"
    result = report(server.address, "--trace", "-", input=trace)
    one = result["passes"][0]
    assert (result["keys"], one["ops"], one["hits"], one["misses"]) == (2, 6, 4, 1)


@pytest.mark.parametrize("source, cause", [("yes 1 | head -n 4000001 |", "limit of 4,000,000"), ("yes |", "64 MiB")])
def test_an_oversized_trace_is_refused_in_little_memory(source, cause):
    command = f"ulimit -v 262144; {source} {BIN}/ibkv bench 127.0.0.1:{free_port()} --transport tcp --trace -"
    assert cause in run("bash", "-c", command, exit=2).stderr


@pytest.mark.parametrize("trace, keys, sets, warning", [
    ("time,op,key,size\n1,set,a,\n,set,b,64\n3,,a,64\n,,,\n", 2, 2, ""),
    ("client,key,note\n,user 1,x\nweb 2,user 2,\n", 2, 0, ""),
    (",op,key\n0,set,#1\n1,set,#2\n,op,key\n2,get,#1\n", 2, 2, ""),
    ('op;key;note\nset;"a;""b""";"two\nlines"\nset;"a #1";19" rack\n', 2, 2, ""),
    ("Monday's trace,\nop,key\nset,1\n", 1, 1, ":1: 'Monday's trace,' is above the heading"),
    ("key,op\n#1,set\n2,set\n", 1, 1, ":2: took the text from # on for a comment (1 such line"),
    ("op,key\nset,user #1\nset,user #2\n", 1, 2, ":2: took the text from # on for a comment (2 such lines"),
    ("# keys\n1\n#2\n", 1, 0, ":3: took the text from # on for a comment"),
])
def test_a_csv_trace_keeps_its_columns_and_drops_no_row_in_silence(server, trace, keys, sets, warning):
    result = bench(server.address, "--json", "--trace", "-", "--mix", "get=1", input=trace)
    run_report = json.loads(result.stdout)
    assert (run_report["keys"], run_report["passes"][0]["sets"]) == (keys, sets)
    assert warning in result.stderr and bool(warning) == bool(result.stderr)


@pytest.mark.parametrize("trace, message", [
    ("time,op,key\n1,set,5\n2,get,\n", ":3: the key is empty"),
    ("time,key\n12:00 pm,\n", ":2: the key is empty"),
    ("time,op,key\n1,,set,5\n", ":2: the heading has 3 columns, but this line 4"),
    ('op,key\nset,"a\nset,b\n', ":2: a quotation mark is not closed"),
])
def test_a_csv_row_that_cannot_be_read_is_named(trace, message):
    assert message in bench(f"127.0.0.1:{free_port()}", "--trace", "-", input=trace, exit=2).stderr


def test_the_errors_column_keeps_its_name_under_a_heading_of_its_own(server):
    assert bench(server.address, "--ops", 1, "--keys", 1, "-o", "errors").stdout.split() == ["FAILED", "0"]


def test_repeat_auto_ends_when_it_says(server):
    passes = report(server.address, "--repeat", "auto", "--ops", 2000)["passes"]
    assert 3 <= len(passes) <= 20 and not any(one["settled"] for one in passes[:-1])
    rates = [one["ops_per_second"] for one in passes[-3:]]
    assert passes[-1]["settled"] == (min(rates) > 0.95 * max(rates))
    assert passes[-1]["settled"] or len(passes) == 20


def test_threads_are_pinned(tmp_path):
    def pinned(process):
        return [task for task in Path(f"/proc/{process.pid}/task").iterdir()
                if os.sched_getaffinity(int(task.name)) == {cpu}]

    cpu = max(os.sched_getaffinity(0))
    with serving(tmp_path, "--cpus", cpu) as server, endless_bench(server, "--cpus", cpu) as client:
        wait_for(lambda: server.log.read_text().count("finished") >= 2, "the other clients to go")
        assert pinned(client)
        wait_for(lambda: len(list(Path(f"/proc/{server.process.pid}/task").iterdir())) == 2, "one session")
        assert pinned(server.process)


def test_the_server_allocates_nothing_per_operation(tmp_path):
    def allocations(ops):
        spy = {"LD_PRELOAD": BUILD / "lab" / "sendspy.so", "SENDSPY_AUDIT": tmp_path / "audit"}
        with serving(tmp_path, env=spy) as server:
            report(server.address, "--ops", ops, "--no-preload", "--mix", "set=1,get=1,del=1,probe=1")
            server.says("finished")
            server.process.terminate()
            server.process.wait(timeout=60)
        return int(re.search(r"allocations (\d+)", (tmp_path / "audit").read_text())[1])

    assert allocations(100_000) - allocations(100) < 100


def bench_while(server, change, *options, **expectations):
    """Runs a bench, in the middle of which `change` is called."""

    def meanwhile(byte):
        change()
        return byte

    with wire.proxy(server.address, to_server={wire.GREETING_SIZE: meanwhile}) as address:
        return bench(address, "--ops", 10, "--keys", 1, *options, **expectations)


def test_error_counters_that_rose_are_reported(server, tmp_path):
    host = Sysfs(tmp_path / "root")
    host.add_mlx5("mlx5_0")
    device = host.add_mlx5("mlx5_1")

    def watched(*options, **expectations):
        device.set_counters(symbol_error=7, link_downed=2, port_rcv_errors=65535, port_xmit_data=0)
        return bench_while(server, lambda: device.set_counters(symbol_error=10, port_xmit_data=99),
                           "--sysroot", host, "-d", "mlx5_1", *options, **expectations)

    counters = json.loads(watched("--json").stdout)["error_counters"]
    assert counters["risen"] == [{"counter": "symbol_error", "increase": 3, "exact": True, "fault": True}]
    assert (counters["device"], counters["saturated"]) == ("mlx5_1", ["port_rcv_errors"])
    table = watched("--fail-on-counters", exit=1)
    assert "symbol_error +3" in table.stdout and "mlx5_1/1 counted symbol_error +3" in table.stderr
    assert "port_rcv_errors on mlx5_1/1 is saturated" in table.stderr
    assert "mlx5_1/1: symbol_error +3" in watched("-o", "ops").stderr
    assert max(map(len, table.stdout.splitlines())) <= 80
    text = watched("--format", "prometheus").stdout
    assert_as_frozen("ibkv bench", text, "errors")
    metrics = checked_metrics(text)
    assert metrics.value("rdma_kv_port_error_increase", counter="symbol_error", device="mlx5_1") == 3


def test_counters_that_cannot_be_read_are_not_called_quiet(server, tmp_path):
    host = Sysfs(tmp_path / "root")
    device = host.add_mlx5("mlx5_0")
    result = json.loads(bench_while(server, lambda: host.remove(device), "--sysroot", host, "-d", "mlx5_0", "--json",
                                    exit=4).stdout)
    assert result["error_counters"] is None and "vanished" in result["problems"][0]["error"]
    assert "no device or port 'mlx5_0'" in bench(server.address, "--sysroot", host, "-d", "mlx5_0", exit=2).stderr


def test_every_format(server):
    options = ("--ops", 500, "--value-size", "8,16M", "--keys", 1, "--depth", 1, "--batch", 1, "--mix", "probe=1",
               "--repeat", 2)
    table = bench(server.address, *options).stdout
    assert max(map(len, table.splitlines())) <= 80 and "PASSED: 2,002 operations" in table
    rows = list(csv.DictReader(bench(server.address, *options, "--format", "csv").stdout.splitlines()))
    assert [row["ops"] for row in rows] == ["500"] * 4
    for name, check in (("prometheus", checked_metrics), ("openmetrics", checked_openmetrics)):
        metrics = check(bench(server.address, *options, "--format", name).stdout)
        assert metrics.value("rdma_kv_operations", value_size=8) == 1000
        assert metrics.value("rdma_kv_passed") == metrics.value("rdma_kv_scrape_ok") == 1


def test_a_terminal_gets_a_progress_line(server):
    main, terminal = os.openpty()
    with background(BIN / "ibkv", "bench", server.address, *TCP, "--duration", 600, stderr=terminal,
                    env={"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        while b"pass 1" not in shown:
            shown += os.read(main, 1000)
    os.close(main)
    assert re.search(rb"\r32-byte values, pass 1: \d+%", shown)


def test_a_slow_pass_fails(server):
    bench(server.address, "--ops", 100, "--min-ops-per-second", 0.001)
    result = bench(server.address, "--ops", 100, "--min-ops-per-second", "1e12", exit=1)
    assert "FAILED" in result.stdout and "below 1,000,000,000,000" in result.stderr


def test_a_full_store_answers_with_errors_and_does_not_grow(tmp_path):
    with serving(tmp_path, "--memory", "8M") as server:
        result = report(server.address, "--keys", 20000, "--value-size", "4K", "--ops", 2000, exit=1)
        preload = result["preparation"][0]
        assert 1900 < preload["ops"] - preload["errors"] < 2048 and result["passes"][0]["errors"]
        assert "the store is full" in result["failures"][0]
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
        assert int(peak[1]) < 24 * 1024
        assert server.still_serves()


# With these options each frame of a preload is 8 + 16 + 13 + 32 bytes, and each of its replies 8 + 16 + 1.
ONE_BY_ONE = ("--depth", 1, "--batch", 1, "--keys", 1, "--mix", "get=1", "--ops", 10)


@pytest.mark.parametrize("direction, offset, evidence, goes_on", [
    ("to_server", 50, "request 0 was damaged on its way to the server", True),
    ("to_server", 1, "request 0 was damaged on its way to the server", False),
    ("to_client", 25 + 40, "reply 1 was damaged on its way from the server", True),
    ("to_client", 25, "a frame header is damaged", False),
])
def test_a_flipped_byte_is_caught(server, direction, offset, evidence, goes_on):
    with wire.proxy(server.address, **{direction: {wire.GREETING_SIZE + offset: lambda byte: byte ^ 1}}) as address:
        result = report(address, *ONE_BY_ONE, exit=1)
    assert sum(one["corrupt"] for one in result["preparation"] + result["passes"]) == 1
    assert evidence in result["failures"][0] and result["complete"] == goes_on
    assert server.still_serves()


def test_the_documented_wire_format_is_the_real_one(server):
    report(server.address, "--keys", 3, "--value-size", 21, "--ops", 1)
    wrong = bytes(21)
    with wire.connect(server.address) as client:
        client.sendall(wire.greeting())
        assert wire.read(client, wire.GREETING_SIZE) == wire.greeting()
        client.sendall(wire.frame(wire.message(wire.REQUEST, 0, [
            wire.operation(wire.GET, 2, 21), wire.operation(wire.GET, 2, 20), wire.operation(wire.DEL, 2),
            wire.operation(wire.PROBE, 2), wire.operation(wire.SET, 0, value=wrong)])))
        expected = wire.frame(wire.message(wire.REPLY, 0, [
            bytes([wire.DONE]) + wire.value_of(2, 21),
            *(bytes([status]) for status in (wire.OTHER_LENGTH, wire.DONE, wire.MISSING, wire.DONE))]))
        assert wire.read(client, len(expected)) == expected
        client.sendall(wire.frame(b""))
    server.says("finished after 5 operations")

    result = report(server.address, *ONE_BY_ONE, "--no-preload", "--value-size", 21, exit=1)
    assert result["passes"][0]["corrupt"] == 10 and "the server holds it wrong" in result["failures"][0]


def play_frozen_session(connection, side):
    """Sends what that side sent in the released version, and expects exactly what the other did."""
    for line in (FROZEN / "ibkv/session-1.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        speaker, digits = line.split()
        if speaker == side:
            connection.sendall(bytes.fromhex(digits))
        else:
            assert wire.read(connection, len(digits) // 2).hex() == digits
    assert wire.read(connection, 1) == b""


def test_the_server_speaks_the_frozen_bytes(server):
    with wire.connect(server.address) as connection:
        play_frozen_session(connection, "client")
    server.says("finished after 8 operations")


def test_the_client_speaks_the_frozen_bytes():
    with socket.create_server(("127.0.0.1", 0)) as listener, background(
            BIN / "ibkv", "bench", f"127.0.0.1:{listener.getsockname()[1]}", *TCP, "--json", "--no-preload", "--depth", 1,
            "--batch", 3, "--value-size", 13, "--trace", FROZEN / "ibkv/session-1.trace", stdout=subprocess.PIPE) as client:
        listener.settimeout(60)
        with listener.accept()[0] as connection:
            connection.settimeout(60)
            play_frozen_session(connection, "server")
        one = json.loads(client.communicate(timeout=60)[0])["passes"][0]
    assert (client.returncode, one["sets"], one["hits"], one["misses"], one["corrupt"]) == (0, 2, 3, 3, 0)


@pytest.mark.parametrize("nonsense, logged", [
    (b"GET / HTTP/1.1\r\n\r\n", "does not speak ibkv"),
    (wire.greeting(version=2), "wire version 2"),
    (wire.greeting(depth=4096, message_size=2**31), "message size"),
    (wire.greeting()[:30], "connection was closed"),
    (wire.greeting() + random.Random(1).randbytes(100), "frame header is damaged"),
    (wire.greeting() + wire.frame(b"", length=2**31), "above the agreed 4096"),
    (wire.greeting() + wire.frame(wire.message(wire.REQUEST, 0, [wire.operation(wire.SET, 1, 4000)])), "do not fit"),
    (wire.greeting() + wire.frame(wire.message(wire.REQUEST, 0, [wire.operation(9, 1)])), "not a known operation"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_the_server_outlives_nonsense(server, nonsense, logged):
    with wire.connect(server.address) as client:
        client.sendall(nonsense)
        if logged == "connection was closed":
            client.shutdown(socket.SHUT_WR)
        server.says(logged)
    assert server.still_serves()


def test_the_server_drops_a_client_that_never_greets_or_never_reads(tmp_path):
    with serving(tmp_path, "--timeout", 100) as server, wire.connect(server.address):
        server.says("no answer within 100 ms")
    with serving(tmp_path) as server, wire.connect(server.address) as deaf:
        report(server.address, "--keys", 1, "--value-size", "1M", "--ops", 1, "--depth", 1)
        deaf.sendall(wire.greeting(message_size=2**21) + b"".join(
            wire.frame(wire.message(wire.REQUEST, number, [wire.operation(wire.GET, 0, 2**20)]))
            for number in range(200)))
        server.says("without reading their replies")
        assert server.still_serves()


def test_the_server_says_why_it_refuses(tmp_path):
    with serving(tmp_path, "--max-connections", 2, "--buffer-memory", "1M") as server:
        assert "--buffer-memory" in bench(server.address, "--value-size", "64K", exit=3).stderr
        server.says("refused")
        assert "--max-connections of 2" in bench(server.address, "--threads", 3, exit=3).stderr
        wait_for(lambda: bench(server.address, "--ops", 1, "--threads", 2, exit=(0, 3)).returncode == 0, "free seats")


@pytest.mark.parametrize("last_words", [b"", wire.frame(b"half", length=100)], ids=["idle", "mid-message"])
def test_a_stalled_client_loses_its_slot(tmp_path, last_words):
    with serving(tmp_path, "--max-connections", 1, "--idle-timeout", "300ms") as server, wire.connect(server.address) as stalled:
        stalled.sendall(wire.greeting() + last_words)
        assert wire.read(stalled, 1000) == wire.greeting()
        server.says("sent no request for 0.3 s, which is the server's --idle-timeout")
        with wire.connect(server.address) as next_client:
            next_client.sendall(wire.greeting())
            assert wire.read(next_client, wire.GREETING_SIZE) == wire.greeting()


def test_a_thread_that_waits_for_a_slower_one_is_not_idle():
    def expect(connection, sequence, records):
        request = wire.frame(wire.message(wire.REQUEST, sequence, records))
        assert wire.read(connection, len(request)) == request

    def answer(connection, sequence, records):
        connection.sendall(wire.frame(wire.message(wire.REPLY, sequence, records)))

    with socket.create_server(("127.0.0.1", 0)) as listener, background(
            BIN / "ibkv", "bench", f"127.0.0.1:{listener.getsockname()[1]}", *TCP, "--json", "--threads", 2, "--ops", 2,
            "--no-preload", "--keys", 1, "--mix", "probe=1", stdout=subprocess.PIPE) as client:
        listener.settimeout(60)
        with listener.accept()[0] as fast, listener.accept()[0] as slow:
            for connection in (fast, slow):
                connection.settimeout(60)
                connection.sendall(wire.read(connection, wire.GREETING_SIZE))
            for connection in (fast, slow):
                expect(connection, 0, [wire.operation(wire.PROBE, 0)])
            answer(fast, 0, [bytes([wire.DONE])])
            expect(fast, 1, [])
            answer(fast, 1, [])
            answer(slow, 0, [bytes([wire.DONE])])
            sequences = {fast: 2, slow: 1}
            while sequences:  # On a busy machine, more empty requests may come before the goodbyes.
                for connection in select.select(list(sequences), [], [])[0]:
                    if wire.read(connection, 8) == wire.frame(b""):
                        del sequences[connection]
                        continue
                    assert wire.read(connection, 16) == wire.message(wire.REQUEST, sequences[connection], [])
                    answer(connection, sequences[connection], [])
                    sequences[connection] += 1
            one = json.loads(client.communicate(timeout=60)[0])["passes"][0]
    assert (client.returncode, one["ops"], one["messages"], one["corrupt"]) == (0, 2, 4, 0)


def test_a_killed_client_leaves_the_server_serving(server):
    with endless_bench(server):
        pass
    server.says(r"lost \S+ after [\d,]+ operations: the connection was closed")
    assert server.still_serves()


@pytest.mark.parametrize("how, cause", [
    (signal.SIGKILL, "the connection was closed"),
    (signal.SIGTERM, "the connection was closed"),
    (signal.SIGSTOP, "no answer within 3000 ms"),
])
def test_a_dead_server_is_a_clear_error(server, how, cause):
    with endless_bench(server, "--timeout", 3000) as client:
        server.process.send_signal(how)
        output, errors = client.communicate(timeout=60)
    assert client.returncode == 3 and f"lost the server at {server.address}: {cause}" in errors
    result = json.loads(output)
    assert not result["complete"] and not result["passes"][0]["complete"] and result["passes"][0]["ops"] > 0
    assert how != signal.SIGTERM or server.process.wait(timeout=60) == 0


def test_an_interrupted_run_reports_what_it_has(server):
    with endless_bench(server, "--repeat", 2) as client:
        client.send_signal(signal.SIGINT)
        result = json.loads(client.communicate(timeout=60)[0])
    assert client.returncode == 4 and [one["complete"] for one in result["passes"]] == [False]
    server.says(f"finished after {result['passes'][0]['ops']:,} operations")


def test_no_server_leaves_scrape_ok_0(tmp_path):
    result = bench(f"127.0.0.1:{free_port()}", "--format", "prometheus", "--output", tmp_path / "kv.prom", exit=3)
    assert "Connection refused" in result.stderr
    assert Metrics((tmp_path / "kv.prom").read_text()).value("rdma_kv_scrape_ok") == 0


@pytest.mark.parametrize("options, message", [
    (["--ops", 1, "--duration", 1], "not both"),
    (["--value-size", "16M", "--batch", 64], "the limit is 1 GiB"),
    (["--value-size", "1K,1024"], "given twice"),
    (["--trace", "-", "--keys", 5], "--trace decides the keys"),
    (["--distribution", "trace"], "needs --trace"),
    (["--skew", 1], "needs --distribution zipfian"),
    (["--repeat", "often"], "or auto"),
    (["--cpus", 8000], "cannot run on CPU 8000"),
    (["--fail-on-counters"], "needs -d"),
])
def test_contradictions_are_usage_errors(options, message):
    assert message in bench(f"127.0.0.1:{free_port()}", *options, exit=2).stderr
