#include "matrix.hpp"

#include <stdexcept>
#include <sys/mman.h>
#include <type_traits>
#include <unistd.h>

namespace bench {

Complex Precision::load(const std::byte* array, Index position) const
{
    return dispatch([&]<typename T>(T) { return Complex(reinterpret_cast<const T*>(array)[position]); });
}

void Precision::store(std::byte* array, Index position, Complex value) const
{
    dispatch([&]<typename T>(T) {
        if constexpr (std::is_floating_point_v<T>) {
            reinterpret_cast<T*>(array)[position] = static_cast<T>(value.real());
        } else {
            reinterpret_cast<T*>(array)[position] = static_cast<T>(value);
        }
    });
}

Arena::Arena()
    : capacity(sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE)),
      start(static_cast<std::byte*>(mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)))
{
    if (start == MAP_FAILED) {
        throw std::runtime_error("cannot reserve address space for the operands");
    }
}

Arena::~Arena()
{
    munmap(start, capacity);
}

std::byte* Arena::take(Index bytes)
{
    if (bytes < 0 || bytes > capacity - used) {
        throw std::runtime_error("the operands need more than half of the machine's memory");
    }
    std::byte* block = start + used;
    used += whole_lines(bytes);
    return block;
}

Index Matrix::line_start(Index line) const
{
    const Index back = row_major ? shape.below : shape.above;
    switch (shape.storage) {
    case Storage::Band:
        return line * ld + back - line;
    case Storage::Packed:
        return back > 0 ? line * (line + 1) / 2 : line * (2 * shape.rows - line - 1) / 2;
    default:
        return origin + line * ld;
    }
}

void Matrix::fill(Random& random, double scale) const
{
    const auto fill_parts = [&]<typename Real>(Real* parts) {
        Random local(random.next());
        std::generate_n(parts, bytes / sizeof(Real),
                        [&] { return static_cast<Real>(scale * local.uniform()); });
    };
    if (precision.is_single()) {
        fill_parts(reinterpret_cast<float*>(original));
    } else {
        fill_parts(reinterpret_cast<double*>(original));
    }
}

} // namespace bench
