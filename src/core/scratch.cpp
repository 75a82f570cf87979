#include "core/scratch.hpp"

#include <algorithm>
#include <cstdlib>
#include <pthread.h>
#include <span>
#include <sys/mman.h>

namespace morse::detail {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t most_kept = std::size_t{64} << 20;
/// Far more than any call nests: one that found no slot would round as if memory had been refused.
constexpr int slot_count = 32;

struct Slot {
    void* memory;
    std::size_t bytes;
};

/// Scratch objects nest, so the n-th live one borrows the n-th slot.
struct Shelf {
    Slot slots[slot_count];
    int borrowed;
    int ever_borrowed;
};

pthread_key_t shelf_key;
bool has_shelf_key = false;
thread_local Shelf* this_shelf = nullptr;

void empty(Slot& slot)
{
    std::free(slot.memory);
    slot = {};
}

void destroy_shelf(void* shelf)
{
    for (Slot& slot : static_cast<Shelf*>(shelf)->slots) {
        empty(slot);
    }
    std::free(shelf);
    this_shelf = nullptr;
}

Shelf* create_shelf()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { has_shelf_key = pthread_key_create(&shelf_key, destroy_shelf) == 0; });
    void* shelf = has_shelf_key ? std::calloc(1, sizeof(Shelf)) : nullptr;
    if (shelf != nullptr && pthread_setspecific(shelf_key, shelf) != 0) {
        std::free(shelf);
        return nullptr;
    }
    return static_cast<Shelf*>(shelf);
}

void refill(Slot& slot, std::size_t bytes)
{
    empty(slot);
    // Huge pages spare the kernels TLB misses, and spread a packed block evenly over the cache's sets.
    const bool huge = bytes >= huge_page / 4;
    const std::size_t alignment = huge ? huge_page : cache_line;
    const std::size_t size =
        (bytes + (huge ? huge_page - 1 : bytes / 2 + cache_line)) / alignment * alignment;
    slot.memory = std::aligned_alloc(alignment, size);
    if (slot.memory != nullptr) {
        slot.bytes = size;
        if (huge) {
            madvise(slot.memory, size, MADV_HUGEPAGE);
        }
    }
}

void trim(Shelf& shelf)
{
    std::size_t kept = 0;
    for (Slot& slot : std::span(shelf.slots, static_cast<std::size_t>(shelf.ever_borrowed))) {
        if (kept + slot.bytes > most_kept) {
            empty(slot);
        }
        kept += slot.bytes;
    }
}

} // namespace

void* borrow_scratch(std::size_t bytes)
{
    if (this_shelf == nullptr) {
        this_shelf = create_shelf();
    }
    Shelf* shelf = this_shelf;
    if (shelf == nullptr || shelf->borrowed == slot_count) {
        return nullptr;
    }
    Slot& slot = shelf->slots[shelf->borrowed];
    if (slot.memory == nullptr || slot.bytes < bytes) {
        refill(slot, bytes);
    }
    if (slot.memory != nullptr) {
        shelf->ever_borrowed = std::max(shelf->ever_borrowed, ++shelf->borrowed);
    }
    return slot.memory;
}

void return_scratch(void* memory)
{
    if (memory != nullptr && --this_shelf->borrowed == 0) {
        trim(*this_shelf);
    }
}

} // namespace morse::detail
