#include "spectral/nonsymmetric/window.hpp"

#include <cstring>

#include "blas/matrix_copy.hpp"
#include "kernels/family.hpp"
#include "lapack/householder.hpp"
#include "spectral/nonsymmetric/convergence.hpp"
#include "spectral/nonsymmetric/rounding_noise.hpp"
#include "spectral/nonsymmetric/sizes.hpp"

namespace morse::spectral::nonsymmetric {
namespace {

constexpr Index work_columns = 5;

template <class T>
Index padded(Index rows)
{
    const Index lanes = kernels::family<kernels::NonsymmetricKernels<T>>().lanes;
    return (rows + lanes - 1) & -lanes;
}

/// An odd number of cache lines, so that a row spreads over the cache's sets.
template <class T>
Index leading_dimension(Index order, bool has_vectors)
{
    constexpr Index line = 64 / sizeof(T);
    return (ceil_div(has_vectors ? 2 * padded<T>(order) + padded<T>(1) : padded<T>(order), line) | 1) * line;
}

template <class T>
void clear(T* first, Index count)
{
    std::memset(static_cast<void*>(first), 0, static_cast<std::size_t>(count) * sizeof(T));
}

/// The eigenvalues of the last two rows. If they are real, or have not worked, the nearer one twice.
template <class T>
Shifts<T> shifts_for(const Matrix<T>& H, Span block, Index stalls)
{
    if (stalls % 10 == 9) {
        return exceptional_shifts(H, stalls % 20 == 9 ? block.first + 2 : block.end - 1, stalls);
    }
    const Shifts<T> corner = block_at(H, block.end - 2);
    if (!is_complex<T> || stalls >= 8) {
        if (const auto parts = split(corner)) {
            const T nearer = corner.d - parts->move;
            return {nearer, T(0), T(0), nearer};
        }
    }
    return corner;
}

/// The last row at which a bulge can start, because it would hardly spread to the column before.
template <class T>
Index late_start(const Matrix<T>& H, Span block, const Shifts<T>& shifts)
{
    for (Index k = block.end - 3; k > block.first; --k) {
        T x[3];
        shifts.first_column(&H(k, k), &H(k, k + 1), x);
        const Real<T> spread = abs1(x[1]) + abs1(x[2]);
        const Real<T> size = std::max(abs1(x[0]) + spread, std::numeric_limits<Real<T>>::min());
        const Real<T> nearby = abs1(H(k - 1, k - 1)) + abs1(H(k, k)) + abs1(H(k + 1, k + 1));
        if (abs1(H(k, k - 1)) * (spread / size) <= ulp<T> * nearby * (abs1(x[0]) / size)) {
            return k;
        }
    }
    return block.first;
}

/// Whether the block in rows [first, end), which is the last one left, is no longer tied.
template <class T>
bool is_loose(const Matrix<T>& H, const Matrix<T>& V, Span rows, T spike)
{
    const Index last = rows.end - 1;
    Real<T> size = abs1(H(last, last));
    if (rows.size() == 2) {
        size = abs1(H(last, last) + H(last - 1, last - 1)) / 2 + imaginary_part(H, rows.first);
    }
    const Real<T> tie = abs1(spike) * std::max(abs1(V(0, rows.first)), abs1(V(0, last)));
    return tie <= std::max(negligible_size<T>(H.cols), ulp<T> * (size == 0 ? abs1(spike) : size));
}

} // namespace

template <class T>
Index Window<T>::size_for(Index order, bool has_vectors)
{
    return in_lines(leading_dimension<T>(order, has_vectors) * (1 + order + work_columns));
}

// A column holds V, H and a gap of at least one pack. Column -1 is for the spike.
template <class T>
Window<T>::Window(Index order, bool has_vectors, T* memory)
    : kernels_(kernels::family<kernels::NonsymmetricKernels<T>>()), top_(has_vectors ? -padded<T>(order) : 0)
{
    const Index ld = leading_dimension<T>(order, has_vectors);
    clear(memory, ld * (1 + order));
    H = column_major(memory + ld - top_, order, order, ld);
    V = H.block(top_, 0, has_vectors ? order : 0, order);
    work_ = memory + ld * (1 + order);
    for (Index i = 0; i < V.rows; ++i) {
        V(i, i) = 1;
    }
}

template <class T>
void Window<T>::reduce(Span columns, const Matrix<T>& source, T* tau) const
{
    const Index ld = H.col_stride;
    const Index end = columns.end;
    clear(work_, 4 * ld);
    T* u = work_;
    T* v = work_ + ld;
    T* y = work_ + 2 * ld - top_;
    T* z = work_ + 3 * ld - top_;
    const Span rows{top_, padded<T>(end)};
    kernels::SimilarityPass<T> pass{H, rows, rows.end, T(0), u, y, v, z};
    Real<T> size = 0;
    for (Index k = columns.first; k + 1 < end; ++k) {
        const auto rest = [&](const Matrix<T>& A, Index count) {
            return A.block(k + 1, k, end - k - 1, count);
        };
        if (pass.tau != T(0) && is_rounding_noise<T>(rest(H, 1), rest(source, 1), size)) [[unlikely]] {
            kernels_.transform(pass, {k + 1, H.cols});
            pass.tau = 0;
            if (is_rounding_noise<T>(rest(H, end - k), rest(source, end - k), size)) {
                blas::set_band(T(0), T(0), whole(rest(H, end - k)));
                return;
            }
        }
        const T scalar = lapack::larfg(H(k + 1, k), H.col(k).segment(k + 2, end - k - 2));
        size = std::max(size, abs1(H(k + 1, k)));
        if (tau != nullptr) {
            tau[k] = scalar;
        }
        v[std::max<Index>(k - 1, 0)] = 0;
        v[std::max<Index>(k, 0)] = 0;
        v[k + 1] = 1;
        std::copy_n(&H(k + 2, k), end - k - 2, v + k + 2);
        clear(z + rows.first, rows.size());
        // The last reflection reaches the other columns only now, in the pass that multiplies them by this
        // one.
        if (pass.tau != T(0) || scalar != T(0)) {
            kernels_.transform(pass, {k + 1, H.cols});
        }
        std::swap(u, v);
        std::swap(y, z);
        pass = {H, rows, (k + 1) & -kernels_.lanes, scalar, u, y, v, z};
        if (scalar != T(0)) {
            kernels_.transform(pass, {k + 1, k + 2});
        }
    }
    kernels_.transform(pass, {end, H.cols});
}

template <class T>
void Window<T>::sweep(Span block, Index stalls, Index top) const
{
    const Shifts<T> shifts = shifts_for(H, block, stalls);
    const Index first = stalls >= 4 ? late_start(H, block, shifts) : block.first;
    auto* const reflections = reinterpret_cast<kernels::SmallReflection<T>*>(work_);
    kernels_.chase({{first, block.end}, first, 1, block.size(), &shifts, reflections, 0}, H,
                   {top & -kernels_.lanes, block.end});
    if (first > block.first) {
        H(first, first - 1) *= T(1) - conjugate(reflections->t0);
    }
}

// A column that has converged is only multiplied from the left, which vectorises badly. So it is retired: its
// adjoint joins the rows of V, from above. Those places are the zeros at the foot of H's previous column.
template <class T>
Index Window<T>::iterate() const
{
    const Index order = H.cols;
    const bool has_vectors = V.rows > 0;
    Index end = order;
    for (Index stalls = 0; end > 0 && stalls < 30 * std::max<Index>(order, 10);) {
        const Span block = last_block(H, {0, end}, stalls);
        const Index top = has_vectors ? retired_row(end) : block.first;
        if (block.size() > 2) {
            sweep(block, stalls++, top);
            continue;
        }
        if (block.size() == 2) {
            standardize(H, block.first, top, end);
        }
        for (Index j = block.first; has_vectors && j < end; ++j) {
            for (Index i = 0; i < j; ++i) {
                H(retired_row(j), i) = conjugate(H(i, j));
            }
        }
        end = block.first;
        stalls = 0;
    }
    for (Index j = end; has_vectors && j < order; ++j) {
        for (Index i = 0; i < j; ++i) {
            H(i, j) = conjugate(std::exchange(H(retired_row(j), i), T(0)));
        }
    }
    return end;
}

// Each block in turn moves down past those that proved to be tied. The first to converge are the likeliest to
// be loose, so the search ends after a few failures in a row.
template <class T>
Index Window<T>::deflate(T spike) const
{
    const Index most_failures = 4 + H.cols / 32;
    Index tied = H.cols;
    Index failures = 0;
    for (Index untested = tied; untested > 0 && failures < most_failures;) {
        const Index order = order_before(H, untested);
        untested -= order;
        Index k = untested;
        while (k + order < tied) {
            const Index next = k + order + 2 <= tied ? order_before(H, k + order + 2) : 1;
            if (!exchange(H, k, order, next, top_)) {
                return tied;
            }
            k += next;
        }
        if (order == 2) {
            standardize(H, k, top_, H.cols);
        }
        const bool is_free = is_loose(H, V, {k, tied}, spike);
        tied = is_free ? k : tied;
        failures = is_free ? 0 : failures + order;
    }
    return tied;
}

template <class T>
T Window<T>::restore(T spike, Index tied) const
{
    for (Index i = 0; i < tied; ++i) {
        H(i, -1) = spike * conjugate(V(0, i));
    }
    if (tied > 1) {
        reduce({-1, tied}, H, nullptr);
    }
    return H(0, -1);
}

template <class T>
Matrix<T> Window<T>::pack_vectors() const
{
    const Matrix<T> packed = column_major(&V(0, -1), V.rows, V.cols, V.cols);
    for (Index j = 0; j < V.cols; ++j) {
        std::copy_n(&V(0, j), V.rows, &packed(0, j));
    }
    return packed;
}

template class Window<float>;
template class Window<double>;
template class Window<ComplexFloat>;
template class Window<ComplexDouble>;

} // namespace morse::spectral::nonsymmetric
