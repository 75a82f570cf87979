// The one table through which everything reaches the SIMD kernels.
#pragma once

#include <atomic>

#include "kernels/auxiliary.hpp"
#include "kernels/inverse.hpp"
#include "kernels/level1.hpp"
#include "kernels/level2.hpp"
#include "kernels/level3.hpp"

namespace morse::kernels {

// These have few users, so their headers are not everyone's.
template <class T>
struct QrKernels;
template <class T>
struct IndefiniteKernels;
template <class T>
struct BandKernels;

template <class T>
struct Table {
    ElementwiseKernels<T> elementwise;
    ReductionKernels<T> reduction;
    MatrixVectorKernels<T> matrix_vector;
    SubstitutionKernels<T> substitution;
    RankUpdateKernels<T> rank_update;
    PackingKernels<T> packing;
    ProductKernels<T> product;
    TriangularKernels<T> triangular;
    FactorKernels<T> factor;
    InverseKernels<T> inverse;
    BatchKernels<T> batch;
    CopyKernels<T> copy;
    NormKernels<T> norms;
    TransformKernels<T> transforms;
    const QrKernels<T>* qr;
    const IndefiniteKernels<T>* indefinite;
    const BandKernels<T>* band;
};

namespace detail {
template <class T>
inline Table<T> table{};
inline std::atomic<bool> tables_filled{false};
void fill_tables();
} // namespace detail

template <class T>
const Table<T>& table()
{
    if (!detail::tables_filled.load(std::memory_order_acquire)) [[unlikely]] {
        detail::fill_tables();
    }
    return detail::table<T>;
}

} // namespace morse::kernels
