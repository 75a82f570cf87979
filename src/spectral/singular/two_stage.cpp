// The reduction through a band, whose first stage is all matrix products.
#include "spectral/singular/reduction.hpp"

#include <utility>

#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "lapack/householder.hpp"
#include "spectral/chase.hpp"

namespace morse::spectral {
namespace {

using lapack::Block;

constexpr Index widest_band = 64;

/// A band's columns have room for a bulge on either side.
template <class T>
Index band_stride(Index width)
{
    return round_up(3 * width, 64 / sizeof(T));
}

/// One panel of columns and one of rows. The rest of the matrix is read twice, and then updated once.
template <class T>
void reduce_panels(const Matrix<T>& A, Index width, T* tau_q, T* tau_p, T* memory)
{
    const Index k = std::min(width, A.cols);
    const Block<T> left(A.rows, k, memory);
    left.factor(A.col_range(0, k), tau_q);
    left.store(left.R, A.col_range(0, k));
    if (k == A.cols) {
        return;
    }
    const Matrix<T> C = A.col_range(k, A.cols - k);
    const Index top = std::min(k, C.cols);
    const Matrix<T> rest = C.row_range(top, C.rows - top);
    const Index tall = round_up(A.rows, 16);
    const Index wide = round_up(C.cols, 16);
    // The update is L R^T, where L = (V X) and R = (Y Z).
    const Matrix<T> L = column_major(memory + Block<T>::size_for(A.rows, k), rest.rows, k + top, tall);
    const Matrix<T> R = column_major(L.data + 2 * k * tall, C.cols, k + top, wide);
    T* const product = R.data + 2 * k * wide;
    const Matrix<T> V = L.col_range(0, k);
    const Matrix<T> Y = R.col_range(0, k);
    const Matrix<T> Z = R.col_range(k, top);

    const Matrix<T> CV = column_major(product, C.cols, k, wide);
    blas::gemm(T(1), C.transposed(), left.V.conjugated(), T(0), CV);
    blas::gemm(T(1), CV, left.F.conjugated(), T(0), Y);
    blas::gemm(T(-1), left.V.row_range(0, top), Y.transposed(), T(1), C.row_range(0, top));
    blas::omatcopy(T(1), left.V.row_range(top, rest.rows), V);

    const Block<T> right(C.cols, top, memory);
    right.factor(C.row_range(0, top).transposed(), tau_p);
    right.store(right.R, C.row_range(0, top).transposed());
    blas::omatcopy(T(1), right.V, Z);

    const Matrix<T> CZ = column_major(product, rest.rows, top, tall);
    const Matrix<T> YZ = column_major(product + k * tall, k, top, k);
    blas::gemm(T(1), rest, Z.conjugated(), T(0), CZ);
    blas::gemm(T(1), Y.transposed(), Z.conjugated(), T(0), YZ);
    blas::gemm(T(-1), V, YZ, T(1), CZ);
    blas::gemm(T(1), CZ, right.F.conjugated(), T(0), L.col_range(k, top));
    blas::gemm(T(-1), L, R.transposed(), T(1), rest);
}

/// Step t of a sweep works on the columns from number `first`, in a block on the diagonal and the one above.
template <class T>
class Chase {
public:
    /// `memory` is for the band, and then for the left reflections that wait for their next step.
    Chase(const Reduced<T>& result, const ChaseOutput<T>& left, const ChaseOutput<T>& right, T* memory)
        : n_(result.X.cols), b_(result.width), B_(column_major(memory + 2 * b_, n_, n_, band_stride<T>(b_))),
          waiting_(memory + (B_.col_stride + 1) * n_), left_(left), right_(right)
    {
        std::fill(memory, waiting_, T(0));
        for (Index j = 0; j < n_; ++j) {
            for (Index i = std::max<Index>(j - b_, 0); i <= j; ++i) {
                B_(i, j) = result.X(i, j);
            }
        }
    }

    const Matrix<T>& band() const { return B_; }

    void operator()(Index sweep, Index step) const
    {
        const Index first = sweep + 1 + step * b_;
        const Index count = std::min(b_, n_ - first);
        const Index row = step == 0 ? sweep : first - b_;
        T* const waiting = waiting_ + sweep % 2 * n_;
        if (step > 0) {
            const T tau = std::exchange(waiting[row], T(1));
            lapack::larf_left<T>(conjugate(tau), {waiting + row, b_, 1}, B_.block(row, first, b_, count),
                                 nullptr);
        }

        StackBuffer<T, 3 * widest_band> buffer;
        T* const v = buffer.data();
        const T right_tau = clear(B_.row(row).segment(first, count), v, sweep, step, right_);
        std::transform(v, v + count, v, conjugate<T>);
        lapack::larf_right<T>(conjugate(right_tau), {v, count, 1},
                              B_.block(row + 1, first, first + count - row - 1, count), v + widest_band);

        T* const u = waiting + first;
        const T left_tau = clear(B_.col(first).segment(first, count), u, sweep, step, left_);
        lapack::larf_left<T>(conjugate(left_tau), {u, count, 1}, B_.block(first, first + 1, count, count - 1),
                             nullptr);
        u[0] = left_tau;
    }

private:
    /// Reflects a line onto its first element. Returns tau, and leaves the vector in v.
    T clear(const Vector<T>& line, T* v, Index sweep, Index step, const ChaseOutput<T>& output) const
    {
        v[0] = 1;
        for (Index i = 1; i < line.size; ++i) {
            v[i] = std::exchange(line[i], T(0));
        }
        const T tau = lapack::larfg(line[0], Vector<T>{v + 1, line.size - 1, 1});
        if (output.store != nullptr) {
            output.store->store(sweep, step, v, line.size, tau);
        }
        if (output.C.cols > 0) {
            lapack::larf_left<T>(conjugate(tau), {v, line.size, 1},
                                 output.C.row_range(sweep + 1 + step * b_, line.size), nullptr);
        }
        return tau;
    }

    Index n_;
    Index b_;
    Matrix<T> B_;
    T* waiting_; ///< For even and for odd sweeps. Each reflection has its tau in place of its leading 1.
    ChaseOutput<T> left_;
    ChaseOutput<T> right_;
};

} // namespace

template <class T>
Index best_width(Index m, Index n, bool has_vectors)
{
    if (const Index forced = settings().tile_size; forced != 0) {
        return n > 3 * forced ? std::clamp<Index>(forced, 2, widest_band) : 1;
    }
    // One stage slows down outside the level 2 cache. But with vectors, a second stage doubles the
    // back-transformation, which only pays outside the last level.
    const Index cache = std::max<Index>(settings().l2_cache, 1 << 20);
    if (has_vectors) {
        return m * n * Index{sizeof(Real<T>)} > 40 * cache ? widest_band : 1;
    }
    if (m * n <= cache / 3) {
        return 1;
    }
    return n < 1200 ? 24 : (n < 2400 || is_complex<T> ? 32 : 48);
}

template <class T>
Index two_stage_size(Index m, Index n, Index width)
{
    const Index panels = Block<T>::size_for(m, width) + width * (5 * round_up(m, 16) + width);
    return std::max(panels, (band_stride<T>(width) + 3) * n);
}

template <class T>
void reduce_to_band(const Reduced<T>& result, T* memory)
{
    const Matrix<T>& X = result.X;
    for (Index j = 0; j < X.cols; j += result.width) {
        reduce_panels(X.block(j, j, X.rows - j, X.cols - j), result.width, result.tau_q + j, result.tau_p + j,
                      memory);
    }
}

template <class T>
void reduce_band(const Reduced<T>& result, const ChaseOutput<T>& left, const ChaseOutput<T>& right, T* memory)
{
    const Index n = result.X.cols;
    const Index b = result.width;
    const Chase<T> chase(result, left, right, memory);
    chase_bulges(n, b, 3 * blas::product_time<T>(static_cast<double>(8 * b * b)), chase);
    const Matrix<T>& B = chase.band();
    for (Index k = 0; k < n; ++k) {
        result.d[k] = std::real(B(k, k));
        result.e[k] = k + 1 < n ? std::real(B(k, k + 1)) : 0;
    }
}

MORSE_FOR_ALL_SCALARS(best_width);
MORSE_FOR_ALL_SCALARS(two_stage_size);
MORSE_FOR_ALL_SCALARS(reduce_to_band);
MORSE_FOR_ALL_SCALARS(reduce_band);

} // namespace morse::spectral
