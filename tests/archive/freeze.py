"""Adds frozen archives of the present format: `python3 -m archive.freeze RELEASE...` in tests/.

Do this once for each new format version. An archive that is frozen is never made again.
"""

import struct
import sys
import tempfile
from pathlib import Path

import harness

FROZEN = Path(__file__).resolve().parent / "frozen"


def freeze(release: str) -> None:
    program = harness.program("tests/archive/tour.hip", harness.sdk(release))
    with tempfile.TemporaryDirectory(dir=FROZEN) as scratch:
        recording = Path(scratch, "tour.hrr")
        harness.run([*harness.softgpu(), harness.command("hrr-record"), "-o", recording, "--",
                     *program.command()])
        [version] = struct.unpack_from("<I", (recording / "format").read_bytes(), 8)
        folder = recording.rename(FROZEN / f"format-{version}-hip-{release}.hrr")
    harness.run([harness.command("hrr-archive"), "pack", folder])


if __name__ == "__main__":
    FROZEN.mkdir(exist_ok=True)
    for name in sys.argv[1:]:
        freeze(name)
