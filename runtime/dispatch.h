/*
 * The path that every call takes, from its shim to the runtime and back, on the program's thread:
 *
 *   enter    the inputs are walked (codecs run), the observers attach, the entry is committed
 *   forward  the runtime makes the call
 *   leave    the outputs are walked, the observers attach, the return is committed
 *
 * A routine call takes a shorter way: see runtime/routine.h.
 *
 * Until the call is over, the thread's other HIP calls go straight to the runtime, unrecorded.
 * errno is saved and restored around all of it, so hooks, codecs and observers may clobber it.
 */
#pragma once

#include "runtime/call.h"

/* A hook takes all three in order, or hrr_capture_forward() alone to leave no record. */
void hrr_capture_enter(struct hrr_capture_call *call);
void hrr_capture_forward(struct hrr_capture_call *call);
void hrr_capture_leave(struct hrr_capture_call *call);
