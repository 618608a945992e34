"""The time that whole commands take."""

import harness

from .lab import Lab
from .table import Figure, compared, row

BUNDLES = 4000
SERVED_CALLS = 1_000_000
SERVED_LAUNCHES = 55_000
COUNTED_CALLS = 10_000_000


def milliseconds(samples: list[float]) -> Figure:
    return Figure.median([sample * 1000 for sample in samples], "ms")


def start_up(lab: Lab) -> list[str]:
    words = lab.workload("start_up", BUNDLES, harness.code_object("examples/saxpy.hip"))
    ours, alone = lab.in_turns(lambda: lab.seconds(lab.recording(words)),
                               lambda: lab.seconds(lab.on_gpu(words)), more=5)
    lab.check_archive({"hipGetDeviceCount": 1})
    return [compared(f"A run that registers {BUNDLES:,} fat binaries", milliseconds(ours),
                     "unrecorded", milliseconds(alone), 1.05)]


def replay(lab: Lab) -> list[str]:
    words = lab.workload("serve", SERVED_CALLS)
    lab.run(lab.recording(words))
    lab.check_archive({"hipLaunchKernel": SERVED_LAUNCHES})
    replaying = lab.on_gpu([harness.command("hrr-replay"), "--json", lab.archive])
    if (report := lab.run(replaying).json())["verdict"] != "reproduced":
        raise RuntimeError(f"the replay should reproduce: {report}")
    ours, original = lab.in_turns(lambda: lab.seconds(replaying),
                                  lambda: lab.seconds(lab.on_gpu(words)), more=2)
    return [compared("Replay of 1 million calls of a server", milliseconds(ours),
                     "the program", milliseconds(original), 1.1)]


def info(lab: Lab) -> list[str]:
    lab.run(lab.recording(lab.workload("serve", COUNTED_CALLS)))
    lab.check_archive({"hipLaunchKernel": SERVED_LAUNCHES * COUNTED_CALLS // SERVED_CALLS})
    (seconds,) = lab.in_turns(
        lambda: lab.seconds([harness.command("hrr-archive"), "info", lab.archive]))
    rate = Figure.median([COUNTED_CALLS / 1e6 / each for each in seconds], "million calls/s")
    return [row("`hrr-archive info` on 10 million such calls", rate, "", "", "≥ 10",
                rate.value >= 10)]


def generator(lab: Lab) -> list[str]:
    source = lab.folder / "headers.cpp"
    source.write_text("#include <hip/hip_runtime.h>\n#include <hip/hip_ext.h>\n")
    ours, peer = lab.in_turns(
        lambda: lab.seconds([harness.command("hrrgen"), "--check", "--root", harness.ROOT]),
        lambda: lab.seconds(["clang-14", "-fsyntax-only", "-xc++", "-std=c++17", "-w",
                             "-D__HIP_PLATFORM_AMD__", source]))
    return [compared("`hrrgen --check`", milliseconds(ours),
                     "`clang -fsyntax-only`", milliseconds(peer), 2)]
