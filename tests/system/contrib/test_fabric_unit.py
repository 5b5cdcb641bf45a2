"""The fabric's timer and service, as installed, under real systemd in the guest."""

from support.fabric import Fabric, small_tree
from support.metrics import checked_metrics
from support.tools import BUILD, KEEP, guest, kept, run

# systemd is process 1 of a namespace, and knows only these units, so that nothing else starts.
SCRIPT = KEEP + r"""
set -e
cp staging/usr/bin/ibfabricerr /usr/bin/
mkdir -p /run/units/rdmakit-fabric.service.d /var/lib/prometheus/node-exporter /run/fabric
chown 65534 /var/lib/prometheus/node-exporter
cp staging/usr/lib/systemd/system/rdmakit-fabric.* /run/units
cp simulator.conf /run/units/rdmakit-fabric.service.d
for target in sysinit basic timers shutdown; do
  printf '[Unit]\nDefaultDependencies=no\n' >/run/units/$target.target
done
cp fabric.net /run/fabric && cd /run/fabric && mkfifo console
stdbuf -oL ibsim -s fabric.net <>console >ibsim.log 2>&1 &
until grep -q 'sim>' ibsim.log; do sleep 0.2; done
LD_PRELOAD=$SIMULATOR OSM_CACHE_DIR=. OSM_TMP_DIR=. opensm -s 0 -d2 -t 5000 -f $PWD/opensm.log >/dev/null 2>&1 &
until grep -qs 'SUBNET UP' opensm.log; do sleep 0.2; done

SYSTEMD_UNIT_PATH=/run/units container=test unshare -pfmC --mount-proc \
  /lib/systemd/systemd --system --unit=rdmakit-fabric.timer --log-target=console >$OUT/systemd.log 2>&1 &
outer=$!
inside() { nsenter -t $(cat /proc/$outer/task/$outer/children) -p -m "$@"; }
until [ -e /var/lib/prometheus/node-exporter/rdmakit-fabric.prom ]; do sleep 0.2; done
while [ "$(inside systemctl is-active rdmakit-fabric.service)" = activating ]; do sleep 0.2; done

printf 'PerformanceSet "leaf001"[2] PortCounters.SymbolErrorCounter=500\n# planted\n' >console
until grep -q planted ibsim.log; do sleep 0.2; done
set +e
inside systemctl start rdmakit-fabric.service
inside systemctl show -p Result -p ExecMainStatus rdmakit-fabric.service >$OUT/status
keep events setpriv --reuid=65534 --regid=65534 --clear-groups \
  /usr/bin/ibfabricerr events --history /var/lib/rdmakit/fabric.db --json
cp /var/lib/prometheus/node-exporter/*.prom /run/fabric/service.log $OUT
"""


def test_the_timer_records_in_its_sandbox_and_anyone_can_read_the_history(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", "/usr", env={"DESTDIR": str(tmp_path / "staging")})
    simulator = Fabric(tmp_path, None).simulator_library
    (tmp_path / "fabric.net").write_text(small_tree().text())
    # The simulator's library needs a folder to write in, and an emulated machine answers slowly.
    (tmp_path / "simulator.conf").write_text(
        f'[Service]\nEnvironment=LD_PRELOAD={simulator} "FABRIC_OPTIONS=-t 2000"\nWorkingDirectory=/tmp\n'
        "StandardOutput=append:/run/fabric/service.log\n")
    out = tmp_path / "out"
    guest(f"cd {tmp_path}; SIMULATOR={simulator}\n{SCRIPT}", out=out, timeout=200)

    log = (out / "service.log").read_text()
    assert sorted((out / "status").read_text().split()) == ["ExecMainStatus=1", "Result=success"], log
    assert "CRITICAL  physical: leaf001 port 2" in log
    assert [event["event"] for event in kept(out, "events")["events"]] == ["errors"]
    assert checked_metrics((out / "rdmakit-fabric.prom").read_text()).value("ibfabric_scrape_ok") == 1
    assert 'rule="bit_errors"' in (out / "rdmakit-fabric-check.prom").read_text()
