"""Taking in new headers and a new manifest, in a copy of the project, and building that copy."""

import shutil

import harness
from codegen.project import Project


class Upgrade(harness.Test):
    def change_headers(self, copy):
        copy.edit("sdk/hip/hip_runtime_api.h", "hipError_t hipKernelGetLibrary(",
                  "hipError_t hipKernelSetCacheConfig(hipKernel_t kernel, hipFuncCache_t config, "
                  "hipDevice_t device);\nhipError_t hipKernelGetLibrary(")
        copy.edit("sdk/hip/driver_types.h", "} hipMemcpy3DParms;", "int novelty;\n} hipMemcpy3DParms;")
        report = copy.hrrgen("--check", status=1).stdout
        self.assertIn("added: hipKernelSetCacheConfig (real)", report)
        self.assertIn("added field hipMemcpy3DParms.novelty", report)

    def change_manifest(self, copy):
        copy.edit("manifest/interop.yaml",
                  "  hipDestroyExternalMemory:\n    reason: the memory belongs to another API\n", "")
        copy.edit("manifest/devices.yaml", "  hipInit: {}\n", "")
        copy.write("manifest/more.yaml", "manual: {hipInit: {pending: true}}\n"
                   "architectures: {unreplayable: {gfx90a: [hipMemsetD8]}}")
        copy.edit("manifest/architectures.yaml", "[hipArray", "[hipMemsetD32, hipArray")

    def replay_with(self, build, archive, sdk, arch="gfx90a"):
        return harness.Replay(harness.run(
            [*harness.softgpu("--arch", arch), build / "bin/hrr-replay", "--json",
             "--continue-on-error", *sdk.replay_options(), archive],
            status=None))

    def test_old_archives_follow_the_new_tables(self):
        sdk = harness.sdk("7.2.4")
        program = harness.program("tests/codegen/upgraded.cpp", sdk)
        plain, skipped, bound = (self.record(program, mode) for mode in ("plain", "skipped", "bound"))
        for archive in (skipped, bound):
            self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

        copy = Project(self.folder / "project", self.folder / "project/sdk")
        shutil.copytree(harness.ROOT, copy.root, symlinks=True,
                        ignore=shutil.ignore_patterns(".*", "build", "build-*", "tests"))
        shutil.copytree(sdk.include / "hip", copy.include / "hip")
        self.change_headers(copy)
        self.change_manifest(copy)
        copy.hrrgen()
        copy.hrrgen("--check", status=1)
        copy.hrrgen("--update-baseline")
        copy.hrrgen("--check")

        build = self.folder / "build"
        harness.run(["cmake", "-S", copy.root, "-B", build, "-G", "Ninja", "-DHRR_GENERATOR=OFF",
                     "-DCMAKE_BUILD_TYPE=None"])
        harness.run(["cmake", "--build", build, "--target", "hrr-replay", "hrr-replay-worker"],
                    timeout=1000)

        replay = self.replay_with(build, plain, sdk)
        self.assert_verdict(replay, "reproduced")
        self.assertEqual(replay["checks"]["bytes"], 4)
        replay = self.replay_with(build, skipped, sdk)
        self.assert_verdict(replay, "inconclusive")
        self.assertEqual(replay.result.stderr.count("hipDestroyExternalMemory is skipped"), 1)
        replay = self.replay_with(build, bound, sdk)
        self.assert_verdict(replay, "refused")
        self.assertEqual([each["api"] for each in replay["refused"]], ["hipMemsetD8", "hipInit"])
        self.assertIn("cannot replay it yet", replay["refused"][1]["reason"])
        replay = self.replay_with(build, plain, sdk, "gfx942")
        self.assertEqual([each["api"] for each in replay["refused"]], ["hipMemsetD32"])
