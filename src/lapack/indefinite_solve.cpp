// LAPACK leaves each column of L as it was found, untouched by later interchanges. So a solve takes the
// pivots one by one, or, for many right-hand sides, copies a panel and makes a true triangle of it.
#include <tuple>

#include "blas/level1.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "kernels/indefinite.hpp"
#include "lapack/indefinite.hpp"

namespace morse::lapack {
namespace {

using kernels::Span;

constexpr Index widest_panel = 192;

/// A block of D. Its `last` row was interchanged with `target`, and its columns of L have the rows `beyond`.
struct Block {
    Index first;
    Index last;
    Index target;
    Span beyond;

    bool is_pair() const { return first != last; }
};

/// The factors, whose columns are counted in *steps*: in the order of their elimination.
template <class T>
struct Factors {
    const Matrix<const T>& A;
    const Pivot* ipiv;
    bool is_forward;
    bool is_hermitian;

    Index column(Index step) const { return is_forward ? step : A.rows - 1 - step; }
    Span columns(Span steps) const
    {
        return is_forward ? steps : Span{A.rows - steps.end, A.rows - steps.first};
    }
    Index order_at(Index step) const { return ipiv[column(step)] < 0 ? 2 : 1; }

    MORSE_INLINE Block block(Index step, Index end) const
    {
        return {column(step), column(end - 1), std::abs(ipiv[column(step)]) - 1, columns({end, A.rows})};
    }

    template <class Visit>
    MORSE_INLINE void for_each_block(Span steps, const Visit& visit) const
    {
        for (Index step = steps.first, end = 0; step < steps.end; step = end) {
            end = std::min(step + order_at(step), steps.end);
            visit(block(step, end));
        }
    }

    /// B = D^-1 B, in the rows of one block.
    MORSE_INLINE void divide(const Block& at, const Matrix<T>& B) const
    {
        const auto diagonal = [&](Index i) { return is_hermitian ? T(std::real(A(i, i))) : A(i, i); };
        if (at.is_pair()) {
            const kernels::BlockInverse<T> inverse(diagonal(at.first),
                                                   conjugate_if(is_hermitian, A(at.last, at.first)),
                                                   diagonal(at.last), is_hermitian);
            for (Index j = 0; j < B.cols; ++j) {
                std::tie(B(at.first, j), B(at.last, j)) = inverse.times(B(at.first, j), B(at.last, j));
            }
        } else {
            const kernels::BlockInverse<T> inverse(diagonal(at.first), is_hermitian);
            for (Index j = 0; j < B.cols; ++j) {
                B(at.first, j) = inverse.times(B(at.first, j));
            }
        }
    }
};

/// Shorter columns than this do not repay the call of a kernel.
template <class T>
constexpr Index least_vectorized = is_complex<T> ? 6 : 12;

/// x -= x[k] (column k of A), in the given rows.
template <class T>
MORSE_INLINE void subtract_column(const Matrix<const T>& A, Index k, Span rows, const Vector<T>& x)
{
    const T factor = x[k];
    if (rows.size() >= least_vectorized<T>) {
        blas::axpy(-factor, A.col(k).segment(rows.first, rows.size()), x.segment(rows.first, rows.size()));
        return;
    }
    for (Index i = rows.first; i < rows.end; ++i) {
        x[i] -= A(i, k) * factor;
    }
}

/// x[k] -= (column k of A)' x, over the given rows.
template <class T>
MORSE_INLINE void subtract_sum(const Matrix<const T>& A, bool conj, Index k, Span rows, const Vector<T>& x)
{
    T sum = 0;
    if (rows.size() >= least_vectorized<T>) {
        (conj ? blas::dotc<T> : blas::dot<T>)(A.col(k).segment(rows.first, rows.size()),
                                              x.segment(rows.first, rows.size()), sum);
    } else {
        for (Index i = rows.first; i < rows.end; ++i) {
            sum += conjugate_if(conj, A(i, k)) * x[i];
        }
    }
    x[k] -= sum;
}

template <class T>
void solve_by_columns(const Factors<T>& F, const Matrix<T>& B)
{
    F.for_each_block({0, B.rows}, [&](const Block& at) {
        for (Index j = 0; j < B.cols; ++j) {
            std::swap(B(at.last, j), B(at.target, j));
            subtract_column(F.A, at.first, at.beyond, B.col(j));
            if (at.is_pair()) {
                subtract_column(F.A, at.last, at.beyond, B.col(j));
            }
        }
        F.divide(at, B);
    });
    for (Index end = B.rows, step = 0; end > 0; end = step) {
        step = std::max<Index>(end - F.order_at(end - 1), 0);
        const Block at = F.block(step, end);
        for (Index j = 0; j < B.cols; ++j) {
            subtract_sum(F.A, F.is_hermitian, at.first, at.beyond, B.col(j));
            if (at.is_pair()) {
                subtract_sum(F.A, F.is_hermitian, at.last, at.beyond, B.col(j));
            }
            std::swap(B(at.last, j), B(at.target, j));
        }
    }
}

/// Some consecutive steps as one permutation, followed by a unit triangle with a rectangle beyond it.
template <class T>
class Panel {
public:
    /// It ends after `width` steps, or one more.
    Panel(const Factors<T>& F, Index first_step, Index width, T* memory)
        : F_(F), steps_{first_step, first_step}
    {
        const Index n = F.A.rows;
        while (steps_.end < std::min(n, first_step + width)) {
            steps_.end = std::min(n, steps_.end + F.order_at(steps_.end));
        }
        own_ = F.columns(steps_);
        beyond_ = F.columns({steps_.end, n});
        L_ = column_major(memory, n, own_.size(), n | 1);
    }

    Index end() const { return steps_.end; }

    void copy()
    {
        const Matrix<const T> source = F_.A.col_range(own_.first, own_.size());
        blas::omatcopy(T(1), rows(source, beyond_), rows(L_, beyond_));
        F_.for_each_block(steps_, [&](const Block& at) {
            pivots_[at.first - own_.first] = static_cast<Pivot>(at.first + 1);
            pivots_[at.last - own_.first] = static_cast<Pivot>(at.target + 1);
            const Span inside = own_.within(at.beyond);
            for (Index k = std::min(at.first, at.last); k <= std::max(at.first, at.last); ++k) {
                L_(at.last, k - own_.first) = 0;
                for (Index i = inside.first; i < inside.end; ++i) {
                    L_(i, k - own_.first) = F_.A(i, k);
                }
            }
            const Span earlier = F_.is_forward ? Span{own_.first, at.first} : Span{at.first + 1, own_.end};
            for (Index k = earlier.first; k < earlier.end && at.target != at.last; ++k) {
                std::swap(L_(at.last, k - own_.first), L_(at.target, k - own_.first));
            }
        });
    }

    /// B = D^-1 L^-1 P B.
    void solve(const Matrix<T>& B) const
    {
        laswp(B, own_.first, {pivots_, own_.size(), 1},
              F_.is_forward ? Direction::Forward : Direction::Backward);
        blas::trsm(F_.is_forward ? Uplo::Lower : Uplo::Upper, Diag::Unit, T(1), rows(L_, own_),
                   rows(B, own_));
        blas::gemm(T(-1), rows(L_, beyond_), rows(B, own_), T(1), rows(B, beyond_));
        // A few columns at a time, which stay in cache from one block to the next.
        constexpr Index group = 64;
        for (Index j = 0; j < B.cols; j += group) {
            F_.for_each_block(
                steps_, [&](const Block& at) { F_.divide(at, B.col_range(j, std::min(group, B.cols - j))); });
        }
    }

    /// B = P' L'^-1 B.
    void solve_mirrored(const Matrix<T>& B) const
    {
        const Matrix<T> L = F_.is_hermitian ? L_.conjugated() : L_;
        blas::gemm(T(-1), rows(L, beyond_).transposed(), rows(B, beyond_), T(1), rows(B, own_));
        blas::trsm(F_.is_forward ? Uplo::Upper : Uplo::Lower, Diag::Unit, T(1), rows(L, own_).transposed(),
                   rows(B, own_));
        laswp(B, own_.first, {pivots_, own_.size(), 1},
              F_.is_forward ? Direction::Backward : Direction::Forward);
    }

private:
    template <class Element>
    static Matrix<Element> rows(const Matrix<Element>& X, Span some)
    {
        return X.row_range(some.first, some.size());
    }

    const Factors<T>& F_;
    Span steps_;
    Span own_{};
    Span beyond_{};
    Matrix<T> L_{};
    Pivot pivots_[widest_panel + 1]; // NOLINT(cppcoreguidelines-pro-type-member-init)
};

/// Returns false, with B as it was, if memory is refused.
template <class T>
__attribute__((noinline)) bool solve_by_panels(const Factors<T>& F, const Matrix<T>& B)
{
    const Index n = B.rows;
    const Index forced = settings().tile_size;
    const Index width = std::min(
        {n, widest_panel, forced != 0 ? forced : std::max<Index>(std::min(n / 8, B.cols) / 16 * 16, 32)});
    const Scratch<T> memory((n | 1) * (width + 1));
    const Scratch<Index> starts(ceil_div(n, width));
    if (!memory || !starts) {
        return false;
    }
    Index count = 0;
    for (Index step = 0;; ++count) {
        Panel<T> panel(F, step, width, memory.data());
        panel.copy();
        panel.solve(B);
        starts.data()[count] = std::exchange(step, panel.end());
        if (step == n) {
            panel.solve_mirrored(B);
            break;
        }
    }
    while (count > 0) {
        Panel<T> panel(F, starts.data()[--count], width, memory.data());
        panel.copy();
        panel.solve_mirrored(B);
    }
    return true;
}

} // namespace

template <class T>
void sytrs(Symmetry symmetry, Uplo uplo, const ConstMatrix<T>& factors, const Pivot* ipiv, const Matrix<T>& B)
{
    const Factors<T> F{factors, ipiv, uplo == Uplo::Lower, is_complex<T> && symmetry == Symmetry::Hermitian};
    const bool repays_copy =
        (B.cols >= 5 && B.rows * B.cols >= 64) || (factors.row_stride != 1 && B.rows > 100);
    if (!B.empty() && !(repays_copy && solve_by_panels(F, B))) {
        solve_by_columns(F, B);
    }
}

MORSE_FOR_ALL_SCALARS(sytrs);

} // namespace morse::lapack
