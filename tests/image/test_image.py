"""./dev image: builds the image, runs the DaemonSet's pod under Debian's kernel, and asks a real API server."""

import json
import secrets
import subprocess
from pathlib import Path

import pytest
import yaml
from support.metrics import assert_served_whole, checked_metrics
from support.tools import BUILD, KEEP, ROOT, SOFT_ROCE, background, free_port, guest, kept, run, wait_for

MANIFESTS = ROOT / "contrib/kubernetes"
WORK = BUILD / "image"
DAEMON_SET = yaml.safe_load((MANIFESTS / "daemonset.yaml").read_text())
POD = DAEMON_SET["spec"]["template"]["spec"]
IMAGE = POD["containers"][0]["image"]


def podman(*words, **options):
    """With a store of its own, and with runc, since crun refuses a host that has both versions of cgroups."""
    return run("podman", "--root", WORK / "storage", "--runroot", WORK / "run", "--events-backend", "none",
               "--runtime", "runc", *words, timeout=3600, **options)


@pytest.fixture(scope="module")
def archive():
    """The image, on a base that is made from Debian's packages, so that no registry is needed."""
    base = "localhost/rdmakit-base"
    if podman("image", "exists", base, exit=(0, 1)).returncode:
        release = run("sh", "-c", ". /etc/os-release; echo $VERSION_CODENAME").stdout.strip()
        sources = [*Path("/etc/apt").glob("sources.list"), *Path("/etc/apt/sources.list.d").glob("debian.*")]
        run("mmdebstrap", "--variant=apt", release, WORK / "base.tar", *sources, timeout=900)
        podman("import", WORK / "base.tar", base)
        (WORK / "base.tar").unlink()
    podman("build", "--network", "host", "--build-arg", f"BASE={base}", "-f", MANIFESTS / "Containerfile", "-t", IMAGE,
           ROOT)
    (WORK / "rdmakit.tar").unlink(missing_ok=True)
    podman("save", "-o", WORK / "rdmakit.tar", IMAGE)
    print(f"\n{WORK / 'rdmakit.tar'}: {(WORK / 'rdmakit.tar').stat().st_size / 1e6:.1f} MB")
    return WORK / "rdmakit.tar"


SCRIPT = r"""
insmod "$WORK/fake_nic.ko" && ip link set fake0 up && rdma link add rxe1 type rxe netdev fake0
mkdir -p /var/lib/containers && mount -t tmpfs none /var/lib/containers
# Debian's podman starts a pod only if systemd makes its cgroup, and of its runtimes only runc needs no D-Bus for that.
mkdir -p /run/systemd/system && printf '[Unit]\nDefaultDependencies=no\n' >/run/systemd/system/idle.target
container=test unshare --pid --fork --mount-proc /lib/systemd/systemd --system --unit=idle.target &>/dev/null &
outer=$!
until [ -S /run/systemd/private ]; do sleep .2; done
inside() { nsenter -t $(cat /proc/$outer/task/$outer/children) -p -m "$@"; }
podman() { inside podman --cgroup-manager systemd --runtime runc --events-backend file "$@"; }
podman load -q -i "$ARCHIVE"
podman kube play --log-driver k8s-file "$WORK/pod.yaml" || exit
files=/var/lib/node_exporter/textfile_collector
until [ -e $files/rdmakit-host.prom ] && [ -e $files/rdmakit-host-check.prom ]; do sleep .2; done
inside grep -h CapEff $(podman inspect -f '/proc/{{.State.Pid}}/status' rdmakit-{counters,check}) >"$OUT/rights"
echo 2 >/sys/module/fake_nic/parameters/scale
until grep -q pause_storm $files/rdmakit-host-check.prom; do sleep 1; done
mkdir "$OUT/textfile" && cp $files/* "$OUT/textfile"
podman pod stop -t 60 rdmakit
keep stopped podman inspect rdmakit-{counters,check}
podman pod rm rdmakit && podman kube play --log-driver k8s-file "$WORK/pod.yaml" || exit
keep rolled_out podman exec rdmakit-check rdmastat faults -J
podman pod stop -t 60 rdmakit
tool() { podman run --rm --network host --log-driver k8s-file "$@"; }
keep given tool --device /dev/infiniband/uverbs0 "$IMAGE" rdmans check -J
keep not_given tool "$IMAGE" rdmans check -J
keep probed tool --user 0 --cap-add IPC_LOCK --device /dev/infiniband/uverbs0 "$IMAGE" rdmaprobe --ranks 1 -d rxe0 -J
keep rates tool "$IMAGE" ibtraffic --count 1 -J
"""


@pytest.fixture(scope="module")
def out(archive, tmp_path_factory):
    directory, work = tmp_path_factory.mktemp("guest"), tmp_path_factory.mktemp("work")
    run(ROOT / "tests/lab/fake_nic/build", work, timeout=600)
    # Debian's podman knows no DaemonSet, so it gets the pod that one would make.
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "rdmakit"}, "spec": POD}
    (work / "pod.yaml").write_text(yaml.safe_dump(pod))
    guest(f"WORK={work} ARCHIVE={archive} IMAGE={IMAGE}" + SOFT_ROCE + KEEP + SCRIPT, directory, timeout=900)
    return directory


def test_the_pod_writes_files_that_promtool_and_node_exporter_accept(out):
    counters = checked_metrics((out / "textfile/rdmakit-host.prom").read_text())
    findings = checked_metrics((out / "textfile/rdmakit-host-check.prom").read_text())
    assert counters.value("rdma_scrape_ok") == findings.value("rdma_check_scrape_ok") == 1
    assert counters.value("rdma_port_hw_sent_pkts_total", device="rxe0") == 0
    assert counters.value("rdma_port_ethernet_fec_uncorrectable_blocks_total", netdev="fake0") > 0
    assert findings.value("rdma_check_finding", rule="pause_storm", device="rxe1") == 1
    assert_served_whole(out / "textfile")


def test_a_new_pod_knows_the_faults_of_the_old_one(out):
    assert "pause_storm" in [fault["rule"] for fault in kept(out, "rolled_out", exit=1)["faults"]]


def test_the_pod_has_no_capability_and_ends_on_sigterm(out):
    assert (out / "rights").read_text().split() == ["CapEff:", "0" * 16] * 2
    assert [container["State"]["ExitCode"] for container in kept(out, "stopped")] == [0, 0]


def test_the_other_tools_run_as_the_images_own_user(out):
    assert kept(out, "given")["workloads"][0]["usable_ports"] == ["rxe0/1"]
    assert [finding["rule"] for finding in kept(out, "not_given", exit=1)["findings"]] == ["no_device_node"]
    assert [port["device"] for port in kept(out, "rates")["ports"]] == ["rxe0", "rxe1"]


def test_the_probe_finds_its_driver_in_the_image(out):
    assert [(each["device"], each["obstacle"]) for each in kept(out, "probed", exit=4)["adapters"]] == [("rxe0", None)]


def test_an_api_server_accepts_the_manifests(tmp_path):
    programs, token = WORK / "kubernetes/bin", secrets.token_hex()
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    run("openssl", "genrsa", "-out", tmp_path / "key", 2048)
    (tmp_path / "tokens").write_text(f"{token},test,test,system:masters\n")

    def kubectl(*words, **options):
        return run(programs / "kubectl", f"--server=https://127.0.0.1:{port}", f"--token={token}",
                   f"--certificate-authority={tmp_path}/apiserver.crt", f"--cache-dir={tmp_path}/cache", *words,
                   env={"KUBECONFIG": str(tmp_path / "none")}, **options)

    with background(programs / "etcd", f"--data-dir={tmp_path}/etcd", f"--listen-client-urls={store}",
                    f"--advertise-client-urls={store}", f"--listen-peer-urls={peer}", stderr=subprocess.DEVNULL), \
            background(programs / "kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1",
                       f"--secure-port={port}", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
                       f"--cert-dir={tmp_path}", f"--token-auth-file={tmp_path}/tokens",
                       "--service-account-issuer=https://127.0.0.1", f"--service-account-key-file={tmp_path}/key",
                       f"--service-account-signing-key-file={tmp_path}/key", stderr=subprocess.DEVNULL):
        wait_for(lambda: kubectl("create", "serviceaccount", "default", exit=None).returncode == 0, "the server", 300)
        for manifest in ("daemonset.yaml", "checked-pod.yaml", "probe-job.yaml"):
            assert kubectl("apply", "--validate=strict", "-f", MANIFESTS / manifest).stderr == ""
        stored = json.loads(kubectl("get", "daemonset", "rdmakit", "-o", "json").stdout)["spec"]["template"]["spec"]
        assert [each["command"] for each in stored["containers"]] == [each["command"] for each in POD["containers"]]
        print("\n" + kubectl("version").stdout)
