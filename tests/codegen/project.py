"""A copy of a project for hrrgen to work on."""

import shutil
from pathlib import Path

import harness

TINY = Path(__file__).parent / "fixtures" / "tiny"


class Project:
    def __init__(self, root, include):
        self.root, self.include = root, include

    @classmethod
    def tiny(cls, root):
        shutil.copytree(TINY, root)
        return cls(root, root / "sdk2")

    @classmethod
    def real(cls, root):
        """What hrrgen reads and writes of this project."""
        for folder in ("manifest", "generated", "matrix", "docs"):
            shutil.copytree(harness.ROOT / folder, root / folder)
        return cls(root, None)

    def hrrgen(self, *options, status=0, env=None):
        headers = ["--hip-include", self.include] if self.include else []
        return harness.run([harness.command("hrrgen"), "--root", self.root, *headers, *options],
                           status=status, env=env)

    def read(self, path):
        return (self.root / path).read_text()

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text, f"{path} lacks {old!r}"
        self.write(path, text.replace(old, new, 1))

    def declare(self, text):
        """Adds to the newer SDK's header."""
        self.edit("sdk2/hip/hip_runtime_api.h", "hipError_t hipWait", text + "\nhipError_t hipWait")

    def files(self):
        """Each file's identity and content, so that even a rewrite with the same bytes shows."""
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns, path.read_bytes())
                for path in self.root.rglob("*") if path.is_file()}

    def output(self):
        return {str(path.relative_to(self.root)): path.read_bytes()
                for folder in ("generated", "docs") for path in (self.root / folder).rglob("*")
                if path.is_file()}


class Test(harness.Test):
    def tiny(self):
        return Project.tiny(self.new_path(""))
