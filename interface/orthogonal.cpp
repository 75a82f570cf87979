// LAPACK's QR and LQ routines. LQ is QR of the transposed view, with the conjugates of its tau.
#include "tile/orthogonal.hpp"
#include "interface/call.hpp"
#include "lapack/householder.hpp"

namespace morse::interface {
namespace {

/// Whether the reflections lie in the columns of an array, as for QR, or in its rows.
enum class Stored : unsigned char { Columns, Rows };

/// The caller's workspace. Only its size is checked, since working memory is the library's own.
template <class T>
struct Workspace {
    T* work; ///< Null for the routines that take no size.
    Index size;

    bool is_query() const { return size == -1; }
    bool holds(Index least) const
    {
        return work == nullptr || is_query() || size >= std::max<Index>(least, 1);
    }

    /// Reports the size to use, rounded up, and returns whether there is more to do. Callers pass the same
    /// workspace on to routines such as ormqr, so it has room for their blocks.
    bool answer(Index least) const
    {
        if (work != nullptr) {
            const Index ample = std::max(least, std::clamp<Index>(32 * least, 1, 1 << 30));
            const auto rounded = static_cast<Real<T>>(ample);
            work[0] = static_cast<Index>(rounded) >= ample ? rounded : std::nextafter(rounded, 2 * rounded);
        }
        return !is_query();
    }
};

/// The array as the matrix whose columns hold the reflections.
template <class T>
Matrix<T> by_reflections(Stored stored, T* a, Index m, Index n, Index lda)
{
    const Matrix<T> A = column_major(a, m, n, lda);
    return stored == Stored::Columns ? A : A.transposed();
}

template <class T>
void geqrf(const Call& call, Stored stored, Index m, Index n, T* a, Index lda, T* tau, Workspace<T> work)
{
    const Matrix<T> A = by_reflections(stored, a, m, n, lda);
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{4, call.fits(lda, m, n)},
                     Arg{7, work.holds(A.rows > 0 ? A.cols : 1)}) &&
        work.answer(A.cols) && !A.empty()) {
        tile::geqrf(stored == Stored::Columns ? "geqrf" : "gelqf", A, tau);
        for (Index j = 0; is_complex<T> && stored == Stored::Rows && j < std::min(m, n); ++j) {
            tau[j] = conjugate(tau[j]);
        }
    }
}

template <class T>
void geqrt(const Call& call, Index m, Index n, Index nb, T* a, Index lda, T* t, Index ldt, T* work)
{
    const Index k = std::min(m, n);
    if (call.accepts(Arg{1, m >= 0}, Arg{2, n >= 0}, Arg{3, nb >= 1 && (nb <= k || k <= 0)},
                     Arg{5, call.fits(lda, m, n)}, Arg{7, ldt >= nb}) &&
        k > 0) {
        const Matrix<T> A = column_major(a, m, n, lda);
        tile::geqrf("geqrt", A, work);
        for (Index j = 0; j < k; j += nb) {
            const Index count = std::min(nb, k - j);
            lapack::larft<T>({A.block(j, j, m - j, count), lapack::Direction::Forward}, work + j,
                             column_major(t + j * ldt, count, count, ldt));
        }
    }
}

template <class T>
void orgqr(const Call& call, Stored stored, Index m, Index n, Index k, T* a, Index lda, const T* tau,
           Workspace<T> work)
{
    const Matrix<T> A = by_reflections(stored, a, m, n, lda);
    if (call.accepts(Arg{1, m >= 0}, Arg{2, A.cols >= 0 && A.cols <= A.rows}, Arg{3, k >= 0 && k <= A.cols},
                     Arg{5, call.fits(lda, m, n)}, Arg{8, work.holds(A.cols)}) &&
        work.answer(A.cols) && !A.empty()) {
        tile::orgqr<T>({A.col_range(0, k), tau, stored == Stored::Rows}, A);
    }
}

} // namespace

#define MORSE_GEQRF(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<T> tau,            \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        geqrf(lapack_call(#name, info), stored, *m, *n, a, *lda, tau, {work, *lwork});                       \
    }
MORSE_FOR_ALL(MORSE_GEQRF, geqrf, Stored::Columns)
MORSE_FOR_ALL(MORSE_GEQRF, gelqf, Stored::Rows)

#define MORSE_GEQR2(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, Out<T> a, In<Int> lda, Out<T> tau,            \
                                         Out<T> /*work*/, Out<Int> info)                                     \
    {                                                                                                        \
        geqrf(lapack_call(#name, info), stored, *m, *n, a, *lda, tau, {nullptr, 0});                         \
    }
MORSE_FOR_ALL(MORSE_GEQR2, geqr2, Stored::Columns)
MORSE_FOR_ALL(MORSE_GEQR2, gelq2, Stored::Rows)

#define MORSE_GEQRT(name, T)                                                                                 \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, In<Int> nb, Out<T> a, In<Int> lda, Out<T> t,  \
                                         In<Int> ldt, Out<T> work, Out<Int> info)                            \
    {                                                                                                        \
        geqrt(lapack_call(#name, info), *m, *n, *nb, a, *lda, t, *ldt, work);                                \
    }
MORSE_FOR_ALL(MORSE_GEQRT, geqrt)

#define MORSE_ORGQR(name, T, stored)                                                                         \
    MORSE_ENTRY void MORSE_FORTRAN(name)(In<Int> m, In<Int> n, In<Int> k, Out<T> a, In<Int> lda, In<T> tau,  \
                                         Out<T> work, In<Int> lwork, Out<Int> info)                          \
    {                                                                                                        \
        orgqr(lapack_call(#name, info), stored, *m, *n, *k, a, *lda, tau, {work, *lwork});                   \
    }
MORSE_FOR_REAL(MORSE_ORGQR, orgqr, Stored::Columns)
MORSE_FOR_REAL(MORSE_ORGQR, orglq, Stored::Rows)
MORSE_FOR_COMPLEX(MORSE_ORGQR, ungqr, Stored::Columns)
MORSE_FOR_COMPLEX(MORSE_ORGQR, unglq, Stored::Rows)

} // namespace morse::interface
