// Storage for the long arrays of sparse problems.
#pragma once

#include <utility>

#include "core/scalar.hpp"

namespace morse::sparse {

namespace detail {
struct Allocation {
    void* block = nullptr;
    void* start = nullptr;
    std::size_t bytes = 0;
    bool is_mapped = false;
};
/// Throws std::bad_alloc.
Allocation allocate(Index count, std::size_t element_bytes);
void release(const Allocation& allocation);
/// A hint for the choice of page size: a problem's arrays are being freed.
void note_end_of_problem();
} // namespace detail

/// Plain elements, aligned to a cache line. Unlike std::vector, it leaves them unset: the thread that
/// computes an element is the first to touch its page, and pages never reached cost nothing.
template <class X>
class Array {
public:
    Array() = default;
    explicit Array(Index size) : memory_(detail::allocate(size, sizeof(X))), size_(size) {}
    Array(Index size, X value) : Array(size) { std::fill_n(data(), size, value); }
    Array(const X* source, Index size) : Array(size) { std::copy_n(source, size, data()); }
    Array(Array&& other) noexcept { swap(other); }
    Array& operator=(Array&& other) noexcept
    {
        Array(std::move(other)).swap(*this);
        return *this;
    }
    ~Array() { detail::release(memory_); }

    Array copy() const { return Array(data(), size_); }
    /// Forgets the elements from `size` on.
    void truncate(Index size) { size_ = size; }

    Index size() const { return size_; }
    bool empty() const { return size_ == 0; }
    X* data() { return static_cast<X*>(memory_.start); }
    const X* data() const { return static_cast<const X*>(memory_.start); }
    X& operator[](Index i) { return data()[i]; }
    const X& operator[](Index i) const { return data()[i]; }
    X* begin() { return data(); }
    X* end() { return data() + size_; }
    const X* begin() const { return data(); }
    const X* end() const { return data() + size_; }

private:
    void swap(Array& other) noexcept
    {
        std::swap(memory_, other.memory_);
        std::swap(size_, other.size_);
    }

    detail::Allocation memory_;
    Index size_ = 0;
};

} // namespace morse::sparse
