// Setting memory to one value.
#include "matrix/workloads/support/workload.h"

// `call` fills the block `to`. That is pinned, so capture must know the call for a fill to check
// it.
#define FILL(word, call)                                                                           \
    do {                                                                                           \
        Block *to = pinned();                                                                      \
        EXPECT(HIP(call) && once_written(to) == filled(word));                                     \
    } while (0)

void run(const char *)
{
    const hipExtent box = {ROW, ROWS / 2, 2};
    hipStream_t stream = new_stream();

    for (auto fill : FORMS(hipMemset))
        FILL(0x01010101, fill(to, 1, BYTES));
    for (auto fill : LATER_FORMS(hipMemsetAsync))
        FILL(0x02020202, fill(to, 2, BYTES, stream));
    for (auto fill : FORMS(hipMemset2D))
        FILL(0x03030303, fill(to, ROW, 3, ROW, ROWS));
    for (auto fill : LATER_FORMS(hipMemset2DAsync))
        FILL(0x04040404, fill(to, ROW, 4, ROW, ROWS, stream));
    for (auto fill : FORMS(hipMemset3D))
        FILL(0x05050505, fill(hipPitchedPtr{to, ROW, ROW, ROWS / 2}, 5, box));
    for (auto fill : LATER_FORMS(hipMemset3DAsync))
        FILL(0x06060606, fill(hipPitchedPtr{to, ROW, ROW, ROWS / 2}, 6, box, stream));

    FILL(0x07070707, hipMemsetD8(to, 7, BYTES));
    FILL(0x08080808, hipMemsetD8Async(to, 8, BYTES, stream));
    FILL(0x01090109, hipMemsetD16(to, 0x109, BYTES / 2));
    FILL(0x010a010a, hipMemsetD16Async(to, 0x10a, BYTES / 2, stream));
    FILL(11, hipMemsetD32(to, 11, WORDS));
    FILL(12, hipMemsetD32Async(to, 12, WORDS, stream));
#if SINCE(7, 2)
    FILL(0x0d0d0d0d, hipMemsetD2D8(to, ROW, 13, ROW, ROWS));
    FILL(0x0e0e0e0e, hipMemsetD2D8Async(to, ROW, 14, ROW, ROWS, stream));
    // HIP 7.2 fills only half of a row that has more than 16 of these elements.
    FILL(0x010f010f, hipMemsetD2D16(to, ROW / 2, 0x10f, ROW / 4, 2 * ROWS));
    FILL(0x01100110, hipMemsetD2D16Async(to, ROW / 2, 0x110, ROW / 4, 2 * ROWS, stream));
    FILL(17, hipMemsetD2D32(to, ROW, 17, ROW_WORDS, ROWS));
    FILL(18, hipMemsetD2D32Async(to, ROW, 18, ROW_WORDS, ROWS, stream));
#endif
}
