"""Every route to HIP is caught, or else reported."""

import shutil
import struct
import sys

import harness
from recorded import PROGRAMS, RECORD, CaptureTest, program


def plugin(sdk=None):
    return harness.shared_library(PROGRAMS / "plugin.c", sdk, link_flags=["-Wl,-rpath,$ORIGIN"])


class Caught(CaptureTest):
    def check(self, sdk, arguments, count):
        routes = program("routes", sdk)
        process = self.read(self.record(routes, *arguments))
        self.assertEqual(self.recording.stdout, "hipErrorOutOfMemory\n" * count)
        self.assertEqual(self.recording.stderr, "")
        self.assertEqual([call["api"] for call in process.calls], ["hipGetErrorName"] * count)

    def test_each_route(self):
        for sdk in self.each_sdk():
            for arguments, count in [
                (["probe", sdk.library], 3),
                (["versioned", sdk.library], 1),
                (["each", sdk.library, sdk.library], 2),
                (["plugin", plugin(sdk)], 1),
                (["plugin", plugin(sdk), "by_next"], 1),
                (["plugin", plugin(sdk), "by_own_scope"], 1),
                (["deep_other", "libm.so.6", plugin(sdk)], 1),
            ]:
                with self.subTest(sdk=sdk.name, arguments=arguments):
                    self.check(sdk, arguments, count)

    def test_dlopen_keeps_its_callers_run_path(self):
        copy = shutil.copy(plugin(), self.folder)
        shutil.copy(plugin(), self.folder / "libneighbour.so")
        self.check(None, ["plugin", copy, "by_origin"], 1)

    def test_function_that_no_runtime_has(self):
        for flags, answer in ((["-DOWN_VERSION"], "its own\n"), ([], "not supported\n")):
            library = harness.shared_library(PROGRAMS / "own_version.c", flags=flags)
            self.record(program("routes"), "plugin", library)
            self.assertEqual(self.recording.stdout, answer)

    def test_program_with_address_sanitizer(self):
        sanitize = ["-fsanitize=address"]
        routes = harness.program(PROGRAMS / "routes.c", flags=sanitize, link_flags=sanitize)
        # Its fixed layout fails under the wider randomisation of newer kernels.
        harness.run(["setarch", "-R", RECORD, "-o", "run.hrr", *routes.command("plugin", plugin())],
                    env={"ASAN_OPTIONS": "detect_leaks=0"}, cwd=self.folder)
        self.assertEqual(self.read(self.folder / "run.hrr").summary["apis"], {"hipGetErrorName": 1})

    def test_every_export_is_known(self):
        sdks = self.each_sdk()
        for sdk in [*sdks, harness.sdk("6.3.3")] if len(sdks) > 1 else sdks:
            with self.subTest(sdk=sdk.name):
                self.record(program("routes", sdk), "count", sdk.library, env={"HRR_LOG": "debug"})
                self.assertIn("with the layouts of", self.recording.stderr)
                self.assertNotIn("does not know", self.recording.stderr)

    def test_real_library_that_python_loads_privately(self):
        script = ("import ctypes; library = ctypes.CDLL('librocrand.so.1');"
                  "print(library.rocrand_create_generator(ctypes.byref(ctypes.c_void_p()), 401))")
        result = harness.run([*harness.softgpu(), RECORD, "-o", "run.hrr", sys.executable, "-c",
                              script], cwd=self.folder)
        self.assertEqual((result.stdout, result.stderr), ("0\n", ""))
        process = self.read(self.folder / "run.hrr")
        self.assertEqual((len(process.allocations()), process.notes("module")), (1, []))

    def test_get_proc_address(self):
        for sdk in self.each_sdk(since=(6, 2)):
            with self.subTest(sdk=sdk.name):
                lookup, call = self.read(self.record(program("arguments", sdk), "entry_point")).calls
                self.assertEqual(lookup["args"]["symbol"], "hipGetDeviceProperties")
                self.assertEqual(call["api"], "hipGetDevicePropertiesR0600")
                self.assertRegex(call["args"]["prop"]["gcnArchName"], "^gfx90a")

    def test_python_with_ctypes_and_hiprtc(self):
        archive = self.new_path()
        result = harness.run([*harness.softgpu(), RECORD, "-o", archive, sys.executable,
                              harness.ROOT / "examples/jit.py"])
        self.assertEqual((result.stdout, result.stderr), ("ok\n", ""))
        process = self.read(archive)
        self.assertEqual(process.launches()[0][1][1:], [struct.pack("f", 3), struct.pack("i", 1000)])
        replay = self.replay(archive)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((replay["launches"], replay["checks"]["bytes"]), (1, 4000))


class Reported(CaptureTest):
    def check(self, arguments, kind, text, blind=True, env=None):
        archive = self.record(program("routes"), *arguments, env=env)
        (caveat,) = self.read(archive).notes("caveat")
        self.assertEqual((caveat["kind"], caveat["blind"]), (kind, blind))
        self.assertIn(text, caveat["text"])
        self.assertEqual(self.recording.stderr.count(caveat["text"]), 1)
        return archive

    def altered_runtime(self, old=b"", new=b""):
        path = self.folder / "runtime.so"
        original = harness.installed_sdk().library.read_bytes()
        self.assertIn(old, original)
        path.write_bytes(original.replace(old, new))
        return path

    def test_deep_binding(self):
        archive = self.check(["deep", plugin()], "deep_bind", "libplugin.so")
        self.assert_verdict(self.replay(archive), "inconclusive")

    def test_deep_binding_by_a_thread_that_then_ends(self):
        self.check(["deep_on_thread", plugin()], "deep_bind", "libplugin.so")

    def test_forked_child_is_marked_too(self):
        parent, child = self.read_all(self.record(program("routes"), "deep_then_fork", plugin()))
        self.assertEqual([(process.note("caveat")["kind"], process.note("caveat")["blind"])
                          for process in (parent, child)], [("deep_bind", True), ("inherited", True)])

    def test_other_namespace(self):
        self.check(["namespace", plugin()], "namespace", "dlmopen")

    def test_second_copy(self):
        for mode in ("each", "count_then_load"):
            self.check([mode, harness.installed_sdk().library, self.altered_runtime()],
                       "second_runtime", "second copy")

    def test_function_newer_than_the_manifest(self):
        # The new name has the old one's hash, so the loader still finds it.
        old, new = b"hipProfilerStop\0", b"hipProfilerStpO\0"
        runtime = self.altered_runtime(old, new)
        for mode in ("count", "global"):
            self.check([mode, runtime, "hipProfilerStpO"], "unknown_function", "hipProfilerStpO")

        importer = self.folder / "importer.so"
        importer.write_bytes(plugin().read_bytes().replace(old, new))
        self.check(["count", runtime], "unknown_function", "hipProfilerStpO",
                   env={"LD_PRELOAD": f"{runtime}:{importer}"})

        unused = self.record(program("routes"), "count", runtime)
        self.assertEqual(self.read(unused).notes("caveat"), [])

    def test_runtime_newer_than_the_layouts(self):
        archive = self.record(program("routes"), "count", harness.installed_sdk().library)
        version = struct.pack("i", self.read(archive).note("runtime")["version"])
        self.check(["count", self.altered_runtime(version, struct.pack("i", 990100000))],
                   "newer_runtime", "HIP 99.1", blind=False)

    def test_transport_below_hip(self):
        self.check(["plugin", shutil.copy(plugin(), self.folder / "libuct_rocm.so.0")],
                   "transport", "UCX", blind=False)
