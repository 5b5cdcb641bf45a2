"""The memory of transceivers, as files beside a netdev's others."""


def pages_with(values):
    """{(page, address): bytes or a 16-bit number}. The lower half is page None."""
    pages = {}
    for (page, address), value in values.items():
        data = value if isinstance(value, bytes) else value.to_bytes(2, "big")
        name = "module_lower" if page is None else f"module_page_{page:02x}"
        pages.setdefault(name, bytearray(128))[address % 128:address % 128 + len(data)] = data
    return {name: bytes(page) for name, page in pages.items()}


def power(*levels):
    return b"".join(round(10 ** (dbm / 10) * 10000).to_bytes(2, "big") for dbm in levels)


def cmis_module(serial="S1", celsius=50, rx=(-1,) * 4, technology=0):
    """An OSFP module of which four lanes are in use. Its limits are 75 C, and -9 and 4 dBm."""
    return pages_with({
        (None, 0): b"\x19\x50", (None, 14): celsius * 256, (0, 166): serial.ljust(16).encode(),
        (0, 212): bytes([technology]), (1, 160): b"\x07", (2, 128): 75 * 256, (2, 176): power(4, -9),
        (2, 192): power(4, -9), (0x11, 154): power(0, 0, 0, 0), (0x11, 186): power(*rx)})


def qsfp_module(serial="S1", celsius=50, rx=(-1,) * 4, technology=0):
    """The same as QSFP28."""
    return pages_with({
        (None, 0): b"\x11\x07", (None, 22): celsius * 256, (None, 34): power(*rx), (None, 50): power(0, 0, 0, 0),
        (0, 147): bytes([technology << 4]), (0, 196): serial.ljust(16).encode(), (0, 220): b"\x0c",
        (3, 128): 75 * 256, (3, 176): power(4, -9), (3, 192): power(4, -9)})
