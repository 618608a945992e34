"""--print, --save, and the values in a mismatch."""

import ast
import struct

import harness
from debugging import DebugTest, lines


class Values(DebugTest):
    def setUp(self):
        self.archive = self.record(harness.case("saxpy"))
        self.launch = self.launches(self.archive)[0]

    def test_print_shows_before_and_after(self):
        replay = self.replay(self.archive, "--print", f"{self.launch}:2:f32:4",
                             "--print", f"{self.launch}:1:i32:2")
        self.assert_verdict(replay, "reproduced")
        start = f"call {self.launch}: saxpy argument"
        self.assertEqual(lines(replay), [f"{start} 2 before: 1 1 1 1", f"{start} 1 before: 0 1065353216",
                                         f"{start} 2 after: 1 3 5 7", f"{start} 1 after: 0 1065353216"])

    def load(self, path):
        data = path.read_bytes()
        end = 10 + int.from_bytes(data[8:10], "little")
        self.assertEqual((data[:8], end % 64, data[end - 1]), (b"\x93NUMPY\1\0", 0, ord("\n")))
        header = ast.literal_eval(data[10:end].decode().strip())
        self.assertEqual((header["descr"], header["fortran_order"]), ("<f4", False))
        return list(struct.unpack(f"<{header['shape'][0]}f", data[end:]))

    def test_save_writes_the_whole_allocation(self):
        out = self.folder / "values"
        self.assert_verdict(self.replay(self.archive, "--save", f"{self.launch}:2:f32", "--save",
                                        f"{self.launch}:1:bf16:4", "-o", out), "reproduced")
        self.assertEqual(self.load(out / f"{self.launch}-2-before.npy"), [1] * 10000)
        self.assertEqual(self.load(out / f"{self.launch}-2-after.npy"), list(range(1, 20000, 2)))
        self.assertEqual(self.load(out / f"{self.launch}-1-after.npy"), [0, 0, 0, 1])

    def test_mistakes_are_named(self):
        for request, message in ((f"{self.launch}:0:f32", "not a pointer"),
                                 (f"{self.launch}:4:f32", "only 4 arguments"),
                                 (f"{self.launch}:1:f32:10001", "ends after 10000"),
                                 ("0:1:f32", "no kernel ran at call 0"), ("1:x:f32", "'x'"),
                                 ("1:2:float", "'float' is not a type"), ("1:2", "is not INDEX")):
            result = self.replay(self.archive, "--print", request).result
            self.assertEqual(result.status, 2, result)
            self.assertIn(message, result.stderr)

    def test_a_mismatch_gives_the_largest_error(self):
        code = harness.code_object("tests/cases/saxpy.hip", flags=["-DWRONG"])
        replay = self.replay(self.archive, "--tolerance", "f32:0.5:0", "--replace-kernel", f"saxpy={code}")
        self.assert_has(replay["mismatches"][0], expected="1555", actual="2555", largest_error="1000")
