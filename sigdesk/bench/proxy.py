"""A proxy on this machine that delays all that passes through it, to stand in for a network."""

import asyncio
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

LOOPBACK = "127.0.0.1"
_CHUNK = 1 << 20  # bytes


@contextmanager
def delaying_proxy(host: str, port: int, round_trip: float) -> Iterator[int]:
    """Yields the port at which the proxy listens. It adds `round_trip` seconds, half in each direction."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        # In a process of its own, it does not wait for the GIL of the program that is being timed.
        process = multiprocessing.get_context("spawn").Process(
            target=_run, args=(listener, host, port, round_trip / 2), daemon=True
        )
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()
            process.join()


def _run(listener: socket.socket, host: str, port: int, delay: float) -> None:
    async def connect(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with closing(to_client), suppress(OSError):
            # asyncio leaves Nagle's algorithm on for a socket that it did not make, which would add 40 ms.
            to_client.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            from_server, to_server = await asyncio.open_connection(host, port)
            await asyncio.gather(_relay(from_client, to_server, delay), _relay(from_server, to_client, delay))

    async def serve() -> None:
        await (await asyncio.start_server(connect, sock=listener)).serve_forever()

    asyncio.run(serve())


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    """Goes on reading while earlier bytes wait, as a network does."""
    clock = asyncio.get_running_loop().time
    waiting: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def read() -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK):
                waiting.put_nowait((clock() + delay, data))
        waiting.put_nowait((0, b""))

    async def write() -> None:
        with closing(writer):
            while (item := await waiting.get())[1]:
                due, data = item
                await asyncio.sleep(due - clock())
                writer.write(data)

    await asyncio.gather(read(), write())
