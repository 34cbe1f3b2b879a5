"""A proxy in front of a private server. It can hold a commit back, fall silent or change servers."""

import socket
import threading
from contextlib import suppress

from postgres_server import Endpoint
from support import PATIENCE

_COMMIT = b"Q\0\0\0\x0bCOMMIT\0"
_IDLE = b"Z\0\0\0\x05I"


class Trap:
    """Holds a COMMIT back."""

    def __init__(self):
        self.caught, self.released, self.answered = (threading.Event() for _ in range(3))

    def wait(self):
        assert self.caught.wait(PATIENCE), "no commit was caught"

    def release(self):
        """Sends a held COMMIT on, even if its client has gone, and waits for the server to deal with it."""
        self.wait()
        self.released.set()
        assert self.answered.wait(PATIENCE), "the commit was never answered"


class Proxy(Endpoint):
    """Clients connect to `route(url)`."""

    def __init__(self, target):
        self._target = target
        self._flowing = threading.Event()
        self._flowing.set()
        self._lock = threading.Lock()
        self._traps = []
        self._links = []

    def silence(self):
        """Passes nothing on until `resume`, not even a close. Old and new connections stay open."""
        self._flowing.clear()

    def resume(self):
        """Ends `silence`, delivering what was sent meanwhile."""
        self._flowing.set()

    def switch(self, target):
        """Sends new connections to another endpoint. Open ones carry on."""
        self._target = target

    def hold_commit(self):
        """The next transaction to commit stays open, with its locks, until the trap's `release`."""
        with self._lock:
            self._traps.append(trap := Trap())
        return trap

    def _spring(self):
        with self._lock:
            for trap in self._traps:
                if not trap.caught.is_set():
                    trap.caught.set()
                    return trap
        return None

    def _cut_links(self):
        for link in self._links.copy():
            link.cut()

    def _open(self):
        self._listener = socket.create_server(str(self.socket), family=socket.AF_UNIX)
        self._is_closing = False
        self._accepting = _start(self._accept)

    def _close(self):
        self._is_closing = True
        self._cut_links()
        self.resume()
        # Closing a listener does not wake the thread that waits on it.
        with socket.socket(socket.AF_UNIX) as waker:
            waker.connect(str(self.socket))
            self._accepting.join()
        self._listener.close()
        self._cut_links()
        for trap in self._traps:
            trap.released.set()
        for link in self._links:
            link.thread.join()

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            if self._is_closing:
                client.close()
                return
            link = _Link(client, self._flowing, self._spring)
            # Listed before it serves, so that `_cut_links` cannot miss a connection that has been answered.
            self._links.append(link)
            link.thread = _start(link.serve, self._target.socket)


class _Link:
    """One client's connection, and the one to the server that stands for it."""

    def __init__(self, client, flowing, spring):
        self._client, self._server = client, socket.socket(socket.AF_UNIX)
        self._flowing, self._spring = flowing, spring
        self._is_over = False
        self._answered = threading.Event()

    def cut(self):
        for end in self._client, self._server:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def serve(self, address):
        with self._client, self._server:
            try:
                self._server.connect(str(address))
            except OSError:
                self._flowing.wait()
                return
            replies = _start(self._pass_replies)
            with suppress(OSError):
                self._pass_requests()
            self._flowing.wait()
            self.cut()
            replies.join()

    def _pass_requests(self):
        # The first message has no type byte. On a Unix socket no request for encryption precedes it.
        for message in _messages(self._client, first_header=4):
            self._flowing.wait()
            if message == _COMMIT and (trap := self._spring()):
                self._hold(trap)
            else:
                self._server.sendall(message)

    def _hold(self, trap):
        trap.released.wait()
        self._flowing.wait()
        self._answered.clear()
        try:
            self._server.sendall(_COMMIT)
            if not self._is_over:
                self._answered.wait()
        finally:
            trap.answered.set()

    def _pass_replies(self):
        with suppress(OSError):
            for message in _messages(self._server):
                self._flowing.wait()
                if message == _IDLE:
                    self._answered.set()
                self._client.sendall(message)
        self._flowing.wait()
        self.cut()
        self._is_over = True
        self._answered.set()


def _messages(connection, first_header=5):
    """Each whole message. A header ends with four bytes that count themselves and the body."""
    with connection.makefile("rb") as stream:
        size = first_header
        while len(header := stream.read(size)) == size:
            yield header + stream.read(int.from_bytes(header[-4:], "big") - 4)
            size = 5


def _start(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, name="proxy", daemon=True)
    thread.start()
    return thread
