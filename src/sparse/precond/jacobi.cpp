#include "sparse/precond/jacobi.hpp"

#include <atomic>

#include "lapack/factor.hpp"
#include "lapack/inverse.hpp"
#include "sparse/pieces.hpp"
#include "sparse/sliced.hpp"

namespace morse::sparse {
namespace {

/// The first of the rows that threads report.
class FirstRow {
public:
    void report(Index row)
    {
        for (Index known = row_; row < known && !row_.compare_exchange_weak(known, row);) {
        }
    }

    void throw_if_any(const char* preconditioner) const
    {
        if (row_ != none) {
            throw ZeroPivot{preconditioner, row_};
        }
    }

private:
    static constexpr Index none = std::numeric_limits<Index>::max();
    std::atomic<Index> row_{none};
};

template <class T>
class Jacobi final : public Refreshable<T> {
public:
    Jacobi(Index rows, bool definite) : inverse_(rows), definite_(definite) {}

    void refresh(const Csr<T>& A) override
    {
        FirstRow zero;
        std::atomic<bool> has_empty_row{false};
        for_rows(A.rows, A.nonzeros(), [&](Index i) {
            const Index k = pattern_of(A).find(i, i);
            T pivot = k < 0 ? T(0) : A.values[k];
            if (definite_) {
                pivot = pivot != T(0) ? abs1(pivot) : largest_in_row(A, i);
            }
            if (definite_ && pivot == T(0)) {
                inverse_[i] = 0;
                has_empty_row = true;
            } else if (has_safe_reciprocal(pivot)) {
                inverse_[i] = reciprocal(pivot);
            } else {
                zero.report(i);
            }
        });
        zero.throw_if_any("Jacobi");
        if (has_empty_row) {
            weigh_empty_rows();
        }
    }

    void apply(const T* r, T* z) override
    {
        for_rows(inverse_.size(), inverse_.size(), [&](Index i) { z[i] = inverse_[i] * r[i]; });
    }

    void apply_adjoint(const T* r, T* z) override
    {
        for_rows(inverse_.size(), inverse_.size(), [&](Index i) { z[i] = conjugate(inverse_[i]) * r[i]; });
    }

    const T* diagonal() const override { return inverse_.data(); }

private:
    static Real<T> largest_in_row(const Csr<T>& A, Index i)
    {
        Real<T> largest = 0;
        for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            largest = std::max(largest, abs1(A.values[k]));
        }
        return largest;
    }

    /// Each is an eigenvector for 0, which LOBPCG would miss if other rows had far larger weights.
    void weigh_empty_rows()
    {
        const T largest = std::ranges::max(inverse_, {}, [](T weight) { return std::real(weight); });
        std::ranges::replace(inverse_, T(0), largest != T(0) ? largest : T(1));
    }

    Array<T> inverse_;
    bool definite_;
};

template <class T>
class BlockJacobi final : public Refreshable<T> {
public:
    BlockJacobi(Index size, const Permutation& renumbering) : size_(size), renumbering_(renumbering) {}

    void refresh(const Csr<T>& A) override
    {
        Array<Index> lengths(A.rows + 1);
        for (Index i = 0; i < A.rows; ++i) {
            lengths[i + 1] = std::min(size_, A.rows - i / size_ * size_);
        }
        inverse_ = with_lengths<T>(A.rows, std::move(lengths));
        FirstRow singular;
        Blocks(ceil_div(A.rows, size_), inverse_.nonzeros()).each(4, [&](Index /*piece*/, Span blocks) {
            Array<lapack::Pivot> pivots(size_);
            Array<T> work(size_);
            for (Index first = blocks.first * size_; first < blocks.end * size_; first += size_) {
                if (const Index zero = invert_block(A, first, pivots.data(), work.data()); zero > 0) {
                    singular.report(renumbering_.new_index(first + zero - 1));
                }
            }
        });
        singular.throw_if_any("block Jacobi");
        if (!renumbering_.is_identity()) {
            inverse_ = permuted(inverse_, renumbering_, renumbering_);
        }
        stored_ = store(inverse_);
        adjoint_.reset();
    }

    void apply(const T* r, T* z) override { multiply(*stored_, r, z); }

    void apply_adjoint(const T* r, T* z) override
    {
        if (!adjoint_) {
            adjoint_ = store(adjoint_of(inverse_));
        }
        multiply(*adjoint_, r, z);
    }

    Recipe<T> recipe() const override
    {
        Recipe<T> result{{}, {{Stage<T>::Multiply, 0, 0, 1}}};
        result.matrices.push_back(copy_of(inverse_));
        return result;
    }

private:
    /// Returns 0, or the 1-based index of a zero pivot. LAPACK sees the transpose, whose inverse is ours.
    Index invert_block(const Csr<T>& A, Index first, lapack::Pivot* pivots, T* work)
    {
        const Span block{first, std::min(first + size_, A.rows)};
        const Index n = block.end - first;
        const auto transposed = column_major(inverse_.values.data() + inverse_.starts[first], n, n, n);
        std::fill_n(transposed.data, n * n, T(0));
        for (Index i = 0; i < n; ++i) {
            const Index row = renumbering_.new_index(first + i);
            for (Index k = A.starts[row]; k < A.starts[row + 1]; ++k) {
                if (const Index j = renumbering_.old_index(A.columns[k]); block.holds(j)) {
                    transposed(j - first, i) = A.values[k];
                }
            }
            for (Index j = 0; j < n; ++j) {
                inverse_.columns[inverse_.starts[first + i] + j] = static_cast<Column>(first + j);
            }
        }
        lapack::getrf(transposed, pivots);
        return lapack::getri(transposed, pivots, {work, n, 1});
    }

    void multiply(const Operator<T>& M, const T* r, T* z) const
    {
        Blocks(ceil_div(inverse_.rows, 16), inverse_.nonzeros())
            .each(0.3, [&](Index /*block*/, Span sixteens) {
                const Index first = 16 * sixteens.first;
                M.multiply_rows(first, std::min(16 * sixteens.end, inverse_.rows) - first, r, z + first);
            });
    }

    Index size_;
    const Permutation& renumbering_;
    Csr<T> inverse_;
    std::unique_ptr<Operator<T>> stored_;
    std::unique_ptr<Operator<T>> adjoint_;
};

} // namespace

template <class T>
Built<T> jacobi(const Csr<T>& A, bool definite)
{
    Built<T> M = std::make_unique<Jacobi<T>>(A.rows, definite);
    M->refresh(A);
    return M;
}

template <class T>
Built<T> block_jacobi(const Csr<T>& A, Index size, const Permutation& renumbering)
{
    Built<T> M = std::make_unique<BlockJacobi<T>>(std::min(size, A.rows), renumbering);
    M->refresh(A);
    return M;
}

MORSE_FOR_ALL_SCALARS(jacobi);
MORSE_FOR_ALL_SCALARS(block_jacobi);

} // namespace morse::sparse
