"""Kernel arguments for each form of launch, and the code that is stored."""

import json
import struct

import harness
from recorded import CaptureTest, blob, is_unreadable, kernels, program

PREFIX = "hipv4-amdgcn-amd-amdhsa--"
KEEP = ("--keep-debug-info",)
SMALL_AND_LARGE = [b"\2", struct.pack("q", 30)]


class CodeTest(CaptureTest):
    def bundle(self, files, *options):
        """A bundle of the bare code objects in `files`, by target."""
        path = self.new_path(".co")
        targets = ["host-x86_64-unknown-linux-gnu", *(PREFIX + target for target in files)]
        harness.run(["clang-offload-bundler-19", "--type=o", "--bundle-align=4096", *options,
                     f"--targets={','.join(targets)}", "--input=/dev/null", f"--output={path}",
                     *(f"--input={file}" for file in files.values())])
        return path


class Launches(CodeTest):
    def test_registered_kernel(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                process = self.read(self.record(program("launches", sdk), "forms"))
                (memory,) = process.allocations()
                found = [process.one("hipLaunchKernel")["args"]["args"],
                         process.one("hipExtLaunchKernel")["args"]["args"],
                         [call["args"]["arg"] for call in process.named("hipSetupArgument")],
                         process.one("hipGraphAddKernelNode")["args"]["pNodeParams"]["kernelParams"],
                         process.one("hipLaunchCooperativeKernel")["args"]["kernelParams"]]
                self.assertEqual([list(map(blob, arguments)) for arguments in found],
                                 [[memory, struct.pack("i", amount)] for amount in range(1, 6)])
                self.assertEqual(process.note("kernel")["arguments"],
                                 [{"offset": 0, "size": 8, "kind": "global_buffer"},
                                  {"offset": 8, "size": 4, "kind": "by_value"}])
                managed = process.note("variable")
                self.assertEqual((managed["name"], process.extracted("*-variable.bin")),
                                 ("shared_total", [struct.pack("i", 9)]))

    def test_module_kernel(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                process = self.read(self.record(program("modules", sdk), "launch_forms",
                                                kernels()))
                (memory,) = process.allocations()
                for api in ("hipModuleLaunchKernel", "hipHccModuleLaunchKernel"):
                    packed = blob(process.one(api)["args"]["extra"])
                    self.assertEqual(struct.unpack("8sbq", packed), (memory, 2, 30))
                extended = process.one("hipExtModuleLaunchKernel")["args"]
                self.assertEqual(list(map(blob, extended["kernelParams"])),
                                 [memory, *SMALL_AND_LARGE])
                self.assertEqual((extended["globalWorkSizeX"], extended["localWorkSizeX"]), (256, 64))
                self.assertEqual([extended["startEvent"], extended["stopEvent"]],
                                 [call["args"]["event"] for call in process.named("hipEventCreate")])

    def test_function_handle_of_a_registered_kernel(self):
        for sdk in self.each_sdk(since=(6, 2)):
            with self.subTest(sdk=sdk.name):
                process = self.read(self.record(program("launches", sdk), "by_handle"))
                ((kernel, arguments),) = process.launches()
                self.assertEqual((kernel["name"], arguments[1]), ("add", struct.pack("i", 7)))

    def test_kernel_of_a_library(self):
        for sdk in self.each_sdk(since=(7, 2)):
            process = self.read(self.record(program("modules", sdk), "library",
                                            kernels()))
            ((kernel, arguments),) = process.launches()
            self.assertEqual((kernel["name"], arguments[1:]), ("add", SMALL_AND_LARGE))


class Storage(CodeTest):
    def test_modules_with_one_kernel_name_stay_apart(self):
        files = [kernels(bare=True, flags=flags)
                 for flags in ((), ("-DAMOUNT=100", "-g"))]
        for mode in ("from_memory", "from_files"):
            with self.subTest(mode=mode):
                process = self.read(self.record(program("modules"), mode, *files, options=KEEP))
                self.assertEqual(self.recording.stdout, "33\n132\nok\n")
                self.assertEqual([process.code(kernel["module"]) for kernel, _ in process.launches()],
                                 [[file.read_bytes()] for file in files])

    def test_debug_sections_are_stripped(self):
        file = kernels(bare=True, flags=("-DAMOUNT=100", "-g"))
        archive = self.record(program("modules"), "from_files", file)
        (code,) = self.read(archive).code(1)
        for text in (b"tests/runtime/programs", b"clang version"):
            self.assertIn(text, file.read_bytes())
            self.assertNotIn(text, code)
        self.assert_verdict(self.replay(archive), "reproduced")

    def test_only_used_bundles_are_stored(self):
        foreign = kernels(flags=("-DAMOUNT=100",))
        process = self.read(self.record(program("modules"), "registered",
                                        kernels(), foreign))
        self.assertEqual((self.recording.stdout, self.recording.stderr), ("33\nok\n", ""))
        self.assertEqual([len(process.notes(name))
                          for name in ("module", "code_object", "kernel", "variable")], [1, 1, 1, 0])

    def test_module_with_thousands_of_kernels_is_stored_once(self):
        count, source = 2000, self.folder / "many.hip"
        source.write_text("".join(
            f'extern "C" __attribute__((global)) void k{i}(int *total) {{ ++*total; }}\n'
            for i in range(count)))
        file = harness.code_object(source, bare=True, flags=("-nogpuinc", "-nogpulib"))
        process = self.read(self.record(program("modules"), "many_kernels", file, count))
        self.assertEqual(self.recording.stdout, f"{count}\nok\n")
        self.assertEqual([len(process.notes(name)) for name in ("code_object", "kernel")], [1, count])
        self.assertLess(process.summary["payload_bytes"], 2 * file.stat().st_size)

    def test_code_is_noted_for_used_devices_and_stored_once(self):
        archive = self.record(program("launches"), "second_device", gpu=("--gpus", 3))
        process = self.read(archive)
        notes = process.notes("code_object")
        self.assertEqual([note["device"] for note in notes], [2, 1])
        self.assertEqual(notes[0]["payload"], notes[1]["payload"])
        self.assertEqual(process.one("hipMemcpyFromSymbol")["device"], 1)

    def test_loaded_code_is_noted_for_a_device_that_comes_later(self):
        archive = self.record(program("modules"), "on_later_device", kernels(), gpu=("--gpus", 3))
        first, later = self.read(archive).notes("code_object")
        self.assertEqual((first["device"], later), (0, first | {"device": 2}))

    def test_forked_child_stores_the_code_again(self):
        parent, child = self.read_all(self.record(program("modules"), "before_and_after_fork",
                                                  kernels()))
        self.assertEqual((child.note("kernel"), len(child.code(1))), (parent.note("kernel"), 1))
        packed = blob(child.one("hipGraphAddKernelNode")["args"]["pNodeParams"]["extra"])
        self.assertEqual(struct.unpack("Qbq", packed), (0, 2, 30))

    def check_choice(self, sdk, device, bundle, *targets):
        """The runtime hands the loader one of the stored entries, and nothing else is stored."""
        dumps = self.new_path("")
        dumps.mkdir()
        archive = self.record(program("modules", sdk), "load", bundle, options=KEEP,
                              gpu=("--arch", device, "--dump-code", dumps))
        process = self.read(archive)
        self.assertEqual([note["target"] for note in process.notes("code_object")],
                         [PREFIX + target for target in targets])
        (loaded,) = [file.read_bytes() for file in dumps.iterdir()
                     if b"unused.kd" in file.read_bytes()]
        self.assertTrue(loaded in process.code(1), "the loaded code is not stored")
        if len(targets) > 1:
            again = self.new_path("")
            again.mkdir()
            self.replay(archive, sdk=sdk, env={"HRR_SOFTGPU_DUMP_CODE": again})
            self.assertTrue(loaded in [file.read_bytes() for file in again.iterdir()],
                            "replay loads another entry")
        self.assertEqual(sum(path.read_bytes().count(b"\x7fELF") for path in archive.glob("*/*")),
                         len(targets))

    def test_choice_by_features(self):
        targets = ["gfx908", *(f"gfx90a:sramecc{ecc}:xnack{xnack}" for ecc in "+-" for xnack in "+-")]
        bundle = kernels(arch=",".join(targets))
        for sdk in self.each_sdk():
            for target in targets[1:]:
                with self.subTest(sdk=sdk.name, target=target):
                    self.check_choice(sdk, target, bundle, target)

    def test_choice_of_a_generic_target(self):
        for sdk in self.each_sdk(since=(6, 4)):
            exact = kernels(sdk, arch="gfx942", bare=True, flags=("-mcode-object-version=6",))
            # clang 19 cannot build for this family, whose code is gfx942's under another number.
            code, generic = bytearray(exact.read_bytes()), self.new_path(".co")
            code[48], code[51] = 0x5f, 1
            generic.write_bytes(code)
            files = {"gfx90a": kernels(bare=True), "gfx9-4-generic": generic}
            with self.subTest(sdk=sdk.name):
                self.check_choice(sdk, "gfx942", self.bundle(files), "gfx9-4-generic")
                self.check_choice(sdk, "gfx942", self.bundle(files | {"gfx942": exact}),
                                  "gfx9-4-generic", "gfx942")

    def test_compressed_bundle(self):
        for sdk in self.each_sdk(since=(7,)):
            files = {target: kernels(arch=target, bare=True) for target in ("gfx908", "gfx90a")}
            self.check_choice(sdk, "gfx90a", self.bundle(files, "--compress"), "gfx90a")

    def test_ambiguous_choice_stores_each(self):
        file = kernels(bare=True)
        bundle = self.bundle({"gfx90a:xnack-": file, "gfx90a:xnack+": file, "gfx908": file})
        bundle.write_bytes(bundle.read_bytes().replace(b"--gfx908", b"--gfx90a"))
        process = self.read(self.record(program("modules"), "load", bundle))
        self.assertCountEqual([note["target"] for note in process.notes("code_object")],
                              [PREFIX + "gfx90a", PREFIX + "gfx90a:xnack-"])


class FromTheLoader(CodeTest):
    """Code in a wrapping that HIP reads and capture does not, as kpack files and SPIR-V are."""

    def foreign(self, code):
        """A bundle whose host entry has a longer name than capture accepts."""
        entries = [(b"host-x86_64-unknown-linux-" + b"gnu" * 400, 0),
                   (f"{PREFIX}gfx90a".encode(), code.stat().st_size)]
        table = b"".join(struct.pack("3Q", 4096, size, len(name)) + name for name, size in entries)
        path = self.new_path(".co")
        path.write_bytes((b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("Q", 2) + table).ljust(4096, b"\0")
                         + code.read_bytes())
        return path

    def setUp(self):
        self.codes = [kernels(bare=True, flags=flags) for flags in ((), ("-DAMOUNT=100", "-g"))]
        self.bundles = [self.foreign(code) for code in self.codes]

    def check(self, sdk, mode, count=2, env=None):
        archive = self.record(program("modules", sdk), mode, *self.bundles[:count], options=KEEP,
                              env=env)
        self.assertEqual(self.recording.stderr, "")
        process = self.read(archive)
        self.assertEqual({note["target"] for note in process.notes("code_object")}, {""})
        self.assertEqual([process.code(kernel["module"]) for kernel, _ in process.launches()],
                         [[code.read_bytes()] for code in self.codes[:count]])
        self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_each_way_of_loading(self):
        for sdk in self.each_sdk():
            for mode in ("each_registered", "from_memory"):
                with self.subTest(sdk=sdk.name, mode=mode):
                    self.check(sdk, mode)

    def test_variable_that_is_used_before_any_kernel(self):
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                archive = self.record(program("modules", sdk), "variable_first", self.bundles[0])
                self.assertEqual(self.recording.stderr, "")
                self.assert_verdict(self.replay(archive, sdk=sdk), "reproduced")

    def test_library_in_a_file(self):
        for sdk in self.each_sdk(since=(7, 2)):
            self.check(sdk, "library", count=1)

    def test_code_that_was_loaded_before_its_use(self):
        eager = {"HIP_ENABLE_DEFERRED_LOADING": 0}
        self.check(harness.installed_sdk(), "each_registered", count=1, env=eager)
        # Two such modules with one kernel name cannot be told apart, and neither is guessed.
        archive = self.record(program("modules"), "each_registered", *self.bundles, env=eager)
        self.assertEqual(self.recording.stdout, "33\n132\nok\n")
        self.assertIn("is not stored", self.recording.stderr)
        self.assert_verdict(self.replay(archive), "refused")


class BadImages(CodeTest):
    def test_each_gets_its_own_warning(self):
        file = kernels(bare=True)
        elf, bundle = bytearray(file.read_bytes()), bytearray(self.bundle({"gfx90a": file}).read_bytes())
        (sections,) = struct.unpack_from("Q", elf, 40)
        struct.pack_into("Q", elf, sections + 64 + 32, 1 << 40)
        struct.pack_into("Q", bundle, bundle.index(PREFIX.encode()) - 16, 1 << 40)
        paths = [self.new_path(".co") for _ in range(3)]
        for path, image in zip(paths, (elf, bundle, b".version 7.0\n" * 8)):
            path.write_bytes(image)

        process = self.read(self.record(program("modules"), "at_edge", *paths))
        self.assertEqual([note["kind"] for note in process.notes("caveat")],
                         ["image_malformed", "image_malformed", "image_unknown"])
        self.assertEqual(self.recording.stderr.count("is not stored"), 3)
        self.assertEqual(process.notes("code_object"), [])

    def test_code_with_damaged_metadata_is_stored_with_a_caveat(self):
        path = self.new_path(".co")
        code = bytearray(kernels(bare=True).read_bytes())
        # MessagePack gives this byte no meaning.
        code[code.index(b"AMDGPU\0\0") + 8] = 0xc1
        path.write_bytes(code)
        process = self.read(self.record(program("modules"), "at_edge", path))
        self.assertEqual((process.note("caveat")["kind"], len(process.code(1))), ("metadata", 1))

    def test_sandbox_that_forbids_the_quick_probe(self):
        archive = self.record(program("modules"), "sandboxed", kernels())
        self.assertEqual((self.recording.stdout, self.recording.stderr), ("33\nok\n", ""))
        self.assert_verdict(self.replay(archive), "reproduced")
