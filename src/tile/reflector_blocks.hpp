// Blocks of reflections, applied on threads.
#pragma once

#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"
#include "core/scratch.hpp"
#include "lapack/householder.hpp"
#include "lapack/qr.hpp"
#include "runtime/threads.hpp"

namespace morse::tile {

using lapack::Block;
using lapack::Form;
using lapack::Orthogonal;
using lapack::write_unit_triangle;

/// Reflections in a block. Wider ones reread the trailing matrix less often, and cost more in the panels.
/// The columns that follow the first `order` have no say, so that they change no bit of those.
template <class T>
Index block_size(Index order)
{
    const Index size = order * parts<T>;
    if (size < 400) {
        return size < 160 ? 16 : 32;
    }
    if (size < 1500) {
        return 48;
    }
    if (size < 5000 || is_complex<T>) {
        return 96;
    }
    return sizeof(T) == sizeof(float) ? 144 : 120;
}

template <class T>
double block_time(const Matrix<T>& C, Index k)
{
    return blas::product_time<T>(static_cast<double>(C.rows * C.cols) * 2 * static_cast<double>(k));
}

template <class T>
void apply_on_threads(const Orthogonal<T>& Q, Form form, const T* packed, const Matrix<T>& C)
{
    // The block travels to every core, so threads pay later than they do in a product.
    const int threads = runtime::threads_for(block_time(C, Q.V.cols) / 5);
    runtime::parallel_for(threads, threads, [&](Index piece) {
        if (const auto [first, count] = runtime::share(C.cols, 16, threads, piece); count > 0) {
            lapack::apply_packed(Q, form, packed, C.col_range(first, count));
        }
    });
}

/// Replaces the vectors of I - V F V^H by that matrix times (X, 0), for an upper triangular X or, if X has
/// no data, the identity. F may be the upper triangle of V, and `memory` holds a square of V's width.
template <class T>
void expand_block(const Matrix<T>& V, const Matrix<T>& F, const ConstMatrix<T>& X, T* memory)
{
    const Index k = V.cols;
    const Matrix<T> head = V.row_range(0, k);
    const auto start = [&](Index i, Index j) { return X.data != nullptr ? X(i, j) : T(i == j ? 1 : 0); };
    // The result is (X, 0) - V M, where M = F V^H (X, 0) is upper triangular too.
    const Matrix<T> M = column_major(memory, k, k, k);
    blas::add_to(T(0), M, {}, start);
    blas::trmm(Uplo::Upper, Diag::Unit, T(1), head.adjoint(), M);
    blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), F, M);
    write_unit_triangle(head);
    blas::trmm(Uplo::Lower, Diag::NonUnit, T(-1), M.transposed(), V.transposed());
    blas::add_to(T(1), head, kernels::Shape::triangle(Uplo::Upper), start);
}

/// Applies blocks of reflections to matrices of at most `cols` columns.
template <class T>
class BlockApplier {
public:
    /// For blocks of at most `rows` x `nb`.
    BlockApplier(Index rows, Index nb, Index cols)
        : is_tall_(rows > std::max<Index>(1024, 8 * cols)), nb_(nb),
          block_size_(Block<T>::size_for(is_tall_ ? 0 : rows, nb_)),
          memory_(block_size_ +
                  (is_tall_ ? nb_ * std::max(nb_, cols) : lapack::packed_block_size<T>(rows, nb_)))
    {
    }

    BlockApplier(const Orthogonal<T>& Q, Index cols)
        : BlockApplier(Q.V.rows, std::min(Q.V.cols, block_size<T>(std::min(Q.V.rows, 2 * cols))), cols)
    {
    }

    explicit operator bool() const { return static_cast<bool>(memory_); }
    Index nb() const { return nb_; }
    /// Room for nb x nb elements, which apply() overwrites.
    T* work() const { return memory_.data() + block_size_; }

    /// Returns the block's triangular factor, which lasts until the next call.
    Matrix<T> apply(const Orthogonal<T>& H, Form form, const Matrix<T>& C) const
    {
        const Index k = H.V.cols;
        if (!is_tall_ && !C.empty()) {
            const Block<T> block(H.V.rows, k, memory_.data());
            block.gather(H);
            lapack::pack_block(block, form, work());
            apply_on_threads(H, form, work(), C);
            return block.F;
        }
        // Copies of a tall block would be large, and each would serve few columns.
        const lapack::Reflectors<T> V{H.V, lapack::Direction::Forward};
        const Matrix<T> F = column_major(memory_.data(), k, k, k);
        for (Index j = 0; j < k; ++j) {
            work()[j] = H.tau_at(j);
        }
        lapack::larft(V, work(), F);
        if (!C.empty()) {
            const bool is_plain = form == Form::Plain;
            lapack::larfb(V, is_plain ? Uplo::Upper : Uplo::Lower, is_plain ? F : F.adjoint(), C,
                          {work(), k, C.cols, C.cols, 1});
        }
        return F;
    }

private:
    bool is_tall_;
    Index nb_;
    Index block_size_;
    Scratch<T> memory_;
};

template <class T>
void set_to_zero(const Matrix<T>& A)
{
    blas::omatcopy(T(0), A, A);
}

} // namespace morse::tile
