"""--trim, --isolate and --reduce."""

import signal
import subprocess

import harness
from cutting import AS_ON_HARDWARE, SOURCE, CutTest, size_of


class State(CutTest):
    def test_each_kind_is_trimmed_and_isolated(self):
        for sdk, mode in self.kinds_of_state():
            with self.subTest(sdk=sdk.name, mode=mode):
                archive = self.record(harness.program(SOURCE, sdk), mode)
                launches = self.launches(archive)
                self.cut(archive, "--trim", f"{launches[len(launches) // 2]}:", sdk=sdk)
                self.assertIn("own replay ends 'reproduced'", str(self.cutting["notes"]))
                self.cut(archive, "--isolate", "last", sdk=sdk)
                self.assertIn("own replay ends 'reproduced'", str(self.cutting["notes"]))

    def test_a_capture_that_goes_on_after_a_failed_end_is_trimmed_whole(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(harness.program(SOURCE, sdk), "retried")
                small = self.cut(archive, "--trim", f"{self.launches(archive)[-2]}:", sdk=sdk)
                self.assertIn("own replay ends 'reproduced'", str(self.cutting["notes"]))
                apis = [call["api"] for call in self.dump(small)]
                self.assertEqual(apis.count("hipLaunchKernel"), 2)

    def test_a_checkpoint_holds_only_the_last_update_of_a_graph(self):
        archive = self.record(harness.program(SOURCE), "graphs", 20)
        calls = self.dump(archive)
        last = [call["index"] for call in calls if call["api"] == "hipGraphLaunch"][-1]
        small = self.cut(archive, "--trim", f"{last}:{last + 2}")
        apis = [call["api"] for call in self.dump(small)]
        self.assertEqual((apis.count("hipGraphExecUpdate"), apis.count("hipGraphLaunch")), (1, 1))
        self.assertEqual(apis[-3:], [call["api"] for call in calls[last:last + 3]])

    def test_one_rank_alone(self):
        archive = self.record(harness.program(SOURCE), "ranks")
        pid = self.info(archive)["processes"][0]["pid"]
        replay = self.replay(self.cut(archive, "--process", pid, "--trim", "0:"))
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((len(replay["processes"]), replay["checks"]["passed"]), (1, 3))
        self.assertIn("leaves 3 of its 6 downloads as checks", str(replay["notes"]))


class Training(CutTest):
    def test_a_trim_keeps_the_recorded_checks(self):
        archive = self.record(harness.case("training"), 6)
        launches = self.launches(archive)
        small = self.cut(archive, "--trim", f"{launches[4]}:{launches[8]}")
        replay = self.replay(small)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((replay["launches"], replay["checks"]["passed"]), (5, 2))
        self.assert_verdict(self.replay(small, "--drop", "hipLaunchKernel"), "diverged")

    def test_isolate_by_name_keeps_few_weights_on_hardware_too(self):
        archive = self.record(harness.case("training"), 3)
        small = self.cut(archive, "--isolate", "gather#2", env=AS_ON_HARDWARE)
        self.assertIn(f"call {self.launches(archive)[4]} ", str(self.cutting["caveats"]))
        self.assertLess(size_of(small), 1200 << 10)
        for options, text in ((("--isolate", "gather#3"), "go from #0 to #2"),
                              (("--isolate", "scatter"), "no kernel called 'scatter'"),
                              (("--trim", "9999:"), "there is no call 9999"),
                              (("--trim", "5:4"), "ends before it begins"),
                              (("--trim", "5"), "is not FIRST:LAST"),
                              (("--trim", "5:", "--reduce"), "only one of"),
                              (("--reduce",), "this replay ends 'reproduced'")):
            with self.subTest(options=options):
                self.assertIn(text, self.refusal(archive, *options))

    def test_ctrl_c_leaves_the_best_so_far(self):
        archive, small = self.record(harness.case("training"), 2, 1, status=None), self.new_path()
        with subprocess.Popen([harness.command("hrr-replay"), "--softgpu", "--reduce", "-o", small,
                               archive], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as reduction:
            self.assertTrue(any("dropping calls" in line for line in reduction.stderr))
            reduction.send_signal(signal.SIGINT)
            self.assertIn("the best archive so far", reduction.communicate()[1])
        self.assertEqual(reduction.returncode, 0)
        self.assert_faults_in_gather(small)
