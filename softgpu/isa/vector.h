/* How a vector instruction gets its sources and writes its result, whatever it computes. */
#pragma once

#include "softgpu/isa/lanes.h"

/* Room for a value of up to 64 bits in each lane. */
struct hrr_isa_rows {
    _Alignas(64) uint32_t words[2 * HRR_ISA_LANES];
};

/* Runs the opcode's lane functions, with every modifier and mode. */
hrr_isa_handler hrr_isa_run_vector;

/* The fastest handler that does the same for this instruction. */
hrr_isa_handler *hrr_isa_vector_handler(const struct hrr_isa_instruction *instruction);

/* Runs the opcode's lane function on the low halves of its sources, and on the high ones. */
hrr_isa_handler hrr_isa_run_packed;

/* The rows of an operand, without modifiers: a register's own, or `spare` filled with a scalar. */
const uint32_t *hrr_isa_source_rows(struct hrr_isa_wave *wave, const struct hrr_isa_operand *source,
                                    struct hrr_isa_rows *spare);

/* Copies the chosen lanes of `words` rows. */
void hrr_isa_merge_rows(uint32_t *destination, const uint32_t *rows, unsigned words,
                        uint64_t lanes);

/* modifier.c. Both change `rows` in place. */
void hrr_isa_modify_source(const struct hrr_isa_wave *wave,
                           const struct hrr_isa_instruction *instruction,
                           const struct hrr_isa_operand *source, uint32_t *rows);
void hrr_isa_modify_result(struct hrr_isa_wave *wave, const struct hrr_isa_instruction *instruction,
                           uint32_t *rows);

/* dpp.c. Moves the first source between lanes, and returns the lanes that may be written. */
uint64_t hrr_isa_dpp_permute(struct hrr_isa_wave *wave,
                             const struct hrr_isa_instruction *instruction, uint32_t *rows);
bool hrr_isa_dpp_is_valid(uint32_t control);
