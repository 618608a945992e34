"""Cutting one launch out, and tuning it."""

import shutil

import harness
from debugging import AS_ON_HARDWARE, SOURCE, DebugTest, lines, size_of, wrong


class Isolate(DebugTest):
    def test_a_tensor_inside_a_huge_allocation(self):
        archive = self.workload("arena")
        self.assertEqual(len(self.launches(archive)), 1000)
        small = self.isolate(archive, self.launches(archive)[700])
        self.assertLess(size_of(small), 1 << 20)
        replay = self.replay(small)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["caveats"], [])
        self.assertEqual((replay["launches"], replay["checks"]["bytes"]), (1, 8192))
        self.assert_verdict(self.replay(small, *wrong("twice")), "diverged")

    def test_a_replacement_may_not_write_what_the_kernel_left_alone(self):
        archive = self.workload("strays")
        harmless, *others = (self.isolate(archive, index) for index in self.launches(archive))
        self.assert_verdict(self.replay(harmless, *wrong("relay")), "reproduced")
        places = ("offset 4 of a 16-byte allocation", "offset 12000 of a 16384-byte allocation",
                  "offset 0 of the variable spare")
        for small, place in zip(others, places, strict=True):
            with self.subTest(place=place):
                replay = self.replay(small, *wrong("relay"))
                self.assert_verdict(replay, "diverged")
                self.assertIn(place, replay["mismatches"][0]["text"])
        self.assert_verdict(self.replay(others[1], *wrong("relay"), env=AS_ON_HARDWARE), "diverged")

    def test_globals_and_chains_of_pointers(self):
        for sdk in self.oldest_and_newest():
            archive = self.workload("linked", sdk=sdk)
            for env in (None, AS_ON_HARDWARE):
                with self.subTest(sdk=sdk.name, env=env):
                    small = self.isolate(archive, self.launches(archive)[1], sdk=sdk, env=env)
                    sizes = [call["args"]["size"] for call in self.dump(small)
                             if call["api"] == "hipMalloc"]
                    self.assertEqual(sorted(sizes), [16, 16, 16])  # and not the 4 MiB
                    replay = self.replay(small, sdk=sdk)
                    self.assert_verdict(replay, "reproduced")
                    self.assertGreaterEqual(replay["checks"]["passed"], 3)

    def test_a_managed_variable(self):
        for sdk in self.oldest_and_newest():
            archive = self.workload("managed_variable", sdk=sdk)
            for place, env in ((1, None), (0, AS_ON_HARDWARE)):
                with self.subTest(sdk=sdk.name, env=env):
                    small = self.isolate(archive, self.launches(archive)[place], sdk=sdk, env=env)
                    self.assert_verdict(self.replay(small, sdk=sdk), "reproduced")

    def test_a_launch_on_the_second_gpu_needs_only_one(self):
        archive = self.workload("second_device", gpu=("--gpus", 2))
        small = self.isolate(archive, self.launches(archive)[1])
        self.assert_verdict(self.replay(small, env={"HRR_SOFTGPU_GPUS": 1}), "reproduced")

    def test_a_launch_that_faults(self):
        archive = self.record(harness.case("out_of_bounds"))
        for env in (None, AS_ON_HARDWARE):
            with self.subTest(env=env):
                small = self.isolate(archive, self.launches(archive)[0], "--check-memory",
                                     env=env, status=1)
                self.assert_has(self.fault(small, "--check-memory"), kernel="fill_unguarded",
                                work_item="(232, 0, 0)", allocation_size=4000)

    def test_each_way_to_launch(self):
        shutil.copy(harness.code_object(SOURCE), self.folder / "module.co")
        archive = self.workload("other_launches")
        whole = self.replay(archive, "--trace-kernels", "--repeat", 2)
        self.assert_verdict(whole, "reproduced")
        shapes = [line.split(": ")[1] for line in lines(whole)]
        self.assertEqual(shapes, [f"add grid ({grid}, 1, 1) block ({block}, 1, 1) shared {shared} "
                                  "device 0" for grid, block, shared
                                  in ((2, 50, 16), (1, 64, 0), (2, 50, 0), (4, 25, 0))])
        for index, shape in zip(self.launches(archive), shapes, strict=True):
            with self.subTest(shape=shape):
                replay = self.replay(self.isolate(archive, index), "--trace-kernels")
                self.assert_verdict(replay, "reproduced")
                self.assertEqual([line.split(": ")[1] for line in lines(replay)], [shape])

    def test_mistakes_are_named_and_leave_no_archive(self):
        archive, small = self.workload("chain"), self.new_path()
        launch = self.launches(archive)[0]
        for position, output, text in ((0, small, "needs a call that runs one kernel"),
                                       (f"{launch}:1", small, "not a graph"),
                                       (9999, small, "call 9999"),
                                       (launch, archive, "already exists")):
            with self.subTest(position=position):
                result = self.replay(archive, "--isolate", position, "-o", output).result
                self.assertEqual(result.status, 2, result)
                self.assertIn(text, result.stdout + result.stderr)
                self.assertFalse(small.exists())
        result = self.replay(archive, "--isolate", launch, "-o", small, *wrong("add")).result
        self.assertEqual((result.status, small.exists()), (2, False), result)
        self.assertIn("keep the recorded kernels", result.stderr)


class Tune(DebugTest):
    def test_timing(self):
        replay = self.replay(self.workload("chain"), "--timing", env={"HRR_SOFTGPU_DELAY": 5000})
        self.assert_verdict(replay, "reproduced")
        rows = {row["kernel"]: row for row in replay["timing"]}
        self.assertEqual({name: row["count"] for name, row in rows.items()}, {"add": 3, "twice": 1})
        self.assertGreaterEqual(rows["add"]["median_ms"], 5)
        self.assertGreaterEqual(rows["add"]["total_ms"], 15)
        self.assertIn("say nothing about a real GPU", str(replay["notes"]))

    def test_repeat_restores_memory(self):
        archive = self.workload("chain")
        small = self.isolate(archive, self.launches(archive)[1])
        for env in (None, AS_ON_HARDWARE):
            with self.subTest(env=env):
                replay = self.replay(small, "--repeat", 300, "--timing", env=env)
                self.assert_verdict(replay, "reproduced")
                self.assertEqual([row["count"] for row in replay["timing"]], [300])
                self.assertNotIn("another result", str(replay["caveats"]))

    def test_repeat_says_when_runs_disagree(self):
        replay = self.replay(self.workload("unsteady"), "--repeat", 3)
        self.assertIn("2 of 3 runs of read_clock gave another result", str(replay["caveats"]))
