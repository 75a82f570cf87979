#include "spectral/reflections.hpp"

#include <atomic>

#include "blas/level1.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "kernels/family.hpp"
#include "kernels/table.hpp"
#include "runtime/threads.hpp"
#include "tile/orthogonal.hpp"

namespace morse::spectral {
namespace {

using kernels::ReflectionGroup;
using lapack::Form;
using lapack::Orthogonal;

constexpr Index short_count = kernels::ReflectionKernels<float>::short_count;
constexpr Index longest_count = 8;

template <class T>
const kernels::ReflectionKernels<T>& reflection_kernels()
{
    return kernels::family<kernels::ReflectionKernels<T>>();
}

/// A few columns of C, packed so that a row is a few vectors; or with no memory, where they lie.
template <class T>
class Strip {
public:
    Strip(const Matrix<T>& C, Index first_column, T* memory)
        : kernel_(reflection_kernels<T>()), C_(C), first_column_(first_column),
          packs_(ceil_div(C.cols, kernel_.lanes)), sliver_(memory, packs_ * kernel_.lanes, C.rows)
    {
        if (memory != nullptr) {
            kernels::table<T>().packing.pack(C.transposed(), sliver_);
        }
    }

    ~Strip()
    {
        if (sliver_.data != nullptr) {
            kernels::table<T>().packing.unpack(sliver_, C_.transposed());
        }
    }
    Strip(const Strip&) = delete;
    Strip& operator=(const Strip&) = delete;

    /// Whether an identity has any of its ones in both the strip and these rows.
    bool meets(Index first_row, Index rows) const
    {
        return first_row < first_column_ + C_.cols && first_column_ < first_row + rows;
    }

    void apply(const ReflectionGroup<T>& group, Index first_row, const T* ahead) const
    {
        if (sliver_.data != nullptr) {
            kernel_.apply(group, sliver_.from(0, first_row).data, packs_, ahead);
            return;
        }
        for (Index j = group.count - 1; j >= 0; --j) {
            const Vector<const T> v{group.vector(j), group.length, 1};
            for (Index column = 0; column < C_.cols; ++column) {
                const Vector<T> x = C_.col(column).segment(first_row, v.size);
                T along;
                blas::dotc<T>(v, x, along);
                blas::axpy<T>(-group.coefficient(j, j) * along, v, x);
            }
        }
    }

private:
    const kernels::ReflectionKernels<T>& kernel_;
    Matrix<T> C_;
    Index first_column_;
    Index packs_;
    kernels::Slivers<T> sliver_;
};

/// Calls work(strip) for all of C, on the threads that so many multiply-adds for each column repay.
template <class T, class Work>
void for_each_strip(const Matrix<T>& C, Index multiply_adds, const Work& work)
{
    const auto& kernel = reflection_kernels<T>();
    const Index packs = ceil_div(C.cols, kernel.lanes);
    const double time = blas::product_time<T>(static_cast<double>(multiply_adds * packs * kernel.lanes));
    const auto threads = static_cast<int>(std::min<Index>(packs, runtime::threads_for(time / 2)));
    const Index strips = std::min(packs, round_up(ceil_div(packs, kernel.most_packs), threads));
    const Index size = round_up(C.rows * kernel.most_packs * kernel.lanes, 16);
    const Scratch<T> memory(threads * size);
    std::atomic<Index> next = threads;
    runtime::parallel_for(threads, threads, [&](Index thread) {
        for (Index strip = thread; strip < strips; strip = threads == 1 ? strip + 1 : next++) {
            const auto [first, count] = runtime::share(C.cols, kernel.lanes, strips, strip);
            work(
                Strip<T>(C.col_range(first, count), first, memory ? memory.data() + thread * size : nullptr));
        }
    });
}

/// Strips of more rows would leave the level 2 cache.
template <class T>
bool suits_strips(Index rows)
{
    const auto& kernel = reflection_kernels<T>();
    const Index row_bytes = (kernel.most_packs * kernel.lanes + 2 * kernel.long_count) * Index{sizeof(T)};
    return settings().tile_size != 0 ? rows <= 2 * settings().tile_size
                                     : rows * row_bytes <= settings().l2_cache;
}

template <class T>
Index group_size(Index m, Index k)
{
    if (!suits_strips<T>(m)) {
        return round_up(ceil_div(k, 8), k > 1000 ? 96 : 2 * longest_count);
    }
    return m <= 100 ? short_count : reflection_kernels<T>().long_count;
}

/// The memory of the first groups of a factorization with m rows.
Index size_of_groups(Index m, Index count, Index groups)
{
    const Index coefficients = count <= longest_count ? count : 1;
    return count * (groups * (coefficients + m) - count * groups * (groups - 1) / 2);
}

template <class T>
void reverse_rows(const Matrix<T>& C)
{
    runtime::parallel_for(ceil_div(C.cols, 16), runtime::threads_for(8 * blas::pass_time(C)),
                          [&](Index piece) {
                              for (Index j = 16 * piece; j < std::min(C.cols, 16 * piece + 16); ++j) {
                                  for (Index i = 0; i < C.rows / 2; ++i) {
                                      std::swap(C(i, j), C(C.rows - 1 - i, j));
                                  }
                              }
                          });
}

/// Copies a column of V to a vector of either direction.
template <class T>
void copy_column(const Matrix<const T>& V, const Vector<T>& x)
{
    if (V.row_stride == x.stride && !V.conj && V.rows > 0) {
        const Index first = x.stride == 1 ? 0 : V.rows - 1;
        std::copy_n(&V(first, 0), V.rows, &x[first]);
        return;
    }
    for (Index i = 0; i < V.rows; ++i) {
        x[i] = V.value(i, 0);
    }
}

} // namespace

template <class T>
Index Reflections<T>::size_for(Index m, Index k)
{
    const Index count = group_size<T>(m, std::max<Index>(k, 1));
    return round_up(size_of_groups(m, count, ceil_div(k, count)), 16);
}

template <class T>
Reflections<T>::Reflections(const Orthogonal<T>& Q, Form form, T* memory)
    : m_(Q.V.rows), k_(Q.V.cols), count_(group_size<T>(m_, std::max<Index>(k_, 1))),
      groups_(ceil_div(k_, count_)), form_(form), is_reversed_(Q.V.row_stride < 0), memory_(memory)
{
    runtime::parallel_for(groups_, runtime::threads_for(4 * blas::pass_time(Q.V)), [&](Index step) {
        count_ <= longest_count ? copy_group(Q, step) : copy_panel(Q, step);
    });
}

template <class T>
Index Reflections<T>::first_reflection(Index step) const
{
    return (form_ == Form::Adjoint ? step : groups_ - 1 - step) * count_;
}

template <class T>
ReflectionGroup<T> Reflections<T>::group(Index step) const
{
    const Index before = form_ == Form::Adjoint ? size_of_groups(m_, count_, step)
                                                : size_of_groups(m_, count_, groups_) -
                                                      size_of_groups(m_, count_, groups_ - step);
    const Index length = m_ - first_reflection(step);
    return {memory_ + before, count_, length, length};
}

template <class T>
void Reflections<T>::copy_group(const Orthogonal<T>& Q, Index step) const
{
    const ReflectionGroup<T> copy = group(step);
    const Index first = first_reflection(step);
    for (Index j = 0; j < count_; ++j) {
        const Index place = form_ == Form::Adjoint ? count_ - 1 - j : j;
        const Vector<T> stored{copy.vector(place), copy.length, 1};
        const Vector<T> v = is_reversed_ ? stored.reversed() : stored;
        if (first + j >= k_) {
            std::fill_n(stored.data, stored.size, T(0));
            copy.coefficient(place, place) = 0;
            continue;
        }
        for (Index i = 0; i <= j; ++i) {
            v[i] = i == j ? 1 : 0;
        }
        const Index rest = v.size - j - 1;
        copy_column(Q.V.block(first + j + 1, first + j, rest, 1), v.segment(j + 1, rest));
        copy.coefficient(place, place) = conjugate_if(form_ == Form::Adjoint, Q.tau_at(first + j));
    }
    reflection_kernels<T>().find_products(copy);
}

/// A panel is its tau, and then its vectors as ormqr reads them.
template <class T>
void Reflections<T>::copy_panel(const Orthogonal<T>& Q, Index step) const
{
    const Index first = first_reflection(step);
    const Orthogonal<T> H = Q.part(first, std::min(count_, k_ - first));
    T* const tau = group(step).data;
    const Matrix<T> V = column_major(tau + count_, H.V.rows, H.V.cols, H.V.rows);
    for (Index j = 0; j < V.cols; ++j) {
        tau[j] = H.tau_at(j);
        std::fill_n(&V(0, j), j + 1, T(0));
        copy_column(H.V.block(j + 1, j, V.rows - j - 1, 1), V.col(j).segment(j + 1, V.rows - j - 1));
    }
}

template <class T>
Index Reflections<T>::apply_panels(const Matrix<T>& C) const
{
    if (is_reversed_) {
        reverse_rows(C);
    }
    Index info = 0;
    for (Index step = 0; info == 0 && step < groups_; ++step) {
        const Index first = first_reflection(step);
        const T* const tau = group(step).data;
        const Matrix<const T> V =
            column_major(tau + count_, m_ - first, std::min(count_, k_ - first), m_ - first);
        info = tile::ormqr<T>({V, tau}, form_, C.row_range(first, V.rows));
    }
    if (is_reversed_) {
        reverse_rows(C);
    }
    return info;
}

template <class T>
Index Reflections<T>::apply(const Matrix<T>& C, bool is_identity) const
{
    if (C.empty() || k_ == 0) {
        return 0;
    }
    const Matrix<T> stored = is_reversed_ ? C.rows_reversed() : C;
    if (count_ > longest_count) {
        return apply_panels(stored);
    }
    for_each_strip(stored, k_ * (2 * m_ - k_), [&](const Strip<T>& strip) {
        for (Index step = 0; step < groups_; ++step) {
            const ReflectionGroup<T> some = group(step);
            const Index first_row = is_reversed_ ? 0 : m_ - some.length;
            if (!is_identity || strip.meets(first_row, some.length)) {
                strip.apply(some, first_row, some.vector(count_));
            }
        }
    });
    return 0;
}

template <class T>
Index apply_reflections(const Orthogonal<T>& Q, Form form, const Matrix<T>& C)
{
    if (suits_strips<T>(C.rows) && C.cols > 2) {
        if (const Scratch<T> memory(Reflections<T>::size_for(Q.V.rows, Q.V.cols)); memory) {
            return Reflections<T>(Q, form, memory.data()).apply(C);
        }
    }
    return tile::ormqr(Q, form, C);
}

namespace {

/// The groups of the steps before this one. Each step has about b fewer sweeps than the last.
Index groups_before(Index n, Index b, Index step)
{
    return step * ceil_div(n - 1, short_count) - b / short_count * (step * (step - 1) / 2);
}

} // namespace

template <class T>
Index ChasedReflections<T>::size_for(Index n, Index b)
{
    return round_up(groups_before(n, b, ceil_div(n - 1, b)) *
                        ReflectionGroup<T>::size_for(short_count, b + short_count - 1),
                    16);
}

template <class T>
ChasedReflections<T>::ChasedReflections(Index n, Index b, T* memory) : n_(n), b_(b), memory_(memory)
{
    const Matrix<T> all = column_major(memory, 16, size_for(n, b) / 16, 16);
    const int threads = runtime::threads_for(4 * blas::pass_time(all));
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(16 * all.cols, 16, threads, piece);
        std::fill_n(memory + first, count, T(0));
    });
}

template <class T>
ReflectionGroup<T> ChasedReflections<T>::group(Index sweep, Index step) const
{
    const Index stride = b_ + short_count - 1;
    const Index number = groups_before(n_, b_, step + 1) - 1 - sweep / short_count;
    return {memory_ + number * ReflectionGroup<T>::size_for(short_count, stride), short_count,
            std::min(stride, n_ - 1 - sweep - step * b_), stride};
}

template <class T>
void ChasedReflections<T>::store(Index sweep, Index step, const T* v, Index length, T tau) const
{
    const Index j = sweep % short_count;
    const ReflectionGroup<T> some = group(sweep - j, step);
    some.coefficient(j, j) = tau;
    some.vector(j)[j] = 1;
    std::copy_n(v + 1, length - 1, some.vector(j) + j + 1);
}

/// A step commutes with the later steps of later sweeps. So each takes a batch of sweeps, whose rows stay in
/// the first cache.
template <class T>
void ChasedReflections<T>::apply(const Matrix<T>& C) const
{
    constexpr Index batch = 16 * short_count;
    if (C.empty() || n_ < 2) {
        return;
    }
    const auto for_each_group = [&](Index start, const auto& visit) {
        for (Index step = 0; start + step * b_ < n_ - 1; ++step) {
            const Index end = std::min(start + batch, round_up(n_ - 1 - step * b_, short_count));
            for (Index sweep = end - short_count; sweep >= start; sweep -= short_count) {
                visit(group(sweep, step), sweep + 1 + step * b_, group(sweep, step + 1).data);
            }
        }
    };
    const Index batches = ceil_div(n_ - 1, batch);
    runtime::parallel_for(batches, runtime::threads_for(static_cast<double>(n_ * n_) / 4), [&](Index number) {
        for_each_group(number * batch,
                       [](const ReflectionGroup<T>& some, Index /*first_row*/, const T* /*ahead*/) {
                           reflection_kernels<T>().find_products(some);
                       });
    });
    for_each_strip(C, n_ * n_, [&](const Strip<T>& strip) {
        for (Index number = batches - 1; number >= 0; --number) {
            for_each_group(number * batch, [&](const ReflectionGroup<T>& some, Index first_row,
                                               const T* ahead) { strip.apply(some, first_row, ahead); });
        }
    });
}

template class Reflections<float>;
template class Reflections<double>;
template class Reflections<ComplexFloat>;
template class Reflections<ComplexDouble>;
template class ChasedReflections<float>;
template class ChasedReflections<double>;
template class ChasedReflections<ComplexFloat>;
template class ChasedReflections<ComplexDouble>;
MORSE_FOR_ALL_SCALARS(apply_reflections);

} // namespace morse::spectral
