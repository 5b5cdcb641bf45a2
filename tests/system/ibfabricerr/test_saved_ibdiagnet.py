"""ibdiagnet's .db_csv and its folder."""

import csv
import gzip
import io
import json
import random
import resource
import tarfile

import pytest
from support.saved import CASES, IBDIAGNET, db_csv, ports, problems, read, refusal_of, sections
from support.tools import BIN, run, run_json

FILE = IBDIAGNET / "ibdiagnet2.db_csv"
KEY = "5ec2e75ec2e7"


@pytest.fixture(scope="module")
def reference():
    return run_json("ibfabricerr", "sweep", "--from-file", FILE)


def small(**changes):
    """A switch with four ports, and an adapter on the first."""
    tables = {
        "NODES": ["NodeDesc,NumPorts,NodeType,NodeGUID", '"edge",4,2,0xa0', '"wren",1,1,0x1'],
        "PORTS": ["NodeGuid,PortNum,MKey,LID,LMC,PortState,LinkWidthActv,LinkSpeedActv", f"0xa0,0,0x{KEY},9,0,4,2,1",
                  f"0xa0,1,0x{KEY},77,0,4,2,2052", f"0x1,1,0x{KEY},4,2,4,2,2052"],
        "LINKS": ["NodeGuid1,PortNum1,NodeGuid2,PortNum2", "0xa0,1,0x1,1"],
        "PM_INFO": ["NodeGUID,PortNumber,SymbolErrorCounter", "0xa0,1,0", "0x1,1,0"],
        "SM_INFO": ["NodeGUID,Sm_Key", f"0xa0,0x{KEY}"],
        **changes}
    return db_csv({name: lines for name, lines in tables.items() if lines is not None})


def test_the_case_gives_its_links_and_true_counters(reference):
    assert len(run_json("ibfabricerr", "links", "--from-file", FILE)["links"]) == 108
    assert reference["time"] == "2026-01-05T09:00:00.000Z" and reference["whole_fabric"]
    damaged = {row["name"]: (row["counters"]["SymbolErrorCounter"], row["counters"]["PortRcvErrors"],
                             row["counters"]["LinkDownedCounter"], row["saturated"], row["invalid"])
               for row in reference["ports"] if row["counters"].get("SymbolErrorCounter")}
    assert damaged == {"wren-4 mlx5_0": (65535, 5120, 0, ["SymbolErrorCounter"], []),
                       "wren-6 mlx5_2": (28, 0, 0, [], []),
                       "wren-12 mlx5_3": (18200, 0, 0, [], []),
                       "wren-17 mlx5_2": (9400, 65535, 0, ["PortRcvErrors"], ["PortRcvErrors"]),
                       "wren-21 mlx5_1": (65535, 880400, 31, ["SymbolErrorCounter"], [])}
    rows = {(int(row["guid"], 16), row["port"]): row for row in reference["ports"]}
    for given in csv.DictReader(sections(FILE.read_text())["PM_INFO"]):
        counters = rows[int(given["NodeGUID"], 16), int(given["PortNumber"])]["counters"]
        assert "PortLoopingErrors" not in counters and "PortMalformedPktErrors" in counters
        for name, column in (("PortXmitData", "PortXmitDataExtended"), ("PortUnicastRcvPkts", "PortUniCastRcvPkts"),
                             ("PortInactiveDiscards", "PortInactiveDiscards")):
            assert counters[name] == int(given[column])
    uplink = rows[0x0200000000002000, 63]
    assert [uplink[key] for key in ("label", "lid", "state", "width", "speed", "vendor_id", "device_id")] == [
        "1/32/1", 2, "active", 4, "NDR", 0x2c9, 0xd2f2]
    assert (uplink["fastest_supported"], uplink["uptime_seconds"]) == ("NDR", 0x83d600)
    assert rows[0x0200000000002000, 50]["state"] == "down" and (0x0200000000002000, 0) not in rows


def test_folder_and_gzip(reference, tmp_path):
    assert "without ibdiagnet's" in run("ibfabricerr", "--from-file", tmp_path, exit=2).stderr
    (tmp_path / "ibdiagnet2.ibnetdiscover").write_text((CASES / "mixed-models.txt").read_text())
    assert len(run_json("ibfabricerr", "links", "--from-file", tmp_path)["links"]) == 4
    packed = tmp_path / "ibdiagnet2.db_csv.gz"
    packed.write_bytes(gzip.compress(FILE.read_bytes()))
    for path in (packed, tmp_path):
        assert run_json("ibfabricerr", "sweep", "--from-file", path) == reference
    with_modules = run_json("ibfabricerr", "sweep", "--from-file", IBDIAGNET)
    assert sum(bool(row.pop("phy", None)) for row in with_modules["ports"]) > 0 and with_modules == reference
    report = run_json("ibfabricerr", "--from-file", packed, "--since", IBDIAGNET, "--expect", tmp_path, exit=(0, 1))
    assert {f["kind"] for f in report["findings"] if f["rule"] != "odd_firmware"} <= {"saturated"}
    (tmp_path / "monday.db_csv.gz").write_bytes(packed.read_bytes()[:-500])
    assert "several runs" in run("ibfabricerr", "--from-file", tmp_path, exit=2).stderr
    assert "cut short" in run("ibfabricerr", "--from-file", tmp_path / "monday.db_csv.gz", exit=2).stderr
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as archive:
        archive.add(IBDIAGNET, "ibdiagnet2")
    assert "unpack it" in run("ibfabricerr", "--from-file", tmp_path / "all.tgz", exit=2).stderr


@pytest.mark.parametrize("seed", range(4))
def test_order_and_case_do_not_matter(reference, seed):
    rng, tables = random.Random(seed), [("NEW_IN_2030", ["a,b", '"1,2']), ("SWITCHES", [])]
    for name, lines in sections(FILE.read_text()).items():
        rows = list(csv.reader(lines))
        rows[0] = [rng.choice([str.upper, str.lower])(column) for column in rows[0]]
        order, text = rng.sample(range(len(rows[0])), len(rows[0])), io.StringIO()
        csv.writer(text, quoting=seed % 2).writerows([row[column] for column in order] for row in rows)
        tables.append((name, text.getvalue().splitlines()))
    rng.shuffle(tables)
    assert read("sweep", db_csv(dict(tables))) == (reference, "")


@pytest.mark.parametrize("name", sections(FILE.read_text()))
def test_any_section_may_be_missing_or_empty(name):
    tables = sections(FILE.read_text())
    for changed in ({**tables, name: tables[name][:1]}, {key: tables[key] for key in tables if key != name}):
        report, _ = read("links", db_csv(changed), exit=4 if name in ("NODES", "LINKS", "PM_INFO") else 0)
        assert len(report["links"]) == (0 if name == "LINKS" else 108)


@pytest.mark.parametrize("name", ["a, b", 'rack "7" left', 'disk 3.5"', '"', 'a","b', '",1,1,0x5', "END_NODES", "# x"])
def test_any_description_is_read_as_it_is(name):
    assert (name, 1) in ports(read("sweep", small().replace("wren", name))[0])


@pytest.mark.parametrize("narrow, wide, value, invalid", [
    ("-1", "N/A", None, False), ("0xfffffffffffffffe", "18446744073709551614", None, False), ("7", "-1", 7, False),
    ("N/A", "0x10", 16, False), ("65535", "70000", 70000, False), ("-1", "0x8000000000000000", None, True),
    ("3", "0xffffffffffffffff", 3, True)])
def test_counter_values(narrow, wide, value, invalid):
    text = small(PM_INFO=["NodeGUID,PortNumber,VL15Dropped,PortRcvErrors,PortRcvErrorsExt", "0xa0,1,0,0,0",
                          f"0x1,1,0,{narrow},{wide}"])
    row = ports(read("sweep", text)[0])["wren", 1]
    assert (row["counters"].get("PortRcvErrors"), row["invalid"] == ["PortRcvErrors"]) == (value, invalid)


@pytest.mark.parametrize("code, speed", [(1, "SDR"), (2, "DDR"), (4, "QDR"), (0x10004, "FDR10"), (0x104, "FDR"),
                                         (0x200, "EDR"), (0x404, "HDR"), (0x1000000, "XDR"), (0, None)])
def test_packed_speeds(code, speed):
    assert ports(read("sweep", small().replace("2052", str(code)))[0])["wren", 1]["speed"] == speed


def test_port_0_gives_the_lid_and_is_a_port_only_if_enhanced_or_counted():
    rows = ports(read("sweep", small())[0])
    assert [(key, row["lid"], row["lmc"]) for key, row in rows.items()] == [
        *((("edge", port), 9, 0) for port in (1, 2, 3, 4)), (("wren", 1), 4, 2)]
    for text in (small(SWITCHES=["NodeGUID,ENP0", "0xa0,1"]), small().replace("0xa0,1,0\n", "0xa0,1,0\n0xa0,0,0\n")):
        assert ports(read("sweep", text)[0])["edge", 0]["state"] == "active"


@pytest.mark.parametrize("date, time", [("2026-01-05 17:00:00 CST +0800", "2026-01-05T09:00:00.000Z"),
                                        ("2026-01-05 05:30:00 NST -0330", "2026-01-05T09:00:00.000Z"),
                                        ("2026-01-05 09:00:00", None)])
def test_time(date, time):
    for text in (small(RUN_INFO=["Date,Args", f'"{date}","-o "a,b""']), f"# Running timestamp: {date}\n{small()}"):
        report, _ = read("sweep", text)
        assert (report["time"] if report["time_known"] else None) == time


def test_what_did_not_answer_is_a_problem():
    def errors(*rows):
        return ["Scope,NodeGUID,PortGUID,PortNumber,EventName,Summary", *rows]

    read("sweep", small(WARNINGS_CABLES=errors('PORT,0x1,0x1,1,PORT_NO_RESPONSE,"No response for MAD SMPCableInfo"')))
    for text, problem in (
            (small(ERRORS_PM=errors('PORT,0x1,0x1,1,PORT_NO_RESPONSE,"No response for MAD PMPortCountersGet"')),
             ("counter_query", "wren", 1)),
            (small(ERRORS_DISCOVER=errors("NODE,0xa0,0x0,0,NODE_NO_RESPONSE,No response for MAD SMPSwitchInfoGet")),
             ("node_query", "edge", None)),
            (small().replace("\n0x1,1,0\n", "\n"), ("counter_query", "wren", 1)),
            (small().replace(",4,2,4,2,", ",0,2,4,2,"), ("not_configured", "wren", 1)),
            (small().replace("END_PORTS", "0xa0,3,0,0,0,4,2,2052\nEND_PORTS"), ("silent_neighbor", "edge", 3))):
        assert problems(read("sweep", text, exit=4)[0]) == [problem]


def test_keys_are_never_shown():
    assert KEY not in json.dumps(read("sweep", small()))
    for old, new in ((f"0x1,1,0x{KEY},4", f"0x1,1,0x{KEY}"), (f"0x1,1,0x{KEY},4", f"0x1,1,4,0x{KEY}?"),
                     (f"0x1,1,0x{KEY},4", f"0x1,0x{KEY},1,4")):
        message = refusal_of(small().replace(old, new))
        assert "standard input:11: " in message and KEY not in message and str(int(KEY, 16)) not in message


def test_a_cut_file_never_passes_as_whole():
    text = FILE.read_text().replace("offset:           0", "offset:      207646")
    ends = [text.index(f"END_{name}\n") + len(name) + 5 for name in ("NODES", "PORTS", "LINKS", "SM_INFO")]
    for cut in ends + random.Random(12).sample(range(ends[0], text.index("END_PM_INFO")), 30):
        report, _ = read("sweep", text[:cut], exit=4)
        assert not report["whole_fabric"] and len(report["problems"]) == 1
        assert all(row["state"] != "down" for row in report["ports"])


def under_cap(path, exit):
    return run("ibfabricerr", "sweep", "--json", "--from-file", path, exit=exit,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 * 10**6,) * 2))


def test_sections_that_are_not_needed_take_no_memory(tmp_path):
    filler = gzip.compress((b"0x0200000000001000," * 50 + b"\n") * 10_000)
    (tmp_path / "large").write_bytes(
        gzip.compress(f"{small()}START_PHY_DB1\n".encode()) + filler * 28 + gzip.compress(b"END_PHY_DB1\n"))
    assert len(json.loads(under_cap(tmp_path / "large", exit=0).stdout)["ports"]) == 5


def many_rows(row):
    return "".join(row.format(guid=n // 200 + 1, port=n % 200 + 1, n=n + 1) + "\n" for n in range(500_002)).encode()


PAST_A_LIMIT = {
    "gzip": lambda: gzip.compress(b"vendid=0x2c9\n" * 10**6) * 100,
    "long row": lambda: b"START_NODES\n" + b"\n" * 10**6 + b"x" * 10**6,
    "long name": lambda: small().replace("wren", "x" * 70_000).encode(),
    "nodes": lambda: b"START_NODES\nNodeGUID,NodeType\n" + many_rows("{n},1"),
    "switch ports": lambda: b"START_NODES\nNodeGUID,NodeType,NumPorts\n" + b"".join(
        b"%d,2,254\n" % n for n in range(2000)),
    "labels": lambda: b"START_PORT_HIERARCHY_INFO\nNodeGUID,PortNum,Label\n" + many_rows("{guid},{port},1/1"),
    "ibnetdiscover -p": lambda: many_rows("SW 1 {port} {guid:#x} 4x SDR 'x'"),
    "iblinkinfo": lambda: many_rows('{guid:#x} "x" 1 {port}[] ==(Active/LinkUp)==> 0x1 1 1[] "y"'),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, case):
    (tmp_path / "input").write_bytes(PAST_A_LIMIT[case]())
    assert "the limit of" in under_cap(tmp_path / "input", exit=2).stderr


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "input", "w") as file:
        file.write(small())
        file.truncate(2**32 + 1)
    assert "the limit of 4096 MiB" in under_cap(tmp_path / "input", exit=2).stderr


@pytest.mark.parametrize("tool", ["rdmastat", "rdmans", "ibkv"])
def test_rdmastat_loads_no_zlib_and_libcsv_is_only_for_traces(tool):
    needed = run("readelf", "--dynamic", BIN / tool).stdout
    assert "libc.so" in needed and ("libcsv" in needed) == (tool == "ibkv")
    assert ("libz.so" in needed) == (tool != "rdmastat")
