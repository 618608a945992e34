/*
 * The stand-alone program that is being made of one process. All of it is made in memory first, so
 * that a refusal writes nothing. Text from the archive reaches it only as an identifier of our own
 * making or as an escaped literal.
 */
#pragma once

#include "common/arena.h"
#include "common/buffer.h"
#include "common/map.h"
#include "common/string_map.h"
#include "model/allocations.h"
#include "model/code.h"

/* An allocation, and the expression for its first byte. */
struct hrr_named_allocation {
    struct hrr_allocation memory;
    const char *name;
    bool is_freed; /* a kernel's argument may still point to it */
};

struct hrr_program {
    const struct hrr_process *process;
    struct hrr_error *error;
    struct hrr_arena arena;
    const struct hrr_call *call; /* the one in hand */

    struct hrr_buffer declarations;
    struct hrr_buffer registrations;
    struct hrr_buffer calls;

    struct hrr_string_map identifiers;        /* how many have each stem */
    struct hrr_map handles[HRR_HANDLE_COUNT]; /* names, by recorded value */
    struct hrr_map stubs;                     /* names, by the id of a registered kernel */
    struct hrr_map symbols;                   /* names, by the id of a variable */
    struct hrr_map modules;                   /* from hrr_modules_index() */
    struct hrr_allocations allocations;
    bool has_busy_memory; /* host memory has been observed while kernels were writing it */
    bool uses_other_devices;

    /* What data.bin will hold, in order. */
    struct hrr_payload *data;
    size_t data_count, data_capacity;
    uint64_t data_size;
    struct hrr_map data_ends; /* where each ends there, by its content */
};

void hrr_program_free(struct hrr_program *program);

/* Fails, with the number and function of the call in hand before the reason. */
bool hrr_program_refuse(struct hrr_program *program, const char *format, ...) HRR_PRINTF(2, 3);

/* A new identifier such as "kernel_saxpy_1". `mangled` may be NULL. "" without memory. */
const char *hrr_program_name(struct hrr_program *program, const char *kind, const char *mangled);

void hrr_append_literal(struct hrr_buffer *out, const void *text, size_t size);

/* The expression for a recorded address, in an allocation or else in the program's own memory. */
void hrr_program_append_address(const struct hrr_program *program, struct hrr_buffer *out,
                                uint64_t address);

/* The same for a word that points into an allocation, live or freed, or just past one. */
void hrr_program_append_pointer(const struct hrr_program *program, struct hrr_buffer *out,
                                uint64_t word);

/* Adds a payload to data.bin unless it is there, and says where it lies. */
bool hrr_program_place_data(struct hrr_program *program, const struct hrr_payload *payload,
                            uint64_t *offset);
