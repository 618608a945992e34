"""hrr-record as a command: usage, exit statuses, signals, and the folder that it makes."""

import os
import shutil
import signal
import stat
import subprocess
import sys

import harness
from harness.commands import TIME_LIMIT
from recorded import CAPTURE, RECORD, CaptureTest, program

# Names each signal that it gets, until SIGUSR1. Of those that wait, the lowest comes first.
LISTENER = [sys.executable, "-uISc", """
from signal import *
wanted, got = {SIGINT, SIGUSR1, SIGTSTP, SIGCONT}, None
pthread_sigmask(SIG_BLOCK, wanted)
print("ready")
while got != SIGUSR1:
    got = sigwait(wanted)
    print(got.name)
"""]


class Usage(CaptureTest):
    def test_mistakes_are_named_and_create_nothing(self):
        for arguments, status, message in [
            ([], 2, "-o ARCHIVE"),
            (["-o", "a"], 2, "name the program"),
            (["-o", "a", "--frobnicate", "true"], 2, "--frobnicate"),
            (["-o", "a", "--max-size", "lots", "true"], 2, "--max-size"),
            (["-o", "a", "--max-size", "0", "true"], 2, "--max-size"),
            (["-o", "a", "--ranks", "3-1", "true"], 2, "not a list of ranks"),
            (["-o", "a", "--fill", "256", "true"], 2, "not a byte"),
            (["-o", "a", "--force", "--append", "true"], 2, "choose one"),
            (["-o", "no/such/folder", "true"], 2, "No such file"),
            (["-o", "a", "no-such-program"], 127, "no-such-program"),
            (["-o", "a", "./no-such-program"], 127, "No such file"),
            (["-o", "a", "/etc/passwd"], 126, "Permission denied"),
            (["-o", "a", "/etc"], 126, "Is a directory"),
        ]:
            with self.subTest(arguments=arguments):
                result = harness.run([RECORD, *arguments], status=status, cwd=self.folder)
                self.assertIn(message, result.stderr)
                self.assertEqual((result.stdout, os.listdir(self.folder)), ("", []))

    def test_program_that_cannot_start_gets_one_line(self):
        for name, mode, word, status, message in [
            ("script", 0o755, "./script", 127, "interpreter that it names is missing"),
            ("here", 0o755, "here", 127, "write ./here"),
            ("bin/text", 0o644, "text", 126, "bin/text: Permission denied"),
        ]:
            with self.subTest(name=name):
                path = self.folder / name
                path.parent.mkdir(exist_ok=True)
                path.write_text("#!/no/such/shell\n")
                path.chmod(mode)
                result = harness.run([RECORD, "-o", "a", word], env={"PATH": self.folder / "bin"},
                                     status=status, cwd=self.folder)
                self.assertRegex(result.stderr, rf"\A[^\n]*{message}\n\Z")

    def test_program_without_hip_is_untouched(self):
        script = 'cd /; echo "$1"; exit 5'
        result = harness.run([RECORD, "-o", "a", "sh", "-c", script, "sh", "--force"], status=5,
                             cwd=self.folder)
        self.assertEqual(result.stdout, "--force\n")
        self.assertRegex(result.stderr, r"\A[^\n]*nothing was recorded: no process called HIP.*\n\Z")

    def test_static_program_is_named_as_the_cause(self):
        source = self.folder / "static.c"
        source.write_text("int main(void) { return 0; }")
        harness.run(["cc", "-static", source, "-o", self.folder / "static"])
        result = harness.run([RECORD, "-o", "a", "./static"], cwd=self.folder)
        self.assertIn("statically linked", result.stderr)


class Folder(CaptureTest):
    def mark(self, label, *options, status=0):
        return harness.run([*harness.softgpu(), RECORD, "-o", "run.hrr", *options,
                            *program("lives").command("marks", label)],
                           status=status, cwd=self.folder)

    def test_earlier_run_is_replaced_only_when_asked(self):
        archive = self.folder / "run.hrr"
        self.mark(1)
        self.assertIn("--force", self.mark(2, status=2).stderr)
        self.mark(3, "--append")
        self.assertEqual(self.marks(archive), [[1], [3]])
        self.mark(4, "--force")
        self.assertEqual(self.marks(archive), [[4]])

    def test_other_files_and_links_are_left_alone(self):
        other = self.folder / "other"
        other.mkdir()
        (self.folder / "run.hrr").symlink_to(other)
        self.mark(1, "--force", status=2)
        self.assertEqual(os.listdir(other), [])
        (other / "thesis").write_text("mine")
        (self.folder / "run.hrr").unlink()
        other.rename(self.folder / "run.hrr")
        self.mark(1, "--force", status=2)
        self.assertEqual(os.listdir(self.folder / "run.hrr"), ["thesis"])

    def test_program_that_removes_the_archive_keeps_its_status(self):
        result = harness.run([RECORD, "-o", "a", "sh", "-c", "rm -r a; exit 5"], status=5,
                             cwd=self.folder)
        self.assertIn("cannot store how the program ended", result.stderr)

    def test_archive_is_private(self):
        self.addCleanup(os.umask, os.umask(0))
        secret = "secret-of-the-environment"
        archive = self.record(harness.case("saxpy"), env={"USER": secret, "TOKEN": secret})
        for path in [archive, *archive.rglob("*")]:
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o700 if path.is_dir() else 0o600)
            if path.is_file():
                for text in (secret, str(harness.case("saxpy").path.parent), "clang version"):
                    self.assertNotIn(text.encode(), path.read_bytes(), path)


class Signals(CaptureTest):
    def start_waiting(self, archive):
        words = [*harness.softgpu(), RECORD, "-o", archive, *program("lives").command("waits")]
        recorder = self.enterContext(subprocess.Popen(words, stdout=subprocess.PIPE))
        self.addCleanup(recorder.kill)
        recorder.stdout.readline()
        return recorder

    def test_signals_are_passed_on(self):
        for number in (signal.SIGTERM, signal.SIGUSR1):
            with self.subTest(signal=number.name):
                archive = self.new_path()
                recorder = self.start_waiting(archive)
                recorder.send_signal(number)
                self.assertEqual(recorder.wait(TIME_LIMIT), -number)
                self.assertEqual(self.read(archive).ending, ("signal", number))

    def start_listener(self, *launcher, **options):
        recorder = self.enterContext(subprocess.Popen(
            [*launcher, RECORD, "-o", self.new_path(), *LISTENER], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options))
        self.addCleanup(recorder.kill)
        self.assertEqual(recorder.stdout.readline(), "ready\n")
        return recorder

    def check_last_signal(self, recorder):
        recorder.send_signal(signal.SIGUSR1)
        self.assertEqual((recorder.stdout.read(), recorder.wait(TIME_LIMIT)), ("SIGUSR1\n", 0))

    def test_ctrl_c_arrives_once(self):
        keyboard, terminal = (self.enterContext(open(end, "r+b", 0)) for end in os.openpty())
        recorder = self.start_listener("setsid", "--ctty", stdin=terminal)
        # Stopped, it cannot pass on a copy so early that the two would merge.
        recorder.send_signal(signal.SIGSTOP)
        os.waitpid(recorder.pid, os.WUNTRACED)
        keyboard.write(b"\x03")
        self.assertEqual(recorder.stdout.readline(), "SIGINT\n")
        recorder.send_signal(signal.SIGCONT)
        self.assertEqual(recorder.stdout.readline(), "SIGCONT\n")
        self.check_last_signal(recorder)

    def test_recorder_stops_and_continues_with_the_program(self):
        recorder = self.start_listener(process_group=0)
        recorder.send_signal(signal.SIGTSTP)
        self.assertEqual(os.WSTOPSIG(os.waitpid(recorder.pid, os.WUNTRACED)[1]), signal.SIGTSTP)
        self.assertEqual(recorder.stdout.readline(), "SIGTSTP\n")
        recorder.send_signal(signal.SIGCONT)
        self.assertEqual(recorder.stdout.readline(), "SIGCONT\n")
        self.check_last_signal(recorder)

    def test_program_does_not_outlive_a_killed_recorder(self):
        archive = self.new_path()
        recorder = self.start_waiting(archive)
        recorder.kill()
        # The pipe ends only once the program has gone too.
        self.assertEqual(recorder.communicate(timeout=TIME_LIMIT)[0], b"")
        self.assertEqual(self.marks(archive), [[1]])

    def test_handlers_and_mask_are_as_without_capture(self):
        lives = program("lives")
        self.record(lives, "shows_handlers")
        self.assertEqual(self.recording.stdout, self.execute(lives, "shows_handlers").stdout)


class Preloading(CaptureTest):
    def preloaded(self, script, **variables):
        return harness.run([*harness.softgpu(), "bash", "-c", script, program("lives").path],
                           env={"LD_PRELOAD": CAPTURE, "HIP_HRR_CAPTURE_OUTPUT": "run.hrr"} | variables,
                           cwd=self.folder)

    def test_children_join_one_archive_and_never_see_amds_variable(self):
        result = self.preloaded('cd /; "$0" marks 1; "$0" marks 2; env')
        self.assertNotIn("HIP_HRR_CAPTURE_OUTPUT", result.stdout)
        self.assertEqual(self.marks(self.folder / "run.hrr"), [[1], [2]])

    def test_variables_take_what_the_options_take(self):
        self.preloaded('"$0" marks 1', HRR_FILL="0xcd", HRR_MAX_SIZE="1G", HRR_RANKS="0,2")
        self.assertEqual(self.read(self.folder / "run.hrr").note("process")["fill"], 0xcd)

    def test_bad_variable_is_named_and_the_program_runs(self):
        for name, value, message in [
            ("HRR_FILL", "256", "not a byte"),
            ("HRR_MAX_SIZE", "0", "nothing fits"),
            ("HRR_RANKS", "0,", "not a list of ranks"),
            ("HRR_RANKS", "0," * 600 + "0", "too long"),
            ("HRR_RECORDING", "run.hrr", "only hrr may set it"),
            ("HIP_HRR_CAPTURE_OUTPUT", "a/" * 3000, "too long"),
        ]:
            with self.subTest(name=name, message=message):
                result = self.preloaded('"$0" marks 1', **{name: value})
                self.assertRegex(result.stderr, f"nothing is recorded, because of {name}: .*{message}")
                self.assertEqual((result.stdout, os.listdir(self.folder)), ("ok\n", []))

    def test_second_run_is_refused_but_runs(self):
        self.preloaded('"$0" marks 1')
        result = self.preloaded('"$0" marks 2')
        self.assertEqual(result.stdout, "ok\n")
        self.assertIn("already holds a recording", result.stderr)
        self.assertEqual(self.marks(self.folder / "run.hrr"), [[1]])

    def test_program_without_hip_leaves_nothing(self):
        self.assertEqual(self.preloaded("ls").stderr, "")
        self.assertEqual(os.listdir(self.folder), [])

    def test_privileged_process_records_nothing(self):
        groups = [65534] if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
        if not groups or os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("cannot make a setgid program here")
        # The loader ignores LD_PRELOAD in such a process, so this one links the library.
        linked = harness.program("tests/runtime/programs/routes.c",
                                 link_flags=[f"-Wl,--no-as-needed,-rpath,{CAPTURE.parent}", CAPTURE])
        copy = shutil.copy(linked.path, self.folder / "routes")
        os.chown(copy, -1, min(groups))
        for mode, records in ((0o2755, False), (0o755, True)):
            os.chmod(copy, mode)
            harness.run([copy, "each", linked.sdk.library], cwd=self.folder,
                        env={"HIP_HRR_CAPTURE_OUTPUT": "run.hrr"})
            self.assertEqual((self.folder / "run.hrr").exists(), records)
