// Touching fresh memory is up to half of a solve's time, so long arrays get huge pages or used ones.
#include "sparse/array.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <pthread.h>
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
    /// Only a large problem can afford to find out.
    bool wants_huge(std::size_t bytes) const
    {
        if (bytes < huge_page / 4) {
            return false;
        }
        const double time = runtime::now();
        return time > small_until_ && (bytes >= 4 * huge_page || time < cheap_until_);
    }

    void take_huge(void* block, std::size_t size)
    {
        madvise(block, size, MADV_HUGEPAGE);
        const double start = runtime::now();
        *static_cast<volatile std::byte*>(block) = {};
        if (start > trusted_until_ && runtime::now() - start > slow_fault) {
            small_until_ = start + 10 * second;
            madvise(block, size, MADV_NOHUGEPAGE);
        } else if (size >= 4 * huge_page) {
            cheap_until_ = start + second;
        }
    }

    /// A program that comes straight back for more will get the same pages each time.
    void note_end_of_problem()
    {
        small_until_ = 0;
        trusted_until_ = runtime::now() + second;
    }

private:
    static constexpr double second = 1e9;
    static constexpr double slow_fault = 1e6;

    std::atomic<double> small_until_{0};
    std::atomic<double> trusted_until_{0};
    std::atomic<double> cheap_until_{0};
};

/// Freed blocks of the heap, which it would hand back to the system. There is no lock, so a fork does no
/// harm.
class Spares {
public:
    static bool keeps(std::size_t bytes)
    {
#ifdef MORSE_SANITIZE
        bytes = 0;
#endif
        return bytes >= most_bytes / 1024 && bytes <= most_bytes / 8;
    }

    /// The smallest that holds `bytes`, unless it is far larger.
    Allocation take(std::size_t bytes)
    {
        Slot* best = nullptr;
        std::size_t least = 2 * bytes;
        for (Slot& slot : slots_) {
            if (const std::size_t size = slot.bytes; size >= bytes && size < least && slot.block != nullptr) {
                best = &slot;
                least = size;
            }
        }
        const Allocation found = best != nullptr ? empty(*best) : Allocation{};
        if (found.bytes < bytes) {
            std::free(found.block);
            return {};
        }
        return found;
    }

    /// Older blocks make room.
    void keep(const Allocation& allocation)
    {
        *static_cast<std::size_t*>(allocation.block) = allocation.bytes;
        total_ += allocation.bytes;
        for (int tried = 0; tried < slot_count && total_ > most_bytes; ++tried) {
            std::free(empty(slots_[victim_++ % slot_count]).block);
        }
        Slot* place =
            std::find_if(slots_, slots_ + slot_count, [](const Slot& slot) { return slot.block == nullptr; });
        if (place == slots_ + slot_count) {
            place = &slots_[victim_++ % slot_count];
        }
        place->bytes = allocation.bytes;
        std::free(withdrawn(place->block.exchange(allocation.block)).block);
    }

    void clear()
    {
        for (Slot& slot : slots_) {
            std::free(empty(slot).block);
        }
    }

private:
    static constexpr int slot_count = 128;
    static constexpr std::size_t most_bytes = std::size_t{64} << 20;

    struct Slot {
        std::atomic<void*> block{nullptr};
        std::atomic<std::size_t> bytes{0}; ///< Only a hint. The block starts with its true size.
    };

    Allocation withdrawn(void* block)
    {
        const std::size_t bytes = block != nullptr ? *static_cast<std::size_t*>(block) : 0;
        total_ -= bytes;
        return {block, block, bytes, false};
    }

    Allocation empty(Slot& slot)
    {
        return withdrawn(slot.block.exchange(nullptr));
    }

    Slot slots_[slot_count];
    std::atomic<std::size_t> total_{0};
    std::atomic<unsigned> victim_{0};
};

constinit PageChoice pages;
constinit Spares spares;

__attribute__((destructor)) void free_spares()
{
    spares.clear();
}

/// Has the spares freed when the calling thread ends, if that can be arranged.
bool free_spares_with_thread()
{
    static pthread_key_t key;
    static bool has_key = false;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once,
                 [] { has_key = pthread_key_create(&key, [](void* /*unused*/) { free_spares(); }) == 0; });
    return has_key && pthread_setspecific(key, &spares) == 0;
}

Allocation from_heap(std::size_t bytes)
{
    Allocation result = Spares::keeps(bytes) ? spares.take(bytes) : Allocation{};
    if (result.block == nullptr && posix_memalign(&result.block, cache_line, bytes) == 0) {
        result = {result.block, result.block, bytes, false};
    }
    return result;
}

/// The heap would hand out addresses that already have small pages.
Allocation in_huge_pages(std::size_t bytes)
{
    const std::size_t size = (bytes + huge_page - 1) / huge_page * huge_page;
    void* block = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) {
        return {};
    }
    std::byte* start = static_cast<std::byte*>(block) + -reinterpret_cast<std::uintptr_t>(block) % huge_page;
    pages.take_huge(start, size);
    return {block, start, size + huge_page, true};
}

} // namespace

Allocation allocate(Index count, std::size_t element_bytes)
{
    if (count < 0 || static_cast<std::size_t>(count) > (std::size_t{1} << 60) / element_bytes) {
        throw std::bad_alloc();
    }
    const std::size_t bytes = std::max<std::size_t>(1, static_cast<std::size_t>(count) * element_bytes);
    // In huge pages, arrays that are walked together would otherwise compete for the same sets of the cache.
    static std::atomic<std::size_t> made{0};
    const bool huge = pages.wants_huge(bytes);
    const std::size_t offset = huge ? made++ % 32 * 37 * cache_line : 0;
    Allocation result = huge ? in_huge_pages(offset + bytes) : from_heap(bytes);
    if (result.start == nullptr) {
        spares.clear();
        throw std::bad_alloc();
    }
    result.start = static_cast<std::byte*>(result.start) + offset;
    return result;
}

void release(const Allocation& allocation)
{
    if (allocation.is_mapped) {
        munmap(allocation.block, allocation.bytes);
    } else if (Spares::keeps(allocation.bytes) && free_spares_with_thread()) {
        spares.keep(allocation);
    } else {
        std::free(allocation.block);
    }
}

void note_end_of_problem()
{
    pages.note_end_of_problem();
}

} // namespace morse::sparse::detail
