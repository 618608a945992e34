"""The time that recording adds to calls."""

import harness

from .lab import Lab, size_of
from .table import Figure, compared, row

QUERIES = 1_000_000
LAUNCHES = 25_000
UPLOADS = 6
MANAGED_SIZE = 1 << 30
CHECKPOINT_SIZE = 4 << 30
UPLOAD_SIZE = 16 << 20
QUERY_ARGUMENTS = {"hipGetDevice": 1}
# In words, since a dim3 takes two.
LAUNCH_ARGUMENTS = {"__hipPushCallConfiguration": 6, "__hipPopCallConfiguration": 4,
                    "hipLaunchKernel": 8}


def query(lab: Lab) -> list[str]:
    words = lab.workload("query", QUERIES, 1)
    ours, peer = lab.in_turns(lambda: lab.under_hrr(words, {"hipGetDevice": QUERIES})["added"],
                              lambda: lab.under_uftrace(words, QUERY_ARGUMENTS)["added"])
    return [compared("Added to `hipGetDevice`", Figure.median(ours, "ns"),
                     "uftrace", Figure.median(peer, "ns"), 0.25)]


def threads(lab: Lab) -> list[str]:
    def added(count: int) -> float:
        words = lab.workload("query", QUERIES, count, sdk=harness.sdk("7.2.4"))
        return lab.under_hrr(words, {"hipGetDevice": QUERIES * count})["added"]

    two, one = lab.in_turns(lambda: added(2), lambda: added(1))
    return [compared("The same on two threads, HIP 7.2.4", Figure.median(two, "ns"),
                     "one thread", Figure.median(one, "ns"), 1.3)]


def launch(lab: Lab) -> list[str]:
    words = lab.workload("launch", LAUNCHES)
    calls = dict.fromkeys(LAUNCH_ARGUMENTS, LAUNCHES + 1)
    ours, peer, crowded, fresh = (Figure.lower_quartile(each, "ns") for each in lab.in_turns(
        lambda: lab.under_hrr(words, calls)["added"],
        lambda: lab.under_uftrace(words, LAUNCH_ARGUMENTS)["added"],
        lambda: lab.under_hrr([*words, "crowded"], calls)["added"],
        lambda: lab.under_hrr([*words, "fresh"], calls)["added"]))
    return [compared("Added to a launch (three calls)", ours, "uftrace", peer, 0.4),
            compared("The same with 1 GiB pinned and 100,000 allocations", crowded,
                     "without", ours, 1.2),
            compared("Added to a launch whose arguments are new", fresh, "uftrace", peer, 1)]


def upload(lab: Lab) -> list[str]:
    def measure(kind: str) -> dict[str, float]:
        answer = lab.under_hrr(lab.workload("upload", UPLOADS, kind), {"hipMemcpy": UPLOADS + 1})
        return {"added": answer["added"] / 1e6, "write": answer["write"] / 1e6,
                "growth": (size_of(lab.archive) - UPLOAD_SIZE) / 1024}

    def median(samples: list[dict[str, float]], key: str, unit: str) -> Figure:
        return Figure.median([sample[key] for sample in samples], unit)

    fresh, repeated = lab.in_turns(lambda: measure("fresh"), lambda: measure("repeated"))
    growth = Figure(max(sample["growth"] for sample in repeated), "KiB")
    return [compared("Added to a 16 MiB upload of fresh bytes", median(fresh, "added", "ms"),
                     "`write()`", median(fresh, "write", "ms"), 1.4),
            compared("Added to one of repeated bytes", median(repeated, "added", "ms"),
                     "`write()`", median(repeated, "write", "ms"), 0.5),
            row(f"Archive of {UPLOADS + 1} such uploads, beyond one copy", growth, "", "",
                "no second copy", growth.value < UPLOAD_SIZE / 1024)]


def managed(lab: Lab) -> list[str]:
    words = lab.workload("managed", lab.repeats, MANAGED_SIZE)
    rounds = lab.run(lab.recording(words)).json_lines()
    lab.check_archive({"hipLaunchKernel": lab.repeats + 1})
    ours, peer = (Figure.median([each[key] / 1e6 for each in rounds], "ms")
                  for key in ("launch", "memcmp"))
    return [compared("A launch and a wait with 1 GiB of managed memory in reach", ours,
                     "one `memcmp()`", peer, 1.1)]


def checkpoint(lab: Lab) -> list[str]:
    words = lab.workload("checkpoints", 4, CHECKPOINT_SIZE)
    rounds = lab.run(lab.recording(words, "--from", "launch:1", "--keep-last", 1)).json_lines()
    lab.check_archive({"hipMemcpy": CHECKPOINT_SIZE // UPLOAD_SIZE})
    _, first, *later = (each["launch"] / 1e6 for each in rounds)
    peer = Figure.median([each["hash"] / 1e6 for each in rounds], "ms")
    written = Figure(max(each["write"] for each in rounds) / 1e6, "ms")
    return [compared("A checkpoint of 4 GiB that the archive already holds",
                     Figure.median(later, "ms"), "downloading and hashing it", peer, 1.3),
            compared("The first one, which also writes it", Figure(first, "ms"),
                     f"`write()` alone: {written}; downloading and hashing it", peer, 1.3)]
