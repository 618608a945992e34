/* The packets of a copy engine: runs of 32-bit words, of which the first names the operation. */
#include "common/array.h"
#include "softgpu/engine/events.h"
#include "softgpu/engine/fault.h"
#include "softgpu/engine/queue.h"

#define POLL_READS_MEMORY (1u << 31)
#define POLL_FOR_EQUAL 3
#define ATOMIC_ADD_64 47
#define FILL_BLOCK_WORDS 1024

struct sdma_command {
    struct hrr_queue *queue;
    const uint32_t *words;
    struct hrr_view view;
};

static uint32_t field(uint32_t word, unsigned first, unsigned width)
{
    return (uint32_t)(word >> first & ((UINT64_C(1) << width) - 1));
}

static uint64_t pair_at(const uint32_t *words)
{
    return (uint64_t)words[1] << 32 | words[0];
}

static _Noreturn void refuse(struct sdma_command *command)
{
    hrr_view_close(&command->view);
    hrr_fault_in_packet(NULL, "the software GPU lacks the copy engine's packet 0x%08x",
                        command->words[0]);
}

static void require_access(struct sdma_command *command, bool succeeded)
{
    if (succeeded)
        return;
    hrr_view_close(&command->view);
    hrr_fault_in_copy(&command->view.refusal);
}

/* Where the aligned word lives that the packet's first address names. */
static void *operand_of(struct sdma_command *command, enum hrr_isa_access access)
{
    uint64_t address = pair_at(&command->words[1]);
    struct hrr_isa_window window;

    require_access(command, hrr_view_resolve(&command->view, address, access, &window));
    return (char *)window.host + (address - window.address);
}

static void copy_linear(struct sdma_command *command)
{
    const uint32_t *words = command->words;

    require_access(command, hrr_view_copy(&command->view, pair_at(&words[5]), pair_at(&words[3]),
                                          field(words[1], 0, 30) + 1));
}

/* Offsets, pitches and widths count elements. The fields grew in gfx12. */
struct box_layout {
    unsigned element_bits;
    unsigned xy_width;
    unsigned z_width;
    unsigned pitch_start;
    unsigned slice_width;
};

static uint64_t row_address(const struct box_layout *layout, const uint32_t *side, uint64_t row,
                            uint64_t slice)
{
    uint64_t pitch = (side[3] >> layout->pitch_start) + 1;
    uint64_t slice_pitch = (uint64_t)field(side[4], 0, layout->slice_width) + 1;
    uint64_t element = field(side[2], 0, layout->xy_width) +
                       (field(side[2], 16, layout->xy_width) + row) * pitch +
                       (field(side[3], 0, layout->z_width) + slice) * slice_pitch;

    return pair_at(side) + (element << layout->element_bits);
}

static void copy_box(struct sdma_command *command)
{
    const uint32_t *words = command->words;
    unsigned element_bits = field(words[0], 29, 3);
    struct box_layout layout = hrr_gpu_generation() < 12
                                   ? (struct box_layout){element_bits, 14, 11, 13, 28}
                                   : (struct box_layout){element_bits, 16, 14, 16, 32};
    uint64_t width = (uint64_t)(field(words[11], 0, layout.xy_width) + 1) << element_bits;

    for (uint32_t slice = 0; slice <= field(words[12], 0, layout.z_width); slice++) {
        for (uint32_t row = 0; row <= field(words[11], 16, layout.xy_width); row++)
            require_access(
                command, hrr_view_copy(&command->view, row_address(&layout, &words[6], row, slice),
                                       row_address(&layout, &words[1], row, slice), width));
    }
}

static void fill(struct sdma_command *command)
{
    uint64_t target = pair_at(&command->words[1]);
    uint64_t size = hrr_round_up(field(command->words[4], 0, 30) + 1, sizeof(uint32_t));
    uint32_t block[FILL_BLOCK_WORDS];

    for (size_t i = 0; i < FILL_BLOCK_WORDS; i++)
        block[i] = command->words[3];
    for (uint64_t done = 0; done < size; done += sizeof(block))
        require_access(command, hrr_view_write(&command->view, target + done, block,
                                               hrr_lesser(sizeof(block), size - done)));
}

static void store(struct sdma_command *command)
{
    *(_Atomic uint32_t *)operand_of(command, HRR_ISA_WRITE) = command->words[3];
    hrr_announce_change();
}

static void add(struct sdma_command *command)
{
    if (field(command->words[0], 25, 7) != ATOMIC_ADD_64)
        refuse(command);
    *(_Atomic uint64_t *)operand_of(command, HRR_ISA_WRITE) += pair_at(&command->words[3]);
    hrr_announce_change();
}

static void stamp(struct sdma_command *command)
{
    *(uint64_t *)operand_of(command, HRR_ISA_WRITE) = hrr_gpu_ticks();
}

static void interrupt(struct sdma_command *command)
{
    (void)command;
    hrr_events_interrupt();
}

static void open_view(struct sdma_command *command)
{
    hrr_view_open(&command->view, HRR_VIEWER_COPY, command->queue->site.gpu);
}

/* A poll of a register only waits for a cache, and we have none. */
static bool is_poll_over(void *context)
{
    struct sdma_command *command = context;
    const uint32_t *words = command->words;

    if (!(words[0] & POLL_READS_MEMORY))
        return true;
    open_view(command);
    if (field(words[0], 28, 3) != POLL_FOR_EQUAL)
        refuse(command);
    uint32_t value = *(_Atomic uint32_t *)operand_of(command, HRR_ISA_READ);
    hrr_view_close(&command->view);
    return (value & words[4]) == words[3];
}

static const struct operation {
    uint16_t code; /* with its variant in the high byte */
    uint8_t word_count;
    bool moves_data;
    bool (*is_ready)(void *command);
    void (*run)(struct sdma_command *command);
} operations[] = {
    {.code = 0x000, .word_count = 1}, /* padding, which counts its further words */
    {.code = 0x001, .word_count = 7, .run = copy_linear, .moves_data = true},
    {.code = 0x401, .word_count = 13, .run = copy_box, .moves_data = true},
    {.code = 0x005, .word_count = 4, .run = store},
    {.code = 0x006, .word_count = 2, .run = interrupt},
    {.code = 0x008, .word_count = 6, .is_ready = is_poll_over},
    {.code = 0x00a, .word_count = 8, .run = add},
    {.code = 0x00b, .word_count = 5, .run = fill, .moves_data = true},
    {.code = 0x20d, .word_count = 3, .run = stamp},
    {.code = 0x111, .word_count = 5}, /* flushes caches */
};

static const struct operation *operation_of(struct sdma_command *command)
{
    for (size_t i = 0; i < HRR_COUNT(operations); i++) {
        if (operations[i].code == field(command->words[0], 0, 16))
            return &operations[i];
    }
    open_view(command);
    refuse(command);
}

static bool has_packet(const struct hrr_queue *queue)
{
    return *queue->ring.read_index < *queue->ring.write_index;
}

/* The indices count bytes. No packet wraps around the ring's end. */
static bool run_packet(struct hrr_queue *queue)
{
    const struct hrr_ring *ring = &queue->ring;
    struct sdma_command command = {
        .queue = queue, .words = (void *)(ring->bytes + (*ring->read_index & (ring->size - 1)))};
    const struct operation *operation = operation_of(&command);
    uint32_t padding = operation->code == 0 ? field(command.words[0], 16, 14) : 0;

    if (operation->is_ready && !hrr_queue_await(queue, operation->is_ready, &command))
        return false;
    if (operation->moves_data && !queue->was_copying)
        hrr_sleep_us(hrr_softgpu.delay_us);
    queue->was_copying = operation->moves_data;
    if (operation->run) {
        open_view(&command);
        operation->run(&command);
        hrr_view_close(&command.view);
    }
    *ring->read_index += (operation->word_count + padding) * sizeof(uint32_t);
    return true;
}

const struct hrr_packet_format hrr_sdma_format = {has_packet, run_packet};
