"""What the tests of this folder share."""

import re
from pathlib import Path

import harness

SOURCE = "tests/window/state.hip"
AS_ON_HARDWARE = {"HRR_FOLLOW_POINTERS": 1}
WEIGHT = re.compile(rb"(?:..\xc2\x5e){4}", re.DOTALL)  # of tests/cases/training.hip


def size_of(archive: Path) -> int:
    return sum(path.stat().st_size for path in archive.rglob("*") if path.is_file())


def holds_weights(archive: Path) -> bool:
    return any(WEIGHT.search(path.read_bytes()) for path in archive.rglob("*") if path.is_file())


class CutTest(harness.Test):
    def kinds_of_state(self):
        """Each mode of state.hip, on the oldest and the newest of the selected SDKs."""
        sdks = self.each_sdk()
        for sdk in sdks[:1] + sdks[1:][-1:]:
            modes = ["memory", "host", "graphs", "textures", "threads"]
            for mode in modes + ["mappings"] * (sdk.version >= (6,)):
                yield sdk, mode

    def launches(self, archive: Path) -> list[int]:
        return [call["index"] for call in self.dump(archive)
                if re.fullmatch(r"hip\w*Launch\w*", call["api"])]

    def cut(self, archive: Path, *options: object, status: int = 0, **settings: object) -> Path:
        small = self.new_path()
        self.cutting = self.replay(archive, *options, "-o", small, **settings)
        self.assertEqual(self.cutting.result.status, status, self.cutting)
        self.assertEqual(list(self.folder.glob("*.draft-*")), [])
        return small

    def refusal(self, archive: Path, *options: object) -> str:
        self.assertFalse(self.cut(archive, *options, status=2).exists())
        return self.cutting.result.stderr

    def assert_faults_in_gather(self, archive: Path) -> harness.Replay:
        replay = self.replay(archive)
        self.assert_verdict(replay, "faulted")
        fault = replay["faults"][0]
        self.assertEqual((fault["kernel"], fault["work_item"]), ("gather", "(77, 0, 0)"))
        return replay
