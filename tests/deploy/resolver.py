"""Stands in for Docker's DNS, which answers a service's name with the address of every replica."""

import socket
import struct
import threading
from contextlib import contextmanager
from socketserver import BaseRequestHandler, UDPServer


@contextmanager
def resolver(addresses):
    """Yields its port. It answers every question with what the list `addresses` holds at that time."""

    class Handler(BaseRequestHandler):
        def handle(self):
            query, connection = self.request
            records = [struct.pack("!HHHIH4s", 0xC00C, 1, 1, 600, 4, socket.inet_aton(each)) for each in addresses]
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
            connection.sendto(header + query[12:] + b"".join(records), self.client_address)

    with UDPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
