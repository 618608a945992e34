"""Running commands."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .paths import BUILD

TIME_LIMIT = 240

# Without it ROCr carves small allocations out of larger blocks, in which an overrun passes.
OWN_PAGES = {"HSA_DISABLE_FRAGMENT_ALLOCATOR": 1}

# Debian builds ROCr with its debugging messages, and HIP's ordinary use of it draws these two.
ROCR_CHATTER = re.compile(r"^Warning: (Resource leak detected by SharedSignalPool"
                          r"|.*Use of non-host signal in host signal wait API).*\n", re.MULTILINE)


@dataclass(frozen=True)
class Result:
    arguments: list[str]
    status: int  # negative for a signal
    stdout: str
    stderr: str

    def json(self) -> Any:
        return json.loads(self.stdout)

    def json_lines(self) -> list[Any]:
        return [json.loads(line) for line in self.stdout.splitlines()]

    def __str__(self) -> str:
        return (f"\n$ {shlex.join(self.arguments)}\nstatus {self.status}\n"
                f"--- stdout\n{self.stdout[-4000:]}\n--- stderr\n{self.stderr[-4000:]}")


def command(name: str) -> str:
    """The path of one of our commands in the build."""
    return str(BUILD / "bin" / name)


def softgpu(*options: object) -> list[str]:
    """What goes in front of a command so that it runs on the software GPU."""
    return [command("hrr-softgpu"), *map(str, options), "--"]


def run(arguments: Sequence[object], *, status: int | None = 0,
        env: Mapping[str, object] | None = None, cwd: Path | None = None,
        timeout: float = TIME_LIMIT) -> Result:
    """Runs a command, with `env` added to the environment, and expects `status` unless it is None.

    A command that runs out of time is killed, with everything that it started.
    """
    words = [str(word) for word in arguments]
    environment = os.environ | {key: str(value) for key, value in (env or {}).items()}
    with subprocess.Popen(words, env=environment, cwd=cwd, text=True, errors="backslashreplace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True) as process:
        try:
            output = process.communicate(timeout=timeout)
        except BaseException as cause:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if not isinstance(cause, subprocess.TimeoutExpired):
                raise
            output = process.communicate()
            result = Result(words, process.returncode, *output)
            raise AssertionError(f"still running after {timeout} s:{result}") from None
    result = Result(words, process.returncode, output[0], ROCR_CHATTER.sub("", output[1]))
    if status is not None and result.status != status:
        raise AssertionError(f"expected status {status}:{result}")
    return result
