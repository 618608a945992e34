"""Bytes on disk, and peak memory. Neither varies enough to need repeats."""

import harness

from .calls import QUERIES, QUERY_ARGUMENTS
from .lab import Lab, size_of
from .table import Figure, compared, row

# Ten times the work in a tenth more memory is flat.
FLAT = 1.1
UPLOADS_IN_GIBIBYTE = 64


def bytes_per_call(lab: Lab) -> list[str]:
    words = lab.workload("query", QUERIES, 1)
    packed = lab.folder / "packed.hrr"
    lab.under_hrr(words, {"hipGetDevice": QUERIES})
    lab.under_uftrace(words, QUERY_ARGUMENTS)
    lab.run([harness.command("hrr-archive"), "pack", lab.archive, "-o", packed])
    ours, ours_packed, peer = (Figure(size_of(path) / QUERIES, "B")
                               for path in (lab.archive, packed, lab.folder / "uftrace.data"))
    return [row("Size of a `hipGetDevice`", ours, f"uftrace: {peer}", "", "≤ 24", ours.value <= 24),
            row("The same, packed", ours_packed, "", "", "≤ 4", ours_packed.value <= 4)]


def peaks(lab: Lab, mode: str, count: int, calls: dict[str, int]) -> dict[str, Figure]:
    commands = {
        "capture": lab.recording(lab.workload(mode, count)),
        "replay": lab.on_gpu([harness.command("hrr-replay"), lab.archive]),
        "dump": [harness.command("hrr-archive"), "dump", lab.archive],
    }
    found = {name: Figure(lab.peak_mebibytes(words), "MiB") for name, words in commands.items()}
    lab.check_archive(calls)
    return found


def peak_memory(lab: Lab) -> list[str]:
    rows = []
    for mode, api, count, unit in (("queries_alone", "hipGetDevice", 1_000_000, "million calls"),
                                   ("uploads_alone", "hipMemcpy", UPLOADS_IN_GIBIBYTE, "GiB")):
        small, large = (peaks(lab, mode, size, {api: size}) for size in (count, 10 * count))
        rows += [compared(f"Peak memory of {name} at 10 {unit}", large[name],
                          f"at 1 {unit}", small[name], FLAT) for name in small]
    return rows
