// The rotations of a QR iteration, collected so that many sweeps pass over a matrix together.
#pragma once

#include "core/scratch.hpp"
#include "core/view.hpp"
#include "kernels/rotation_sweeps.hpp"

namespace morse::spectral {

/// Rotates the columns of a matrix of either layout, which may have no rows. The bits do not depend on
/// the threads. It holds scratch memory, and works without, so it must be a local variable.
template <class T>
class RotationQueue {
public:
    explicit RotationQueue(const Matrix<T>& A);

    /// Begins a sweep at column `pivot`, which goes on by `step`, 1 or -1.
    void start(Index pivot, Index step)
    {
        if (A_.rows == 0) {
            return;
        }
        if (sweep_ + 1 == sweeps_end_) {
            flush();
        } else {
            close_sweep();
            ++sweep_;
        }
        *sweep_ = {pivot, step, 0};
    }

    /// Takes columns (p, q = p + step) to (c p + s q, c q - s p). Then q is the pivot p.
    void push(Real<T> c, Real<T> s)
    {
        if (A_.rows == 0) {
            return;
        }
        *next_++ = {c, s};
        if (next_ == rotations_end_) [[unlikely]] {
            flush();
        }
    }

    /// Brings the matrix up to date. The sweep in progress may go on.
    void flush()
    {
        if (A_.rows != 0) {
            apply_all();
        }
    }

private:
    using Rotation = kernels::Rotation<Real<T>>;

    void close_sweep()
    {
        sweep_->count = next_ - sweep_start_;
        sweep_start_ = next_;
    }
    void apply_all();
    void apply_to_rows(const Matrix<T>& rows) const;
    void apply_one_by_one(const Matrix<T>& rows) const;

    Matrix<T> A_;
    Index capacity_;
    Scratch<std::byte> memory_;
    Rotation spare_rotation_{};
    kernels::Sweep spare_sweep_{};
    Rotation* rotations_ = &spare_rotation_;
    Rotation* rotations_end_ = rotations_ + 1;
    Rotation* sweep_start_;
    Rotation* next_;
    kernels::Sweep* sweeps_ = &spare_sweep_;
    kernels::Sweep* sweeps_end_ = sweeps_ + 1;
    kernels::Sweep* sweep_;
};

} // namespace morse::spectral
