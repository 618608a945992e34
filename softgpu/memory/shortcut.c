#include "softgpu/memory/shortcut.h"

#include "common/array.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/view.h"

#include <string.h>

#define MOST_ARGUMENTS 8
#define LONGEST_PATTERN 128
#define LEAST_WORTHWHILE 16384

/* A copy from `source`, or if `pattern_size` is not 0, a fill with the pattern there. */
struct transfer {
    uint64_t target;
    uint64_t source;
    uint64_t size;
    uint64_t pattern_size;
};

struct hrr_shortcut {
    const char *name;
    uint8_t sizes[MOST_ARGUMENTS]; /* each argument is aligned to its size */
    /* Gives a size of 0 for arguments that it does not expect. */
    struct transfer (*read)(const uint64_t *arguments, uint64_t work_items);
};

/* In HIP 5 each work-item moves one element, and the pointer that is set tells its type. */
static struct transfer read_fill_5(const uint64_t *arguments, uint64_t work_items)
{
    enum {
        BYTES,
        HALVES,
        WORDS,
        DOUBLES,
        PATTERN,
        PATTERN_LENGTH,
        OFFSET,
        COUNT
    };
    unsigned type = DOUBLES;

    while (type > BYTES && !arguments[type])
        type--;

    uint64_t pattern_size = arguments[PATTERN_LENGTH] << type;
    uint64_t size = arguments[COUNT] <= work_items ? arguments[COUNT] * pattern_size : 0;
    return (struct transfer){arguments[type] + (arguments[OFFSET] << type), arguments[PATTERN],
                             size, pattern_size};
}

/* It moves bytes if `REST` is 8. Otherwise it moves words, and its last work-item the rest. */
static struct transfer read_copy_5(const uint64_t *arguments, uint64_t work_items)
{
    enum {
        SOURCE,
        TARGET,
        SOURCE_OFFSET,
        TARGET_OFFSET,
        COUNT,
        REST
    };
    uint64_t count = arguments[COUNT];
    uint64_t size = arguments[REST] == 8 ? count : (count - 1) * 4 + arguments[REST];

    return (struct transfer){arguments[TARGET] + arguments[TARGET_OFFSET],
                             arguments[SOURCE] + arguments[SOURCE_OFFSET],
                             count > 0 && count <= work_items ? size : 0, 0};
}

/* From HIP 6 on, the work-items stride until they reach an end address. */
static struct transfer read_fill_6(const uint64_t *arguments, uint64_t work_items)
{
    enum {
        TARGET,
        PATTERN,
        PATTERN_LENGTH,
        UNIT,
        END,
        STRIDE
    };
    bool is_expected = arguments[STRIDE] == work_items * arguments[PATTERN_LENGTH];

    return (struct transfer){arguments[TARGET], arguments[PATTERN],
                             is_expected ? arguments[END] - arguments[TARGET] : 0,
                             arguments[PATTERN_LENGTH] * arguments[UNIT]};
}

static struct transfer read_copy_6(const uint64_t *arguments, uint64_t work_items)
{
    enum {
        SOURCE,
        TARGET,
        SIZE,
        REST,
        UNIT,
        END,
        STRIDE
    };
    bool is_expected = arguments[STRIDE] == work_items &&
                       arguments[END] + arguments[REST] == arguments[TARGET] + arguments[SIZE];

    return (struct transfer){arguments[TARGET], arguments[SOURCE],
                             is_expected ? arguments[SIZE] : 0, 0};
}

static const struct hrr_shortcut shortcuts[] = {
    {"__amd_rocclr_fillBufferAligned", {8, 8, 8, 8, 8, 4, 8, 8}, read_fill_5},
    {"__amd_rocclr_fillBufferAligned", {8, 8, 4, 4, 8, 4}, read_fill_6},
    {"__amd_rocclr_fillBufferAligned", {8, 8, 4, 4, 8, 4, 4}, read_fill_6},
    {"__amd_rocclr_copyBuffer", {8, 8, 8, 8, 8, 4}, read_copy_5},
    {"__amd_rocclr_copyBuffer", {8, 8, 8, 4, 4, 8, 4}, read_copy_6},
    {"__amd_rocclr_copyBuffer", {8, 8, 8, 4, 4, 8, 4, 4}, read_copy_6},
};

const struct hrr_shortcut *hrr_shortcut_find(const struct hrr_kernel_metadata *kernel)
{
    uint8_t sizes[MOST_ARGUMENTS] = {0};

    if (kernel->argument_count > MOST_ARGUMENTS)
        return NULL;
    for (size_t i = 0; i < kernel->argument_count; i++)
        sizes[i] = (uint8_t)hrr_lesser(kernel->arguments[i].size, UINT8_MAX);
    for (size_t i = 0; i < HRR_COUNT(shortcuts); i++) {
        if (strcmp(kernel->name, shortcuts[i].name) == 0 &&
            memcmp(sizes, shortcuts[i].sizes, sizeof(sizes)) == 0)
            return &shortcuts[i];
    }
    return NULL;
}

static bool read_arguments(struct hrr_view *view, const struct hrr_shortcut *shortcut,
                           uint64_t address, uint64_t *arguments)
{
    for (size_t i = 0; i < MOST_ARGUMENTS && shortcut->sizes[i]; i++) {
        address = hrr_round_up(address, shortcut->sizes[i]);
        if (!hrr_view_read(view, &arguments[i], address, shortcut->sizes[i]))
            return false;
        address += shortcut->sizes[i];
    }
    return true;
}

static bool fill(struct hrr_view *view, const struct transfer *transfer)
{
    uint8_t block[LEAST_WORTHWHILE];
    uint64_t pattern_size = transfer->pattern_size;

    if (pattern_size > LONGEST_PATTERN || sizeof(block) % pattern_size != 0 ||
        transfer->size % pattern_size != 0 ||
        !hrr_view_read(view, block, transfer->source, pattern_size))
        return false;
    for (size_t filled = pattern_size; filled < sizeof(block); filled *= 2)
        memcpy(block + filled, block, filled);
    for (uint64_t done = 0; done < transfer->size; done += sizeof(block)) {
        hrr_view_yield(view);
        if (!hrr_view_write(view, transfer->target + done, block,
                            hrr_lesser(sizeof(block), transfer->size - done)))
            return false;
    }
    return true;
}

static bool perform(struct hrr_view *view, struct transfer transfer)
{
    if (transfer.size < LEAST_WORTHWHILE || transfer.size > HRR_LARGEST_SIZE)
        return false;
    if (transfer.pattern_size)
        return fill(view, &transfer);
    return hrr_view_copy(view, transfer.target, transfer.source, transfer.size);
}

bool hrr_shortcut_run(const struct hrr_shortcut *shortcut, const struct hrr_gpu *gpu,
                      const hsa_kernel_dispatch_packet_t *packet)
{
    uint64_t arguments[MOST_ARGUMENTS] = {0};
    struct hrr_view view;

    hrr_view_open(&view, HRR_VIEWER_RUNTIME_KERNEL, gpu);
    bool is_done = read_arguments(&view, shortcut, (uintptr_t)packet->kernarg_address, arguments) &&
                   perform(&view, shortcut->read(arguments, packet->grid_size_x));
    hrr_view_close(&view);
    return is_done;
}
