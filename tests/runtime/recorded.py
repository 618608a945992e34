"""Reads what capture wrote, through hrr-archive."""

import functools
import struct
import tempfile
from pathlib import Path

import harness

PROGRAMS = harness.ROOT / "tests/runtime/programs"
CAPTURE = harness.PRIVATE / "libhrr-capture.so"
RECORD = harness.command("hrr-record")
ARCHIVE = harness.command("hrr-archive")


def program(name, sdk=None):
    (source,) = PROGRAMS.glob(f"{name}.*")
    return harness.program(source, sdk)


def kernels(sdk=None, *, flags=(), **options):
    """A build of programs/kernels.hip."""
    return harness.code_object(PROGRAMS / "kernels.hip", sdk,
                               flags=("-nogpuinc", "-nogpulib", *flags), **options)


def blob(value):
    return bytes.fromhex(value)


def is_unreadable(value):
    return isinstance(value, dict) and "unreadable" in value


def only(items):
    (item,) = items
    return item


class Process:
    """One part of an archive. It is found by its place, since two parts may have one pid."""

    def __init__(self, archive, summaries, place):
        self.archive, self.place, self.summary = archive, place, summaries[place]
        self.first_line = sum(earlier["calls"] for earlier in summaries[:place])
        self.complete, self.stop_reason = self.summary["complete"], self.summary["stop_reason"]
        self.ending = self.summary["ending"] and only(self.summary["ending"].items())

    def dump(self, *options):
        return harness.run([ARCHIVE, "dump", "--json", "--payloads", *options,
                            self.archive]).json_lines()

    @functools.cached_property
    def calls(self):
        return self.dump()[self.first_line:][:self.summary["calls"]]

    def named(self, api):
        return [call for call in self.calls if call["api"] == api]

    def one(self, api):
        return only(self.named(api))

    def notes(self, name):
        return self.summary["notes"].get(name, [])

    def note(self, name):
        return only(self.notes(name))

    def marks(self):
        """The labels of the calls that programs/lives.cpp makes with mark()."""
        return [call["args"]["size"] for call in self.named("hipMalloc")]

    def allocations(self):
        """Each address from hipMalloc, as the bytes of a kernel argument."""
        return [struct.pack("Q", call["args"]["ptr"]) for call in self.named("hipMalloc")]

    def launches(self):
        """The kernel's note and the arguments, for each plain launch."""
        keys = {"hipLaunchKernel": ("function_address", "args"),
                "hipModuleLaunchKernel": ("f", "kernelParams")}
        found = [[call["args"][key] for key in keys[call["api"]]]
                 for call in self.calls if call["api"] in keys]
        return [(self.notes("kernel")[kernel["id"] - 1], list(map(blob, arguments)))
                for kernel, arguments in found]

    def data(self, attachment, api=None):
        return [blob(box["data"]["hex"]) for call in (self.named(api) if api else self.calls)
                for side in ("before", "after") for box in call[side].get(attachment, [])]

    def extracted(self, pattern):
        with tempfile.TemporaryDirectory() as folder:
            harness.run([ARCHIVE, "extract", self.archive, "-o", Path(folder, "files")])
            return [path.read_bytes() for path in Path(folder).glob(f"*/{self.place}-*/{pattern}")]

    def code(self, module):
        """The code objects of one module, each once."""
        return [code for number, note in enumerate(self.notes("code_object"), 1)
                if note["module"] == module for code in self.extracted(f"code-{number}-*")]

    def outline(self):
        """What two runs of one program have in common."""
        return (self.summary["apis"], self.summary["payload_bytes"],
                {name: len(notes) for name, notes in self.summary["notes"].items()})


class CaptureTest(harness.Test):
    def read_all(self, archive):
        summaries = harness.run([ARCHIVE, "info", "--json", "--verify", archive]).json()["processes"]
        return [Process(archive, summaries, place) for place in range(len(summaries))]

    def read(self, archive):
        return only(self.read_all(archive))

    def marks(self, archive):
        return [process.marks() for process in self.read_all(archive)]
