"""rdmastat under Debian's kernel with Soft-RoCE."""

import pytest
from support.tools import KEEP, SOFT_ROCE, guest, kept

SCRIPT = SOFT_ROCE + KEEP + r"""
mount -t tmpfs none /var/lib
cp "$(command -v rdmastat)" /tmp/rdmastat
nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/rdmastat "$@"; }
contained() { unshare --net --mount bash -c 'mount -t sysfs sysfs /sys && "$@"' - "$@"; }

ibv_rc_pingpong -d rxe0 -g 1 -n 100 >/dev/null &
until ibv_rc_pingpong -d rxe0 -g 1 -n 100 127.0.0.1 >/dev/null 2>&1; do sleep .2; done
wait
keep statistic rdma -j statistic show link rxe0/1
keep show nobody -J
keep list nobody list -J
keep contained contained setpriv --reuid 65534 /tmp/rdmastat -J
keep contained_table contained rdmastat
rdmastat capture /tmp/host && keep replay rdmastat -J --sysroot /tmp/host
contained rdmastat capture /tmp/inside && keep contained_replay rdmastat -J --sysroot /tmp/inside

rdmastat gate >/dev/null
ib_write_bw -d rxe0 -x 1 -D 8 -u 10 >/dev/null 2>&1 & peer=$!
until grep -qs ':4853 [0:]* 0A' /proc/net/tcp{,6}; do sleep .1; done
ib_write_bw -d rxe0 -x 1 -D 8 -u 10 127.0.0.1 >/dev/null 2>&1 & victim=$!
counter() { cat /sys/class/infiniband/rxe0/ports/1/hw_counters/$1; }
until [ "$(counter sent_pkts)" -gt 5000 ]; do sleep .1; done
kill -9 $peer; wait $victim
keep victim rdmastat gate -J
ip address flush dev d0
while grep -q ffff /sys/class/infiniband/rxe0/ports/1/gids/1; do sleep .1; done
keep no_address rdmastat gate
ip address add 192.0.2.1/24 dev d0
until grep -q ffff /sys/class/infiniband/rxe0/ports/1/gids/1; do sleep .1; done
keep address_is_back rdmastat gate -J

keep healthy nobody check --state /tmp/state --expect-ports 1 -J
ip link set d0 down && ip link set d0 up
keep flapped nobody check --state /tmp/state -J

ip link add bond0 type bond mode active-backup miimon 100
for n in 0 1; do
  ip link add m$n type veth peer name p$n && ip link set m$n master bond0 && ip link set p$n up
done
ip link set bond0 up && rdma link add rxe1 type rxe netdev bond0
links_are() { until [ "$(cat /sys/class/net/m?/bonding_slave/mii_status | xargs)" = "$1" ]; do sleep .1; done; }
links_are "up up" && keep bond nobody check rxe1 --expect-rate 10 -J
ip link set p1 down && links_are "up down" && keep bond_degraded nobody check rxe1 -J
rdmastat capture /tmp/bond && keep bond_replay rdmastat check rxe1 -J --sysroot /tmp/bond

# A frozen thread cannot be killed, just like one that waits for dead firmware.
mkdir /tmp/freezer && mount -t cgroup -o freezer none /tmp/freezer && mkdir /tmp/freezer/stuck
gate=/tmp/host/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts
rm $gate && mkfifo $gate
(rdmastat -J -t 4000 --sysroot /tmp/host; echo "${PIPESTATUS[0]}" >"$OUT/stuck.exit") | cat >"$OUT/stuck" &
until waiting=$(grep -ls 'wait_for_partner\|fifo_open' /proc/[0-9]*/task/*/wchan); do :; done
thread=$(basename "$(dirname "$waiting")")
echo "$thread" >/tmp/freezer/stuck/tasks && echo FROZEN >/tmp/freezer/stuck/freezer.state
wait
cat /tmp/freezer/stuck/tasks >"$OUT/left_behind"
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    guest(SCRIPT, directory, timeout=200)
    return directory


@pytest.mark.parametrize("name, source", [("show", "sysfs"), ("contained", "netlink")])
def test_an_unprivileged_user_gets_what_rdma_statistic_gives(out, name, source):
    [expected] = kept(out, "statistic")
    del expected["ifname"], expected["port"]
    [port] = kept(out, name)["ports"]
    assert port["hw_counters"] == expected and expected["rdma_sends"] == 200
    assert (port["tx_packets"], port["tx_bytes"]) == (expected["sent_pkts"], expected.get("sent_bytes"))
    assert port["counter_source"] == source and (out / f"{name}.err").read_text() == ""


def test_a_table_in_a_container_says_whose_counters_it_shows(out):
    assert "all of its users" in (out / "contained_table.err").read_text()


def test_inventory(out):
    inventory = kept(out, "list")
    assert [inventory["devices"][0][key] for key in ("driver", "firmware", "pci_address")] == ["rxe", None, None]
    assert [inventory["ports"][0][key] for key in ("state", "link_layer", "netdev")] == ["active", "Ethernet", "d0"]


@pytest.mark.parametrize("live, replay", [("show", "replay"), ("contained", "contained_replay")])
def test_a_capture_of_the_real_sysfs_replays(out, live, replay):
    assert {**kept(out, live), "time": None} == {**kept(out, replay), "time": None}


def test_check_finds_a_real_flap(out):
    assert kept(out, "healthy")["findings"] == []
    assert [finding["kind"] for finding in kept(out, "flapped", exit=1)["findings"]] == ["flap"]


def test_check_names_the_member_that_a_real_bond_has_lost(out):
    assert kept(out, "bond")["findings"] == []
    [finding] = kept(out, "bond_degraded", exit=1)["findings"]
    assert finding["rule"] == "bond_degraded" and "m1 has no link" in finding["evidence"]
    assert kept(out, "bond_replay", exit=1)["findings"] == [finding]


def test_the_tool_ends_although_a_thread_cannot(out):
    assert "timed out" in kept(out, "stuck", exit=4)["problems"][0]["error"]
    assert (out / "left_behind").read_text().strip()


def test_the_victim_of_a_killed_peer_takes_the_next_job(out):
    report = kept(out, "victim")
    assert report["fit"] and {finding["severity"] for finding in report["findings"]} == {"info"}
    assert any("completer_retry_err" in finding["evidence"] for finding in report["findings"])


def test_a_rail_that_loses_its_address_takes_no_job_until_it_is_back(out):
    assert (out / "no_address.exit").read_text() == "1\n"
    assert (out / "no_address").read_text().startswith("rxe0/1 no_address: Its interface d0 has no usable IP address")
    assert kept(out, "address_is_back")["fit"]
