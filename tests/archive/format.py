"""A second reader and a writer of the format, made from docs/format.md and sharing no code."""

import ctypes
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_xxhash = ctypes.CDLL("libxxhash.so.0")
_xxhash.XXH3_64bits_withSeed.restype = ctypes.c_uint64
_xxhash.XXH3_64bits_withSeed.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]

Record = tuple[int, bytes]


def check(data: bytes, seed: int = 0) -> int:
    return int(_xxhash.XXH3_64bits_withSeed(data, len(data), seed)) % 2**32


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


class Bytes:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size:self.at]

    def varint(self) -> int:
        [byte] = self.take(1)
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def values(self) -> list[Any]:
        """Those up to an END or the last byte. Keys and labels come as plain texts."""
        values: list[Any] = []
        while self:
            tag, number = divmod(self.take(1)[0], 8)
            number = self.varint() if number == 7 else number
            if tag == 18:
                break
            values.append(self.value(tag, number))
        return values

    def value(self, tag: int, number: int) -> Any:
        match tag:
            case 0 | 1:
                return None
            case 4 | 6:
                return number >> 1 ^ -(number & 1)
            case 5:
                return struct.unpack("<d", self.take(8))[0]
            case 10 | 19 | 20:
                return self.take(number + 1)[:-1].decode(errors="replace")
            case 11:
                return self.take(number)
            case 12:
                return {"size": number, "offset": self.varint(), "hash": self.take(16)[::-1].hex()}
            case 15 | 16 | 17:
                return self.values()
        return number


def first_seed(journal: Path) -> int:
    return check(journal.name.encode(), *struct.unpack_from("<I", (journal.parent / "status").read_bytes(), 8))


def check_of(framed: bytes, seed: int) -> int:
    if framed[0] < 128:
        return check(framed, seed)
    product = (int.from_bytes(framed, "little") ^ seed) * 0x9E3779B1 % 2**32
    return product ^ product >> 15


def read_stored_records(journal: Path) -> Iterator[Record]:
    data, seed = journal.read_bytes(), first_seed(journal)
    content = Bytes(data[16:16 + (struct.unpack_from("<Q", data, 8)[0] >> 16)])
    while content:
        start, [kind] = content.at, content.take(1)
        body = content.take(content.varint() if kind < 128 else 3)
        seed = check_of(content.data[start:content.at], seed)
        assert content.take(4) == struct.pack("<I", seed)
        yield kind, body


def read_records(journal: Path) -> Iterator[Record]:
    """With every repeat written out in full."""
    slots: dict[int, tuple[int, int, bytes, bytes]] = {}
    entry, function, inputs, outputs = 0, 0, b"", b""
    for kind, body in read_stored_records(journal):
        content, order, rest = Bytes(body), varint(kind % 64), int.from_bytes(body[:3], "little")
        if kind >= 192:
            kind, body = 3, (order if entry == 1 else b"") + varint(rest) + outputs
        elif kind >= 128:
            entry, function, inputs, outputs = slots[rest % 2048]
            kind, body = entry, varint(function) + order + varint(rest // 2048) + inputs
        elif kind in (1, 2):
            entry, function, _, _ = kind, content.varint(), content.varint(), content.varint()
            inputs = body[content.at:]
        elif kind == 9:
            slot = content.varint()
            kind, body = 3, body[content.at:]
            for _ in range(2 if entry == 1 else 1):
                content.varint()
            slots[slot] = entry, function, inputs, content.data[content.at:]
        yield kind, body


def frame(record: Record) -> bytes:
    kind, body = record
    return bytes([kind]) + (varint(len(body)) if kind < 128 else b"") + body


def write_records(journal: Path, records: list[Record]) -> None:
    content, seed = b"", first_seed(journal)
    for record in records:
        seed = check_of(frame(record), seed)
        content += frame(record) + struct.pack("<I", seed)
    size = len(content)
    commit = size << 16 | ~(size ^ size >> 16 ^ size >> 32) & 0xFFFF
    journal.write_bytes(b"HRRJRNL\n" + struct.pack("<Q", commit) + content)


def read_calls(part: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each call's function and inputs, in order."""
    functions = [Bytes(body).values() for kind, body in read_records(part / "notes") if kind == 17]
    calls = []
    for lane in part.glob("calls-*"):
        order, ticks, local = 0, 0, False
        for kind, body in read_records(lane):
            content = Bytes(body)
            if kind in (1, 2):
                local, function = kind == 2, functions[content.varint()]
                order, ticks = order + content.varint(), ticks + content.varint()
                calls.append(((order, local, ticks), function[0],
                              dict(zip(function[2::2], content.values(), strict=False))))
            elif kind == 3:
                order += 0 if local else content.varint()
                ticks += content.varint()
    return [call[1:] for call in sorted(calls, key=lambda call: call[0])]
