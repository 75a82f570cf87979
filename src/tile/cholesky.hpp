// The tile Cholesky factorization, right-looking.
#pragma once

#include <atomic>

#include "lapack/factor.hpp"
#include "tile/panel_ring.hpp"

namespace morse::tile {

namespace cholesky {

/// Where a task stands in the factorization. Steps before a failure still finish, so the matrix that is left
/// does not depend on timing.
struct Step {
    std::atomic<Index>* info;
    Index first_col;
    Index nb;

    bool is_cancelled() const
    {
        const Index failure = info->load(std::memory_order_relaxed);
        return failure != 0 && failure <= first_col + nb;
    }
};

struct FactorDiagonal {
    static constexpr const char* name = "potrf";
    Step step;

    template <class T>
    void operator()(const Matrix<T>& A, const Matrix<T>& copy) const
    {
        if (step.is_cancelled()) {
            return;
        }
        if (const Index info = lapack::potrf(A); info != 0) {
            *step.info = step.first_col + info;
        }
        copy_lower(A, copy);
    }
};

/// A row-major panel is packed conjugated, which is what the transposed update reads.
struct SolvePanel {
    static constexpr const char* name = "trsm";
    Step step;

    template <class T>
    void operator()(const Matrix<const T>& L, const Matrix<T>& A, const Matrix<T>& packed) const
    {
        if (step.is_cancelled()) {
            return;
        }
        const bool is_row_major = A.row_stride != 1;
        solve_and_pack(Diag::NonUnit, is_row_major ? L.transposed() : L.adjoint(),
                       is_row_major ? A.conjugated() : A, packed.data, step.nb);
    }
};

struct Update {
    static constexpr const char* name = "herk";
    Step step;
    bool starts_on_diagonal;

    template <class T>
    void operator()(const Matrix<const T>& Li, const Matrix<const T>& Lj, const Matrix<T>& A) const
    {
        if (step.is_cancelled()) {
            return;
        }
        const auto shape = starts_on_diagonal ? kernels::Shape::triangle(Uplo::Lower) : kernels::Shape{};
        if (A.row_stride == 1) {
            subtract_product(Li.data, Lj.data, true, A, shape, step.nb);
        } else {
            subtract_product(Lj.data, Li.data, true, A.transposed(), shape.transposed(), step.nb);
        }
    }
};

} // namespace cholesky

/// A = L L^H in the lower triangle. `info` starts at 0, and is LAPACK's once the tasks have run.
template <class T>
void submit_potrf(runtime::Executor& executor, const TileMatrix<T>& A, const PanelRing<T>& L,
                  std::atomic<Index>& info)
{
    using cholesky::Step, cholesky::FactorDiagonal, cholesky::SolvePanel, cholesky::Update;
    using runtime::Priority;
    for (Index k = 0; k < A.nt(); ++k) {
        const Step step{&info, k * A.nb(), A.nb()};
        executor.submit(Priority::Urgent, FactorDiagonal{step}, update(A(k, k)), overwrite(L.diagonal(k)));
        A.for_each_band(k + 1, [&](Rows i) {
            executor.submit(Priority::Urgent, SolvePanel{step}, read(L.diagonal(k)), update(A(i, k)),
                            overwrite(L.panel(i, k)));
        });
        for (Index j = k + 1; j < A.nt(); ++j) {
            A.for_each_band(j, [&](Rows i) {
                executor.submit(j == k + 1 ? Priority::Urgent : Priority::Normal, Update{step, i.first == j},
                                read(L.panel(i, k)), read(L.panel({j, j + 1}, k)), update(A(i, j)));
            });
        }
    }
}

} // namespace morse::tile
