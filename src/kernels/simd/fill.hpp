// Each source in this folder fills in its part of the table, for all four scalar types.
#pragma once

#include "kernels/table.hpp"

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(ElementwiseKernels<T>& kernels);
template <class T>
void fill(ReductionKernels<T>& kernels);
template <class T>
void fill(MatrixVectorKernels<T>& kernels);
template <class T>
void fill(SubstitutionKernels<T>& kernels);
template <class T>
void fill(RankUpdateKernels<T>& kernels);
template <class T>
void fill(PackingKernels<T>& kernels);
template <class T>
void fill(ProductKernels<T>& kernels);
template <class T>
void fill(TriangularKernels<T>& kernels);
template <class T>
void fill(FactorKernels<T>& kernels);
template <class T>
void fill(InverseKernels<T>& kernels);
template <class T>
void fill(BatchKernels<T>& kernels);
template <class T>
void fill(CopyKernels<T>& kernels);
template <class T>
void fill(NormKernels<T>& kernels);
template <class T>
void fill(TransformKernels<T>& kernels);
template <class T>
void fill(const QrKernels<T>*& kernels);
template <class T>
void fill(const IndefiniteKernels<T>*& kernels);
template <class T>
void fill(const BandKernels<T>*& kernels);

} // namespace morse::kernels::MORSE_TARGET
