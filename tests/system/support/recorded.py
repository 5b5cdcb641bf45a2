"""A fabric that ibdiagnet recorded, brought back to life: its cabling in ibsim, its counters as canned replies.

This reads the recording and lays out the replies by itself, so that it shares no mistake with the tools.
"""

import csv
import struct

from .fabric import Fabric, Topology
from .saved import IBDIAGNET, sections
from .tools import BUILD

ERRORS = ["SymbolErrorCounter", "LinkErrorRecoveryCounter", "LinkDownedCounter", "PortRcvErrors",
          "PortRcvRemotePhysicalErrors", "PortRcvSwitchRelayErrors", "PortXmitDiscards", "PortXmitConstraintErrors",
          "PortRcvConstraintErrors", "LocalLinkIntegrityErrors", "ExcessiveBufferOverrunErrors", "VL15Dropped"]
TRAFFIC = ["PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts"]
CASTS = ["PortUniCastXmitPkts", "PortUniCastRcvPkts", "PortMultiCastXmitPkts", "PortMultiCastRcvPkts"]


def section(name):
    return list(csv.DictReader(sections((IBDIAGNET / "ibdiagnet2.db_csv").read_text())[name]))


def recorded_topology():
    """The console knows a node by its GUID. ibsim has no NDR, so every link runs at HDR."""
    tree = Topology()
    for row in sorted(section("NODES"), key=lambda row: "mlx5" not in row["NodeDesc"]):
        guid = row["NodeGUID"]
        tree.add("Switch" if row["NodeType"] == "2" else "Ca", guid, int(row["NumPorts"]), row["NodeDesc"],
                 int(guid, 16))
        tree.nodes[guid].update(vendor=0x02C9, device=int(row["DeviceID"]))
    for row in section("LINKS"):
        tree.cable(row["NodeGuid1"], int(row["PortNum1"]), row["NodeGuid2"], int(row["PortNum2"]))
    return tree


def counter_replies(row):
    """The payloads of PortCounters and PortCountersExtended for a row of PM_INFO, by attribute."""
    port, narrow = int(row["PortNumber"]), [int(row[name]) for name in ERRORS]
    basic = struct.pack(">xBxxHBBHHHHBBxBxxH5I", port, *narrow[:9], narrow[9] << 4 | narrow[10], narrow[11],
                        *(int(row[name]) for name in [*TRAFFIC, "PortXmitWait"]))
    wide = [int(row[f"{name}Extended"]) for name in TRAFFIC] + [int(row[name]) for name in CASTS]
    wide += [int(row[f"{name}Ext"], 0) for name in [*ERRORS, "PortXmitWait", "QP1Dropped"]]
    return {0x12: basic, 0x1D: struct.pack(">xB6x22Q", port, *wide)}


class RecordedFabric(Fabric):
    def __init__(self, directory):
        super().__init__(directory, recorded_topology())

    def __enter__(self):
        super().__enter__()
        ends = [end for link in self.json("ibfabricerr", "links", env=super().env())["links"] for end in link["ends"]]
        lids = {end["guid"]: end["lid"] for end in ends}
        # Extended counters and PortXmitWait, and in CapabilityMask2 the 64-bit errors.
        rows = [f"4 {lid} 1 -1 64 010112000000{2 << 5 | 18:04x}" for lid in lids.values()]
        # Ports with no link were not recorded. ibsim would leave their 64-bit errors as stale bytes.
        rows += [f"4 {lid} {0x1D} -1 68 {'00' * 188}" for lid in lids.values()]
        rows += [f'4 {lids[row["NodeGUID"]]} {attribute} {row["PortNumber"]} 64 {payload.hex()}'
                 for row in section("PM_INFO") for attribute, payload in counter_replies(row).items()]
        (self.directory / "canned").write_text("\n".join(rows) + "\n")
        return self

    def env(self, lag=False, **variables):
        """Only once the table is there, since OpenSM and the first sweep need ibsim's own answers."""
        env = super().env(lag, **variables)
        return with_canned(env, CANNED=self.directory / "canned") if (self.directory / "canned").exists() else env


def with_canned(env, **variables):
    simulator = env["LD_PRELOAD"].split()
    preload = [*simulator[:-1], str(BUILD / "lab/canned.so"), simulator[-1]]
    return {**env, "LD_PRELOAD": " ".join(preload), **{name: str(value) for name, value in variables.items()}}
