"""Archives from elsewhere: damaged, foreign, newer, oddly named, or with hostile text in them."""

import functools
import os
import shutil
import struct

import harness
from archive import format as archive_format
from archive.tool import copy_of_recording, tool

READERS = (["info"], ["info", "--json"], ["dump"], ["dump", "--json"], ["timeline"])


class Inputs(harness.Test):
    @functools.cached_property
    def archive(self):
        return copy_of_recording(self, harness.case("saxpy"))

    @functools.cached_property
    def part(self):
        return next(self.archive.glob("process-*"))

    def test_the_specification_is_enough_to_read_it(self):
        archive = self.record(harness.case("threads"))
        calls = archive_format.read_calls(next(archive.glob("process-*")))
        dumped = self.dump(archive)
        self.assertEqual([api for api, _ in calls], [call["api"] for call in dumped])
        self.assertEqual([inputs["ptr"] for api, inputs in calls if api == "hipFree"],
                         [call["args"]["ptr"] for call in dumped if call["api"] == "hipFree"])

    def test_an_archive_of_amds_tool_is_refused_by_name(self):
        events = self.folder / "amd" / "pid-7" / "events.bin"
        events.parent.mkdir(parents=True)
        events.write_bytes(struct.pack("<IH", 0x52524845, 3) + bytes(64))
        for path in (events, events.parent, events.parent.parent):
            self.assertRegex(tool("info", path, status=2).stderr, "AMD's HRR.*version 3")
        self.assertIn("AMD's HRR", self.replay(events.parent).result.stderr)
        self.assertIn("AMD's HRR", tool("repair", events.parent.parent, status=2).stderr)
        ours = shutil.move(self.archive, self.folder / "amd" / "ours.hrr")
        self.assertEqual(tool("repair", self.folder / "amd").stdout, f"{ours}: nothing to repair\n")

    def test_a_newer_format_is_refused_with_both_versions(self):
        packed = self.new_path(".pack")
        tool("pack", self.archive, "-o", packed)
        for path, header in ((self.archive, self.archive / "format"), (packed, packed)):
            data = header.read_bytes()
            header.write_bytes(data[:8] + struct.pack("<I", 12) + data[12:])
            self.assertRegex(tool("dump", "--salvage", path, status=2).stderr,
                             "format version 12, .* up to version 2;")

    def test_odd_paths_and_read_only_media(self):
        expected = self.dump(self.archive)
        path = shutil.copytree(self.archive, self.folder / "запись 記録 'one'.hrr")
        tool("pack", f"{path}/")
        os.remove(f"{path}.pack")
        tool("pack", f"{path}/.")
        for file in [*path.rglob("*"), path]:
            file.chmod(0o500 if file.is_dir() else 0o400)
        before = {file: file.stat().st_mtime_ns for file in path.rglob("*")}
        self.assertEqual(self.dump(f"{path}//"), expected)
        self.assertEqual(self.dump(f"{path}.pack"), expected)
        self.assertEqual({file: file.stat().st_mtime_ns for file in path.rglob("*")}, before)

    def test_a_repeat_of_nothing_is_refused(self):
        lane = self.part / "calls-0"
        records = list(archive_format.read_records(lane))
        entry, empty_slot = next(record for record in records if record[0] == 1), bytes(3)
        for forged in ([(129, empty_slot), (193, bytes(3)), entry], [entry, (193, bytes(3))],
                       [entry, (9, archive_format.varint(2048) + b"\1\1")]):
            archive_format.write_records(lane, [records[0], *forged])
            self.assertIn("is malformed", tool("dump", self.archive, status=2).stderr)

    def test_names_stay_text(self):
        hostile = b'../\x1b[2J"\\\n\xff'
        for file in (self.part / "notes", self.part / "calls-0"):
            records = list(archive_format.read_records(file))
            for name in (b"hipMemcpy\0", b"saxpy", b"upload", b"download", b"gfx90a", b"sizeBytes"):
                word = name.rstrip(b"\0")
                forged = (b"gfx" * name.startswith(b"gfx") + hostile)[:len(word)]
                records = [(kind, body.replace(name, forged + name[len(word):]))
                           for kind, body in records]
            archive_format.write_records(file, records)
        for words in READERS:
            result = tool(*words, self.archive)
            self.assertIn("../", result.stdout)
            self.assertNotRegex(result.stdout, "[\x00-\x09\x0b-\x1f]")
        self.assertEqual(self.dump(self.archive)[1]["api"], '../\x1b[2J"\\')
        self.assertIn("does not know", self.info(self.archive)["outlook"])
        outer = self.folder / "outer"
        outer.mkdir()
        self.assertNotIn("\x1b", tool("extract", self.archive, "-o", outer / "files").stdout)
        self.assertEqual(os.listdir(outer), ["files"])
        files = [file for file in (outer / "files").rglob("*") if file.is_file()]
        self.assertEqual([len(file.relative_to(outer).parts) for file in files], [3] * 4)

    def test_extract_takes_a_range_and_overwrites_nothing(self):
        folder = self.new_path()
        listed = tool("extract", "--range", "4:", "-o", folder, self.archive).stdout
        self.assertEqual([line.split("\t")[2].split()[0] for line in listed.splitlines()],
                         ["code_object", "download"])
        self.assertRegex(tool("extract", "-o", folder, self.archive, status=2).stderr,
                         "already exists; remove it or choose another folder\n$")

    def test_a_schema_has_limits(self):
        notes = self.part / "notes"
        records = list(archive_format.read_records(notes))
        pair = b"\x51a\0\x18"
        for content, limit in ((pair * 1026, "1024 fields"),
                               (b"\x57\x81\x08" + b"a" * 1025 + b"\0\x18", "1024 bytes")):
            archive_format.write_records(notes, [*records, (17, content)])
            self.assertRegex(tool("info", self.archive, status=2).stderr, f"beyond a limit.*{limit}")

    def test_a_changed_payload_is_never_used(self):
        payloads = self.part / "payloads"
        data = bytearray(payloads.read_bytes())
        data[100] ^= 1
        payloads.write_bytes(data)
        for words in (["info", "--verify"], ["pack"], ["extract", "-o", self.new_path()],
                      ["dump", "--json", "--payloads"]):
            self.assertIn(f"{payloads} is damaged at offset 16",
                          tool(*words, self.archive, status=2).stderr)
        self.assertEqual(self.replay(self.archive).result.status, 2)
        folder = self.new_path()
        self.assertIn("warning", tool("extract", "--salvage", "-o", folder, self.archive).stderr)
        self.assertEqual(len(list(folder.glob("*/*"))), 3)

    def test_damage_among_the_calls_is_not_called_complete(self):
        intact = shutil.copytree(self.archive, self.folder / "intact.hrr")
        lane = self.part / "calls-0"
        data = bytearray(lane.read_bytes())
        data[len(data) // 2] ^= 1
        lane.write_bytes(data)
        self.assertIn("with --salvage", tool("info", self.archive, status=2).stderr)
        info = tool("info", "--json", "--salvage", self.archive).json()
        [process] = info["processes"]
        self.assertEqual((info["should_replay"], process["complete"]), (False, False))
        self.assertIn(f"{lane} is damaged at offset", process["damage"])
        self.assertRegex(tool("info", "--salvage", self.archive).stdout, r"\n  damage +.*calls-0")
        repair = tool("repair", self.folder, status=2)
        self.assertEqual(repair.stdout, f"{intact}: nothing to repair\n")
        self.assertRegex(repair.stderr, "would lose what follows\n.*could not repair 1 of the 2")

    def test_salvage_is_not_offered_for_a_cut_pack(self):
        packed = self.new_path(".pack")
        tool("pack", self.archive, "-o", packed)
        packed.write_bytes(packed.read_bytes()[:-1])
        self.assertRegex(tool("info", packed, status=2).stderr, r"^.*it is cut off[^\n]*\n$")

    def test_a_cut_archive_is_salvaged_and_repaired(self):
        whole = self.dump(self.archive)
        root = self.folder / "root"
        intact = shutil.copytree(self.archive, root / "a" / "intact.hrr")
        lane = self.part / "calls-0"
        lane.write_bytes(lane.read_bytes()[:-60])
        for words in READERS:
            self.assertRegex(tool(*words, self.archive, status=2).stderr,
                             r"calls-0 is damaged at offset \d+: it is cut off")
            self.assertIn("cut off", tool(*words, "--salvage", self.archive).stderr)
        salvaged = self.dump(self.archive, "--salvage")
        tool("pack", "--salvage", self.archive)
        self.assertEqual(self.dump(f"{self.archive}.pack"), salvaged)
        self.assertFalse(self.info(f"{self.archive}.pack")["processes"][0]["complete"])
        self.assertEqual(salvaged[:-1], whole[:len(salvaged) - 1])
        self.assertGreater(len(salvaged), 6)
        cut = shutil.move(self.archive, root / "cut.hrr")
        self.assertEqual(tool("repair", root).stdout,
                         f"{intact}: nothing to repair\n{cut}: repaired\n")
        self.assertEqual(self.dump(cut), salvaged)
        self.assertIn("cut off", self.info(cut)["processes"][0]["stop_reason"])
        self.assertNotEqual(self.replay(cut).result.status, 2)
        self.assertIn("nothing to repair",
                      harness.run([harness.command("hrr-replay"), "--repair", cut]).stdout)
