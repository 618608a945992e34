"""Runs workloads in a scratch folder: alone, under hrr, and under uftrace."""

import resource
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import harness

Sample = TypeVar("Sample")
Words = Sequence[object]


def size_of(path: Path) -> int:
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    return sum(file.stat().st_size for file in files)


@dataclass(frozen=True)
class Lab:
    folder: Path
    repeats: int
    processor_time: bool

    @property
    def archive(self) -> Path:
        return self.folder / "run.hrr"

    def in_turns(self, *measurements: Callable[[], Sample], more: int = 1) -> list[list[Sample]]:
        """The samples of each measurement. They take turns, after one round to warm up.

        Short ones, which vary more, ask for `more` times the repeats.
        """
        rounds = [[measure() for measure in measurements] for _ in range(more * self.repeats + 1)]
        return [list(samples) for samples in zip(*rounds[1:])]

    def workload(self, *arguments: object, sdk: harness.Sdk | None = None) -> list[str]:
        return harness.program("bench/workload.hip", sdk).command(*arguments)

    def on_gpu(self, words: Words) -> list[object]:
        """With no queue threads, which would compete for the cores."""
        return [*harness.softgpu("--inline"), *words]

    def recorder(self, *options: object) -> list[object]:
        """Also removes the last archive, so that no measurement pays for that."""
        shutil.rmtree(self.archive, ignore_errors=True)
        return [harness.command("hrr-record"), "-o", self.archive, *options, "--"]

    def recording(self, words: Words, *options: object) -> list[object]:
        return self.on_gpu([*self.recorder(*options), *words])

    def run(self, words: Words) -> harness.Result:
        return harness.run(words, cwd=self.folder, timeout=3600)

    def seconds(self, words: Words) -> float:
        start = self.clock()
        self.run(words)
        return self.clock() - start

    def clock(self) -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime if self.processor_time else time.perf_counter()

    def peak_mebibytes(self, words: Words) -> float:
        """Of the largest process that the command starts. Our own child would inherit our peak."""
        report = self.folder / "peak"
        subprocess.run(["time", "--format=%M", f"--output={report}", *map(str, words)],
                       cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        return int(report.read_text()) / 1024

    def check_archive(self, calls: Mapping[str, int]) -> None:
        """A recorder that drops calls could be as fast as it liked."""
        info = self.run([harness.command("hrr-archive"), "info", "--json", self.archive]).json()
        (process,) = info["processes"]
        found = {api: process["apis"].get(api) for api in calls}
        if found != calls or not process["complete"]:
            raise RuntimeError(f"the archive should be complete and hold {calls}: {process}")

    def under_hrr(self, words: Words, calls: Mapping[str, int]) -> dict[str, float]:
        answer: dict[str, float] = self.run(self.recording(words)).json()
        self.check_archive(calls)
        return answer

    def under_uftrace(self, words: Words, arguments: Mapping[str, int]) -> dict[str, float]:
        """Records the functions that are named, each with its result and so many arguments."""
        trace = self.folder / "uftrace.data"
        options = []
        for api, count in arguments.items():
            options += ["-A", f"{api}@{','.join(f'arg{i + 1}' for i in range(count))}",
                        "-R", f"{api}@retval/i32"]
        shutil.rmtree(trace, ignore_errors=True)
        answer: dict[str, float] = self.run(self.on_gpu(
            ["uftrace", "record", "--force", "--no-event", "-d", trace, *options, *words])).json()
        return answer
