// One kernel stores aligned lines while another reads them. RCCL's low-latency protocol and
// rocPRIM's scans rely on each arriving whole. A torn line shows only if two cores are free.
#include "case.h"

typedef unsigned Quad __attribute__((ext_vector_type(4)));
typedef unsigned Triple __attribute__((ext_vector_type(3)));

constexpr unsigned ROUNDS = 50000;

__device__ void store(Quad *place, Quad line)
{
    asm volatile("global_store_dwordx4 %0, %1, off" ::"v"(place), "v"(line));
}

__device__ void store(Triple *place, Triple line)
{
    asm volatile("global_store_dwordx3 %0, %1, off" ::"v"(place), "v"(line));
}

__device__ bool is_torn(Quad *place)
{
    Quad line;
    asm volatile("global_load_dwordx4 %0, %1, off\ns_waitcnt vmcnt(0)" : "=v"(line) : "v"(place));
    return line.x != line.y || line.y != line.z || line.z != line.w;
}

__device__ bool is_torn(Triple *place)
{
    Triple line;
    asm volatile("global_load_dwordx3 %0, %1, off\ns_waitcnt vmcnt(0)" : "=v"(line) : "v"(place));
    return line.x != line.y || line.y != line.z;
}

template <typename Line> __global__ void write_lines(Line *lines)
{
    for (unsigned i = 0; i < ROUNDS; i++)
        store(&lines[threadIdx.x], Line(i));
}

template <typename Line> __global__ void count_torn(Line *lines, unsigned *torn)
{
    unsigned count = 0;
    for (unsigned i = 0; i < ROUNDS; i++)
        count += is_torn(&lines[threadIdx.x]);
    atomicAdd(torn, count);
}

template <typename Line> void check(unsigned lanes, hipStream_t writer, hipStream_t reader)
{
    Line *lines = reinterpret_cast<Line *>(upload(std::vector<unsigned>(4 * 64)));
    unsigned *torn = upload(std::vector<unsigned>{0});
    write_lines<<<1, lanes, 0, writer>>>(lines);
    count_torn<<<1, lanes, 0, reader>>>(lines, torn);
    HIP(hipDeviceSynchronize());
    EXPECT(download(torn, 1)[0] == 0);
}

int main()
{
    hipStream_t writer, reader;
    HIP(hipStreamCreate(&writer));
    HIP(hipStreamCreate(&reader));
    // A whole wave and part of one take different paths.
    for (unsigned lanes : {64, 40}) {
        check<Quad>(lanes, writer, reader);
        check<Triple>(lanes, writer, reader);
    }
    return ok();
}
