#include "playback/engine/placement/blocks.h"

#include "common/arithmetic.h"
#include "common/interpose.h"
#include "playback/engine/placement/areas.h"

#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define RELEASE_WAIT_SECONDS 10

/* How ROCr's IPC handle names a piece of a block: this word has a flag, and the offset in pages. */
#define IPC_PIECE_WORD 6
#define IPC_PIECE_FLAG 0x80000000u

struct steered_block {
    hsa_amd_memory_pool_t pool;
    uint32_t flags;
    bool is_kept; /* when empty, as ROCr keeps a frame. A use after free may rely on that */
};

static const struct hrr_address_plan *plan;
static const struct hrr_memory_check *softgpu;
static bool has_frames;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static struct hrr_range_map blocks;
static struct hrr_range_map pieces; /* each number says whether its release is announced */

static _Thread_local struct hrr_piece_wish wish;

static void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

void hrr_blocks_start(const struct hrr_address_plan *planned, const struct hrr_memory_check *bridge)
{
    static const char variable[] = "HSA_DISABLE_FRAGMENT_ALLOCATOR";
    const char *setting = getenv(variable);

    plan = planned;
    softgpu = bridge;
    /* Whoever sets it wants overruns to fault. We do, or ROCr would keep the blocks that we free.
     */
    has_frames = !setting || *setting != '1';
    setenv(variable, "1", 1);
}

static bool has_announced_release(uint64_t start, uint64_t end)
{
    const struct hrr_range *piece = hrr_range_map_overlap(&pieces, start, end - start);

    while (piece && piece->start < end && !piece->number)
        piece = hrr_range_map_next(&pieces, piece);
    return piece && piece->start < end;
}

static void await_releases(uint64_t start, uint64_t end)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += RELEASE_WAIT_SECONDS;
    while (has_announced_release(start, end) &&
           pthread_cond_timedwait(&released, &lock, &deadline) == 0)
        continue;
}

void hrr_blocks_wish(const struct hrr_piece_wish *wanted)
{
    wish = *wanted;
    pthread_mutex_lock(&lock);
    await_releases(wish.address, wish.address + wish.size);
    pthread_mutex_unlock(&lock);
}

void hrr_blocks_end_wish(void)
{
    wish.size = 0;
}

void hrr_blocks_announce_release(uint64_t address)
{
    pthread_mutex_lock(&lock);
    struct hrr_range *piece = hrr_range_map_find(&pieces, address);
    if (piece)
        piece->number = true;
    pthread_mutex_unlock(&lock);
}

static void release_empty(uint64_t start, uint64_t size, bool even_if_kept)
{
    struct hrr_range *next = hrr_range_map_overlap(&blocks, start, size);

    while (next && next->start < start + size) {
        struct hrr_range *range = next;
        struct steered_block *block = range->pointer;

        next = hrr_range_map_next(&blocks, range);
        if ((block->is_kept && !even_if_kept) ||
            hrr_range_map_overlap(&pieces, range->start, range->size))
            continue;
        HRR_NEXT_HSA(hsa_amd_memory_pool_free)(pointer_to(range->start));
        hrr_range_map_remove(&blocks, range->start);
        free(block);
    }
}

void hrr_blocks_trim(uint64_t start, uint64_t size)
{
    pthread_mutex_lock(&lock);
    release_empty(start, size, true);
    pthread_mutex_unlock(&lock);
}

static bool add_block(const struct steered_block *model, uint64_t start, uint64_t size)
{
    struct steered_block *block = malloc(sizeof *block);
    void *memory = NULL;

    hrr_areas_wish(start, size, false);
    hsa_status_t status =
        HRR_NEXT_HSA(hsa_amd_memory_pool_allocate)(model->pool, size, model->flags, &memory);
    hrr_areas_end_wish();
    if (block && memory == pointer_to(start) &&
        hrr_range_map_insert(&blocks, start, size, block, NULL)) {
        *block = *model;
        block->is_kept = wish.is_on_device && size == HRR_FRAME;
        return true;
    }
    if (status == HSA_STATUS_SUCCESS)
        HRR_NEXT_HSA(hsa_amd_memory_pool_free)(memory);
    free(block);
    return false;
}

static bool is_whole_frame(const struct steered_block *model, uint64_t address)
{
    return has_frames && wish.is_on_device && model->flags == 0 &&
           !hrr_map_find(&plan->crowded, hrr_round_down(address, HRR_FRAME));
}

/* Whole frames if it can, since they absorb the small overruns that they did when recorded. */
static bool fill_gap(const struct steered_block *model, uint64_t start, uint64_t end)
{
    uint64_t wide_start = is_whole_frame(model, start) ? hrr_round_down(start, HRR_FRAME) : start;
    uint64_t wide_end = is_whole_frame(model, end - 1) ? hrr_round_up(end, HRR_FRAME) : end;

    release_empty(wide_start, wide_end - wide_start, true);
    if (hrr_areas_are_free(wide_start, wide_end - wide_start)) {
        start = wide_start;
        end = wide_end;
    } else if (!hrr_areas_are_free(start, end - start)) {
        return false;
    }
    /* The thunk aligns a block by its size, so an address that is less aligned takes several. */
    for (uint64_t size; start < end; start += size) {
        size = end - start;
        if (start % hrr_areas_alignment(size) != 0)
            size = UINT64_C(1) << __builtin_ctzll(start);
        if (!add_block(model, start, size))
            return false;
    }
    return true;
}

static bool is_like(const struct hrr_range *range, const struct steered_block *model)
{
    const struct steered_block *block = range->pointer;

    return block->pool.handle == model->pool.handle && block->flags == model->flags;
}

static bool cover(const struct steered_block *model, uint64_t start, uint64_t end)
{
    const struct hrr_range *range = hrr_range_map_find(&blocks, start);

    if (!range || !is_like(range, model) || range->start + range->size < end)
        release_empty(start, end - start, true);
    while (start < end) {
        range = hrr_range_map_overlap(&blocks, start, end - start);
        if (range && !is_like(range, model))
            return false;

        uint64_t gap_end = range ? range->start : end;
        uint64_t next = range ? range->start + range->size : end;
        if (gap_end > start && !fill_gap(model, start, gap_end))
            return false;
        start = next;
    }
    return true;
}

static bool can_export(uint64_t address, uint64_t size)
{
    const struct hrr_range *block = hrr_range_map_find(&blocks, address);

    return address % HRR_PAGE == 0 && address - block->start < HRR_FRAME &&
           address + size <= block->start + block->size;
}

static bool carve(const struct steered_block *model)
{
    uint64_t start = hrr_round_down(wish.address, HRR_PAGE);
    uint64_t end = hrr_round_up(wish.address + wish.size, HRR_PAGE);

    pthread_mutex_lock(&lock);
    bool is_carved = !hrr_range_map_overlap(&pieces, wish.address, wish.size) &&
                     cover(model, start, end) &&
                     (!wish.is_exported || can_export(wish.address, wish.size)) &&
                     hrr_range_map_insert(&pieces, wish.address, wish.size, NULL, NULL);
    if (!is_carved)
        release_empty(start, end - start, false);
    pthread_mutex_unlock(&lock);
    return is_carved;
}

/* Device memory that cannot have its address still gets whole frames, as it would from ROCr. */
static bool carve_elsewhere(const struct steered_block *model)
{
    uint64_t size = hrr_round_up(wish.size, has_frames ? HRR_FRAME : HRR_PAGE);
    struct steered_block *block = malloc(sizeof *block);
    void *memory = NULL;

    if (!block || HRR_NEXT_HSA(hsa_amd_memory_pool_allocate)(model->pool, size, model->flags,
                                                             &memory) != HSA_STATUS_SUCCESS) {
        free(block);
        return false;
    }
    *block = *model;
    wish.address = (uintptr_t)memory;
    pthread_mutex_lock(&lock);
    bool is_added = hrr_range_map_insert(&blocks, wish.address, size, block, NULL);
    pthread_mutex_unlock(&lock);
    if (is_added)
        return carve(model);
    HRR_NEXT_HSA(hsa_amd_memory_pool_free)(memory);
    free(block);
    return false;
}

static hsa_status_t try_to_allow(hsa_agent_t agent, void *piece)
{
    hsa_amd_agents_allow_access(1, &agent, NULL, piece);
    return HSA_STATUS_SUCCESS;
}

HRR_INTERPOSED hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size,
                                                         uint32_t flags, void **memory)
{
    bool is_wished = wish.size && hrr_round_up(size, HRR_PAGE) == hrr_round_up(wish.size, HRR_PAGE);
    struct steered_block model = {.pool = pool, .flags = flags};

    if (is_wished && (carve(&model) || (wish.is_on_device && carve_elsewhere(&model)))) {
        *memory = pointer_to(wish.address);
        if (softgpu)
            softgpu->carve(wish.address, wish.size);
        if (wish.is_open)
            HRR_NEXT_HSA(hsa_iterate_agents)(try_to_allow, *memory);
        hrr_blocks_end_wish();
        return HSA_STATUS_SUCCESS;
    }

    hsa_status_t status = HRR_NEXT_HSA(hsa_amd_memory_pool_allocate)(pool, size, flags, memory);
    if (status != HSA_STATUS_ERROR_OUT_OF_RESOURCES)
        return status;
    hrr_blocks_trim(0, UINT64_MAX);
    return HRR_NEXT_HSA(hsa_amd_memory_pool_allocate)(pool, size, flags, memory);
}

HRR_INTERPOSED hsa_status_t hsa_amd_memory_pool_free(void *memory)
{
    uint64_t address = (uintptr_t)memory;

    pthread_mutex_lock(&lock);
    const struct hrr_range *piece = hrr_range_map_find(&pieces, address);
    uint64_t size = piece ? piece->size : 0;
    bool is_piece = hrr_range_map_remove(&pieces, address);
    if (is_piece) {
        release_empty(address, size, false);
        pthread_cond_broadcast(&released);
    }
    pthread_mutex_unlock(&lock);
    return is_piece ? HSA_STATUS_SUCCESS : HRR_NEXT_HSA(hsa_amd_memory_pool_free)(memory);
}

HRR_INTERPOSED hsa_status_t hsa_amd_ipc_memory_create(void *memory, size_t size,
                                                      hsa_amd_ipc_memory_t *handle)
{
    uint64_t address = (uintptr_t)memory;
    struct hrr_range block = {.start = address, .size = size};

    pthread_mutex_lock(&lock);
    bool is_piece = hrr_range_map_find(&pieces, address) && can_export(address, size);
    if (is_piece)
        block = *hrr_range_map_find(&blocks, address);
    pthread_mutex_unlock(&lock);

    hsa_status_t status =
        HRR_NEXT_HSA(hsa_amd_ipc_memory_create)(pointer_to(block.start), block.size, handle);
    if (is_piece && status == HSA_STATUS_SUCCESS)
        handle->handle[IPC_PIECE_WORD] |=
            IPC_PIECE_FLAG | (uint32_t)((address - block.start) / HRR_PAGE);
    return status;
}

/* The list replaces the one before, and other pieces may still need that. */
static hsa_status_t allow_too(void *block, const hsa_agent_t *added, uint32_t added_count)
{
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    hsa_agent_t *present = NULL;
    uint32_t count = 0;
    hsa_status_t status =
        HRR_NEXT_HSA(hsa_amd_pointer_info)(block, &info, malloc, &count, &present);
    hsa_agent_t *agents = realloc(present, (count + added_count) * sizeof *agents);

    if (!agents) {
        free(present);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    for (uint32_t i = 0; i < added_count; i++) {
        uint32_t place = 0;

        while (place < count && agents[place].handle != added[i].handle)
            place++;
        agents[place] = added[i];
        count += place == count;
    }
    if (status == HSA_STATUS_SUCCESS)
        status = HRR_NEXT_HSA(hsa_amd_agents_allow_access)(count, agents, NULL, block);
    free(agents);
    return status;
}

HRR_INTERPOSED hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                                        const uint32_t *flags, const void *memory)
{
    hsa_status_t status = HSA_STATUS_SUCCESS;

    pthread_mutex_lock(&lock);
    const struct hrr_range *piece = count ? hrr_range_map_find(&pieces, (uintptr_t)memory) : NULL;
    const struct hrr_range *block = piece ? hrr_range_map_find(&blocks, piece->start) : NULL;
    for (; block && block->start < piece->start + piece->size && status == HSA_STATUS_SUCCESS;
         block = hrr_range_map_next(&blocks, block))
        status = allow_too(pointer_to(block->start), agents, count);
    pthread_mutex_unlock(&lock);
    return piece ? status : HRR_NEXT_HSA(hsa_amd_agents_allow_access)(count, agents, flags, memory);
}
