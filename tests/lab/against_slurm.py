"""Has Slurm load the topology.conf of each saved fabric, and compares `scontrol show topology` with the file.

usage: against_slurm.py SAVED_FABRIC...

It needs root, and slurmctld, scontrol and munged on PATH. The daemons are private, and listen only on loopback.
SLURM_PLUGINS names the folder of Slurm's plugins, if it is only unpacked.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support.tools import background, free_port, run, wait_for


def compare(saved, home):
    env = {"SLURM_CONF": str(home / "slurm.conf")}

    def names(hostlist):
        return set(run("scontrol", "show", "hostnames", hostlist, env=env).stdout.split())

    text = run("ibfabricerr", "topology", "--from-file", saved, "--format", "slurm", exit=(0, 4)).stdout
    (home / "topology.conf").write_text(text)
    ours = {
        name: (kind, hostlist) for name, kind, hostlist in re.findall(r"^SwitchName=(\S+) (\w+)=(\S+)$", text, re.M)
    }
    hosts = [hostlist for kind, hostlist in ours.values() if kind == "Nodes"]
    (home / "slurm.conf").write_text(
        f"ClusterName=lab\nSlurmctldHost={os.uname().nodename.split('.')[0]}(127.0.0.1)\nSlurmctldPort={free_port()}\n"
        f"CommunicationParameters=NoCtldInAddrAny\nSlurmUser=root\nAuthInfo=socket={home}/munge\n"
        f"StateSaveLocation={home}\nSlurmctldPidFile={home}/pid\nSlurmctldLogFile={home}/log\n"
        "ProctrackType=proctrack/linuxproc\nMailProg=/bin/true\nTopologyPlugin=topology/tree\n"
        + "".join(f"NodeName={hostlist} State=CLOUD\n" for hostlist in hosts)
        + "PartitionName=all Nodes=ALL\n"
        + (f'PluginDir={os.environ["SLURM_PLUGINS"]}\n' if "SLURM_PLUGINS" in os.environ else "")
    )
    (home / "key").write_bytes(os.urandom(64))
    with background(
        "munged",
        "-F",
        "-f",
        "-S",
        home / "munge",
        f"--key-file={home}/key",
        f"--pid-file={home}/munge.pid",
        f"--seed-file={home}/seed",
        stderr=subprocess.DEVNULL,
    ):
        wait_for((home / "munge").exists, "munged")
        with background("slurmctld", "-D", env={**os.environ, **env}, stderr=subprocess.DEVNULL):
            shown = wait_for(lambda: run("scontrol", "show", "topology", env=env, exit=None).stdout, "slurmctld")
    theirs = {
        fields["SwitchName"]: fields
        for fields in (dict(re.findall(r"(\w+)=(\S+)", line)) for line in shown.splitlines())
    }
    assert theirs.keys() == ours.keys()
    for name, (kind, hostlist) in ours.items():
        assert names(theirs[name][kind]) == names(hostlist), name
    everyone = set().union(*map(names, hosts))
    assert names(theirs[list(ours)[-1]]["Nodes"]) == everyone
    complaints = [
        line for line in (home / "log").read_text().splitlines() if re.search("error.*(switch|topolog)", line, re.I)
    ]
    assert complaints == [], complaints
    print(f"{saved}: Slurm agrees on {len(ours)} switches and {len(everyone)} hosts")


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as directory:
            compare(path, Path(directory))
