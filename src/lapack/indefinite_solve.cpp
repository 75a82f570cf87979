// LAPACK leaves each column of L as it was found, untouched by later interchanges. So a solve takes the
// pivots one by one, with vectors along the columns of B or across them. A large one copies a panel at a
// time, and makes a true triangle of it.
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "kernels/indefinite.hpp"
#include "lapack/indefinite.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

using Block = kernels::PivotBlock;
using kernels::Span;

template <class T>
using Factors = kernels::IndefiniteFactors<T>;

constexpr Index widest_panel = 192;

template <class T>
MORSE_INLINE void solve_by_columns(const Factors<T>& F, const Matrix<T>& B)
{
    const auto solve = kernels::table<T>().indefinite->solve_columns;
    const int threads =
        B.cols == 1 ? 1 : runtime::threads_for(blas::pass_time(F.A) * static_cast<double>(B.cols) / 2);
    if (threads == 1) {
        solve(F, B);
        return;
    }
    const Index pieces = std::min<Index>(threads, B.cols);
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(B.cols, 1, pieces, piece);
        solve(F, B.col_range(first, count));
    });
}

/// Returns false, with B as it was, if memory is refused.
template <class T>
__attribute__((noinline)) bool solve_by_slivers(const Factors<T>& F, const Matrix<T>& B)
{
    const kernels::Table<T>& kernel = kernels::table<T>();
    const Index n = B.rows;
    const Index width = kernel.product.right_width;
    const Index slivers = ceil_div(B.cols, width);
    const Index threads = std::min<Index>(
        slivers,
        slivers == 1 ? 1 : runtime::threads_for(static_cast<double>(n * n * slivers * parts<T>) / 4));
    const Scratch<T> memory(threads * n * width);
    if (!memory) {
        return false;
    }
    runtime::parallel_for(threads, static_cast<int>(threads), [&](Index piece) {
        const kernels::Slivers<T> packed(memory.data() + piece * n * width, width, n);
        const auto [first, count] = runtime::share(B.cols, width, threads, piece);
        for (Index j = first; j < first + count; j += width) {
            const Matrix<T> X = B.col_range(j, std::min(width, B.cols - j)).transposed();
            kernel.packing.pack(X, packed);
            kernel.indefinite->solve_sliver(F, packed.data);
            kernel.packing.unpack(packed, X);
        }
    });
    return true;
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

enum class Path : unsigned char { Columns, Slivers, Panels };

template <class T>
MORSE_INLINE Path path_for(const Matrix<const T>& factors, Index nrhs)
{
    const Index n = factors.rows;
    const bool by_columns = factors.row_stride == 1;
    if ((nrhs == 1 && by_columns) || n * nrhs <= 16) {
        return Path::Columns;
    }
    if (const Index forced = settings().tile_size; forced != 0 && n > forced) {
        return Path::Panels;
    }
    // A step down a column starts slowly and does more for each vector, but fills its vectors.
    constexpr Index start = 16;
    const Index length = n * parts<T>;
    const Index vectors = length / kernels::table<T>().product.right_width;
    if (by_columns && nrhs * (start + 7 * vectors / 4) <= start + length) {
        return Path::Columns;
    }
    const bool is_small = by_columns ? n < 400 || (n < 1500 && n * nrhs < 1 << 17) : n < 300;
    return is_small ? Path::Slivers : Path::Panels;
}

} // namespace

template <class T>
void sytrs(Symmetry symmetry, Uplo uplo, const ConstMatrix<T>& factors, const Pivot* ipiv, const Matrix<T>& B)
{
    const Factors<T> F{factors, ipiv, uplo == Uplo::Lower, is_complex<T> && symmetry == Symmetry::Hermitian};
    if (B.empty()) {
        return;
    }
    const Path path = path_for(factors, B.cols);
    if (!(path == Path::Slivers && solve_by_slivers(F, B)) &&
        !(path == Path::Panels && solve_by_panels(F, B))) {
        solve_by_columns(F, B);
    }
}

MORSE_FOR_ALL_SCALARS(sytrs);

} // namespace morse::lapack
