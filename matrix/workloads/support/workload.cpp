#include "matrix/workloads/support/workload.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <list>
#include <string>

static bool all_right = true;
static const char *program;

bool check(bool holds, const char *text, const char *file, int line)
{
    if (!holds)
        std::fprintf(stderr, "%s:%d: %s\n", file, line, text);
    all_right &= holds;
    return holds;
}

bool check_status(hipError_t status, const char *text, const char *file, int line)
{
    if (status != hipSuccess)
        std::fprintf(stderr, "%s: ", hipGetErrorName(status));
    return check(status == hipSuccess, text, file, line);
}

bool tried(hipError_t status)
{
    if (status != hipSuccess)
        (void)hipGetLastError();
    return status == hipSuccess;
}

void skip()
{
    std::exit(77);
}

static std::string &keep(const std::string &text)
{
    static std::list<std::string> kept;

    return kept.emplace_back(text);
}

const char *built_path(const char *name)
{
    std::string path = program;

    return keep(path.substr(0, path.rfind('/') + 1) + name).c_str();
}

void *built_file(const char *name, size_t *size)
{
    std::ifstream file(built_path(name), std::ios::binary);
    std::string &bytes = keep({std::istreambuf_iterator<char>(file), {}});

    EXPECT(!bytes.empty());
    if (size)
        *size = bytes.size();
    return bytes.data();
}

bool Block::operator==(const Block &other) const
{
    return std::memcmp(words, other.words, BYTES) == 0;
}

Block Block::operator+(int value) const
{
    Block sum = *this;

    for (int &word : sum.words)
        word += value;
    return sum;
}

Block fresh()
{
    static int next = 1000;
    Block block;

    for (int &word : block.words)
        word = next++;
    return block;
}

Block filled(uint32_t word)
{
    return Block{} + static_cast<int>(word);
}

int *on_device(const Block &block)
{
    int *device = nullptr;

    HIP(hipMalloc(&device, BYTES));
    HIP(hipMemcpy(device, &block, BYTES, hipMemcpyHostToDevice));
    return device;
}

Block *pinned(const Block &block)
{
    Block *host = nullptr;

    if (!HIP(hipHostMalloc(&host, BYTES, hipHostMallocMapped | hipHostMallocCoherent)))
        std::exit(1);
    *host = block;
    return host;
}

Block once_written(const Block *host)
{
    HIP(hipDeviceSynchronize());
    return *host;
}

Block download(const void *device)
{
    Block block{};

    HIP(hipDeviceSynchronize());
    HIP(hipMemcpy(&block, device, BYTES, hipMemcpyDeviceToHost));
    return block;
}

Block download_symbol()
{
    Block block{};

    HIP(hipDeviceSynchronize());
    HIP(hipMemcpyFromSymbol(&block, block_symbol, BYTES, 0, hipMemcpyDeviceToHost));
    return block;
}

hipStream_t new_stream()
{
    hipStream_t stream = nullptr;

    HIP(hipStreamCreate(&stream));
    return stream;
}

hipEvent_t new_event()
{
    hipEvent_t event = nullptr;

    HIP(hipEventCreate(&event));
    return event;
}

hipMemcpy3DParms copy_3d(void *to, const void *from, hipMemcpyKind kind)
{
    hipMemcpy3DParms copy{};

    copy.dstPtr = {to, ROW, ROW, ROWS / 2};
    copy.srcPtr = {const_cast<void *>(from), ROW, ROW, ROWS / 2};
    copy.extent = {ROW, ROWS / 2, 2};
    copy.kind = kind;
    return copy;
}

HIP_MEMCPY3D driver_copy_3d(void *to, const void *from)
{
    HIP_MEMCPY3D copy{};

    copy.dstMemoryType = copy.srcMemoryType = hipMemoryTypeDevice;
    copy.dstDevice = to;
    copy.srcDevice = const_cast<void *>(from);
    copy.dstPitch = copy.srcPitch = copy.WidthInBytes = ROW;
    copy.dstHeight = copy.srcHeight = copy.Height = ROWS / 2;
    copy.Depth = 2;
    return copy;
}

const Block Addition::before = fresh();

Addition::Addition(int addend) : value(addend)
{
}

hipKernelNodeParams Addition::node()
{
    hipKernelNodeParams node{};

    node.func = const_cast<void *>(add_kernel);
    node.gridDim = dim3(1);
    node.blockDim = dim3(WORDS);
    node.kernelParams = arguments;
    return node;
}

bool Addition::done(int times) const
{
    return download(data) == before + times * value;
}

int main(int, char **argv)
{
    program = argv[0];
    run(argv[1]);
    return all_right ? 0 : 1;
}
