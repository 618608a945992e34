"""What is lost or cut off never passes for the whole."""

import shutil

import harness
from archive.tool import tool
from harness import command, run, softgpu


class Losses(harness.Test):
    def test_a_missing_process(self):
        archive = self.new_path()
        run([*softgpu(), command("hrr-record"), "-o", archive, "--", "sh", "-c", '"$0" && "$0"',
             harness.case("saxpy").path])
        _, lost = sorted(archive.glob("process-*"))
        shutil.rmtree(lost)
        for words in (["hrr-replay"], ["hrr-archive", "info"], ["hrr-archive", "repair"],
                      ["hrr-archive", "pack", "-o", self.new_path()]):
            result = run([command(words[0]), *words[1:], archive], status=2)
            self.assertIn(f"lacks the folder {lost.name}", result.stderr)
        self.assertFalse(tool("info", "--json", "--salvage", archive).json()["should_replay"])

        roster = archive / "roster"
        roster.write_text(roster.read_text().replace(lost.name, ""), newline="\r\n")
        self.assert_verdict(self.replay(archive), "reproduced")

    def test_a_limit_on_the_size_of_files(self):
        archive = self.record(harness.case("saxpy"))
        for words in (["hrr-replay"], ["hrr-archive", "pack", "-o", self.new_path()]):
            result = run(["prlimit", "--fsize=1000", command(words[0]), *words[1:], archive], status=2)
            self.assertIn("File too large", result.stderr)
