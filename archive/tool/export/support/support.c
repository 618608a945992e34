#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_DIFFERS = 1,
    EXIT_TROUBLE = 2,
    EXIT_INCONCLUSIVE = 4,
    NAP_MICROSECONDS = 1000,
    MOST_NAPS = 2000,
};

/* Host addresses that are this far apart share a place in a mirror. Only touched pages cost. */
#define MIRROR_SIZE ((uint64_t)1 << 43)

struct allocation {
    uint64_t recorded;
    size_t size;
    char *live;
};

static const char *program;
static const char *recorded_data;
static char *host_mirror;
static char *known_mirror; /* what each byte of live host memory held in the recording */
static struct allocation *allocations; /* by recorded address */
static size_t allocation_count;
static size_t checked_bytes;
static size_t supplied_bytes;
static const char **undecided; /* bytes that differed while kernels were still writing them */
static size_t undecided_count, undecided_room;
static size_t doubtful_bytes; /* such bytes that were never seen to agree */

static void *need(void *memory, const char *what)
{
    if (!memory || memory == MAP_FAILED) {
        perror(what);
        exit(EXIT_TROUBLE);
    }
    return memory;
}

/* The GPU may still be at work, which exit handlers would wait for. */
static void end_with_failure(void)
{
    if (supplied_bytes)
        fputs("inconclusive: the cause may be host memory that changed while kernels ran; "
              "hrr-replay can tell\n",
              stderr);
    _exit(supplied_bytes ? EXIT_INCONCLUSIVE : EXIT_DIFFERS);
}

void check(long number, const char *call, hipError_t status)
{
    if (status == hipSuccess)
        return;
    if (number >= 0)
        fprintf(stderr, "call %ld: ", number);
    fprintf(stderr, "%.*s failed with %s\n", (int)strcspn(call, "("), call,
            hipGetErrorName(status));
    end_with_failure();
}

void *kept(const void *bytes, size_t size)
{
    return memcpy(need(malloc(size + 1), "malloc"), bytes, size);
}

char *host(uint64_t recorded)
{
    return host_mirror + recorded % MIRROR_SIZE;
}

char *on_device(void *registered)
{
    void *alias = NULL;

    CALL(-1, hipHostGetDevicePointer(&alias, registered, 0));
    return alias;
}

/* How many allocations start at or below a recorded address. */
static size_t rank_of(uint64_t recorded)
{
    size_t low = 0;

    for (size_t high = allocation_count; low < high;) {
        size_t middle = (low + high) / 2;

        if (allocations[middle].recorded <= recorded)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A freed allocation stays until another overlaps it, so that a stale pointer stays stale. */
void track(void *live, uint64_t recorded, size_t size)
{
    size_t end = rank_of(recorded + size - 1);
    size_t first = end;

    while (first > 0 && allocations[first - 1].recorded + allocations[first - 1].size > recorded)
        first--;
    allocations =
        need(realloc(allocations, (allocation_count + 1) * sizeof *allocations), "realloc");
    memmove(&allocations[first + 1], &allocations[end],
            (allocation_count - end) * sizeof *allocations);
    allocations[first] = (struct allocation){recorded, size, live};
    allocation_count += 1 - (end - first);
}

void fill(void *memory, int byte, size_t size)
{
    CALL(-1, hipMemset(memory, byte, size));
    CALL(-1, hipStreamSynchronize(NULL));
}

/* The data, for free(), with its aligned pointers changed to those of this run. */
static char *load(const void *memory, struct data data)
{
    char *bytes = kept(recorded_data + data.offset, data.size);
    uint64_t word;

    for (size_t at = -(uintptr_t)memory % sizeof word; at + sizeof word <= data.size;
         at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        size_t rank = rank_of(word);
        const struct allocation *holder = rank ? &allocations[rank - 1] : NULL;

        if (holder && word - holder->recorded <= holder->size) {
            word = (uintptr_t)holder->live + (word - holder->recorded);
            memcpy(bytes + at, &word, sizeof word);
        }
    }
    return bytes;
}

static char *byte_at(void *memory, const struct data *data, size_t index)
{
    size_t row = data->width ? index / data->width : 0;

    if (row == 0)
        return (char *)memory + index;
    return (char *)memory + row / data->rows * data->slice_pitch + row % data->rows * data->pitch +
           index % data->width;
}

static char *known(const char *byte)
{
    return known_mirror + (uintptr_t)byte % MIRROR_SIZE;
}

/* Once overwritten, an undecided byte would seem to agree. */
static void abandon_between(const char *first, const char *last)
{
    size_t left = 0;

    for (size_t i = 0; i < undecided_count; i++) {
        if (undecided[i] < first || undecided[i] > last)
            undecided[left++] = undecided[i];
    }
    doubtful_bytes += undecided_count - left;
    undecided_count = left;
}

void put(void *memory, struct data data)
{
    char *bytes = load(memory, data);
    size_t width = data.width ? data.width : data.size;

    abandon_between(memory, byte_at(memory, &data, data.size - 1));
    for (size_t i = 0; i < data.size; i += width) {
        memcpy(byte_at(memory, &data, i), bytes + i, width);
        memcpy(known(byte_at(memory, &data, i)), bytes + i, width);
    }
    free(bytes);
}

static void report(long number, size_t index, size_t size, char found, char recorded)
{
    fprintf(stderr, "call %ld: byte %zu of %zu is 0x%02x, but was 0x%02x in the recording\n",
            number, index, size, (uint8_t)found, (uint8_t)recorded);
    end_with_failure();
}

/* Gives running kernels a while to write a byte. If they do not, it is taken for the CPU's. */
static void await_change(const volatile char *byte, char former, int *naps_left)
{
    for (; *byte == former && *naps_left > 0; --*naps_left)
        usleep(NAP_MICROSECONDS);
}

static void decide_later(const char *byte)
{
    if (undecided_count == undecided_room) {
        undecided_room = 2 * undecided_room + 64;
        undecided = need(realloc((void *)undecided, undecided_room * sizeof *undecided), "realloc");
    }
    undecided[undecided_count++] = byte;
}

enum writer {
    DOWNLOAD,
    CPU_OR_FINISHED_KERNEL,
    CPU_OR_RUNNING_KERNEL,
};

static void compare(long number, void *memory, struct data data, enum writer writer)
{
    char *bytes = load(memory, data);
    int naps_left = writer == CPU_OR_RUNNING_KERNEL ? MOST_NAPS : 0;

    for (size_t i = 0; i < data.size; i++) {
        char *byte = byte_at(memory, &data, i);
        char former = *known(byte);

        if (former != bytes[i])
            await_change(byte, former, &naps_left);
        /* A number can look like a pointer by chance, and then comes back as it was recorded. */
        if (*byte == recorded_data[data.offset + i])
            bytes[i] = *byte;
        if (*byte == bytes[i]) {
            checked_bytes++;
        } else if (writer != DOWNLOAD && *byte == former) {
            *byte = bytes[i];
            supplied_bytes++;
        } else if (writer != CPU_OR_RUNNING_KERNEL) {
            report(number, i, data.size, *byte, bytes[i]);
        } else {
            decide_later(byte);
        }
        *known(byte) = bytes[i];
    }
    free(bytes);
}

void expect(long number, void *memory, struct data data)
{
    compare(number, memory, data, DOWNLOAD);
}

void observe(long number, void *memory, struct data data, int is_busy)
{
    compare(number, memory, data, is_busy ? CPU_OR_RUNNING_KERNEL : CPU_OR_FINISHED_KERNEL);
}

void settle(long number, int is_idle)
{
    size_t left = 0;

    for (size_t i = 0; i < undecided_count; i++) {
        const char *byte = undecided[i];

        if (*byte != *known(byte) && is_idle)
            report(number, 0, 1, *byte, *known(byte));
        if (*byte != *known(byte))
            undecided[left++] = byte;
    }
    undecided_count = left;
}

void abandon(void)
{
    doubtful_bytes += undecided_count;
    undecided_count = 0;
}

char *file_path(const char *name)
{
    const char *slash = strrchr(program, '/');
    int length = slash ? (int)(slash + 1 - program) : 0;
    size_t size = (size_t)length + strlen(name) + 1;
    char *path = need(malloc(size), "malloc");

    snprintf(path, size, "%.*s%s", length, program, name);
    return path;
}

/* In memory of its own, since HIP would read a mapped file again by name. */
void *file_bytes(const char *name)
{
    char *path = file_path(name);
    FILE *file = need(fopen(path, "rb"), path);
    struct stat status;
    char *bytes;

    need(fstat(fileno(file), &status) == 0 ? file : NULL, name);
    bytes = need(mmap(NULL, (size_t)status.st_size + 1, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                 name);
    need(fread(bytes, 1, (size_t)status.st_size, file) == (size_t)status.st_size ? bytes : NULL,
         name);
    fclose(file);
    free(path);
    return bytes;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): HIP's own names, which no header for C declares */
void **__hipRegisterFatBinary(void *wrapper);
void __hipRegisterFunction(void **module, const void *stub, const char *symbol, const char *name,
                           unsigned limit, void *, void *, void *, void *, int *);
void __hipRegisterVar(void **module, void *symbol, const char *host_name, const char *name,
                      int is_external, size_t size, int is_constant, int is_global);
void __hipRegisterManagedVar(void *module, void *symbol, void *initial, const char *name,
                             size_t size, unsigned alignment);
/* NOLINTEND(bugprone-reserved-identifier) */

void **register_module(const char *file)
{
    const struct {
        uint32_t magic, version;
        const void *bundle, *unused;
    } wrapper = {0x48495046, 1, file_bytes(file), NULL};

    return need((void *)__hipRegisterFatBinary(kept(&wrapper, sizeof wrapper)), file);
}

void register_kernel(void **module, const void *stub, const char *name)
{
    __hipRegisterFunction(module, stub, name, name, UINT32_MAX, NULL, NULL, NULL, NULL, NULL);
}

void register_variable(void **module, void *symbol, const char *name, size_t size, int is_constant)
{
    __hipRegisterVar(module, symbol, name, name, 0, size, is_constant, 0);
}

void register_managed(void **module, char **symbol, const char *name, struct data initial,
                      unsigned alignment)
{
    __hipRegisterManagedVar((void *)module, (void *)symbol,
                            kept(recorded_data + initial.offset, initial.size), name, initial.size,
                            alignment);
}

char *managed(char **symbol)
{
    if (!*symbol)
        CALL(-1, hipGetSymbolAddress(UNUSED(8), (void *)symbol));
    return *symbol;
}

static char *reserve_mirror(void)
{
    return need(mmap(NULL, 2 * MIRROR_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                "mmap");
}

int main(int argc, char **argv)
{
    /* One thread makes the calls of all, so a stream that is being captured must not forbid any. */
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    hipError_t status;

    program = argc > 0 ? argv[0] : "";
    recorded_data = file_bytes("data.bin");
    host_mirror = reserve_mirror();
    known_mirror = reserve_mirror();
    register_code();
    CALL(-1, hipThreadExchangeStreamCaptureMode(&mode));
    make_calls();
    /* A fault may not have shown yet. A recording that ends within a capture forbids the wait. */
    status = hipDeviceSynchronize();
    check(-1, "hipDeviceSynchronize",
          status == hipErrorStreamCaptureUnsupported ? hipSuccess : status);
    settle(-1, 0);
    abandon();
    if (supplied_bytes || doubtful_bytes) {
        printf("inconclusive: of the host memory that kernels reach, %zu bytes were assumed to be "
               "the CPU's writes, and %zu could not be checked; hrr-replay can check them\n",
               supplied_bytes, doubtful_bytes);
        return EXIT_INCONCLUSIVE;
    }
    printf("reproduced: %zu bytes checked\n", checked_bytes);
    return 0;
}
