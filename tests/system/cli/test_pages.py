"""--format html, as its reader meets it in Chromium."""

import re

import pytest
from selenium.webdriver.common.keys import Keys
from support.browser import assert_valid_html, browser
from support.fabric import Fabric, large_tree, small_tree
from support.fleet import Host, copies, lines_of
from support.logs import story
from support.planes import PlaneFabric
from support.saved import IBDIAGNET
from support.timer import UnitTimer
from support.tools import ROOT, run, run_json

HTML = ("--format", "html", "--output")
HOSTILE = """x</script><img src=a onerror=alert(1)>'&amp;<!--{{tone}}"""


@pytest.fixture(scope="module")
def chromium():
    with browser() as running:
        yield running


@pytest.fixture
def web(chromium):
    yield chromium
    chromium.assert_quiet()


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """A damaged host cable and a flapping uplink."""
    with Fabric(tmp_path_factory.mktemp("faulty"), small_tree()) as fabric:
        fabric.run("ibfabricerr", "sweep", "--json", "--output", "before.json")
        fabric.plant("leaf001", 2, SymbolErrorCounter=9000)
        fabric.plant("leaf002", 6, LinkDownedCounter=2)
        fabric.check = ("ibfabricerr", "check", "--since", "before.json")
        fabric.page = fabric.directory / "page.html"
        fabric.run(*fabric.check, *HTML, fabric.page, "-y", "0x5ec2e7c0de", exit=1)
        yield fabric


def test_the_verdict_and_the_findings_read_without_scripts(web, faulty):
    web.open(faulty.page, scripts=False)
    assert web.one("h1").text == "1 critical, 1 warning"
    head = web.one("header").text
    assert all(words in head for words in ("18 cables", "baseline", "by ibfabricerr 0.", "Problems\nNone"))
    for finding, article in zip(faulty.json(*faulty.check, exit=1)["findings"], web.texts("article"), strict=True):
        assert finding["advice"] in article and all(end["guid"] in article for end in finding["ends"])
    assert not web.one("#figure").is_displayed()
    assert "5ec2e7c0de" not in faulty.page.read_text().lower()
    assert_valid_html(faulty.page)


def test_choosing_a_finding_shows_its_cable_and_a_switch_its_ports(web, faulty):
    web.open(faulty.page)
    assert web.texts(".box.critical") == ["node00005 mlx5_0"]
    assert web.texts(".box.warning") == ["spine001", "leaf002"]
    web.one("#finding-1 button").click()
    assert web.texts(".box.chosen") == ["spine001", "leaf002"] and web.one("#faults line.chosen")
    assert web.texts("#details td button") == ["leaf002 port 6", "spine001 port 3"]
    web.one(".box", "leaf001").click()
    assert len(web.all("#details tr")) == 1 + 8
    assert web.one("#details tr", "bit_errors").text == "2 4X HDR node00005 mlx5_0 port 1 bit_errors"


def test_it_works_by_keyboard(web, faulty):
    web.open(faulty.page)
    for _ in range(10):
        web.driver.switch_to.active_element.send_keys(Keys.TAB)
        if web.driver.switch_to.active_element.text == "Show on the map":
            break
    web.driver.switch_to.active_element.send_keys(Keys.ENTER)
    assert web.driver.switch_to.active_element == web.one("#details", "node00005")


def test_one_box_finds_a_host_a_guid_and_a_serial_number(web, tmp_path):
    run("ibfabricerr", "check", "--from-file", IBDIAGNET, *HTML, tmp_path / "page.html", exit=None)
    port = next(row for row in run_json("ibfabricerr", "phy", "--from-file", IBDIAGNET)["ports"] if row["module"])
    port["serial"] = port["module"]["serial"]
    web.open(tmp_path / "page.html")
    for typed, found in [("WREN-17", "wren-17 mlx5_0"), (port["guid"], port["guid"]), (port["serial"], port["serial"])]:
        web.one("#search").clear()
        web.one("#search").send_keys(typed, Keys.ENTER)
        assert found in web.one("#details").text and web.all(".box.chosen")
    web.one("#search").send_keys("zz")
    assert web.one("#matches").text == "Nothing matches."


def test_a_phone_the_dark_and_paper(web, faulty):
    web.open(faulty.page, width=360)
    assert web.value("document.documentElement.scrollWidth") <= 360

    def paper(**how):
        return web.open(faulty.page, **how).one("body").value_of_css_property("background-color")

    assert paper(scheme="dark") != paper() == paper(scheme="dark", media="print")
    assert web.one("article", "node00005").is_displayed() and not web.one("#search").is_displayed()


def test_the_browser_knows_every_declaration_of_the_styles(web, faulty):
    web.open(faulty.page)
    styles = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in ROOT.glob("libcore/**/*.css")), flags=re.S)
    declarations = re.findall(r"([a-z-]+): ([^;{}]+?)(?: !important)?;", styles)
    unknown = web.driver.execute_script("return arguments[0].filter((each) => !CSS.supports(...each))", declarations)
    assert len(declarations) > 100 and unknown == []


def test_names_stay_text(web, tmp_path):
    tree = small_tree()
    tree.nodes["node00005"]["description"] = HOSTILE
    tree.nodes["leaf001"]["description"] = "leaf<b>1"
    with Fabric(tmp_path, tree) as fabric:
        fabric.plant("leaf001", 2, SymbolErrorCounter=65535)
        snapshot = fabric.run("ibfabricerr", "sweep", "--json").stdout.replace("leaf<b>1", 'leaf\\"><b>1')
    run("ibfabricerr", "check", "--from-file", "-", *HTML, tmp_path / "page.html", input=snapshot, exit=1)
    web.open(tmp_path / "page.html").one("#finding-0 button").click()
    assert all(HOSTILE in web.one(part).text for part in ("#finding-0", "#details", ".box.adapter"))
    assert web.all("img, b") == [] and web.one(".box", 'leaf"><b>1')
    assert_valid_html(tmp_path / "page.html")


def test_the_policy_lets_nothing_else_run_or_load(chromium, faulty, tmp_path):
    intruder = "<script>document.title = 'taken'</script><img src='other.png'></main>"
    (tmp_path / "page.html").write_text(faulty.page.read_text().replace("</main>", intruder))
    assert chromium.open(tmp_path / "page.html").driver.title != "taken"
    assert sum("Content Security Policy" in entry["message"] for entry in chromium.driver.get_log("browser")) == 2


def test_a_clean_run_has_an_inventory_and_a_partial_one_is_not_clean(web, small):
    page = small.directory / "page.html"
    small.run("ibfabricerr", "check", *HTML, page)
    assert web.open(page).one("header.good h1").text == "No findings"
    inventory = web.one("section", "Inventory").text
    assert all(words in inventory for words in ("12 adapters", "6 between switches 4X HDR (200 Gb/s)"))
    small.run("ibfabricerr", "check", *HTML, page, "--expect-ports", 1, "--nodes", "spine000", exit=4)
    assert web.open(page).one("header.warning h1").text.startswith("Incomplete") and web.all("dd.problem")


def test_cabling_without_counters_is_no_clean_bill(web, small):
    listing = small.run("ibnetdiscover").stdout
    run("ibfabricerr", "check", "--from-file", "-", *HTML, small.directory / "page.html", input=listing)
    assert "no error counters were read" in web.open(small.directory / "page.html").one("header.plain h1").text


def test_the_map_and_the_drawing_honour_a_selection(web, faulty):
    chosen = (*faulty.check, "--nodes", "node[00004-00005]")
    faulty.run(*chosen, *HTML, "chosen.html", exit=1)
    web.open(faulty.directory / "chosen.html")
    assert web.texts(".box") == ["leaf001", "node00005 mlx5_0", "1 more adapter"]
    assert "node[00004-00005], and not the whole fabric" in web.one("header").text
    drawing = faulty.run(*chosen, "--format", "dot", exit=1).stdout
    assert "2 adapters" in drawing and re.findall(r'tooltip="((?:leaf|spine)\d+)"', drawing) == ["leaf001"]
    run("dot", "-Tsvg", input=drawing)


def test_the_slider_shows_the_map_at_a_moment(web, small):
    timer = UnitTimer(small)
    changes = {5: 'Unlink "leaf000"[5]', 20: 'ReLink "leaf000"[5]'}
    for minute in range(41):
        if minute in changes:
            small.console(changes[minute])
            small.configure()
        if minute >= 30:
            small.plant("leaf001", 2, SymbolErrorCounter=500 * (minute - 29))
        timer.tick(minute)
    timer.run("ibfabricerr", "check", "--history", timer.history, *HTML, "page.html", exit=1)
    web.open(small.directory / "page.html")
    lost, damaged = web.all("#bars .lane")
    assert "cable_down, from 2026-01-05 00:05" in lost.text and "to 2026-01-05 00:2" in lost.text
    assert "still open, 5,500 errors" in damaged.text and len(web.all(".lane .errors")) >= 11

    def after(*keys):
        web.one("#slider").send_keys(*keys)
        return web.texts(".box.shaped")

    assert after(Keys.HOME) == []
    assert after(Keys.RIGHT) == ["spine000", "leaf000"] and "00:05:0" in web.one("#moment").text
    assert after(Keys.RIGHT) == []
    assert after(Keys.END) == ["node00005 mlx5_0"]
    web.one("#bars button", "leaf000").click()
    assert web.texts(".box.chosen") == ["spine000", "leaf000"]
    web.one("#all").click()
    assert web.texts(".box.shaped") == ["node00005 mlx5_0"]


def test_the_reference_fabric_takes_less_than_a_megabyte(web, reference):
    reference.run("ibfabricerr", "check", *HTML, "page.html")
    assert (reference.directory / "page.html").stat().st_size < 1_000_000
    assert len(web.open(reference.directory / "page.html").all(".box.switch")) == 65


def test_ten_thousand_nodes_fold(web, tmp_path):
    tree = large_tree()
    tree.cable("leaf123", 21, "spine040", 34, "1xHDR")
    listing = PlaneFabric.listing(tree).replace("w=2 s=4 e=4", "4xHDR")
    run("ibfabricerr", "check", "--from-file", "-", *HTML, tmp_path / "page.html", input=listing, exit=1)
    assert (tmp_path / "page.html").stat().st_size < 5_000_000
    web.open(tmp_path / "page.html")
    assert web.texts(".box.shaped") == ["spine040", "leaf123"] and len(web.all(".box")) < 30
    web.one(".fold", "44 more switches").click()
    assert web.one(".box", "leaf124")


def test_a_fleet_has_the_groups_for_each_setting(web, tmp_path):
    hosts = copies(Host(tmp_path / "host").snapshot(), 9)
    for port in hosts[3]["ports"]:
        port["settings"]["mtu"] = 1500
    run("rdmastat", "compare", "-", *HTML, tmp_path / "page.html", input=lines_of(hosts), exit=1)
    web.open(tmp_path / "page.html")
    assert "elm4" in web.one("article").text
    rows = web.texts("tr")
    assert rows[rows.index("mtu 9000, 1500 8 elm[1-3,5-9]") + 1] == "1500 1 elm4"
    assert_valid_html(tmp_path / "page.html")


def test_a_triage_has_its_verdict_its_log_lines_and_the_timeline(web, tmp_path):
    log = tmp_path / "<img src=a>&amp;.log"
    log.write_text(story("port-error").replace("port error(10)", f"port error(10) {HOSTILE}"))
    report = run_json("rdmatriage", log, exit=1)
    run("rdmatriage", log, *HTML, tmp_path / "page.html", exit=1)
    web.open(tmp_path / "page.html")
    assert web.one("h1").text == report["verdict"] and "Drain birch05." in web.one("header").text
    assert len(web.all("tbody tr")) == len(report["timeline"]) > 1
    assert f"{log.name}:36" in web.one("article").text and web.all("img, script") == []
    assert_valid_html(tmp_path / "page.html")
