"""Archives of every released format must open and replay in every later release."""

from pathlib import Path

import harness
from archive.tool import tool

FROZEN = sorted((Path(__file__).parent / "frozen").glob("format-*"))


class Frozen(harness.Test):
    def test_two_releases_are_kept_as_folders_and_packed(self):
        version = self.info(self.record(harness.case("saxpy")))["format_version"]
        current = [path for path in FROZEN if path.name.startswith(f"format-{version}-")]
        self.assertEqual([path.is_dir() for path in current], [True, False] * 2)

    def test_they_read_as_they_were_recorded(self):
        for archive in FROZEN:
            with self.subTest(archive.name):
                tool("info", "--verify", archive)
                [process] = self.info(archive)["processes"]
                self.assertEqual([process[key] for key in ("complete", "threads", "launches")],
                                 [True, 2, 3])
                self.assertIn(f"hip-{process['runtime']['release']}.hrr", archive.name)
                calls = {call["api"]: call for call in self.dump(archive, "--nodes", "--payloads")}
                self.assertEqual(calls["hipSetDevice"]["result"], "hipErrorInvalidDevice")
                self.assertEqual(calls["hipMemcpyToSymbol"]["args"]["symbol"]["name"], "bias")
                self.assertEqual(calls["hipMemcpyToSymbol"]["before"]["upload"][0]["data"]["hex"],
                                 "07000000")
                self.assertEqual([node["kind"] for node in calls["hipGraphLaunch"]["nodes"]],
                                 ["kernel", "copy"])

    def test_they_replay(self):
        for archive in FROZEN:
            recorded = tuple(map(int, self.info(archive)["processes"][0]["runtime"]["release"].split(".")))
            # Code from a newer compiler is beyond an older runtime.
            for sdk in [sdk for sdk in self.each_sdk() if sdk.version >= recorded]:
                with self.subTest(archive.name, sdk=sdk.name):
                    replay = self.replay(archive, sdk=sdk)
                    self.assert_verdict(replay, "reproduced")
                    self.assertGreaterEqual(replay["checks"]["bytes"], 3 * 64 + 128)
