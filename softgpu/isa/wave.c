#include "softgpu/isa/wave.h"

#include "common/clock.h"

struct hrr_isa_fault *hrr_isa_wave_fault(struct hrr_isa_wave *wave, enum hrr_isa_fault_kind kind,
                                         unsigned lane)
{
    const uint32_t *size = wave->workgroup->size;
    uint32_t item = wave->index * wave->size + lane;

    wave->state = HRR_ISA_STOPPED;
    *wave->workgroup->fault = (struct hrr_isa_fault){
        .kind = kind,
        .pc = wave->pc,
        .work_item = {item % size[0], item / size[0] % size[1], item / size[0] / size[1]}};
    return wave->workgroup->fault;
}

void hrr_isa_refuse(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    (void)instruction;
    hrr_isa_wave_fault(wave, HRR_ISA_FAULT_UNSUPPORTED, hrr_isa_first_lane(hrr_isa_exec(wave)));
}

void hrr_isa_ignore(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    (void)wave;
    (void)instruction;
}

uint64_t hrr_isa_ticks(struct hrr_isa_wave *wave, uint32_t megahertz)
{
    uint64_t now = hrr_now();

    megahertz *= 1 + wave->workgroup->dispatch->clock_speedup;
    wave->workgroup->conduct.contacts.has_read_clock = true;
    wave->workgroup->conduct.has_changed = true;
    return now / 1000 * megahertz + now % 1000 * megahertz / 1000;
}
