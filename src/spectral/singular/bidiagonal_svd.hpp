// The singular vectors of a bidiagonal matrix, by divide and conquer or by QR iteration.
#pragma once

#include "spectral/merge_room.hpp"
#include "spectral/singular/qr_iteration.hpp"

namespace morse::spectral {

enum class Accuracy : unsigned char {
    Absolute, ///< Errors are small beside the largest singular value.
    Relative, ///< They are small beside each.
};

/// Column-major, with n columns. A side that is not wanted has no rows.
template <class R>
struct Side {
    Matrix<R> Q = {};
    bool is_given = false; ///< Q is multiplied by the vectors. Otherwise it is square, and becomes them.
};

/// B = U S V^T, for which d becomes S in falling order. The vectors on one side do not depend, but for
/// rounding, on what is wanted of the other. Only one side may be given. Returns as iterate_qr().
template <class R>
Index bidiagonal_svd(const Bidiagonal<R>& B, const Side<R>& U, const Side<R>& V, Accuracy accuracy,
                     MergeRoom<R> room = {});

} // namespace morse::spectral
