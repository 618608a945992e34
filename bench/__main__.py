"""Measures hrr beside its peers, and prints a Markdown table."""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

import harness

from . import calls, commands, footprint, llama
from .lab import Lab

GROUPS = {
    "query": calls.query,
    "threads": calls.threads,
    "launch": calls.launch,
    "upload": calls.upload,
    "managed": calls.managed,
    "checkpoint": calls.checkpoint,
    "bytes": footprint.bytes_per_call,
    "start-up": commands.start_up,
    "replay": commands.replay,
    "info": commands.info,
    "memory": footprint.peak_memory,
    "hrrgen": commands.generator,
    "llama": llama.host_time,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP",
                        help=f"some of: {', '.join(GROUPS)} (default: all but llama, "
                             "which fetches 5 GB)")
    parser.add_argument("--repeats", type=int, default=7, help="of each measurement (default: 7)")
    parser.add_argument("--folder", type=Path, default=harness.BUILD,
                        help="on the disk to measure, with 12 GiB free (default: the build)")
    parser.add_argument("--busy", action="store_true",
                        help="time whole commands by the processor, on a machine with other work")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    if options.repeats < 2:
        parser.error("a spread needs 2 repeats or more")
    return options


def describe_machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{len(processor)} cores of {processor[0]}, Linux {platform.release().split('-')[0]}, "
            f"HIP {harness.installed_sdk().name} on the software GPU")


def main() -> None:
    options = parse_options()
    if not shutil.which("uftrace") or not Path(harness.command("hrr-record")).exists():
        sys.exit("bench/run needs a build and uftrace: run scripts/install-packages ci, "
                 "then scripts/test")
    os.environ["HRR_TEST_SDKS"] = "all"
    loads = []
    print("| Work | hrr | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    for name in options.groups or [name for name in GROUPS if name != "llama"]:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=options.folder) as folder:
            try:
                rows = GROUPS[name](Lab(Path(folder).resolve(), options.repeats, options.busy))
            except FileNotFoundError as missing:
                sys.exit(f"bench/run: {name}: {missing}")
        print(*rows, sep="\n", flush=True)
        loads.append(os.getloadavg()[0])
    print(f"\n{describe_machine()}; {options.repeats} repeats"
          f"{' with `--busy`' if options.busy else ''}; load average up to {max(loads):.1f}.")


main()
