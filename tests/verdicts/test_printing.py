"""What kernels print is compared, in any order."""

import harness
from archive import format as archive_format

SOURCE = "tests/verdicts/printing.hip"


def replacement(variant, sdk=None, flags=()):
    return f"--replace-kernel=report={harness.code_object(SOURCE, sdk, flags=[variant, *flags])}"


def without_the_note(archive):
    """As capture leaves an archive where it cannot hear kernels."""
    for path in [*archive.glob("process-*/notes"), *archive.glob("process-*/calls-*")]:
        archive_format.write_records(path, [(kind, body.replace(b"device_output", b"device_silent"))
                                            for kind, body in archive_format.read_records(path)])


class Printing(harness.Test):
    def check(self, sdk, flags=()):
        archive = self.record(harness.program(SOURCE, sdk, flags=flags))
        self.assertRegex(self.recording.stdout, r"^from the host\n(item \d+% at 0x\w+, ){128}$")
        replay = self.replay(archive, "--no-placement", sdk=sdk)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((replay["caveats"], replay.result.stderr.count("item")), ([], 128))
        wrong = self.replay(archive, replacement("-DWRONG", sdk, flags), sdk=sdk)
        self.assert_verdict(wrong, "diverged")
        self.assertEqual([wrong["mismatches"][0][key] for key in ("expected", "actual")],
                         ["item 77% at %p, ", "item 78% at %p, "])

    def test_through_host_calls(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                self.check(sdk)

    def test_through_a_buffer(self):
        self.check(self.each_sdk(since=(6,))[-1], ["-mprintf-kind=buffered"])

    def test_further_messages(self):
        program = harness.program(SOURCE)
        archive = self.record(program)
        self.assert_verdict(self.replay(archive, replacement("-DMORE")), "diverged")
        self.assert_verdict(self.replay(archive, "--repeat", 2), "unchecked")
        self.assert_verdict(self.replay(archive, replacement("-DWRONG"), "--tolerance", "f32:1:0"),
                            "inconclusive")
        replay = self.replay(self.record(program, "unwaited", gpu=("--delay", 200000)))
        self.assertEqual(replay.result.status, 0)

    def test_an_archive_that_does_not_hold_them(self):
        archive = self.record(harness.program(SOURCE))
        without_the_note(archive)
        self.assertIn("128 of the messages that kernels printed were not compared",
                      *self.replay(archive)["caveats"])
        self.assert_verdict(self.replay(archive, replacement("-DWRONG")), "diverged")
        self.assert_verdict(self.replay(archive, replacement("-DRIGHT")), "reproduced")
