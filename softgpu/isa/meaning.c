#include "softgpu/isa/meaning.h"

#include "common/array.h"

#include <pthread.h>
#include <string.h>

/* More than twice the number of names. */
#define SLOTS 4096

static const struct hrr_isa_meaning *const families[] = {
    hrr_isa_scalar_meanings,  hrr_isa_control_meanings,  hrr_isa_scalar_memory_meanings,
    hrr_isa_integer_meanings, hrr_isa_bit_meanings,      hrr_isa_float_meanings,
    hrr_isa_extreme_meanings, hrr_isa_compare_meanings,  hrr_isa_cross_lane_meanings,
    hrr_isa_convert_meanings, hrr_isa_divide_meanings,   hrr_isa_transcendental_meanings,
    hrr_isa_dot_meanings,     hrr_isa_packed_meanings,   hrr_isa_minifloat_meanings,
    hrr_isa_memory_meanings,  hrr_isa_lds_meanings,      hrr_isa_matrix_meanings,
    hrr_isa_image_meanings,   hrr_isa_relative_meanings, hrr_isa_hardware_register_meanings,
};

static struct slot {
    const char *name;
    const struct hrr_isa_meaning *meaning;
} by_name[SLOTS];

/* The slot that has the name, or the empty one that it would take. */
static struct slot *find_slot(const char *name)
{
    uint32_t hash = 0;

    for (const char *letter = name; *letter; letter++)
        hash = 131 * hash + (uint8_t)*letter;
    while (by_name[hash % SLOTS].name && strcmp(by_name[hash % SLOTS].name, name) != 0)
        hash++;
    return &by_name[hash % SLOTS];
}

static void index_names(void)
{
    for (size_t i = 0; i < HRR_COUNT(families); i++) {
        for (const struct hrr_isa_meaning *meaning = families[i]; meaning->name; meaning++)
            *find_slot(meaning->name) = (struct slot){meaning->name, meaning};
    }
    for (const struct hrr_isa_synonym *synonym = hrr_isa_synonyms; synonym->name; synonym++)
        *find_slot(synonym->name) =
            (struct slot){synonym->name, find_slot(synonym->meaning)->meaning};
}

/* Flat, global, scratch and buffer instructions share meanings, whose names lack that first word.
 */
const struct hrr_isa_meaning *hrr_isa_meaning_find(const char *mnemonic)
{
    static const char *const spaces[] = {"flat_", "global_", "scratch_", "buffer_"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct hrr_isa_meaning *meaning;

    pthread_once(&once, index_names);
    meaning = find_slot(mnemonic)->meaning;
    for (size_t i = 0; !meaning && i < HRR_COUNT(spaces); i++) {
        if (strncmp(mnemonic, spaces[i], strlen(spaces[i])) == 0)
            meaning = find_slot(mnemonic + strlen(spaces[i]))->meaning;
    }
    return meaning;
}

unsigned hrr_isa_type_bits(enum hrr_isa_type type)
{
    static const uint16_t bits[] = {
        [I4] = 4,     [FP4] = 4,    [FP6] = 6,    [BF6] = 6,    [U8] = 8,       [I8] = 8,
        [FP8] = 8,    [BF8] = 8,    [U16] = 16,   [F16] = 16,   [BF16] = 16,    [U32] = 32,
        [I32] = 32,   [F32] = 32,   [XF32] = 32,  [U16X2] = 32, [F16X2] = 32,   [BF16X2] = 32,
        [U64] = 64,   [I64] = 64,   [F64] = 64,   [F32X2] = 64, [MASK] = 64,    [U96] = 96,
        [U128] = 128, [U192] = 192, [U256] = 256, [U512] = 512, [U1024] = 1024,
    };

    return bits[type];
}
