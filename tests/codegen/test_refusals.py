"""One bad input for each rule. Each exits 2, names its file, line and key, and writes nothing."""

import os
import shutil

from codegen import project

API = "manifest/api.yaml"
MORE = "manifest/more.yaml"

# A second manifest file: its text, then the line, key and words of the refusal.
FILES = [
    ("rael: {}", 1, "rael", "unknown key 'rael'; did you mean 'real'?"),
    ("real:\n  hipWait: {parms: {}}", 2, "real.hipWait.parms", "did you mean 'params'?"),
    ("real:\n  hipWiat: {}", 2, "real.hipWiat", "function 'hipWiat'; did you mean 'hipWait'?"),
    ("real:\n  hipWait:\n    params: {qeue: in}", 3, "real.hipWait.params.qeue",
     "unknown parameter 'qeue'; did you mean 'queue'?"),
    ("types:\n  hipPiar: {x: omit}", 2, "types.hipPiar", "type 'hipPiar'; did you mean 'hipPair'?"),
    ("types:\n  hipPair: {xx: omit}", 2, "types.hipPair.xx", "field 'xx'; did you mean 'x'?"),
    ("types:\n  hipPair: address", 2, "types.hipPair", "only a typedef of a pointer"),
    ("types:\n  hipPlace: {}", 2, "types.hipPlace", f"duplicate key; the first is at {API}:9"),
    ("handles:\n  x: {types: [hipQeue_t]}", 2, "handles.x.types", "did you mean 'hipQueue_t'?"),
    ("handles:\n  x: {types: [hipKind]}", 2, "handles.x.types", "no pointer"),
    ("handles:\n  x: {types: [hipQueue_t]}", 2, "handles.x.types", "also a handle of kind queue"),
    ("effects:\n  wait: {needs: [size]}", 2, "effects.wait", "this needs 'means'"),
    ("effects:\n  wait: {means: x, needs: [sise]}", 2, "effects.wait.needs", "did you mean 'size'?"),
    ("traits:\n  slow: {means: x, takes: [up size]}", 2, "traits.slow.takes", "alone or after in,"),
    ("roles:\n  to: {means: x, types: [qeue]}", 2, "roles.to.types", "no kind of handle, no codec"),
    ("roles:\n  to: {means: x, needs: [size]}", 2, "roles.to.needs", "unknown key 'needs'"),
    ("roles:\n  Size: x", 2, "roles.Size", "small letters"),
    ("variants:\n  hipV: {a: when=else}", 2, "variants.hipV.a", "needs as="),
    ("real:\n  hipWait: {effect: alocate}", 2, "real.hipWait.effect", "did you mean 'allocate'?"),
    ("real:\n  hipWait: {traits: [locl]}", 2, "real.hipWait.traits", "did you mean 'local'?"),
    ("real:\n  hipWait: {traits: local}", 2, "real.hipWait.traits", "must be a list"),
    ("real:\n  hipWait: {}\n  hipWait: {}", 3, "real.hipWait", "duplicate key; the first is on line 2"),
    ("real:\n  hipWait: {capture: a-b}", 2, "real.hipWait.capture", "no name in C"),
    ("real:\n  hipWait: {replay: wait}", 2, "real.hipWait", "for class manual"),
    ("real:\n  hipWait: {trust_slot: why}", 2, "real.hipWait", "no release's dispatch slot differs"),
    ("real:\n  hipNew: {declare: {returns: hipErorr_t}}", 2, "real.hipNew", "mean 'hipError_t'?"),
    ("real:\n  hipNew: {declare: {like: hipWiat}}", 2, "real.hipNew.declare", "mean 'hipWait'?"),
    ("real:\n  hipNew: {declare: {returns: int, since: 2}}", 2, "real.hipNew.declare.since",
     "no release"),
    ("manual:\n  hipWait: {}", 2, "manual.hipWait", "either 'replay' or 'pending: true'"),
    ("noop:\n  hipTake: {reason: x}", 2, "noop.hipTake", f"one class, and this one is also real.hipTake"),
    ("noop:\n  hipWait: {reason: null}", 2, "noop.hipWait.reason", "an explanation"),
    ("noop:\n  hipWait:", 2, "noop.hipWait", "needs a 'reason'"),
    ("real:\n  hipWait: {trust_slot: false}", 2, "real.hipWait.trust_slot", "an explanation"),
    ("handles:\n  x: {untranslatable: No}", 2, "handles.x.untranslatable", "an explanation"),
    ("handles:\n  count: {}", 2, "handles.count", "has a constant of this name"),
    ("effects:\n  none: x", 2, "effects.none", "has a constant of this name"),
    ("aliases:\n  hipWait: HIPTAKE", 2, "aliases.hipWait", "did you mean 'hipTake'?"),
    ("architectures:\n  unreachable:", 2, "architectures.unreachable", "names no architecture"),
    ("noop:\n  hipWait: {}", 2, "noop.hipWait", "needs a 'reason'"),
    ("unreplayable:\n  hipWait: {reason: ' '}", 2, "unreplayable.hipWait.reason", "an explanation"),
    ("unreplayable:\n  hipWait: {reason: x, capture: y}", 2, "unreplayable.hipWait",
     "would skip the warning at capture"),
    ("real:\n  hipShow: {params: {pixels: address}}", 2, "real.hipShow",
     "'window' holds a handle of kind window, which would reach the runtime untranslated"),
    ("real:\n  hip-Wait: {}", 2, "real.hip-Wait", "no name in C"),
    ("real:\n  hipWait: {traits: [[local]]}", 2, "real.hipWait.traits", "must be text"),
    ("real:\n  [hipWait]: {}", 2, "real", "a key must be short text"),
    ('noop:\n  hipWait: {reason: "a\\0b"}', 2, "noop.hipWait.reason", "must not hold a NUL"),
    ("manual:\n  hipWait: {pending: 1}", 2, "manual.hipWait.pending", "true or false"),
    ("real:\n  hipNew: {declare: {}}", 2, "real.hipNew.declare", "either 'like', or 'returns'"),
    ("real:\n  hipNew: {declare: {returns: '*'}}", 2, "real.hipNew.declare.returns", "is no type"),
    ("real:\n  hipNew: {declare: {returns: int, params: {a b: int}}}", 2,
     "real.hipNew.declare.params.a b", "no name in C"),
    ("handles:\n  x: {reserved_below: -1}", 2, "handles.x.reserved_below", "not a whole number"),
    ("types:\n  struct hipPair: {}", 2, "types.struct hipPair", "no name in C"),
    ("variants:\n  hipPair: {}", 2, "variants.hipPair", "the headers have a type of this name"),
    ("variants:\n  hipV: {}", 2, "variants.hipV", "has no arms"),
    ("traits:\n" + "".join(f"  t{n:02}: x\n" for n in range(31)), 32, "traits.t30", "room for 31"),
    ("aliases:\n  hipWait: hipTaek", 2, "aliases.hipWait", "did you mean 'hipTake'?"),
    ("aliases:\n  hipWait: hipTake_spt", 2, "aliases.hipWait", "an alias itself"),
    ("aliases:\n  hipWait: hipTake", 2, "aliases.hipWait", "it has 1 parameters"),
    ("architectures:\n  unreachble: {gfx942: [hipWait]}", 2, "architectures.unreachble",
     "unknown role 'unreachble'; did you mean 'unreachable'?"),
    *((f"architectures:\n  unreachable:\n    {name}: [hipWait]", 3,
       f"architectures.unreachable.{name}", "malformed architecture")
      for name in ("mi300", "gfx", "gfx9", "GFX942", "gfx90z", "gfx9a0", "gfx942:xnack-")),
    ("architectures:\n  unreachable: {gfx942: []}", 2, "architectures.unreachable.gfx942", "empty"),
    ("architectures:\n  unreachable:\n    default:\n    - hipWait\n    - hipWait", 5,
     "architectures.unreachable.default", "the list repeats 'hipWait'"),
    ("architectures:\n  unreplayable: {gfx90a: [hipWiat]}", 2, "architectures.unreplayable.gfx90a",
     "did you mean 'hipWait'?"),
]

# Another annotation for hipTake's `void **ptr`, and the words of the refusal.
ANNOTATIONS = [
    ("otu address", "unknown word 'otu'; did you mean 'out'?"),
    ("out address role=sise", "unknown role 'sise'; did you mean 'size'?"),
    ("out codec=imgae", "did you mean 'image'?"),
    ("out handle=qeue", "did you mean 'queue'?"),
    ("out address count=sise", "unknown parameter 'sise'; did you mean 'size'?"),
    ("out address tag=size when=hipKindNaer", "did you mean 'hipKindNear'?"),
    ("out as=hipPiar*", "did you mean 'hipPair'?"),
    ("as=int", "has not the size of"),
    ("out", "would reach the runtime untranslated"),
    ("address", "would reach the runtime untranslated"),
    ("in out address", "exclude each other"),
    ("out address opaque", "exclude each other"),
    ("out out address", "repeats 'out'"),
    ("in address always", "for outputs"),
    ("out address count=", "needs a value"),
    ("out address releases", "no handle"),
    ("opaque kept", "could be kept"),
    ("out address when=hipKindNear", "needs tag="),
    ("out address tag=size", "needs when="),
    ("out address name=size", "has the name of a sibling"),
    ("out address name=a.b", "no name in C"),
    ("''", "the annotation is empty"),
    ("out as=*", "is no type"),
    ("out address tag=size when=|", "from 1 to 255 enumerators"),
    ("out address tag=size when=hipKindFar|hipKindFar", "repeats 'hipKindFar'"),
    ("out address, bytes: in", "this is another name of 'size'"),
    ("out omit as=void*", "so that its size is known"),
    ("out as=char*", "annotate it with count="),
    ("out as=int**", "annotate it with address, opaque or codec="),
]

# A function that the manifest does not mention, and the words of the refusal.
DECLARATIONS = [
    ("int hipNew(int n, void *data);", "hipNew: parameter 'data' (void *) would reach"),
    ("int hipNew(int *result);", "parameter 'result' (int *) would reach"),
    ("int hipNew(hipQueue_t *queue);", "annotate it with in, out, inout or count="),
    ("int hipNew(char *name);", "parameter 'name'"),
    ("void *hipNew();", "the result (void *)"),
    ("int hipNew(struct hipSecret *secret);", "list its type under 'handles'"),
    ("int hipNew(void (*done)());", "a function of the program's"),
    ("struct hipS { int *p; }; int hipNew(const hipS *s);", "field 'hipS.p' (int *) would reach"),
    ("struct hipS { int b : 1; }; int hipNew(const hipS *s);", "bit-field"),
    ("union hipU { int a; float b; }; int hipNew(const hipU *u);", "when= or omit"),
    ("int hipNew(int numPairs, int x, const hipPair *pairs);", "annotate it with count=numPairs"),
    ("int hipNew(const hipPair *pairs, int numPairs);", "annotate it with count=numPairs, or with in"),
    ("struct hipS { int n; int a[]; }; int hipNew(const hipS *s);", "array of no fixed length"),
    ("int hipNew(int, int values[4]);", "parameter 'values' (int *) would reach"),
    ("struct hipS { long a[5]; }; hipS hipNew();", "its result is larger than"),
    ("int hipNew(int n, ...);", "variable number of arguments"),
    ("int hipNew(long double x);", "cannot hold the type 'long double'"),
    ('extern "C++" int hipNew(int n);', "needs 'mangled: _Z6hipNewi'"),
    ("int hipNew(hipUnknown x);", "the headers do not parse: unknown type name 'hipUnknown'"),
]

# Declarations, a second manifest file, and the words of the refusal.
PAIRS = [
    ("int hipNew(int *a, float n);", "real: {hipNew: {params: {a: count=n}}}", "no whole number"),
    ("int hipNew(int a, float t);", "real: {hipNew: {params: {a: tag=t when=hipKindFar}}}",
     "the tag 't' is no enum"),
    ("int hipNew(int a);", "real: {hipNew: {params: {a: address}}}", "holds no pointer"),
    ("int hipNew(const hipPair *all, int count, int *p);", "real: {hipNew: {params: {p: out}}}",
     "parameter 'all' may point to several"),
    ("struct hipS { hipKind k; union { int a; long b; }; }; int hipNew(const hipS *s);",
     "types: {hipS: {union.a: when=hipKindFar, union.b: omit}}",
     "field 'hipS.union' is a union, so it needs tag="),
    ("typedef struct { int a; } hipOne; typedef hipOne hipTwo; int hipNew(hipTwo a);",
     "types: {hipOne: {}, hipTwo: {}}", "the same type as"),
    ("union hipU { int a, b; }; int hipNew(hipKind k, hipU u);",
     "types: {hipU: {a: when=else, b: when=else}}\nreal: {hipNew: {params: {u: tag=k}}}",
     "is the default arm already"),
    ("union hipU { int a; }; int hipNew(hipKind k, hipU u);",
     "types: {hipU: {a: when=else}}\nreal: {hipNew: {params: {u: tag=k}}}", "a union by value"),
    ("int hipNew(hipKind k, void *v);",
     "variants: {hipV: {a: as=hipV when=else}}\nreal: {hipNew: {params: {v: in as=hipV* tag=k}}}",
     "the variant contains itself"),
]

# An edit of the matrix's plan, then the place and words of the refusal.
PLANS = [
    ("hipTake,", "hipTaek,", "plan.yaml:3: tiers.T0.functions", "did you mean 'hipTake'?"),
    ('["*"]', "[hipL*]", "plan.yaml:2: tiers", "hipWait is in no tier"),
    ('["*"]', '["*", hipM*]', "plan.yaml:4: tiers.T1.functions", "hipMove is in two tiers"),
    ("floor: 50", "floor: 101", "plan.yaml:4: tiers.T1.floor", "100"),
    ("[allocate]", "[alocate]", "plan.yaml:5: changes_data.effects", "did you mean 'allocate'?"),
    ("queues:", "streams:", "plan.yaml:7: workloads.streams", "no matrix/workloads/streams.cpp"),
    ("queues:", "streams:", "matrix/workloads/queues.cpp", "does not name it"),
    ("stubbed", "stubed", "plan.yaml:7: workloads.queues.replay", "did you mean 'stubbed'?"),
    ("reason: it needs a screen, ", "", "plan.yaml:9: unreachable.no-screen", "needs 'reason'"),
    ("it needs a screen", "''", "plan.yaml:9: unreachable.no-screen.reason", "an explanation"),
    ('"1.0"', '"3.0"', "plan.yaml:9: unreachable.no-screen.releases", "unknown release"),
    ("[hipShow]", "[hipShwo]", "plan.yaml:9: unreachable.no-screen.functions", "mean 'hipShow'?"),
    ("no-screen", "no screen", "plan.yaml:9: unreachable.no screen", "small letters"),
    ("no-screen", "absent-from-sdk-headers", "plan.yaml:9: ", "never listed"),
    ("[hipShow]}", "[hipShow]}\n  other: {reason: x, evidence: none, functions: [hipShow]}",
     "plan.yaml:10: unreachable.other.functions", "also unreachable as no-screen"),
]


class Refusals(project.Test):
    def refusals(self, tiny):
        before = tiny.files()
        result = tiny.hrrgen(status=2)
        self.assertEqual(tiny.files(), before)
        return result.stderr.splitlines()

    def assert_refused(self, tiny, place, words):
        lines = self.refusals(tiny)
        self.assertTrue(any(place in line and words in line for line in lines), lines)

    def test_manifest(self):
        tiny = self.tiny()
        for text, line, key, words in FILES:
            with self.subTest(text=text):
                tiny.write(MORE, text)
                self.assert_refused(tiny, f"{MORE}:{line}: {key}: ", words)

    def test_annotations(self):
        tiny = self.tiny()
        manifest = tiny.read(API)
        for annotation, words in ANNOTATIONS:
            with self.subTest(annotation=annotation):
                tiny.write(API, manifest.replace("ptr: out address", f"ptr: {annotation}"))
                self.assert_refused(tiny, f"{API}:11: real.hipTake.params.", words)

    def test_declarations(self):
        for declaration, words in DECLARATIONS:
            with self.subTest(declaration=declaration):
                tiny = self.tiny()
                tiny.declare(declaration)
                self.assert_refused(tiny, "hip_runtime_api.h:16: ", words)

    def test_annotations_that_do_not_suit_their_types(self):
        for declaration, manifest, words in PAIRS:
            with self.subTest(words=words):
                tiny = self.tiny()
                tiny.declare(declaration)
                tiny.write(MORE, manifest)
                self.assert_refused(tiny, ": ", words)

    def test_section_in_two_files_of_the_plan(self):
        tiny = self.tiny()
        tiny.write("matrix/second.yaml", "floor: 1")
        self.assert_refused(tiny, "second.yaml:1: floor: ", "the first is at matrix/plan.yaml:1")

    def test_one_model_for_each_series(self):
        tiny = self.tiny()
        models = tiny.root / "generated/models"
        shutil.copy(models / "1.0.0.txt", models / "1.0.1.txt")
        self.assert_refused(tiny, "1.0.1.txt: ", "1.0.0 has the same major and minor version")
        shutil.rmtree(models)
        self.assert_refused(tiny, "generated/models: ", "make one with --add-sdk")

    def test_matrix_plan(self):
        for old, new, place, words in PLANS:
            with self.subTest(words=words):
                tiny = self.tiny()
                tiny.edit("matrix/plan.yaml", old, new)
                self.assert_refused(tiny, place, words)

    def test_union_without_its_tag(self):
        tiny = self.tiny()
        tiny.edit(API, "at: tag=kind, ", "")
        self.assert_refused(tiny, f"{API}:9: types.hipPlace: ", "'hipPlace.at' is a union")

    def test_struct_that_points_to_itself(self):
        tiny = self.tiny()
        tiny.declare("struct hipS { hipS *next; }; int hipNew(const hipS *s);")
        tiny.write(MORE, "types: {hipS: {next: in}}")
        self.assert_refused(tiny, f"{MORE}:1: types.hipS.next: ", "contains itself")

    def test_value_that_changes_between_releases(self):
        tiny = self.tiny()
        header = tiny.read("sdk2/hip/hip_runtime_api.h")
        for fields in ("int x, y, z;", "float x, y;"):
            tiny.write("sdk2/hip/hip_runtime_api.h", header.replace("int x, y;", fields))
            self.assert_refused(tiny, "hipMove: ", "'by' is passed differently in HIP 2.0.0")

    def test_dispatch_slot_that_differs(self):
        tiny = self.tiny()
        tiny.edit("sdk2/hip/amd_detail/hip_api_trace.hpp", "(hipQueue_t queue)", "(hipKind *queue)")
        self.assert_refused(tiny, "hip_api_trace.hpp:1: hipWait: ",
                            "slot is 'hipError_t hipWait(hipKind *queue)', but the public")
        tiny.write(MORE, "real: {hipWait: {trust_slot: a slip}}")
        self.assert_refused(tiny, "real.hipWait: ", "(hipKind *) would reach")

    def test_one_run_reports_all(self):
        tiny = self.tiny()
        tiny.write(MORE, "noop:\n  hipWait: {}\n  hipWiat: {reason: x}\nrael: {}\n")
        tiny.declare("int hipNew(void *data);")
        places = [line.removeprefix(f"{tiny.root}/").split(": ")[0] for line in self.refusals(tiny)]
        self.assertCountEqual(places, [f"{MORE}:2", f"{MORE}:3", f"{MORE}:4",
                                       "sdk2/hip/hip_runtime_api.h:16"])

    def test_limits_are_met_at_once(self):
        bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
        tiny = self.tiny()
        for text, words in [("#" * (16 << 20) + "\n", "larger than 16 MiB"),
                            ("a: " + "[" * 64 + "]" * 64, "more than 64 levels deep"),
                            ("[" * 5_000_000, "more than 64 levels deep"),
                            ("a: " + "[" * 63 + "]" * 63, "unknown key 'a'"),
                            (bomb, "aliases expand"),
                            ("a: &a [*a]", "names no finished anchor"),
                            ("real:\n\thipWait: {}", "indent with spaces, not tabs"),
                            ("real:\n  hipWait:\xa0{}", "more.yaml:2: this line has a no-break space"),
                            ("real: {", "not YAML"),
                            ("real: {}\n---\nnoop: {}", "one document"),
                            ("real: {}\0", "NUL")]:
            with self.subTest(words=words):
                tiny.write(MORE, text)
                start = os.times().children_user
                self.assert_refused(tiny, MORE, words)
                self.assertLess(os.times().children_user - start, 10)

    def test_bytes_that_are_not_utf8(self):
        tiny = self.tiny()
        (tiny.root / MORE).write_bytes("noop:\n  hipWait:\n    reason: déjà vu\n".encode("cp1252"))
        self.assert_refused(tiny, f"{MORE}:3: ", "UTF-8")

    def test_text_stays_text(self):
        tiny = self.tiny()
        tiny.write(MORE, '"\\e[2J": {}')
        self.assert_refused(tiny, MORE, "unknown key '\\x1b[2J'")
