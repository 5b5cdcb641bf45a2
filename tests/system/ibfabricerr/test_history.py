"""The history file: what it gives back, and what it survives."""

import copy
import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.frozen import FROZEN, assert_still_holds
from support.site import ANY, Site, stamp
from support.tools import BIN, run, run_json


def test_sweep_at_equals_what_was_recorded(site):
    minute = 0
    for _ in range(70):
        row = site.random.choice(site.snapshot["ports"])
        lot = site.random.randrange(4)
        if lot == 0:
            row["counters"] = dict.fromkeys(row["counters"], 0)
        elif lot == 1 and row["counters"]:
            row["counters"]["SymbolErrorCounter"] += 7
        counters = row["counters"]
        row["counters"] = {} if lot == 2 else counters
        site.record(minute := minute + site.random.choice([1, 1, 1, 4]))
        row["counters"] = counters
    site.assert_has_all()
    assert site.at(minute + 0.5) == site.recorded[minute] == run_json("ibfabricerr", "sweep", *site.history, exit=ANY)
    assert "its first is from" in run("ibfabricerr", "links", *site.history, "--at", stamp(-1), exit=2).stderr


def test_what_happened_at_02_13(site):
    for minute in range(70, 78):
        site.counters("leaf001", 1)["SymbolErrorCounter"] += 400 * (minute in (73, 74))
        site.counters("leaf001", 1)["SymbolErrorCounter"] *= minute != 76
        site.record(minute)
    assert site.events() == [(stamp(73), "errors"), (stamp(74), "errors"), (stamp(76), "cleared")]
    berlin = {"env": {"TZ": "CET-1"}}
    window = ["--since", "2026-01-05 03:14", "--until", "2026-01-05 03:15"]
    assert site.events(*window, **berlin) == [(stamp(74), "errors")]
    assert site.events("--nodes", "node00004") == site.events() and site.events("--nodes", "node00001") == []
    timeline = " ".join(run("ibfabricerr", "events", *site.history).stdout.split())
    assert "SymbolErrorCounter +800, in 2 sweeps" in timeline

    def errors(*options):
        findings = run_json("ibfabricerr", "check", *site.history, *options, exit=ANY, **berlin)["findings"]
        return [(finding["measurements"][0]["value"], finding["since"])
                for finding in findings if finding["rule"] == "bit_errors"]

    assert errors("--at", "2026-01-05 03:12") == []
    assert errors() == [(800, stamp(73))], "a clear is no repair"
    assert errors("--at", "2026-01-05 03:14") == [(400, stamp(73))]
    assert errors("--since", stamp(71)) == errors("--since", stamp(71), "--until", stamp(75)) == [(800, stamp(73))]
    for options, message in ((["--at", "2 o'clock"], "is not a time"), (["--since", stamp(77)], "no change to judge"),
                             (["--since", stamp(75), "--until", stamp(72)], "is after"), (["-i", 1], "does not go")):
        assert message in run("ibfabricerr", "check", *site.history, *options, exit=2).stderr


def test_a_clock_that_steps_back_and_an_old_snapshot_lose_nothing(site):
    def total():
        text = (site.folder / "rdmakit-fabric.prom").read_text()
        return sum(map(int, re.findall(r"^ibfabric_port_symbol_errors_total\S+ (\d+)", text, re.M)))

    old, totals = copy.deepcopy(site.snapshot), []
    for minute in (60, 61, 30, 31, 62):
        site.counters("leaf001", 1)["SymbolErrorCounter"] += 100
        site.record(minute, "--textfile-dir", site.folder)
        totals.append(total())
    newest, site.snapshot = site.snapshot, old
    site.record(10)
    site.snapshot = newest
    site.record(63, "--textfile-dir", site.folder)
    assert [*totals, total()] == [totals[0] + rise for rise in (0, 100, 200, 300, 400, 400)]
    assert site.events() == [(stamp(minute), "errors") for minute in (61, 30, 31, 62)]
    site.assert_has_all()


def test_old_traffic_goes_first_and_the_file_stays_under_its_size(site):
    for minute in range(200):
        site.counters("leaf001", 1)["SymbolErrorCounter"] += minute % 20 == 1
        run(*map(str, site.command(minute)), "--history-size", "160K", exit=ANY)
        assert sum(path.stat().st_size for path in site.folder.glob("fabric.db*")) <= 160 * 1024
    oldest, newest = site.at(1), site.at(199)
    assert [problem["kind"] for problem in oldest["problems"]] == ["traffic_dropped"] and newest["complete"]
    assert "SymbolErrorCounter" in oldest["ports"][0]["counters"] and oldest["ports"][0]["tx_bytes"] is None
    assert len(site.events()) == 10

    for minute in range(200, 500):
        site.counters("leaf001", 1)["SymbolErrorCounter"] += 1
        run(*map(str, site.command(minute)), "--history-size", "128K", exit=ANY)
    assert site.path.stat().st_size <= 128 * 1024 and site.events()[0][0] > stamp(1)
    assert site.events()[-1] == (stamp(499), "errors")


def test_kills_inside_a_write_lose_no_earlier_sweep(site):
    """strace kills the run at its nth write to the history, for each n, so that every kill is inside one."""
    for minute in (0, 1):
        for nth in range(1, 200):
            result = run("strace", "-o", site.folder / "trace", "-e", "trace=pwrite64", "-e",
                         f"inject=pwrite64:signal=KILL:when={nth}", *site.command(100 * minute + nth), exit=None)
            if result.returncode in ANY:
                break
            assert "killed by SIGKILL" in (site.folder / "trace").read_text()
            site.assert_has_all()
            if minute == 0:  # The run after a kill at creation must work, and the next kill meet a new file.
                run(*map(str, site.command(nth)), exit=ANY)
                for path in site.folder.glob("fabric.db*"):
                    path.unlink()
        assert 10 < nth < 99
        site.record(100 * minute + 99)
    site.assert_has_all()
    assert sqlite3.connect(site.path).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_loses_no_earlier_sweep(site):
    """On a small tmpfs of its own, which fills up at a different point of the write each time."""
    for minute in range(3):
        site.record(minute)
    site.command(3)
    (site.folder / "disk").mkdir()
    script = f"""
        for room in 0 8 16 24 32 40 48 56; do
          mount -t tmpfs -o size=400k none disk && cp fabric.db* disk || exit 9
          head -c $((room * 1024)) /dev/zero >disk/spare; cat /dev/zero >disk/filler 2>/dev/null; rm disk/spare
          ibfabricerr record --history disk/fabric.db --from-file now.json --textfile-dir . >/dev/null 2>>errors
          echo $? $(grep '^ibfabric_scrape_ok' rdmakit-fabric.prom)
          ibfabricerr sweep --history disk/fabric.db --at {stamp(2)} --json >while-full-$room
          rm disk/filler
          ibfabricerr record --history disk/fabric.db --from-file now.json >/dev/null; [ $? -le 1 ] || exit 8
          umount disk
        done"""
    env = {"PATH": f"{BIN}:{os.environ['PATH']}"}
    lines = run("unshare", "-rm", "sh", "-c", script, cwd=site.folder, env=env).stdout
    assert lines.splitlines()[0] == "3 ibfabric_scrape_ok 0" and lines.splitlines()[-1].endswith("ok 1")
    assert re.search("cannot write .*(full|No space)", (site.folder / "errors").read_text())
    assert [json.loads(path.read_text()) for path in site.folder.glob("while-full-*")] == [site.recorded[2]] * 8


def test_an_unprivileged_user_reads_while_record_writes(snapshot):
    """Root becomes nobody. Any other user loses the right to write, which comes to the same."""
    with tempfile.TemporaryDirectory() as name:
        site = Site(Path(name), snapshot)
        site.record(0)
        shutil.copy(BIN / "ibfabricerr", site.folder)
        site.folder.chmod(0o755)
        nobody = {"user": 65534, "group": 65534} if os.getuid() == 0 else {}
        read = [str(site.folder / "ibfabricerr"), "sweep", *site.history, "--at", stamp(0), "--json"]
        for nth in (1, 3, 6, 9, 12):
            slow = ["strace", "-o", "/dev/null", "-e", f"inject=pwrite64:delay_enter=400000:when={nth}"]
            with subprocess.Popen([*slow, *map(str, site.command(nth))], stdout=subprocess.DEVNULL) as writer:
                while writer.poll() is None:
                    assert json.loads(run(*read, **nobody).stdout) == site.recorded[0]
            assert writer.returncode in ANY
        query = ("import sqlite3, sys; db = sqlite3.connect(f'file:{sys.argv[1]}?mode=ro', uri=True); "
                 "db.execute('BEGIN'); "
                 "print(db.execute('SELECT count(*) FROM sweeps').fetchone()[0], flush=True); input()")
        with subprocess.Popen(["/usr/bin/python3", "-c", query, site.path], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True, **nobody) as reader:
            assert reader.stdout.readline() == "6\n"
            site.record(20)
            reader.communicate("\n")

        (site.folder / "copies").mkdir()
        shutil.copy(site.path, site.folder / "copies")
        read[3] = site.folder / "copies/fabric.db"
        assert json.loads(run(*read, **nobody).stdout) == site.recorded[0]
        assert os.listdir(site.folder / "copies") == ["fabric.db"]


def test_a_foreign_file_is_refused_and_left_alone(site):
    site.record(0)
    ours = site.path.read_bytes()
    other = sqlite3.connect(site.folder / "other.db")
    other.execute("CREATE TABLE sweeps (id)")
    other.close()
    for name, contents, message in (
            ("text", b"127.0.0.1 localhost\n", "is not a history"),
            ("snapshot", (site.folder / "now.json").read_bytes(), "is not a history"),
            ("database", (site.folder / "other.db").read_bytes(), "is not a history"),
            ("later", ours[:63] + b"\x63" + ours[64:], "upgrade")):
        (site.folder / name).mkdir()
        path = site.folder / name / "file"
        path.write_bytes(contents)
        for command in (["record", "--from-file", site.folder / "now.json"], ["events"], ["check"]):
            assert message in run("ibfabricerr", *command, "--history", path, exit=2).stderr
        assert [(each.name, each.read_bytes()) for each in path.parent.iterdir()] == [("file", contents)]

    elsewhere = (site.folder / "now.json").read_text().replace("0x0002c903", "0x0008f104")
    result = run("ibfabricerr", "record", *site.history, "--from-file", "-", input=elsewhere, exit=2)
    assert "another fabric" in result.stderr and site.path.read_bytes() == ours


def test_a_damaged_sweep_is_named_and_recording_goes_on(site):
    for minute in range(3):
        site.record(minute)
    with sqlite3.connect(site.path) as database:
        database.execute("UPDATE sweeps SET frame = substr(frame, 1, length(frame) - 1) WHERE id = 2")
    assert "is damaged" in run("ibfabricerr", "sweep", *site.history, exit=2).stderr
    assert "totals start afresh" in run(*map(str, site.command(3)), exit=ANY).stderr
    assert site.at(0) == site.recorded[0] and site.at(3)["time"] == stamp(3)


@pytest.mark.parametrize("version", [1, 2])
def test_the_frozen_history_still_opens_and_takes_more(site, version):
    shutil.copy(FROZEN / f"ibfabricerr/history-{version}.db", site.path)
    promised = json.loads((FROZEN / f"ibfabricerr/history-{version}.json").read_text())
    for minute in (10 ** 5, 10 ** 5 + 1):  # Before and after any migration.
        for command, answer in promised.items():
            until = [] if "--at" in command else ["--until" if command == "events" else "--at", stamp(12)]
            assert_still_holds(answer, run_json("ibfabricerr", *command.split(), *until, *site.history, exit=ANY))
        site.record(minute)
    site.assert_has_all()
