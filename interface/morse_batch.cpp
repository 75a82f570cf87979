// The routines of morse_batch.h.
#include "batch/batch.hpp"
#include "batch/gpu_inverse.hpp"
#include "interface/first_illegal.hpp"
#include "morse.h"

namespace morse::interface {
namespace {

using batch::Action;
using kernels::Strided;

bool is_order(Index n)
{
    return n >= 0 && n <= std::numeric_limits<std::int32_t>::max();
}

/// The checks of an array, its leading dimension and its stride.
template <class T>
struct Checked {
    Checked(const Strided<T>& A, Index rows, Index cols, Index count)
    {
        const bool is_empty = rows <= 0 || cols <= 0 || count <= 0;
        data = is_empty || A.data != nullptr;
        ld = A.ld >= std::max<Index>(rows, 1);
        // Inputs may overlap, as when all members share one.
        stride =
            A.stride >= 0 && (std::is_const_v<T> || is_empty || count == 1 ||
                              (A.stride >= rows && (cols == 1 || (A.stride - rows) / (cols - 1) >= A.ld)));
    }

    bool data;
    bool ld;
    bool stride;
};

template <class T>
Index run_if_legal(const batch::Problem<T>& problem, std::initializer_list<Arg> args)
{
    const Index status = first_illegal(args);
    if (status == 0) {
        batch::run(problem);
    }
    return status;
}

/// The classical counts for getrf and getri together.
template <class T>
std::int64_t inversion_flops(Index n, Index count)
{
    const Index multiplications = n * n * n + 2 * n;
    const Index additions = n * n * n - 2 * n * n + n;
    return count * (is_complex<T> ? 6 * multiplications + 2 * additions : multiplications + additions);
}

template <class T>
Index invert_on_host(Index n, Index count, const T* a, T* inverses, std::int32_t* info)
{
    if (const auto status = batch::invert_if_faster_on_gpu(n, count, a, inverses, info)) {
        return *status;
    }
    batch::run<T>({Action::Invert, count, n, n, {a, n, n * n}, {inverses, n, n * n}, info});
    return 0;
}

template <class T>
Index invert_on_device(Index n, Index count, const T* a, T* inverses, std::int32_t* info)
{
    const auto outcome = batch::invert_on_device(n, count, a, inverses, info);
    if (!outcome) {
        return -3;
    }
    if (*outcome == runtime::Outcome::NoMemory) {
        return MORSE_ERR_OUT_OF_RESOURCES;
    }
    return *outcome == runtime::Outcome::Done ? 0 : MORSE_ERR_UNEXPECTED;
}

template <auto Invert, class T>
std::int64_t invert(Index n, Index count, const T* a, T* inverses, std::int32_t* info)
{
    const bool is_empty = n == 0 || count == 0;
    Index status = first_illegal({{1, is_order(n)},
                                  {2, count >= 0},
                                  {3, is_empty || a != nullptr},
                                  {4, is_empty || inverses != nullptr},
                                  {5, count == 0 || info != nullptr}});
    if (status == 0 && is_empty) {
        std::fill_n(info, count, 0);
    } else if (status == 0) {
        status = Invert(n, count, a, inverses, info);
    }
    return status != 0 || is_empty ? status : inversion_flops<T>(n, count);
}

template <class T>
std::int64_t getrf(Index m, Index n, Index count, const Strided<T>& A, const Strided<std::int32_t>& ipiv,
                   std::int32_t* info)
{
    const Checked a(A, m, n, count);
    const Checked pivots(ipiv, std::min(m, n), 1, count);
    return run_if_legal<T>({Action::Getrf, count, m, n, {A.data, A.ld, A.stride}, A, info, ipiv},
                           {{1, is_order(m)},
                            {2, is_order(n)},
                            {3, count >= 0},
                            {4, a.data},
                            {5, a.ld},
                            {6, a.stride},
                            {7, pivots.data},
                            {8, pivots.stride},
                            {9, count == 0 || info != nullptr}});
}

template <class T>
std::int64_t getrs(char trans, Index n, Index nrhs, Index count, const Strided<const T>& A,
                   const Strided<const std::int32_t>& ipiv, const Strided<T>& B)
{
    const Flag<Op> op = op_flag(&trans);
    const Checked a(A, n, n, count);
    const Checked pivots(ipiv, n, 1, count);
    const Checked b(B, n, nrhs, count);
    return run_if_legal<T>({.action = Action::Getrs,
                            .count = count,
                            .n = n,
                            .cols = nrhs,
                            .A = A,
                            .result = B,
                            .given_pivots = ipiv,
                            .transpose = op.value.transpose,
                            .conjugate = is_complex<T> && op.value.conjugate},
                           {{1, op.legal},
                            {2, is_order(n)},
                            {3, is_order(nrhs)},
                            {4, count >= 0},
                            {5, a.data},
                            {6, a.ld},
                            {7, a.stride},
                            {8, pivots.data},
                            {9, pivots.stride},
                            {10, b.data},
                            {11, b.ld},
                            {12, b.stride}});
}

template <class T>
std::int64_t potrf(char uplo, Index n, Index count, const Strided<T>& A, std::int32_t* info)
{
    const Flag<Uplo> half = uplo_flag(&uplo);
    const Checked a(A, n, n, count);
    return run_if_legal<T>({.action = Action::Potrf,
                            .count = count,
                            .n = n,
                            .cols = n,
                            .A = {A.data, A.ld, A.stride},
                            .result = A,
                            .info = info,
                            .uplo = half.value},
                           {{1, half.legal},
                            {2, is_order(n)},
                            {3, count >= 0},
                            {4, a.data},
                            {5, a.ld},
                            {6, a.stride},
                            {7, count == 0 || info != nullptr}});
}

template <class T>
std::int64_t potrs(char uplo, Index n, Index nrhs, Index count, const Strided<const T>& A,
                   const Strided<T>& B)
{
    const Flag<Uplo> half = uplo_flag(&uplo);
    const Checked a(A, n, n, count);
    const Checked b(B, n, nrhs, count);
    return run_if_legal<T>({.action = Action::Potrs,
                            .count = count,
                            .n = n,
                            .cols = nrhs,
                            .A = A,
                            .result = B,
                            .uplo = half.value},
                           {{1, half.legal},
                            {2, is_order(n)},
                            {3, is_order(nrhs)},
                            {4, count >= 0},
                            {5, a.data},
                            {6, a.ld},
                            {7, a.stride},
                            {8, b.data},
                            {9, b.ld},
                            {10, b.stride}});
}

} // namespace

#define MORSE_BATCH(prefix, T)                                                                               \
    MORSE_ENTRY int64_t morse_##prefix##invert_batch(int64_t n, int64_t count, In<T> A, Out<T> Ainv,         \
                                                     int32_t* info)                                          \
    {                                                                                                        \
        return invert<invert_on_host<T>>(n, count, A, Ainv, info);                                           \
    }                                                                                                        \
    MORSE_ENTRY int64_t morse_##prefix##invert_batch_device(int64_t n, int64_t count, In<T> dA,              \
                                                            Out<T> dAinv, int32_t* info)                     \
    {                                                                                                        \
        return invert<invert_on_device<T>>(n, count, dA, dAinv, info);                                       \
    }                                                                                                        \
    MORSE_ENTRY int64_t morse_##prefix##getrf_batch(int64_t m, int64_t n, int64_t count, Out<T> A,           \
                                                    int64_t lda, int64_t stride_a, int32_t* ipiv,            \
                                                    int64_t stride_ipiv, int32_t* info)                      \
    {                                                                                                        \
        return getrf<T>(m, n, count, {A, lda, stride_a}, {ipiv, 0, stride_ipiv}, info);                      \
    }                                                                                                        \
    MORSE_ENTRY int64_t morse_##prefix##getrs_batch(                                                         \
        char trans, int64_t n, int64_t nrhs, int64_t count, In<T> A, int64_t lda, int64_t stride_a,          \
        const int32_t* ipiv, int64_t stride_ipiv, Out<T> B, int64_t ldb, int64_t stride_b)                   \
    {                                                                                                        \
        return getrs<T>(trans, n, nrhs, count, {A, lda, stride_a}, {ipiv, 0, stride_ipiv},                   \
                        {B, ldb, stride_b});                                                                 \
    }                                                                                                        \
    MORSE_ENTRY int64_t morse_##prefix##potrf_batch(char uplo, int64_t n, int64_t count, Out<T> A,           \
                                                    int64_t lda, int64_t stride_a, int32_t* info)            \
    {                                                                                                        \
        return potrf<T>(uplo, n, count, {A, lda, stride_a}, info);                                           \
    }                                                                                                        \
    MORSE_ENTRY int64_t morse_##prefix##potrs_batch(char uplo, int64_t n, int64_t nrhs, int64_t count,       \
                                                    In<T> A, int64_t lda, int64_t stride_a, Out<T> B,        \
                                                    int64_t ldb, int64_t stride_b)                           \
    {                                                                                                        \
        return potrs<T>(uplo, n, nrhs, count, {A, lda, stride_a}, {B, ldb, stride_b});                       \
    }
MORSE_FOR_ALL(MORSE_BATCH, )

} // namespace morse::interface
