"""The manual's pages, and their fenced blocks. CONTRIBUTING.md gives the rules for those."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^(?:<!-- run by (\S+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    runner: str  # the file that claims to run its commands, or ""
    language: str
    text: str

    @property
    def is_example(self) -> bool:
        """Whether test_examples.py runs it."""
        return self.language == "console" and not self.runner

    def steps(self) -> list[tuple[str, list[str]]]:
        """Each command, and the lines of output that are shown for it."""
        if self.language == "console":
            steps = [step.splitlines() for step in re.split(r"(?m)^\$ ", self.text)[1:]]
            return [(command, shown) for command, *shown in steps]
        commands = (re.sub(r"(^|\s)#.*", "", line).strip() for line in self.text.splitlines())
        return [(command, []) for command in commands if command]


def blocks(text: str) -> list[Block]:
    return [Block(*match) for match in FENCE.findall(text)]


def read(page: Path) -> list[Block]:
    return blocks(page.read_text())
