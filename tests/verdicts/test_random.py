"""Random programs with no race are reproduced, and diverge if a launch that they rely on is wrong.

HRR_TEST_SEEDS=FIRST-LAST chooses other seeds, as scripts/sweep-verdicts does.
"""

import os
import random
import shutil
import struct

import harness

SOURCE = "tests/verdicts/random_program.hip"
# See PATCHED in random_kernels.h.
WRONG_BYTE, NO_WRITE = 0x5EED0001, 0x5EED0002
LIMIT = ("--max-wall-seconds", 200)


def seeds():
    """The defaults have a wait on an idle stream, an early fill, and threads that share a stream."""
    for span in os.environ.get("HRR_TEST_SEEDS", "1,9,32,33").split(","):
        first, _, last = span.partition("-")
        yield from range(int(first), int(last or first) + 1)


class RandomPrograms(harness.Test):
    def replacement(self, kernels, code, marker, launch):
        self.assertIn(struct.pack("<I", marker), code)
        path = self.folder / f"{marker:x}-{launch}.co"
        path.write_bytes(code.replace(struct.pack("<I", marker), struct.pack("<I", launch)))
        return [f"--replace-kernel={kernel}={path}" for kernel in kernels]

    def check_seed(self, seed, sdk, program, code):
        # With a delay, work is still in flight at the calls that follow it.
        archive = self.record(program, seed, gpu=("--delay", 1000) if seed % 2 else ())
        outcome = self.recording.json()
        plain = self.replay(archive, *LIMIT, sdk=sdk)
        if outcome["doubtful"] and plain["verdict"] == "inconclusive":
            return
        if outcome["read"] or plain["verdict"] != "unchecked":
            self.assert_verdict(plain, "reproduced")
        self.assertEqual(plain["caveats"], [], plain)

        kernels = {kernel["symbol"] for kernel in self.info(archive)["processes"][0]["kernels"]} - {"keep"}
        choose = random.Random(seed).choice
        trials = [(WRONG_BYTE, 0, plain["verdict"])]  # no launch has the number 0
        trials += [(marker, choose(launches), "diverged")
                   for marker, launches in ((WRONG_BYTE, outcome["read"]),
                                            (NO_WRITE, outcome["needed"])) if launches]
        for marker, launch, verdict in trials:
            replacement = self.replacement(kernels, code, marker, launch)
            self.assert_verdict(self.replay(archive, *LIMIT, *replacement, sdk=sdk), verdict)

    def test_seeds(self):
        for sdk in self.each_sdk():
            program = harness.program(SOURCE, sdk)
            code = harness.code_object(SOURCE, sdk, flags=["-DWRONG"], bare=True).read_bytes()
            for seed in seeds():
                with self.subTest(sdk=sdk.name, seed=seed):
                    try:
                        self.check_seed(seed, sdk, program, code)
                    finally:
                        shutil.rmtree(self.folder)
                        self.folder.mkdir()
