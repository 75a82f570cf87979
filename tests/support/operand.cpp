#include "support/operand.hpp"

#include <cstring>

namespace morse::test {
namespace {

constexpr std::uint32_t single_poison = 0x7fa0beefU;
constexpr std::uint64_t double_poison = 0x7ff4beefbeefbeefU;

template <class Word>
std::span<Word> words(std::span<std::byte> bytes)
{
    return {reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word)};
}

void poison(Precision precision, std::span<std::byte> bytes)
{
    const std::uint64_t pair = std::uint64_t{single_poison} << 32U | single_poison;
    const auto all = words<std::uint64_t>(bytes);
    std::fill(all.begin(), all.end(), precision.is_single() ? pair : double_poison);
}

bool is_poison(Precision precision, const std::byte* real)
{
    return precision.is_single() ? std::memcmp(real, &single_poison, 4) == 0
                                 : std::memcmp(real, &double_poison, 8) == 0;
}

template <class Real>
void store(std::byte* address, const Value& value, bool is_complex)
{
    auto* parts = reinterpret_cast<Real*>(address);
    parts[0] = static_cast<Real>(value.real());
    if (is_complex) {
        parts[1] = static_cast<Real>(value.imag());
    }
}

template <class Real>
Value load(const std::byte* address, bool is_complex)
{
    const auto* parts = reinterpret_cast<const Real*>(address);
    return {parts[0], is_complex ? parts[1] : 0};
}

Placement effective(Placement placement, Format format)
{
    placement.row_major = placement.row_major && format != Format::Vector;
    return placement;
}

} // namespace

int Operand::choose_stride() const
{
    if (storage_.format == Format::Vector) {
        return storage_.increment;
    }
    if (placement_.far_apart && line_count() > 2) {
        return static_cast<int>((std::int64_t{9} << 28) / (line_count() - 1));
    }
    const int length = placement_.row_major ? columns_ : rows_;
    const int least = storage_.format == Format::Banded ? band_.lower + band_.upper + 1 : std::max(1, length);
    return least + placement_.padding;
}

/// Column j, or row j of a row-major operand.
Operand::Line Operand::line(int j) const
{
    const std::int64_t length = placement_.row_major ? columns_ : rows_;
    const int before = placement_.row_major ? band_.lower : band_.upper;
    const int after = placement_.row_major ? band_.upper : band_.lower;
    const std::int64_t wide_j = j;
    std::int64_t origin = wide_j * stride_;
    if (storage_.format == Format::Banded) {
        origin += before - j;
    } else if (storage_.format == Format::Packed) {
        origin = after == 0 ? wide_j * (j + 1) / 2 : wide_j * (2 * length - j - 1) / 2;
    } else if (storage_.format == Format::Vector) {
        origin = stride_ < 0 ? (1 - length) * stride_ : 0;
    }
    const int skipped = storage_.diagonal == Diagonal::None ? 1 : 0;
    return {std::max(0, before == 0 ? j + skipped : j - before),
            std::min(static_cast<int>(length), after == 0 && before != 0 ? j + 1 - skipped : j + after + 1),
            origin};
}

/// Calls visit(i, j, offset in bytes) for each element.
template <class Visit>
void Operand::for_each(const Visit& visit) const
{
    const std::int64_t step = storage_.format == Format::Vector ? stride_ : 1;
    const int bytes = precision_.bytes();
    for (int j = 0; j < line_count(); ++j) {
        const Line elements = line(j);
        for (int i = elements.first; i < elements.end; ++i) {
            const auto offset = static_cast<std::size_t>((elements.origin + i * step) * bytes);
            visit(placement_.row_major ? j : i, placement_.row_major ? i : j, offset);
        }
    }
}

std::size_t Operand::extent() const
{
    const auto bytes = static_cast<std::size_t>(precision_.bytes());
    std::size_t end = 0;
    for_each([&](int, int, std::size_t offset) { end = std::max(end, offset + bytes); });
    return end + static_cast<std::size_t>(placement_.gap * precision_.real_bytes());
}

Operand::Operand(Precision precision, const Dense& values, Role role, Storage storage, Placement placement)
    : precision_(precision), storage_(storage), placement_(effective(placement, storage.format)),
      rows_(values.rows()), columns_(values.columns()), band_(values.band()), stride_(choose_stride()),
      extent_(extent()), pages_(extent_),
      data_(placement.at_end ? pages_.bytes().last(extent_).data()
                             : pages_.bytes().data() + std::ptrdiff_t{placement.gap} * precision.real_bytes())
{
    if (role == Role::Unread) {
        pages_.allow(Access::None);
        return;
    }
    if (!placement.far_apart) {
        poison(precision, pages_.bytes());
    }
    if (role != Role::Output) {
        for_each([&](int i, int j, std::size_t offset) {
            const bool real_part = i == j && storage.diagonal == Diagonal::RealPart;
            const Value value = real_part ? Value(values(i, j).real(), not_a_number) : values(i, j);
            if (precision.is_single()) {
                store<float>(data_ + offset, value, precision.is_complex());
            } else {
                store<double>(data_ + offset, value, precision.is_complex());
            }
        });
    }
    if (role == Role::Input) {
        pages_.allow(Access::Read);
    }
}

Dense Operand::values() const
{
    Dense A(rows_, columns_, band_);
    for_each([&](int i, int j, std::size_t offset) {
        A(i, j) = precision_.is_single() ? load<float>(data_ + offset, precision_.is_complex())
                                         : load<double>(data_ + offset, precision_.is_complex());
    });
    return A;
}

bool Operand::gaps_are_intact() const
{
    if (placement_.far_apart) {
        return true;
    }
    // Every real number that is no longer poison must be part of an element.
    const auto real_bytes = static_cast<std::size_t>(precision_.real_bytes());
    std::int64_t strays = 0;
    for (std::size_t offset = 0; offset < pages_.bytes().size(); offset += real_bytes) {
        strays += is_poison(precision_, &pages_.bytes()[offset]) ? 0 : 1;
    }
    for_each([&](int, int, std::size_t offset) {
        strays -= is_poison(precision_, data_ + offset) ? 0 : 1;
        strays -= !precision_.is_complex() || is_poison(precision_, data_ + offset + real_bytes) ? 0 : 1;
    });
    return strays == 0;
}

Pivots::Pivots(int count)
    : pages_(static_cast<std::size_t>(count) * sizeof(int)),
      values_(words<int>(pages_.bytes()).last(static_cast<std::size_t>(count)))
{
}

bool Pivots::are_in_range(int rows) const
{
    int row = 0;
    return std::all_of(values_.begin(), values_.end(),
                       [&](int pivot) { return pivot > row++ && pivot <= rows; });
}

} // namespace morse::test
