"""Copies of every shape, and the moments at which their bytes are taken."""

import re

import scenarios
from archive.forge import encoded
from archive.format import read_records, write_records
from scenarios import DELAY, ramp

# Each with its number of checks.
SCENARIOS = {"waits": 10, "chain": 2, "pageable_async": 2, "volume": 1, "driver_pitch": 1,
             "array": 1, "fill_pinned": 2, "captured": 3, "retargeted": 2, "large": 1,
             "blocking": 12, "refused": 1, "called_on_device": 3}


class Copies(scenarios.Test):
    source = "copies.cpp"

    def test_every_shape_reproduces(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                chosen = SCENARIOS | ({"batch": 1} if sdk.version >= (7, 1) else {})
                archive = self.record(self.program(sdk), *chosen, gpu=("--delay", DELAY))
                for replay in self.replays(archive, sdk):
                    self.assert_verdict(replay, "reproduced")
                    self.assertEqual(replay["checks"]["passed"], sum(chosen.values()))
                    self.assertEqual(replay["caveats"], [])

    def test_a_download_is_taken_by_the_call_that_waited_for_it(self):
        waits = ["hipStreamSynchronize", "hipDeviceSynchronize", "hipStreamQuery",
                 "hipEventSynchronize", "hipStreamSynchronize", "hipMemcpy", "hipStreamSynchronize",
                 "hipStreamSynchronize", "hipStreamSynchronize", "hipFree"]
        archive = self.record(self.program(), "waits", gpu=("--delay", 5 * DELAY))
        self.assertEqual([(api, box["data"]["hex"])
                          for api, box in self.attachments(archive, "download")],
                         [(api, ramp(first)) for first, api in enumerate(waits, 1)])

    def test_an_upload_holds_just_what_the_gpu_will_read(self):
        uploads = self.attachments(self.record(self.program(), "chain", "captured"), "upload")
        self.assertEqual([box["data"]["hex"] for api, box in uploads if api == "hipMemcpyAsync"],
                         [ramp(7 + 64)], "a download was on its way to the first half")
        self.assertEqual([box["data"]["hex"] for api, box in uploads if api == "hipGraphLaunch"],
                         [ramp(first) for first in range(3)], "a graph reads at each launch")

    def test_the_recorded_pitch_is_kept_where_the_device_would_choose_another(self):
        archive = self.record(self.program(), "wide_rows")
        [lane] = archive.glob("process-*/calls-*")
        write_records(lane, [(kind, body.replace(encoded(1001), encoded(100)))
                             for kind, body in read_records(lane)])
        [call] = [call for call in self.dump(archive) if call["api"] == "hipMallocPitch"]
        self.assertEqual((call["args"]["width"], call["args"]["pitch"]), (100, 1024))
        self.assert_verdict(self.replay(archive), "reproduced")

    def test_a_graph_downloads_what_its_nodes_say_now(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(self.program(sdk), "edited", "edited_exec")
                firsts = [2, 3, 4, 1, 5, 6, 7, 8] + [9] * (sdk.version >= (5, 7))
                self.assertEqual(
                    [box["data"]["hex"] for _, box in self.attachments(archive, "download")],
                    [ramp(first) for first in firsts])
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_downloads_that_no_call_waited_for_leave_a_doubt(self):
        replay = self.replay(self.record(self.program(), "unwaited"))
        self.assert_verdict(replay, "inconclusive")
        self.assertCountEqual(re.findall(r"(\w+)\): the program did not wait", str(replay["caveats"])),
                              ["hipMemcpyDtoHAsync", "hipMemcpy2DAsync", "hipGraphLaunch"])

    def test_a_copy_that_is_left_out_diverges(self):
        archive = self.record(self.program(), "driver_pitch")
        for api in ("hipMemset2D", "hipMemcpyParam2D"):
            replay = self.replay(archive, "--drop", api)
            self.assert_verdict(replay, "diverged")
            self.assertEqual(replay["mismatches"][0]["differing"], 700)
