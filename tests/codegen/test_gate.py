"""hrrgen's tasks, on a tiny project.

fixtures/tiny holds golden output. After a change to an emitter, refresh it and read the diff:

    hrrgen --root tests/codegen/fixtures/tiny --hip-include tests/codegen/fixtures/tiny/sdk2
"""

import shlex
import shutil

import harness
from codegen import project

API = "manifest/api.yaml"
HEADER = "sdk2/hip/hip_runtime_api.h"
BASELINE = "matrix/baseline.txt"


class Output(project.Test):
    def test_golden_output_comes_from_the_headers_alone(self):
        tiny = self.tiny()
        golden = tiny.output()
        shutil.rmtree(tiny.root / "generated")
        shutil.rmtree(tiny.root / "docs")
        tiny.hrrgen("--add-sdk", tiny.root / "sdk2", "--add-sdk", tiny.root / "sdk1")
        self.assertEqual(tiny.output(), golden)

    def test_second_run_changes_nothing(self):
        tiny = self.tiny()
        before = tiny.files()
        self.assertEqual(tiny.hrrgen().stdout, "")
        self.assertEqual(tiny.hrrgen("--check").stdout, "")
        self.assertEqual(tiny.files(), before)

    def test_files_are_replaced_and_not_rewritten(self):
        tiny = self.tiny()
        tiny.write("generated/hrr_api.h", "old")
        with open(tiny.root / "generated/hrr_api.h") as reader:
            tiny.hrrgen()
            self.assertEqual(reader.read(), "old")
        tiny.hrrgen("--check")

    def test_order_and_locale_mean_nothing(self):
        tiny = self.tiny()
        sections = []
        for line in tiny.read(API).splitlines(keepends=True):
            if line.startswith(" "):
                sections[-1].insert(1, line)
            else:
                sections.append([line])
        (tiny.root / API).unlink()
        for number, lines in enumerate(reversed(sections)):
            tiny.write(f"manifest/{number}.yaml", "".join(lines))
        tiny.hrrgen("--check", env={"LC_ALL": "tr_TR.UTF-8"})

    def test_crlf_and_bom_mean_nothing(self):
        tiny = self.tiny()
        for path, (_, _, content) in tiny.files().items():
            mark = b"\xef\xbb\xbf" if path.suffix == ".yaml" else b""
            path.write_bytes(mark + content.replace(b"\n", b"\r\n"))
        tiny.hrrgen("--check")

    def test_other_ways_to_write_the_same(self):
        tiny = self.tiny()
        tiny.edit(API, "ptr: out address", 'ptr: "out\\taddress\\n"')
        tiny.edit(API, "{reason: it runs the program's code}",
                  "\n    reason: >\n      it runs the\n      program's code\n    params:")
        tiny.edit(API, "since: 2.0.0", "since: 2.0.9, until: 2.0")
        tiny.edit("matrix/plan.yaml", '"1.0"', "1.0.0")
        tiny.write("manifest/more.yaml", "noop:\nreal:\n  hipWait:\n")
        tiny.write(BASELINE, tiny.read(BASELINE).replace("\n", " \n") + "\n")
        tiny.write("manifest/nothing.yaml", "---\n")
        tiny.hrrgen("--check")

    def test_bindings_change_only_their_table(self):
        tiny = self.tiny()
        before = tiny.output()
        tiny.write("manifest/more.yaml",
                   "architectures: {unreplayable: {gfx942: [hipWait, hipMove], default: [hipList]}}")
        tiny.hrrgen()
        self.assertEqual([path for path, text in tiny.output().items() if text != before[path]],
                         ["generated/hrr_api.c"])
        self.assertRegex(tiny.read("generated/hrr_api.c"),
                         r'"unreplayable", "gfx942", .*\s+HRR_API_hipMove,\s+HRR_API_hipWait,\s+}, 2')
        (tiny.root / "manifest/more.yaml").unlink()
        tiny.hrrgen()
        self.assertEqual(tiny.output(), before)

    def test_defaults_come_from_types(self):
        baseline = self.tiny().read(BASELINE)
        for line in ("hipWait real", "hipMove real", "__hipStart real", "hipShow unclassified"):
            self.assertIn(f"\n{line}\n", baseline)
        self.assertNotIn("hipInline", baseline)

    def test_odd_declarations_compile(self):
        tiny = self.tiny()
        tiny.declare("typedef long __word; struct hipS { int : 3; struct { int a; }; struct { int b; }; };"
                     "int hipNew(char, __word w, const hipS *const s, int spare, void *unused);")
        tiny.write("manifest/more.yaml", "real: {hipNew: {params: {spare: omit, unused: omit}}}")
        tiny.hrrgen()
        report = tiny.hrrgen("--explain", "hipNew").stdout
        for line in ("argument1: in char ", "w: in signed64 ", "spare: in omitted "):
            self.assertIn(line, report)
        self.assertIn("hipNew.s.b signed32\n", tiny.read("generated/schema.txt"))
        harness.run(["cc", "-fsyntax-only", "-Wall", "-Werror", "-iquote", ".", "-I", harness.ROOT,
                     *(tiny.root / "generated").glob("*.c")], cwd=tiny.root)

    def test_number_that_counts_no_list(self):
        tiny = self.tiny()
        tiny.declare("int hipNew(int account, const hipPair *input, int flags, int minCount);")
        tiny.hrrgen()

    def test_parameter_called_result(self):
        tiny = self.tiny()
        tiny.declare("int hipNew(float *result);")
        tiny.write("manifest/more.yaml", "real: {hipNew: {params: {result: out}}}")
        tiny.hrrgen()
        self.assertIn("hipNew.result out signed32\nhipNew.result(parameter) out float32\n",
                      tiny.read("generated/schema.txt"))

    def test_root_is_found_from_below(self):
        tiny = self.tiny()
        (tiny.root / "generated/hrr_api.h").unlink()
        result = harness.run([harness.command("hrrgen")], cwd=tiny.root / "matrix/workloads",
                             env={"HIP_PATH": tiny.include})
        self.assertEqual(result.stdout, "wrote generated/hrr_api.h\n")
        tiny.hrrgen("--check")

    def test_file_that_cannot_be_written(self):
        for path, options in [("docs/coverage.md", []), (BASELINE, ["--update-baseline"])]:
            tiny = self.tiny()
            (tiny.root / path).unlink()
            (tiny.root / path).mkdir()
            before = tiny.files()
            self.assertIn(f"{path}: Is a directory", tiny.hrrgen(*options, status=2).stderr)
            self.assertEqual(tiny.files(), before)

    def test_reasons_stay_text(self):
        tiny = self.tiny()
        tiny.edit(API, "it only watches", r'"a \"b\" | ??/ \\ \n é"')
        tiny.hrrgen()
        tiny.write("print.c", '#include "generated/hrr_api.c"\n#include <stdio.h>\n'
                   "int main(void) { fputs(hrr_functions[HRR_API_hipTrace].reason, stdout); }")
        harness.run(["cc", "-std=c11", "-I", harness.ROOT, "-iquote", ".", "print.c"], cwd=tiny.root)
        self.assertEqual(harness.run([tiny.root / "a.out"]).stdout, 'a "b" | ??/ \\ \n é')


class Hooks(project.Test):
    def build(self, side, source, status):
        tiny = self.tiny()
        tiny.write("hooks.c", f'#include "generated/hrr_{side}.h"\n{source}')
        return harness.run(["cc", "-shared", "-fPIC", "-iquote", ".", "-I", harness.ROOT, "hooks.c",
                            f"generated/hrr_{side}.c"], cwd=tiny.root, status=status).stderr

    def test_hooks_match_the_manifest(self):
        for side, hook, codec in [
            ("capture", "void hrr_capture_hook_{}(struct hrr_capture_call *c) {{}}\n",
             "void hrr_capture_codec_image(struct hrr_capture_call *c, const struct hrr_slot *s) {}"),
            ("playback", "bool hrr_replay_hook_{}(struct hrr_replay_call *c) {{ return 1; }}\n",
             "bool hrr_replay_codec_image(struct hrr_replay_call *c, const struct hrr_slot *s, "
             "const struct hrr_value *v) { return 1; }"),
        ]:
            with self.subTest(side=side):
                self.build(side, hook.format("load") + codec, 0)
                self.assertIn("hook_load", self.build(side, codec, 1))
                self.assertIn("hook_extra",
                              self.build(side, hook.format("load") + hook.format("extra") + codec, 1))


class Check(project.Test):
    def drift(self, tiny):
        before = tiny.files()
        result = tiny.hrrgen("--check", status=1)
        self.assertEqual(tiny.files(), before)
        return result.stdout

    def mend(self, report):
        """Runs the commands that a report gives."""
        for line in report.splitlines():
            if "run: hrrgen" in line:
                harness.run([harness.command("hrrgen"), *shlex.split(line.split("run: hrrgen")[1])])

    def test_hand_edit_of_any_file(self):
        for path in self.tiny().output():
            with self.subTest(path=path):
                tiny = self.tiny()
                tiny.write(path, tiny.read(path) + "/* mine */\n")
                report = self.drift(tiny)
                self.assertIn(f"changed: {path}\n", report)
                self.assertIn("\n-/* mine */\n", report)

    def test_missing_and_stray(self):
        tiny = project.Project.tiny(self.folder / "it's a $folder")
        (tiny.root / "generated/hrr_invoke.c").rename(tiny.root / "generated/old.c")
        report = self.drift(tiny)
        self.assertIn("missing: generated/hrr_invoke.c", report)
        self.assertIn("stray: generated/old.c", report)
        self.mend(report)
        tiny.hrrgen("--check")

    def test_drift_shows_without_diff(self):
        tiny = self.tiny()
        tiny.write("generated/hrr_api.h", "old")
        self.assertIn("changed: generated/hrr_api.h\n(cannot run diff: ",
                      tiny.hrrgen("--check", status=1, env={"PATH": self.folder}).stdout)

    def test_stray_of_someone_else_is_kept(self):
        tiny = self.tiny()
        tiny.write("generated/models/notes", "mine")
        tiny.hrrgen()
        self.assertIn("stray: generated/models/notes", self.drift(tiny))
        self.assertEqual(tiny.read("generated/models/notes"), "mine")

    def test_edited_model_is_not_taken_as_fact(self):
        tiny = self.tiny()
        tiny.edit("generated/models/1.0.0.txt", "hipKindFar 10", "hipKindFar 11")
        self.assertIn("changed: generated/models/1.0.0.txt", self.drift(tiny))
        self.assertIn("1.0.0.txt has been edited", tiny.hrrgen(status=2).stderr)
        tiny.hrrgen("--add-sdk", tiny.root / "sdk1")
        tiny.hrrgen("--check")

    def test_baseline_moves_only_when_asked(self):
        tiny = self.tiny()
        baseline = tiny.read(BASELINE)
        tiny.write("manifest/more.yaml", "noop: {hipWait: {reason: x}}")
        tiny.edit(API, "hipTrace", "hipWatch")
        tiny.hrrgen()
        self.assertEqual(tiny.read(BASELINE), baseline)
        report, accepted = self.drift(tiny), tiny.hrrgen("--update-baseline").stdout
        for line in ("reclassified: hipWait (real -> noop)", "added: hipWatch", "removed: hipTrace"):
            self.assertIn(line, report)
            self.assertIn(line, accepted)
        self.assertIn("count noop 2\n", tiny.read(BASELINE))
        self.assertIn("No function was added", tiny.hrrgen("--update-baseline").stdout)
        tiny.hrrgen("--check")

    def test_baseline_of_classes_alone(self):
        tiny = self.tiny()
        lines = [" ".join(line.split()[:3 if line.startswith("count") else 2]) + "\n"
                 for line in tiny.read(BASELINE).splitlines() if not line.startswith("#")]
        tiny.write(BASELINE, "# The accepted class of each function. To accept a change, run "
                             "hrrgen --update-baseline.\n" + "".join(lines))
        report = self.drift(tiny)
        self.assertIn("it held only classes", report)
        self.assertNotIn("hipTake", report)
        self.mend(report)
        tiny.hrrgen("--check")

    def test_wrong_count_in_the_baseline(self):
        tiny = self.tiny()
        tiny.edit(BASELINE, "count noop 1", "count noop 9")
        self.assertIn("-count noop 9", self.drift(tiny))

    def test_headers_with_no_model_meet_the_nearest(self):
        tiny = self.tiny()
        tiny.edit("sdk2/hip/hip_version.h", "MINOR 0", "MINOR 1")
        self.assertIn("agree with the model of 2.0.0", tiny.hrrgen("--check").stdout)
        tiny.declare("int hipNew(int n);")
        report = self.drift(tiny)
        self.assertIn("added function hipNew: int hipNew(int n)", report)
        self.mend(report)
        tiny.hrrgen("--update-baseline")
        tiny.hrrgen("--check")
        self.assertIn('{"2.1.0", 2, 1,', tiny.read("generated/hrr_api_types.c"))


class AddSdk(project.Test):
    def test_prints_what_changed(self):
        tiny = self.tiny()
        (tiny.root / "generated/models/2.0.0.txt").unlink()
        tiny.write("sdk2/.info/version", "2.0.7-38\n")
        report = harness.run([harness.command("hrrgen"), "--root", tiny.root, "--add-sdk",
                              tiny.root / "sdk2"]).stdout
        for line in ("added function hipLoad: hipPair hipLoad(const void *image)",
                     "changed enumerator hipKind.hipKindFar: 10 -> 20",
                     "changed field hipPlace.at.far: int at offset 0 -> int64_t at offset 0",
                     "wrote generated/models/2.0.7.txt"):
            self.assertIn(line, report)

    def test_finds_a_new_header(self):
        tiny = self.tiny()
        tiny.write("sdk2/hip/amd_detail/hip_new_ext.h", 'extern "C" {\nint hipNewExt(int n);\n}\n')
        tiny.write("sdk2/hip/helper.h", "#error for the compiler alone\nint hipHelp(int n);\n")
        report = tiny.hrrgen("--add-sdk", tiny.include).stdout
        self.assertIn("added function hipNewExt: int hipNewExt(int n)", report)
        self.assertIn("the dispatch table gave their signatures: __hipStart\n", report)
        self.assertIn("so its exports were not checked", report)

    def test_names_exports_that_no_header_declares(self):
        tiny = self.tiny()
        tiny.write("lib/runtime.cpp", 'extern "C" { int hipWait() { return 0; } void hiprtcOther() {}'
                   "int hipHidden() { return 0; } } int hipMove(int) { return 0; }")
        harness.run(["c++", "-shared", "runtime.cpp", "-o", "libamdhip64.so"], cwd=tiny.root / "lib")
        refusals = tiny.hrrgen("--add-sdk", tiny.include, status=2).stderr.splitlines()
        self.assertEqual([line.split(": ")[1] for line in refusals], ["_Z7hipMovei", "hipHidden"])
        tiny.write("manifest/more.yaml",
                   "real: {hipHidden: {declare: {returns: int}}, hipMove: {mangled: _Z7hipMovei}}")
        tiny.hrrgen("--add-sdk", tiny.include)
        tiny.write("lib/libamdhip64.so", "INPUT(libamdhip64.so.7)")
        self.assertIn("libamdhip64.so: ", tiny.hrrgen("--add-sdk", tiny.include, status=2).stderr)

    def test_release_that_was_never_run_is_marked(self):
        tiny = self.tiny()
        tiny.write("matrix/more.yaml", 'run_on: ["1.0"]')
        tiny.hrrgen()
        coverage = tiny.read("docs/coverage.md")
        self.assertIn("HIP 2.0.0 were generated from headers, and have never been run", coverage)
        self.assertIn("`hipLoad` | manual | 2.0.0 (generated from headers, never run) |", coverage)
        self.assertIn("`hipWait` | real | all |", coverage)

    def test_release_replaces_its_series(self):
        tiny = self.tiny()
        tiny.hrrgen("--add-sdk", tiny.root / "sdk1", "--release", "1.0.5")
        self.assertEqual(sorted(path.name for path in (tiny.root / "generated/models").iterdir()),
                         ["1.0.5.txt", "2.0.0.txt"])

    def test_bad_usage(self):
        tiny = self.tiny()
        for options, words in [(["--add-sdk", tiny.root], "no hip/hip_runtime_api.h"),
                               (["--add-sdk", tiny.include, "--release", "../x"], "cannot name"),
                               (["--release", "1.0.0"], "goes with one --add-sdk"),
                               (["--check", "--update-baseline"], "one task"),
                               (["--root", self.folder], "no .yaml file"),
                               (["--update"], "'--update'; did you mean '--update-baseline'?"),
                               (["--roo", "--root"], "unknown option '--roo'"),
                               (["--explai=hipTake"], "unknown option '--explai=hipTake'"),
                               (["--check=yes"], "'--check' takes no value"),
                               (["-x"], "unknown option '-x'"),
                               (["extra"], "unexpected argument")]:
            self.assertIn(words, tiny.hrrgen(*options, status=2).stderr)


class Compatibility(project.Test):
    VERSION = "include/hrr/archive.h"

    def committed(self):
        tiny = self.tiny()
        tiny.write(self.VERSION, "#define HRR_FORMAT_VERSION 1\n")
        git = ["git", "-C", tiny.root, "-c", "user.name=test", "-c", "user.email=test@localhost",
               "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            harness.run([*git, *command])
        return tiny

    def test_additions_need_no_new_version(self):
        tiny = self.committed()
        tiny.declare("int hipAaa(int n);")
        tiny.edit(HEADER, "hipKind kind;", "int first; hipKind kind;")
        tiny.hrrgen("--check-compat", "HEAD")

    def test_losses_need_one(self):
        for path, old, new, words in [
            (API, "hipTrace", "hipWatch", "  gone: hipTrace\n"),
            (API, "at.far: when=else", "at.far: omit", "gone: hipMove.place.at.far\n"),
            (API, "size: role", "bytes: role", "gone: hipTake.size\n"),
            (API, "ptr: out address", "ptr: out opaque", "hipTake.ptr (out address -> out opaque)"),
            (HEADER, "long far", "double far", "changed: hipMove.place.at.far (signed64 ->"),
        ]:
            with self.subTest(words=words):
                tiny = self.committed()
                tiny.edit(path, old, new)
                self.assertIn(words, tiny.hrrgen("--check-compat", "HEAD", status=1).stdout)
                tiny.edit(self.VERSION, "1", "2")
                tiny.hrrgen("--check-compat", "HEAD")

    def test_header_with_no_version(self):
        tiny = self.committed()
        tiny.write(self.VERSION, "")
        self.assertIn("does not define HRR_FORMAT_VERSION",
                      tiny.hrrgen("--check-compat", "HEAD", status=2).stderr)

    def test_unknown_revision(self):
        tiny = self.committed()
        for revision in ("nowhere", "--help"):
            self.assertIn(f"at revision '{revision}'",
                          tiny.hrrgen(f"--check-compat={revision}", status=2).stderr)


class Explain(project.Test):
    def test_alias(self):
        report = self.tiny().hrrgen("--explain", "hipTake_spt").stdout
        for line in ("1.0.0  hipError_t hipTake_spt(void **p, uint64_t n)  (generated/models/1.0.0",
                     f"Class: real  ({API}:11)", f"per-thread form of hipTake  ({API}:20)",
                     f"ptr: out address  ('out address' at {API}:11)"):
            self.assertIn(line, report)

    def test_default(self):
        report = self.tiny().hrrgen("--explain", "hipMove").stdout
        for line in ("Class: real  (a default, from its types)", "place: in struct  (from its type)",
                     f"hipPlace.at.near: address when=hipKindNear  ({API}:9)"):
            self.assertIn(line, report)

    def test_traits_handles_and_bindings(self):
        tiny = self.tiny()
        tiny.write("manifest/more.yaml", "architectures: {unreachable: {gfx942: [hipWait, hipList]}}")
        report = tiny.hrrgen("--explain", "hipList").stdout
        for line in ("trait: local", "unreachable on gfx942  (manifest/more.yaml:1)",
                     f"hipQueue_t: handle queue  ({API}:2)"):
            self.assertIn(line, report)

    def test_summary(self):
        rows = [line.split() for line in self.tiny().hrrgen("--summary").stdout.splitlines()]
        self.assertEqual(rows[1], ["T0", "3", "0", "0", "0", "0", "3", "100%", "memory"])
        self.assertEqual(rows[3][:8], ["all", "6", "1", "1", "1", "1", "10", "80%"])

    def test_absent_and_unknown(self):
        tiny = self.tiny()
        self.assertIn("1.0.0  not declared", tiny.hrrgen("--explain", "hipLoad").stdout)
        self.assertIn("did you mean 'hipLoad'?", tiny.hrrgen("--explain", "hipLaod", status=2).stderr)
