"""Each of tests/cases prints under capture what it prints without, and its archive is right."""

import signal
import struct

import harness
from recorded import CaptureTest, blob


def ints(values):
    return struct.pack(f"{len(values)}i", *values)


def ramp(count, first):
    return ints(range(first, first + count))


def floats(values):
    return struct.pack(f"{len(values)}f", *values)


class Cases(CaptureTest):
    def check(self, name, inspect, *arguments, status=0, prints="ok\n", gpu=(), flags=()):
        """A case checks its own results, so what it prints without capture is `prints`."""
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                words = [sdk.library] if name == "dlopen_client" else arguments
                archive = self.record(harness.case(name, sdk, flags=flags), *words, status=status,
                                      gpu=gpu)
                self.assertRegex(self.recording.stdout, rf"\A{prints}\Z")
                if name != "host_callback":
                    self.assertNotIn("hrr", self.recording.stderr)
                inspect(self.read(archive))

    def test_every_case_has_a_test(self):
        names = {path.stem for path in harness.CASES.iterdir() if path.suffix in (".hip", ".c")}
        self.assertEqual({name for name in names if not hasattr(self, f"test_{name}")}, set())

    def test_saxpy(self):
        def inspect(process):
            self.assertEqual([call["api"] for call in process.calls], [
                "hipMalloc", "hipMemcpy", "hipMalloc", "hipMemcpy", "__hipPushCallConfiguration",
                "__hipPopCallConfiguration", "hipLaunchKernel", "hipMemcpy", "hipFree", "hipFree"])
            ((kernel, arguments),) = process.launches()
            self.assertEqual((kernel["name"], arguments),
                             ("saxpy", [floats([2]), *process.allocations(), ints([10000])]))
            self.assertEqual(process.one("hipLaunchKernel")["args"]["numBlocks"],
                             {"x": 40, "y": 1, "z": 1})
            self.assertEqual(process.data("upload"), [floats(range(10000)), floats([1] * 10000)])
            self.assertEqual(process.data("download"), [floats(range(1, 20000, 2))])
            self.assertEqual((process.complete, process.ending), (True, ("exit", 0)))

        self.check("saxpy", inspect)

    def test_per_thread_default_stream(self):
        def inspect(process):
            self.assertEqual([len(process.named(api)) for api in ("hipMemcpy_spt", "hipMemcpy")],
                             [3, 0])
            self.assertEqual(process.data("download"), [floats(range(1, 20000, 2))])

        self.check("saxpy", inspect, flags=("-fgpu-default-stream=per-thread",))

    def test_call_storm(self):
        def inspect(process):
            self.assertEqual([arguments[1:] for _, arguments in process.launches()[1:]],
                             [[ints([i]), floats([1])] for i in range(100)])

        self.check("call_storm", inspect, "launch", 100, prints=r"[0-9.]+\n")

    def test_device_global(self):
        def inspect(process):
            variable = process.note("variable")
            self.assertEqual((variable["name"], variable["size"]), ("table", 32))
            self.assertEqual((len(process.code(variable["module"])), process.notes("kernel")), (1, []))
            self.assertEqual(process.one("hipMemcpyToSymbol")["args"]["offset"], 16)
            self.assertEqual(process.data("upload"), [ints([50, 60])])
            self.assertEqual(process.data("download"), [ints([1, 2, 3, 4, 50, 60, 7, 8])])

        self.check("device_global", inspect)

    def test_dlopen_client(self):
        def inspect(process):
            sent = bytes(i * 7 % 256 for i in range(256))
            self.assertEqual([call["api"] for call in process.calls],
                             ["hipMalloc", "hipMemcpy", "hipMemcpy"])
            self.assertEqual((process.data("upload"), process.data("download")), ([sent], [sent]))

        self.check("dlopen_client", inspect)

    def test_failed_calls(self):
        def inspect(process):
            calls = process.dump("--range", "0:8")
            self.assertEqual([call["result"] for call in calls], [
                *["hipErrorOutOfMemory"] * 3, *["hipSuccess"] * 3, *["hipErrorInvalidValue"] * 3])
            self.assertEqual((calls[0]["args"]["size"], calls[7]["args"]), (1 << 50, {"deviceId": None}))
            self.assertEqual(process.summary["apis"]["hipGetDevice"], 200001)

        self.check("failed_calls", inspect)

    def test_graph_update(self):
        def inspect(process):
            self.assertEqual([blob(call["args"]["pNodeParams"]["kernelParams"][1])
                              for call in process.named("hipGraphExecKernelNodeSetParams")],
                             [ints([factor]) for factor in (2, 3, 4)])
            self.assertEqual(process.data("upload"), [ramp(64, factor) for factor in (2, 3, 4)])
            self.assertEqual(process.data("download"),
                             [ints([(i + factor) * factor for i in range(64)]) for factor in (2, 3, 4)])

        self.check("graph_update", inspect)

    def test_host_callback(self):
        def inspect(process):
            self.assertEqual(process.note("unreplayable")["api"], "hipStreamAddCallback")
            self.assertEqual(len(self.recording.stderr.splitlines()), 1)
            self.assertEqual(process.data("download"), [ramp(16, 0)])

        self.check("host_callback", inspect)

    def test_killed(self):
        def inspect(process):
            self.assertEqual(len(process.launches()), 300)
            self.assertEqual(process.data("download"), [ramp(64, first) for first in range(1, 301)])
            self.assertEqual((process.complete, process.ending), (False, ("signal", signal.SIGKILL)))

        self.check("killed", inspect, status=-signal.SIGKILL, prints="")

    def test_managed(self):
        def inspect(process):
            self.assertEqual(process.data("host_write"), [ramp(64, 0), ints(range(1, 193, 3))])
            self.assertIn("host_check", process.calls[-1]["after"])

        self.check("managed", inspect)

    def test_mapped_host(self):
        def inspect(process):
            for factor, written in zip(range(1, 5), process.data("host_write"), strict=True):
                self.assertIn(ints([factor * i for i in range(1, 63)]), written)
            self.assertEqual(process.data("download"), [ints(range(0, 640, 10))])

        self.check("mapped_host", inspect)

    def test_no_hidden_sync(self):
        def inspect(process):
            self.assertEqual(process.data("download", "hipStreamSynchronize"), [ramp(64, 40)])

        self.check("no_hidden_sync", inspect)

    def test_out_of_bounds(self):
        def inspect(process):
            self.assertEqual(process.launches()[0][1], process.allocations())
            self.assertEqual(process.data("download"), [ints([1] * 1000)])

        self.check("out_of_bounds", inspect)

    def test_training(self):
        def inspect(process):
            self.assertEqual(len(process.launches()), 6)
            self.assertEqual([len(data) for data in process.data("upload")], [8 << 20] + [64 << 10] * 3)

        self.check("training", inspect)

    def test_pitched(self):
        def inspect(process):
            rows = b"".join(bytes([ord("a") + row]) * 100 for row in range(16))
            self.assertEqual((process.data("upload"), process.data("download")), ([rows], [rows]))
            for path in process.archive.glob("*/*"):
                self.assertNotIn(b"GAP-MARKER", path.read_bytes())

        self.check("pitched", inspect)

    def test_pointer_table(self):
        def inspect(process):
            *rows, table, out = process.allocations()
            self.assertEqual(process.launches()[0][1], [table, ints([5]), out])
            self.assertEqual(process.data("upload")[-1], b"".join(rows))

        self.check("pointer_table", inspect)

    def test_struct_pointer(self):
        def inspect(process):
            source, out = (int.from_bytes(address, "little") for address in process.allocations())
            self.assertEqual(process.launches()[0][1],
                             [struct.pack("<b3Q", 7, source + 64, source + 256, out)])

        self.check("struct_pointer", inspect)

    def test_threads(self):
        def inspect(process):
            self.assertCountEqual(process.data("download"), [
                ramp(64, worker * 1000 + turn) for worker in range(4) for turn in range(25)])
            chosen = {call["thread"]: call["args"]["deviceId"] for call in process.named("hipSetDevice")}
            self.assertEqual(sorted(chosen.values()), [0, 0, 1, 1])
            for call in process.named("hipLaunchKernel"):
                self.assertEqual(call["device"], chosen[call["thread"]])

        self.check("threads", inspect, gpu=("--gpus", 2))
