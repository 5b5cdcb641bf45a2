"""A private Slurm with three nodes, all on this machine's loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from .tools import background, free_port, run, wait_for

NODES = ["n1", "n2", "n3"]


@contextmanager
def slurm(home, *settings):
    """Gives a function that runs one of Slurm's commands. It needs root."""
    name = socket.gethostname().split(".")[0]
    (home / "key").write_bytes(os.urandom(256))
    (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (home / "slurm.conf").write_text("\n".join([
        "ClusterName=test", f"SlurmctldHost={name}(127.0.0.1)", f"SlurmctldPort={free_port()}", "SlurmUser=root",
        "CommunicationParameters=NoInAddrAny,NoCtldInAddrAny", f"AuthInfo=socket={home}/munge",
        f"StateSaveLocation={home}", f"SlurmdSpoolDir={home}/%n", f"SlurmdPidFile={home}/%n.pid",
        f"SlurmctldPidFile={home}/pid", "ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none", "MpiDefault=none",
        "MailProg=/bin/true", "SlurmdParameters=config_overrides", *settings,
        *(f"NodeName={node} NodeHostname={name} NodeAddr=127.0.0.1 Port={free_port()}" for node in NODES),
        "PartitionName=all Nodes=ALL Default=YES", ""]))
    env = {"SLURM_CONF": str(home / "slurm.conf")}

    def command(*words, **options):
        return run(*words, env=env, cwd=home, **options).stdout.strip()

    with ExitStack() as daemons, open(home / "log", "w") as log:
        def start(*words):
            daemons.enter_context(background(*words, env={**os.environ, **env}, stdout=log, stderr=subprocess.STDOUT))

        start("munged", "-F", "-f", "-S", home / "munge", f"--key-file={home}/key", f"--pid-file={home}/munge.pid",
              f"--seed-file={home}/seed")
        wait_for((home / "munge").exists, "munged")
        start("slurmctld-wlm", "-D")
        for node in NODES:
            start("slurmd-wlm", "-D", "-N", node, "-d", shutil.which("slurmstepd-wlm"))
        wait_for(lambda: command("sinfo", "-h", "-o", "%D", "-t", "idle,drain", exit=None) == "3", "the nodes")
        yield command
