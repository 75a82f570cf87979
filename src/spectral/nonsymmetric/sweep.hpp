// A sweep of many bulges down a large Hessenberg block.
//
// Reflections are not gathered into a matrix. Applied directly, to strips that stay in the nearest cache,
// they take fewer operations than a product would, at the same rate.
#pragma once

#include "blas/product.hpp"
#include "kernels/family.hpp"
#include "kernels/nonsymmetric.hpp"
#include "kernels/table.hpp"
#include "runtime/crew.hpp"
#include "spectral/nonsymmetric/schur.hpp"
#include "spectral/nonsymmetric/sizes.hpp"
#include "spectral/nonsymmetric/tasks.hpp"

namespace morse::spectral::nonsymmetric {

/// All that a transformation of some rows and columns of `block` multiplies, away from the diagonal, in
/// pieces. Each piece is multiplied from the right, so one beside the diagonal is an adjoint view. The pieces
/// in the block do not depend on what else is wanted.
template <class T>
class FarPieces {
public:
    /// Columns before `first_column` are left out.
    FarPieces(const SchurProblem<T>& problem, Span block, Span reach, Index first_column, Index height)
        : height_(height), order_(problem.H.cols)
    {
        const Matrix<T> beside = problem.H.row_range(reach.first, reach.size()).adjoint();
        const Matrix<T> above = problem.H.col_range(reach.first, reach.size());
        parts_[0] = beside.row_range(first_column, block.end - first_column);
        parts_[1] = beside.row_range(block.end, problem.wants_form ? beside.rows - block.end : 0);
        parts_[2] = above.row_range(block.first, reach.first - block.first);
        parts_[3] = above.row_range(0, problem.wants_form ? block.first : 0);
        parts_[4] = problem.Z.rows > 0 ? problem.Z.col_range(reach.first, reach.size()) : problem.Z;
        for (const Matrix<T>& part : parts_) {
            count_ += ceil_div(part.rows, height);
        }
    }

    Index count() const { return count_; }

    /// What threads would save, if each row takes so many multiply-adds. The block's own pieces are soon
    /// needed near the diagonal again, so distant cores gain less from them.
    double time(Index multiply_adds) const
    {
        const auto inside = static_cast<double>(parts_[0].rows + parts_[2].rows);
        const auto outside = static_cast<double>(parts_[1].rows + parts_[3].rows + parts_[4].rows);
        const double rows = (is_worth_sharing<T>(order_) ? outside : 0) +
                            (is_worth_sharing<T>(order_, 4) ? inside / runtime::Crew::distance() : 0);
        return blas::product_time<T>(1.5 * static_cast<double>(multiply_adds)) * rows;
    }

    Matrix<T> operator[](Index i) const
    {
        const Matrix<T>* part = parts_;
        for (; i * height_ >= part->rows; ++part) {
            i -= ceil_div(part->rows, height_);
        }
        return part->row_range(i * height_, std::min(height_, part->rows - i * height_));
    }

private:
    Matrix<T> parts_[5];
    Index height_;
    Index order_;
    Index count_ = 0;
};

template <class T>
class Sweeper {
    using Wave = kernels::Wave<T>;

public:
    static Index most_bulges() { return block_size(36, 2); }
    static Index size_for(Index bulges) { return buffer_size(bulges) + 2 * record_size(bulges); }

    Sweeper(const SchurProblem<T>& problem, Span block) : problem_(problem), block_(block) {}

    /// While one thread chases a wave along the diagonal, the others apply the last one far from it.
    void sweep(const kernels::Shifts<T>* shifts, Index bulges, T* memory) const
    {
        const Vector<T> buffer{memory, buffer_size(bulges), 1};
        T* const records = memory + buffer.size;
        const Index steps = steps_for(bulges);
        const auto wave = [&](Index number) -> Wave {
            auto* const record =
                reinterpret_cast<kernels::SmallReflection<T>*>(records + number % 2 * record_size(bulges));
            return {block_, block_.first + number * steps, bulges, steps, shifts, record, steps};
        };
        const Index waves = ceil_div(block_.size() - 1 + kernels::bulge_spacing * (bulges - 1), steps);
        chase(wave(0), buffer.data);
        for (Index number = 0; number < waves; ++number) {
            const Wave last = wave(number);
            const Wave next = wave(number + 1);
            const Span near{last.reach().end, next.reach().end};
            const FarPieces<T> pieces(problem_, block_, last.reach(), near.end, 2 * kernels_.strip_rows);
            for_each_task(1 + pieces.count(), pieces.time(5 * bulges * steps), buffer,
                          [&](Index task, T* own) {
                              if (task > 0) {
                                  reflect(last, pieces[task - 1], own, true);
                              } else if (number + 1 < waves) {
                                  reflect_beside(last, near, own);
                                  chase(next, own);
                              }
                          });
        }
    }

private:
    static const auto& family() { return kernels::family<kernels::NonsymmetricKernels<T>>(); }
    static Index steps_for(Index bulges)
    {
        return block_size(48 + 16 * std::min<Index>(bulges / 12, 2), 1, 4);
    }
    static Index record_size(Index bulges) { return in_lines(5 * bulges * steps_for(bulges)); }
    static Index buffer_size(Index bulges)
    {
        return in_lines(family().strip_rows * (steps_for(bulges) + kernels::bulge_spacing * bulges));
    }

    /// A = A P for the wave's reflections P. The rows after A's are probably next, if it `is_far`.
    void reflect(const Wave& wave, const Matrix<T>& A, T* buffer, bool is_far = false) const
    {
        const auto& packing = kernels::table<T>().packing;
        const Index strips = ceil_div(A.rows, kernels_.strip_rows);
        for (Index s = 0; s < strips; ++s) {
            const auto [first, count] = runtime::share(A.rows, kernels_.lanes, strips, s);
            const kernels::Slivers<T> strip(buffer, (count + kernels_.lanes - 1) & -kernels_.lanes,
                                            A.cols + 1);
            const Matrix<T> next = A.row_range(first + count, kernels_.strip_rows);
            const Matrix<T> upcoming = next.row_stride == 1 ? next : next.transposed();
            packing.pack(A.row_range(first, count), strip);
            if (wave.reach().end == block_.end) {
                std::fill_n(buffer + strip.width * A.cols, strip.width, T(0));
            }
            kernels_.reflect(wave, strip,
                             upcoming.col_range(0, is_far && is_beyond_cache_ ? upcoming.cols : 0));
            packing.unpack(strip, A.row_range(first, count));
        }
    }

    void reflect_beside(const Wave& wave, Span columns, T* buffer) const
    {
        const Span reach = wave.reach();
        reflect(wave, problem_.H.block(reach.first, columns.first, reach.size(), columns.size()).adjoint(),
                buffer);
    }

    /// Updates the wave's reach, by smaller waves whose own reach is all that the kernel updates step by
    /// step.
    void chase(const Wave& wave, T* buffer) const
    {
        const Span window = wave.reach();
        const Index groups = ceil_div(wave.bulges, block_size(8, 4));
        const Index length = block_size(28, 2);
        const Index stretches = ceil_div(wave.steps, length);
        for (Index group = 0; group < groups; ++group) {
            const auto [first, count] = runtime::share(wave.bulges, 1, groups, group);
            for (Index stretch = 0; stretch < stretches; ++stretch) {
                const auto [step, steps] = runtime::share(wave.steps, 1, stretches, stretch);
                const Wave part = wave.part({first, first + count}, {step, step + steps});
                const Span reach = part.reach();
                if (reach.size() >= 2) {
                    kernels_.chase(part, problem_.H, reach);
                    reflect_beside(part, {reach.end, window.end}, buffer);
                    reflect(
                        part,
                        problem_.H.block(window.first, reach.first, reach.first - window.first, reach.size()),
                        buffer);
                }
            }
        }
    }

    const kernels::NonsymmetricKernels<T>& kernels_ = family();
    const SchurProblem<T>& problem_;
    Span block_;
    bool is_beyond_cache_ = caches_filled<T>(problem_.H.cols) > 6;
};

} // namespace morse::spectral::nonsymmetric
