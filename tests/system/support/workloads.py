"""Processes, containers and namespaces in a fake tree, with the files that their runtimes would leave.

The layouts follow each runtime's source: the cgroup names in moby's oci_linux.go, containerd's getCgroupsPath,
CRI-O's containerCgroupPath and Slurm's cgroup plugins; moby's container.go; containerd's bundle.go and CRI
annotations; and CRI-O's SpecAddAnnotations.
"""

import hashlib
import json

from .sysfs import Sysfs, link

HOST_NETNS = 4026531840


def container_id(seed):
    return hashlib.sha256(str(seed).encode()).hexdigest()


def cgroup_v1(path, controllers=("rdma", "memory", "cpu,cpuacct", "devices", "freezer", "name=systemd"), elsewhere="/"):
    """The text of /proc/PID/cgroup on a hybrid host, where only `controllers` have the process at `path`."""
    every = ["rdma", "memory", "cpu,cpuacct", "devices", "freezer", "name=systemd"]
    lines = [f"{len(every) - n}:{name}:{path if name in controllers else elsewhere}" for n, name in enumerate(every)]
    return "\n".join([*lines, f"0::{elsewhere}"])


def kubelet_labels(namespace, pod, name):
    return {"io.kubernetes.pod.namespace": namespace, "io.kubernetes.pod.name": pod, "io.kubernetes.container.name": name}


class Host(Sysfs):
    def __init__(self, root, mode="shared"):
        super().__init__(root)
        self.write({"sys/module/ib_core/parameters/netns_mode": "Y" if mode == "shared" else "N"})
        self.last_pid = 0
        self.last_netns = 4026532000
        self.verbs = {}
        self.process("/init.scope", command="systemd")

    def new_netns(self, name=None):
        """A namespace's number. That of a named one is its file's inode, as on a real host."""
        if name:
            self.write({f"run/netns/{name}": b""})
            return (self.root / "run/netns" / name).stat().st_ino
        self.last_netns += 1
        return self.last_netns

    def process(self, cgroup, netns=HOST_NETNS, uses=(), command="python"):
        """`cgroup` is a version 2 path or the file's whole text. `uses` names the devices that it has open."""
        self.last_pid += 1
        directory = self.root / f"proc/{self.last_pid}"
        (directory / "ns").mkdir(parents=True)
        (directory / "fd").mkdir()
        (directory / "cgroup").write_text(f"0::{cgroup}\n" if cgroup.startswith("/") else f"{cgroup}\n")
        (directory / "comm").write_text(f"{command}\n")
        (directory / "status").write_text(f"Tgid:\t{self.last_pid}\nUid:\t1000\t1000\t1000\t1000\n")
        (directory / "ns/net").symlink_to(f"net:[{netns}]")
        (directory / "fd/0").symlink_to("/dev/null")
        for number, device in enumerate(uses, 3):
            if device not in self.verbs:
                self.verbs[device] = f"uverbs{len(self.verbs)}"
                self.write({f"sys/class/infiniband_verbs/{self.verbs[device]}/ibdev": device})
            (directory / f"fd/{number}").symlink_to(f"/dev/infiniband/{self.verbs[device]}")
        return self.last_pid

    def view(self, pid, sees=()):
        """The sysfs of a process's namespace. In shared mode it `sees` the host's devices."""
        view = Sysfs(self.root / f"proc/{pid}/root")
        view.added = 1000 + pid
        view.write({"sys/class/net/lo/iflink": 1})
        for device in sees:
            link(view.root / "sys/class/infiniband" / device.name, device.path)
        return view

    def write_json(self, path, value):
        self.write({path: json.dumps(value)})

    def docker(self, id, name, labels=None, root="var/lib/docker"):
        self.write_json(f"{root}/containers/{id}/config.v2.json",
                        {"State": {"Running": True}, "ID": id, "Config": {"Labels": labels}, "Name": f"/{name}"})

    def containerd(self, id, namespace, pod, name=None, state="run/containerd"):
        """Without a name, the pod's sandbox."""
        annotations = {"io.kubernetes.cri.container-type": "container" if name else "sandbox",
                       "io.kubernetes.cri.sandbox-namespace": namespace, "io.kubernetes.cri.sandbox-name": pod,
                       **({"io.kubernetes.cri.container-name": name} if name else {})}
        self.write_json(f"{state}/io.containerd.runtime.v2.task/k8s.io/{id}/config.json", {"annotations": annotations})

    def crio(self, id, namespace, pod, name):
        full_name = f"k8s_{name}_{pod}_{namespace}_0f3c_0"
        annotations = {"io.kubernetes.cri-o.ContainerType": "container", "io.kubernetes.cri-o.Name": full_name,
                       "io.kubernetes.cri-o.SandboxName": f"k8s_{pod}_{namespace}_0f3c_0", **kubelet_labels(namespace, pod, name)}
        self.write_json(f"run/containers/storage/overlay-containers/{id}/userdata/config.json", {"annotations": annotations})
        self.podman(id, full_name)

    def podman(self, id, name, root="var/lib/containers/storage"):
        path = self.root / root / "overlay-containers/containers.json"
        others = json.loads(path.read_text()) if path.exists() else []
        self.write_json(path, [*others, {"id": id, "names": [name]}])

    def pod_container(self, namespace, pod, name, **options):
        """A containerd container and its process, under the systemd driver."""
        id = container_id((namespace, pod, name))
        self.containerd(id, namespace, pod, name)
        return self.process(f"/kubepods.slice/kubepods-pod{container_id(pod)[:8]}.slice/cri-containerd-{id}.scope", **options)
