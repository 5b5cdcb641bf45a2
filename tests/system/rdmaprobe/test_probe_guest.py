"""The real binary on a routed network of Soft-RoCE adapters. './dev bench probe_repeats' repeats more of this."""

import json
import re

import pytest
from support.browser import assert_valid_html, browser
from support.frozen import FROZEN
from support.frozen_metrics import assert_as_frozen
from support.metrics import checked_metrics
from support.probes import SCENARIOS, in_lab, mismatch
from support.tools import ROOT

NAMES = ["two", "killed", "slow_adapter"]
# As the manual has it, but for the devices, since all nodes share the guest's.
UNDER_SRUN = f"""
hostname localhost
cat >/tmp/job.py <<'JOB'
import os, pathlib, tempfile
from support.slurm import slurm
with slurm(pathlib.Path(tempfile.mkdtemp())) as command:
    print(command("srun", "-N3", "--ntasks-per-node=1", "sh", "-c",
                  "exec rdmaprobe -d h$((2 * SLURM_PROCID))r0 --load --duration 2 --format prometheus"))
JOB
env -u RDMAPROBE_TOKEN PYTHONPATH={ROOT}/tests/system /usr/bin/python3 /tmp/job.py >$OUT/srun 2>$OUT/srun.err
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    scripts = {"srun": UNDER_SRUN, **{name: SCENARIOS[name].script for name in NAMES}}
    scripts["page.html"] = SCENARIOS["slow_adapter"].script.replace("RUN", "FORMAT=html RUN")
    in_lab((3, 2, 2, 1), scripts, directory)
    return directory


@pytest.mark.parametrize("name", NAMES)
def test_a_fault_is_named_and_nothing_else(out, name):
    assert mismatch(out, name, SCENARIOS[name]) is None


def test_under_srun_a_healthy_network_has_no_finding(out):
    metrics = checked_metrics((out / "srun").read_text() or pytest.fail((out / "srun.err").read_text()))
    assert metrics.value("rdma_probe_scrape_ok") == 1 and "rdma_probe_finding" not in metrics.names
    assert metrics.value("rdma_probe_loss_ratio", host="n2", direction="rx") == 0
    assert metrics.value("rdma_probe_rate_bytes_per_second", host="n2", direction="tx") > 0
    assert_as_frozen("rdmaprobe run", (out / "srun").read_text(), "guest")


def test_the_page_has_a_matrix_of_loss_and_one_of_rates(out):
    assert_valid_html(out / "page.html")
    with browser() as web:
        web.open(out / "page.html").assert_quiet()
        assert "h1" in web.one("article").text
        for title in ("Loss by host", "Rate by host"):
            rows = web.one("section", title).find_elements("css selector", "tbody tr")
            assert [row.text.split()[0] for row in rows] == [f"h{host}" for host in range(6)]
        assert [row.text.split()[0] for row in rows if row.find_elements("css selector", ".warning")] == ["h1"]


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_a_result_keeps_its_keys_and_the_manual_has_them(out):
    keys = keys_of(json.loads((out / "two").read_text()))
    assert keys_of(json.loads((FROZEN / "rdmaprobe/result-1.json").read_text())) == keys
    sections = (ROOT / "docs/json.md").read_text().split("\n## ")
    manual = "".join(section for section in sections if section.startswith(("Every tool", "rdmaprobe")))
    assert keys - set(re.findall(r"`(\w+)`", manual)) == set()
