"""The physical layer in ibdiagnet's folder."""

import gzip
import random
import shutil

import pytest
from support.tools import ROOT, run, run_json

CASE = ROOT / "tests/cases/ibdiagnet"
CABLES = (CASE / "ibdiagnet2.cables").read_text()
RULES = {"high_ber", "weak_lane", "weak_light", "strong_light", "hot_module", "hot_chip", "fan_stopped", "odd_firmware"}
TRUTH = {("weak_light", "2000", 4), ("hot_module", "2040", 7), ("odd_firmware", "20c0", None)}


def folder_with(tmp_path, cables, name="ibdiagnet2.cables"):
    shutil.copy(CASE / "ibdiagnet2.db_csv", tmp_path)
    (tmp_path / name).write_bytes(cables.encode() if isinstance(cables, str) else cables)
    return tmp_path


def physical_findings(path):
    report = run_json("ibfabricerr", "check", "--from-file", path, exit=1)
    return {
        (f["rule"], f["ends"][0]["guid"][-4:], f["ends"][0]["port"]): f
        for f in report["findings"]
        if f["rule"] in RULES
    }


def modules(path, **options):
    rows = run_json("ibfabricerr", "phy", "--from-file", path, **options)["ports"]
    return {(row["guid"][-4:], row["port"]): row["module"] for row in rows if row["module"]}


def test_the_case_is_judged_whole_without_the_flag():
    found = physical_findings(CASE)
    assert found.keys() == TRUTH and {finding["severity"] for finding in found.values()} == {"warning"}
    assert "lane 3 receives -9 dBm (the module's limit is -6)" in found["weak_light", "2000", 4]["evidence"]
    assert "AC0001" in found["weak_light", "2000", 4]["evidence"]
    assert "83 C, above its own limit of 80" in found["hot_module", "2040", 7]["evidence"]
    assert "31.2012.1024" in found["odd_firmware", "20c0", None]["evidence"]


def test_modules_and_nodes_of_the_case():
    found = modules(CASE)
    assert found["2000", 4]["rx_dbm"] == [2, 2, -9, 2] and found["2040", 26]["rx_dbm"] == [-40] * 4
    assert [found["2000", 5][key] for key in ("optical", "length_m", "celsius", "rx_dbm")] == [False, 2, None, None]
    assert modules(CASE / "ibdiagnet2.cables") == found
    nodes = {node["guid"][-4:]: node for node in run_json("ibfabricerr", "nodes", "--from-file", CASE)["nodes"]}
    assert [nodes["1000"][key] for key in ("model", "firmware", "psid", "uptime_seconds", "celsius")] == [
        "Quantum-2", "31.2012.1068", "MT_0000000577", 0x13C680, 54]


@pytest.mark.parametrize("form", [
    lambda text: text.replace("\n", "\r\n"), str.upper, lambda text: text.encode("utf-16"),
    lambda text: text.replace("\n", " \n\n"), lambda text: text.replace(": ", ":\t")])
def test_forms_that_people_save(tmp_path, form):
    assert physical_findings(folder_with(tmp_path, form(CABLES))).keys() == TRUTH


def test_gzip(tmp_path):
    assert (
        physical_findings(folder_with(tmp_path, gzip.compress(CABLES.encode()), "ibdiagnet2.cables.gz")).keys() == TRUTH
    )


@pytest.mark.parametrize(
    "source, high, low, limits",
    [
        ("PHY_DD", 3162, 251, [-6, 5]),
        ("SMP", 31620, 2512, [-6, 5]),
        ("SMP", 3162, 251, [None, None]),
        ("PHY_DD", 12589, 251, [-6, 11]),
        ("PHY_DD", 0, 0, [None, None]),
        ("PHY_DD", "N/A", "N/A", [None, None]),
        ("PHY_DD", 5, -6, [-6, 5]),
    ],
)
def test_limits_in_each_unit_and_none_where_it_is_unclear(tmp_path, source, high, low, limits):
    text = CABLES.replace("PHY_DD", source).replace("HighThresh: 4", f"HighThresh: {high}").replace("65530", str(low))
    folder = folder_with(tmp_path, text.replace("inf mW, 65527.000 dBm", "0.123 mW, -9.101 dBm"))
    module = modules(folder)["2000", 4]
    assert [module["rx_dbm_low"], module["rx_dbm_high"], module["rx_dbm"][2]] == [*limits, -9.1]
    assert (("weak_light", "2000", 4) in physical_findings(folder)) == (limits[0] is not None)


def test_a_site_of_healthy_modules_raises_no_alarm(tmp_path):
    choose = random.Random(17)
    head, healthy, _, copper, _, dark = CABLES.split("\n\n\n")[:6]
    records = []
    for row in run_json("ibfabricerr", "sweep", "--from-file", CASE)["ports"]:
        record = choose.choice([healthy, healthy, copper]) if row["peer"] else choose.choice([dark, copper])
        heading = record.splitlines()[1]
        record = record.replace(
            heading, f'Port={row["port"]} Lid=0x1 GUID={row["port_guid"] or row["guid"]} Port Name=x/U1/P1'
        )
        level = choose.randint(-2, 4) % 65536
        records.append(record.replace("57C", f"{choose.randint(30, 80)}C").replace(" 2.000 dBm", f" {level}.000 dBm"))
    folder = folder_with(tmp_path, "\n\n\n".join([head, *records, ""]))
    assert len(modules(folder)) > 400
    assert physical_findings(folder).keys() == {("odd_firmware", "20c0", None)}


def test_a_broken_or_old_file_costs_only_the_modules(tmp_path):
    broken = folder_with(tmp_path, CABLES.replace("Port=5 Lid=0x0002 GUID=0x0200000000002000", "Port=5 Lid=0x0002"))
    report = run_json("ibfabricerr", "check", "--from-file", broken, exit=1)
    assert [problem["error"] for problem in report["problems"]] == [
        f"the modules were not read: {broken}/ibdiagnet2.cables:63: expected GUID= and a number"]
    assert report["ports_checked"] == 216

    cut = folder_with(tmp_path, CABLES[:CABLES.index("RXPowerLowThresh: 65530") + 20])
    assert modules(cut, exit=4)["2000", 3]["rx_dbm_low"] is None

    old = folder_with(tmp_path, CABLES.replace("2026-01-05", "2025-11-02"))
    assert "is from another run" in run("ibfabricerr", "phy", "--from-file", old).stderr and not modules(old)

    endless = folder_with(tmp_path, CABLES + "Key: " + "1" * 70_000)
    assert "limit of 64 KiB" in run("ibfabricerr", "phy", "--from-file", endless, exit=4).stderr


def test_a_serial_stays_text(tmp_path):
    folder = folder_with(tmp_path, CABLES.replace("AC0003", '=1+1"\a'))
    for form in ("table", "csv", "prometheus"):
        printed = run("ibfabricerr", "phy", "--from-file", folder, "--format", form).stdout
        assert "1+1" in printed and "\a" not in printed and ',"=1' not in printed
