/* Calls and values as text for people, and as JSON. A failure is left in the buffer. */
#pragma once

#include "archive/tool/places.h"
#include "common/buffer.h"

struct hrr_show {
    struct hrr_buffer *out;
    const struct hrr_process *process;
    const struct hrr_places *places; /* may be NULL */
    /* JSON only: each payload comes with its bytes. If one cannot be read, `error` says why. */
    bool payloads;
    struct hrr_error error;
};

void hrr_show_text(struct hrr_buffer *out, const char *text);

/* Such as `hipMalloc(ptr -> device1+0, size=40000) = hipSuccess`, on one line with no newline. */
void hrr_show_call(struct hrr_show *show, const struct hrr_call *call);

/* The same with no result or attachments. */
void hrr_show_invocation(struct hrr_show *show, const struct hrr_call *call);

void hrr_json_text(struct hrr_buffer *out, const char *text);
void hrr_json_value(struct hrr_show *show, const struct hrr_value *value);

/* A record whose names repeat, as an object of lists. */
void hrr_json_groups(struct hrr_show *show, const struct hrr_value *record);

/* The members "api" and "args", and those that go with them, with no braces around. */
void hrr_json_invocation(struct hrr_show *show, const struct hrr_call *call);

/* All of a call's members, with no braces around. */
void hrr_json_call(struct hrr_show *show, const struct hrr_call *call);
