// Usage: PROGRAM ROUNDS MEETING-FILE. Sums with RCCL over two GPUs: in this process alone, or as
// one of two ranks under mpirun, which meet through the file.
#include "case.h"

#include <fstream>
#include <hip/hip_runtime.h>
#include <string>
#include <unistd.h>

// From rccl.h, which the library's package does not have.
struct UniqueId {
    char bytes[128];
};
const int float32 = 7, sum = 0;

extern "C" {
int ncclGetUniqueId(UniqueId *id);
int ncclCommInitRank(void **communicator, int ranks, UniqueId id, int rank);
int ncclCommDestroy(void *communicator);
int ncclGroupStart();
int ncclGroupEnd();
int ncclAllReduce(const void *from, void *to, size_t count, int type, int operation,
                  void *communicator, hipStream_t stream);
}

const int ranks = 2;
const size_t most = 1 << 14;

struct Rank {
    int number;
    void *communicator;
    hipStream_t stream;
    float *values;
};

static UniqueId meet(bool is_first, const std::string &path)
{
    UniqueId id = {};
    if (is_first) {
        EXPECT(ncclGetUniqueId(&id) == 0);
        std::ofstream(path + ".new").write(id.bytes, sizeof(id));
        EXPECT(rename((path + ".new").c_str(), path.c_str()) == 0);
    }
    while (!std::ifstream(path).read(id.bytes, sizeof(id)))
        usleep(10000);
    return id;
}

static std::vector<float> multiples(size_t count, int factor)
{
    std::vector<float> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = float(i % 1000 * factor);
    return values;
}

static void sum_once(const std::vector<Rank> &own, int round)
{
    size_t count = most >> round % 10;
    for (const Rank &rank : own) {
        HIP(hipSetDevice(rank.number));
        HIP(hipMemcpy(rank.values, multiples(count, round + rank.number).data(),
                      count * sizeof(float), hipMemcpyHostToDevice));
    }
    EXPECT(ncclGroupStart() == 0);
    for (const Rank &rank : own)
        EXPECT(ncclAllReduce(rank.values, rank.values, count, float32, sum, rank.communicator,
                             rank.stream) == 0);
    EXPECT(ncclGroupEnd() == 0);
    for (const Rank &rank : own) {
        HIP(hipSetDevice(rank.number));
        HIP(hipStreamSynchronize(rank.stream));
        EXPECT(download(rank.values, count) == multiples(count, 2 * round + 1));
    }
}

int main(int argc, char **argv)
{
    const char *world_rank = std::getenv("OMPI_COMM_WORLD_RANK");
    std::vector<Rank> own;
    EXPECT(argc == 3);
    for (int number = 0; number < ranks; number++) {
        if (!world_rank || std::atoi(world_rank) == number)
            own.push_back({number, nullptr, nullptr, nullptr});
    }
    HIP(hipSetDevice(own[0].number));
    UniqueId id = meet(own[0].number == 0, argv[2]);
    EXPECT(ncclGroupStart() == 0);
    for (Rank &rank : own) {
        HIP(hipSetDevice(rank.number));
        HIP(hipStreamCreate(&rank.stream));
        rank.values = device_array<float>(most);
        EXPECT(ncclCommInitRank(&rank.communicator, ranks, id, rank.number) == 0);
    }
    EXPECT(ncclGroupEnd() == 0);
    for (int round = 0; round < std::atoi(argv[1]); round++)
        sum_once(own, round);
    for (const Rank &rank : own)
        EXPECT(ncclCommDestroy(rank.communicator) == 0);
    return ok();
}
