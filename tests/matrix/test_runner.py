"""The runner can fail: it is given a poor workload, and must name each thing that is wrong."""

import os
import shlex
import shutil
from unittest import mock

import harness
from archive import forge
from matrix import running


class Runner(running.Test):
    def workloads(self, *names):
        folder = self.new_path("")
        folder.mkdir()
        for name in names:
            shutil.copy(harness.program("tests/matrix/impostor.cpp").path, folder / name)
        return folder

    def judge(self, folder, runner=None):
        report = self.run_matrix(harness.installed_sdk(), folder, runner=runner)
        self.functions = {function["name"]: function for function in report["functions"]}
        return {(fault["subject"], fault["text"]) for fault in report["faults"]}

    def assert_function(self, name, verdict, words):
        self.assertEqual(self.functions[name]["verdict"], verdict, self.functions[name])
        self.assertIn(words, self.functions[name]["detail"])

    def test_each_mistake_is_named(self):
        folder = self.workloads("fills", "extra")
        (folder / "copies").write_text("#!/bin/sh\nIMPOSTOR_FAILS=1 exec \"${0%/*}/fills\"\n")
        (folder / "copies").chmod(0o755)
        faults = self.judge(folder)
        self.assert_function("hipMemsetD32", "exercised", "diverged without it")
        self.assert_function("hipMemcpyDtoH", "exercised", "diverged without it")
        self.assert_function("hipMemsetD8", "failed", "no replay without its calls failed")
        self.assert_function("hipDeviceCanAccessPeer", "failed", "one-gpu, but a call succeeded")
        self.assert_function("hipDeviceGet", "failed", "every call failed")
        self.assert_function("hipFree", "failed", "no workload calls it")
        self.assert_function("hipProfilerStart", "failed", "no workload saw it fail")
        self.assert_function("hipExtHostAlloc", "unreachable", "")
        self.assertIn(("streams", "it is named, but missing"), faults)
        self.assertIn(("the workloads", "extra is present, but not named"), faults)
        self.assertIn('it exited with 3: wrong <&"\x1b> result', dict(faults)["copies"])
        self.assertNotIn("\x1b", self.result.stdout)
        self.assertTrue(any(subject == "T0" and "below the floor" in text for subject, text in faults))

    def test_replay_that_is_not_reproduced_proves_nothing(self):
        with mock.patch.dict(os.environ, IMPOSTOR_IS_REFUSED="1"):
            faults = self.judge(self.workloads("fills"))
        self.assert_function("hipMalloc", "failed", "no workload that calls it replayed")
        self.assertTrue(any(subject == "fills" and "ended refused, not reproduced" in text
                            for subject, text in faults), faults)

    def with_faulty(self, name, script):
        """An installation's hrr-matrix, beside which the command `name` is a shell script."""
        folder = self.new_path("") / "bin"
        folder.mkdir(parents=True)
        for other in {"hrr-softgpu", "hrr-record", "hrr-replay"} - {name}:
            (folder / other).symlink_to(harness.command(other))
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        return shutil.copy(harness.command("hrr-matrix"), folder)

    def test_a_replay_that_leaves_out_a_real_call_is_caught(self):
        replay = shlex.quote(harness.command("hrr-replay"))
        runner = self.with_faulty("hrr-replay", f'exec {replay} --drop hipMemsetD8 "$@"')
        self.judge(self.workloads("fills"), runner)
        self.assert_function("hipMemsetD8", "failed", "says replayed, but only 0 of 1 calls were")

    def test_a_recording_that_lacks_an_argument_is_caught(self):
        process = forge.Process()
        process.note("runtime", version=50221153)
        process.call("hipMemsetD8", dest=forge.address(4096), value=1)
        archive = shlex.quote(str(process.write(self.new_path())))
        self.judge(self.workloads("fills"), self.with_faulty("hrr-record", f'cp -r {archive} "$2"'))
        self.assert_function("hipMemsetD8", "failed", "'count' was not recorded")

    def test_unknown_export_and_where_reports_go(self):
        library, source = self.new_path(".so"), self.new_path(".c")
        source.write_text("int hipNovelty(void) { return 0; }")
        harness.run(["cc", "-shared", source, "-o", library])
        link, target = self.new_path(".json"), self.new_path(".json")
        link.symlink_to(target)
        result = harness.run(
            [harness.command("hrr-matrix"), "--softgpu", "--runtime", library, "--json", link,
             "--junit", self.folder, "--keep", self.folder / "kept", self.workloads("fills")], status=2)
        self.assertIn("it exports hipNovelty, which no model or manifest has", target.read_text())
        self.assertIn(f"cannot write {self.folder}: Is a directory", result.stderr)
        self.assertTrue(self.info(self.folder / "kept/fills.hrr")["processes"][0]["complete"])

    def test_cannot_run(self):
        matrix = [harness.command("hrr-matrix"), *harness.installed_sdk().replay_options()]
        for arguments, words in [([self.folder], "no workload ran"),
                                 ([self.folder / "none"], "cannot read"),
                                 (["--only", "none", self.folder], "no workload 'none'"),
                                 (["--runtime", __file__, self.folder], "not an ELF file"),
                                 (["--library-path", ".", self.folder], "goes with --loader"),
                                 ([], "one folder")]:
            self.assertIn(words, harness.run([*matrix, *arguments], status=2).stderr)
