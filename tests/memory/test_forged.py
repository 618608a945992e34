"""Archives whose checksums are right, and whose addresses and sizes are not."""

import harness
from archive.forge import Process, address, record

PINNED, DEVICE, WILD = 0x7000_0000_0000, 0x2000_0000_0000, 0x3000_0000_0000


def allocate(process, size, **after):
    process.call("hipHostMalloc", {"ptr": address(PINNED)}, size=256, flags=0,
                 after={"allocated": record(address=address(PINNED), size=size)})
    process.call("hipDeviceSynchronize", after=after)


class Forged(harness.Test):
    def replay_process(self, process, *options):
        return self.replay(process.write(self.new_path()), *options)

    def test_attachments_that_leave_their_memory_are_damage(self):
        beyond = record(address=address(PINNED + 8), size=256)
        for name, size, after in (
                ("allocated", 1 << 20, {}),
                ("host_check", 256, {"host_reach": address(PINNED), "host_check": beyond}),
                ("download", 256, {"download": beyond}),
                ("host_unnamed", 256, {"host_unnamed": beyond})):
            process = Process()
            allocate(process, size, **after)
            result = self.replay_process(process).result
            self.assertEqual(result.status, 2, result)
            self.assertIn(f"the archive is damaged: the call's {name} is malformed", result.stderr)

    def test_calls_through_wild_pointers_are_left_out(self):
        process = Process()
        process.call("hipMalloc", {"ptr": address(DEVICE)}, size=256,
                     after={"allocated": record(address=address(DEVICE), size=256)})
        process.call("hipFree", ptr=address(DEVICE))
        process.call("hipMemset", dst=address(DEVICE), value=0, sizeBytes=256)
        process.call("hipFree", ptr=address(WILD))
        replay = self.replay_process(process)
        self.assert_verdict(replay, "inconclusive")
        self.assertEqual([finding["text"] for finding in replay["unresolved"]], [
            f"an address that it takes, {DEVICE:#x}, points to memory that call 0 allocated, and "
            "that has been freed: check that pointer in the program",
            f"its ptr, {WILD:#x}, points to memory that no replayed call allocated: check that "
            "pointer in the program"])
