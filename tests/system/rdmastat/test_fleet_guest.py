"""Six hosts with two Soft-RoCE rails each, whose leaves speak LLDP through a real lldpd."""

import json
import shutil
from pathlib import Path

import pytest
from support.fleet import compare, verdicts
from support.tools import ROOT, guest, run

SCRIPT = r"""
set -e
"$LAB/roce-fabric" 2 1 3 2
cp -a "$DAEMONS"/usr/sbin/lldp* /usr/sbin && cp -a "$DAEMONS"/usr/lib/*/liblldpctl* /usr/lib
echo _lldpd:x:990: >>/etc/group && echo _lldpd:x:990:990::/run/lldpd:/bin/false >>/etc/passwd
echo 'configure lldp tx-interval 1
      configure lldp tx-hold 100' >/etc/lldpd.conf

# Each leaf gets one rail, but the cables of host 4 are the other way round.
for host in 0 1 2 3 4 5; do for rail in 0 1; do
  ip -n leaf$((host / 3)) link set h${host}r$rail down
  ip -n leaf$((host / 3)) link set h${host}r$rail netns leaf$((host == 4 ? 1 - rail : rail))
done; done
for leaf in 0 1; do
  for host in 0 1 2 3 4 5; do
    echo "link set h${host}r$((host == 4 ? 1 - leaf : leaf)) name swp$((host + 1)) up"
  done | ip -n leaf$leaf -batch -
  ip netns exec leaf$leaf unshare --uts sh -c "hostname leaf$leaf &&
    lldpd -I 'swp*' -u /run/leaf$leaf.socket -p /run/leaf$leaf.pid"
done
lldpd -r -I 'eh*'
until [ "$(lldpctl -f keyvalue | grep -c 'chassis.name=leaf')" = 12 ]; do sleep 1; done
lldpctl -f json0 >"$OUT/lldp.json"
for host in 0 1 2 3 4 5; do
  unshare --uts sh -c "hostname gpu$host && rdmastat snapshot 'h${host}r*' -t 60000 --lldp $OUT/lldp.json"
done >"$OUT/hosts.jsonl"
"""


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    out = tmp_path_factory.mktemp("guest")
    daemons = Path(shutil.which("lldpd")).parents[2]
    guest(f"LAB={ROOT / 'tests/lab'} DAEMONS={daemons}\n{SCRIPT}", out)
    return (out / "hosts.jsonl").read_text()


def serious(report):
    return [verdict for verdict in verdicts(report) if verdict[0] != "info"]


def test_the_snapshot_has_what_the_kernel_and_lldpd_tell(lines):
    port = json.loads(lines.splitlines()[2])["ports"][1]
    assert [port["settings"][name] for name in ("mtu", "address", "subnet", "gid_index")] == [
        4200, "198.18.2.5", "198.18.2.4/30", 1]
    assert [(each["netdev"], each["name"], each["port"]) for each in port["neighbours"]] == [("eh2r1", "leaf1", "swp3")]


def test_swapped_rails_are_found_without_a_plan(lines):
    report = compare(lines, exit=1)
    assert serious(report) == [("warning", "rail", ["gpu4"])]
    assert report["findings"][0]["advice"] == "Swap the cables in leaf1 swp5 and leaf0 swp5."
    assert serious(compare("".join(line for line in lines.splitlines(True) if "gpu4" not in line), exit=0)) == []


def test_and_with_one(lines, tmp_path):
    rows = [f"leaf{rail},{host + 1},gpu{host},h{host}r{rail}" for host in range(6) for rail in range(2)]
    (tmp_path / "plan.csv").write_text("\n".join(["From,From Port,To,To Port", *rows]))
    report = compare(lines, "--expect", tmp_path / "plan.csv", exit=1)
    assert serious(report) == [("warning", "wrong_cable", ["gpu4"])] and report["complete"]
    assert "SwitchName=leaf0 Nodes=gpu[0-5]\n" in run("rdmastat", "compare", "--format", "slurm", input=lines).stdout
