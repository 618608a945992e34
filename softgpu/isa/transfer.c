#include "softgpu/isa/transfer.h"

#include "softgpu/isa/vector.h"

#define MAX_ROWS 4

static void sign_extend(const struct hrr_isa_wave *wave, uint32_t *row, uint32_t size)
{
    unsigned spare_bits = 32 - 8 * size;

    FOR_EACH_LANE (lane, wave->size)
        row[lane] = (u32)((i32)(row[lane] << spare_bits) >> spare_bits);
}

/* Each lane has its own word or its own 16 bytes, from M0 and the instruction's offset on. */
static void send_to_lds(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                        const uint32_t *rows)
{
    struct hrr_isa_addresses addresses = {.lanes = hrr_isa_exec(wave), .has_apertures = true};
    uint32_t size = GREATER(instruction->meaning->variant, 4);
    uint32_t first = hrr_isa_lds_base(wave) + (uint32_t)instruction->addressing.offset;

    for (uint32_t lane = 0; lane < wave->size; lane++)
        addresses.of[lane] = HRR_ISA_SHARED_APERTURE + (first + (size > 4 ? 16 : 4) * lane);
    hrr_isa_store(wave, &addresses, size, rows);
}

static void place_half(const struct hrr_isa_wave *wave, bool is_high, const uint32_t *old,
                       uint32_t *row)
{
    unsigned shift = is_high ? 16 : 0;
    bool zeroes = wave->workgroup->dispatch->sram_ecc && !wave->architecture->keeps_halves;
    uint32_t kept = zeroes ? 0 : ~(0xffffU << shift);

    FOR_EACH_LANE (lane, wave->size)
        row[lane] = (row[lane] & 0xffff) << shift | (old[lane] & kept);
}

void hrr_isa_transfer_deliver(struct hrr_isa_wave *wave,
                              const struct hrr_isa_instruction *instruction, uint32_t *rows)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    uint32_t *destination = hrr_isa_row(wave, instruction->destination.index);

    if (meaning->flags & SIGN_EXTENDS)
        sign_extend(wave, rows, meaning->variant);
    if (meaning->flags & (LOW_HALF | HIGH_HALF))
        place_half(wave, meaning->flags & HIGH_HALF, destination, rows);
    if (instruction->addressing.to_lds)
        send_to_lds(wave, instruction, rows);
    else
        hrr_isa_merge_rows(wave, destination, rows, instruction->destination.words,
                           hrr_isa_exec(wave));
}

/* Active lanes that take no part, being outside their buffer, get zeros. */
void hrr_isa_transfer_load(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                           const struct hrr_isa_addresses *addresses)
{
    const struct hrr_isa_meaning *meaning = instruction->meaning;
    _Alignas(64) uint32_t rows[MAX_ROWS * HRR_ISA_LANES];

    if (!(meaning->flags & (SIGN_EXTENDS | LOW_HALF | HIGH_HALF)) &&
        addresses->lanes == hrr_isa_exec(wave) && !instruction->addressing.to_lds) {
        hrr_isa_load(wave, addresses, meaning->variant,
                     hrr_isa_row(wave, instruction->destination.index));
        return;
    }
    memset(rows, 0, (meaning->variant + 3) / 4 * sizeof(uint32_t[HRR_ISA_LANES]));
    if (hrr_isa_load(wave, addresses, meaning->variant, rows))
        hrr_isa_transfer_deliver(wave, instruction, rows);
}

void hrr_isa_transfer_store(struct hrr_isa_wave *wave,
                            const struct hrr_isa_instruction *instruction,
                            const struct hrr_isa_addresses *addresses)
{
    const uint32_t *data = hrr_isa_row(wave, instruction->sources[HRR_ISA_DATA].index);
    uint32_t halves[HRR_ISA_LANES];

    if (instruction->meaning->flags & HIGH_HALF) {
        FOR_EACH_LANE (lane, wave->size)
            halves[lane] = data[lane] >> 16;
        data = halves;
    }
    hrr_isa_store(wave, addresses, instruction->meaning->variant, data);
}

static uint64_t datum(struct hrr_isa_wave *wave, unsigned index, unsigned lane, uint32_t size)
{
    const uint32_t *rows = hrr_isa_row(wave, index);

    return size == 8 ? get_u64(rows, lane) : rows[lane];
}

void hrr_isa_transfer_atomic(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction,
                             const struct hrr_isa_addresses *addresses)
{
    const struct hrr_isa_operand *data = &instruction->sources[HRR_ISA_DATA];
    uint32_t size = hrr_isa_atomic_size(instruction->meaning);
    /* LDS instructions name a second datum. The others keep it after the first. */
    unsigned second = instruction->encoding == DS ? instruction->sources[HRR_ISA_BASE].index
                                                  : data->index + data->words - size / 4;
    struct hrr_isa_rows found = {0};

    wave->workgroup->conduct.contacts.has_atomics = true;
    for (uint64_t left = addresses->lanes; left; left &= left - 1) {
        unsigned lane = hrr_isa_first_lane(left);
        void *host;

        if (!hrr_isa_locate_atomic(wave, addresses, lane, size, &host))
            return;
        if (host)
            put_u64(found.words, lane,
                    hrr_isa_atomic_apply(instruction->meaning->variant, host, size,
                                         datum(wave, data->index, lane, size),
                                         datum(wave, second, lane, size)));
    }
    hrr_isa_merge_rows(wave, hrr_isa_row(wave, instruction->destination.index), found.words,
                       instruction->destination.words, hrr_isa_exec(wave));
}
