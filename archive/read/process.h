/* The inside of an open process. */
#pragma once

#include "archive/read/decoder.h"
#include "archive/read/part.h"

struct hrr_note_key {
    const struct hrr_value *note;
    uint64_t id;
};

struct hrr_process {
    struct hrr_process_info info;
    struct hrr_part part;
    struct hrr_status_file state;
    struct hrr_error damage;
    /* Bytes that were committed are gone, so a call may name a function that is not described. */
    bool cut;

    struct hrr_source notes_source;
    struct hrr_source payloads;
    struct hrr_source *lanes;
    uint32_t lane_count;

    struct hrr_schema schema;
    struct hrr_decoder decoder; /* it holds the notes and their bytes */
    struct hrr_value *notes;
    size_t note_capacity;
    struct hrr_note_key *note_keys; /* sorted by id, name and place */
    size_t note_key_count;
};

/* Reads the schema and the notes. After damage, those before it are there to use. */
bool hrr_process_load_notes(struct hrr_process *process, struct hrr_error *error);
