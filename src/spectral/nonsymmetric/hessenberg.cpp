#include "spectral/nonsymmetric/hessenberg.hpp"

#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "lapack/householder.hpp"
#include "runtime/crew.hpp"
#include "runtime/threads.hpp"
#include "spectral/nonsymmetric/rounding_noise.hpp"
#include "spectral/nonsymmetric/sizes.hpp"
#include "spectral/nonsymmetric/window.hpp"
#include "tile/orthogonal.hpp"

namespace morse::spectral::nonsymmetric {
namespace {

constexpr Index widest_panel = 48;

Index panel_width(Index order)
{
    return block_size(order < 1500 ? 32 : widest_panel, 2);
}

/// Never a power of two, which would crowd a row into few sets of the cache.
Index leading_dimension(Index order)
{
    return in_lines(order) | 16;
}

/// Reduces a few columns by Q = I - V F V^H, while the others stay as they are. Y is A V F.
template <class T>
class Panel {
public:
    static Index size_for(Index order, Index width)
    {
        return leading_dimension(order) * (4 * width + 1) + 2 * in_lines(width * width);
    }

    Panel(const Matrix<T>& A, Span columns, Index end, T* memory)
        : A_(A), first_(columns.first), width_(columns.size()), end_(end),
          lower_(A.block(first_ + 1, first_, end - first_ - 1, A.cols - first_))
    {
        const Index ld = leading_dimension(A.cols);
        YV_ = column_major(memory, lower_.rows, 2 * width_, ld);
        Y_ = YV_.col_range(0, width_);
        V_ = YV_.col_range(width_, width_);
        spare_ = column_major(memory + 2 * width_ * ld, A.cols, 2 * width_, ld);
        w_ = {memory + 4 * width_ * ld, width_, 1};
        F_ = column_major(w_.data + ld, width_, width_, width_);
        inner_ = column_major(F_.data + in_lines(width_ * width_), width_, width_, width_);
    }

    void factor(T* tau) const
    {
        constexpr double least_rows = 64;
        const double time = blas::pass_time(lower_.col_range(0, lower_.rows)) / 2;
        const auto threads = static_cast<int>(std::min<double>(
            {static_cast<double>(runtime::threads_for(time * static_cast<double>(width_))),
             static_cast<double>(lower_.rows) / least_rows, time / (700 * runtime::Crew::distance())}));
        runtime::Crew::run(threads, [&](const runtime::Crew& crew) {
            for (Index i = 0; i < width_; ++i) {
                tau[i] = find_reflection(i);
                crew.sum(crew.size(), [this, i, scalar = tau[i], pieces = crew.size()](int piece) {
                    extend(i, scalar, runtime::share(lower_.rows, 16, pieces, piece));
                    return 0;
                });
            }
        });
    }

    /// A = Q^H A Q, for what lies above and beside the panel.
    void update() const
    {
        const Matrix<T> above = A_.block(0, first_ + 1, first_ + 1, lower_.rows);
        const Matrix<T> product = spare_.block(0, 0, above.rows, width_);
        blas::gemm(T(1), above, V_, T(0), product);
        multiply_by_factor(product);
        blas::gemm(T(-1), product, V_.adjoint(), T(1), above);

        // Both sides in one pass: rest -= Y L^H + V R^H, where L is V's rows for these columns.
        const Matrix<T> rest = lower_.col_range(width_, lower_.cols - width_);
        const Matrix<T> LR = spare_.row_range(0, rest.cols);
        const Matrix<T> L = LR.col_range(0, width_);
        const Matrix<T> R = LR.col_range(width_, width_);
        const Index reflected = end_ - first_ - width_;
        blas::omatcopy(T(1), V_.row_range(width_ - 1, reflected), L.row_range(0, reflected));
        blas::omatcopy(T(0), L.row_range(reflected, L.rows - reflected),
                       L.row_range(reflected, L.rows - reflected));
        blas::gemm(T(1), rest.adjoint(), V_, T(0), R);
        blas::gemm(T(1), Y_.adjoint(), V_, T(0), inner_);
        blas::gemm(T(-1), L, inner_, T(1), R);
        multiply_by_factor(R);
        blas::gemm(T(-1), YV_, LR.adjoint(), T(1), rest);
    }

private:
    void multiply_by_factor(const Matrix<T>& B) const
    {
        blas::trmm(Uplo::Lower, Diag::NonUnit, T(1), F_.transposed(), B.transposed());
    }

    /// Column i has been multiplied by Q from the right. Leaves V^H v in w.
    T find_reflection(Index i) const
    {
        const Vector<T> a = lower_.col(i);
        const Vector<T> v = V_.col(i);
        const Vector<T> w = w_.segment(0, i);
        const Matrix<T> V = V_.col_range(0, i);
        const Matrix<T> F = F_.block(0, 0, i, i);
        blas::gemv(T(1), V.adjoint(), a, T(0), w);
        blas::trmv(Uplo::Lower, Diag::NonUnit, F.adjoint(), w);
        blas::gemv(T(-1), V, w, T(1), a);

        const T tau = lapack::larfg(a[i], a.segment(i + 1, a.size - i - 1));
        std::fill_n(v.data, i, T(0));
        v[i] = 1;
        std::copy_n(&a[i + 1], a.size - i - 1, &v[i + 1]);

        blas::gemv(T(1), V.adjoint(), v, T(0), w);
        for (Index k = 0; k < i; ++k) {
            F_(k, i) = -tau * w[k];
        }
        blas::trmv(Uplo::Upper, Diag::NonUnit, F, F_.col(i).segment(0, i));
        F_(i, i) = tau;
        return tau;
    }

    /// Some rows of Y's column i, and of the next column times Q.
    void extend(Index i, T tau, runtime::Range rows) const
    {
        const Matrix<T> A = lower_.row_range(rows.first, rows.count);
        const Matrix<T> Y = Y_.row_range(rows.first, rows.count);
        // Passes go in alternate directions, so each starts with what the last one left in the cache.
        constexpr Index chunk = 128;
        const Index length = lower_.rows - i;
        const Index chunks = ceil_div(length, chunk);
        for (Index c = 0; c < chunks; ++c) {
            const Index first = i + (i % 2 == 0 ? c : chunks - 1 - c) * chunk;
            const Index count = std::min(chunk, lower_.rows - first);
            blas::gemv(tau, A.col_range(first + 1, count), V_.col(i).segment(first, count), T(c == 0 ? 0 : 1),
                       Y.col(i));
        }
        blas::gemv(-tau, Y.col_range(0, i), w_.segment(0, i), T(1), Y.col(i));
        if (i + 1 < width_) {
            T row[widest_panel];
            for (Index k = 0; k <= i; ++k) {
                row[k] = conjugate(V_(i, k));
            }
            blas::gemv(T(-1), Y.col_range(0, i + 1), Vector<T>{row, i + 1, 1}, T(1), A.col(i + 1));
        }
    }

    Matrix<T> A_;
    Index first_;
    Index width_;
    Index end_;
    Matrix<T> lower_; ///< The rows that are reflected, from the panel's first column on.
    Matrix<T> YV_, Y_, V_, F_, inner_, spare_;
    Vector<T> w_;
};

} // namespace

template <class T>
Index gehrd_size(Index order)
{
    return is_unblocked<T>(order) ? Window<T>::size_for(order, false)
                                  : Panel<T>::size_for(order, panel_width(order));
}

template <class T>
void gehrd(const Matrix<T>& A, Span active, T* tau, T* memory)
{
    const Index n = A.cols;
    std::fill_n(tau, std::max<Index>(n - 1, 0), T(0));
    if (active.size() <= 1) {
        return;
    }
    if (is_unblocked<T>(n)) {
        const auto part = [&](const Matrix<T>& B) {
            return B.block(0, active.first, active.end, n - active.first);
        };
        const Window<T> window(n, false, memory);
        blas::omatcopy(T(1), part(A), part(window.H));
        window.reduce(active, A, tau);
        blas::omatcopy(T(1), part(window.H), part(A));
        return;
    }
    const Index width = panel_width(n);
    Real<T> size = 0;
    for (Index k = active.first; k + 1 < active.end; k += width) {
        const Index end = std::min(k + width, active.end - 1);
        const Panel<T> panel(A, {k, end}, active.end, memory);
        panel.factor(tau + k);
        if (std::all_of(tau + k, tau + end, [](T scalar) { return scalar == T(0); })) {
            continue;
        }
        panel.update();
        size = std::max(size, abs1(A(k + 1, k)));
        const Matrix<T> rest = A.block(end + 1, end, active.end - end - 1, active.end - end);
        if (is_rounding_noise<T>(rest, rest, size)) {
            blas::set_band(T(0), T(0), whole(rest));
            return;
        }
    }
}

template <class T>
void orghr(const ConstMatrix<T>& A, Span active, const T* tau, const Matrix<T>& Q)
{
    // Q is the identity but for a block, whose reflections are those of a QR factorization one column on.
    const Span inner{active.first + 1, active.end};
    for (Index j = Q.cols - 1; j >= 0; --j) {
        if (j >= inner.first && j < inner.end) {
            std::fill_n(&Q(0, j), j + 1, T(0));
            std::copy_n(&A(j + 1, j - 1), inner.end - j - 1, &Q(j + 1, j));
            std::fill_n(&Q(inner.end, j), Q.rows - inner.end, T(0));
        } else {
            std::fill_n(&Q(0, j), Q.rows, T(0));
            Q(j, j) = 1;
        }
    }
    if (!inner.empty()) {
        const Matrix<T> block = Q.block(inner.first, inner.first, inner.size(), inner.size());
        tile::orgqr<T>({block, tau + active.first}, block);
    }
}

MORSE_FOR_ALL_SCALARS(gehrd_size);
MORSE_FOR_ALL_SCALARS(gehrd);
MORSE_FOR_ALL_SCALARS(orghr);

} // namespace morse::spectral::nonsymmetric
