// For measuring. Usage: call_storm query|launch|upload COUNT [THREADS]
// Prints the nanoseconds that one call took. An upload is 16 MiB of fresh, incompressible bytes.
#include "case.h"

#include <chrono>
#include <string>
#include <thread>

__global__ void nothing(int *, int, float)
{
}

static double nanoseconds_per_call(const std::string &kind, long count)
{
    const size_t words = 2 << 20;
    std::vector<uint64_t> payload(kind == "upload" ? words : 0);
    uint64_t *buffer = device_array<uint64_t>(words), state = reinterpret_cast<uintptr_t>(buffer);
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    nothing<<<1, 1, 0, stream>>>(nullptr, 0, 0.0f);
    HIP(hipStreamSynchronize(stream));

    using clock = std::chrono::steady_clock;
    clock::duration spent{};
    clock::time_point start = clock::now();
    if (kind == "query") {
        int device;
        for (long i = 0; i < count; i++)
            HIP(hipGetDevice(&device));
        spent = clock::now() - start;
    } else if (kind == "launch") {
        for (long i = 0; i < count; i++)
            nothing<<<1, 1, 0, stream>>>(reinterpret_cast<int *>(buffer), i, 1.0f);
        spent = clock::now() - start;
    } else {
        for (long i = 0; i < count; i++) {
            for (uint64_t &word : payload)
                word = state = state * 6364136223846793005u + 1442695040888963407u;
            start = clock::now();
            HIP(hipMemcpy(buffer, payload.data(), words * 8, hipMemcpyHostToDevice));
            spent += clock::now() - start;
        }
    }
    HIP(hipStreamSynchronize(stream));
    return std::chrono::duration<double, std::nano>(spent).count() / count;
}

int main(int argc, char **argv)
{
    EXPECT(argc >= 3);
    std::vector<double> results(argc > 3 ? std::atoi(argv[3]) : 1);
    std::vector<std::thread> workers;
    for (double &result : results)
        workers.emplace_back([&] { result = nanoseconds_per_call(argv[1], std::atol(argv[2])); });
    for (std::thread &worker : workers)
        worker.join();
    double sum = 0;
    for (double result : results)
        sum += result;
    std::printf("%.1f\n", sum / results.size());
}
