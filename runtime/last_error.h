/*
 * Keeps our own calls out of hipGetLastError. Before HIP 7 every call overwrites the thread's last
 * error, and from then on only a failure does. No function sets it, so when one of our calls has
 * destroyed an error, we owe it to the program until the runtime would have dropped it too.
 */
#pragma once

#include "runtime/call.h"

struct hrr_last_error {
    int owed;         /* to hipGetLastError and hipPeekAtLastError; 0 for nothing */
    int owed_command; /* to HIP 7's hipExtGetLastError, which tells of the last call alone */
};

/* After each of the program's calls while anything is owed. It may change the call's result. */
void hrr_last_error_settle(struct hrr_last_error *debt, struct hrr_capture_call *call);
