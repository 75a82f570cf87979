// Memory between two pages that fault when touched.
#pragma once

#include <cstddef>
#include <span>

namespace morse::test {

enum class Access : unsigned char { None, Read, Write };

class GuardedPages {
public:
    /// At least `bytes`, all zero. Pages cost nothing until they are touched.
    explicit GuardedPages(std::size_t bytes);
    ~GuardedPages();
    GuardedPages(const GuardedPages&) = delete;
    GuardedPages& operator=(const GuardedPages&) = delete;

    /// Everything between the guards.
    std::span<std::byte> bytes() const { return bytes_; }
    void allow(Access access) const;

private:
    std::span<std::byte> bytes_;
};

} // namespace morse::test
