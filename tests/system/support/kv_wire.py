"""ibkv's wire format, written from rdmakit-files(5), and a proxy that meddles with it."""

import socket
import struct
import threading
from contextlib import contextmanager, suppress

from xxhash import xxh64_intdigest

SET, GET, DEL, PROBE = range(4)
DONE, MISSING, OTHER_LENGTH, FULL = range(4)
REQUEST, REPLY, DAMAGE_NOTICE = range(1, 4)
GREETING_SIZE = 57


def checksum(data):
    return struct.pack("<Q", xxh64_intdigest(data))


def greeting(depth=1, message_size=4096, version=1):
    """A client's or a server's, for TCP."""
    body = b"IBKV" + struct.pack("<HHII28xB4x", version, GREETING_SIZE, depth, message_size, 1)
    return body + checksum(body)


def operation(verb, key, length=0, value=b""):
    return struct.pack("<BQI", verb, key, length or len(value)) + value


def message(kind, sequence, records):
    body = struct.pack("<BBHI", 1, kind, len(records), sequence) + b"".join(records)
    return checksum(body) + body


def frame(payload, length=None):
    length = len(payload) if length is None else length
    return struct.pack("<II", length, length ^ 0xFFFFFFFF) + payload


def value_of(key, length):
    mask = 2**64 - 1

    def scramble(bits):
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
        return bits ^ bits >> 31

    states = (scramble(key) + length + word * 0x9E3779B97F4A7C15 & mask for word in range(1, length // 8 + 2))
    return b"".join(struct.pack("<Q", scramble(state)) for state in states)[:length]


def connect(address):
    host, port = address.rsplit(":", 1)
    return socket.create_connection((host, int(port)), timeout=60)


def read(connection, count):
    """`count` bytes, or as many as come before the connection ends."""
    data = b""
    with suppress(ConnectionError):
        while len(data) < count and (piece := connection.recv(count - len(data))):
            data += piece
    return data


@contextmanager
def proxy(server, to_server=None, to_client=None):
    """Forwards one connection. Each argument is None, or {stream offset: what to do to the byte there}."""

    def forward(source, sink, changes):
        offset = 0
        with suppress(OSError):
            while data := bytearray(source.recv(65536)):
                for at, change in (changes or {}).items():
                    if 0 <= at - offset < len(data):
                        data[at - offset] = change(data[at - offset])
                offset += len(data)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def serve(listener):
        with listener.accept()[0] as client, connect(server) as upstream:
            for end in (client, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=forward, args=(upstream, client, to_client), daemon=True)
            back.start()
            forward(client, upstream, to_server)
            back.join()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
