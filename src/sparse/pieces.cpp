#include "sparse/pieces.hpp"

#include <atomic>
#include <new>

namespace morse::sparse {

void detail::for_pieces(Index pieces, double nanoseconds, void (*body)(const void*, Index),
                        const void* context)
{
    std::atomic<bool> refused{false};
    runtime::parallel_for(pieces, pieces > 1 ? runtime::threads_for(nanoseconds) : 1, [&](Index piece) {
        try {
            body(context, piece);
        } catch (const std::bad_alloc&) {
            refused = true;
        }
    });
    if (refused) {
        throw std::bad_alloc();
    }
}

Blocks::Blocks(Index size, Index entries) : size_(size), entries_(entries)
{
    constexpr Index least_entries = 16000;
    constexpr Index least_rows = 64;
    const Index most = std::min(entries / least_entries, size / least_rows);
    count_ = most < 2 ? 1 : std::min<Index>(most, runtime::available_threads());
}

} // namespace morse::sparse
