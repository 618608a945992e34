"""The checked-in output against the real headers and libraries."""

import re

import harness

TYPES = """
#include <cstddef>
#include <hip/hip_runtime.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#include <hip/hip_gl_interop.h>
#endif
#define SIZE(type, size) static_assert(sizeof(type) == size);
#define FIELD(type, path, offset, size) \\
    static_assert(offsetof(type, path) == offset && sizeof(((type *)0)->path) == size);
#define VALUE(name, value) static_assert((int)name == value);
"""

# As C, the header has no overloads, so a function's name gives its type.
FUNCTIONS = """
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <tuple>
template <class T> constexpr unsigned size_of = sizeof(T);
template <> constexpr unsigned size_of<void> = 0;
template <class R, class... A> R result(R (*)(A...));
template <class R, class... A> std::tuple<A...> parameters(R (*)(A...));
template <class T, unsigned size> constexpr bool points_to()
{
    if constexpr (size == 0 || std::is_void_v<std::remove_pointer_t<T>>)
        return true;
    else
        return std::is_pointer_v<T> && sizeof(std::remove_pointer_t<T>) == size;
}
#define _Bool bool
#undef __cplusplus
#include <hip/hip_runtime_api.h>
#define AT(name, i) std::tuple_element_t<i, decltype(parameters(name))>
#define FUNCTION(name, count, size) \\
    static_assert(std::tuple_size_v<decltype(parameters(name))> == count && \\
                  size_of<decltype(result(name))> == size);
#define PARAMETER(name, i, size, is_float, target) \\
    static_assert(sizeof(AT(name, i)) == size && points_to<AT(name, i), target>() && \\
                  std::is_floating_point_v<AT(name, i)> == is_float);
"""


def manifest_text():
    return "".join(path.read_text() for path in (harness.ROOT / "manifest").glob("*.yaml"))


class Layouts(harness.Test):
    def facts(self, sdk, *macros):
        """Each distinct line of these macros, with the name that it is about."""
        lines = harness.run([harness.BUILD / "tests/codegen/print-layouts", sdk.name]).stdout
        return {line: re.search(r"\(([\w.]+)", line)[1] for line in lines.splitlines()
                if line.startswith(macros)}

    def compile(self, sdk, prelude, lines, *options, status=0):
        source = self.new_path(".cpp")
        source.write_text(prelude + "\n".join(lines))
        include = [] if sdk.installed else ["-isystem", sdk.include]
        return harness.run(["c++", "-std=c++17", "-w", "-fmax-errors=3", "-D__HIP_PLATFORM_AMD__", *include,
                            *(options or ["-fsyntax-only"]), source], status=status)

    def test_structs_and_enums(self):
        variants = re.findall(r"^variants:\n  (\w+):", manifest_text(), re.MULTILINE)
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                lines = [line for line, name in self.facts(sdk, "SIZE", "FIELD", "VALUE").items()
                         if name not in variants]
                if sdk.version < (5, 7):
                    lines = [line.replace("Attribute_t, type,", "Attribute_t, memoryType,")
                             for line in lines]
                self.assertGreater(len(lines), 900)
                errors = self.compile(sdk, TYPES, [*lines, "FIELD(dim3, y, 8, 4)"], status=1).stderr
                self.assertEqual(errors.count("error:"), 1, errors[:4000])
                self.assertIn("FIELD(dim3, y, 8, 4)", errors)

    def test_signatures(self):
        misdeclared = re.findall(r"(\w+):\n +trust_slot:", manifest_text())
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                declared = set(re.findall(r"\w+", self.compile(sdk, FUNCTIONS, [], "-E").stdout))
                lines = [line for line, name in self.facts(sdk, "FUNCTION", "PARAMETER").items()
                         if name in declared and name not in misdeclared]
                self.assertGreater(len(lines), 1500)
                self.compile(sdk, FUNCTIONS, lines)


class Releases(harness.Test):
    def test_output_is_current(self):
        includes = [word for sdk in self.each_sdk() for word in ("--hip-include", sdk.include)]
        harness.run([harness.command("hrrgen"), "--root", harness.ROOT, "--check", *includes])

    def test_every_export_has_a_shim(self):
        shims = set(re.findall(r"^EXPORT\(\w+, (\w+)\)",
                               (harness.ROOT / "generated/hrr_capture.c").read_text(), re.MULTILINE))
        for sdk in self.each_sdk():
            with self.subTest(sdk=sdk.name):
                symbols = harness.run(["nm", "-D", "--defined-only", sdk.library]).stdout
                exports = set(re.findall(r" T ((?:__|_Z\d+)?hip[A-Z]\w*)", symbols))
                self.assertGreater(len(exports), 380)
                self.assertEqual(exports - shims, set())
