#include "bits/oracle.hpp"

#include <algorithm>
#include <vector>

namespace morse::test {
namespace {

using std::int64_t;

int64_t words_of(const Bits& A)
{
    return A.rows == 0 ? 0 : (A.rows - 1) * A.ld + (A.cols + 63) / 64;
}

template <class Element>
Bits filled(Bits C, const Element& element)
{
    for (int64_t i = 0; i < C.rows; ++i) {
        for (int64_t j = 0; j < C.cols; ++j) {
            C.set(i, j, element(i, j));
        }
    }
    return C;
}

} // namespace

Bits::Bits(Random& random, int64_t m, int64_t n, int sparseness)
    : rows(m), cols(n), ld((n + 63) / 64 + random.among({0, 0, 1, 3}))
{
    for (std::uint64_t& word : allocate()) {
        const int64_t left = cols - (&word - data) % ld * 64;
        const std::uint64_t gap = left >= 64 ? 0 : ~std::uint64_t{0} << std::max<int64_t>(left, 0);
        word = ~std::uint64_t{0};
        for (int i = 0; i < sparseness; ++i) {
            word &= random.bits();
        }
        word = (word & ~gap) | (random.bits() & gap);
    }
}

Bits::Bits(const Bits& other) : rows(other.rows), cols(other.cols), ld(other.ld)
{
    std::copy_n(other.data, words_of(other), allocate().data());
}

std::span<std::uint64_t> Bits::allocate()
{
    const auto words = static_cast<std::size_t>(words_of(*this));
    pages_ = std::make_unique<GuardedPages>(8 * words + 8);
    data = reinterpret_cast<std::uint64_t*>(pages_->bytes().last(8 * words).data());
    return {data, words};
}

void Bits::set(int64_t i, int64_t j, bool value) const
{
    std::uint64_t& word = data[i * ld + j / 64];
    word = (word & ~(std::uint64_t{1} << j % 64)) | static_cast<std::uint64_t>(value) << j % 64;
}

std::string Bits::difference_from(const Bits& other) const
{
    const int64_t at = std::mismatch(data, data + words_of(*this), other.data).first - data;
    return at == words_of(*this) ? ""
                                 : "word " + std::to_string(at % ld) + " of row " + std::to_string(at / ld);
}

Bits upper(const Bits& A)
{
    return filled(A, [&](int64_t i, int64_t j) { return j >= i && A(i, j); });
}

Bits product(bool is_gf2, const Bits& A, const Bits& B, Bits C)
{
    const int64_t words = (C.cols + 63) / 64;
    std::vector<std::uint64_t> sums(C.rows * words);
    for (int64_t i = 0; i < A.rows; ++i) {
        std::uint64_t* sum = sums.data() + i * words;
        for (int64_t k = 0; k < A.cols; ++k) {
            const std::uint64_t* b = B.data + k * B.ld;
            for (int64_t w = A(i, k) ? 0 : words; w < words; ++w) {
                sum[w] = is_gf2 ? sum[w] ^ b[w] : sum[w] | b[w];
            }
        }
    }
    return filled(std::move(C),
                  [&](int64_t i, int64_t j) { return (sums[i * words + j / 64] >> j % 64 & 1) != 0; });
}

Bits combination(char logic, const Bits& A, const Bits& B, Bits C)
{
    // A bit for each value of 2 a + b.
    const int truths[] = {0b1000, 0b1110, 0b0110, 0b1100, 0};
    const int truth = truths[std::string_view("&|^a0").find(logic)];
    return filled(std::move(C), [&](int64_t i, int64_t j) {
        return (truth >> (2 * static_cast<int>(A(i, j)) + static_cast<int>(B(i, j))) & 1) != 0;
    });
}

Bits transposed(const Bits& A, Bits C)
{
    return filled(std::move(C), [&](int64_t i, int64_t j) { return A(j, i); });
}

Bits closure(const Bits& A, Bits C)
{
    const int64_t n = A.rows;
    std::vector<std::vector<int64_t>> successors(n);
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = 0; j < n; ++j) {
            C.set(i, j, false);
            if (A(i, j)) {
                successors[i].push_back(j);
            }
        }
    }
    for (int64_t start = 0; start < n; ++start) {
        for (std::vector<int64_t> open{start}; !open.empty();) {
            const int64_t from = open.back();
            open.pop_back();
            for (const int64_t to : successors[from]) {
                if (!C(start, to)) {
                    C.set(start, to, true);
                    open.push_back(to);
                }
            }
        }
    }
    return C;
}

int64_t first_on_diagonal(const Bits& A)
{
    for (int64_t i = 0; i < std::min(A.rows, A.cols); ++i) {
        if (A(i, i)) {
            return i;
        }
    }
    return -1;
}

} // namespace morse::test
