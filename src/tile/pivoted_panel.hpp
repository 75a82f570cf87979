// One panel of pivoted QR, chosen without reading most of the matrix.
//
// Norms only fall, so a column whose old norm is below another's current one cannot be the pivot. Only the
// others are brought up to date. The pivots are those that updating every column at every step would choose.
#pragma once

#include "blas/level2.hpp"
#include "tile/column_norms.hpp"
#include "tile/reflector_blocks.hpp"

namespace morse::tile {

template <class T>
class PivotedPanel {
public:
    PivotedPanel(const PivotedColumns<T>& columns, Index nb)
        : columns_(columns), nb_(nb), weights_(nb * (columns.A.cols + 3 * nb)), states_(columns.A.cols),
          heap_(columns.A.cols + nb)
    {
    }

    explicit operator bool() const { return weights_ && states_ && heap_; }

    /// Factors up to nb columns from number `first` on, and returns how many. The rest are only swapped.
    Index factor(Index first, T* tau)
    {
        const Matrix<T>& A = columns_.A;
        first_ = first;
        tau_ = tau + first;
        C_ = A.block(first, first, A.rows - first, A.cols - first);
        for (Index j = 0; j < C_.cols; ++j) {
            state(j) = {1, 0};
            heap_.data()[j] = entry(j);
        }
        heap_size_ = C_.cols;
        std::make_heap(heap_.data(), heap_.data() + heap_size_);

        for (step_ = 0; step_ < std::min({nb_, C_.rows, C_.cols}); ++step_) {
            const Index pivot = find_pivot();
            if (pivot < 0) {
                break;
            }
            take(pivot);
        }
        blas::add_to(T(0), C_.block(0, 0, step_, step_), kernels::Shape::triangle(Uplo::Upper),
                     [&](Index i, Index j) { return triangle()(i, j); });
        return step_;
    }

private:
    using R = Real<T>;

    struct State {
        R remaining; ///< The share of its squared norm that the column has left.
        Index steps; ///< Those that this accounts for; -1 once only the elements can tell.
    };

    struct Entry {
        R norm;
        std::int32_t column;

        /// Ties go to the first column.
        bool operator<(const Entry& other) const
        {
            return norm < other.norm || (norm == other.norm && column > other.column);
        }
    };

    static constexpr Index largest_batch = 256;

    State& state(Index j) const { return states_.data()[j]; }
    /// The reflections so far change column j by minus their vectors times these.
    T* weights(Index j) const { return weights_.data() + (3 * nb_ + j) * nb_; }
    /// Column p has the products of the earlier vectors with vector p.
    Matrix<T> products() const { return column_major(weights_.data(), nb_, nb_, nb_); }
    /// Column p has row p of the vectors.
    Matrix<T> top_rows() const { return column_major(weights_.data() + nb_ * nb_, nb_, nb_, nb_); }
    /// R, while the matrix holds the vectors' ones and zeros.
    Matrix<T> triangle() const { return column_major(weights_.data() + 2 * nb_ * nb_, nb_, nb_, nb_); }

    Entry entry(Index j) const
    {
        const R norm = state(j).steps < 0 ? columns_.bound(first_ + j)
                                          : columns_.norms[first_ + j] * std::sqrt(state(j).remaining);
        return {std::isnan(norm) ? R(-1) : norm, static_cast<std::int32_t>(j)};
    }

    void push(Index j)
    {
        heap_.data()[heap_size_++] = entry(j);
        std::push_heap(heap_.data(), heap_.data() + heap_size_);
    }

    Index pop()
    {
        std::pop_heap(heap_.data(), heap_.data() + heap_size_--);
        return heap_.data()[heap_size_].column;
    }

    /// The longest column, or -1 if that might be one whose norm must be measured again.
    Index find_pivot()
    {
        for (Index wanted = 2;; wanted = std::min(2 * wanted, largest_batch)) {
            Index batch[largest_batch];
            Index count = 0;
            Index missing_steps = 0;
            while (count < wanted && heap_size_ > 0) {
                const Index top = heap_.data()[0].column;
                if (top < step_) {
                    pop(); // A swap has moved it.
                } else if (state(top).steps >= 0 && state(top).steps < step_) {
                    missing_steps += step_ - state(top).steps;
                    batch[count++] = pop();
                } else if (count == 0) {
                    return state(top).steps < 0 ? -1 : pop();
                } else {
                    break;
                }
            }
            const int threads = runtime::threads_for(blas::pass_time(C_.col_range(0, 1)) *
                                                     static_cast<double>(missing_steps + count) / 4);
            runtime::parallel_for(count, threads, [&](Index i) { catch_up(batch[i]); });
            std::for_each(batch, batch + count, [&](Index j) { push(j); });
        }
    }

    /// Finds column j's weights and its elements of R for the steps that it has missed.
    void catch_up(Index j) const
    {
        const Index from = state(j).steps;
        T* w = weights(j);
        blas::gemv(T(1), C_.block(from, from, C_.rows - from, step_ - from).adjoint(),
                   C_.col(j).segment(from, C_.rows - from), T(0), {w + from, step_ - from, 1});
        R remaining = state(j).remaining;
        const bool has_norm = columns_.norms[first_ + j] != 0;
        for (Index p = from; p < step_; ++p) {
            const T* product = &products()(0, p);
            const T* row = &top_rows()(0, p);
            T along = w[p];
            T element = C_(p, j);
            for (Index q = 0; q < p; ++q) {
                along -= conjugate(product[q]) * w[q];
                element -= row[q] * w[q];
            }
            w[p] = conjugate(tau_[p]) * along;
            element -= w[p];
            if (has_norm) {
                remaining -= columns_.loss(first_ + j, std::real(element)) +
                             (is_complex<T> ? columns_.loss(first_ + j, std::imag(element)) : 0);
            }
        }
        state(j) = {remaining, !has_norm || columns_.is_reliable(first_ + j, remaining) ? step_ : -1};
    }

    /// Moves the pivot to its place, and makes its reflection.
    void take(Index pivot)
    {
        const Index j = step_;
        if (pivot != j) {
            columns_.swap(first_ + j, first_ + pivot);
            std::swap(state(j), state(pivot));
            std::swap_ranges(weights(j), weights(j) + j, weights(pivot));
            push(pivot);
        }
        const Vector<T> v = C_.col(j);
        blas::gemv(T(-1), C_.col_range(0, j), {weights(j), j, 1}, T(1), v);
        tau_[j] = lapack::larfg(v[j], v.segment(j + 1, v.size - j - 1));
        for (Index i = 0; i <= j; ++i) {
            triangle()(i, j) = std::exchange(v[i], T(i == j ? 1 : 0));
            top_rows()(i, j) = C_(j, i);
        }
        blas::gemv(T(1), C_.block(j, 0, v.size - j, j).adjoint(), v.segment(j, v.size - j), T(0),
                   products().col(j).segment(0, j));
    }

    PivotedColumns<T> columns_;
    Index nb_;
    Scratch<T> weights_;
    Scratch<State> states_;
    Scratch<Entry> heap_;
    Index heap_size_ = 0;
    Index first_ = 0;
    Index step_ = 0;
    Matrix<T> C_{}; ///< What is left to factor.
    T* tau_ = nullptr;
};

} // namespace morse::tile
