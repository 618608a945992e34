// What the workloads share. Each checks its own results, and exits with 0 only if all were right.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>

#define SINCE(major, minor) (100 * HIP_VERSION_MAJOR + HIP_VERSION_MINOR >= 100 * (major) + (minor))

#define EXPECT(condition) check((condition), #condition, __FILE__, __LINE__)
#define HIP(call) check_status((call), #call, __FILE__, __LINE__)

// For a call that some runtimes cannot make. The matrix's plan says which, and the runner checks.
#define TRY(call) tried(call)

// A function and its per-thread form, to loop over. HIP 5.2 lacks the later ones.
#define FORMS(name) std::initializer_list<decltype(&name##_spt)>({name, name##_spt})
#if SINCE(5, 7)
#define LATER_FORMS(name) FORMS(name)
#else
#define LATER_FORMS(name)                                                                          \
    {                                                                                              \
        [](auto... arguments) { return name(arguments...); }                                       \
    }
#endif

bool check(bool holds, const char *text, const char *file, int line);
bool check_status(hipError_t status, const char *text, const char *file, int line);
bool tried(hipError_t status);

// The workload itself. `argument` is NULL unless one was given.
void run(const char *argument);

// Ends the workload, as one that this machine cannot run.
[[noreturn]] void skip();

// A file that was built with the workloads. Its bytes last as long as the process.
const char *built_path(const char *name);
void *built_file(const char *name, size_t *size = nullptr);

// All data comes in blocks of one size, which are also seen as rows and slices.
constexpr int WORDS = 64;
constexpr size_t BYTES = WORDS * sizeof(int);
constexpr size_t ROWS = 4;
constexpr size_t ROW_WORDS = WORDS / ROWS;
constexpr size_t ROW = BYTES / ROWS;

struct Block {
    int words[WORDS];

    bool operator==(const Block &other) const;
    Block operator+(int value) const;
};

// Values that no earlier block had, so that a call which is left out cannot pass for done.
Block fresh();
Block filled(uint32_t word);

int *on_device(const Block &block = fresh());
Block *pinned(const Block &block = fresh());

// Each waits for the device first.
Block once_written(const Block *host);
Block download(const void *device);
Block download_symbol();

hipStream_t new_stream();
hipEvent_t new_event();

hipMemcpy3DParms copy_3d(void *to, const void *from, hipMemcpyKind kind);
HIP_MEMCPY3D driver_copy_3d(void *to, const void *from);

// Arguments for the kernel `add`, which adds `value` to each word of a block.
struct Addition {
    int *data = on_device(before);
    int value;
    void *arguments[2] = {&data, &value};

    explicit Addition(int addend);
    Addition(const Addition &) = delete;

    hipKernelNodeParams node();
    bool done(int times = 1) const;

    static const Block before;
};

// `call` launches `add` with the arguments of `addition`.
#define LAUNCH(call)                                                                               \
    do {                                                                                           \
        Addition addition(__LINE__);                                                               \
        EXPECT(HIP(call) && addition.done());                                                      \
    } while (0)

// From kernels.hip.
extern const void *const add_kernel;
extern const void *const block_symbol;
extern const void *const surface_symbol;
extern textureReference *const line_reference;
extern textureReference *const plane_reference;
void launch_add(int *data, int value, hipStream_t stream);
int add_to_managed_variable(int value);
void fetch_line(int *out, hipTextureObject_t texture);
void fetch_plane(int *out, hipTextureObject_t texture);
void fetch_line_reference(int *out);
void fetch_plane_reference(int *out);
void read_surface(int *out, hipSurfaceObject_t surface);
