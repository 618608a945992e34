#include "softgpu/memory/backing.h"

#include "common/error.h"
#include "common/file.h"
#include "softgpu/memory/addresses.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK HRR_HUGE_PAGE

static pthread_mutex_t fill_lock = PTHREAD_MUTEX_INITIALIZER;

static bool charge(struct hrr_agent *agent, uint64_t size)
{
    uint64_t used = agent->memory_used;

    do {
        if (size > agent->memory_size - used)
            return false;
    } while (!atomic_compare_exchange_weak(&agent->memory_used, &used, used + size));
    return true;
}

static uint8_t *map_bytes(uint64_t size, int flags, int descriptor)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);

    return bytes == MAP_FAILED ? NULL : bytes;
}

static uint8_t *allocate_bytes(uint64_t size)
{
    if (size < CHUNK)
        return malloc(size);
    uint8_t *bytes = map_bytes(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (bytes)
        madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

static void free_bytes(struct hrr_backing *backing)
{
    if (backing->size < CHUNK && backing->descriptor < 0)
        free(backing->bytes);
    else if (backing->bytes)
        munmap(backing->bytes, backing->size);
}

static struct hrr_backing *create_empty(uint64_t size, size_t blank_chunks)
{
    struct hrr_backing *backing = calloc(1, sizeof(*backing) + blank_chunks * sizeof(atomic_bool));

    if (!backing)
        return NULL;
    backing->references = 1;
    backing->size = size;
    backing->descriptor = -1;
    backing->blank_chunks = blank_chunks;
    return backing;
}

struct hrr_backing *hrr_backing_create(struct hrr_pool *pool, uint64_t size)
{
    if (!charge(pool->owner, size))
        return NULL;
    struct hrr_backing *backing = create_empty(size, hrr_round_up(size, CHUNK) / CHUNK);
    if (backing)
        backing->bytes = allocate_bytes(size);
    if (!backing || !backing->bytes) {
        pool->owner->memory_used -= size;
        free(backing);
        return NULL;
    }
    backing->pool = pool;
    return backing;
}

struct hrr_backing *hrr_backing_import(int descriptor, struct hrr_error *error)
{
    struct stat file;
    struct hrr_backing *backing = NULL;

    if (fstat(descriptor, &file) == 0)
        backing = create_empty((uint64_t)file.st_size, 0);
    if (backing)
        backing->bytes = map_bytes(backing->size, MAP_SHARED, descriptor);
    if (backing && backing->bytes) {
        backing->descriptor = descriptor;
        return backing;
    }
    hrr_fail_errno(error, "cannot map the shared memory");
    free(backing);
    close(descriptor);
    return NULL;
}

struct hrr_backing *hrr_backing_retain(struct hrr_backing *backing)
{
    backing->references++;
    return backing;
}

void hrr_backing_release(struct hrr_backing *backing)
{
    if (!backing || --backing->references > 0)
        return;
    free_bytes(backing);
    if (backing->descriptor >= 0)
        close(backing->descriptor);
    if (backing->pool)
        backing->pool->owner->memory_used -= backing->size;
    free(backing);
}

struct hrr_extent hrr_backing_prepare(struct hrr_backing *backing, uint64_t offset)
{
    if (backing->blank_chunks == 0)
        return (struct hrr_extent){0, backing->size};

    uint64_t start = hrr_round_down(offset, CHUNK);
    struct hrr_extent chunk = {start, hrr_lesser(start + CHUNK, backing->size)};
    atomic_bool *is_ready = &backing->is_chunk_ready[offset / CHUNK];

    if (*is_ready)
        return chunk;
    pthread_mutex_lock(&fill_lock);
    if (!*is_ready) {
        memset(backing->bytes + chunk.start, HRR_FRESH_BYTE, chunk.end - chunk.start);
        *is_ready = true;
        backing->blank_chunks--;
    }
    pthread_mutex_unlock(&fill_lock);
    return chunk;
}

void hrr_backing_prepare_all(struct hrr_backing *backing)
{
    for (uint64_t offset = 0; offset < backing->size;)
        offset = hrr_backing_prepare(backing, offset).end;
}

bool hrr_backing_move_to_file(struct hrr_backing *backing, struct hrr_error *error)
{
    int descriptor = memfd_create("hrr-device-memory", MFD_CLOEXEC);
    uint8_t *bytes = NULL;

    if (descriptor < 0)
        return hrr_fail_errno(error, "cannot create shared memory");
    hrr_backing_prepare_all(backing);
    if (hrr_write_all(descriptor, backing->bytes, backing->size))
        bytes = map_bytes(backing->size, MAP_SHARED, descriptor);
    if (!bytes) {
        hrr_fail_errno(error, "cannot fill shared memory");
        close(descriptor);
        return false;
    }
    free_bytes(backing);
    backing->bytes = bytes;
    backing->descriptor = descriptor;
    return true;
}
