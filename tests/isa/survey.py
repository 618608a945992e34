"""Decodes all the device code of some of Debian's ROCm packages, and names what we lack.

For each processor it also compares a sample of the distinct instructions with llvm-objdump: the
first 20 of each mnemonic, and one in 100 of the rest. The packages, 9 GB when unpacked, go into
the HIP sysroots, and nothing is installed.
"""

import argparse
import collections
import sys
import tempfile
from pathlib import Path

import harness
from isa.disassembly import decode, disagreement, disassemble_words, is_refused
from isa.machine import TOOLS

SECONDS = 3600
PROCESSORS = "gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201".split()
# Each package's release, and where its device code is.
PACKAGES = {
    "librocblas5": ("7.2.4", ["lib/*/librocblas.so.5.*", "lib/*/rocblas/*/library/*co"]),
    "librocrand1-tests": (
        "7.2.4",
        ["lib/*/librocrand.so.1.*", "libexec/rocm/librocrand1-tests/test_*"],
    ),
    "librocwmma-tests": ("7.2.4", ["libexec/rocm/librocwmma-tests/*_test"]),
    "librccl1-tests": ("7.2.4", ["lib/*/librccl.so.1.*"]),
    "libggml0-backend-hip": ("6.4.3", ["lib/*/ggml/backends0/libggml-hip.so"]),
}
PADDING = "s_code_end"


def files_of(package: str) -> list[Path]:
    release, patterns = PACKAGES[package]
    prefix = harness.sdk_with(release, package).prefix
    return [path for pattern in patterns for path in sorted(prefix.glob(pattern))]


def check(processor: str, samples: list[str], totals: list[str]) -> bool:
    with tempfile.TemporaryDirectory(prefix="hrr-decoding-") as folder:
        theirs = disassemble_words(samples, processor, folder)
        pairs = list(zip(theirs, decode(theirs, processor, folder), strict=True))
    wrong = [
        f"{problem}: {found}" for found, ours in pairs if (problem := disagreement(found, ours))
    ]
    lacked = {found[0]: found for found, ours in pairs if is_refused(ours) and found[0] != PADDING}
    mnemonics = {part["name"] for _, ours in pairs for part in ours}
    unread = len(samples) - len(theirs)
    print(
        f"{processor}: {totals[0]} instructions, {totals[1]} distinct, "
        f"of {len(mnemonics)} mnemonics; {len(lacked)} lacked; {len(pairs)} compared, "
        f"{len(wrong)} differ, {unread} unknown to LLVM"
    )
    for line in [*(f"lacked: {found}" for found in lacked.values()), *wrong[:20]]:
        print(f"  {line}")
    return not lacked and not wrong and not unread


def main() -> int:
    parser = argparse.ArgumentParser("check-decoding", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--arch", action="append", choices=PROCESSORS, help="may be repeated")
    parser.add_argument("--package", action="append", choices=PACKAGES, help="may be repeated")
    options = parser.parse_args()
    processors = options.arch or PROCESSORS
    files = [path for package in options.package or PACKAGES for path in files_of(package)]
    survey = harness.run([TOOLS / "isa-survey", ",".join(processors), *files], timeout=SECONDS)
    lines: dict[tuple[str, str], list[str]] = collections.defaultdict(list)
    for line in survey.stdout.splitlines():
        processor, kind, rest = line.split(" ", 2)
        lines[processor, kind].append(rest)
    results = [check(processor, lines[processor, "sample"], lines[processor, "total"][0].split())
               for processor in processors]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
