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

// Capture cannot rule out that the graph wrote the second word, though it was not given it.
static void write_beside_graph(uint32_t value)
{
    uint32_t *words;
    hipGraph_t graph;
    hipGraphNode_t node;
    hipGraphExec_t exec;
    hipStream_t stream;
    check(hipStreamCreate(&stream));
    check(hipHostMalloc(reinterpret_cast<void **>(&words), 64, 0));
    std::fill_n(words, 16, 0);
    check(hipStreamWriteValue32(stream, words, 0, 0));
    check(hipStreamSynchronize(stream));
    check(hipGraphCreate(&graph, 0));
    check(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
    check(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    check(hipGraphLaunch(exec, stream));
    words[1] = value;
    check(hipStreamSynchronize(stream));
}

// A wait for one stream shows a change in memory that another stream may still be writing.
static void write_beside_stream(uint32_t value)
{
    uint32_t *words;
    hipStream_t streams[2];
    check(hipHostMalloc(reinterpret_cast<void **>(&words), 64, 0));
    std::fill_n(words, 16, 0);
    for (hipStream_t &stream : streams) {
        check(hipStreamCreate(&stream));
        check(hipStreamWriteValue32(stream, words, 0, 0));
    }
    words[1] = value;
    check(hipStreamSynchronize(streams[0]));
    check(hipStreamSynchronize(streams[1]));
}

int main(int argc, char **argv)
{
    std::string variation = argc > 1 ? argv[1] : "";
    std::vector<float> values(variation == "size" ? 200 : 100, 1.0f);

    if (variation == "idle") {
        check(hipDeviceSynchronize());
        return 0;
    }
    if (variation == "pinned 1" || variation == "pinned 2") {
        write_beside_graph(variation.back());
        return 0;
    }
    if (variation == "busy 1" || variation == "busy 2") {
        write_beside_stream(variation.back());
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
