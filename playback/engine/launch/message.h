/*
 * Words a finding about a kernel's instruction: a sentence for people, and details for programs.
 * Any thread may make one, the software GPU's included.
 */
#pragma once

#include "common/buffer.h"
#include "playback/engine/launch/running.h"

#define HRR_MESSAGE_DETAILS 24

struct hrr_message {
    struct hrr_replay *replay;
    struct hrr_finding finding;
    uint64_t key; /* of its instructions, where the finding's `place` is of their source lines */
    struct hrr_buffer text;
    struct hrr_detail details[HRR_MESSAGE_DETAILS];
    struct hrr_arena strings;
};

/*
 * Starts a fault that lets replay go on, with the kernel's name. `check` names its kind for
 * programs, and `other` may be NULL. Returns false if it only had to count a repeat of that place.
 */
bool hrr_message_begin(struct hrr_message *message, struct hrr_replay *replay, const char *check,
                       const struct hrr_gpu_site *site, const struct hrr_gpu_site *other);

void hrr_message_add(struct hrr_message *message, const char *format, ...) HRR_PRINTF(2, 3);
void hrr_message_number(struct hrr_message *message, const char *key, uint64_t number);
void hrr_message_string(struct hrr_message *message, const char *key, const char *text);

/* Each of these adds words and details. The details' keys start with `prefix`, unless it is NULL.
 */

/* "scale (call 14)", or for work that is no kernel, "hipMemset (call 14)". */
void hrr_message_work(struct hrr_message *message, const char *prefix,
                      const struct hrr_dispatch *dispatch);

/* "workgroup (3, 0, 0), work-item (7, 0, 0), instruction v_add_f32, at scale.hip:12". */
void hrr_message_site(struct hrr_message *message, const char *prefix,
                      const struct hrr_gpu_site *site);

/* The same from "instruction" on. */
void hrr_message_instruction(struct hrr_message *message, const char *prefix,
                             const struct hrr_gpu_site *site);

/* "offset 8 of LDS", or "offset 8 of a 256-byte allocation that call 3 made (hipMalloc)". */
void hrr_message_memory(struct hrr_message *message, const char *prefix,
                        const struct hrr_item_access *access);

/* "a 256-byte allocation that call 3 made (hipMalloc)". */
void hrr_message_allocation(struct hrr_message *message, const char *prefix,
                            const struct hrr_allocation_origin *allocation);

/* Adds it to the report, and frees it. */
void hrr_message_send(struct hrr_message *message);

/* "read", "write" or "atomic". */
const char *hrr_access_name(enum hrr_gpu_access_kind kind);
