// The caller's workspaces, as memory for large problems.
#pragma once

#include <memory>

#include "core/scalar.hpp"
#include "core/settings.hpp"

namespace morse::spectral {

/// Scratch memory is faster, but only up to the size that is kept between calls. Beyond that, each call would
/// wait for fresh pages.
class Spare {
public:
    static bool pays(std::size_t bytes) { return bytes > std::size_t{32} << 20 || settings().tile_size != 0; }

    /// Adds one of at most two workspaces, but for its first element, which holds the reported size.
    template <class T>
    void add(T* work, Index size)
    {
        if (work != nullptr) {
            parts_[parts_[0].start != nullptr ? 1 : 0] = {work + 1,
                                                          static_cast<std::size_t>(size - 1) * sizeof(T)};
        }
    }

    /// So many elements, aligned to a cache line, or null.
    template <class T>
    T* take(Index count)
    {
        const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
        for (Part& part : parts_) {
            if (void* const taken = std::align(64, bytes, part.start, part.bytes)) {
                part = {static_cast<std::byte*>(taken) + bytes, part.bytes - bytes};
                return static_cast<T*>(taken);
            }
        }
        return nullptr;
    }

private:
    struct Part {
        void* start;
        std::size_t bytes;
    };

    Part parts_[2] = {};
};

} // namespace morse::spectral
