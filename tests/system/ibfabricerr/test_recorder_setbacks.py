"""What goes wrong around the recorder costs no sweep and no fault."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.frozen import FROZEN
from support.site import ANY, stamp
from support.timer import UnitTimer
from support.tools import run, run_json

OPEN = [("bit_errors", "open")]


def damage_a_cable(site, *options):
    site.record(0, *options)
    site.counters("leaf001", 1)["SymbolErrorCounter"] += 400
    site.record(1, *options)


def published(folder):
    return (folder / "rdmakit-fabric-check.prom").read_text()


@pytest.mark.parametrize("option, name, exit", [
    ("--acknowledged", "typo", 2), ("--expect", "absent", 2), ("--threshold-file", "typo", 2),
    ("--node-name-map", "absent", 2), ("--textfile-dir", "absent", 3)])
def test_a_bad_file_is_reported_once_the_sweep_is_stored(site, option, name, exit):
    site.record(0)
    (site.folder / "typo").write_text("node00004 tomorow ticket\n")
    site.counters("leaf001", 1)["SymbolErrorCounter"] += 400
    textfiles = [] if option == "--textfile-dir" else ["--textfile-dir", site.folder]
    result = run(*map(str, site.command(1)), *textfiles, option, site.folder / name, exit=exit)
    assert result.stderr.count(str(site.folder / name)) == 1 and "SymbolErrorCounter +400" in result.stdout
    assert site.events() == [(stamp(1), "errors")] and site.faults() == OPEN
    if textfiles:
        assert 'rule="bit_errors"' in published(site.folder) and "ibfabric_check_watch_ok 0" in published(site.folder)


def test_a_typo_pages_nobody_for_what_was_acknowledged(site):
    known = site.folder / "known"
    known.write_text("node00004 2199-01-01 ticket\n")
    options = ["--acknowledged", known, "--textfile-dir", site.folder]
    damage_a_cable(site, *options)
    known.write_text("node00004 tomorow ticket\n")
    run(*map(str, site.command(2)), *options, exit=2)
    assert 'severity="info",kind="physical"' in published(site.folder)


def test_a_run_that_fails_ends_no_alert(site):
    damage_a_cable(site, "--textfile-dir", site.folder)
    (series,) = [line for line in published(site.folder).splitlines() if 'rule="bit_errors"' in line]
    run("ibfabricerr", "record", *site.history, "--textfile-dir", site.folder, "-C", "nothing", exit=3)
    assert series in published(site.folder) and "ibfabric_check_scrape_ok 0" in published(site.folder)


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def pages_of(path, table):
    """The offsets of the table's pages, once all of the log is in the file."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return [offset for offset, in database.execute("SELECT pgoffset FROM dbstat WHERE name = ?", [table])]


@pytest.mark.parametrize("table, faults", [("seals", OPEN), ("events", OPEN), ("book", OPEN), ("sqlite_schema", [])])
def test_a_damaged_history_is_set_aside_and_recording_goes_on(site, table, faults):
    damage_a_cable(site)
    overwrite(site.path, pages_of(site.path, table)[0] + (100 if table == "sqlite_schema" else 0), b"\xff" * 64)
    damaged = site.path.read_bytes()
    assert "set aside as" in run(*map(str, site.command(2)), exit=ANY).stderr
    assert (site.folder / "fabric.db.corrupt").read_bytes() == damaged
    site.record(3)
    assert [fault for fault in site.faults() if fault[1] == "open"] == faults


def test_no_bit_flip_changes_the_events_unnoticed(site):
    for minute in range(12):
        site.counters("leaf001", 1 + minute % 3)["SymbolErrorCounter"] += 400
        site.record(minute)
    pages = pages_of(site.path, "events") + pages_of(site.path, "seals")
    whole = site.path.read_bytes()
    right = run_json("ibfabricerr", "events", *site.history)["events"]
    used = [page + offset for page in pages for offset in range(4096) if whole[page + offset]]
    copy, chance, noticed = site.folder / "copy.db", random.Random(25), 0
    for offset in chance.sample(used, 220):
        copy.write_bytes(whole)
        overwrite(copy, offset, bytes([whole[offset] ^ 1 << chance.randrange(8)]))
        result = run("ibfabricerr", "events", "--history", copy, "--json", exit=(0, 2, 4))
        assert json.loads(result.stdout)["events"] == right if result.returncode == 0 else "damaged" in result.stderr
        noticed += result.returncode != 0
    assert noticed > 180


@pytest.mark.parametrize("wrong", ["1970-01-01T00:05", "2031-01-01T00:00"])
def test_one_sweep_with_a_wrong_clock_spoils_nothing(small, wrong):
    timer = UnitTimer(small)
    for minute in range(6):
        if minute in (1, 3):
            small.plant("leaf001", minute, SymbolErrorCounter=400)
        timer.tick(minute, time=wrong if minute == 3 else None)
    faults = timer.json("faults", exit=1)["faults"]
    assert [(fault["severity"], fault["opened"][:15]) for fault in faults] == [("critical", "2026-01-05T00:0")] * 2
    events = timer.json("events", "--since", "1h", exit=0)["events"]
    assert [event["time"][:15] for event in events] == ["2026-01-05T00:0"] * 2
    span = timer.json("check", "--history", timer.history, "--since", "00:00:30")
    assert span["seconds"] == pytest.approx(300, abs=9)


def test_a_migration_survives_a_kill(site):
    """strace kills the first record at each of its writes."""
    def contents():
        return (run_json("ibfabricerr", "events", *site.history, "--until", stamp(12))["events"],
                site.faults("--all", "--at", stamp(12)))

    def start_anew():
        for path in site.folder.glob("fabric.db*"):
            path.unlink()
        shutil.copy(FROZEN / "ibfabricerr/history-1.db", site.path)

    start_anew()
    before = contents()
    assert len(before[0]) == 6 and len(before[1]) == 3
    site.snapshot = run_json("ibfabricerr", "sweep", *site.history, exit=ANY)
    for nth in range(1, 200):
        start_anew()
        result = run("strace", "-o", "/dev/null", "-e", "trace=pwrite64", "-e",
                     f"inject=pwrite64:signal=KILL:when={nth}", *site.command(13), exit=None)
        assert contents() == before
        site.record(14)
        assert contents() == before and set(before[1]) <= set(site.faults())
        if result.returncode in ANY:
            break
    assert 10 < nth < 199
