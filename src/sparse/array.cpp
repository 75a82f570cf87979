#include "sparse/array.hpp"

#include <atomic>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

namespace morse::sparse::detail {

Allocation allocate(Index count, std::size_t element_bytes)
{
    constexpr std::size_t cache_line = 64;
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (count < 0 || static_cast<std::size_t>(count) > (std::size_t{1} << 60) / element_bytes) {
        throw std::bad_alloc();
    }
    const std::size_t bytes = std::max<std::size_t>(1, static_cast<std::size_t>(count) * element_bytes);
    const bool huge = bytes >= huge_page / 2;
    // Arrays that are walked together would otherwise compete for the same sets of the cache.
    static std::atomic<std::size_t> made{0};
    const std::size_t offset = huge ? made.fetch_add(1, std::memory_order_relaxed) % 32 * 37 * cache_line : 0;
    const std::size_t size = huge ? (offset + bytes + huge_page - 1) / huge_page * huge_page : bytes;
    void* block = nullptr;
    if (posix_memalign(&block, huge ? huge_page : cache_line, size) != 0) {
        throw std::bad_alloc();
    }
    if (huge) {
        madvise(block, size, MADV_HUGEPAGE);
    }
    return {block, static_cast<std::byte*>(block) + offset};
}

void release(void* block)
{
    std::free(block);
}

} // namespace morse::sparse::detail
