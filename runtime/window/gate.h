/* Keeps the program's threads out of HIP while a checkpoint is taken. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hrr_stream;

/* What is kept for each thread. */
struct hrr_thread_window {
    bool is_inside;          /* the gate */
    bool is_keeper;          /* it takes a checkpoint, for the thread that has closed the gate */
    uint32_t configurations; /* of launches that are yet to be made */
    uint64_t stream_era;
};

/* Whether --from, --until or --keep-last is on. If not, no thread uses the gate. */
extern bool hrr_window_is_used;

/* Does nothing for a thread that is inside. It drops a stream that a checkpoint has freed. */
void hrr_gate_enter(struct hrr_thread_window *thread, struct hrr_stream **stream);
void hrr_gate_leave(struct hrr_thread_window *thread);

/* Waits until no thread is inside. Gives up if one stays there, as in a long wait for the GPU. */
bool hrr_gate_close(unsigned seconds);
void hrr_gate_open(void);

/* While it is closed: the writer has freed every stream. */
void hrr_gate_forget_streams(void);

void hrr_gate_after_fork(void);
