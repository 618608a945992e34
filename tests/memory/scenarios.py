"""What the tests of the scenario programs share."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness

DELAY = 2000


class Test(harness.Test):
    source: str

    def program(self, sdk: harness.Sdk | None = None) -> harness.Program:
        return harness.program(f"tests/memory/programs/{self.source}", sdk)

    def swap(self, kernel: str, macro: str) -> tuple[str, str]:
        """The options that replace a kernel by its build with `macro` defined."""
        code = harness.code_object(f"tests/memory/programs/{self.source}", flags=[f"-D{macro}"])
        return "--replace-kernel", f"{kernel}={code}"

    def replays(self, archive: Path, sdk: harness.Sdk) -> Iterator[harness.Replay]:
        """With delayed queues, and on most releases again without placement."""
        yield self.replay(archive, sdk=sdk, env={"HRR_SOFTGPU_DELAY": DELAY})
        if sdk.version >= (6,) or sdk.installed:
            yield self.replay(archive, "--no-placement", sdk=sdk)

    def attachments(self, archive: Path, name: str) -> list[tuple[str, Any]]:
        """Each attachment called `name`, with the function of its call."""
        return [(call["api"], value) for call in self.dump(archive, "--payloads")
                for side in ("before", "after") for value in call.get(side, {}).get(name, [])]


def ramp(first: int, count: int = 64) -> str:
    """The bytes of the programs' ramp(), as dump shows them."""
    return struct.pack(f"{count}i", *range(first, first + count)).hex()
