"""No wrong meaning passes the gate: edits of the project's own manifest, and new functions."""

import shutil

import harness
from codegen.project import Project

HEADER = "sdk/hip/hip_runtime_api.h"

# A file of the manifest, an edit of its first such text, and the words of the refusal.
REFUSED = [
    ("kernels", "function_address: codec=kernel role=kernel", "function_address: codec=kernel",
     "real.hipLaunchKernel: no parameter has the role 'kernel'"),
    ("copies", "{dst: address role=to, src: address role=from, sizeBytes",
     "{dst: address role=from, src: address role=to, sizeBytes",
     "parameter 'src' (const void *) points to const, but the role 'to' is written"),
    ("copies", "srcHost: address tag=srcMemoryType when=hipMemoryTypeHost role=from",
     "srcHost: address tag=srcMemoryType when=hipMemoryTypeHost role=to",
     "field 'hip_Memcpy2D.srcHost' (const void *) points to const"),
    ("streams", "hipStreamCreate: {effect: create_stream", "hipStreamCreate: {effect: wait_stream",
     "real.hipStreamCreate: parameter 'stream' has the role 'stream', so it must be marked in"),
    ("streams", "event: releases role=event", "event: role=event", "so it must be marked releases"),
    ("streams", "{stream: role=stream, event: role=event}", "{stream: role=event, event: role=stream}",
     "parameter 'event' (hipEvent_t) cannot have the role 'stream', whose type is stream"),
    ("streams", "hipEventRecord: {effect: record_event", "hipEventRecord: {effect: wait_event",
     "has the role 'stream', which the effect wait_event neither needs nor takes"),
    ("streams", "ms: out machine,", "ms: out machine, start: role=event,",
     "parameters 'start' and 'stop' both have the role 'event'"),
    ("graph_memory", "dev_ptr: address role=address", "dev_ptr: address",
     "no parameter has the role 'address', which traits.frees.needs asks for"),
]

# Edits that are valid, and how the gate reports them.
DRIFTS = [
    ("streams", "hipStreamSynchronize: {effect: wait_stream, ", "hipStreamSynchronize: {",
     "hipStreamSynchronize (effect=wait_stream -> nothing)"),
    ("copies", "hipMemcpyDtoD: {effect: copy, params: {dst: role=to, src: role=from",
     "hipMemcpyDtoD: {effect: copy, params: {dst: role=from, src: role=to",
     "hipMemcpyDtoD (dst:to src:from -> dst:from src:to)"),
    ("copies", "{src: role=from, dst: role=to}", "{src: role=to, dst: role=from}",
     "hipMemcpy3DBatchOp (dst:to src:from -> dst:from src:to)"),
    ("streams", "traits: [poll], ", "", "hipStreamQuery (traits=poll -> nothing)"),
    ("pools", "{mem_pool: releases}", "{}", "hipMemPoolDestroy (releases=mem_pool -> nothing)"),
]

# A new function, and the accepted one that it must be said to look like.
SUSPECTS = [
    ("hipQueueSynchronize(hipStream_t queue)", "hipStreamSynchronize"),
    ("hipWaitForEvent(hipEvent_t event)", "hip\\w*Event\\w*"),
    ("hipRunGrid(hipFunction_t f, dim3 grid, dim3 block, hipStream_t stream)", "\\w*(Launch|Configur)\\w*"),
    ("hipGraphLaunchMany(hipGraphExec_t graphExec, int times, hipStream_t stream)", "hipGraphLaunch"),
    ("hipMemPoolDestroyNow(hipMemPool_t pool)", "hipMemPoolDestroy"),
    ("hipStreamDestroyNow(hipStream_t stream)", "hipStreamDestroy"),
    ("hipSliceStreamCreate(hipStream_t *stream, int slice)", "hipStreamCreate"),
]

NEW_TYPES = """
typedef struct ihipSlice_t *hipSlice_t;
typedef enum { hipShareKindCores, hipShareKindWorkqueue } hipShareKind;
typedef struct { void *base; size_t size; } hipShareRange;
typedef struct hipShare {
    hipShareKind kind;
    union { int cores; const hipShareRange *wq; char _spare[40]; };
    struct hipShare *next;
} hipShare;
hipError_t hipSliceMake(hipSlice_t *slice, hipShare *shares, unsigned numShares);
hipError_t hipSliceDestroy(hipSlice_t slice);
hipError_t hipSliceOccupancy(int *blocks, const void *f, hipSlice_t slice);
hipError_t hipInit_spt(unsigned flags);
"""


class Test(harness.Test):
    def setUp(self):
        self.copy = Project.real(self.folder / "project")


class Edits(Test):
    def test_refused(self):
        for name, old, new, _ in REFUSED:
            self.copy.edit(f"manifest/{name}.yaml", old, new)
        refusals = self.copy.hrrgen(status=2).stderr
        for *_, words in REFUSED:
            self.assertIn(words, refusals)

    def test_reported_as_drift(self):
        for name, old, new, _ in DRIFTS:
            self.copy.edit(f"manifest/{name}.yaml", old, new)
        self.copy.hrrgen()
        report = self.copy.hrrgen("--check", status=1).stdout
        for *_, words in DRIFTS:
            self.assertIn(f"new meaning: {words}\n", report)
        self.assertIn("--update-baseline", report)


class NewFunctions(Test):
    def declare(self, text):
        self.copy.include = self.copy.root / "sdk"
        shutil.copytree(harness.installed_sdk().include / "hip", self.copy.include / "hip")
        self.copy.edit(HEADER, "hipError_t hipInit(", text + "hipError_t hipInit(")

    def test_refused_until_given_a_meaning(self):
        self.declare("".join(f"hipError_t {function};\n" for function, _ in SUSPECTS) +
                     "hipError_t hipDeviceSetClock(int device, int megahertz);\n")
        names = [function.split("(")[0] for function, _ in SUSPECTS]
        refusals = self.copy.hrrgen(status=2).stderr
        for name, (_, lookalike) in zip(names, SUSPECTS):
            self.assertRegex(refusals, rf"{name}: it is new, and looks like {lookalike} \(manifest/")
        self.assertNotIn("hipDeviceSetClock", refusals)
        self.copy.hrrgen("--update-baseline", status=2)

        self.copy.write("manifest/more.yaml", """real:
  hipQueueSynchronize: {effect: wait_stream, params: {queue: role=stream}}
  hipWaitForEvent: {effect: wait_event, params: {event: role=event}}
  hipRunGrid: {effect: none}
  hipGraphLaunchMany: {effect: launch_graph, params: {graphExec: role=exec, stream: role=stream}}
  hipMemPoolDestroyNow: {params: {pool: releases}}
  hipStreamDestroyNow: {params: {stream: releases}}
  hipSliceStreamCreate: {params: {stream: out}}
""")
        refusals = self.copy.hrrgen(status=2).stderr
        self.assertEqual([name for name in names if name in refusals], names[-2:])
        self.copy.edit("manifest/more.yaml", "{params: {stream: releases}}",
                       "{effect: destroy_stream, params: {stream: releases role=stream}}")
        self.copy.edit("manifest/more.yaml", "{params: {stream: out}}",
                       "{effect: create_stream, params: {stream: out role=stream}}")
        self.assertIn("added: hipQueueSynchronize (real effect=wait_stream queue:stream)",
                      self.copy.hrrgen().stdout)

    def test_one_run_drafts_all_that_is_needed(self):
        self.declare(NEW_TYPES + "hipError_t hipStreamSynchronizeFast(hipStream_t stream);\n")
        report = self.copy.hrrgen(status=2).stdout
        draft = report[report.index("# To paste"):]
        self.assertEqual(draft.splitlines()[1:], """\
handles:
  slice: {types: [hipSlice_t]}
per_thread:
  hipInit_spt: hipInit
real:
  hipSliceDestroy:
    params:
      slice: releases
  hipSliceMake:
    params:
      shares: count=numShares
      slice: out
  hipSliceOccupancy:
    params:
      blocks: out
      f: codec=kernel
  hipStreamSynchronizeFast:
    effect: wait_stream  # as hipStreamSynchronize
    params:
      stream: role=stream
types:
  hipShare:
    next: omit
    union: tag=kind
    union._spare: omit
    union.cores: when=hipShareKindCores
    union.wq: when=hipShareKindWorkqueue in
  hipShareRange:
    base: address""".splitlines())
        self.copy.write("manifest/more.yaml", draft)
        self.copy.hrrgen()
