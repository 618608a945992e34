"""The HIP releases that tests compile against and run on."""

import functools
import os
import re
import unittest
from dataclasses import dataclass
from pathlib import Path

from . import compiler_cache
from .commands import run
from .paths import ROOT, SDK_DIR

RELEASES = ("5.2.3", "5.7.1", "6.4.3", "7.2.4")
CONDA_RELEASE = "6.3.3"
ARCH = os.environ.get("HRR_TEST_ARCH", "gfx90a")
LIBRARIES = "usr/lib/x86_64-linux-gnu"


@dataclass(frozen=True)
class Sdk:
    name: str
    prefix: Path  # holds include/hip
    library: Path  # libamdhip64.so
    loader: Path | None = None  # the ld.so that the library needs, if not the system's

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(map(int, self.name.split(".")))

    @property
    def include(self) -> Path:
        return self.prefix / "include"

    @property
    def installed(self) -> bool:
        return self.prefix == Path("/usr")

    @property
    def library_path(self) -> str:
        libraries = self.library.parent
        if compiler_cache.is_enabled and self.name != CONDA_RELEASE and self.version < (7,):
            return f"{compiler_cache.folder_for(libraries)}:{libraries}"
        return str(libraries)

    def launcher(self) -> list[str]:
        """What goes in front of a program so that it runs on this runtime."""
        if self.installed:
            return []
        loader = self.loader or "/lib64/ld-linux-x86-64.so.2"
        return [str(loader), "--library-path", self.library_path]

    def replay_options(self) -> list[str]:
        """What makes hrr-replay use this runtime."""
        options = ["--runtime", str(self.library)]
        if self.loader:
            options += ["--loader", str(self.loader), "--library-path", self.library_path]
        return options


@functools.cache
def installed_sdk() -> Sdk:
    """Debian's libamdhip64-dev, under the name of the release that it belongs to."""
    header = Path("/usr/include/hip/hip_version.h").read_text()
    major, minor = (re.findall(rf"HIP_VERSION_{part} (\d+)", header)[0] for part in ("MAJOR", "MINOR"))
    series = f"{major}.{minor}."
    name = next((release for release in RELEASES if release.startswith(series)), series + "0")
    return Sdk(name, Path("/usr"), Path("/", LIBRARIES, "libamdhip64.so"))


def selected_names() -> list[str]:
    selection = os.environ.get("HRR_TEST_SDKS") or installed_sdk().name
    return [*RELEASES, CONDA_RELEASE] if selection == "all" else selection.split(",")


def unpacked(name: str) -> Path:
    if not (SDK_DIR / name / "version").exists():
        raise FileNotFoundError(f"{SDK_DIR / name} is missing: run scripts/fetch-sdks {name}")
    return SDK_DIR / name


def sdk(name: str) -> Sdk:
    """One release. Skips the test if HRR_TEST_SDKS leaves it out; the installed one is always in."""
    if name == installed_sdk().name:
        return installed_sdk()
    if name not in selected_names():
        raise unittest.SkipTest(f"needs HIP {name}: run scripts/test --all-sdks")
    root = unpacked(name)
    if name == CONDA_RELEASE:
        # It comes without headers, and shares its soname with 6.4.3.
        return Sdk(name, unpacked("6.4.3") / "usr", root / "lib/libamdhip64.so")
    libraries = root / LIBRARIES
    return Sdk(name, root / "usr", libraries / "libamdhip64.so", libraries / "ld-linux-x86-64.so.2")


def default_sdk() -> Sdk:
    """The installed release knows few processors, so with HRR_TEST_ARCH it is the newest."""
    return sdk(RELEASES[-1]) if "HRR_TEST_ARCH" in os.environ else installed_sdk()


def sdk_with(name: str, *packages: str) -> Sdk:
    """One release, with more of Debian's packages unpacked into its sysroot."""
    run([ROOT / "scripts/fetch-sdks", "--add", name, *packages], env={"HRR_SDK_DIR": SDK_DIR},
        timeout=3600)
    return sdk(name)


def selected_sdks() -> list[Sdk]:
    """Those of the four Debian releases that HRR_TEST_SDKS names, oldest first."""
    return [sdk(name) for name in selected_names() if name != CONDA_RELEASE]
