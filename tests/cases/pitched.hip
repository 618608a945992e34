// Pitched copies. The bytes between rows are not data: they hold a marker that must not reach
// the archive, and the last row ends at an unreadable page.
#include "case.h"

#include <sys/mman.h>

int main()
{
    const size_t width = 100, pitch = 256, rows = 16, page = 4096;
    char *block = static_cast<char *>(
        mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT(block != MAP_FAILED && mprotect(block + page, page, PROT_NONE) == 0);
    char *host = block + page - ((rows - 1) * pitch + width);
    for (size_t r = 0; r < rows; r++) {
        std::memset(host + r * pitch, 'a' + r, width);
        if (r + 1 < rows)
            std::snprintf(host + r * pitch + width, 32, "GAP-%s-%d", "MARKER", 42);
    }

    void *image = nullptr;
    size_t image_pitch = 0;
    HIP(hipMallocPitch(&image, &image_pitch, width, rows));
    HIP(hipMemcpy2D(image, image_pitch, host, pitch, width, rows, hipMemcpyHostToDevice));
    std::vector<char> back(rows * 128, '?');
    HIP(hipMemcpy2D(back.data(), 128, image, image_pitch, width, rows, hipMemcpyDeviceToHost));
    for (size_t i = 0; i < back.size(); i++)
        EXPECT(back[i] == (i % 128 < width ? static_cast<char>('a' + i / 128) : '?'));
    return ok();
}
