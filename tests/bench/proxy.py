"""A proxy on loopback that makes a server seem distant."""

import math
import queue
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

ROUND_TRIP = 0.020
CHUNK_BYTES = 256 * 1024


@dataclass(frozen=True)
class Link:
    """As in TCP, a connection carries at most `window` bytes in one round trip."""

    window: float = math.inf
    # Bytes in both directions, by the socket that they came from.
    carried: Counter[socket.socket] = field(default_factory=Counter, compare=False)


def _forward(source: socket.socket, sink: socket.socket, link: Link) -> None:
    in_flight: queue.Queue[tuple[float, bytes]] = queue.Queue()
    threading.Thread(target=_deliver, args=(in_flight, sink), daemon=True).start()
    free_at = 0.0
    with suppress(OSError):
        while chunk := source.recv(CHUNK_BYTES):
            now = time.monotonic()
            link.carried[source] += len(chunk)
            in_flight.put((now + ROUND_TRIP / 2, chunk))
            free_at = max(free_at, now - ROUND_TRIP) + ROUND_TRIP * len(chunk) / link.window
            if free_at > now:
                time.sleep(free_at - now)
    in_flight.put((0, b""))


def _deliver(in_flight: queue.Queue[tuple[float, bytes]], sink: socket.socket) -> None:
    with suppress(OSError):
        while (item := in_flight.get())[1]:
            time.sleep(max(0, item[0] - time.monotonic()))
            sink.sendall(item[1])
        sink.shutdown(socket.SHUT_WR)


def _serve(listener: socket.socket, port: int, link: Link) -> None:
    with suppress(OSError):
        while True:
            client = listener.accept()[0]
            server = socket.create_connection(("127.0.0.1", port))
            for source, sink in ((client, server), (server, client)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=_forward, args=(source, sink, link), daemon=True).start()


@contextmanager
def distant(port: int, link: Link) -> Iterator[int]:
    """Gives the port that leads to `port`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=_serve, args=(listener, port, link), daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)
