// Eigenvalues and vectors of Hermitian matrices.
#pragma once

#include "core/view.hpp"
#include "spectral/spare.hpp"

namespace morse::spectral {

/// The eigenvalues that are wanted: `count` from number `first` on, or else those in (low, high].
struct Selection {
    Index first = 0;
    Index count = 0;
    bool is_by_value = false;
    double low = 0;
    double high = 0;
    /// If this is positive and below the matrix's rounding, bisection goes on until it is met.
    double tolerance = 0;
};

struct EigenResult {
    /// A failure is that of the QR iteration to converge, or that of a GPU.
    enum class Status : unsigned char { Solved, Refused, NotFinite, Failed };

    Status status; ///< If memory was refused, nothing has changed.
    Index count = 0;
};

/// Overwrites the triangle of a column-major A that is not empty. w has room for all its eigenvalues, and
/// gets the selected ones in rising order. Z gets their vectors, unless it has no data; if all are selected,
/// it may be A. A large problem of that kind works in `spare`, as far as it has room.
template <class T>
EigenResult hermitian_eigen(Uplo uplo, const Matrix<T>& A, const Selection& selection, Real<T>* w,
                            const Matrix<T>& Z, const Spare& spare = {});

/// Replaces the lower triangle of A by that of inv(L) A inv(L)^H or, if it `multiplies`, of L^H A L.
template <class T>
void sygst(bool multiplies, const Matrix<T>& A, const ConstMatrix<T>& L);

} // namespace morse::spectral
