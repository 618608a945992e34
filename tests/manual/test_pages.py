"""What can be checked in the manual without running its commands."""

import re

import harness
import pages
from harness import ROOT

COMMANDS = ["hrr-archive", "hrr-record", "hrr-replay", "hrr-softgpu", "hrrgen"]
NO_COMMANDS = {"c", "cmake", "python", "text", "yaml"}
LOOKS_LIKE_A_COMMAND = re.compile(r"^\s*(\$ |(hrr-\w+|hrrgen|hipcc|cmake|make) |scripts/)", re.MULTILINE)
OPTION = r"--[a-z][a-z-]+"


def telling_words(command: str) -> list[str]:
    """The program, hrr's commands and subcommands, and the long options."""
    return [command.split()[0].removeprefix("./"),
            *re.findall(rf"hrr-[a-z]+|(?<=hrr-archive )[a-z]+|{OPTION}", command)]


def complaint(block: pages.Block) -> str:
    if block.language in NO_COMMANDS:
        return "it holds a command" if LOOKS_LIKE_A_COMMAND.search(block.text) else ""
    if block.is_example or block.text.lstrip().startswith("# Not run"):
        return ""
    if not block.runner:
        return "it is neither run nor marked as not run"
    source = (ROOT / block.runner).read_text()
    missing = [word for command, _ in block.steps() for word in telling_words(command)
               if word not in source]
    return f"{block.runner} does not run {', '.join(missing)}" if missing else ""


def anchors(page) -> set[str]:
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)}


class Pages(harness.Test):
    def test_each_command_is_run_or_marked(self):
        for page in pages.PAGES:
            self.assertEqual(page.read_text().count("```"), 2 * len(pages.read(page)), page)
            for block in pages.read(page):
                self.assertEqual(complaint(block), "", f"see CONTRIBUTING.md; in {page}:\n{block.text}")

    def test_a_command_that_nothing_runs_is_noticed(self):
        for text in ("```sh\nhrr-replay run.hrr\n```", "```\nls\n```", "```text\n$ ls\n```",
                     "<!-- run by scripts/demo -->\n```sh\nhrr-replay --reduce run.hrr\n```"):
            [block] = pages.blocks(text)
            self.assertNotEqual(complaint(block), "", text)

    def test_each_option_is_explained(self):
        manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
        known = {*re.findall(OPTION, manual), "--help", "--version", "--output"}
        for name in COMMANDS:
            help_text = harness.run([harness.command(name), "--help"]).stdout
            self.assertEqual(set(re.findall(rf"(?m)^  (?:-., )?({OPTION})", help_text)) - known, set())

    def test_each_page_is_listed(self):
        for page in ROOT.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name})", (ROOT / "README.md").read_text())

    def test_links_lead_somewhere(self):
        for page in pages.PAGES:
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)),
                                f"{page.name} links to {file}#{anchor}")
