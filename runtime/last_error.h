/*
 * Keeps our own calls out of hipGetLastError. No function sets it, so when one of our calls has
 * destroyed an error, we owe it to the program until the runtime would have dropped it too.
 *
 * From HIP 7 on, only a failure drops it. Before that nearly every call does, but not all. So there
 * we provoke hipErrorInvalidValue as a stand-in, and the debt holds as long as the runtime keeps
 * that.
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
