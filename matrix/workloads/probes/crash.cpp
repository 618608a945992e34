// Calls the one function that is named, which some runtimes do not survive.
#include "matrix/workloads/support/graph.h"

#define PROBE(name, ...)                                                                           \
    if (std::strcmp(argument, #name) == 0)                                                         \
    TRY(name(__VA_ARGS__))

void run([[maybe_unused]] const char *argument)
{
#if SINCE(7, 2)
    hipExternalSemaphoreSignalNodeParams no_signals{};
    hipExternalSemaphoreWaitNodeParams no_waits{};
    Graph g;

    PROBE(hipGraphAddExternalSemaphoresSignalNode, NEW_NODE, &no_signals);
    PROBE(hipGraphAddExternalSemaphoresWaitNode, NEW_NODE, &no_waits);
#endif
}
