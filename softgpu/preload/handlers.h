/*
 * ROCr runs the handlers of finished work on one thread of its own, which on a busy machine can be
 * far behind the program. From 6.4, HIP may then destroy a graph there, and crash or hang.
 */
#pragma once

/* Lets that thread catch up, but gives up on one that a host function holds. */
void hrr_handlers_drain(void);
