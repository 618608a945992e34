"""hrr-archive diff finds what changed between two runs, and nothing else."""

import functools
import shutil

import harness
from archive.tool import copy_of_recording, tool


class Diff(harness.Test):
    @functools.cached_property
    def plain(self):
        return copy_of_recording(self, harness.program("tests/archive/variants.cpp"))

    def variant(self, name, status=0):
        return self.record(harness.program("tests/archive/variants.cpp"), name, status=status)

    def diff(self, other, *options, status):
        return tool("diff", *options, self.plain, other, status=status)

    def test_addresses_times_and_the_order_of_threads_do_not_count(self):
        other = self.variant("threads")
        self.assertNotEqual(self.dump(self.plain)[0]["args"], self.dump(other)[0]["args"])
        self.assertEqual(self.diff(other, status=0).stdout, "")
        self.diff(other, "--data", status=0)

    def test_a_changed_number(self):
        other = self.variant("value")
        cause, first, second = self.diff(other, status=1).stdout.splitlines()
        self.assertEqual(cause, "the upload differs at byte 101, 0x00 against 0x20 (1 of 400 bytes)")
        self.assertIn(f"< {self.plain}: 1 [t0] hipMemcpy(dst=device1+0", first)
        self.assertIn(f"> {other}: 1 [t0] hipMemcpy(", second)
        self.assertIn("the download differs at byte 101", self.diff(other, "--data", status=1).stdout)
        self.diff(other, "--data", "--tolerance", "f32:0:1e-3", status=0)
        self.assertIn("at byte 100, 1 against 1.00097656 (1 of 100 numbers)",
                      self.diff(other, "--data", "--tolerance", "f32:1e-4:0", status=1).stdout)

    def test_a_changed_argument(self):
        self.assertRegex(self.diff(self.variant("size"), status=1).stdout,
                         r"^the calls differ\n<.* 0 .*hipMalloc.*size=400.*\n>.*size=800")

    def test_other_calls_with_the_same_results(self):
        other = self.variant("halves")
        self.diff(other, status=1)
        self.diff(other, "--data", status=0)

    def test_pointers_to_other_allocations(self):
        self.assertIn("the upload differs", self.diff(self.variant("pointers"), status=1).stdout)

    def test_a_further_call(self):
        self.assertRegex(self.diff(self.variant("more"), status=1).stdout,
                         r"further call\n<.*nothing more\n>.*hipDeviceSynchronize")

    def test_another_ending(self):
        self.assertRegex(self.diff(self.variant("status", 1), status=1).stdout,
                         r"end differently\n<.*exit status 0\n>.*exit status 1")

    def test_runs_without_downloads_do_not_pass_in_silence(self):
        self.assertEqual(self.diff(self.plain, "--data", status=0).stderr, "")
        self.plain = self.variant("idle")
        self.assertIn("compared nothing", self.diff(self.plain, "--data", status=2).stderr)

    def test_host_memory_that_no_kernel_was_given_is_compared(self):
        self.plain = self.variant("pinned 1")
        self.assertEqual(self.info(self.plain)["processes"][0]["uncertain_writes"], 0)
        self.assertIn("the host_result differs", self.diff(self.variant("pinned 2"), status=1).stdout)

    def test_what_a_wait_saw_under_a_busy_gpu_does_not_pass_in_silence(self):
        self.plain = self.variant("busy 1")
        self.assertIn("while the GPU was busy", self.diff(self.variant("busy 2"), status=2).stderr)
        self.assertEqual(self.info(self.plain)["processes"][0]["uncertain_writes"], 1)

    def test_empty_archives_do_not_pass_in_silence(self):
        self.plain = self.new_path()
        harness.run([harness.command("hrr-record"), "-o", self.plain, "true"])
        self.assertIn("neither archive holds a process", self.diff(self.plain, status=2).stderr)

    def job(self, *ranks):
        archive = self.new_path()
        for rank, name in ranks:
            harness.run([*harness.softgpu(), harness.command("hrr-record"), "--append", "-o", archive,
                         *harness.program("tests/archive/variants.cpp").command(name)],
                        env={"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 2})
        return archive

    def test_processes_are_paired_by_rank(self):
        job = self.job((0, ""), (1, "size"))
        self.assertEqual(self.diff(job, status=1).stdout, "the runs have 1 and 2 processes\n")
        self.assertIn("rank 1 of 2", tool("info", job).stdout)
        self.plain = job
        self.diff(self.job((1, "size"), (0, "")), status=0)

    def test_damage_is_trouble(self):
        other = shutil.copytree(self.plain, self.new_path())
        [payloads] = other.glob("process-*/payloads")
        payloads.write_bytes(payloads.read_bytes()[:-1] + b"\xff")
        self.assertIn("does not match its hash", self.diff(other, status=2).stderr)
