"""What recording adds to a real program. It needs the packages of scripts/check-llama."""

import re
import runpy
import statistics

import harness

from .lab import Lab
from .table import Figure, compared

TOKENS = 24
# The prompt, and the tokens for which code is still being loaded.
WARM_UP = 4


def host_time(lab: Lab) -> list[str]:
    llama = runpy.run_path(str(harness.ROOT / "scripts/check-llama"))["Llama"](lab.folder, TOKENS)
    timer = ["env", f"LD_PRELOAD={harness.shared_library('bench/host_time.c')}"]

    def microseconds(recorder: list[object]) -> float:
        result = llama.generate([*timer, *harness.softgpu(), *recorder], "--gpu-layers", "all")
        times = re.findall(r"host time: (\d+) ns", result.stderr)[WARM_UP:]
        return statistics.median(map(int, times)) / 1000

    ours, alone = lab.in_turns(lambda: microseconds(lab.recorder()), lambda: microseconds([]))
    lab.check_archive({})
    return [compared("llama.cpp's host time for a token", Figure.median(ours, "µs"),
                     "unrecorded", Figure.median(alone, "µs"), 1.05)]
