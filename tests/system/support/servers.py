"""Fake trees with what real servers have around their adapters: PCIe bridges, bonds and the PCI bus."""

from .sysfs import Sysfs, link, write_files

NDR, HDR, MANAGEMENT_RATE = "400 Gb/sec (4X NDR)", "200 Gb/sec (4X HDR)", "100 Gb/sec (2X HDR)"
CONNECTX_6 = {"fw_ver": "22.39.1002", "board_id": "MT_0000000359", "hca_type": "MT4125"}


def pcie(which, gts=32, width=16):
    return {f"{which}_link_speed": f"{gts}.0 GT/s PCIe", f"{which}_link_width": width}


class Server(Sysfs):
    """Each function gets a slot and a root port of its own, unless `at` has placed it."""

    def __init__(self, root):
        super().__init__(root)
        self.place = None

    def at(self, *addresses):
        """Places the next function: the bridges from the root down, and then its own address."""
        self.place = addresses
        return self

    def add_function(self, driver, pci_class="0x020700", pci_id="15B3:1021"):
        """A PCI function without an RDMA device."""
        self.added += 1
        bus = 0x10 + 2 * self.added
        addresses, self.place = self.place or (f"0000:{bus:02x}:01.0", f"0000:{bus + 1:02x}:00.0"), None
        path = self.root / "sys/devices/pci0000:00"
        for address in addresses:
            path = path / address
            if not path.exists():
                write_files(path, {"class": "0x060400", **pcie("current"), **pcie("max")})
                link(self.root / "sys/bus/pci/devices" / address, path)
        write_files(path, {"class": pci_class, "uevent": f"PCI_ID={pci_id}\nPCI_SLOT_NAME={path.name}"})
        if driver:
            link(path / "driver", self.root / "sys/bus/pci/drivers" / driver)
        return path

    def _add_pci_function(self, driver, vf_of):
        path = self.add_function(driver)
        if vf_of:
            link(path / "physfn", vf_of.pci)
        return path

    def add_front_end(self, name, rate=HDR, **options):
        return self.add_mlx5(name, link_layer="Ethernet", rate=rate, files=CONNECTX_6, **options)

    def write_netdev(self, name, files):
        write_files(self.root / "sys/class/net" / name, files)

    def add_bond(self):
        """mlx5_bond_0, on bond0 of eth0 and eth1. The adapter's second function has no RDMA device."""
        device = self.at("0000:80:01.0", "0000:81:00.0").add_front_end("mlx5_bond_0", netdev="eth0")
        second = self.at("0000:80:01.0", "0000:81:00.1").add_function("mlx5_core", "0x020000")
        link(self.root / "sys/class/net/eth1", second / "net/eth1")
        device.write_port({"gid_attrs/ndevs/0": "bond0"})
        self.write_netdev("bond0", {"bonding/slaves": "eth0 eth1", "bonding/ad_aggregator": 1})
        for pci, member in ((device.pci, "eth0"), (second, "eth1")):
            self.write_netdev(member, {"bonding_slave/mii_status": "up", "bonding_slave/ad_aggregator_id": 1})
            link(pci / "net" / member / "master", self.root / "sys/class/net/bond0")
        return device

    def add_nvlink_management(self):
        """Four functions in one slot, of which two carry the mark."""
        functions = [self.at("0000:04:01.0", f"0000:05:00.{n}").add_mlx5(f"ibp5s0f{n}", rate=MANAGEMENT_RATE)
                     for n in range(4)]
        for n, function in enumerate(functions):
            function.write({"device/vpd": b"\x82\x00\x90VA\x20MLX:MN=MLNX" + (b":SMDL=SW_MNG" if n < 2 else b"")})
        return functions
