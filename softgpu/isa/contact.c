/* Holds waves at contacts, or lets them through and counts what they did. */
#include "common/hash.h"
#include "softgpu/isa/wave.h"

void hrr_isa_workgroup_keep_apart(struct hrr_isa_workgroup *workgroup, bool is_apart)
{
    workgroup->conduct.is_apart = is_apart;
}

struct hrr_isa_contacts hrr_isa_workgroup_take_contacts(struct hrr_isa_workgroup *workgroup)
{
    struct hrr_isa_contacts contacts = workgroup->conduct.contacts;

    workgroup->conduct.contacts = (struct hrr_isa_contacts){0};
    return contacts;
}

/* Goes on from `hash`. Lanes that are not active may hold anything. */
static uint64_t hash_operand(struct hrr_isa_wave *wave, const struct hrr_isa_operand *operand,
                             uint64_t hash)
{
    uint64_t words[1 + HRR_ISA_LANES];

    for (unsigned i = 0; i < operand->words; i++) {
        size_t count = 1;

        if (operand->kind == HRR_ISA_SGPR)
            words[count++] = wave->sgprs[operand->index + i];
        for (uint64_t left = hrr_isa_exec(wave); left && operand->kind == HRR_ISA_VGPR;
             left &= left - 1)
            words[count++] = hrr_isa_row(wave, operand->index + i)[hrr_isa_first_lane(left)];
        words[0] = hash;
        hash = hrr_hash_bytes(words, count * sizeof(*words)).low;
    }
    return hash;
}

/* An atomic that finds the same value each time leaves memory as it was, though it writes. */
static void run_watched_read(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_conduct *conduct = &wave->workgroup->conduct;
    bool had_changed = conduct->has_changed;
    uint64_t place = hash_operand(wave, &instruction->sources[HRR_ISA_ADDRESS], 0);

    place = hash_operand(wave, &instruction->sources[HRR_ISA_BASE], place);
    place = hash_operand(wave, &instruction->sources[HRR_ISA_EXTRA], place);
    instruction->meaning->run(wave, instruction);
    conduct->has_changed = had_changed;
    hrr_isa_poll_read(wave, place, hash_operand(wave, &instruction->destination, place));
}

void hrr_isa_run_contact(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction)
{
    struct hrr_isa_conduct *conduct = &wave->workgroup->conduct;

    conduct->contacts.has_any = true;
    if (conduct->is_apart) {
        wave->pc -= instruction->size;
        wave->state = HRR_ISA_SLEEPING;
        return;
    }
    if (instruction->meaning->flags & ATOMIC) {
        conduct->contacts.has_atomics = true;
        wave->awaits_runtime = false;
    }
    if (conduct->is_watched && instruction->destination.kind != HRR_ISA_ABSENT)
        run_watched_read(wave, instruction);
    else
        instruction->meaning->run(wave, instruction);
}
