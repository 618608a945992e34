"""Puts compiler_cache.c in front of a release's comgr. Only tests use it, and no benchmark."""

import functools
import shutil
from pathlib import Path

from .paths import BUILD, cache_folder

LIBRARY = BUILD / "tests/harness/libcomgr-cache.so"

is_enabled = False


@functools.cache
def folder_for(libraries: Path) -> Path:
    """Where the loader must look before `libraries`."""
    [real] = libraries.glob("libamd_comgr.so.?")
    source = Path(__file__).with_suffix(".c").read_text()
    with cache_folder(source, real.resolve(), real.stat().st_mtime) as folder:
        if not (folder / real.name).exists():
            (folder / "libreal-comgr.so").symlink_to(real)
            Path(shutil.copy(LIBRARY, folder / "unfinished")).rename(folder / real.name)
        return folder
