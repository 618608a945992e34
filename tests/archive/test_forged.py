"""Archives with the right checksums, and content that recordings rarely or never have."""

import harness
from archive import forge
from archive.forge import Process, address, handle, listed, record, tagged, text
from archive.tool import tool


def one_call(pid=100):
    process = Process(pid)
    process.call("hipDeviceSynchronize")
    return process


class Forged(harness.Test):
    def lines(self, process, *options):
        return tool("dump", *options, process.write(self.new_path())).stdout.splitlines()

    def test_malformed_lanes_are_named(self):
        entry, attachments = (1, b"\0\1\1"), (4, forge.pairs({"deferred": 1}))
        for records, cause in (
            ([(3, b"\1\1")], "a return has no entry"),
            ([attachments, attachments, entry], "attachments are repeated"),
            ([entry, attachments, attachments], "attachments are repeated"),
            ([(5, b"")], "a thread has no number"),
            ([(7, forge.varint(2**32))], "a device has no number"),
            ([(1, b"\0\0\1")], "an entry is malformed"),
            ([(1, b"\0" + forge.varint(2**63) + b"\1")], "an entry is malformed"),
            ([(6, b""), entry], "an entry is malformed"),
            ([entry, (3, b"\1")], "a return is malformed"),
            ([(1, b"\x09\1\1")], "a call has no function"),
        ):
            with self.subTest(cause):
                process = one_call()
                process.lanes[0] += records
                process.call("hipDeviceSynchronize", thread=1)
                archive = process.write(self.new_path())
                self.assertRegex(tool("dump", archive, status=2).stderr,
                                 rf"calls-0 is damaged at offset \d+: {cause}")
                self.assertEqual([call["thread"] for call in self.dump(archive, "--salvage")], [0, 1])

    def test_malformed_notes_are_named(self):
        for note, cause in (((18, forge.pairs({"kernel": 1})), "not one named record"),
                            ((17, text("f")), "is incomplete"),
                            ((16, text("t") + text("u")), "a value of the wrong kind")):
            process = one_call()
            process.notes.append(note)
            self.assertRegex(tool("info", process.write(self.new_path()), status=2).stderr,
                             rf"notes is damaged at offset \d+: .*{cause}")

    def test_even_an_empty_payload_is_verified(self):
        process = Process()
        process.note("code_object", payload=tagged(12) + bytes(17))
        archive = process.write(self.new_path())
        self.assertIn("does not match its hash", tool("info", "--verify", archive, status=2).stderr)
        self.assertIn("no: the archive is damaged", tool("info", "--verify", "--salvage", archive).stdout)

    def test_one_lost_process_leaves_the_others(self):
        archive = one_call().write(self.new_path())
        (archive / "process-0").touch()
        (archive / "format").write_bytes(b"HRR")
        result = tool("info", "--salvage", archive)
        self.assertRegex(result.stderr, "format is cut off.*\n.*process-0 is not a folder")
        self.assertRegex(result.stdout, "(?s)process 100 .*no: the archive is damaged")
        (archive / "process-100" / "status").unlink()
        self.assertIn("no process of", tool("info", "--salvage", archive, status=2).stderr)

    def test_repair_writes_through_no_link(self):
        archive, victim = one_call().write(self.new_path()), self.new_path(".txt")
        victim.write_text("mine")
        lane = archive / "process-100" / "calls-0"
        lane.unlink()
        lane.symlink_to(victim)
        self.assertIn("calls-0 is not a regular file", tool("repair", archive, status=2).stderr)
        self.assertEqual(victim.read_text(), "mine")

    def test_odd_and_long_values(self):
        process = Process()
        process.call("f", lost=tagged(2, 0x1000), half=forge.real(0.5), huge=forge.real(float("inf")),
                     name=text("n" * 1025), raw=tagged(11, 129) + bytes(129),
                     many=listed(*range(130)), shape=record(idle=tagged(0), mode=tagged(6, 18)))
        [line] = self.lines(process)
        for words in ("lost=<unreadable at 0x1000>, half=0.5, huge=inf", f'"{"n" * 1024}..."',
                      " 0 ... 129 bytes>", "127, ... 2 more]", "shape={mode=9}"):
            self.assertIn(words, line)
        [call] = self.dump(process.write(self.new_path()))
        self.assertEqual(call["args"], {"lost": {"unreadable": 4096}, "half": 0.5, "huge": "inf",
                                        "name": "n" * 1025, "raw": "00" * 129,
                                        "many": list(range(130)), "shape": {"mode": 9}})

    def test_info_cuts_long_lists_and_says_so(self):
        process = Process()
        process.note("caveat", text=text("it bypassed the recorder"), blind=1)
        for number in range(1, 13):
            process.note("kernel", id=number, name=text(f"k{number}"))
            process.call("hipLaunchKernel", function_address=tagged(13, number))
        for _ in range(1026):
            process.enter("hipDeviceSynchronize", {})
        archive = process.write(self.new_path())
        report = tool("info", archive).stdout
        for words in ("and 2 more, which --json lists", "and 2 more, which dump lists",
                      "caveat        it bypassed", "replay: not conclusively: while recording: it bypassed"):
            self.assertIn(words, report)
        [facts] = self.info(archive)["processes"]
        self.assertEqual((len(facts["kernels"]), facts["calls_in_flight"]), (12, 1026))

    def test_an_address_passes_between_threads_at_the_return(self):
        process, place = Process(), address(0x10000)
        process.call("hipMalloc", {"ptr": place}, size=64)
        process.enter("hipMalloc", {"size": 32}, thread=1)
        process.call("hipFree", ptr=place)
        process.leave("hipMalloc", {"ptr": place}, thread=1)
        process.call("hipFree", ptr=place)
        process.call("hipFree", ptr=place)
        self.assertEqual([[pointer["allocation"] for pointer in call.get("pointers", [])]
                          for call in self.dump(process.write(self.new_path()))],
                         [["device1"], ["device2"], ["device1"], ["device2"], []])

    def test_an_alias_ends_with_its_allocation(self):
        process, host, alias = Process(), address(0x10000), address(0x90000)
        process.call("hipHostRegister", hostPtr=host, sizeBytes=64,
                     after={"allocated": record(address=host, size=64, alias=alias)})
        process.call("hipMemset", dst=alias)
        process.call("hipHostUnregister", hostPtr=host)
        process.call("hipMemset", dst=alias)
        during, after = self.lines(process, "--function", "hipMemset")
        self.assertIn("dst=registered1+0", during)
        self.assertIn("dst=0x90000", after)

    def test_several_processes(self):
        archives = [self.new_path(), self.new_path()]
        for archive, last in zip(archives, ("hipDeviceReset", "hipInit"), strict=True):
            one_call(100).write(archive)
            second = one_call(101)
            second.note("process", program=text("worker"), rank=3)
            second.call(last)
            second.write(archive)
        self.assertRegex(tool("dump", archives[0]).stdout, r"^\[pid 100\] 0 .*\n\[pid 101\] 0 ")
        self.assertEqual({call["pid"] for call in self.dump(archives[0], "--process", 101)}, {101})
        self.assertIn('"worker, pid 101, rank 3"', tool("timeline", archives[0]).stdout)
        self.assertRegex(tool("diff", *archives, status=1).stdout, r"< .* \[pid 101\]: 1 .*hipDeviceReset")

    def test_diff_ignores_how_often_a_program_polled(self):
        archives = []
        for polls in (0, 3):
            process = Process()
            for status in ["hipErrorNotReady"] * polls + ["hipSuccess"]:
                process.call("hipEventQuery", event=handle(0x10000), status=status)
            archives.append(process.write(self.new_path()))
        self.assertEqual(tool("diff", *archives).stdout, "")

    def test_diff_gives_the_earliest_difference_of_any_thread(self):
        def run(*calls):
            process = Process()
            for thread, device in calls:
                process.call("hipSetDevice", deviceId=device, thread=thread)
            return process.write(self.new_path())

        first = run((0, 0), (1, 1), (1, 2), (0, 3))
        self.assertRegex(tool("diff", first, run((0, 0), (1, 1), (1, 7), (0, 8)), status=1).stdout,
                         r"^the calls differ\n<.*deviceId=2.*\n>.*deviceId=7")
        self.assertRegex(tool("diff", first, run((0, 0), (1, 1), (1, 2), (0, 3), (2, 9)), status=1).stdout,
                         r"further call\n<.*nothing more\n>.*\[t2\].*deviceId=9")
