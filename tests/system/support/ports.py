"""A scripted host with many InfiniBand devices, whose ports lead to simulated fabrics."""

import os
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from .sysfs import in_groups, write_files
from .tools import BUILD, background, run, run_json, wait_for

IS_SM_DISABLED = 0x400
CLASSES = {0x01: "smp", 0x81: "smp", 0x04: "counters", 0x0A: "vendor"}


class ManyPorts:
    """A context manager that runs programs as a Fabric does."""

    def __init__(self, directory):
        self.directory = Path(directory)

    def __enter__(self):
        self.directory.mkdir(parents=True, exist_ok=True)
        self._cleanup = ExitStack()
        # A socket's path must be short.
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ports")))
        self.devices = self.folder / "sys/class/infiniband"
        write_files(self.folder / "sys/class/infiniband_mad", {"abi_version": 5})
        self._relays = {}
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def add(self, device, fabric, node, port=1, kind="MT4123", gbps=200, capabilities=0, manager=1, features=()):
        """`node` is the adapter in the fabric. `manager` is the LID that the port knows its manager by."""
        guid = in_groups(fabric.topology.nodes[node]["guid"] + 1)
        write_files(
            self.devices / device,
            {
                "node_type": "1: CA",
                "fw_ver": "1",
                "hw_rev": 0,
                "hca_type": kind,
                "node_guid": guid,
                "sys_image_guid": guid,
            },
        )
        write_files(
            self.devices / device / f"ports/{port}",
            {
                **{"lid": "0x1", "lid_mask_count": 0, "sm_lid": hex(manager), "sm_sl": 0, "pkeys/0": "0xffff"},
                **{"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": f"{gbps} Gb/sec (4X HDR)"},
                **{"cap_mask": hex(capabilities), "link_layer": "InfiniBand", "gids/0": f"fe80:0000:0000:0000:{guid}"},
            },
        )
        path = self.folder / f"{device}.{port}"
        relay = (sys.executable, "-I", Path(__file__).with_name("relay.py"), path, *features)
        self._relays[path.name] = self._cleanup.enter_context(
            background(*relay, cwd=fabric.directory, env={**os.environ, **fabric.env(SIM_HOST=node)})
        )
        wait_for(Path(f"{path}.log").exists, f"the relay of {device}")

    def add_with_planes(self, device, smi, fabric, node):
        """A ConnectX-8. The simulator attaches a program only to a node's first port, so that stands for all."""
        self.add(device, fabric, node, kind="MT4131", gbps=800, capabilities=IS_SM_DISABLED)
        for plane in (1, 2) if smi else ():
            self.add(smi, fabric, node, plane, kind="MT4131")

    def add_nvlink(self, device, fabric, node):
        self.add(device, fabric, node, kind="MT4129", gbps=100)
        function = self.folder / f"sys/devices/pci0000:00/0000:05:00.{device[-1]}"
        write_files(function, {"vendor": "0x15b3", "device": "0x1021", "vpd": "SMDL=SW_MNG"})
        (self.devices / device / "device").symlink_to(function)

    def set_link(self, device, is_up):
        states = ("4: ACTIVE", "5: LinkUp") if is_up else ("1: DOWN", "2: Polling")
        write_files(self.devices / device / "ports/1", dict(zip(("state", "phys_state"), states)))

    def remove(self, device):
        shutil.rmtree(self.devices / device)

    def sent(self):
        """How many MADs of each kind went through each port since the last call."""
        counts = {}
        for name in self._relays:
            log = self.folder / f"{name}.log"
            if classes := log.read_bytes():
                counts[name] = Counter(CLASSES[each] for each in classes)
            log.write_bytes(b"")
        return counts

    def env(self, **variables):
        return {
            "MANY_PORTS": str(self.folder),
            "LD_PRELOAD": str(BUILD / "lab/many_ports.so"),
            **{name: str(value) for name, value in variables.items()},
        }

    def run(self, *command, env=None, **options):
        return run(*command, env=env or self.env(), cwd=self.directory, **options)

    def json(self, *command, env=None, **options):
        return run_json(*command, env=env or self.env(), cwd=self.directory, **options)
