/*
 * What one pass over a process leaves for the next. Each user has a topic of its own, of up to 23
 * characters. Any thread may add, and what it has added outlives a crash of the worker.
 *
 * A failure is added to the report as an error, and returns false.
 */
#pragma once

#include "common/buffer.h"
#include "playback/report.h"

bool hrr_history_add(struct hrr_report *report, const char *topic, const void *data, size_t size);

/* Appends to `data` all that earlier passes added under `topic`, in their order. */
bool hrr_history_read(struct hrr_report *report, const char *topic, struct hrr_buffer *data);
