#include "softgpu/isa/decoder.h"

const struct hrr_isa_meaning *hrr_isa_decode_opcode(struct hrr_isa_decoder *decoder,
                                                    enum hrr_isa_encoding encoding, uint32_t number,
                                                    uint8_t size)
{
    struct hrr_isa_instruction *instruction = decoder->instruction;

    instruction->name = hrr_isa_opcode_name(decoder->architecture->id, encoding + number);
    instruction->meaning = instruction->name ? hrr_isa_meaning_find(instruction->name) : NULL;
    instruction->encoding = encoding;
    instruction->size = size;
    decoder->literal_word = size == 4 ? 1 : 0;
    return instruction->meaning;
}

void hrr_isa_decode_next_part(struct hrr_isa_decoder *decoder)
{
    decoder->instruction++;
    *decoder->instruction = (struct hrr_isa_instruction){0};
}
