"""The archive survives the program, and the program survives the archive."""

import itertools
import random
import signal
import struct

import harness
from recorded import PROGRAMS, RECORD, CaptureTest, kernels, program

KILLS = 200
THREADS = 3


class Deaths(CaptureTest):
    def test_ending_is_stored_and_mirrored(self):
        endings = [("_exit", 7, ("exit", 7)), ("abort", -signal.SIGABRT, ("signal", signal.SIGABRT))]
        endings += [(int(number), -number, ("signal", number))
                    for number in (signal.SIGKILL, signal.SIGSEGV, signal.SIGINT)]
        for how, status, ending in endings:
            with self.subTest(how=how):
                process = self.read(self.record(program("lives"), "dies", how, status=status))
                self.assertEqual((process.marks(), process.ending), ([1], ending))

    def test_call_in_flight_is_marked(self):
        archive = self.record(program("lives"), "dies_in_call", status=-signal.SIGSEGV)
        self.assertEqual([(call["api"], call["returned"]) for call in self.read(archive).calls],
                         [("hipMalloc", True), ("hipMemGetInfo", False)])

    def test_jump_out_of_a_call_is_reported(self):
        process = self.read(self.record(program("lives"), "jumps_out_of_call"))
        self.assertEqual([call["returned"] for call in process.calls], [False, True])
        self.assertEqual(process.note("caveat")["kind"], "abandoned_call")

    def test_no_finished_call_is_lost_to_a_kill(self):
        moments = random.Random(5)
        counts = self.folder / "counts"
        for _ in range(KILLS):
            calls = max(0, moments.randrange(-100, 500))
            # With no calls first, the kill may come while the other threads open their files.
            delay = moments.randrange(1, 50_000 if calls else 500_000)
            archive = self.record(program("lives"), "killed_by_timer", counts, THREADS, calls, delay,
                                  status=-signal.SIGKILL)
            with self.subTest(calls=calls, nanoseconds=delay):
                finished = struct.unpack_from(f"{THREADS}Q", counts.read_bytes())
                self.assertGreaterEqual(finished[0], calls)
                self.check_threads(self.dump(archive), finished)

    def check_threads(self, calls, finished):
        threads = {}
        for call in calls:
            threads.setdefault(call["thread"], []).append(call)
        # A worker's first call says which it is.
        workers = {own[0]["args"]["deviceId"]: own[1:] for own in threads.values()
                   if own[0]["api"] == "hipDeviceGetAttribute"}
        for worker, count in enumerate(finished):
            own = workers.get(worker, [])
            self.assertIn(len(own) - count, (0, 1))
            self.assertTrue(all(call["returned"] for call in own[:count]))
            self.assertEqual([call["args"]["ordinal"] for call in own[0::3]],
                             list(range(0, len(own), 3)))
            self.assertEqual([call["args"]["deviceId"] for call in own[1::3]],
                             list(range(1, len(own), 3)))


class Failures(CaptureTest):
    def check_stopped(self, archive, result, reason):
        self.assertEqual(result.stdout, "ok\n")
        self.assertRegex(result.stderr, rf"\A[^\n]*recording stopped.*{reason}.*\n\Z")
        process = self.read(archive)
        self.assertFalse(process.complete)
        self.assertRegex(process.stop_reason, reason)
        self.assertTrue(process.named("hipMemcpy"))

    def test_max_size(self):
        archive = self.record(program("lives"), "uploads", 40, options=("--max-size", "4M"))
        self.check_stopped(archive, self.recording, "limit")
        self.assertLessEqual(sum(path.stat().st_size for path in archive.rglob("*")), 4 << 20)

    def test_limit_on_file_size(self):
        archive = self.new_path()
        result = harness.run([*harness.softgpu(), RECORD, "-o", archive, "prlimit",
                              f"--fsize={4 << 20}", *program("lives").command("uploads", 40)])
        self.check_stopped(archive, result, "ulimit")

    def test_disk_nearly_full(self):
        private_mounts = ["unshare", "--map-root-user", "--mount"]
        mount = "mount -t tmpfs -o size=4M none small"
        (self.folder / "small").mkdir()
        if harness.run([*private_mounts, *mount.split()], status=None, cwd=self.folder).status:
            self.skipTest("cannot mount a small disk in a private namespace here")
        result = harness.run(
            [*private_mounts, "sh", "-ec", f'{mount}; "$@"; cp -r small/run.hrr .', "sh",
             *harness.softgpu(), RECORD, "-o", "small/run.hrr",
             *program("lives").command("uploads", 40)], cwd=self.folder)
        self.check_stopped(self.folder / "run.hrr", result, "nearly full")

    def test_each_write_and_allocation_fails_in_turn(self):
        failing = harness.shared_library(PROGRAMS / "failing.c")
        modules = program("modules")
        words = ("briefly", kernels())
        whole = self.read(self.record(modules, *words)).outline()
        kinds = set()
        for turn in itertools.count(1):
            archive = self.record(modules, *words, env={"LD_PRELOAD": failing, "FAIL_AT": turn})
            if not self.recording.stderr.startswith("failing "):
                break
            failure, *lines = self.recording.stderr.splitlines()
            kinds.add(failure.split()[1])
            with self.subTest(turn=turn, failure=failure):
                self.assertEqual(self.recording.stdout, "ok\n")
                self.check_whole_or_marked(archive, lines, whole)
        self.assertEqual(self.recording.stderr, "")
        self.assertLessEqual({"malloc", "calloc", "realloc", "mmap", "fallocate", "pwrite"}, kinds)

    def check_whole_or_marked(self, archive, lines, whole):
        if not lines:
            process = self.read(archive)
            self.assertEqual((process.complete, process.outline()), (True, whole))
        elif "is not recorded" in lines[0]:
            self.assertRegex(lines[1], "nothing was recorded")
        else:
            (line,) = lines
            process = self.read(archive)
            self.assertFalse(process.complete)
            self.assertTrue(line.endswith(process.stop_reason), line)
