// The rotations of a QR iteration, collected so that many sweeps pass over a matrix together.
#pragma once

#include <optional>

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
        if (!is_queued()) {
            pivot_ = pivot * A_.col_stride;
            step_ = step * A_.col_stride;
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
    MORSE_INLINE void push(Real<T> c, Real<T> s)
    {
        if (!is_queued()) {
            rotate(A_, pivot_, step_, {c, s});
            pivot_ += step_;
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
        if (is_queued()) {
            apply_all();
        }
    }

private:
    using Rotation = kernels::Rotation<Real<T>>;

    /// Otherwise each rotation is applied at once.
    bool is_queued() const { return rotations_ != nullptr; }

    /// `pivot` and `step` count elements.
    static MORSE_INLINE void rotate(const Matrix<T>& rows, Index pivot, Index step, Rotation rotation)
    {
        const auto [c, s] = rotation;
        for (Index i = 0; i < rows.rows; ++i) {
            T* const p = rows.data + pivot + i * rows.row_stride;
            const T x = p[0];
            const T y = p[step];
            p[0] = c * x + s * y;
            p[step] = c * y - s * x;
        }
    }

    void close_sweep()
    {
        sweep_->count = next_ - sweep_start_;
        sweep_start_ = next_;
    }
    void apply_all();
    void apply_to_rows(const Matrix<T>& rows) const;
    void apply_one_by_one(const Matrix<T>& rows) const;

    Matrix<T> A_;
    Index pivot_ = 0;
    Index step_ = 0;
    std::optional<Scratch<std::byte>> memory_;
    Rotation* rotations_ = nullptr;
    Rotation* rotations_end_ = nullptr;
    Rotation* sweep_start_ = nullptr;
    Rotation* next_ = nullptr;
    kernels::Sweep* sweeps_ = nullptr;
    kernels::Sweep* sweeps_end_ = nullptr;
    kernels::Sweep* sweep_ = nullptr;
};

} // namespace morse::spectral
