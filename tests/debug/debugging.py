"""What the tests of this folder share."""

import re
from pathlib import Path

import harness

SOURCE = "tests/debug/workloads.hip"
FLAGS = ("-gline-tables-only",)
AS_ON_HARDWARE = {"HRR_FOLLOW_POINTERS": 1}


def wrong(kernel: str) -> tuple[str, str]:
    return "--replace-kernel", f"{kernel}={harness.code_object(SOURCE, flags=['-DWRONG'])}"


def lines(replay: harness.Replay) -> list[str]:
    """What --trace-kernels and --hash-launches printed."""
    return re.findall(r"^call \d+.*", replay.result.stderr, re.MULTILINE)


def size_of(archive: Path) -> int:
    return sum(path.stat().st_size for path in archive.rglob("*") if path.is_file())


class DebugTest(harness.Test):
    def oldest_and_newest(self) -> list[harness.Sdk]:
        """Of the selected SDKs. One translates addresses, and the other places memory."""
        sdks = self.each_sdk()
        return sdks[:1] + sdks[1:][-1:]

    def workload(self, *modes: str, sdk: harness.Sdk | None = None, **settings: object) -> Path:
        return self.record(harness.program(SOURCE, sdk, flags=FLAGS), *modes, **settings)

    def calls(self, archive: Path, pattern: str) -> list[int]:
        """The indexes of the calls whose functions match."""
        return [call["index"] for call in self.dump(archive) if re.fullmatch(pattern, call["api"])]

    def launches(self, archive: Path) -> list[int]:
        return self.calls(archive, r"hip\w*Launch\w*")

    def fault(self, archive: Path, *options: object, **settings: object) -> dict:
        replay = self.replay(archive, *options, **settings)
        self.assert_verdict(replay, "faulted")
        (fault,) = replay["faults"]
        return fault

    def assert_has(self, finding: dict, **expected: object) -> None:
        self.assertEqual({key: finding.get(key) for key in expected}, expected, finding)

    def isolate(self, archive: Path, position: object, *options: object, status: int = 0,
                **settings: object) -> Path:
        small = self.new_path()
        replay = self.replay(archive, "--isolate", position, "-o", small, *options, **settings)
        self.assertEqual(replay.result.status, status, replay)
        return small
