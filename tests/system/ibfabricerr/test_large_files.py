"""Long snapshots and state, up to the limit of 500,000 ports."""

import filecmp
import gzip
import json
import random
import resource
import subprocess

import pytest
from support.tools import BIN, ROOT, run

MOST_PORTS = 500_000


def bare_snapshot(ports):
    rows = (f'{{"guid": "{n // 200 + 1:x}", "port": {n % 200 + 1}}}' for n in range(ports))
    return '{"schema": 1, "ports": [\n' + ",\n".join(rows) + "]}"


def under_cap():
    resource.setrlimit(resource.RLIMIT_AS, (256 * 10**6,) * 2)


def test_what_is_written_at_the_limit_reads_back(tmp_path):
    bare, snapshot, state, copy = (tmp_path / name for name in ("bare", "snapshot", "state", "copy"))
    bare.write_text(bare_snapshot(MOST_PORTS))
    run("ibfabricerr", "sweep", "--json", "--from-file", bare, "--state", state, "--output", snapshot)
    assert snapshot.stat().st_size > 128 * 2**20
    with subprocess.Popen(["gzip", "-1", "-c", snapshot], stdout=subprocess.PIPE) as packer, open(copy, "w") as output:
        subprocess.run([BIN / "ibfabricerr", "sweep", "--json", "--from-file", "-"], stdin=packer.stdout,
                       stdout=output, check=True)
    # Only the time of writing may differ, and it is in the head.
    with open(snapshot) as written, open(copy) as read_back:
        assert written.read(1000).partition('"complete"')[2] == read_back.read(1000).partition('"complete"')[2]
        while piece := written.read(2**20):
            assert piece == read_back.read(2**20)
        assert read_back.read() == ""

    # The state keeps the ports that a sweep lacks.
    state_before = state.rename(tmp_path / "state before")
    state.hardlink_to(state_before)
    bare.write_text(bare_snapshot(1))
    assert run("ibfabricerr", "sweep", "--from-file", bare, "--state", state).stderr == ""
    assert not state.samefile(state_before) and filecmp.cmp(state, state_before, shallow=False)
    for path in tmp_path.iterdir():
        path.unlink()


def test_one_port_more_is_refused():
    result = run("ibfabricerr", "--from-file", "-", input=bare_snapshot(MOST_PORTS + 1), exit=2, preexec_fn=under_cap)
    assert f"standard input:{MOST_PORTS + 2}: there are more ports than the limit of 500,000" in result.stderr


@pytest.mark.parametrize("option, start", [("--from-file", '{"schema": 1'), ("--state", '{"state": "ibfabricerr"')])
def test_a_file_past_the_size_limit_is_refused_unread(tmp_path, option, start):
    with open(tmp_path / "input", "w") as file:
        file.write(start)
        file.truncate(2**32 + 1)
    source = [] if option == "--from-file" else ["--from-file", "/dev/null"]
    result = run("ibfabricerr", *source, option, tmp_path / "input", exit=2, preexec_fn=under_cap)
    assert "the limit of 4096 MiB" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["input"]


def test_a_sweep_that_failed_everywhere_reads_back():
    problems = [{"kind": "counter_query", "guid": f"{n + 1:x}", "port": 1, "name": f"node{n}", "lid": 1, "route": "0,1",
                 "attribute": "PortCounters", "reason": "no answer"} for n in range(70_000)]
    text = json.dumps({"schema": 1, "problems": problems, "ports": [{"guid": "1", "port": 1}]})
    assert len(json.loads(read_back(text.encode(), exit=4))["problems"]) == len(problems)


def read_back(contents, exit=0):
    result = subprocess.run([BIN / "ibfabricerr", "sweep", "--json", "--from-file", "-"], input=contents,
                            capture_output=True)
    assert result.returncode == exit, result.stderr[-2000:]
    return (result.stderr if exit == 2 else result.stdout).decode()


@pytest.fixture(scope="module")
def snapshot():
    """2 MB, with names that look like the border between two rows, and characters that a piece can cut in two."""
    row = json.loads((ROOT / "tests/frozen/ibfabricerr/snapshot-1.json").read_text())["ports"][0]
    rows = [{**row, "guid": f"0x{n + 1:016x}", "name": f'{n} }}, {{"guid": ' + "\U0001f600" * 60, "peer": None,
             "counters": {**row["counters"], "PortXmitData": n}} for n in range(1500)]
    return json.loads(read_back(json.dumps({"schema": 1, "time": "2026-01-01T00:00:00Z", "ports": rows}).encode()))


def with_rows(snapshot, change):
    return json.dumps({**snapshot, "ports": [change(row) for row in snapshot["ports"]]}).encode()


SAVED_AS = {
    "compact": lambda snapshot: json.dumps(snapshot, separators=(",", ":"), ensure_ascii=False).encode(),
    "pretty and sorted": lambda snapshot: json.dumps(snapshot, indent=2, sort_keys=True).encode(),
    "crlf and bom": lambda snapshot: json.dumps(snapshot, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16": lambda snapshot: json.dumps(snapshot, ensure_ascii=False).encode("utf-16"),
    "utf16 in gzip": lambda snapshot: gzip.compress(json.dumps(snapshot, ensure_ascii=False).encode("utf-16"), 1),
    "shuffled keys": lambda snapshot: with_rows(
        snapshot, lambda row: dict(random.Random(row["guid"]).sample(list(row.items()), len(row)))),
    "rows inside rows": lambda snapshot: with_rows(snapshot, lambda row: {**row, "lanes": [{"guid": 1}] * 40}),
    "rows after the ports": lambda snapshot: json.dumps({**snapshot, "later": [{"guid": "1", "port": 9}] * 9}).encode(),
    "a number past 64 bits": lambda snapshot: with_rows(snapshot, lambda row: {**row, "later": 10**30}),
    "escaped keys": lambda snapshot: json.dumps(snapshot).replace('"port', '"\\u0070ort').encode(),
    "padded with zeros": lambda snapshot: json.dumps(snapshot).encode() + bytes(500),
    "a key twice": lambda snapshot: json.dumps(snapshot).replace('"port": ', '"port": 77, "port": ').encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_long_snapshot_reads_alike_however_it_was_saved(snapshot, form):
    assert json.loads(read_back(SAVED_AS[form](snapshot))) == snapshot


@pytest.mark.parametrize("damage, cause", [
    ('"port": -1', '"port" is not a whole number'),
    ('"port": 1, "guid": "1"', "port 1 of 0x0000000000000001 is listed twice"),
    ('"port": 1 1', "bad JSON"),
    ('"port": 1, "a\\x": 1', "bad JSON"),
    ('"port": 1, "x": ' + "[" * 30 + "]" * 30, "nesting is deeper than the limit")])
@pytest.mark.parametrize("index", [1, 2, 700, 1499])
def test_an_error_names_its_line_anywhere_in_a_long_snapshot(snapshot, index, damage, cause):
    rows = [json.dumps(row) for row in snapshot["ports"]]
    rows[index] = rows[index].replace('"port": 1', damage)
    text = '{"schema": 1, "ports": [\n' + ",\n".join(rows) + "\n]}"
    assert f"standard input:{index + 2}: {cause}" in read_back(text.encode(), exit=2)


def test_a_long_gzip_that_is_cut_short_says_so(snapshot):
    message = read_back(gzip.compress(json.dumps(snapshot).encode())[:-100], exit=2)
    assert message == "ibfabricerr: standard input is a gzip file that is cut short; copy it again\n"
