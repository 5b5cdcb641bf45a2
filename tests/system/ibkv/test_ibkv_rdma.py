"""ibkv over Soft-RoCE under Debian's kernel. One guest runs every case and saves what each printed."""

import json
import re
from types import SimpleNamespace

import pytest
from support.tools import BUILD, SOFT_ROCE, guest

SCRIPT = r"""
record() { local name=$1; shift; "$@" >$OUT/$name.out 2>$OUT/$name.err; echo $? >$OUT/$name.exit; }
bench() { ibkv bench --json --timeout 60000 "$@"; }
await() { until "$@"; do sleep 0.1; done; }
serve() {
  local name=$1; shift
  "$@" --timeout 60000 2>/run/$name.log &
  server=$!
  await grep -qs listening /run/$name.log
}
sends() { sleep 0.05; cat /sys/class/infiniband/rxe0/ports/1/hw_counters/rdma_sends; }
sends_pass() { [ $(sends) -gt $1 ]; }
await_traffic() { await sends_pass $(($(sends) + 500)); }
spied="env LD_PRELOAD=$SENDSPY"
limited="setpriv --bounding-set -ipc_lock prlimit --memlock=65536"
one_by_one="--depth 1 --batch 1 --keys 1 --mix get=1 --ops 20 --json --timeout 60000"

record no-device bench 127.0.0.1
""".replace("$SENDSPY", str(BUILD / "lab" / "sendspy.so")) + SOFT_ROCE + r"""
serve main ibkv serve
main=$server
record mixed bench 127.0.0.1 --threads 2 --ops 20000 --keys 500 --mix set=30,get=50,del=10,probe=10 --warmup 0.2
sends >$OUT/sends
record edges bench 127.0.0.1:18520 -d rxe0/1 --gid-index 1 --depth 1 --batch 1 --value-size 0,64K --keys 4 \
  --ops 60 --mix set=1,get=1
record deep bench 127.0.0.1 --depth 64 --batch 3 --value-size 1,5000 --keys 50 --ops 1000 --sl 3 --tclass 104
record audited $spied SENDSPY_AUDIT=$OUT/audit ibkv bench 127.0.0.1 --batch 1 --no-preload --ops 1600 --timeout 60000
record audited-longer $spied SENDSPY_AUDIT=$OUT/longer-audit ibkv bench 127.0.0.1 --batch 1 --no-preload --ops 9600 \
  --timeout 60000
record bad-request $spied SENDSPY_FLIP=5 ibkv bench 127.0.0.1 $one_by_one
record black-hole $spied SENDSPY_ASTRAY=1 ibkv bench 127.0.0.1 --json --timeout 60000
record wrong-device bench 127.0.0.1 -d mlx5_0
record wrong-gid bench 127.0.0.1 --gid-index 200
record wrong-transport bench 127.0.0.1 --transport tcp
record client-memlock $limited ibkv bench 127.0.0.1 --value-size 64K
echo 4 >/proc/sys/vm/nr_hugepages
record huge-pages bench 127.0.0.1 --ops 100 --keys 10
echo 0 >/proc/sys/vm/nr_hugepages

ibkv bench 127.0.0.1 --duration 600 --timeout 60000 &
await_traffic; kill -KILL $!
await grep -q lost /run/main.log
record after-kill bench 127.0.0.1 --ops 100 --keys 10

record server-killed bench 127.0.0.1 --duration 600 --no-preload &
await_traffic; kill -KILL $main; wait $!
cp /run/main.log $OUT

serve flipping $spied SENDSPY_FLIP=5 SENDSPY_AUDIT=$OUT/server-audit ibkv serve
record bad-reply ibkv bench 127.0.0.1 $one_by_one
record server-frozen bench 127.0.0.1 --duration 600 --no-preload --timeout 3000 &
await_traffic; kill -STOP $server; wait $!
kill -CONT $server
record server-stopped bench 127.0.0.1 --duration 600 --no-preload &
await_traffic; kill $server; wait $!; wait $server

serve impatient ibkv serve --idle-timeout 2s
ibkv bench 127.0.0.1 --duration 600 --no-preload --timeout 60000 &
await_traffic; kill -STOP $!
await grep -q lost /run/impatient.log
kill -KILL $!; kill $server; wait $server; cp /run/impatient.log $OUT

serve limited $limited ibkv serve --listen 192.0.2.1
record server-memlock bench 192.0.2.1 --value-size 64K
record path-down bench 192.0.2.1 --depth 2 --duration 600 --no-preload &
await_traffic
# Soft-RoCE cannot send once its netdev has lost the address. TCP lives on through lo.
ip addr add 192.0.2.1/32 dev lo; ip addr del 192.0.2.1/24 dev d0; wait $!
kill $server
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    guest(SCRIPT, out=folder)
    return folder


def case(out, name, exit):
    result = SimpleNamespace(**{part: (out / f"{name}.{part}").read_text() for part in ("out", "err", "exit")})
    assert int(result.exit) == exit, result
    if result.out.startswith("{"):
        result.json = json.loads(result.out)
        result.every_pass = result.json["preparation"] + result.json["passes"]
    return result


def audit(path):
    return {name: int(count) for name, count in map(str.split, path.read_text().splitlines())}


def test_the_device_accounts_for_every_message_of_a_mixed_workload(out):
    mixed = case(out, "mixed", 0)
    one = mixed.json["passes"][0]
    assert (one["ops"], one["corrupt"], one["errors"]) == (20000, 0, 0)
    assert all(one[key] > 0 for key in ("sets", "gets", "deletes", "probes", "hits", "misses"))
    assert int((out / "sends").read_text()) == sum(one["messages"] for one in mixed.every_pass)


def test_the_gid_and_mtu_are_chosen(out):
    path = case(out, "mixed", 0).json["path"]
    assert [path[key] for key in ("device", "fabric", "gid_index", "gid", "mtu_bytes")] == [
        "rxe0", "RoCE v2", 1, "::ffff:192.0.2.1", 1024]


@pytest.mark.parametrize("name, sizes, ops", [("edges", [0, 65536], 60), ("deep", [1, 5000], 1000)])
def test_extreme_shapes(out, name, sizes, ops):
    passes = case(out, name, 0).json["passes"]
    assert [one["value_size"] for one in passes] == sizes
    assert all(one["ops"] == ops and one["hits"] == one["gets"] > 0 for one in passes)


def test_sends_are_inline_and_selectively_signalled_from_one_private_region(out):
    case(out, "audited", 0)
    local_write = 1
    assert audit(out / "audit").items() >= {"sends": 1600, "inline": 1600, "signalled": 100, "regions": 1,
                                            "region_access": local_write, "pair_access": 0}.items()
    server = audit(out / "server-audit")
    assert (server["regions"], server["region_access"], server["pair_access"]) == (3, local_write, 0)


def test_nothing_is_allocated_per_operation(out):
    case(out, "audited-longer", 0)
    # It sends 8,000 more messages. Starting up varies by a few dozen allocations.
    assert audit(out / "longer-audit")["allocations"] - audit(out / "audit")["allocations"] < 250


def test_huge_pages_are_used_where_there_are_some(out):
    assert case(out, "huge-pages", 0).json["path"]["huge_pages"]
    assert not case(out, "mixed", 0).json["path"]["huge_pages"]


@pytest.mark.parametrize("name, evidence", [("bad-request", "request 4 was damaged on its way to the server"),
                                            ("bad-reply", "reply 4 was damaged on its way from the server")])
def test_a_flipped_byte_is_caught(out, name, evidence):
    result = case(out, name, 1)
    one = result.json["passes"][0]
    assert (one["corrupt"], one["hits"]) == (1, 19) and evidence in result.err


def test_a_killed_client_leaves_the_server_serving(out):
    assert re.search(r"lost \S+ after [\d,]+ operations: the connection was closed", (out / "main.log").read_text())
    assert case(out, "after-kill", 0).json["passes"][0]["ops"] == 100


@pytest.mark.parametrize("name, cause", [("server-killed", "the connection was closed"),
                                         ("server-frozen", "no answer within 3000 ms"),
                                         ("path-down", "(it reports that )?a send failed"),
                                         ("server-stopped", "it reports that the server is stopping")])
def test_a_lost_server_is_a_clear_error(out, name, cause):
    result = case(out, name, 3)
    assert re.search(rf"lost the server at \S+: ({cause})", result.err)
    assert not result.json["complete"] and result.json["passes"][0]["ops"] > 0


@pytest.mark.parametrize("name, message", [
    ("no-device", "found no RDMA device"),
    ("wrong-device", "there is no RDMA device 'mlx5_0'; found rxe0"),
    ("wrong-gid", "rxe0/1 has no GID 200"),
    ("wrong-transport", "the client has --transport tcp, and the server --transport rdma"),
    ("client-memlock", "cannot register .* limit is 64 KiB.*ulimit -l unlimited"),
    ("server-memlock", "the server refused: cannot register .* limit is 64 KiB.*ulimit -l unlimited"),
])
def test_a_run_that_cannot_start_says_why(out, name, message):
    assert re.search(message, case(out, name, 2 if name == "wrong-device" else 3).err)


def test_a_stalled_client_is_dropped(out):
    assert "sent no request for 2 s, which is the server's --idle-timeout" in (out / "impatient.log").read_text()


def test_a_path_that_carries_nothing_is_named_with_the_counters_that_rose(out):
    quiet = case(out, "mixed", 0).json["error_counters"]
    assert (quiet["device"], quiet["port"]) == ("rxe0", 1) and quiet["watched"] >= 5
    dead = case(out, "black-hole", 3)
    assert "retry counter exceeded" in dead.err and "the RDMA path is down" in dead.err
    assert [(one["ops"], one["ops_per_second"]) for one in dead.every_pass] == [(0, None)]
    risen = {one["counter"]: one for one in dead.json["error_counters"]["risen"]}
    assert risen["retry_exceeded_err"]["fault"] and "sent_pkts" not in risen
