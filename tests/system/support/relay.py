"""One port of a scripted host. It runs under umad2sim, and passes MADs between a socket and the simulator.

The port's log gets the management class of each MAD, as one byte.
"""

import ctypes
import select
import socket
import struct
import sys

PORT_INFO, ADAPTIVE_ROUTING_INFO = 0x15, 0xFF20
DIRECTED, LID_ROUTED = 0x81, 0x01
GET_RESPONSE, RETURNING = 0x81, 0x80


def with_features(status, mad, features):
    """Adds to an answer what ibsim lacks."""
    attribute = int.from_bytes(mad[16:18], "big") if mad[1] in (DIRECTED, LID_ROUTED) else None
    if attribute == PORT_INFO and "enforcement" in features:
        mad[64 + 43] |= 0x0C
    if attribute == ADAPTIVE_ROUTING_INFO and {"adaptive-routing", "static-routing"} & set(features):
        status, mad[3], mad[4], mad[64 + 3] = 0, GET_RESPONSE, RETURNING, "adaptive-routing" in features
    return struct.pack("I", status) + mad


class Simulator:
    def __init__(self):
        self.umad = ctypes.CDLL("libibumad.so.3")
        self.umad.umad_init()
        self.port = self.umad.umad_open_port(None, 0)
        self.header = self.umad.umad_size()
        self.agents = {}

    def ask(self, lid, mad):
        """Returns the status and the answer."""
        if mad[1] not in self.agents:
            self.agents[mad[1]] = self.umad.umad_register(self.port, mad[1], 1, 0, None)
        packet = ctypes.create_string_buffer(bytes(self.header) + mad)
        self.umad.umad_set_addr(packet, lid, int(mad[1] not in (DIRECTED, LID_ROUTED)), 0, 0x80010000)
        self.umad.umad_send(self.port, self.agents[mad[1]], packet, len(mad), 1000, 0)
        if self.umad.umad_recv(self.port, packet, ctypes.byref(ctypes.c_int(len(mad))), 1000) < 0:
            return 110, bytearray(mad)
        return self.umad.umad_status(packet), bytearray(packet.raw[self.header:][:len(mad)])


def serve(path, features):
    simulator = Simulator()
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(path)
    listener.listen()
    clients = []
    with open(f"{path}.log", "ab", buffering=0) as log:
        while True:
            for ready in select.select([listener, *clients], [], [])[0]:
                try:
                    if ready is listener:
                        clients.append(listener.accept()[0])
                    elif message := ready.recv(260):
                        log.write(message[5:6])
                        status, answer = simulator.ask(struct.unpack_from("I", message)[0], message[4:])
                        ready.send(with_features(status, answer, features))
                    else:
                        clients.remove(ready)
                except ConnectionError:
                    clients.remove(ready)


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
