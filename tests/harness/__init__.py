"""What the end-to-end tests stand on.

    import harness

    class Saxpy(harness.Test):
        def test_round_trip(self):
            for sdk in self.each_sdk():
                with self.subTest(sdk=sdk.name):
                    archive = self.record(harness.case("saxpy", sdk))
                    self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

Settings come from the environment:

    HRR_BUILD_DIR   the build to test (default: build)
    HRR_SDK_DIR     where scripts/fetch-sdks unpacked the SDKs (default: .sdk)
    HRR_TEST_SDKS   "all", or releases with commas between (default: the installed one)
    HRR_TEST_ARCH   the processor of programs that name none, which then run on the newest release
                    (default: gfx90a). See scripts/check-processors
    HRR_TEST_CACHE  where compiled programs are kept (default: test-cache in the build)
"""

from .commands import OWN_PAGES, Result, command, run, softgpu
from .paths import BUILD, CASES, PRIVATE, ROOT, SDK_DIR
from .programs import Program, case, code_object, program, shared_library
from .sdks import ARCH, RELEASES, Sdk, installed_sdk, sdk, sdk_with, selected_sdks
from .testcase import Replay, Test

__all__ = [
    "ARCH", "BUILD", "CASES", "OWN_PAGES", "PRIVATE", "RELEASES", "ROOT", "SDK_DIR",
    "Program", "Replay", "Result", "Sdk", "Test",
    "case", "code_object", "command", "installed_sdk", "program", "run", "sdk", "sdk_with", "selected_sdks",
    "shared_library", "softgpu",
]
