#include "spectral/rotation_queue.hpp"

#include "blas/matrix_copy.hpp"
#include "kernels/family.hpp"
#include "runtime/threads.hpp"

namespace morse::spectral {
namespace {

/// So many whole sweeps repay the copy of a strip.
constexpr Index sweeps_in_batch = 96;
constexpr Index rotations_per_sweep = 4;
/// So few numbers in a column are rotated while the iteration waits for its next root.
constexpr Index most_unqueued = 6;

} // namespace

template <class T>
RotationQueue<T>::RotationQueue(const Matrix<T>& A) : A_(A)
{
    if (A.rows * parts<T> <= most_unqueued) {
        return;
    }
    const Index capacity = round_up(A.cols * std::min(2 * A.cols, sweeps_in_batch) + 32, 16);
    if (!memory_.emplace(capacity * sizeof(Rotation) +
                         capacity / rotations_per_sweep * sizeof(kernels::Sweep))) {
        return;
    }
    rotations_ = reinterpret_cast<Rotation*>(memory_->data());
    rotations_end_ = rotations_ + capacity;
    sweeps_ = reinterpret_cast<kernels::Sweep*>(rotations_end_);
    sweeps_end_ = sweeps_ + capacity / rotations_per_sweep;
    sweep_start_ = next_ = rotations_;
    sweep_ = sweeps_;
    *sweep_ = {0, 1, 0};
}

template <class T>
void RotationQueue<T>::apply_one_by_one(const Matrix<T>& rows) const
{
    const Rotation* rotation = rotations_;
    for (const kernels::Sweep* sweep = sweeps_; sweep <= sweep_; ++sweep) {
        for (Index t = 0, p = sweep->pivot; t < sweep->count; ++t, ++rotation, p += sweep->step) {
            rotate(rows, p * rows.col_stride, sweep->step * rows.col_stride, *rotation);
        }
    }
}

/// Real rotations treat a complex column as a real one of twice the length.
template <class T>
void RotationQueue<T>::apply_to_rows(const Matrix<T>& rows) const
{
    const auto& kernel = kernels::family<kernels::SweepKernels<Real<T>>>();
    const Index vectors = ceil_div(rows.rows * parts<T>, kernel.lanes);
    const Index height = vectors * kernel.lanes / parts<T>;
    const Scratch<T> memory(height * rows.cols);
    if (!memory) {
        apply_one_by_one(rows);
        return;
    }
    if (height > rows.rows) {
        std::fill_n(memory.data(), height * rows.cols, T(0));
    }
    const Matrix<T> strip = column_major(memory.data(), rows.rows, rows.cols, height);
    blas::omatcopy(T(1), rows, strip);
    kernel.apply(sweeps_, sweep_ + 1, rotations_, reinterpret_cast<Real<T>*>(strip.data), vectors);
    blas::omatcopy(T(1), strip, rows);
}

template <class T>
void RotationQueue<T>::apply_all()
{
    close_sweep();
    if (next_ != rotations_) {
        const auto& kernel = kernels::family<kernels::SweepKernels<Real<T>>>();
        const Index unit = ceil_div(kernel.lanes, parts<T>);
        // Two vectors are enough to hide the latency, where more would leave the cache.
        const Index cached = settings().l2_cache / 2 / (A_.cols * kernel.lanes * Index{sizeof(Real<T>)});
        const Index tallest = std::clamp<Index>(cached, 2, kernel.most_vectors) * kernel.lanes / parts<T>;
        const auto vectors = static_cast<double>(ceil_div(A_.rows, unit));
        const int threads = runtime::threads_for(static_cast<double>(next_ - rotations_) * vectors / 2);
        const Index strips = std::min(round_up(ceil_div(A_.rows, tallest), threads), ceil_div(A_.rows, unit));
        runtime::parallel_for(strips, threads, [&](Index strip) {
            const auto [first, count] = runtime::share(A_.rows, unit, strips, strip);
            apply_to_rows(A_.row_range(first, count));
        });
    }
    *sweeps_ = {sweep_->pivot + sweep_->count * sweep_->step, sweep_->step, 0};
    sweep_ = sweeps_;
    sweep_start_ = next_ = rotations_;
}

template class RotationQueue<float>;
template class RotationQueue<double>;
template class RotationQueue<ComplexFloat>;
template class RotationQueue<ComplexDouble>;

} // namespace morse::spectral
