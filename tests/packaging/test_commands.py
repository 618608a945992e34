"""Every command as a newcomer meets it: with wrong and missing arguments, and in bad places."""

import contextlib
import os
import pty
import shlex
import shutil
import subprocess

import harness

COMMANDS = ["hrr-archive", "hrr-record", "hrr-replay", "hrr-softgpu", "hrrgen"]
NOBODY = 65534

# A command line, its exit status, and what its message must say.
MISTAKES = [
    ("hrr-record ./saxpy", 2, "name the archive.*-o ARCHIVE"),
    ("hrr-record -o", 2, "'-o' needs a value.*--help"),
    ("hrr-record -o new", 2, "name the program.*--help"),
    ("hrr-record -o new ./absent", 127, "cannot run ./absent: No such file"),
    ("hrr-record -o new ./text", 126, "cannot run ./text: Permission denied"),
    ("hrr-record -o new true", 0, "nothing was recorded: no process called HIP"),
    ("hrr-record -o run.hrr ./saxpy", 2, "already holds a recording.*--force"),
    ("hrr-record -o text ./saxpy", 2, "text exists and is not a folder; choose another"),
    ("hrr-record -o absent/new ./saxpy", 2, "absent/new: No such file"),
    ("hrr-record -o new --max-size lots ./saxpy", 2, "--max-size: 'lots'.*such as"),
    ("hrr-record -o new --ranks a ./saxpy", 2, "--ranks: 'a'.*such as"),
    ("hrr-record -o new --fill 300 ./saxpy", 2, "--fill: '300'.*such as"),
    ("hrr-record -o new --force --append ./saxpy", 2, "choose one of"),
    ("hrr-softgpu hrr-record -o new --max-size 1K ./saxpy", 0, "carries on.*size limit"),
    ("hrr-replay", 2, "name the archive.*--help"),
    ("hrr-replay run.hrr run.hrr", 2, "give one archive"),
    ("hrr-replay absent", 2, "absent: No such file"),
    ("hrr-replay folder", 2, "not an hrr archive.*hrr-record -o"),
    ("hrr-replay text", 2, "not an hrr archive.*hrr-record"),
    ("hrr-replay nothing", 2, "nothing is empty"),
    ("hrr-replay empty.hrr", 2, "holds no process: record a program"),
    ("hrr-replay --softgpu --runtime absent.so run.hrr", 2, "cannot load the runtime: absent.so"),
    ("hrr-replay --softgpu --runtime libm.so.6 run.hrr", 2, "not a HIP runtime.*name a libamdhip64"),
    ("hrr-replay --softgpu --loader absent run.hrr", 2, "cannot run absent"),
    ("hrr-replay --events run.hrr", 2, "only goes with --info"),
    ("hrr-replay --isolate 6 run.hrr", 2, "needs -o"),
    ("hrr-replay --softgpu --isolate 0 -o new run.hrr", 2, "hipMalloc.*--trace-kernels"),
    ("hrr-replay --replace-kernel saxpy run.hrr", 2, "NAME=FILE"),
    ("hrr-replay --softgpu --replace-kernel saxpy=text run.hrr", 2, "neither an ELF"),
    ("hrr-replay --tolerance x run.hrr", 2, "--tolerance: 'x'.*such as"),
    ("hrr-replay --process 1 run.hrr", 2, "process 1; hrr-archive info"),
    ("hrr-softgpu", 2, "no program.*--help"),
    ("hrr-softgpu absent", 127, "cannot run absent"),
    ("hrr-softgpu --gpus 0 true", 2, "--gpus: '0'.*from 1 to 64"),
    ("hrr-softgpu --arch gfx803 true", 2, "'gfx803'.*gfx90a, .*gfx1201"),
    ("hrr-softgpu --memory 1 true", 2, "--memory: '1'"),
    ("hrrgen --root folder", 2, "folder/manifest.*--root"),
    ("hrrgen stray", 2, "'stray'.*--help"),
    ("hrr-archive", 2, "name a command.*--help"),
    ("hrr-archive run.hrr", 2, "no command 'run.hrr'.*--help"),
    ("hrr-archive info", 2, "info takes one archive"),
    ("hrr-archive info absent", 2, "absent: No such file"),
    ("hrr-archive info /dev/null", 2, "neither a folder nor a file"),
    ("hrr-archive info --nodes run.hrr", 2, "info does not take --nodes"),
    ("hrr-archive info --process 1 run.hrr", 2, "no process 1; hrr-archive info"),
    ("hrr-archive dump empty.hrr", 0, "no such calls; hrr-archive info"),
    ("hrr-archive dump --kernel absent run.hrr", 0, "no such calls; hrr-archive info"),
    ("hrr-archive dump --range x run.hrr", 2, "--range: 'x'"),
    ("hrr-archive dump --range 5:2 run.hrr", 2, "ends before it begins"),
    ("hrr-archive dump --payloads run.hrr", 2, "needs --json"),
    ("hrr-archive diff run.hrr", 2, "diff takes two archives"),
    ("hrr-archive diff run.hrr text", 2, "text is not an hrr archive"),
    ("hrr-archive diff --tolerance f32:1:1 run.hrr run.hrr", 2, "needs --data"),
    ("hrr-archive timeline run.hrr -o text", 2, "not a trace; choose another name"),
    ("hrr-archive timeline run.hrr -o /dev/full", 2, "/dev/full: No space left"),
    ("hrr-archive extract run.hrr", 2, "-o FOLDER"),
    ("hrr-archive extract run.hrr -o text", 2, "text: Not a directory"),
    ("hrr-archive pack run.hrr -o text", 2, "text already exists; remove it"),
    ("hrr-archive pack run.hrr -o absent/new", 2, "absent/new: No such file"),
    ("hrr-archive repair folder", 2, "no hrr archive in folder"),
]

PRINTERS = ["hrr-archive info run.hrr", "hrr-archive dump run.hrr", "hrr-archive timeline run.hrr",
            "hrr-replay --softgpu run.hrr", *(f"{name} --help" for name in COMMANDS)]


class Newcomer(harness.Test):
    def setUp(self):
        self.environment = {"PATH": f"{harness.BUILD / 'bin'}:{os.environ['PATH']}"}
        shutil.copy(harness.case("saxpy").path, self.folder)
        (self.folder / "text").write_text("some text\n")
        (self.folder / "nothing").touch()
        (self.folder / "folder").mkdir()
        self.shell("hrr-softgpu hrr-record -o run.hrr ./saxpy && hrr-record -o empty.hrr true")

    def shell(self, line, status=0, before=()):
        return harness.run([*before, "bash", "-c", line], env=self.environment, cwd=self.folder,
                           status=status)

    def test_help_and_version(self):
        for name in COMMANDS:
            with self.subTest(name):
                result = self.shell(f"{name} --help")
                self.assertRegex(result.stdout, rf"^Usage: {name} [\s\S]*\nExample:\n  .*{name}")
                self.assertLessEqual(max(map(len, result.stdout.splitlines())), 100)
                self.assertLessEqual(len(result.stdout.splitlines()), 70)
                self.assertEqual(result.stderr, "")
                self.assertRegex(self.shell(f"{name} --version").stdout, rf"^{name} \d+\.\d+\.\d+\n$")
                result = self.shell(f"{name} --nonsense", status=2)
                self.assertRegex(result.stderr, f"'--nonsense'.*{name} --help")
                self.assertEqual(result.stdout, "")

    def test_each_mistake_is_explained_and_harms_nothing(self):
        files = {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}
        for line, status, message in MISTAKES:
            with self.subTest(line):
                shutil.rmtree(self.folder / "new", ignore_errors=True)
                result = self.shell(line, status)
                self.assertRegex(result.stderr, message)
                self.assertLessEqual(len(result.stderr.splitlines()), 2)
                if status != 0:
                    self.assertEqual(result.stdout, "")
        self.assertEqual({file: file.read_bytes() for file in files}, files)

    def test_an_unwritable_folder(self):
        tools = self.folder / "tools"
        harness.run(["cmake", "--install", harness.BUILD, "--prefix", tools])
        self.environment["PATH"] = f"{tools}/bin:/usr/bin:/bin"
        self.shell("chmod -R a+rX . && chmod a-w folder")
        user = ["setpriv", f"--reuid={NOBODY}"] * (os.geteuid() == 0)
        for line in ("hrr-record -o folder/new ./saxpy", "hrr-archive pack run.hrr -o folder/new",
                     "hrr-archive extract run.hrr -o folder/new",
                     "hrr-archive timeline run.hrr -o folder/new"):
            with self.subTest(line):
                self.assertIn("folder/new: Permission denied", self.shell(line, 2, user).stderr)

    def test_a_full_disk(self):
        private = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
        small_disk = "mount -t tmpfs -o size=64k none folder && "
        if self.shell(small_disk + "true", None, private).status != 0:
            self.skipTest("needs a mount namespace, for a small disk of its own")
        result = self.shell(small_disk + "hrr-softgpu hrr-record -o folder/new ./saxpy && "
                            "hrr-archive info --verify folder/new", 0, private)
        self.assertRegex(result.stderr, r"^[^\n]*the program carries on: the disk is nearly full.*\n$")
        self.assertRegex(result.stdout, r"^ok\n[\s\S]*incomplete +the disk is nearly full")
        for name in ("pack", "extract", "timeline"):
            with self.subTest(name):
                result = self.shell(f"{small_disk} head -c 64k /dev/zero >folder/filler && "
                                    f"hrr-archive {name} run.hrr -o folder/new", 2, private)
                self.assertRegex(result.stderr, "folder/new.*: No space left")

    def test_a_full_or_closed_output(self):
        for line in PRINTERS:
            with self.subTest(line):
                self.assertIn("No space left", self.shell(f"{line} >/dev/full", 2).stderr)
                for trap in ("", "trap '' PIPE;"):
                    reader, writer = os.pipe()
                    os.close(reader)
                    result = subprocess.run(["bash", "-c", f"{trap} exec {line}"], stdout=writer,
                                            stderr=subprocess.PIPE, cwd=self.folder, check=False,
                                            env=os.environ | self.environment)
                    os.close(writer)
                    self.assertEqual(result.stderr, b"")
                    self.assertIn(result.returncode, [0] if trap else [0, -13])

    def on_terminal(self, line, **variables):
        controller, terminal = pty.openpty()
        environment = os.environ | self.environment | {"TERM": "xterm", "NO_COLOR": ""} | variables
        subprocess.run(shlex.split(line), stdout=terminal, stderr=terminal, cwd=self.folder,
                       env=environment, check=True)
        os.close(terminal)
        text = b""
        with contextlib.suppress(OSError):  # a terminal ends with EIO
            while piece := os.read(controller, 65536):
                text += piece
        os.close(controller)
        return text

    def test_colour_appears_only_on_a_terminal(self):
        line, colour = "hrr-replay --softgpu run.hrr", rb"\x1b\[[\d;]+m"
        self.assertRegex(self.on_terminal(line), colour)
        self.assertNotRegex(self.on_terminal(line, NO_COLOR="1"), colour)
        piped = self.shell(f"TERM=xterm {line}")
        self.assertNotRegex(piped.stdout + piped.stderr, "[\x1b\r]")
