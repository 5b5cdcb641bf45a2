"""rdmans under Debian's kernel with Soft-RoCE, on real podman, runc and crun containers."""

import json
from collections import Counter

import pytest
from support.frozen_metrics import assert_as_frozen
from support.metrics import checked_metrics
from support.tools import KEEP, SOFT_ROCE, guest, kept

SCRIPT = SOFT_ROCE + KEEP + r"""
cp "$(command -v rdmans)" /tmp/rdmans
nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/rdmans "$@"; }
until_ready() { for name; do until [ -s "/run/ready/$name" ]; do sleep .1; done; done; }
mkdir -p /run/ready /var/lib/containers /run/rootfs/{usr,etc} && mount -t tmpfs none /var/lib/containers

hold_qps rxe0 300 4096 /run/ready/host &
echo $! >"$OUT/host.pid"
until_ready host

rdma system set netns exclusive && ip netns add bare
keep exclusive_list rdmans -J
keep exclusive_bare rdmans show netns:bare -J
ip netns delete bare
until rdma system set netns shared 2>/dev/null; do sleep .2; done

for name in bin lib lib64; do ln -s usr/$name /run/rootfs/$name; done
cp "$(command -v hold_qps)" /run/rootfs && cp -r /etc/libibverbs.d /run/rootfs/etc
podman --cgroup-manager cgroupfs --events-backend file run -d --name web --network none \
  --device /dev/infiniband/uverbs0 -v /usr:/usr:ro -v /run/ready:/ready \
  --rootfs /run/rootfs /hold_qps rxe0 2 8192 /ready/web >"$OUT/web.id"

# bundle NAME QPS: a container on the host's network.
bundle() {
  mkdir "/run/$1" && runc spec --bundle /tmp && jq --arg name "$1" --arg qps "$2" '
    def bind(from; to): {source: from, destination: to, type: "bind", options: ["rbind"]};
    .process += {terminal: false, args: ["/hold_qps", "rxe0", $qps, "4096", "/ready/" + $name]} |
    .root.path = "/run/rootfs" | del(.linux.namespaces[] | select(.type == "network")) |
    .mounts += [bind("/usr"; "/usr"), bind("/run/ready"; "/ready"), bind("/dev/infiniband"; "/dev/infiniband")] |
    .linux.resources.devices = [{allow: true, access: "rwm"}]' /tmp/config.json >"/run/$1/config.json"
  rm /tmp/config.json
}
bundle one 3 && runc run -d --bundle /run/one --pid-file "$OUT/one.pid" one </dev/null >/dev/null
bundle two 4 && crun run -d --bundle /run/two --pid-file "$OUT/two.pid" two </dev/null >/dev/null
echo "rxe0 hca_handle=2 hca_object=50" >/sys/fs/cgroup/one/rdma.max

task=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_42/step_0/user/task_0
mkdir -p $task
(echo $BASHPID >$task/cgroup.procs && exec hold_qps rxe0 5 4096 /run/ready/job orphans) &

ip netns add blue && ip link add mv0 link d0 netns blue type macvlan
ip -n blue address add 192.0.2.9/24 dev mv0 && ip -n blue link set mv0 up
ip netns add green && ip -n green link add d1 type dummy && ip -n green link set d1 up
ip netns exec green rdma link add rxe1 type rxe netdev d1
until_ready web one two job
keep from_blue ip netns exec blue rdmans -J

for kind in qp cq mr; do rdma -j resource show $kind >"$OUT/$kind"; done
mount --make-rshared / && cat /proc/self/mountinfo >"$OUT/mounts.before"
keep list strace -f -qq -e trace=setns -o "$OUT/setns" rdmans -J
cat /proc/self/mountinfo >"$OUT/mounts.after"
keep ps rdmans ps -J
keep metrics rdmans --format prometheus
keep ps_metrics rdmans ps --format prometheus
keep show_metrics rdmans show one --format prometheus
keep by_name rdmans show web -J
keep by_prefix rdmans show "$(head -c 6 "$OUT/web.id")" -J
keep by_pid rdmans show "pid:$(jq '.owners[0].pids[0]' "$OUT/by_name")" -J
keep by_thread rdmans show "pid:$(rdma -j resource show qp | jq '[.[].pid // empty][1]')" -J
keep one rdmans show one -J
keep unprivileged nobody -J
keep other_pid_namespace unshare --pid --fork --mount-proc rdmans ps -J
keep other_pid_namespace_list unshare --pid --fork --mount-proc rdmans -J
keep hidepid unshare --mount bash -c 'mount -t proc -o hidepid=2 proc /proc && setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/rdmans ps -J'
keep mounted rdmans --sysroot / -J
for words in list ps "show one"; do rdmans $words; done >"$OUT/tables"

while :; do ip netns add churn; ip netns exec churn timeout .5 hold_qps rxe0 9 4096 /dev/null; ip netns delete churn; done &
for _ in 1 2 3 4 5 6; do rdmans -J; done >"$OUT/churn"
kill $!
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    guest(SCRIPT, directory, timeout=400)
    return directory


def by_name(owners):
    return {owner["name"]: owner for owner in owners}


def holdings(owners):
    return {owner["name"]: [device[key] for key in ("qps", "cqs", "mrs", "registered_bytes")]
            for owner in owners for device in owner["devices"] if device["qps"]}


EXPECTED = {"web": [2, 1, 1, 8192], "one": [3, 1, 1, 4096], "two": [4, 1, 1, 4096], "42": [5, 1, 1, 4096],
            "host": [300, 1, 1, 4096]}


def test_each_resource_is_charged_to_its_owner(out):
    owners = kept(out, "list")["owners"]
    assert holdings(owners) == EXPECTED
    named = by_name(owners)
    assert named["web"]["id"] == (out / "web.id").read_text().strip()
    assert [named[name]["runtime"] for name in EXPECTED] == ["podman", "runc", "crun", "slurm", None]
    for name in ("host", "one", "two"):
        assert named[name]["pids"] == [int((out / f"{name}.pid").read_text())]
    assert {device["scope"] for owner in owners for device in owner["devices"]} == {"shared"}


def test_ps_matches_rdma_resource(out):
    """`rdma resource` names threads, and only those that live. Its PD numbers tell the processes apart."""
    processes = kept(out, "ps")["processes"]
    listed = {kind: json.loads((out / kind).read_text()) for kind in ("qp", "cq", "mr")}
    for kind, objects in listed.items():
        assert sum(process[f"{kind}s"] for process in processes) == len(objects)
    theirs = [(Counter(qp["state"].lower() for qp in listed["qp"] if qp.get("pdn") == mr["pdn"]), mr["mrlen"])
              for mr in listed["mr"]]
    ours = [(process["qp_states"], process["registered_bytes"]) for process in processes if process["pid"]]
    assert sorted(ours, key=lambda row: row[0]["reset"]) == sorted(theirs, key=lambda row: row[0]["reset"])
    assert {process["command"] for process in processes} == {"hold_qps", "[ib_core]"}


def test_show_by_name_prefix_pid_and_thread(out):
    [web] = kept(out, "by_name")["owners"]
    assert web["devices"][0]["ports"][0]["hw_counters"]["sent_pkts"] == 0
    for name in ("by_prefix", "by_pid", "by_thread"):
        assert kept(out, name)["owners"] == [web]


def test_cgroup_use_and_limits(out):
    assert kept(out, "one")["owners"][0]["cgroup"] == [
        {"device": "rxe0", "handles": 1, "handle_limit": 2, "objects": 6, "object_limit": 50}]


def test_namespaces_are_matched_by_their_netdevs(out):
    named = by_name(kept(out, "list")["owners"])
    netdevs = {name: {device["device"]: device["netdevs"] for device in named[name]["devices"]}
               for name in ("blue", "green", "web", "one")}
    assert netdevs == {"blue": {"rxe0": ["mv0"]}, "green": {"rxe1": ["d1"]}, "web": {"rxe0": []}, "one": {"rxe0": ["d0"]}}


def test_each_namespace_is_entered_once_and_no_mount_changes(out):
    assert (out / "setns").read_text().count("setns(") == 3
    assert (out / "mounts.before").read_text() == (out / "mounts.after").read_text()


def test_in_exclusive_mode_a_namespace_without_a_device_shows_none(out):
    bare = kept(out, "exclusive_bare")
    assert bare["netns_mode"] == "exclusive" and [owner["devices"] for owner in bare["owners"]] == [[]]
    [host] = kept(out, "exclusive_list")["owners"]
    assert [(device["scope"], device["qps"]) for device in host["devices"]] == [("exclusive", 300)]


def test_without_privileges_it_shows_what_it_can_and_says_what_needs_root(out):
    report = kept(out, "unprivileged", exit=4)
    assert holdings(report["owners"])[(out / "web.id").read_text().strip()] == EXPECTED["web"]
    assert len(report["problems"]) >= 3 and all("root" in problem["error"] for problem in report["problems"])


@pytest.mark.parametrize("name", ["other_pid_namespace", "hidepid"])
def test_objects_of_processes_out_of_sight_are_charged_to_nobody(out, name):
    report = kept(out, name, exit=4)
    assert [(process["kind"], process["qps"]) for process in report["processes"] if not process["command"]] == [(None, 314)]


def test_an_owner_that_may_hold_objects_out_of_sight_has_no_count(out):
    host = by_name(kept(out, "other_pid_namespace_list", exit=4)["owners"])["host"]
    assert {device["device"]: device["qps"] for device in host["devices"]} == {"rxe0": None, "rxe1": 0}


def test_a_mounted_host_as_sysroot_shows_users_by_their_open_files(out):
    owners = kept(out, "mounted")["owners"]
    assert {owner["name"] for owner in owners if owner["devices"][0]["pids"]} == EXPECTED.keys()


def test_from_another_network_namespace_it_says_so(out):
    assert "not the host's network namespace" in kept(out, "from_blue", exit=4)["problems"][0]["error"]


def test_metrics_and_tables(out):
    metrics = checked_metrics((out / "metrics").read_text())
    assert metrics.value("rdma_owner_qps", container="web") == 2
    assert metrics.value("rdma_owner_qps_in_state", job=42, state="reset") == 4
    assert max(map(len, (out / "tables").read_text().splitlines())) <= 80


def test_metrics_that_need_a_kernel(out):
    assert_as_frozen("rdmans list", (out / "metrics").read_text(), "guest")
    assert_as_frozen("rdmans ps", (out / "ps_metrics").read_text(), "guest")
    assert_as_frozen("rdmans show", (out / "show_metrics").read_text(), "guest")


def test_processes_and_namespaces_that_come_and_go_disturb_no_other(out):
    reports = [json.loads(line) for line in (out / "churn").read_text().splitlines()]
    assert len(reports) == 6
    for report in reports:
        steady = {name: EXPECTED[name] for name in ("web", "one", "two")}
        assert steady.items() <= holdings(report["owners"]).items()
