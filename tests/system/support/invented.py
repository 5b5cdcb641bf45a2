"""An invented cluster with rails, as ibdiagnet would save it. It needs no simulator."""

import json

from .saved import db_csv
from .tools import run

DAY = 86400
QUANTUM_2, CONNECTX_7, SHARP = 0xD2F2, 0x1021, 0xCF09
EDR, HDR, NDR = 512, 1024, 2048
WIDTH_CODES = {1: 1, 2: 16, 4: 2}
COUNTERS = ["LinkDownedCounter", "SymbolErrorCounter", "PortRcvErrors", "PortXmitDiscards", "PortRcvSwitchRelayErrors",
            "PortXmitWait", "PortRcvDataExtended"]


class Cluster:
    """Hosts gpu00 and up, with mlx5_R on the leaf "leafP-R" of their pod P. Change it, then ask for `text()`."""

    def __init__(self, pods=2, rails=4, hosts=6, spines=2, host_name="gpu{:02}".format):
        self.nodes, self.cables, self.rates, self.counts, self.rises, self.more = {}, {}, {}, {}, {}, {}
        for spine in range(spines):
            self.add(f"spine{spine}", QUANTUM_2)
        for pod in range(pods):
            for rail in range(rails):
                leaf = self.add(f"leaf{pod}-{rail}", QUANTUM_2)
                for host in range(pod * hosts, (pod + 1) * hosts):
                    self.cable(leaf, self.add(f"{host_name(host)} mlx5_{rail}"))
                for spine in range(spines):
                    self.cable(leaf, f"spine{spine}")

    def add(self, name, device=CONNECTX_7):
        guid = 0x00AB0003005A0000 + 0x40 * (len(self.nodes) + 1)
        self.nodes[name] = {"guid": guid, "lid": len(self.nodes) + 1, "device": device, "shown": name, "used": 0,
                            "uptime": 100 * DAY}
        return name

    def cable(self, a, b):
        for name in (a, b):
            self.nodes[name]["used"] += 1
        ends = [(name, self.nodes[name]["used"]) for name in (a, b)]
        self.cables.update([ends, ends[::-1]])

    def remove(self, *names):
        for name in names:
            self.nodes[name]["is_gone"] = True
        self.cables = {a: b for a, b in self.cables.items() if a[0] not in names and b[0] not in names}

    def slow(self, adapter, speed=HDR, width=4):
        self.rates[adapter, 1] = self.rates[self.cables[adapter, 1]] = (width, speed)

    def count(self, end, **counters):
        self.counts.setdefault(end, {}).update(counters)

    def text(self):
        nodes = {name: node for name, node in self.nodes.items() if not node.get("is_gone")}
        guid = {name: f'0x{node["guid"]:016x}' for name, node in nodes.items()}
        switches = [name for name in nodes if nodes[name]["device"] == QUANTUM_2]

        def port_row(end):
            width, speed = self.rates.get(end, (4, NDR))
            return f'{guid[end[0]]},{end[1]},{nodes[end[0]]["lid"]},{WIDTH_CODES[width]},{speed},4'

        def counter_rows(counts):
            return [",".join(["NodeGUID,PortNumber", *COUNTERS])] + [
                ",".join(map(str, [guid[end[0]], end[1], *(counts.get(end, {}).get(name, 0) for name in COUNTERS)]))
                for end in self.cables]

        return db_csv({
            "NODES": ["NodeDesc,NumPorts,NodeType,NodeGUID,DeviceID,VendorID"] + [
                f'"{node["shown"]}",{"65,2" if name in switches else "1,1"},{guid[name]},{node["device"]},713'
                for name, node in nodes.items()],
            "PORTS": ["NodeGuid,PortNum,LID,LinkWidthActv,LinkSpeedActv,PortState"] + [
                port_row(end) for end in [*((name, 0) for name in switches), *self.cables]],
            "LINKS": ["NodeGuid1,PortNum1,NodeGuid2,PortNum2"] + [
                f"{guid[a[0]]},{a[1]},{guid[b[0]]},{b[1]}" for a, b in self.cables.items() if a < b],
            "PM_INFO": counter_rows(self.counts),
            "PM_DELTA": counter_rows(self.rises),
            "NODES_INFO": ["NodeGUID,HWInfo_UpTime"] + [f'{guid[name]},{nodes[name]["uptime"]}' for name in nodes],
            **self.more})

    def run(self, *arguments, exit=(0, 1)):
        return run("ibfabricerr", *arguments, "--from-file", "-", input=self.text(), exit=exit)

    def findings(self, *options, exit=(0, 1)):
        return json.loads(self.run("check", "--json", *options, exit=exit).stdout)["findings"]

    def serious(self, *options):
        """Each finding above info as its rule and hosts."""
        return [(f["rule"], f["hosts"]) for f in self.findings(*options) if f["severity"] != "info"]
