"""Processes that open each other's memory, started by mpirun."""

import shutil
import tempfile
from pathlib import Path

import harness
from harness import command, run, softgpu

SOURCE = "tests/memory/programs/all_reduce.hip"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]


class AllReduce(harness.Test):
    def record_job(self, sdk, *options):
        if not shutil.which("mpirun"):
            self.skipTest("needs Open MPI: run scripts/install-packages")
        self.meeting = Path(tempfile.mkdtemp(dir=self.folder))
        archive = self.new_path()
        job = run([*MPIRUN, *softgpu(), command("hrr-record"), "-o", archive, *options, "--",
                   *harness.program(SOURCE, sdk).command()], cwd=self.meeting)
        self.assertEqual(job.stdout, "ok\nok\n")
        return archive

    def test_reproduces(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record_job(sdk)
                replay = self.replay(archive, sdk=sdk)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual((len(replay["processes"]), replay["launches"]), (2, 6))
                self.assertEqual(self.info(archive)["outlook"], "yes")
                pooled = sdk.version >= (5, 7)
                self.assertEqual(replay["checks"], {"passed": 4 + 2 * pooled, "failed": 0,
                                                    "bytes": 2 * (256 + 264 + 256 * pooled)})
                stored = b"".join(file.read_bytes() for file in archive.rglob("*") if file.is_file())
                for handle in ("memory0", "memory1", "event0", "event1"):
                    self.assertNotIn((self.meeting / handle).read_bytes()[:24], stored)

    def test_a_rank_that_fails_leaves_none_hanging(self):
        archive = self.record_job(None)
        wrong = harness.code_object(SOURCE, flags=["-DWRONG"])
        self.assert_verdict(self.replay(archive, "--replace-kernel", f"all_reduce={wrong}"),
                            "diverged")
        replay = self.replay(archive, "--drop", "hipIpcGetMemHandle")
        self.assert_verdict(replay, "refused")

    def test_an_import_is_refused_without_its_exporter(self):
        archive = self.record_job(None, "--ranks", "1")
        replay = self.replay(archive)
        self.assert_verdict(replay, "refused")
        self.assertEqual(replay["refused"][0]["api"], "hipIpcOpenMemHandle")
        self.assertIn("not in the archive", replay["refused"][0]["reason"])
        info = self.info(archive)
        self.assertFalse(info["should_replay"])
        self.assertIn(replay["refused"][0]["reason"], info["outlook"])
