"""The capture library under ThreadSanitizer."""

import harness
from recorded import CaptureTest, program

LIBRARY = harness.BUILD / "tests/runtime/libhrr-capture-tsan.so"
# They are not instrumented, so their own synchronisation is partly invisible.
OTHERS = ("libamdhip64.so", "libhsa-runtime64.so", "libhsakmt.so", "libhrr-softgpu.so",
          "libamd_comgr.so", "libLLVM", "libclang-cpp")
RACE_FOUND = 66


class Races(CaptureTest):
    def sanitized(self, mode, status):
        if not LIBRARY.exists():
            self.skipTest("this build has another sanitizer")
        runtime = harness.run(["cc", "-print-file-name=libtsan.so"]).stdout.strip()
        suppressions = self.folder / "suppressions"
        suppressions.write_text("".join(f"called_from_lib:{name}\n" for name in OTHERS))
        preload = f"LD_PRELOAD={runtime}:{harness.PRIVATE / 'libhrr-softgpu.so'}:{LIBRARY}"
        # The sanitizer's fixed layout fails under the wider randomisation of newer kernels.
        return harness.run(
            ["setarch", "-R", "env", preload, *program("launches").command(mode)],
            env={"HIP_HRR_CAPTURE_OUTPUT": "run.hrr", "TSAN_OPTIONS": f"suppressions={suppressions}"},
            status=status, cwd=self.folder)

    def test_threads_are_clean(self):
        self.assertEqual(self.sanitized("threads", 0).stdout, "ok\n")
        self.assertEqual(len(self.read(self.folder / "run.hrr").launches()), 80)

    def test_race_would_be_found(self):
        self.assertRegex(self.sanitized("racing_argument", RACE_FOUND).stderr, "runtime/walk.c")
