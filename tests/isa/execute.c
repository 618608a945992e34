/*
 * isa-execute ARCH reads requests from standard input. It runs each one's code on a single wave
 * that starts in the state given, and writes back the state in which it stopped. machine.py is
 * the other side, and has the same layouts.
 */
#include "processor.h"
#include "softgpu/isa/kernel.h"
#include "softgpu/isa/wave.h"

#include <stdio.h>

#define CODE_ADDRESS UINT64_C(0x10000)
#define MEMORY_ADDRESS UINT64_C(0x7000fffff000) /* crosses a multiple of 4 GiB */
#define MEMORY_SIZE 8192
#define LDS_SIZE 8192
#define PRIVATE_SIZE 64
#define SHORT_WAVES (1 << 10)
#define REGISTERS 64 /* vector ones, and as many accumulators */

struct state {
    uint32_t sgprs[HRR_ISA_NULL];
    uint32_t scc;
    uint32_t mode;
    uint32_t sram_ecc;
    uint32_t vgprs[REGISTERS * HRR_ISA_LANES];
    uint32_t accumulators[REGISTERS * HRR_ISA_LANES];
    uint8_t memory[MEMORY_SIZE];
    uint8_t lds[LDS_SIZE];
    uint8_t scratch[PRIVATE_SIZE * HRR_ISA_LANES];
};

struct outcome {
    uint64_t pc;
    uint64_t fault_address;
    uint32_t status;
    uint32_t fault_kind;
    uint32_t fault_lane;
    uint32_t interrupts;
    char instruction[64];
};

static struct state state;
static struct outcome outcome;

/* Code, and then a kernel descriptor that points back to it. */
static struct {
    uint32_t code[64];
    struct hsa_kernel_descriptor descriptor;
} image = {.descriptor = {.entry_offset = -sizeof image.code}};

/* Two windows, so that some accesses have to cross from one to the other. */
static bool resolve(void *context, uint64_t address, enum hrr_isa_access access,
                    struct hrr_isa_window *window)
{
    uint64_t half = (address - MEMORY_ADDRESS) / (MEMORY_SIZE / 2);

    (void)context;
    (void)access;
    if (half > 1)
        return false;
    *window = (struct hrr_isa_window){MEMORY_ADDRESS + half * MEMORY_SIZE / 2, MEMORY_SIZE / 2,
                                      state.memory + half * MEMORY_SIZE / 2, NULL};
    return true;
}

static void interrupt(void *context)
{
    (void)context;
    outcome.interrupts++;
}

static void exchange(void *ours, void *waves, size_t size, bool into_wave)
{
    memcpy(into_wave ? waves : ours, into_wave ? ours : waves, size);
}

static void exchange_state(struct hrr_isa_wave *wave, bool into_wave)
{
    exchange(state.sgprs, wave->sgprs, sizeof state.sgprs, into_wave);
    exchange(&state.scc, &wave->scc, sizeof wave->scc, into_wave);
    exchange(&state.mode, &wave->mode, sizeof state.mode, into_wave);
    exchange(state.vgprs, wave->vgprs, sizeof state.vgprs, into_wave);
    exchange(state.accumulators, hrr_isa_row(wave, HRR_ISA_FIRST_ACCUMULATOR),
             sizeof state.accumulators, into_wave);
    exchange(state.lds, wave->workgroup->lds, sizeof state.lds, into_wave);
    exchange(state.scratch, wave->scratch, PRIVATE_SIZE * wave->size, into_wave);
}

static bool execute(const struct hrr_isa_processor *processor, struct hrr_isa_workgroup *workgroup)
{
    static const uint32_t id[3];
    struct hrr_isa_fault fault = {0};
    struct hrr_isa_global_barrier barrier = {0};
    struct hrr_isa_dispatch dispatch = {
        .program = hrr_isa_program_create(processor->isa, CODE_ADDRESS, &image, sizeof image, NULL),
        .kernel_object = CODE_ADDRESS + sizeof image.code,
        .grid_size = {processor->wave_size, 1, 1},
        .workgroup_size = {(uint16_t)processor->wave_size, 1, 1},
        .group_segment_size = LDS_SIZE,
        .private_segment_size = PRIVATE_SIZE,
        .sram_ecc = state.sram_ecc,
        .global_barrier = &barrier,
        .device = {resolve, interrupt, NULL}};
    bool started = dispatch.program && hrr_isa_workgroup_start(workgroup, &dispatch, id, NULL);

    outcome = (struct outcome){0};
    if (started) {
        exchange_state(workgroup->waves[0], true);
        outcome.status = hrr_isa_workgroup_run(workgroup, 100000, &fault);
        exchange_state(workgroup->waves[0], false);
        outcome.pc = outcome.status == HRR_ISA_FAULTED ? fault.pc : workgroup->waves[0]->pc;
        outcome.fault_address = fault.address;
        outcome.fault_kind = fault.kind;
        outcome.fault_lane = fault.work_item[0];
        memcpy(outcome.instruction, fault.instruction, sizeof outcome.instruction);
    }
    hrr_isa_program_destroy(dispatch.program);
    return started;
}

int main(int argc, char **argv)
{
    struct hrr_isa_workgroup *workgroup = hrr_isa_workgroup_create(NULL);
    struct hrr_isa_processor processor = {0};
    bool ok = argc == 2 && workgroup && find_processor(argv[1], &processor);

    image.descriptor.properties = processor.wave_size == 32 ? SHORT_WAVES : 0;
    while (ok && fread(image.code, sizeof image.code, 1, stdin) == 1) {
        ok = fread(&state, sizeof state, 1, stdin) == 1 && execute(&processor, workgroup) &&
             fwrite(&outcome, sizeof outcome, 1, stdout) == 1 &&
             fwrite(&state, sizeof state, 1, stdout) == 1 && fflush(stdout) == 0;
    }
    hrr_isa_workgroup_destroy(workgroup);
    return !ok;
}
