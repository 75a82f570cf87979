// The small dense matrices of the methods for blocks. They are on the host, in one type for all precisions.
#pragma once

#include "core/view.hpp"
#include "sparse/krylov/recorder.hpp"

namespace morse::sparse {

using SmallView = Matrix<ComplexDouble>;

/// It starts as zeros.
class Small {
public:
    Small(Index m, Index n) : rows(m), cols(n), elements_(static_cast<std::size_t>(m * n)) {}

    Index rows;
    Index cols;

    SmallView view() const
    {
        return column_major(const_cast<ComplexDouble*>(elements_.data()), rows, cols,
                            std::max<Index>(1, rows));
    }
    ComplexDouble& operator()(Index i, Index j) { return elements_[static_cast<std::size_t>(i + j * rows)]; }
    bool is_finite() const;

private:
    std::vector<ComplexDouble> elements_;
};

void copy(const SmallView& from, const SmallView& to);
Small product(const SmallView& A, const SmallView& B, double factor = 1);

/// Coefficients that make vectors orthonormal.
struct Basis {
    Small coefficients;
    double least_pivot; ///< The squared sine of the least angle between a kept vector and those before.
};

/// From the vectors' Gram matrix. It leaves out those whose pivots are below `negligible`.
/// Pivots are measured against the diagonal of `lengths`.
Basis orthonormal_basis(const SmallView& G, const SmallView& lengths, double negligible);

/// Replaces a Hermitian matrix by its eigenvectors, and gives the values, rising.
std::vector<double> diagonalize(Small& H, bool is_complex);

/// Adjacent vectors on the machine.
class VecBlock {
public:
    VecBlock(Recorder& recorder, Index count)
        : recorder_(&recorder), memory_(recorder.machine().allocate(count)), all_{memory_.get(), count}
    {
    }

    Vec operator[](Index j) const { return {*recorder_, all_, j}; }
    Columns range(Index first, Index count) const { return {(*this)[first].data, count}; }
    Columns first(Index count) const { return range(0, count); }

private:
    Recorder* recorder_;
    std::shared_ptr<void> memory_;
    Columns all_;
};

/// X^H [Y Z].
Small gram(Recorder& recorder, const Columns& X, const Columns& Y, const Columns& Z = {});
/// The first columns of Y become X C, or have it added.
void mix(Recorder& recorder, const Columns& X, const Small& C, const Columns& Y, bool adds = false);

} // namespace morse::sparse
