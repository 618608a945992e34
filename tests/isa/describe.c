/*
 * isa-describe ARCH opcodes   lists each opcode's name, and its meaning's or "missing"
 * isa-describe ARCH FILE      prints the parts that each four words in FILE decode to
 */
#include "processor.h"
#include "softgpu/isa/wave.h"

#include <inttypes.h>
#include <stdio.h>

static void list_opcodes(enum hrr_isa_arch arch)
{
    for (uint32_t code = 0; code < HRR_ISA_CODE_COUNT; code++) {
        const char *name = hrr_isa_opcode_name(arch, code);
        const struct hrr_isa_meaning *meaning = name ? hrr_isa_meaning_find(name) : NULL;

        if (name)
            printf("%s %s\n", name, meaning ? meaning->name : "missing");
    }
}

static void print_operand(const struct hrr_isa_operand *operand, const char *end)
{
    static const char *const kinds[] = {"absent", "constant", "s", "v", "status"};

    printf("[\"%s\",%u,%u,%" PRIu64 ",%u,%u,%d,%d,%d]%s", kinds[operand->kind], operand->index,
           operand->words, operand->value, operand->field_shift, operand->field_bits,
           operand->sign_extend, operand->absolute, operand->negate, end);
}

static void print_field(const char *name, int value)
{
    if (value)
        printf(",\"%s\":%d", name, value);
}

/* As JSON. Fields have LLVM's names, and are left out when they are zero. */
static void print_instruction(const struct hrr_isa_instruction *instruction)
{
    printf("{\"name\":\"%s\",\"operands\":[", instruction->name ? instruction->name : "");
    print_operand(&instruction->destination, ",");
    print_operand(&instruction->mask_destination, ",");
    for (unsigned i = 0; i < 4; i++)
        print_operand(&instruction->sources[i], i < 3 ? "," : "]");
    print_field("size", instruction->size);
    print_field("refused", instruction->run == hrr_isa_refuse);
    print_field("clamp", instruction->clamp);
    print_field("omod", instruction->output_scale);
    print_field("dst_unused", instruction->unused_bits);
    print_field("dpp_ctrl", (int)instruction->dpp.control);
    print_field("dpp8", instruction->dpp.in_eights);
    print_field("fi", instruction->dpp.reads_inactive);
    print_field("row_mask", instruction->dpp.row_mask);
    print_field("bank_mask", instruction->dpp.bank_mask);
    print_field("bound_ctrl", instruction->dpp.zero_if_invalid);
    print_field("op_sel", instruction->packing.select_low);
    print_field("op_sel_hi", instruction->packing.select_high);
    print_field("neg_lo", instruction->packing.negate_low);
    print_field("neg_hi", instruction->packing.negate_high);
    print_field("cbsz", instruction->matrix.broadcast_size);
    print_field("abid", instruction->matrix.broadcast_block);
    print_field("blgp", instruction->matrix.lane_pattern);
    print_field("offset", instruction->addressing.offset);
    print_field("idxen", instruction->addressing.has_index);
    print_field("offen", instruction->addressing.has_offset);
    print_field("lds", instruction->addressing.to_lds);
    print_field("dmask", instruction->addressing.channels);
    print_field("unorm", instruction->addressing.unnormalized);
    if (instruction->encoding == MIMG) {
        const uint8_t *coordinates = instruction->addressing.coordinates;

        printf(",\"coordinates\":[%u,%u,%u,%u]", coordinates[0], coordinates[1], coordinates[2],
               coordinates[3]);
    }
    putchar('}');
}

int main(int argc, char **argv)
{
    struct hrr_isa_instruction parts[HRR_ISA_MAX_PARTS];
    struct hrr_isa_processor processor;
    uint32_t words[HRR_ISA_MAX_WORDS];
    FILE *file;

    if (argc != 3 || !find_processor(argv[1], &processor))
        return 2;
    if (strcmp(argv[2], "opcodes") == 0) {
        list_opcodes(processor.isa);
        return 0;
    }
    file = fopen(argv[2], "rb");
    if (!file)
        return 2;
    while (fread(words, sizeof words, 1, file) == 1) {
        unsigned count = hrr_isa_decode(processor.isa, processor.wave_size, words, parts);

        for (unsigned i = 0; i < count; i++) {
            putchar(i == 0 ? '[' : ',');
            print_instruction(&parts[i]);
        }
        puts("]");
    }
    return fclose(file) != 0;
}
