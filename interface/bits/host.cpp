// The routines of morse_bits.h that run on the CPU.
#include "bits/bits.hpp"
#include "interface/bits/checks.hpp"

namespace morse::interface {
namespace {

using bits::Logic;

/// Windows that lie side by side in one matrix share no word, though their addresses interleave.
bool is_apart(const bits::Out& C, const bits::In& A)
{
    if (!has_bits(A) || !has_bits(C) || !has_legal_stride(A) || !has_legal_stride(C)) {
        return true;
    }
    const auto bytes = static_cast<Index>(reinterpret_cast<std::uintptr_t>(C.data) -
                                          reinterpret_cast<std::uintptr_t>(A.data));
    const Index start = bytes / Index{sizeof(bits::Word)};
    if (start >= A.rows * A.stride || start + C.rows * C.stride <= 0) {
        return true;
    }
    for (Index i = 0; i < C.rows; ++i) {
        const Index first = start + i * C.stride;
        const Index last = first + C.words() - 1;
        if (last >= 0 && std::min(last / A.stride, A.rows - 1) * A.stride + A.words() > first) {
            return false;
        }
    }
    return true;
}

bool is_same_or_apart(const bits::Out& C, const bits::In& A)
{
    return (C.data == A.data && C.stride == A.stride) || is_apart(C, A);
}

/// Checks a matrix, which is argument number `position`, and its stride, which is the next.
template <class W>
int check(int status, int position, const bits::BitView<W>& A, bool is_legal = true)
{
    return status != 0 ? status
                       : first_illegal({{position, has_legal_data(A) && is_legal},
                                        {position + 1, has_legal_stride(A)}});
}

int check_sizes(Index m, Index n)
{
    return first_illegal({{1, is_bit_count(m)}, {2, is_bit_count(n)}});
}

/// A is argument number `position`.
int multiply_if_legal(int status, int position, const bits::Product& product)
{
    const auto& [algebra, A, B, C, adds] = product;
    status = check(status, position, A);
    status = check(status, position + 2, B);
    status = check(status, position + 4, C, is_apart(C, A) && is_apart(C, B));
    if (status == 0) {
        bits::multiply(product);
    }
    return status;
}

int combine_if_legal(Logic logic, const bits::In& A, const bits::In& B, const bits::Out& C)
{
    int status = check(check_sizes(A.rows, A.cols), 3, A);
    status = check(status, 5, B);
    status = check(status, 7, C, is_same_or_apart(C, A) && is_same_or_apart(C, B));
    if (status == 0) {
        bits::combine(logic, A, B, C);
    }
    return status;
}

} // namespace

extern "C" {

MORSE_API int morse_bits_multiply(int algebra, int64_t m, int64_t n, int64_t k, const uint64_t* A,
                                  int64_t lda, const uint64_t* B, int64_t ldb, uint64_t* C, int64_t ldc)
{
    return multiply_if_legal(
        first_illegal(
            {{1, is_algebra(algebra)}, {2, is_bit_count(m)}, {3, is_bit_count(n)}, {4, is_bit_count(k)}}),
        5, {algebra_of(algebra), {A, m, k, lda}, {B, k, n, ldb}, {C, m, n, ldc}});
}

MORSE_API int morse_bits_multiply_upper(int algebra, int64_t n, const uint64_t* A, int64_t lda,
                                        const uint64_t* B, int64_t ldb, uint64_t* C, int64_t ldc)
{
    return multiply_if_legal(first_illegal({{1, is_algebra(algebra)}, {2, is_bit_count(n)}}), 3,
                             {algebra_of(algebra),
                              bits::In{A, n, n, lda}.upper(),
                              bits::In{B, n, n, ldb}.upper(),
                              {C, n, n, ldc}});
}

MORSE_API int morse_bits_and(int64_t m, int64_t n, const uint64_t* A, int64_t lda, const uint64_t* B,
                             int64_t ldb, uint64_t* C, int64_t ldc)
{
    return combine_if_legal(Logic::And, {A, m, n, lda}, {B, m, n, ldb}, {C, m, n, ldc});
}

MORSE_API int morse_bits_or(int64_t m, int64_t n, const uint64_t* A, int64_t lda, const uint64_t* B,
                            int64_t ldb, uint64_t* C, int64_t ldc)
{
    return combine_if_legal(Logic::Or, {A, m, n, lda}, {B, m, n, ldb}, {C, m, n, ldc});
}

MORSE_API int morse_bits_xor(int64_t m, int64_t n, const uint64_t* A, int64_t lda, const uint64_t* B,
                             int64_t ldb, uint64_t* C, int64_t ldc)
{
    return combine_if_legal(Logic::Xor, {A, m, n, lda}, {B, m, n, ldb}, {C, m, n, ldc});
}

MORSE_API int morse_bits_copy(int64_t m, int64_t n, const uint64_t* A, int64_t lda, uint64_t* B, int64_t ldb)
{
    const bits::In from{A, m, n, lda};
    const bits::Out to{B, m, n, ldb};
    const int status = check(check(check_sizes(m, n), 3, from), 5, to, is_same_or_apart(to, from));
    if (status == 0) {
        bits::copy(from, to);
    }
    return status;
}

MORSE_API int morse_bits_zero(int64_t m, int64_t n, uint64_t* A, int64_t lda)
{
    const bits::Out matrix{A, m, n, lda};
    const int status = check(check_sizes(m, n), 3, matrix);
    if (status == 0) {
        bits::zero(matrix);
    }
    return status;
}

MORSE_API int morse_bits_transpose(int64_t m, int64_t n, const uint64_t* A, int64_t lda, uint64_t* B,
                                   int64_t ldb)
{
    const bits::In from{A, m, n, lda};
    const bits::Out to{B, n, m, ldb};
    const int status = check(check(check_sizes(m, n), 3, from), 5, to, is_apart(to, from));
    if (status == 0) {
        bits::transpose(from, to);
    }
    return status;
}

MORSE_API int morse_bits_find_diagonal(int64_t n, const uint64_t* A, int64_t lda, int64_t* first)
{
    const bits::In matrix{A, n, n, lda};
    const int status = first_illegal({{1, is_bit_count(n)},
                                      {2, has_legal_data(matrix)},
                                      {3, has_legal_stride(matrix)},
                                      {4, first != nullptr}});
    if (status == 0) {
        *first = bits::find_on_diagonal(matrix);
    }
    return status;
}

MORSE_API int morse_bits_closure(int64_t n, uint64_t* A, int64_t lda)
{
    const bits::Out matrix{A, n, n, lda};
    const int status = check(first_illegal({{1, is_bit_count(n)}}), 2, matrix);
    if (status == 0) {
        bits::close(matrix);
    }
    return status;
}

} // extern "C"

} // namespace morse::interface
