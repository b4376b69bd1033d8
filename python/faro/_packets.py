"""Lists of buffers, which is all that the engine and Python exchange. See docs/internals/formats.md."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import IO, Union

MAGIC = b"FARO\0BT\2"
WORD = struct.Struct("Q")

Buffer = Union[bytes, memoryview]


def encode(text: str) -> bytes:
    """Gives back the bytes of a file that was not UTF-8."""
    return text.encode(errors="surrogateescape")


def decode(data: Buffer) -> str:
    return str(data, "utf-8", "surrogateescape")


def pack(buffers: Sequence[Buffer]) -> bytes:
    sizes = [len(buffer) for buffer in buffers]
    pieces = [
        piece
        for buffer in buffers
        for piece in (buffer, bytes(-len(buffer) % WORD.size))
    ]
    size = WORD.size * (1 + len(sizes)) + sum(map(len, pieces))
    return b"".join(
        [struct.pack(f"{2 + len(sizes)}Q", size, len(sizes), *sizes), *pieces]
    )


def receive(stream: IO[bytes]) -> list[memoryview]:
    """The next packet. Raises EOFError if there is no whole one."""
    head = stream.read(WORD.size)
    size = WORD.unpack(head)[0] if len(head) == WORD.size else 0
    body = memoryview(stream.read(size))
    if not 0 < len(body) == size:
        raise EOFError("the engine has gone")
    words = body.cast("Q")
    start = WORD.size * (1 + words[0])
    buffers = []
    for size in words[1 : 1 + words[0]]:
        buffers.append(body[start : start + size])
        start += size + -size % WORD.size
    return buffers
