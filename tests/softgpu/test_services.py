"""What kernels need from the runtime and the GPU: see the modes of each program."""

import harness

# A waiter and its writer deadlock if the runtime puts their streams on one queue.
OWN_QUEUES = {"GPU_MAX_HW_QUEUES": 16}

COMMON = ("ipc_memory", "scratch", "dynamic_stack", "print", "device_malloc", "registered",
          "managed", "pooled", "cooperative", "spin_on_workgroup", "spin_on_queue", "spin_on_cpu",
          "wait_value", "three_dimensions", "many_launches", "peer")
GREETING = "hello from 70, 2.50\n"


def services(sdk=None, arch=harness.ARCH):
    return harness.program("tests/softgpu/services.hip", sdk, arch=arch)


class Services(harness.Test):
    def expect(self, program, modes, *gpu, output=""):
        result = self.execute(program, *modes, gpu=gpu, env=OWN_QUEUES)
        self.assertEqual((result.stdout, result.stderr), (output + "ok\n", ""))

    def test_each_runtime(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                self.expect(services(sdk), COMMON, "--gpus", 2, output=GREETING)

    def test_an_event_that_another_process_records(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                if sdk.name in ("5.7.1", "6.4.3"):
                    self.skipTest("its hipEventRecord never sets the signal that processes share")
                self.expect(services(sdk), ["ipc_event"])

    def test_gfx942(self):
        self.expect(services(harness.sdk("7.2.4"), "gfx942"), COMMON, "--gpus", 2, output=GREETING)

    def test_images(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                self.expect(harness.program("tests/softgpu/images.hip", sdk),
                            ("nearest", "filtered", "pitched", "buffer", "volume", "surface"))

    def test_images_of_rdna(self):
        for arch in ("gfx1030", "gfx1201"):
            with self.subTest(arch):
                self.expect(harness.program("tests/softgpu/images.hip", harness.sdk("7.2.4"), arch=arch),
                            ("nearest", "filtered", "pitched", "buffer", "volume", "surface", "srgb"))

    def test_srgb(self):
        # HIP 5.2.3 refuses such a texture.
        for sdk in self.each_sdk(since=(5, 7)):
            with self.subTest(sdk=sdk.name):
                self.expect(harness.program("tests/softgpu/images.hip", sdk), ["srgb"])

    def test_eight_gpus(self):
        self.expect(services(), ["peer"], "--gpus", 8)

    def test_workgroups_take_tickets_in_order(self):
        self.expect(services(), ["order"])

    def test_on_one_core_workgroups_still_let_each_other_run(self):
        self.expect(services(), ["spin_on_workgroup", "cooperative"], "--shuffle", 1)

    def test_events_time_a_delayed_launch(self):
        self.expect(services(), ["event_times"], "--delay", 20000)

    def test_inline(self):
        self.expect(services(), ["pooled", "many_launches", "print"], "--inline", output=GREETING)

    def test_exit_with_a_kernel_running(self):
        self.expect(services(), ["exit_while_spinning"])
