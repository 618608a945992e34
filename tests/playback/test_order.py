"""Threads, polls and processes."""

import harness

ORDER = "tests/playback/programs/order.hip"
DELAYED = {"HRR_SOFTGPU_DELAY": 20000}


class Order(harness.Test):
    def round_trips(self, mode, env=None):
        for sdk in self.each_sdk():
            replay = self.replay(self.record(harness.program(ORDER, sdk), mode),
                                 sdk=sdk, env=env)
            self.assert_verdict(replay, "reproduced")
            yield replay

    def test_a_thread_may_wait_for_the_later_work_of_another(self):
        for replay in self.round_trips("later-work"):
            self.assertEqual(replay["checks"]["passed"], 1)
            self.assertEqual(replay["apis"]["hipPeekAtLastError"], {"replayed": 3})

    def test_a_poll_that_once_succeeded_waits(self):
        for replay in self.round_trips("polls", env=DELAYED):
            self.assertEqual(replay["checks"]["bytes"], 256)

    def test_threads_come_and_go(self):
        for replay in self.round_trips("many-threads"):
            self.assertEqual(replay["checks"]["passed"], 300)

    def test_a_failed_call_with_a_dead_handle_is_skipped_and_said(self):
        replay = self.replay(self.record(harness.program(ORDER), "stale-handle"))
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["apis"]["hipStreamDestroy"], {"replayed": 1, "skipped": 1})
        self.assertIn("failed in the recording", replay["notes"][0]["text"])

    def test_no_data_is_unchecked(self):
        self.assert_verdict(self.replay(self.record(harness.program(ORDER), "no-data")), "unchecked")

    def test_each_process_is_replayed_or_the_one_named(self):
        archive = self.record(harness.program(ORDER), "children")
        replay = self.replay(archive)
        self.assert_verdict(replay, "reproduced")
        pids = {each["checks"]["passed"]: each["pid"] for each in replay["processes"]}
        self.assertEqual((replay["checks"]["passed"], {1, 2} <= set(pids)), (3, True))
        self.assertEqual(self.replay(archive, "--process", pids[2])["checks"]["passed"], 2)
        missing = self.replay(archive, "--process", 1).result
        self.assertEqual(missing.status, 2)
        self.assertIn("no readable process 1", missing.stderr)

    def test_stop_at(self):
        archive = self.record(harness.program(ORDER), "many-threads")
        third = [call["index"] for call in self.dump(archive) if call["api"] == "hipMemcpy"][3]
        replay = self.replay(archive, "--stop-at", third)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual((replay["calls"], replay["checks"]["passed"]), (third + 1, 3))
        self.assertIn("--stop-at", replay["caveats"][0])
        self.assertEqual(self.replay(archive, "--stop-at", 10**9).result.status, 2)

    def test_a_call_that_is_made_over_and_over_is_checked_each_time(self):
        archive = self.record(harness.program(ORDER), "routine")
        calls = [call for call in self.dump(archive) if call["api"] == "hipStreamIsCapturing"]
        self.assertEqual(["Active" in str(call) for call in calls],
                         [False] * 110 + [True] * 10 + [False] * 10)
        asked = [call["index"] for call in calls]
        self.assertEqual(self.replay(archive)["apis"]["hipStreamIsCapturing"], {"replayed": 130})
        self.assertEqual(self.replay(archive, "--stop-at", asked[-3])["calls"], asked[-3] + 1)
        replay = self.replay(archive, "--drop", "hipStreamEndCapture", "--continue-on-error")
        self.assert_verdict(replay, "diverged")
        self.assertEqual(replay["apis"]["hipStreamIsCapturing"], {"replayed": 120, "diverged": 10})
        # Every stream is then alive, so one that was kept from an earlier call would be the wrong one.
        replay = self.replay(archive, "--drop", "hipStreamDestroy", "--drop", "hipStreamEndCapture",
                             "--continue-on-error")
        self.assertEqual(replay["apis"]["hipStreamIsCapturing"], {"replayed": 120, "diverged": 10})
