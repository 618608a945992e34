/*
 * isa-describe ARCH opcodes   lists each opcode's name, and whether we implement it
 * isa-describe ARCH FILE      prints what each pair of words in FILE decodes to
 */
#include "softgpu/isa/wave.h"

#include <inttypes.h>
#include <stdio.h>

static void list_opcodes(enum hrr_isa_arch arch)
{
    for (uint32_t code = 0; code < HRR_ISA_CODE_COUNT; code++) {
        const struct hrr_isa_opcode *opcode = hrr_isa_opcode_find(arch, code);

        if (opcode)
            printf("%s %s\n", opcode->name, opcode->run ? "implemented" : "missing");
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

/* One line of JSON. Fields have LLVM's names, and are left out when they are zero. */
static void print_instruction(const struct hrr_isa_instruction *instruction)
{
    printf("{\"name\":\"%s\",\"operands\":[", instruction->opcode ? instruction->opcode->name : "");
    print_operand(&instruction->destination, ",");
    print_operand(&instruction->mask_destination, ",");
    for (unsigned i = 0; i < 4; i++)
        print_operand(&instruction->sources[i], i < 3 ? "," : "]");
    print_field("size", instruction->size);
    print_field("refused", instruction->run == hrr_isa_refuse);
    print_field("clamp", instruction->clamp);
    print_field("omod", instruction->output_scale);
    print_field("dst_unused", instruction->unused_bits);
    print_field("dpp_ctrl", instruction->dpp.control);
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
    puts("}");
}

int main(int argc, char **argv)
{
    struct hrr_isa_instruction instruction;
    enum hrr_isa_arch arch;
    uint32_t words[2];
    FILE *file;

    if (argc != 3)
        return 2;
    arch = strcmp(argv[1], "gfx942") == 0 ? HRR_ISA_GFX942 : HRR_ISA_GFX90A;
    if (strcmp(argv[2], "opcodes") == 0) {
        list_opcodes(arch);
        return 0;
    }
    file = fopen(argv[2], "rb");
    if (!file)
        return 2;
    while (fread(words, sizeof words, 1, file) == 1) {
        hrr_isa_decode(arch, words, &instruction);
        print_instruction(&instruction);
    }
    return fclose(file) != 0;
}
