/*
 * Keeps our own calls out of hipGetLastError. Before HIP 7 every call overwrites the thread's last
 * error, and from then on only a failure does. No function sets it, so when one of our calls has
 * destroyed an error, we owe it to the program until the runtime would have dropped it too.
 */
#pragma once

#include "runtime/call.h"
#include "runtime/thread.h"

/*
 * Makes a call of our own, unrecorded, and returns its status: hipErrorNotSupported if the runtime
 * lacks it. The program's next hipGetLastError() still gives what it would have given without it.
 * Only from within a call.
 */
int hrr_capture_ask(unsigned api, const void *arguments);

/* After each of the program's calls while anything is owed. It may change the call's result. */
void hrr_last_error_settle(struct hrr_last_error *debt, struct hrr_capture_call *call);
