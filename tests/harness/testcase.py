"""The base class of end-to-end tests."""

import functools
import itertools
import tempfile
import unittest
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .commands import Result, command, run, softgpu
from .programs import Program
from .sdks import Sdk, default_sdk, selected_sdks

VERDICT_STATUS = {"reproduced": 0, "unchecked": 0, "diverged": 1, "faulted": 1, "refused": 3,
                  "inconclusive": 4, "timed_out": 124}

Environment = Mapping[str, object] | None


@dataclass(frozen=True)
class Replay:
    """A run of hrr-replay --json. Index it for the report's keys."""

    result: Result

    def __getitem__(self, key: str) -> Any:
        if not self.result.stdout:
            raise AssertionError(f"no report:{self.result}")
        return self.result.json()[key]

    def __str__(self) -> str:
        return str(self.result)


class Test(unittest.TestCase):
    """In each method, `gpu` holds options for hrr-softgpu, such as ("--gpus", 2)."""

    maxDiff = None
    _serial = itertools.count()

    @functools.cached_property
    def folder(self) -> Path:
        """An empty folder that lasts as long as the test."""
        return Path(self.enterContext(tempfile.TemporaryDirectory(prefix="hrr-test-")))

    def new_path(self, suffix: str = ".hrr") -> Path:
        return self.folder / f"{next(self._serial)}{suffix}"

    def each_sdk(self, since: tuple[int, ...] = ()) -> list[Sdk]:
        """The selected SDKs from release `since` on. Skips the test if there are none."""
        sdks = [sdk for sdk in selected_sdks() if sdk.version >= since]
        if not sdks:
            self.skipTest(f"needs HIP {'.'.join(map(str, since))} or later: "
                          "run scripts/test --all-sdks")
        return sdks

    def execute(self, program: Program, *arguments: object, gpu: Sequence[object] = (),
                env: Environment = None, status: int | None = 0) -> Result:
        """Runs a program on the software GPU, unrecorded."""
        return run([*softgpu("--arch", program.arch, *gpu), *program.command(*arguments)],
                   env=env, status=status, cwd=self.folder)

    def record(self, program: Program, *arguments: object, options: Sequence[object] = (),
               gpu: Sequence[object] = (), env: Environment = None, status: int | None = 0) -> Path:
        """Records a program on the software GPU. Its output is left in `self.recording`."""
        archive = self.new_path()
        self.recording = run(
            [*softgpu("--arch", program.arch, *gpu), command("hrr-record"), "-o", archive, *options,
             "--", *program.command(*arguments)], env=env, status=status, cwd=self.folder)
        return archive

    def replay(self, archive: Path, *options: object, sdk: Sdk | None = None,
               env: Environment = None) -> Replay:
        """Replays on the software GPU, which HRR_SOFTGPU_ variables in `env` can adjust."""
        runtime = (sdk or default_sdk()).replay_options()
        return Replay(run([command("hrr-replay"), "--softgpu", "--json", *runtime, *options, archive],
                          env=env, status=None, cwd=self.folder))

    def assert_verdict(self, replay: Replay, verdict: str) -> None:
        """Checks the verdict and the exit status that goes with it."""
        self.assertEqual((replay["verdict"], replay.result.status),
                         (verdict, VERDICT_STATUS[verdict]), replay)

    def info(self, archive: Path) -> Any:
        return run([command("hrr-archive"), "info", "--json", archive]).json()

    def dump(self, archive: Path, *options: object) -> list[Any]:
        return run([command("hrr-archive"), "dump", "--json", *options, archive]).json_lines()
