#include "softgpu/isa/rows.h"

#include <emmintrin.h>

/* Compilers do not find the instruction that gathers bits. Each condition fits in a byte. */
uint64_t hrr_isa_test_condition(const struct hrr_isa_wave *wave,
                                const struct hrr_isa_meaning *meaning,
                                const uint32_t *const sources[4])
{
    _Alignas(64) uint32_t conditions[HRR_ISA_LANES];
    const __m128i *words = (const __m128i *)conditions;
    uint64_t unwanted = 0;

    hrr_isa_compute(meaning->condition, wave, conditions, sources);
    for (unsigned lane = 0; lane < wave->size; lane += 16, words += 4) {
        __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(words[0], words[1]),
                                        _mm_packs_epi32(words[2], words[3]));
        __m128i shared = _mm_and_si128(bytes, _mm_set1_epi8((char)meaning->variant));

        unwanted |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(shared, _mm_setzero_si128()))
                    << lane;
    }
    return ~unwanted;
}

HRR_ISA_WIDE static void merge_rows(const struct hrr_isa_wave *wave, uint32_t *destination,
                                    const uint32_t *rows, unsigned words, uint64_t lanes)
{
    for (unsigned word = 0; word < words; word++) {
        if (lanes == wave->all_lanes) {
            FOR_EACH_LANE (lane, wave->size)
                destination[lane] = rows[lane];
        } else {
            FOR_EACH_LANE (lane, wave->size)
                destination[lane] ^=
                    (destination[lane] ^ rows[lane]) & -has_lane(lanes, first_lane, lane);
        }
        destination += HRR_ISA_LANES;
        rows += HRR_ISA_LANES;
    }
}

void hrr_isa_merge_rows(const struct hrr_isa_wave *wave, uint32_t *destination,
                        const uint32_t *rows, unsigned words, uint64_t lanes)
{
    merge_rows(wave, destination, rows, words, lanes);
}
