/* The state of a wave and of its workgroup, as the instructions see it. */
#pragma once

#include "softgpu/isa/architecture.h"
#include "softgpu/isa/conduct.h"

#include <string.h>

#define HRR_ISA_SHORT_WAVE 32
#define HRR_ISA_MAX_WAVES (HRR_ISA_MAX_WORK_ITEMS / HRR_ISA_SHORT_WAVE)
#define HRR_ISA_SGPRS (HRR_ISA_NULL + 2)
#define HRR_ISA_VGPRS (HRR_ISA_SPARE_VGPR + 1)
#define HRR_ISA_REMEMBERED_WINDOWS 8

/* Fields of the MODE register. */
enum {
    HRR_ISA_MODE_ROUND_32 = 3 << 0,
    HRR_ISA_MODE_ROUND_16_64 = 3 << 2,
    HRR_ISA_MODE_SUBNORMAL_IN_32 = 1 << 4,
    HRR_ISA_MODE_SUBNORMAL_OUT_32 = 1 << 5,
    HRR_ISA_MODE_SUBNORMAL_IN_16_64 = 1 << 6,
    HRR_ISA_MODE_SUBNORMAL_OUT_16_64 = 1 << 7,
    HRR_ISA_MODE_CLAMP_NAN = 1 << 8,
    HRR_ISA_MODE_IEEE = 1 << 9,
    HRR_ISA_MODE_F16_SATURATES = 1 << 23,
    HRR_ISA_MODE_INDEXING = 1 << 27,
};

enum hrr_isa_wave_state {
    HRR_ISA_RUNNING,
    HRR_ISA_SLEEPING,
    HRR_ISA_AT_BARRIER,
    HRR_ISA_AT_GLOBAL_BARRIER,
    HRR_ISA_ENDED,
    HRR_ISA_STOPPED, /* by a fault */
};

/* gfx12 splits a barrier in two: a wave says that it has arrived, and later waits for the rest. */
enum hrr_isa_barrier_state {
    HRR_ISA_NOT_ARRIVED,
    HRR_ISA_ARRIVED,
    HRR_ISA_RELEASED, /* all have arrived, and this wave has yet to wait */
};

/* Room for a value of up to 64 bits in each lane. */
struct hrr_isa_rows {
    _Alignas(64) uint32_t words[2 * HRR_ISA_LANES];
};

struct hrr_isa_wave {
    /* A row for each register, with a word for each lane. A short wave uses half of each row. */
    _Alignas(64) uint32_t vgprs[HRR_ISA_VGPRS * HRR_ISA_LANES];
    struct hrr_isa_rows zeros;     /* what a source reads that the meaning lacks */
    struct hrr_isa_rows spread[4]; /* the running instruction's scalar sources, for each lane */
    uint32_t sgprs[HRR_ISA_SGPRS];
    uint64_t pc; /* of the next instruction, while one runs */
    uint64_t all_lanes;
    uint32_t size; /* 32 or 64 lanes */
    uint32_t mode;
    bool scc;
    enum hrr_isa_wave_state state;
    enum hrr_isa_barrier_state barrier;
    uint32_t index;              /* in its workgroup */
    uint32_t barrier_generation; /* the global barrier's, when this wave arrived */
    uint8_t *scratch;            /* the lanes' private memories, one after another */
    struct hrr_isa_workgroup *workgroup;
    const struct hrr_isa_architecture *architecture;
    bool awaits_runtime; /* from its call of the host until its next atomic */
    struct hrr_isa_polls polls;
};

struct hrr_isa_window_cache {
    struct hrr_isa_window windows[HRR_ISA_REMEMBERED_WINDOWS]; /* the unused ones are empty */
    struct hrr_isa_window newest;
    uint32_t added;
};

struct hrr_isa_workgroup {
    const struct hrr_isa_dispatch *dispatch;
    uint32_t size[3]; /* smaller than the dispatch's at the edge of the grid */
    uint32_t wave_size;
    uint32_t wave_count;
    uint32_t next_wave;
    struct hrr_isa_wave *waves[HRR_ISA_MAX_WAVES];

    uint8_t *lds;
    uint32_t lds_size;
    uint8_t *scratch;
    size_t scratch_capacity;
    uint32_t private_size; /* of each work-item */
    /* As the kernel asked for them, where the sizes above are rounded up. */
    uint32_t asked_lds_size;
    uint32_t asked_private_size;
    uint32_t vgpr_count;
    uint32_t accumulator_count;

    /* Kernel arguments that must reach scalar registers before the first instruction. */
    struct {
        uint32_t offset;
        uint32_t words;
        uint32_t first_sgpr;
    } preload;

    struct hrr_isa_window_cache readable;
    struct hrr_isa_window_cache writable;
    struct hrr_isa_fault *fault;
    struct hrr_isa_conduct conduct;
    const struct hrr_isa_monitor *monitor; /* or NULL. See monitor.h */
    void (*trace)(uint64_t pc);            /* or NULL. It hears of each instruction */
};

/* Stops the wave, and reports a fault of `lane`. The caller may add to what it returns. */
struct hrr_isa_fault *hrr_isa_wave_fault(struct hrr_isa_wave *wave, enum hrr_isa_fault_kind kind,
                                         unsigned lane);

/* The handlers of instructions that we lack, and of those that need do nothing here. */
hrr_isa_handler hrr_isa_refuse;
hrr_isa_handler hrr_isa_ignore;

/* The wave reads the host's monotonic time, on a clock of that rate. */
uint64_t hrr_isa_ticks(struct hrr_isa_wave *wave, uint32_t megahertz);

static inline uint32_t *hrr_isa_row(struct hrr_isa_wave *wave, unsigned index)
{
    return &wave->vgprs[(size_t)index * HRR_ISA_LANES];
}

static inline uint64_t hrr_isa_pair(const struct hrr_isa_wave *wave, unsigned index)
{
    uint64_t value;

    memcpy(&value, &wave->sgprs[index], sizeof value);
    return value;
}

static inline void hrr_isa_set_pair(struct hrr_isa_wave *wave, unsigned index, uint64_t value)
{
    memcpy(&wave->sgprs[index], &value, sizeof value);
}

/* The lanes that a mask such as VCC has set. A short wave ignores its second register. */
static inline uint64_t hrr_isa_mask(const struct hrr_isa_wave *wave, unsigned index)
{
    return wave->sgprs[index] | ((uint64_t)wave->sgprs[index + 1] << 32 & wave->all_lanes);
}

static inline void hrr_isa_set_mask(struct hrr_isa_wave *wave, unsigned index, uint64_t lanes)
{
    if (wave->size == HRR_ISA_SHORT_WAVE)
        wave->sgprs[index] = (uint32_t)lanes;
    else
        hrr_isa_set_pair(wave, index, lanes);
}

static inline uint64_t hrr_isa_exec(const struct hrr_isa_wave *wave)
{
    return hrr_isa_mask(wave, HRR_ISA_EXEC);
}

/* The lowest lane of a mask, or lane 0 of an empty one. */
static inline unsigned hrr_isa_first_lane(uint64_t lanes)
{
    return lanes ? (unsigned)__builtin_ctzll(lanes) : 0;
}

/* The value of any operand but a vector register. */
static inline uint64_t hrr_isa_read_scalar(const struct hrr_isa_wave *wave,
                                           const struct hrr_isa_operand *operand)
{
    if (operand->kind == HRR_ISA_SGPR)
        return operand->words == 1 ? wave->sgprs[operand->index]
                                   : hrr_isa_pair(wave, operand->index);
    if (__builtin_expect(operand->kind != HRR_ISA_STATUS_BIT, true))
        return operand->value;
    if (operand->index == HRR_ISA_SCC)
        return wave->scc;
    return hrr_isa_mask(wave, operand->index == HRR_ISA_VCCZ ? HRR_ISA_VCC : HRR_ISA_EXEC) == 0;
}

/* The same with no branch, for a scalar register or a constant that is one word wide. */
static inline uint32_t hrr_isa_read_word(const struct hrr_isa_wave *wave,
                                         const struct hrr_isa_operand *operand)
{
    const void *place = &operand->value;
    uint32_t word;

    if (operand->kind == HRR_ISA_SGPR)
        place = &wave->sgprs[operand->index];
    memcpy(&word, place, sizeof word);
    return word;
}

static inline void hrr_isa_write_scalar(struct hrr_isa_wave *wave,
                                        const struct hrr_isa_operand *operand, uint64_t value)
{
    if (operand->words == 1)
        wave->sgprs[operand->index] = (uint32_t)value;
    else if (operand->words == 2)
        hrr_isa_set_pair(wave, operand->index, value);
}
