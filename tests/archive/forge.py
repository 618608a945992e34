"""Writes archives from nothing, for calls that no program can be made to give on demand."""

import struct
from pathlib import Path

from archive.format import Record, check, varint, write_records

Value = bytes | int  # encoded, or an unsigned number
Values = dict[str, Value]

STATUSES = {"hipSuccess": 0, "hipErrorInvalidValue": 1, "hipErrorNotReady": 600}
END = bytes([18 << 3])


def tagged(tag: int, number: int = 0) -> bytes:
    return bytes([tag << 3 | min(number, 7)]) + (varint(number) if number >= 7 else b"")


def encoded(value: Value) -> bytes:
    return tagged(3, value) if isinstance(value, int) else value


def handle(number: int) -> bytes:
    return tagged(7, number)


def address(number: int) -> bytes:
    return tagged(8, number)


def real(number: float) -> bytes:
    return tagged(5) + struct.pack("<d", number)


def text(words: str, tag: int = 10) -> bytes:
    return tagged(tag, len(words.encode())) + words.encode() + b"\0"


def listed(*items: Value) -> bytes:
    return tagged(15) + b"".join(map(encoded, items)) + END


def pairs(items: Values) -> bytes:
    return b"".join(text(key, 19) + encoded(value) for key, value in items.items())


def record(**items: Value) -> bytes:
    return tagged(16) + pairs(items) + END


def sealed(data: bytes) -> bytes:
    return data + struct.pack("<I", check(data))


class Process:
    """Each thread has a lane of its own. A function's parameters are those of its first call."""

    def __init__(self, pid: int = 100) -> None:
        self.pid, self.order = pid, 0
        statuses = b"".join(text(name) + tagged(4, 2 * code) for name, code in STATUSES.items())
        self.notes: list[Record] = [(16, text("hipError_t") + encoded(1) + statuses)]
        self.functions: dict[str, list[str]] = {}
        self.lanes: dict[int, list[Record]] = {}
        self.orders: dict[int, int] = {}

    def note(self, name: str, /, **items: Value) -> None:
        self.notes.append((18, pairs({name: record(**items)})))

    def step(self, thread: int) -> bytes:
        self.order += 1
        step, self.orders[thread] = self.order - self.orders.get(thread, 0), self.order
        return varint(step) + varint(1)

    def values(self, api: str, values: Values) -> bytes:
        return b"".join(encoded(values.get(name, tagged(0))) for name in self.functions[api])

    def enter(self, api: str, inputs: Values, thread: int = 0) -> None:
        if api not in self.functions:
            self.functions[api] = list(inputs)
            fields = b"".join(text(name) + encoded(0) for name in inputs)
            self.notes.append((17, text(api) + encoded(1) + fields))
        lane = self.lanes.setdefault(thread, [(5, varint(thread + 1))])
        number = varint(list(self.functions).index(api))
        lane.append((1, number + self.step(thread) + self.values(api, inputs)))

    def leave(self, api: str, outputs: Values, thread: int = 0, status: str = "hipSuccess",
              after: Values | None = None) -> None:
        if after:
            self.lanes[thread].append((4, pairs(after)))
        result = tagged(6, 2 * STATUSES[status])
        self.lanes[thread].append((3, self.step(thread) + result + self.values(api, outputs)))

    def call(self, api: str, /, out: Values | None = None, thread: int = 0,
             status: str = "hipSuccess", after: Values | None = None, **inputs: Value) -> None:
        self.enter(api, dict.fromkeys(out or {}, tagged(0)) | inputs, thread)
        self.leave(api, out or {}, thread, status, after)

    def write(self, archive: Path) -> Path:
        """Adds the process to `archive`, which it returns."""
        part = archive / f"process-{self.pid}"
        part.mkdir(parents=True)
        (archive / "format").write_bytes(sealed(b"HRRFOLD\n" + struct.pack("<I16x", 1)))
        status = struct.pack("<8s5Q3I448x", b"HRRSTAT\n", self.pid, 0, 1, 1, 1, self.pid, 1,
                             len(self.lanes))
        (part / "status").write_bytes(sealed(status) + sealed(bytes(8)))
        write_records(part / "notes", self.notes)
        write_records(part / "payloads", [])
        for number, lane in enumerate(self.lanes.values()):
            write_records(part / f"calls-{number}", lane)
        return archive
