"""Wrong options, and archives whose checksums are right but whose values are not."""

import harness
from archive import format as archive_format
from archive.format import Bytes, varint
from archive.tool import copy_of_recording

ORDER = "tests/playback/programs/order.hip"
ENTRIES, RETURN, FUNCTION = (1, 2), 3, 17
UNREADABLE, UNSIGNED, ENUM, HANDLE, ADDRESS, OPAQUE = 2, 3, 6, 7, 8, 9


def value(tag, number):
    return bytes([tag << 3 | 7]) + varint(number)


def replace_value(body, head, place, new):
    """A record's values follow `head` numbers."""
    content = Bytes(body)
    for _ in range(head):
        content.varint()
    for _ in range(place + 1):
        start = content.at
        tag, number = divmod(content.take(1)[0], 8)
        content.value(tag, content.varint() if number == 7 else number)
    return body[:start] + new + body[content.at:]


def forge(archive, inputs=None, outputs=None):
    """Each maps a function to the place of a parameter, and a new value for it."""
    [part] = archive.glob("process-*")
    names = [Bytes(body).values()[0] for kind, body in archive_format.read_records(part / "notes")
             if kind == FUNCTION]
    for lane in part.glob("calls-*"):
        records = []
        for kind, body in archive_format.read_records(lane):
            if kind in ENTRIES:
                name, is_local = names[Bytes(body).varint()], kind == 2
                if name in (inputs or {}):
                    body = replace_value(body, 3, *inputs[name])
            elif kind == RETURN and name in (outputs or {}):
                place, new = outputs[name]
                body = replace_value(body, 1 if is_local else 2, place + 1, new)
            records.append((kind, body))
        archive_format.write_records(lane, records)


def rewrite_notes(archive, old, new):
    [notes] = archive.glob("process-*/notes")
    archive_format.write_records(notes, [(kind, body.replace(old, new))
                                         for kind, body in archive_format.read_records(notes)])


class Forged(harness.Test):
    def setUp(self):
        self.archive = copy_of_recording(self, harness.program(ORDER), "assorted")

    def assert_findings(self, findings, key, expected):
        found = {finding["api"]: finding[key] for finding in findings}
        self.assertEqual(found.keys(), expected.keys(), found)
        for api, pattern in expected.items():
            self.assertRegex(found[api], pattern)

    def test_inputs_that_cannot_be_rebuilt_are_refused(self):
        forge(self.archive, inputs={
            "hipMemset": (0, value(HANDLE, 1)),
            "hipMemsetD8": (1, value(UNSIGNED, 256)),
            "hipStreamQuery": (0, value(UNSIGNED, 1)),
            "hipStreamSynchronize": (0, value(HANDLE, 0x1234560)),
            "hipGraphAddEmptyNode": (3, value(UNSIGNED, 1 << 40)),
            "hipGraphAddMemsetNode": (4, value(UNREADABLE, 8)),
            "hipFuncGetAttributes": (1, value(OPAQUE, 8)),
            "hipLaunchKernel": (3, value(UNREADABLE, 8)),
        })
        replay = self.replay(self.archive, "--continue-on-error")
        self.assert_verdict(replay, "refused")
        self.assert_findings(replay["refused"], "reason", {
            "hipMemset": "cannot express the recorded value of dst",
            "hipMemsetD8": "cannot express the recorded value of value",
            "hipStreamQuery": "cannot express the recorded value of stream",
            "hipStreamSynchronize": "is not a live stream that a replayed call made",
            "hipGraphAddEmptyNode": "has 1099511627776 elements, beyond replay's limit",
            "hipGraphAddMemsetNode": "its pMemsetParams could not be read",
            "hipFuncGetAttributes": "is not a kernel that the recording saw",
            "hipLaunchKernel": "the kernel's arguments could not be read",
        })

    def test_outputs_that_differ_are_named(self):
        forge(self.archive, outputs={
            "hipStreamGetFlags": (1, value(UNSIGNED, 6)),
            "hipStreamIsCapturing": (1, value(ENUM, 2)),
            "hipMemGetAddressRange": (0, value(ADDRESS, 0)),
            "hipEventCreate": (0, value(HANDLE, 0)),
        })
        replay = self.replay(self.archive)
        self.assert_verdict(replay, "diverged")
        self.assert_findings(replay["divergences"], "text", {
            "hipStreamGetFlags": "its flags is 1, where the recording has 6$",
            "hipStreamIsCapturing": "StatusNone, where the recording has hipStreamCaptureStatusActive",
            "hipMemGetAddressRange": r"is 0x\w+, where the recording has 0x0$",
            "hipEventCreate": r"is 0x\w+, where the recording has 0x0$",
        })

    def test_a_function_from_a_later_release_stops_all(self):
        rewrite_notes(self.archive, b"hipMemsetD8\0", b"hipMemsetD9\0")
        replay = self.replay(self.archive, "--continue-on-error")
        self.assert_verdict(replay, "refused")
        self.assertEqual(replay["calls"], 0)
        self.assert_findings(replay["refused"], "reason", {"hipMemsetD9": "this hrr does not know it"})

    def test_a_code_object_with_no_bytes(self):
        rewrite_notes(self.archive, b"payload\0", b"nothing\0")
        result = self.replay(self.archive).result
        self.assertEqual((result.status, result.stdout), (2, ""))
        self.assertIn("a code object with no bytes", result.stderr)

    def test_damage_names_the_next_step(self):
        [lane] = self.archive.glob("process-*/calls-0")
        lane.write_bytes(lane.read_bytes()[:100])
        result = self.replay(self.archive).result
        self.assertEqual((result.status, result.stdout), (2, ""))
        self.assertRegex(result.stderr, "calls-0 is damaged.*try hrr-archive repair")
        harness.run([harness.command("hrr-archive"), "repair", self.archive])
        self.assert_verdict(self.replay(self.archive), "inconclusive")


class Options(harness.Test):
    def test_mistakes_are_named(self):
        archive = self.record(harness.program(ORDER), "children")
        for options, message in (
                (("--max-wall-seconds", "soon"), "'soon' is not a positive number of seconds"),
                (("--isolate", "3:0", "-o", "small.hrr"), "--isolate: "),
                (("--isolate", 3, "-o", "small.hrr"), "choose one to cut with --process"),
                (("--library-path", "."), "only goes with --loader"),
                (("--drop", "hipNothing"), "'hipNothing' is not a HIP function"),
                (("--loader", "./none"), "cannot run ./none"),
                (("--loader", "/bin/false"), "exit status 1 before the first call")):
            with self.subTest(options=options):
                result = harness.run([harness.command("hrr-replay"), "--softgpu", *options, archive],
                                     status=2, cwd=self.folder)
                self.assertIn(message, result.stderr)

    def test_dropping_what_was_never_called_shows_nothing(self):
        replay = self.replay(copy_of_recording(self, harness.program(ORDER), "assorted"),
                             "--drop", "hipMemcpy")
        self.assertIn("never called hipMemcpy", replay["notes"][0]["text"])
