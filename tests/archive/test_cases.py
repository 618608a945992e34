"""Every command of hrr-archive, on the archive of every case, as a folder and packed."""

import collections
import json
import signal

import harness
from archive.tool import tool

ARGUMENTS = {"call_storm": ("launch", 50, 2), "dlopen_client": (harness.installed_sdk().library,)}
# These write host memory while the GPU is busy, so what is recorded of it depends on timing.
RACY = {"mapped_host", "no_hidden_sync"}


class Cases(harness.Test):
    def same_for_both(self, folder, packed, *words):
        """Texts are compared, since parsing 200,000 calls takes far longer than printing them."""
        result = tool(*words, folder)
        self.assertTrue(tool(*words, packed).stdout == result.stdout, f"{words} differs for the pack")
        return result

    def check_timeline(self, events, calls):
        slices = [event for event in events if event["ph"] in "XB"]
        self.assertEqual([(event["name"].split()[0], event["tid"] - 1) for event in slices],
                         [(call["api"], call["thread"]) for call in calls])
        self.assertEqual({event["tid"] for event in events if event["name"] == "thread_name"},
                         {call["thread"] + 1 for call in calls})

    def check_extract(self, archive, calls):
        folder = self.new_path(".files")
        listed = [line.split("\t") for line in tool("extract", archive, "-o", folder).stdout.splitlines()]
        files = {path.read_bytes() for path in folder.glob("*/*.bin")}
        boxes = [box for call in calls for side in ("before", "after")
                 for boxes in call[side].values() for box in boxes
                 if isinstance(box, dict) and "data" in box]
        self.assertLessEqual({bytes.fromhex(box["data"]["hex"]) for box in boxes}, files)
        for name, size, _ in listed:
            self.assertEqual((folder / name).stat().st_size, int(size))
        for code in folder.glob("*/*.co"):
            self.assertEqual(code.read_bytes()[:4], b"\x7fELF")

    def check(self, name):
        program, arguments = harness.case(name), ARGUMENTS.get(name, ())
        folder, packed = self.record(program, *arguments, status=None), self.new_path(".pack")
        tool("pack", folder, "-o", packed)
        calls = self.same_for_both(folder, packed, "dump", "--json", "--payloads").json_lines()
        [process] = self.info(folder)["processes"]
        self.assertEqual([call["index"] for call in calls], list(range(process["calls"])))
        self.assertEqual(collections.Counter(call["api"] for call in calls), process["apis"])
        self.assertEqual(self.same_for_both(folder, packed, "dump").stdout.count("\n"), len(calls))
        self.check_timeline(self.same_for_both(folder, packed, "timeline").json()["traceEvents"], calls)
        for archive in (folder, packed):
            self.assertIn("\nshould replay: ", tool("info", "--verify", archive).stdout)
            self.check_extract(archive, calls)
        tool("repair", folder)
        again = [] if name in RACY else [self.record(program, *arguments, status=None)]
        for other in (folder, *again):
            diff = tool("diff", packed, other, status=None)
            # Whether capture meets a kernel's writes before the wait is a matter of timing.
            self.assertTrue(diff.status == 0 or "while the GPU was busy" in diff.stderr, diff)

    def test_every_case(self):
        names = {path.stem for path in harness.CASES.iterdir() if path.suffix in (".hip", ".c")}
        for name in sorted(names):
            with self.subTest(name):
                self.check(name)

    def test_threads_that_reuse_addresses_compare_equal(self):
        first, *others = (self.record(harness.case("threads")) for _ in range(6))
        for other in others:
            self.assertEqual(tool("diff", first, other).stdout, "")

    def test_a_killed_run(self):
        archive, packed = self.record(harness.case("killed"), status=None), self.new_path(".pack")
        tool("pack", archive, "-o", packed)
        [process] = self.info(packed)["processes"]
        self.assertEqual((process["complete"], process["ending"], process["launches"]),
                         (False, {"signal": signal.SIGKILL}, 300))
        self.assertEqual(process["kernels"][0]["name"], "increment")
        self.assertEqual(self.replay(packed)["checks"]["passed"], 300)

    def test_saxpy_in_full(self):
        archive = self.record(harness.case("saxpy"))
        self.assertRegex(tool("dump", "--kernel", "sax*", archive).stdout,
                         r"^\d+ \[t0\] hipLaunchKernel\(function_address=saxpy, numBlocks=\{x=40, y=1, "
                         r"z=1\}, .* args=\[0x40000000, device1\+0, device2\+0, 10000\], .* = hipSuccess\n$")
        [download] = self.dump(archive, "--function", "hipMemc*", "--range", "4:")
        self.assertEqual(download["args"]["kind"], "hipMemcpyDeviceToHost")
        self.assertEqual([(place["allocation"], place["offset"]) for place in download["pointers"]],
                         [("device2", 0)])
        self.assertEqual([call["index"] for call in self.dump(archive, "--range", "2:3")], [2, 3])
        self.assertEqual(self.dump(archive, "--range", "0:1", "--range", "4:")[0]["index"], 4)
        self.assertEqual(self.dump(archive, "--thread", 1), [])
        self.assertRegex(tool("dump", "--times", "--range", 0, archive).stdout,
                         r"^0 \[t0\] \d+\.\d{6} hipMalloc.* <\d+\.\d{9}>\n$")
        text = tool("info", archive).stdout
        for words in ("cleanly, with exit status 0", "gfx90a", "1  saxpy", "should replay: yes\n"):
            self.assertIn(words, text)
        trace = self.new_path(".json")
        tool("timeline", archive, "-o", trace)
        tool("timeline", archive, "-o", trace, "--range", "2:")
        self.assertEqual(tool("timeline", archive, "-o", "-", "--range", "2:").stdout, trace.read_text())
        for command in ("pack", "extract"):
            self.assertIn("cannot write to standard output",
                          tool(command, archive, "-o", "-", status=2).stderr)
        self.assertIn("hipLaunchKernel saxpy",
                      [event["name"] for event in json.loads(trace.read_text())["traceEvents"]])
        self.assertIn("hipMalloc(", harness.run(
            [harness.command("hrr-replay"), "--info", "--events", archive]).stdout)
