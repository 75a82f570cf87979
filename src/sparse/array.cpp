#include "sparse/array.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

#include "runtime/thread_count.hpp"

namespace morse::sparse::detail {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Huge pages usually cost a tenth as much to touch as small ones. But some virtual machines hand idle ones
/// back to their host, and then they cost six times as much: more than a whole solve. So we time them.

class PageChoice {
public:
    bool wants_huge(std::size_t bytes) const
    {
        const double time = runtime::now();
        return time > small_until_ && (bytes >= huge_page || time < cheap_until_);
    }

    void take_huge(void* block, std::size_t size)
    {
        madvise(block, size, MADV_HUGEPAGE);
        const double start = runtime::now();
        if (start < trusted_until_) {
            return;
        }
        *static_cast<volatile std::byte*>(block) = {};
        if (runtime::now() - start > slow_fault) {
            small_until_ = start + 10 * second;
            madvise(block, size, MADV_NOHUGEPAGE);
        } else {
            cheap_until_ = start + second;
        }
    }

    /// A program that comes straight back for more will get the same pages each time.
    void note_end_of_problem()
    {
        small_until_ = 0;
        trusted_until_ = cheap_until_ = runtime::now() + second;
    }

private:
    static constexpr double second = 1e9;
    static constexpr double slow_fault = 1e6;

    std::atomic<double> small_until_{0};
    std::atomic<double> trusted_until_{0};
    std::atomic<double> cheap_until_{0};
};

constinit PageChoice pages;

} // namespace

Allocation allocate(Index count, std::size_t element_bytes)
{
    if (count < 0 || static_cast<std::size_t>(count) > (std::size_t{1} << 60) / element_bytes) {
        throw std::bad_alloc();
    }
    const std::size_t bytes = std::max<std::size_t>(1, static_cast<std::size_t>(count) * element_bytes);
    const bool is_long = bytes >= huge_page / 4;
    const bool huge = is_long && pages.wants_huge(bytes);
    // Arrays that are walked together would otherwise compete for the same sets of the cache.
    static std::atomic<std::size_t> made{0};
    const std::size_t offset = is_long ? made++ % 32 * 37 * cache_line : 0;
    if (!huge) {
        void* block = nullptr;
        if (posix_memalign(&block, cache_line, offset + bytes) != 0) {
            throw std::bad_alloc();
        }
        return {block, static_cast<std::byte*>(block) + offset, 0};
    }
    // The heap would hand out addresses that already have small pages.
    const std::size_t size = (offset + bytes + huge_page - 1) / huge_page * huge_page;
    const std::size_t mapped = size + huge_page;
    void* const block = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) {
        throw std::bad_alloc();
    }
    std::byte* const aligned =
        static_cast<std::byte*>(block) + -reinterpret_cast<std::uintptr_t>(block) % huge_page;
    pages.take_huge(aligned, size);
    return {block, aligned + offset, mapped};
}

void release(const Allocation& allocation)
{
    if (allocation.mapped_bytes > 0) {
        munmap(allocation.block, allocation.mapped_bytes);
    } else {
        std::free(allocation.block);
    }
}

void note_end_of_problem()
{
    pages.note_end_of_problem();
}

} // namespace morse::sparse::detail
