// Shared by the cases: each one checks its own results, prints "ok" and exits 0.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                   \
            std::exit(70);                                                                         \
        }                                                                                          \
    } while (0)

#define HIP(call) EXPECT((call) == hipSuccess)

template <typename T> T *device_array(size_t count)
{
    T *array = nullptr;
    HIP(hipMalloc(reinterpret_cast<void **>(&array), count * sizeof(T)));
    return array;
}

template <typename T> T *upload(const std::vector<T> &values)
{
    T *array = device_array<T>(values.size());
    HIP(hipMemcpy(array, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return array;
}

template <typename T> std::vector<T> download(const T *array, size_t count)
{
    std::vector<T> values(count);
    HIP(hipMemcpy(values.data(), array, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
}

template <typename T> T *pinned_array(size_t count)
{
    T *array = nullptr;
    HIP(hipHostMalloc(reinterpret_cast<void **>(&array), count * sizeof(T),
                      hipHostMallocMapped | hipHostMallocCoherent));
    return array;
}

inline std::vector<int> ramp(size_t count, int first)
{
    std::vector<int> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = first + static_cast<int>(i);
    return values;
}

inline int ok()
{
    std::puts("ok");
    return 0;
}
