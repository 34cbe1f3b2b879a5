"""A proxy in front of a private server, which fails as a network does, when it is told to."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from postgres_server import Endpoint
from support import PATIENCE

_COMMIT = b"Q\0\0\0\x0bCOMMIT\0"
_IDLE = b"Z\0\0\0\x05I"


@dataclass
class Trap:
    """A fault that waits for a COMMIT. `hits` counts those that it has caught."""

    fault: str
    when: Callable[[bytes], object] | None
    times: float
    hits: int = 0
    caught: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)
    answered: threading.Event = field(default_factory=threading.Event)

    def wait(self):
        """Waits for the first hit."""
        assert self.caught.wait(PATIENCE), "no commit was caught"

    def release(self):
        """Sends a held COMMIT on, even if its client has gone, and waits for the server to deal with it."""
        self.wait()
        self.released.set()
        assert self.answered.wait(PATIENCE), "the commit was never answered"


class Proxy(Endpoint):
    """Clients connect to `route(url)`.

    A trap catches the next `times` commits for which `when(sent)` holds. `sent` is all that the client sent
    in that transaction, with the text of each prepared statement that it used.
    """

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

    def refuse(self):
        """New connections fail at once until `resume`. Open ones carry on."""
        with suppress(FileNotFoundError):
            self.socket.rename(self.folder / "hidden")

    def resume(self):
        """Ends `silence`, delivering what was sent meanwhile, and `refuse`."""
        with suppress(FileNotFoundError):
            (self.folder / "hidden").rename(self.socket)
        self._flowing.set()

    def drop(self):
        """Cuts every open connection."""
        for link in self._links.copy():
            link.cut()

    def switch(self, target):
        """Sends new connections to another endpoint. Open ones carry on."""
        self._target = target

    def drop_before_commit(self, when=None, times=1):
        """The client loses its connection, and the transaction is rolled back."""
        return self._set(Trap("before", when, times))

    def drop_after_commit(self, when=None, times=1):
        """The transaction is committed, and then the client loses its connection without a reply."""
        return self._set(Trap("after", when, times))

    def hold_commit(self, when=None):
        """The transaction stays open, with its locks, until the trap's `release`."""
        return self._set(Trap("hold", when, 1))

    def _set(self, trap):
        with self._lock:
            self._traps.append(trap)
        return trap

    def _spring(self, sent):
        with self._lock:
            for trap in self._traps:
                if trap.hits < trap.times and (trap.when is None or trap.when(sent)):
                    trap.hits += 1
                    trap.caught.set()
                    return trap
        return None

    def _open(self):
        self._listener = socket.create_server(str(self.socket), family=socket.AF_UNIX)
        self._is_closing = False
        self._accepting = _start(self._accept)

    def _close(self):
        self._is_closing = True
        self.drop()
        self.resume()
        # Closing a listener does not wake the thread that waits on it.
        with socket.socket(socket.AF_UNIX) as waker:
            waker.connect(str(self.socket))
            self._accepting.join()
        self._listener.close()
        self.drop()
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
            # Listed before it serves, so that `drop` cannot miss a connection that has been answered.
            self._links.append(link)
            link.thread = _start(link.serve, self._target.socket)


class _Link:
    """One client's connection, and the one to the server that stands for it."""

    def __init__(self, client, flowing, spring):
        self._client, self._server = client, socket.socket(socket.AF_UNIX)
        self._flowing, self._spring = flowing, spring
        self._statements = {}
        self._sent = bytearray()
        self._is_muted = False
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
            self._note(message)
            trap = self._spring(bytes(self._sent)) if message == _COMMIT else None
            if trap is None:
                self._server.sendall(message)
            elif trap.fault == "before":
                return
            else:
                self._commit(trap)
                if trap.fault == "after":
                    return

    def _commit(self, trap):
        if trap.fault == "hold":
            trap.released.wait()
            self._flowing.wait()
        self._is_muted = trap.fault == "after"
        self._answered.clear()
        try:
            self._server.sendall(_COMMIT)
            if not self._is_over:
                self._answered.wait()
        finally:
            trap.answered.set()

    def _note(self, message):
        """A driver sends a frequent statement's text once, in a Parse, and then only its name, in a Bind."""
        if message.startswith(b"P"):
            name, text, _ = message[5:].split(b"\0", 2)
            self._statements[name] = text
            return
        if message.startswith(b"B"):
            _, name, _ = message[5:].split(b"\0", 2)
            self._sent += self._statements.get(name, b"")
        self._sent += message

    def _pass_replies(self):
        with suppress(OSError):
            for message in _messages(self._server):
                self._flowing.wait()
                if message == _IDLE:
                    # Before the client hears, or its next transaction could be under way.
                    self._sent.clear()
                    self._answered.set()
                if not self._is_muted:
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
