#include "softgpu/memory/backing.h"

#include "common/map.h"
#include "softgpu/config.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK (UINT64_C(2) << 20)
#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

enum chunk_state {
    CHUNK_BLANK,
    CHUNK_FILLING,
    CHUNK_READY,
};

/* How far the pattern has been written. One mapping holds the bytes, then this, then the label. */
struct hrr_backing_progress {
    _Atomic uint64_t blank_chunks;
    _Atomic uint8_t chunks[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_map shared_by_inode;

static uint64_t chunk_count(uint64_t size)
{
    return hrr_round_up(size, CHUNK) / CHUNK;
}

static uint64_t mapped_size(uint64_t size)
{
    return hrr_round_up(size + sizeof(struct hrr_backing_progress) + chunk_count(size) +
                            sizeof(struct hrr_backing_label),
                        HRR_PAGE);
}

static struct hrr_extent chunk_at(const struct hrr_backing *backing, uint64_t offset)
{
    uint64_t start = hrr_round_down(offset, CHUNK);

    return (struct hrr_extent){start, hrr_lesser(start + CHUNK, backing->size)};
}

static bool is_ready(const struct hrr_backing *backing, uint64_t offset)
{
    return backing->progress->blank_chunks == 0 ||
           backing->progress->chunks[offset / CHUNK] == CHUNK_READY;
}

static uint8_t *map_bytes(void *address, uint64_t size, int flags, int descriptor)
{
    void *bytes = mmap(address, mapped_size(size), PROT_READ | PROT_WRITE, flags, descriptor, 0);

    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, mapped_size(size), MADV_DONTFORK);
    return bytes;
}

static struct hrr_backing *map_backing(uint64_t size, int flags, int descriptor)
{
    struct hrr_backing *backing = malloc(sizeof(*backing));
    uint8_t *bytes = backing ? map_bytes(NULL, size, flags, descriptor) : NULL;

    if (!bytes) {
        free(backing);
        return NULL;
    }
    *backing = (struct hrr_backing){
        .size = size,
        .bytes = bytes,
        .label = (void *)(bytes + mapped_size(size) - sizeof(*backing->label)),
        .progress = (void *)(bytes + size),
        .references = 1,
        .descriptor = -1,
    };
    return backing;
}

struct hrr_backing *hrr_backing_create(uint64_t size, bool has_pattern)
{
    struct hrr_backing *backing =
        map_backing(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

    if (!backing)
        return NULL;
    if (size >= CHUNK)
        madvise(backing->bytes, size, MADV_HUGEPAGE);
    backing->label->size = size;
    backing->progress->blank_chunks = has_pattern ? chunk_count(size) : 0;
    return backing;
}

/* The real driver needs no descriptor for a buffer, so ours must not use up the program's. */
static void make_room_after(int descriptor)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor > limit.rlim_cur / 2) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool keep_descriptor(struct hrr_backing *backing, int descriptor)
{
    struct stat file;

    if (fstat(descriptor, &file) != 0 || !hrr_map_put(&shared_by_inode, file.st_ino, backing))
        return false;
    backing->descriptor = descriptor;
    backing->inode = file.st_ino;
    make_room_after(descriptor);
    return true;
}

static bool save(const struct hrr_backing *backing, struct hrr_extent offsets, int descriptor)
{
    size_t size = offsets.end - offsets.start;

    return pwrite(descriptor, backing->bytes + offsets.start, size, (off_t)offsets.start) ==
           (ssize_t)size;
}

static bool move_to_file(struct hrr_backing *backing, int descriptor)
{
    struct hrr_extent tail = {backing->size, mapped_size(backing->size)};
    bool ok = ftruncate(descriptor, (off_t)tail.end) == 0 &&
              fcntl(descriptor, F_ADD_SEALS, SEALS) == 0 && save(backing, tail, descriptor);

    for (uint64_t offset = 0; ok && offset < backing->size; offset += CHUNK)
        ok = !is_ready(backing, offset) || save(backing, chunk_at(backing, offset), descriptor);
    return ok && map_bytes(backing->bytes, backing->size, MAP_SHARED | MAP_FIXED, descriptor);
}

int hrr_backing_share(struct hrr_backing *backing)
{
    pthread_mutex_lock(&lock);
    if (backing->descriptor < 0) {
        int descriptor = memfd_create("hrr-gpu-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);

        if (descriptor >= 0 &&
            !(move_to_file(backing, descriptor) && keep_descriptor(backing, descriptor)))
            close(descriptor);
    }
    pthread_mutex_unlock(&lock);
    return backing->descriptor;
}

static void destroy(struct hrr_backing *backing)
{
    munmap(backing->bytes, mapped_size(backing->size));
    if (backing->descriptor >= 0)
        close(backing->descriptor);
    free(backing);
}

static struct hrr_backing *map_file(int descriptor, uint64_t file_size)
{
    struct hrr_backing_label label;

    if (fcntl(descriptor, F_GET_SEALS) != SEALS ||
        pread(descriptor, &label, sizeof(label), (off_t)(file_size - sizeof(label))) !=
            sizeof(label) ||
        label.size > file_size || mapped_size(label.size) != file_size)
        return NULL;

    struct hrr_backing *backing = map_backing(label.size, MAP_SHARED, descriptor);
    if (!backing)
        return NULL;
    backing->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (keep_descriptor(backing, backing->descriptor))
        return backing;
    destroy(backing);
    return NULL;
}

struct hrr_backing *hrr_backing_import(int descriptor)
{
    struct stat file;

    if (fstat(descriptor, &file) != 0)
        return NULL;
    pthread_mutex_lock(&lock);
    struct hrr_backing *known = hrr_map_get(&shared_by_inode, file.st_ino);
    struct hrr_backing *backing =
        known ? hrr_backing_retain(known) : map_file(descriptor, (uint64_t)file.st_size);
    pthread_mutex_unlock(&lock);
    return backing;
}

struct hrr_backing *hrr_backing_retain(struct hrr_backing *backing)
{
    if (backing)
        backing->references++;
    return backing;
}

void hrr_backing_release(struct hrr_backing *backing)
{
    if (!backing)
        return;
    pthread_mutex_lock(&lock);
    bool was_last = --backing->references == 0;
    if (was_last && backing->descriptor >= 0)
        hrr_map_remove(&shared_by_inode, backing->inode);
    pthread_mutex_unlock(&lock);
    if (was_last)
        destroy(backing);
}

static void write_pattern(struct hrr_backing *backing, struct hrr_extent offsets)
{
    uint8_t varied = hrr_softgpu_variation.fresh_byte;

    memset(backing->bytes + offsets.start, varied ? varied : HRR_FRESH_BYTE,
           offsets.end - offsets.start);
}

struct hrr_extent hrr_backing_prepare(struct hrr_backing *backing, uint64_t offset)
{
    struct hrr_backing_progress *progress = backing->progress;
    _Atomic uint8_t *state = &progress->chunks[offset / CHUNK];
    uint8_t blank = CHUNK_BLANK;

    if (progress->blank_chunks == 0)
        return (struct hrr_extent){0, backing->size};
    if (atomic_compare_exchange_strong(state, &blank, CHUNK_FILLING)) {
        write_pattern(backing, chunk_at(backing, offset));
        *state = CHUNK_READY;
        progress->blank_chunks--;
    }
    while (*state != CHUNK_READY)
        sched_yield();
    return chunk_at(backing, offset);
}

void hrr_backing_prepare_all(struct hrr_backing *backing)
{
    for (uint64_t offset = 0; offset < backing->size;)
        offset = hrr_backing_prepare(backing, offset).end;
}

void hrr_backing_refresh(struct hrr_backing *backing, struct hrr_extent offsets)
{
    for (uint64_t offset = offsets.start; offset < offsets.end;) {
        struct hrr_extent piece = hrr_extent_overlap(offsets, chunk_at(backing, offset));

        if (is_ready(backing, offset))
            write_pattern(backing, piece);
        offset = piece.end;
    }
}
