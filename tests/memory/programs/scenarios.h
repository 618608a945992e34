// Each program here holds several scenarios, and runs those that its arguments name.
#pragma once
#include "case.h"

#include <initializer_list>
#include <unistd.h>

struct Scenario {
    const char *name;
    void (*run)();
};

#define SCENARIO(name)                                                                             \
    Scenario                                                                                       \
    {                                                                                              \
#name, name                                                                                \
    }

inline int run_scenarios(int argc, char **argv, std::initializer_list<Scenario> scenarios)
{
    for (int i = 1; i < argc; i++) {
        bool found = false;
        for (const Scenario &scenario : scenarios) {
            if (std::strcmp(argv[i], scenario.name) == 0) {
                scenario.run();
                found = true;
            }
        }
        EXPECT(found);
    }
    return ok();
}

constexpr int count = 64;
constexpr size_t bytes = count * sizeof(int);

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking)
{
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline void put_ramp(int *values, int first)
{
    for (int i = 0; i < count; i++)
        values[i] = first + i;
}

inline bool is_ramp(const int *values, int first)
{
    return std::vector<int>(values, values + count) == ramp(count, first);
}
