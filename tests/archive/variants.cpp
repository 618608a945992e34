// One small program with variations, for comparing runs. Usage: variants [VARIATION]
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

static void check(hipError_t status)
{
    if (status != hipSuccess)
        abort();
}

static void round_trip(std::vector<float> values, bool in_halves = false)
{
    size_t bytes = values.size() * sizeof(float), first = in_halves ? bytes / 2 : bytes;
    char *device;
    check(hipMalloc(reinterpret_cast<void **>(&device), bytes));
    check(hipMemcpy(device, values.data(), first, hipMemcpyHostToDevice));
    if (in_halves)
        check(hipMemcpy(device + first, &values[values.size() / 2], first, hipMemcpyHostToDevice));
    check(hipMemcpy(values.data(), device, bytes, hipMemcpyDeviceToHost));
    check(hipFree(device));
}

static void upload_table(bool swapped)
{
    char *buffers[2], *table;
    for (char *&buffer : buffers)
        check(hipMalloc(reinterpret_cast<void **>(&buffer), 64));
    check(hipMalloc(reinterpret_cast<void **>(&table), sizeof buffers));
    if (swapped)
        std::swap(buffers[0], buffers[1]);
    check(hipMemcpy(table, buffers, sizeof buffers, hipMemcpyHostToDevice));
}

int main(int argc, char **argv)
{
    std::string variation = argc > 1 ? argv[1] : "";
    std::vector<float> values(variation == "size" ? 200 : 100, 1.0f);

    if (variation == "idle") {
        check(hipDeviceSynchronize());
        return 0;
    }
    if (variation == "value")
        values[25] = 1.0009765625f;
    round_trip(values, variation == "halves");
    upload_table(variation == "pointers");
    for (float worker : {2, 3}) {
        float own = variation == "threads" ? 5 - worker : worker;
        std::thread(round_trip, std::vector<float>(10, own), false).join();
    }
    if (variation == "more")
        check(hipDeviceSynchronize());
    if (variation == "hangs") {
        check(hipStreamAddCallback(
            nullptr, [](hipStream_t, hipError_t, void *) { pause(); }, nullptr, 0));
        check(hipDeviceSynchronize());
    }
    return variation == "status";
}
