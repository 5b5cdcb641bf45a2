"""The Ethernet side, GIDs and `rdmans check` under Debian's kernel, held against ethtool, dcb and ibv_rc_pingpong."""

import json
import re

import pytest
from support.metrics import checked_metrics
from support.optics import cmis_module, qsfp_module
from support.tools import KEEP, ROOT, SOFT_ROCE, guest, kept, run

ETHERNET = r"""
cp "$(command -v rdmastat)" "$(command -v rdmans)" /tmp
nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "/tmp/$1" "${@:2}" -t 60000; }
insmod "$MODULE"
knobs=/sys/module/fake_nic/parameters

ip link set fake0 mtu 4200 up && dcb pfc set dev fake0 prio-pfc 3:on 5:on
rdma link add rxe1 type rxe netdev fake0
ip link add v0 type veth peer name v1 && ip link set v0 up && ip link set v1 up
rdma link add rxe2 type rxe netdev v0
keep show nobody rdmastat -J
keep queues nobody rdmastat -J --queue-counters
keep metrics nobody rdmastat --format prometheus
for name in fake0 v0; do ethtool -S $name >"$OUT/$name.statistics"; done
keep pause ethtool --json -I -a fake0 && ethtool -a fake0 >"$OUT/pause.text"
keep fec ethtool --json -I --show-fec fake0
keep pfc dcb -j pfc show dev fake0
dcb app add dev fake0 dscp-prio 26:3 46:3 && keep snapshot nobody rdmastat snapshot rxe1
rdmastat capture /tmp/capture rxe1 -t 60000 && keep replay rdmastat -J --sysroot /tmp/capture
cp /tmp/capture/sys/class/net/fake0/ethtool_stats "$OUT/captured.statistics"
keep same_name unshare --net --mount bash -c \
  'mount -t sysfs sysfs /sys && ip link add fake0 type veth peer name other && rdmastat rxe1 -J -t 60000'

echo 0 >$knobs/scale && nobody rdmastat check rxe1 --state /tmp/state >/dev/null
keep quiet nobody rdmastat check rxe1 --state /tmp/state -J
echo 2 >$knobs/scale
keep risen nobody rdmastat check rxe1 --state /tmp/state -J
echo 1 >$knobs/growing && keep growing nobody rdmastat -J && echo 0 >$knobs/growing

for kind in cmis qsfp; do
  for half in ${!kind}; do echo $half >$knobs/half_page; done
  keep $kind rdmastat check rxe1 -J -t 60000 && ethtool -m fake0 >"$OUT/$kind.ethtool"
done
keep unseen_module nobody rdmastat check rxe1 -J
rdmastat capture /tmp/module rxe1 -t 60000 && keep module_replay rdmastat check rxe1 -J --sysroot /tmp/module

rdma link delete rxe1 && rdma link delete rxe2 && ip link set fake0 down
ip link add bond0 type bond mode active-backup miimon 100 && ip link set bond0 mtu 9000 up
for name in fake0 fake1; do ip link set $name master bond0; done
ip link add link bond0 name vlan7 mtu 1500 type vlan id 7 && ip link set vlan7 up
rdma link add rxe1 type rxe netdev bond0
until rdma link show rxe1/1 | grep -q ACTIVE; do sleep .1; done
keep bond nobody rdmastat rxe1 -J
keep bond_check nobody rdmastat check rxe1 -J
rdmastat capture /tmp/bond rxe1 -t 60000 && keep bond_replay rdmastat -J --sysroot /tmp/bond
ip address add 198.51.100.7/24 dev vlan7
until grep -qs ffff:c633:6407 /sys/class/infiniband/rxe1/ports/1/gids/[0-9]; do sleep .1; done
keep gids nobody rdmastat gids -J
ibv_devinfo -v -d rxe1 >"$OUT/devinfo"
rdma link delete rxe1
"""

# On each request a container checks itself and tries a real connection. Then the host checks it too.
CONTAINERS = r"""
mkdir -p /var/lib/containers /run/rootfs/{usr,etc} /run/results && mount -t tmpfs none /var/lib/containers
for name in bin lib lib64; do ln -s usr/$name /run/rootfs/$name; done
cp -r /etc/libibverbs.d /run/rootfs/etc && cp /tmp/rdmans /run/rootfs && chmod 777 /run/results
cat >/run/rootfs/workload <<'WORKLOAD'
OUT=/results
keep() { "${@:2}" >"$OUT/$1" 2>"$OUT/$1.err"; echo $? >"$OUT/$1.exit"; }
pingpong() { ibv_rc_pingpong -d rxe0 -g "${NCCL_IB_GID_INDEX:-1}" -s 100000 -n 1 -r 1 -e "$@"; }
while read -r name; do
  keep "$name.inside" /rdmans check -J -t 60000
  keep "$name.server" pingpong &
  until [ -e "$OUT/$name.server.exit" ] || grep -qs ':4853 [0:]* 0A' /proc/net/tcp{,6}; do sleep .1; done
  [ -e "$OUT/$name.server.exit" ] || pingpong 127.0.0.1 >/dev/null 2>&1
  wait
  echo >/results/done
done <>/requests
WORKLOAD
mkfifo -m 666 /run/results/done
start() {
  container=$1 && mkfifo -m 666 "/run/$1.requests"
  podman --cgroup-manager cgroupfs --events-backend file run -d --name "$1" --network "${network:-host}" --user 1000 \
    -v /usr:/usr:ro -v /run/results:/results -v "/run/$1.requests:/requests" "${@:2}" \
    --rootfs /run/rootfs bash /workload >/dev/null || exit
  try "$1"
}
try() {
  echo "$1" >"/run/$container.requests" && read -r </run/results/done
  keep "$1.outside" rdmans check "$container" -J -t 60000
}
node="--device /dev/infiniband/uverbs0"
start no_node
start mounted_node -v /dev/infiniband:/dev/infiniband
start wrong_index $node -e NCCL_IB_GID_INDEX=7 -e TOKEN=hunter2
network=none start capable $node --ulimit memlock=65536:65536 --cap-add IPC_LOCK

start works $node
pid=$(jq '.workloads[0].pid' "$OUT/works.outside")
cgroup=/sys/fs/cgroup$(cut -d: -f3 "/proc/$pid/cgroup")
keep unprivileged nobody rdmans check "pid:$pid" -J
chmod 600 /proc/$pid/root/dev/infiniband/uverbs0 && try closed_node; chmod 666 /proc/$pid/root/dev/infiniband/uverbs0
prlimit --pid $pid --memlock=65536: && try memlock; prlimit --pid $pid --memlock=unlimited
echo rxe0 hca_object=2 >$cgroup/rdma.max && try no_objects; echo rxe0 hca_object=max >$cgroup/rdma.max
echo rxe0 hca_handle=0 >$cgroup/../rdma.max && try no_handles; echo rxe0 hca_handle=max >$cgroup/../rdma.max
ip address flush dev d0
while grep -q ffff /sys/class/infiniband/rxe0/ports/1/gids/1; do sleep .1; done
try no_address
cp /run/results/*.* "$OUT"
"""


def half_pages(module):
    pages = module(rx=(-1, -12, -1, -1), celsius=81)
    return " ".join(f"{0 if name == 'module_lower' else int(name[-2:], 16) + 1:02x}{page.hex()}"
                    for name, page in pages.items())


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    directory, module = tmp_path_factory.mktemp("guest"), tmp_path_factory.mktemp("module")
    run(ROOT / "tests/lab/fake_nic/build", module, timeout=600)
    settings = f"MODULE={module}/fake_nic.ko cmis='{half_pages(cmis_module)}' qsfp='{half_pages(qsfp_module)}'"
    guest(settings + SOFT_ROCE + KEEP + ETHERNET + CONTAINERS, directory, timeout=900)
    return directory


def ethernet(out, name, exit=0):
    return {port["device"]: port["ethernet"] for port in kept(out, name, exit)["ports"]}


def statistics(path):
    return {name: int(value) for name, value in re.findall(r"^ +(.+): (\d+)$", path.read_text(), re.M)}


def rules(report):
    return sorted((finding["rule"], finding["severity"]) for finding in report["findings"])


@pytest.mark.parametrize("device, netdev, without_queues", [("rxe1", "fake0", 3), ("rxe2", "v0", 1)])
def test_an_unprivileged_user_gets_what_ethtool_gives(out, device, netdev, without_queues):
    expected = statistics(out / f"{netdev}.statistics")
    assert ethernet(out, "queues")[device]["counters"] == expected and len(expected) > without_queues
    usual = ethernet(out, "show")[device]["counters"]
    assert usual.items() <= expected.items() and len(usual) == without_queues


def test_pause_fec_and_pfc_agree_with_ethtool_and_dcb(out):
    ours = ethernet(out, "show")["rxe1"]
    [pause], [fec] = kept(out, "pause"), kept(out, "fec")
    # The JSON of ethtool 6.1 has every setting on.
    settings = dict(re.findall(r"^([RT]X):\s+(\w+)", (out / "pause.text").read_text(), re.M))
    assert settings == {"TX": "off", "RX": "on"}
    assert (ours["sends_link_pause"], ours["obeys_link_pause"]) == (False, True)
    assert ours["pause"] == [{"priority": None, "tx_frames": pause["statistics"]["tx_pause_frames"],
                              "rx_frames": pause["statistics"]["rx_pause_frames"], "tx_seconds": None,
                              "rx_seconds": None}]
    assert ours["fec"] == fec["active"][0] == "RS" and ours["fec_corrected_bits"] is None
    for name in ("corrected_blocks", "uncorrectable_blocks"):
        assert ours[f"fec_{name}"] == fec["statistics"][name]["total"] > 2 ** 32
    assert ours["pfc_priorities"] == [n for n, on in enumerate(kept(out, "pfc")["prio_pfc"]) if on] == [3, 5]
    assert (ours["mtu"], ours["roce_mtu"]) == (4200, 4096)
    settings = kept(out, "snapshot")["ports"][0]["settings"]
    assert (settings["pfc"], settings["dscp_map"]) == ("3,5", "46:3")
    metrics = checked_metrics((out / "metrics").read_text())
    assert metrics.value("rdma_port_ethernet_crc_errors_total", netdev="fake0") == ours["crc_errors"]


def test_what_a_driver_does_not_offer_is_null(out):
    dummy = ethernet(out, "show")["rxe0"]
    assert {key: value for key, value in dummy.items() if value} == {"netdev": "d0", "mtu": 1500, "roce_mtu": 1024}
    assert dummy["crc_errors"] is None and dummy["pfc_priorities"] is None


def test_a_capture_keeps_what_ethtool_prints_and_replays(out):
    assert (out / "captured.statistics").read_text() == (out / "fake0.statistics").read_text()
    assert ethernet(out, "replay") == {"rxe1": ethernet(out, "show")["rxe1"]}
    assert ethernet(out, "bond_replay") == ethernet(out, "bond")


def test_an_interface_of_the_same_name_in_another_namespace_is_not_the_ports(out):
    assert not any(ethernet(out, "same_name")["rxe1"].values())


def test_check_finds_what_rose(out):
    assert rules(kept(out, "quiet")) == []
    found = [rule for rule, severity in rules(kept(out, "risen", exit=1)) if severity != "info"]
    assert found == ["crc_failures", "fec_errors", "lossless_discards", "pause_storm"]


def test_a_list_that_keeps_changing_costs_only_its_own_counters(out):
    [problem] = kept(out, "growing", exit=4)["problems"]
    ports = ethernet(out, "growing", exit=4)
    assert "ethtool_stats of fake0" in problem["error"] and ports["rxe1"]["counters"] == {}
    assert ports["rxe1"]["fec"] == "RS" and ports["rxe2"]["counters"]


def test_a_bond_leads_to_its_physical_ports(out):
    bond = ethernet(out, "bond")["rxe1"]
    assert [(member["netdev"], member["pfc_priorities"]) for member in bond["members"]] == [
        ("fake0", [3, 5]), ("fake1", [])]
    assert bond["crc_errors"] == sum(member["crc_errors"] for member in bond["members"])
    assert (bond["mtu"], bond["pfc_priorities"]) == (9000, None)
    [finding] = [each for each in kept(out, "bond_check", exit=1)["findings"] if each["severity"] != "info"]
    assert finding["rule"] == "pfc_mismatch" and "none on fake1" in finding["evidence"]


def test_gids_are_those_of_libibverbs(out):
    ours = [gid for gid in kept(out, "gids")["gids"] if gid["device"] == "rxe1"]
    theirs = re.findall(r"GID\[ *(\d+)\]:\s+(?:::ffff:)?(\S+), (.+)", (out / "devinfo").read_text())
    assert [(str(gid["index"]), gid["address"], gid["type"]) for gid in ours] == theirs
    assert [(gid["address"], gid["netdev"]) for gid in ours if gid["preferred"]] == [("198.51.100.7", "vlan7")]


def pingpong_worked(out, name):
    return (out / f"{name}.server.exit").read_text() == "0\n"


@pytest.mark.parametrize("side", ["inside", "outside"])
@pytest.mark.parametrize("name, notes", [("works", []), ("capable", [("foreign_gid", "info")])])
def test_check_passes_a_container_in_which_pingpong_works(out, name, notes, side):
    assert pingpong_worked(out, name), (out / f"{name}.server.err").read_text()
    report = kept(out, f"{name}.{side}")
    assert rules(report) == notes and report["workloads"][0]["usable_ports"] == ["rxe0/1"]


FAILURES = {
    "no_node": ("no_device_node", "no device node for rxe0", "No IB devices found|not found"),
    "mounted_node": ("device_denied", "device cgroup", "Couldn't get context"),
    "closed_node": ("device_denied", "Permission denied", "Couldn't get context"),
    "wrong_index": ("wrong_gid_index", "192.0.2.1 is at index 1", "Failed to modify QP to RTR"),
    "no_address": ("no_gid", "no RoCE v2 GID with a configured address", "Failed to modify QP to RTR"),
    "memlock": ("low_memlock", "64 KiB", "Couldn't register MR"),
    "no_objects": ("cgroup_full", "hca_object=2", "Couldn't (create|register)"),
    "no_handles": ("cgroup_full", "libpod_parent/rdma.max allows hca_handle=0", "Couldn't get context"),
}


@pytest.mark.parametrize("name, side", [(name, side) for name in FAILURES for side in ("inside", "outside")
                                        if (name, side) != ("no_handles", "inside")])
def test_check_names_the_cause_where_pingpong_fails(out, name, side):
    rule, evidence, symptom = FAILURES[name]
    assert not pingpong_worked(out, name) and re.search(symptom, (out / f"{name}.server.err").read_text())
    [finding] = kept(out, f"{name}.{side}", exit=1)["findings"]
    assert finding["rule"] == rule and evidence in finding["evidence"] and finding["advice"]


def test_from_inside_it_says_that_it_cannot_see_the_limits_above(out):
    assert kept(out, "no_handles.inside")["workloads"][0]["sees_all_cgroups"] is False
    assert kept(out, "no_handles.outside", exit=1)["workloads"][0]["sees_all_cgroups"] is True


def test_no_other_variable_is_printed(out):
    assert "hunter2" not in json.dumps(kept(out, "wrong_index.outside", exit=1))


def test_anothers_workload_needs_root(out):
    report = kept(out, "unprivileged", exit=4)
    assert report["workloads"][0]["usable_ports"] is None and report["findings"] == []
    assert all("root" in problem["error"] for problem in report["problems"])


@pytest.mark.parametrize("kind", ["cmis", "qsfp"])
def test_a_module_reads_as_ethtool_has_it(out, kind):
    ours = {each["name"]: (each["value"], each["limit"]) for finding in kept(out, kind, exit=1)["findings"]
            for each in finding["measurements"] if each["name"] != "netdev"}
    text = (out / f"{kind}.ethtool").read_text()

    def theirs(label, unit):
        return float(re.search(rf"{label}\s*:.*?(-?[\d.]+) {unit}", text)[1])

    assert ours == {
        "rx_dbm_lane_2": (theirs(r"R\w+ signal .*\(Channel 2\)", "dBm"), theirs("rx power low alarm threshold", "dBm")),
        "celsius": (theirs("Module temperature", "degrees"), theirs("temperature high alarm threshold", "degrees"))}


def test_a_module_needs_privileges_and_is_in_a_capture(out):
    assert kept(out, "unseen_module")["findings"] == []
    assert kept(out, "module_replay", exit=1)["findings"] == kept(out, "qsfp", exit=1)["findings"]
