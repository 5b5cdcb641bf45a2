"""Fake sysfs trees for --sysroot, laid out as the kernel lays them out, links included."""

import os
import shutil
from pathlib import Path

STANDARD = """VL15_dropped excessive_buffer_overrun_errors link_downed link_error_recovery
    local_link_integrity_errors multicast_rcv_packets multicast_xmit_packets port_rcv_constraint_errors
    port_rcv_data port_rcv_errors port_rcv_packets port_rcv_remote_physical_errors
    port_rcv_switch_relay_errors port_xmit_constraint_errors port_xmit_data port_xmit_discards
    port_xmit_packets port_xmit_wait symbol_error unicast_rcv_packets unicast_xmit_packets""".split()
MLX5 = """duplicate_request implied_nak_seq_err local_ack_timeout_err np_cnp_sent np_ecn_marked_roce_packets
    out_of_buffer out_of_sequence packet_seq_err req_cqe_error req_cqe_flush_error req_remote_access_errors
    req_remote_invalid_request resp_cqe_error resp_cqe_flush_error resp_local_length_error
    resp_remote_access_errors rnr_nak_retry_err roce_adp_retrans roce_adp_retrans_to roce_slow_restart
    roce_slow_restart_cnps roce_slow_restart_trans rp_cnp_handled rp_cnp_ignored rx_atomic_requests
    rx_dct_connect rx_icrc_encapsulated rx_read_requests rx_write_requests""".split()
EFA_PORT = """impaired_remote_conn_events rdma_read_bytes rdma_read_resp_bytes rdma_read_wr_err rdma_read_wrs
    rdma_write_bytes rdma_write_recv_bytes rdma_write_wr_err rdma_write_wrs recv_bytes recv_wrs retrans_bytes
    retrans_pkts retrans_timeout_events rx_bytes rx_drops rx_pkts send_bytes send_wrs tx_bytes tx_pkts
    unresponsive_remote_events""".split()
EFA_DEVICE = """alloc_pd_err alloc_ucontext_err cmds_err completed_cmds create_ah_err create_cq_err create_qp_err
    keep_alive_rcvd mmap_err no_completion_cmds reg_mr_err submitted_cmds""".split()


def zeros(names):
    return dict.fromkeys(names, 0)


def write_files(directory, files):
    """Writes {path: value} as the kernel would, with a newline. Bytes go as they are, and None removes.

    A file that exists is rewritten in place, so a reader that holds it open sees the new value.
    """
    for name, value in files.items():
        path = directory / name
        if value is None:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o644), "wb") as file:
            file.write(value if isinstance(value, bytes) else f"{value}\n".encode())
            file.truncate()


def link(path, target):
    """A relative link that ends in its target's name, as sysfs writes them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    target.mkdir(parents=True, exist_ok=True)
    path.symlink_to(Path(os.path.relpath(target.parent, path.parent)) / target.name)


def in_groups(number, digits=16, group=4):
    text = f"{number:0{digits}x}"
    return ":".join(text[at:at + group] for at in range(0, digits, group))


class Device:
    def __init__(self, name, path, pci, guid):
        self.name, self.path, self.pci, self.guid = name, path, pci, guid

    def port(self, number=1):
        return self.path / "ports" / str(number)

    def write(self, files):
        """Files of the device; those of its PCI function are under device/."""
        write_files(self.path, files)
        return self

    def write_port(self, files, port=1):
        write_files(self.port(port), files)
        return self

    def set_counters(self, port=1, **values):
        return self.write_port({f"counters/{name}": value for name, value in values.items()}, port)

    def set_hw_counters(self, port=1, **values):
        return self.write_port({f"hw_counters/{name}": value for name, value in values.items()}, port)

    def take_down(self, port=1):
        return self.write_port({"state": "1: DOWN", "phys_state": "2: Polling", "rate": "10 Gb/sec (4X SDR)"}, port)


class Sysfs:
    """A host's tree under `root`, which is what --sysroot takes. Each add_* returns a Device."""

    def __init__(self, root):
        self.root = Path(root)
        self.added = 0
        (self.root / "sys/class/infiniband").mkdir(parents=True, exist_ok=True)
        self.write({"proc/sys/kernel/hostname": "node17", "proc/sys/kernel/random/boot_id": "first-boot"})

    def __str__(self):
        return str(self.root)

    def write(self, files):
        write_files(self.root, files)

    def add(self, name, driver=None, ports=1, link_layer="InfiniBand", rate="400 Gb/sec (4X NDR)", netdev=None,
            counters=None, hw_counters=None, device_counters=None, vf_of=None, files=None):
        """Any device. `driver` is the PCI driver; without one the device is on no bus."""
        self.added += 1
        guid = 0x0002c90300a00000 + 16 * self.added
        pci = self._add_pci_function(driver, vf_of) if driver else None
        device = Device(name, (pci or self.root / "sys/devices/virtual") / "infiniband" / name, pci, guid)
        link(self.root / "sys/class/infiniband" / name, device.path)
        if pci:
            link(device.path / "device", pci)
        device.write({"node_guid": in_groups(guid), "node_desc": f"node17 {name}", **(files or {})})
        device.write({f"hw_counters/{key}": value for key, value in (device_counters or {}).items()})
        for port in range(1, ports + 1):
            infiniband = link_layer == "InfiniBand"
            device.write_port({"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": rate, "link_layer": link_layer,
                               "lid": hex(10 * self.added + port if infiniband else 0), "sm_lid": hex(infiniband),
                               "gids/0": in_groups(0xfe80 << 112 | guid + port, 32)}, port)
            device.set_counters(port, **(counters or {})).set_hw_counters(port, **(hw_counters or {}))
            if netdev:
                self._add_netdev(device, port, netdev if ports == 1 else f"{netdev}p{port}", infiniband)
        return device

    def add_mlx5(self, name, **options):
        return self.add(name, **{
            "driver": "mlx5_core", "counters": zeros(STANDARD), "hw_counters": {**zeros(MLX5), "lifespan": 10},
            "files": {"fw_ver": "28.39.1002", "board_id": "MT_0000000838", "hca_type": "MT4129"}, **options})

    def add_efa(self, name, **options):
        return self.add(name, **{
            "driver": "efa", "link_layer": "Unknown", "rate": "100 Gb/sec (4X EDR)", "files": {"fw_ver": "0.0.0.0"},
            "hw_counters": {**zeros(EFA_PORT), "lifespan": 12},
            "device_counters": {**zeros(EFA_DEVICE), "lifespan": 12}, **options})

    def add_gpu_node(self, adapters=9, vfs=0):
        """mlx5 adapters with their IPoIB interfaces, and VFs of the first. Returns the adapters, then the VFs."""
        devices = [self.add_mlx5(f"mlx5_{n}", netdev=f"ib{n}") for n in range(adapters)]
        return devices + [self.add_mlx5(f"mlx5_{n}", netdev=f"ib{n}", vf_of=devices[0])
                          for n in range(adapters, adapters + vfs)]

    def remove(self, device):
        (self.root / "sys/class/infiniband" / device.name).unlink()
        shutil.rmtree(device.path)

    def _add_pci_function(self, driver, vf_of):
        address = f"0000:{0x10 + self.added // 8:02x}:00.{self.added % 8}"
        pci = self.root / "sys/devices/pci0000:00/0000:00:01.0" / address
        speed, width = ("Unknown", 0) if vf_of else ("32.0 GT/s PCIe", 16)
        write_files(pci, {"uevent": f"DRIVER={driver}\nPCI_ID=15B3:1021\nPCI_SLOT_NAME={address}", "numa_node": 0,
                          "current_link_speed": speed, "current_link_width": width,
                          "max_link_speed": "32.0 GT/s PCIe", "max_link_width": 16})
        link(pci / "driver", self.root / "sys/bus/pci/drivers" / driver)
        if vf_of:
            link(pci / "physfn", vf_of.pci)
        return pci

    def _add_netdev(self, device, port, name, infiniband):
        netdev = (device.pci or self.root / "sys/devices/virtual") / "net" / name
        link(self.root / "sys/class/net" / name, netdev)
        address = in_groups(0xfe80 << 112 | device.guid + port, 40, 2) if infiniband else in_groups(self.added, 12, 2)
        write_files(netdev, {"dev_port": port - 1, "address": address, "carrier_down_count": 0})
        if not infiniband:
            device.write_port({"gid_attrs/ndevs/0": name}, port)
