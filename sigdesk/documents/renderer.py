"""Opens and draws files in a worker process, so that no file can freeze or crash the caller."""

import itertools
import multiprocessing
import pickle
import signal
import threading
from collections.abc import Container, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Self

import numpy as np

from sigdesk.documents.blanking import blanked
from sigdesk.documents.content import Content, Source, content_of
from sigdesk.documents.document import Area, DigitalSignature, Document, Phrase, Summary, naming
from sigdesk.documents.opening import FilePages, name_of
from sigdesk.errors import DocumentError
from sigdesk.language import ngettext, tr

_KEPT_OPEN = 4
_PIECE_BYTES = 1 << 17
_START_SECONDS = 120


class Renderer:
    """Keeps one worker process, which it starts on first use and again after a crash or a hang.

    Calls block, so make them off the window's thread. Any thread may call, and they take turns:
    give background work a Renderer of its own. The worker inherits the caller's priority.
    """

    def __init__(self, patience: float = 30.0) -> None:
        self._patience = patience  # seconds that one page may take
        self._lock = threading.RLock()
        self._keys = itertools.count()
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._loaded = False
        self._open_in_worker: dict[int, None] = {}  # the least recently used first
        self._to_close: list[_RemotePages] = []  # closed by the caller, and perhaps still open in the worker

    def start(self) -> None:
        """Starts the worker ahead of the first file, and does not wait for it to load.

        Never call it while another thread imports OpenCV: the worker would copy that import's `sys.path`.
        """
        with self._lock:
            if self._worker is not None and self._worker[0].is_alive():
                return
            self.close()
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), name="sigdesk-renderer", daemon=True)
            process.start()
            theirs.close()
            self._worker = (process, ours)  # type: ignore[assignment, unused-ignore]
            self._loaded = False

    def open(self, source: Source, password: str | None = None, *, name: str | None = None) -> Document:
        """Opens a file as `open_document` does. The document outlives a restart of the worker."""
        name, content = name_of(source, name), content_of(source)
        with naming(name):
            pages = _RemotePages(self, next(self._keys), content, password)
        return Document(name, pages, pages.summary)

    def unlocked(self, data: bytes, password: str | None) -> bytes | None:
        """A copy with the same pages that opens with no password, or None if the file needs none."""
        with closing(_RemotePages(self, next(self._keys), data, password)) as pages:
            return self._call(pages, "unlocked")

    def blanked(self, data: bytes, kept_pages: Container[int]) -> bytes:
        """A copy in which only the kept pages show anything."""
        with self.open(data) as document:
            return blanked(document, kept_pages)

    def close(self) -> None:
        """Ends the worker, even in the middle of a page."""
        if worker := self._worker:
            worker[0].kill()
        with self._lock:
            if self._worker is not None:
                process, connection = self._worker
                self._worker = None
                process.kill()
                process.join()
                connection.close()
            self._open_in_worker.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, pages: "_RemotePages", method: str, *arguments: object) -> Any:
        with self._locked():
            self.start()
            if not self._loaded:  # Loading must not count against the first page's time.
                self._exchange(([], None, None, ()), _START_SECONDS)
                self._loaded = True
            content = (
                pickle.PickleBuffer(pages.content) if isinstance(pages.content, bytes) else pages.content
            )
            opening = None if pages.key in self._open_in_worker else (content, pages.password)
            kept = [*(key for key in self._open_in_worker if key != pages.key), pages.key][-_KEPT_OPEN:]
            self._open_in_worker = dict.fromkeys(kept)
            answer = self._exchange((kept, opening, method, arguments), self._patience)
            if isinstance(answer, DocumentError):
                self._to_close.append(pages)
                raise answer
            return answer

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        finally:
            self._close_pending()

    def _close_soon(self, pages: "_RemotePages") -> None:
        self._to_close.append(pages)
        self._close_pending()

    def _close_pending(self) -> None:
        """Closes files in the worker without waiting. If another thread has it, that one does this next."""
        while self._to_close and self._lock.acquire(blocking=False):
            try:
                pages = self._to_close.pop()
                self._open_in_worker.pop(pages.key, None)
                # One that the worker holds only in memory can wait for the next request.
                if self._worker is not None and self._loaded and isinstance(pages.content, Path):
                    with suppress(DocumentError):  # a worker that has ended holds no file
                        self._exchange((list(self._open_in_worker), None, None, ()), self._patience)
            finally:
                self._lock.release()

    def _exchange(self, request: object, seconds: float) -> Any:
        assert self._worker is not None
        connection = self._worker[1]
        try:
            _send(connection, request)
            if connection.poll(seconds):
                return _receive(connection)
            cause = ngettext(
                "reading the file took more than {:g} second: it is damaged or too complex",
                "reading the file took more than {:g} seconds: it is damaged or too complex",
                round(seconds),
            ).format(seconds)
        except (EOFError, OSError):
            cause = tr("the program that reads files stopped on this one: it may be damaged")
        except BaseException:  # an interrupt: the answer on its way must not meet the next question
            self.close()
            raise
        self.close()
        raise DocumentError(cause)


class _RemotePages:
    def __init__(self, renderer: Renderer, key: int, content: Content, password: str | None) -> None:
        self._renderer = renderer
        self.key, self.content, self.password = key, content, password
        self.summary: Summary = renderer._call(self, "summary")

    def page(self, index: int, longest: int | None) -> np.ndarray:
        return self._renderer._call(self, "page", index, longest)

    def text(self, index: int) -> list[Phrase]:
        return self._renderer._call(self, "text", index)

    def damage(self, index: int) -> str:
        return self._renderer._call(self, "damage", index)

    def pasted_pictures(self, index: int) -> list[Area]:
        return self._renderer._call(self, "pasted_pictures", index)

    def digital_signatures(self, trusted: Sequence[bytes]) -> list[DigitalSignature]:
        return self._renderer._call(self, "digital_signatures", trusted)

    def close(self) -> None:
        self._renderer._close_soon(self)


def _serve(connection: Connection) -> None:
    """Runs in the worker, and answers requests until its caller has gone."""
    import sigdesk.documents.pdf  # noqa: F401  (loaded now, not at the first order)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    documents: dict[int, FilePages] = {}
    with suppress(EOFError, OSError):
        while True:
            _send(connection, _answer(documents, *_receive(connection)))


def _send(connection: Connection, message: object) -> None:
    """Sends a message. Pages and files follow the pickle in pieces, which saves several copies."""
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(message, 5, buffer_callback=buffers.append)
    views = [buffer.raw() for buffer in buffers]
    connection.send((pickled, [len(view) for view in views]))
    for view in views:
        for start in range(0, len(view), _PIECE_BYTES):
            connection.send_bytes(view[start : start + _PIECE_BYTES])


def _receive(connection: Connection) -> Any:
    pickled, sizes = connection.recv()
    buffers = [bytearray(size) for size in sizes]
    for buffer in buffers:
        for start in range(0, len(buffer), _PIECE_BYTES):
            connection.recv_bytes_into(buffer, start)
    return pickle.loads(pickled, buffers=buffers)


def _answer(
    documents: dict[int, FilePages],
    kept: list[int],
    opening: tuple[memoryview | Path, str | None] | None,
    method: str | None,
    arguments: tuple[Any, ...],
) -> object:
    """Runs one request. `kept` lists the documents to keep open, and its last is the one asked about."""
    for key in documents.keys() - set(kept):
        documents.pop(key).close()
    if method is None:
        return None
    try:
        if opening:
            content, password = opening
            documents[kept[-1]] = FilePages(
                content if isinstance(content, Path) else bytes(content), password
            )
        return getattr(documents[kept[-1]], method)(*arguments)
    except DocumentError as error:
        return error
    except Exception as error:
        return DocumentError(tr("the file cannot be read ({}: {})").format(type(error).__name__, error))
