"""Compiles test programs on demand, for any SDK, and keeps them.

A .hip source has device code. A .cpp or .c source is host code, which compiles far faster; it is
linked to HIP only if it includes a HIP header. Any source may include "case.h", and the headers
in its own folder.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import run
from .paths import BUILD, CASES, ROOT, cache_folder
from .sdks import ARCH, Sdk, default_sdk, unpacked

COMPILE_TIME_LIMIT = 900
PRELUDE = "#include <hip/hip_runtime.h>\n#include <vector>\n"


@dataclass(frozen=True)
class Program:
    path: Path  # shared with other tests: copy it before changing it
    sdk: Sdk
    arch: str

    def command(self, *arguments: object) -> list[str]:
        """The words that run it on its own runtime."""
        return [*self.sdk.launcher(), str(self.path), *map(str, arguments)]


def device_compiler(sdk: Sdk, arch: str) -> list[str]:
    targets = [f"--offload-arch={target}" for target in arch.split(",")]
    if sdk.installed:
        return ["hipcc", "-std=c++17", *targets]
    is_new = re.search("gfx950|gfx12|generic", arch)
    compiler, libraries = ("clang++-22", "device-libs-21") if is_new else ("clang++-19", "device-libs")
    return [compiler, "-x", "hip", "-std=c++17", *targets, f"--rocm-path={sdk.prefix}",
            f"--hip-version={sdk.name}", "-isystem", str(sdk.include),
            f"--hip-device-lib-path={unpacked(libraries) / 'bitcode'}"]


def compiler(source: Path, sdk: Sdk, arch: str) -> list[str]:
    if source.suffix == ".hip":
        words = device_compiler(sdk, arch)
    else:
        words = ["cc", "-D_GNU_SOURCE"] if source.suffix == ".c" else ["c++", "-std=c++17"]
        words += ["-D__HIP_PLATFORM_AMD__"]
        if not sdk.installed:
            words += ["-isystem", str(sdk.include)]
    return [*words, "-O2", "-fPIC", "-pthread", "-Wno-deprecated-declarations"]


def text_with_headers(source: Path) -> str:
    """The source and the project's headers that it includes, however deeply."""
    files, texts = [source], []
    for file in files:
        texts.append(file.read_text())
        for name in re.findall(r'#\s*include "([^"]+)"', texts[-1]):
            found = [folder / name for folder in (file.parent, CASES, ROOT)]
            files += [path for path in found if path.exists() and path not in files][:1]
    return "\n".join(texts)


def hip_libraries(text: str, sdk: Sdk) -> list[str]:
    if not re.search(r"#\s*include <hip/", text):
        return []
    libraries = [sdk.library]
    hiprtc = sdk.library.with_name("libhiprtc.so")
    if "hiprtc.h" in text and hiprtc.exists():
        libraries.append(hiprtc)
    # A sysroot's libraries need a newer libc than the linker sees here.
    return [*map(str, libraries), "-Wl,--allow-shlib-undefined"]


def precompiled_prelude(words: list[str]) -> Path:
    """A folder with a header for the host's pass and one for the device's. Clang picks by target."""
    with cache_folder(PRELUDE, words) as folder:
        headers, unfinished = folder / "headers", folder / "unfinished"
        if not headers.exists():
            unfinished.mkdir(exist_ok=True)
            (folder / "prelude.hip").write_text(PRELUDE)
            for side in ("host", "device"):
                run([*words, f"--cuda-{side}-only", "-S", "-Xclang", "-emit-pch", "-Xclang",
                     "-fno-pch-timestamp", folder / "prelude.hip", "-o", unfinished / side],
                    timeout=COMPILE_TIME_LIMIT)
            unfinished.rename(headers)
        return headers


def compile_command(source: Path, sdk: Sdk, arch: str, flags: Sequence[str]) -> list[str]:
    """HIP's header takes three quarters of a compile, so it is precompiled if nothing alters it."""
    words, text = compiler(source, sdk, arch), text_with_headers(source)
    if (source.suffix == ".hip" and "," not in arch and "<hip/hip_runtime.h>" in text
            and not re.search(r"#\s*define _*HIP_", text)
            and all(flag.startswith("-g") for flag in flags)):
        words += ["-Xclang", "-include-pch", "-Xclang", str(precompiled_prelude(words))]
    return [*words, "-c", *flags]


def build(source: Path, name: str, compile_words: list[str], link_words: list[str] | None) -> Path:
    with cache_folder(name, compile_words, link_words, text_with_headers(source)) as folder:
        product, compiled, linked = folder / name, folder / "compiled.o", folder / "linked"
        if product.exists():
            return product
        run([*compile_words, "-I", CASES, "-I", ROOT, source, "-o", compiled],
            timeout=COMPILE_TIME_LIMIT)
        if link_words is None:
            return compiled.rename(product)
        run(["cc" if source.suffix == ".c" else "c++", compiled, *link_words, "-o", linked])
        compiled.unlink()
        return linked.rename(product)


def link(source: Path, name: str, sdk: Sdk, arch: str, flags: Sequence[str],
         link_flags: Sequence[object]) -> Path:
    libraries = hip_libraries(text_with_headers(source), sdk)
    return build(source, name, compile_command(source, sdk, arch, flags),
                 ["-pthread", *map(str, link_flags), *libraries, "-ldl", "-lm"])


def program(source: Path | str, sdk: Sdk | None = None, *, arch: str = ARCH,
            flags: Sequence[str] = (), link_flags: Sequence[object] = ()) -> Program:
    """Builds a program. A relative `source` starts at the project's root.

    `arch` may list several targets, with commas between; the program runs on the first.
    """
    source, sdk = ROOT / source, sdk or default_sdk()
    path = link(source, source.stem, sdk, arch, flags, link_flags)
    return Program(path, sdk, re.split("[,:]", arch)[0])


def shared_library(source: Path | str, sdk: Sdk | None = None, *, arch: str = ARCH,
                   flags: Sequence[str] = (), link_flags: Sequence[object] = ()) -> Path:
    """Builds libNAME.so."""
    source = ROOT / source
    return link(source, f"lib{source.stem}.so", sdk or default_sdk(), arch, flags,
                ["-shared", *link_flags])


def code_object(source: Path | str, sdk: Sdk | None = None, *, arch: str = ARCH,
                flags: Sequence[str] = (), bare: bool = False) -> Path:
    """Builds only the device code: a bundle, as `hipcc --genco` does, or a bare ELF."""
    source = ROOT / source
    words = [*compile_command(source, sdk or default_sdk(), arch, flags), "--cuda-device-only"]
    if bare:
        words.append("--no-gpu-bundle-output")
    return build(source, source.stem + ".co", words, None)


def case(name: str, sdk: Sdk | None = None, *, arch: str = ARCH,
         flags: Sequence[str] = ()) -> Program:
    """Builds one of tests/cases."""
    source = next(path for path in CASES.glob(name + ".*") if path.suffix in (".hip", ".c"))
    return program(source, sdk, arch=arch, flags=flags)


def matrix_workloads(sdk: Sdk, arch: str = "gfx90a", only: str | None = None) -> Path:
    """Builds the programs of the API matrix, and returns their folder."""
    folder = BUILD / "matrix-workloads" / f"{sdk.name}-{arch}"
    targets = [folder / only, folder / "module.co"] if only else []
    run(["make", "--silent", "--directory", ROOT / "matrix/workloads", f"OUT={folder}",
         f"DEVICE_CXX={shlex.join(device_compiler(sdk, arch))}", f"HIP_INCLUDE={sdk.include}",
         f"HIP_LIBRARY={sdk.library}", "CXX=c++", *targets], timeout=COMPILE_TIME_LIMIT)
    return folder
