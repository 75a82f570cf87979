// The tile QR factorization, right-looking. Its result is that of one Householder reflection per column.
#pragma once

#include "lapack/qr.hpp"
#include "tile/tile_matrix.hpp"

namespace morse::tile {

namespace qr {

struct FactorPanel {
    static constexpr const char* name = "geqrt";

    template <class T>
    void operator()(const Matrix<T>& A, const Matrix<T>& tau, const Matrix<T>& work,
                    const Matrix<T>& packed) const
    {
        lapack::factor_panel(A, tau.data, work.data, packed.data);
    }
};

struct Update {
    static constexpr const char* name = "larfb";

    template <class T>
    void operator()(const Matrix<const T>& V, const Matrix<const T>& tau, const Matrix<const T>& packed,
                    const Matrix<T>& A) const
    {
        lapack::apply_packed<T>({V.col_range(0, tau.rows), tau.data}, lapack::Form::Adjoint, packed.data, A);
    }
};

} // namespace qr

/// A = Q R. `tau` has a tile for each step, and `work` one for a Block. The steps take turns with the tiles
/// of `packed`, each of which holds a packed block.
template <class T>
void submit_geqrf(runtime::Executor& executor, const TileMatrix<T>& A, const TileMatrix<T>& tau,
                  const TileMatrix<T>& work, const TileMatrix<T>& packed)
{
    using runtime::Priority;
    for (Index k = 0; k < tau.mt(); ++k) {
        const Rows active{k, A.mt()};
        const auto block = packed(0, k % packed.nt());
        executor.submit(Priority::Urgent, qr::FactorPanel{}, update(A(active, k)), overwrite(tau(k, 0)),
                        overwrite(work(0, 0)), overwrite(block));
        for (Index j = k + 1; j < A.nt(); ++j) {
            executor.submit(j == k + 1 ? Priority::Urgent : Priority::Normal, qr::Update{},
                            read(A(active, k)), read(tau(k, 0)), read(block), update(A(active, j)));
        }
    }
}

} // namespace morse::tile
