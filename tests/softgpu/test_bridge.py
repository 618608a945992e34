"""What the software GPU tells a replayer, and its order of workgroups: see bridge.hip."""

import os

import harness

OWN_QUEUES = {"GPU_MAX_HW_QUEUES": 16}
MODES = ("track_kernel", "track_copies", "settle_kernels", "settle_server", "settle_exchanges",
         "settle_value_wait", "settle_host_function", "counts")


class Bridge(harness.Test):
    def output(self, *modes, sdk=None, arch="gfx90a", gpu=()):
        program = harness.program("tests/softgpu/bridge.hip", sdk, arch=arch)
        return self.execute(program, *modes, gpu=gpu, env=OWN_QUEUES).stdout

    def test_the_oldest_and_newest_runtimes(self):
        oldest, *later = self.each_sdk()
        for sdk in oldest, *later[-1:]:
            with self.subTest(sdk=sdk.name):
                self.assertEqual(self.output(*MODES, sdk=sdk), "ok\n")

    def test_gfx942(self):
        self.assertEqual(self.output(*MODES, sdk=harness.sdk("7.2.4"), arch="gfx942"), "ok\n")

    def test_many_ranges_and_a_huge_one(self):
        self.assertEqual(self.output("track_much"), "ok\n")

    def test_all_cores_give_the_result_of_one(self):
        if len(os.sched_getaffinity(0)) == 1:
            self.skipTest("needs two cores")
        alone = self.output("print_order", gpu=["--ordered"])
        self.assertEqual(self.output(*["print_order"] * 10), alone.removesuffix("ok\n") * 10 + "ok\n")

    def test_each_shuffle_is_another_order_in_which_a_scan_still_ends(self):
        orders = {self.output("print_order", "look_back", gpu=["--shuffle", n]) for n in range(3)}
        self.assertEqual(len(orders), 3, orders)
