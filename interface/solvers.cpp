// LAPACK's Cholesky and LU routines, with their LAPACKE forms.
#include "tile/solvers.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "interface/pivots.hpp"
#include "tile/offload.hpp"

namespace morse::interface {

MORSE_FALLBACK(getf2)
MORSE_FALLBACK(getrs)
MORSE_FALLBACK(laswp)

namespace {

template <class T>
void factor_cholesky(const Call& call, Uplo uplo, Index n, T* a, Index lda)
{
    if (n > 0) {
        *call.info = static_cast<Int>(tile::potrf(call.matrix(a, n, n, lda, {uplo == Uplo::Upper, false})));
    }
}

template <class T>
void solve_cholesky(const Call& call, Uplo uplo, Index n, Index nrhs, const T* a, Index lda, T* b, Index ldb)
{
    if (n > 0 && nrhs > 0) {
        const bool upper = uplo == Uplo::Upper;
        tile::potrs(call.matrix(a, n, n, lda, {upper, upper}), call.matrix(b, n, nrhs, ldb));
    }
}

bool accepts_cholesky_system(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, Index lda, Index ldb)
{
    return call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{3, nrhs >= 0}, Arg{5, call.fits(lda, n, n)},
                        Arg{7, call.fits(ldb, n, nrhs)});
}

template <class T>
void potrf(const Call& call, Flag<Uplo> uplo, Index n, T* a, Index lda)
{
    if (call.accepts(Arg{1, uplo.legal}, Arg{2, n >= 0}, Arg{4, call.fits(lda, n, n)})) {
        factor_cholesky(call, uplo.value, n, a, lda);
    }
}

template <class T>
void potrs(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, const T* a, Index lda, T* b, Index ldb)
{
    if (accepts_cholesky_system(call, uplo, n, nrhs, lda, ldb)) {
        solve_cholesky(call, uplo.value, n, nrhs, a, lda, b, ldb);
    }
}

template <class T>
void posv(const Call& call, Flag<Uplo> uplo, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb)
{
    if (accepts_cholesky_system(call, uplo, n, nrhs, lda, ldb)) {
        const bool upper = uplo.value == Uplo::Upper;
        if (tile::may_use_gpu(n) &&
            reports(call, tile::offload::posv(upper, call.matrix(a, n, n, lda, {upper, false}),
                                              call.matrix(b, n, nrhs, ldb)))) {
            return;
        }
        factor_cholesky(call, uplo.value, n, a, lda);
        if (*call.info == 0) {
            solve_cholesky(call, uplo.value, n, nrhs, a, lda, b, ldb);
        }
    }
}

/// Pivoting needs contiguous columns, so a tiny or oblong matrix is copied.
template <class T>
__attribute__((noinline)) Index factor_row_major(const Matrix<T>& A, Pivot* ipiv)
{
    constexpr Index most_on_stack = 36;
    const auto factor_copy = [&](T* memory, const auto& copy) {
        const Matrix<T> LU = column_major(memory, A.rows, A.cols, A.rows);
        copy(A, LU);
        const Index info = tile::getrf(LU, ipiv);
        copy(LU, A);
        return info;
    };
    if (A.rows * A.cols <= most_on_stack) {
        StackBuffer<T, most_on_stack> memory;
        return factor_copy(memory.data(), [](const Matrix<T>& from, const Matrix<T>& to) {
            for (Index j = 0; j < from.cols; ++j) {
                for (Index i = 0; i < from.rows; ++i) {
                    to(i, j) = from(i, j);
                }
            }
        });
    }
    if (A.rows == A.cols) {
        return tile::getrf_row_major(A, ipiv);
    }
    const Scratch<T> memory(A.rows * A.cols);
    const auto copy = [](const Matrix<T>& from, const Matrix<T>& to) { blas::omatcopy(T(1), from, to); };
    return memory ? factor_copy(memory.data(), copy) : transpose_memory_error;
}

template <class T>
void factor_lu(const Call& call, Index m, Index n, T* a, Index lda, Pivot* ipiv)
{
    if (m > 0 && n > 0) {
        const Matrix<T> A = call.matrix(a, m, n, lda);
        *call.info = static_cast<Int>(call.row_major() ? factor_row_major(A, ipiv) : tile::getrf(A, ipiv));
    }
}

template <class T>
void solve_lu(const Call& call, Op op, Index n, Index nrhs, const T* a, Index lda, const Pivot* ipiv, T* b,
              Index ldb)
{
    if (n > 0 && nrhs > 0) {
        const tile::Op transposition =
            is_complex<T> && op.conjugate ? tile::Op::Adjoint : tile::Op::Transpose;
        tile::getrs(op.transpose ? transposition : tile::Op::None, call.matrix(a, n, n, lda), ipiv,
                    call.matrix(b, n, nrhs, ldb));
    }
}

template <class T>
void getrf(const Call& call, Index m, Index n, T* a, Index lda, Int* ipiv)
{
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{4, call.fits(lda, m, n)})) {
        if (fits_a_pivot(m)) {
            factor_lu(call, m, n, a, lda, NewPivots(ipiv, std::min(m, n)).data());
        } else {
            getf2_fallback.run<T>(call, m, n, a, lda, ipiv);
        }
    }
}

template <class T>
void getrs(const Call& call, Flag<Op> trans, Index n, Index nrhs, const T* a, Index lda, const Int* ipiv,
           T* b, Index ldb)
{
    if (call.accepts(Arg{1, trans.legal}, Arg{2, n >= 0}, Arg{3, nrhs >= 0}, Arg{5, call.fits(lda, n, n)},
                     Arg{8, call.fits(ldb, n, nrhs)})) {
        if (const GivenPivots pivots(ipiv, nrhs > 0 ? n : 0); pivots) {
            solve_lu(call, trans.value, n, nrhs, a, lda, pivots.data(), b, ldb);
        } else {
            getrs_fallback.run<T>(call, letter(trans.value), n, nrhs, a, lda, ipiv, b, ldb);
        }
    }
}

template <class T>
void gesv(const Call& call, Index n, Index nrhs, T* a, Index lda, Int* ipiv, T* b, Index ldb)
{
    if (call.accepts(Arg{1, n >= 0}, Arg{2, nrhs >= 0}, Arg{4, call.fits(lda, n, n)},
                     Arg{7, call.fits(ldb, n, nrhs)})) {
        const NewPivots pivots(ipiv, n);
        if (tile::may_use_gpu(n) && !call.row_major() &&
            reports(call, tile::offload::gesv(call.matrix(a, n, n, lda), pivots.data(),
                                              call.matrix(b, n, nrhs, ldb)))) {
            return;
        }
        factor_lu(call, n, n, a, lda, pivots.data());
        if (*call.info == 0) {
            solve_lu(call, {}, n, nrhs, a, lda, pivots.data(), b, ldb);
        }
    }
}

/// Row k1's pivot is ipiv(k1) whatever the increment, whose sign only sets the order of the swaps.
template <class T>
void laswp(Index n, T* a, Index lda, Index k1, Index k2, const Int* ipiv, Index incx)
{
    if (n <= 0 || k1 > k2 || incx == 0) {
        return;
    }
    if (const GivenPivots pivots(ipiv + k1 - 1, k2 - k1 + 1, std::abs(incx)); pivots) {
        lapack::laswp(column_major(a, k2, n, lda), k1 - 1, pivots.vector(),
                      incx > 0 ? lapack::Direction::Forward : lapack::Direction::Backward);
    } else {
        laswp_fallback.run<T>(fortran_call("laswp"), n, a, lda, k1, k2, ipiv, incx);
    }
}

template <class T>
Int potrf(const LapackeCall& c, char uplo, Index n, T* a, Index lda)
{
    return c.run({{5, lda >= n}}, [&](const Call& call) { potrf(call, uplo_flag(&uplo), n, a, c.ld(lda)); });
}

template <class T>
Int potrs(const LapackeCall& c, char uplo, Index n, Index nrhs, const T* a, Index lda, T* b, Index ldb)
{
    return c.run({{6, lda >= n}, {8, ldb >= nrhs}}, [&](const Call& call) {
        potrs(call, uplo_flag(&uplo), n, nrhs, a, c.ld(lda), b, c.ld(ldb));
    });
}

template <class T>
Int posv(const LapackeCall& c, char uplo, Index n, Index nrhs, T* a, Index lda, T* b, Index ldb)
{
    return c.run({{6, lda >= n}, {8, ldb >= nrhs}}, [&](const Call& call) {
        posv(call, uplo_flag(&uplo), n, nrhs, a, c.ld(lda), b, c.ld(ldb));
    });
}

template <class T>
Int getrf(const LapackeCall& c, Index m, Index n, T* a, Index lda, Int* ipiv)
{
    return c.run({{5, lda >= n}}, [&](const Call& call) { getrf(call, m, n, a, c.ld(lda), ipiv); });
}

template <class T>
Int getrs(const LapackeCall& c, char trans, Index n, Index nrhs, const T* a, Index lda, const Int* ipiv, T* b,
          Index ldb)
{
    return c.run({{6, lda >= n}, {9, ldb >= nrhs}}, [&](const Call& call) {
        getrs(call, op_flag(&trans), n, nrhs, a, c.ld(lda), ipiv, b, c.ld(ldb));
    });
}

template <class T>
Int gesv(const LapackeCall& c, Index n, Index nrhs, T* a, Index lda, Int* ipiv, T* b, Index ldb)
{
    return c.run({{5, lda >= n}, {8, ldb >= nrhs}},
                 [&](const Call& call) { gesv(call, n, nrhs, a, c.ld(lda), ipiv, b, c.ld(ldb)); });
}

} // namespace

#define MORSE_POTRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, Out<T> a, In<Int> lda, Out<Int> info)     \
    {                                                                                                        \
        potrf(lapack_call(#name, info), uplo_flag(uplo), *n, a, *lda);                                       \
    }
MORSE_FOR_ALL(MORSE_POTRF, potrf)
MORSE_FOR_ALL(MORSE_POTRF, potrf2)
MORSE_FOR_ALL(MORSE_POTRF, potf2)

#define MORSE_POTRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, In<T> a, In<Int> lda,       \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        potrs(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, a, *lda, b, *ldb);                       \
    }
MORSE_FOR_ALL(MORSE_POTRS, potrs)

#define MORSE_POSV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> uplo, In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda,      \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        posv(lapack_call(#name, info), uplo_flag(uplo), *n, *nrhs, a, *lda, b, *ldb);                        \
    }
MORSE_FOR_ALL(MORSE_POSV, posv)

#define MORSE_GETRF(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<Int> ipiv,         \
                                         Out<Int> info)                                                      \
    {                                                                                                        \
        getrf(lapack_call(#name, info), *m, *n, a, *lda, ipiv);                                              \
    }
MORSE_FOR_ALL(MORSE_GETRF, getrf)
MORSE_FOR_ALL(MORSE_GETRF, getrf2)
MORSE_FOR_ALL(MORSE_GETRF, getf2)

#define MORSE_GETRS(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<char> trans, In<Int> n, In<Int> nrhs, In<T> a, In<Int> lda,      \
                                         In<Int> ipiv, Out<T> b, In<Int> ldb, Out<Int> info)                 \
    {                                                                                                        \
        getrs(lapack_call(#name, info), op_flag(trans), *n, *nrhs, a, *lda, ipiv, b, *ldb);                  \
    }
MORSE_FOR_ALL(MORSE_GETRS, getrs)

#define MORSE_GESV(name, T)                                                                                  \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, In<Int> nrhs, Out<T> a, In<Int> lda, Out<Int> ipiv,      \
                                         Out<T> b, In<Int> ldb, Out<Int> info)                               \
    {                                                                                                        \
        gesv(lapack_call(#name, info), *n, *nrhs, a, *lda, ipiv, b, *ldb);                                   \
    }
MORSE_FOR_ALL(MORSE_GESV, gesv)

#define MORSE_LASWP(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> n, Out<T> a, In<Int> lda, In<Int> k1, In<Int> k2,           \
                                         In<Int> ipiv, In<Int> incx)                                         \
    {                                                                                                        \
        laswp(*n, a, *lda, *k1, *k2, ipiv, *incx);                                                           \
    }
MORSE_FOR_ALL(MORSE_LASWP, laswp)

#define MORSE_POTRF_WORK(name, T)                                                                            \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Out<T> a, Int lda)                \
    {                                                                                                        \
        return potrf(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, a, lda);                       \
    }
MORSE_FOR_ALL(MORSE_POTRF_WORK, potrf)

#define MORSE_POTRS_WORK(name, T)                                                                            \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Int nrhs, In<T> a, Int lda,       \
                                             Out<T> b, Int ldb)                                              \
    {                                                                                                        \
        return potrs(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, nrhs, a, lda, b, ldb);         \
    }
MORSE_FOR_ALL(MORSE_POTRS_WORK, potrs)

#define MORSE_POSV_WORK(name, T)                                                                             \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char uplo, Int n, Int nrhs, Out<T> a, Int lda,      \
                                             Out<T> b, Int ldb)                                              \
    {                                                                                                        \
        return posv(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), uplo, n, nrhs, a, lda, b, ldb);          \
    }
MORSE_FOR_ALL(MORSE_POSV_WORK, posv)

#define MORSE_GETRF_WORK(name, T)                                                                            \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int m, Int n, Out<T> a, Int lda, Out<Int> ipiv)     \
    {                                                                                                        \
        return getrf(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), m, n, a, lda, ipiv);                    \
    }
MORSE_FOR_ALL(MORSE_GETRF_WORK, getrf)

#define MORSE_GETRS_WORK(name, T)                                                                            \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, char trans, Int n, Int nrhs, In<T> a, Int lda,      \
                                             In<Int> ipiv, Out<T> b, Int ldb)                                \
    {                                                                                                        \
        return getrs(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), trans, n, nrhs, a, lda, ipiv, b, ldb);  \
    }
MORSE_FOR_ALL(MORSE_GETRS_WORK, getrs)

#define MORSE_GESV_WORK(name, T)                                                                             \
    MORSE_ENTRY Int MORSE_LAPACKE_WORK(name)(int layout, Int n, Int nrhs, Out<T> a, Int lda, Out<Int> ipiv,  \
                                             Out<T> b, Int ldb)                                              \
    {                                                                                                        \
        return gesv(LapackeCall(MORSE_LAPACKE_NAMES(name), layout), n, nrhs, a, lda, ipiv, b, ldb);          \
    }
MORSE_FOR_ALL(MORSE_GESV_WORK, gesv)

} // namespace morse::interface
