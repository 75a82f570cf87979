// QR of a tall matrix, in two passes over memory.
#pragma once

#include "core/settings.hpp"
#include "core/verbose.hpp"
#include "tile/reflector_blocks.hpp"

namespace morse::tile {

/// The rows of a slice that stays in cache, or 0 if the matrix is not tall enough for several.
template <class T>
Index slice_rows(const Matrix<T>& A)
{
    if (A.cols <= 4 || A.cols > 256 || A.rows < 32 * A.cols || settings().tile_size != 0) {
        return 0;
    }
    // Higher slices leave a shorter stack, if there are still enough of them.
    const Index aspect = A.rows >= 200 * A.cols ? 16 : 8;
    const Index rows = std::max(aspect * A.cols, (256 << 10) / Index{sizeof(T)} / round_up(A.cols, 16));
    return A.rows >= 4 * rows ? rows : 0;
}

/// What the vectors of the stack's reflections are in each slice's rows. Pivoting fills them in.
enum class Stack : unsigned char { Triangular, Full };

/// As expand_block, for a full X. `memory` holds a copy of V, and a square.
template <class T>
void expand_full_block(const Matrix<T>& V, const Matrix<T>& X, T* memory)
{
    const Index k = V.cols;
    const Matrix<T> M = column_major(memory, k, k, k);
    const Matrix<T> copy = column_major(memory + k * k, V.rows, k, V.rows);
    const Matrix<T> head = V.row_range(0, k);
    blas::omatcopy(T(1), X, M);
    blas::trmm(Uplo::Upper, Diag::Unit, T(1), head.adjoint(), M);
    blas::trmm(Uplo::Upper, Diag::NonUnit, T(1), head, M);
    blas::omatcopy(T(1), V, copy);
    write_unit_triangle(copy);
    blas::gemm(T(-1), copy, M, T(0), V);
    blas::add_to(T(1), head, {}, [&](Index i, Index j) { return X(i, j); });
}

template <class T>
Index slice_work_size(Index rows, Index cols)
{
    return Block<T>::size_for(rows, cols) + round_up(cols, 16);
}

/// Factors a slice, which keeps its triangular factor F where its R would be. Zeros fill the rest of `R`.
template <class T>
void reduce_slice(const Matrix<T>& slice, const Matrix<T>& R, T* work)
{
    const Block<T> block(slice.rows, slice.cols, work);
    block.factor(slice, work + Block<T>::size_for(slice.rows, slice.cols));
    block.store(block.F, slice);
    blas::add_to(T(0), R, {}, [&](Index i, Index j) { return i <= j ? block.R(i, j) : T(0); });
}

/// Each slice of the rows below the first n is reduced to a triangle, on its own. That leaves the first n
/// coordinates alone, so the reflections of the short stack of these rows and the triangles have the tau and
/// the R of the whole matrix, and its vectors once each slice's reduction is undone.
/// Returns false, and does nothing, if A is not tall or memory is refused.
template <class T, class FactorStack>
bool factor_by_slices(const char* routine, const Matrix<T>& A, Stack kind, const FactorStack& factor_stack)
{
    const Index most_rows = slice_rows(A);
    if (most_rows == 0) {
        return false;
    }
    const Index n = A.cols;
    const Index slices = ceil_div(A.rows - n, most_rows);
    const Index threads = std::min<Index>(runtime::threads_for(block_time(A, n)), slices);
    const Index own_size = slice_work_size<T>(most_rows, n);
    const Scratch<T> memory(threads * own_size + (slices + 1) * n * n);
    if (!memory) {
        return false;
    }
    if (settings().verbose) {
        log_line("%c%s m=%td n=%td path=tall slices=%td threads=%td", precision_letter<T>, routine, A.rows, n,
                 slices, threads);
    }
    const Index stack_rows = (slices + 1) * n;
    const Matrix<T> stack = column_major(memory.data() + threads * own_size, stack_rows, n, stack_rows);
    const auto for_each_slice = [&](const auto& body) {
        runtime::parallel_for(threads, static_cast<int>(threads), [&](Index piece) {
            for (Index s = slices * piece / threads; s < slices * (piece + 1) / threads; ++s) {
                const auto [first, count] = runtime::share(A.rows - n, 1, slices, s);
                body(A.row_range(n + first, count), stack.row_range((s + 1) * n, n),
                     memory.data() + piece * own_size);
            }
        });
    };

    for_each_slice(reduce_slice<T>);
    blas::omatcopy(T(1), A.row_range(0, n), stack.row_range(0, n));
    factor_stack(stack);
    blas::omatcopy(T(1), stack.row_range(0, n), A.row_range(0, n));

    for_each_slice([&](const Matrix<T>& slice, const Matrix<T>& X, T* own) {
        kind == Stack::Full ? expand_full_block(slice, X, own)
                            : expand_block(slice, slice.row_range(0, n), X, own);
    });
    return true;
}

} // namespace morse::tile
