/* Stream capture: which streams feed which graph, and what their next node follows. */
#pragma once

#include "model/graph/structure.h"

/* The graph that the operation's stream is being captured into, or NULL. */
struct hrr_graph *hrr_stream_capture_graph(const struct hrr_graphs *graphs,
                                           const struct hrr_operation *operation);

void hrr_stream_capture_enter(struct hrr_graphs *graphs, const struct hrr_operation *operation);

/* A captured operation's `node` may give the stream's newest node, which no call has revealed. */
bool hrr_stream_capture_leave(struct hrr_graphs *graphs, const struct hrr_operation *operation,
                              struct hrr_error *error);

void hrr_stream_captures_free(struct hrr_graphs *graphs);
