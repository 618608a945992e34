/*
 * A program's loop makes the same launches over and over, though seldom twice in a row. This finds
 * the stream's key for a call of hipLaunchKernel by the call's raw values, so that it can be
 * routine.
 */
#pragma once

#include "runtime/thread.h"

struct hrr_args_hipLaunchKernel;

/* 0 if the launch is not known, or if recording it would take more than its values. */
uint64_t hrr_launch_key_find(struct hrr_capture_thread *thread,
                             const struct hrr_args_hipLaunchKernel *launch);

/* After a launch that was recorded the long way. It lets the next such launch find `key`. */
void hrr_launch_key_keep(struct hrr_capture_thread *thread,
                         const struct hrr_args_hipLaunchKernel *launch, uint64_t key);
