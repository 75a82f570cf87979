// Working memory that a thread keeps between calls, because touching fresh pages is slow.
#pragma once

#include "core/scalar.hpp"

namespace morse {

namespace detail {
void* borrow_scratch(std::size_t bytes);
void return_scratch(void* memory);
} // namespace detail

/// Uninitialised memory, aligned to a cache line, for the scope of a local variable.
/// It converts to false when memory is refused: the caller then takes a path that needs none.
template <class T>
class Scratch {
public:
    explicit Scratch(Index count)
        : data_(static_cast<T*>(detail::borrow_scratch(static_cast<std::size_t>(count) * sizeof(T))))
    {
    }
    ~Scratch() { detail::return_scratch(data_); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    explicit operator bool() const { return data_ != nullptr; }
    T* data() const { return data_; }

private:
    T* data_;
};

/// Uninitialised stack memory. An array of std::complex would be zeroed at every call.
template <class T, Index Count>
class StackBuffer {
public:
    static constexpr Index capacity = Count;
    T* data() { return reinterpret_cast<T*>(reals_); }

private:
    alignas(64) Real<T> reals_[Count * parts<T>];
};

} // namespace morse
