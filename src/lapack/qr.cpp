#include "lapack/qr.hpp"

#include <utility>

#include "blas/level1.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"
#include "core/scratch.hpp"
#include "kernels/qr.hpp"
#include "lapack/householder.hpp"

namespace morse::lapack {
namespace {

/// Elements of a vector that a single reflection keeps on the stack.
constexpr Index stack_length = 256;
/// Rows of V in one packed piece of V^H.
constexpr Index packed_depth = packed_head_rows / 3;

template <class T>
Matrix<T> row_major(T* data, Index rows, Index cols, Index ld)
{
    return {data, rows, cols, ld, 1};
}

/// Whole vectors, and no multiple of 512 bytes, with which the rows would share a few sets of the cache.
template <class T>
Index padded(Index cols)
{
    const Index length = round_up(std::max<Index>(cols, 2), kernels::qr<T>().row_unit);
    return length * sizeof(T) % 512 == 0 ? length + 16 : length;
}

template <class T>
void clear(const Matrix<T>& A)
{
    blas::omatcopy(T(0), A, A);
}

/// Copies A to a row-major B, and fills B's rows with zeros to whole vectors.
template <class T>
void copy_to_rows(const Matrix<const T>& A, const Matrix<T>& B)
{
    if (const Index rest = round_up(B.cols, kernels::qr<T>().row_unit) - B.cols; rest > 0) {
        if (B.rows <= 64) {
            std::fill_n(B.data, (B.rows - 1) * B.row_stride + B.cols + rest, T(0));
        } else {
            clear(B.block(0, B.cols, B.rows, rest));
        }
    }
    blas::omatcopy(T(1), A, B);
}

/// C = (I - tau v v^H) C, where v is the first column of V, and starts with an implied 1.
template <class T>
void reflect(T tau, const Matrix<const T>& V, const Matrix<T>& C)
{
    if (tau == T(0)) {
        return;
    }
    StackBuffer<T, stack_length> buffer;
    const Matrix<const T> tail = V.block(1, 0, C.rows - 1, 1);
    for (Index j = 0; j < C.cols; j += stack_length) {
        const Vector<T> w{buffer.data(), std::min(stack_length, C.cols - j), 1};
        const Vector<T> top = C.row(0).segment(j, w.size);
        const Matrix<T> rest = C.block(1, j, C.rows - 1, w.size);
        // A vector cannot be conjugated, so this finds v^H C or its conjugate, whichever needs v as stored.
        for (Index i = 0; i < w.size; ++i) {
            w[i] = conjugate_if(!V.conj, top[i]);
        }
        blas::gemv(T(1), V.conj ? rest.transposed() : rest.adjoint(), tail.col(0), T(1), w);
        for (Index i = 0; i < w.size; ++i) {
            top[i] -= tau * conjugate_if(!V.conj, w[i]);
        }
        if (tail.rows > 0) {
            V.conj ? blas::gerc<T>(-tau, w, tail.col(0), rest.transposed())
                   : blas::gerc<T>(-tau, tail.col(0), w, rest);
        }
    }
}

template <class T>
__attribute__((noinline)) void factor_by_leaf(const Matrix<T>& A, T* tau)
{
    const Index ld = round_up(A.cols, kernels::qr<T>().row_unit);
    const auto factor_in = [&](T* memory) {
        const Matrix<T> rows = row_major(memory, A.rows, A.cols, ld);
        copy_to_rows<T>(A, rows);
        kernels::qr<T>().factor({rows, tau, larfg<T>});
        blas::omatcopy(T(1), rows, A);
    };
    StackBuffer<T, (16 << 10) / sizeof(T)> buffer;
    if (A.rows * ld <= buffer.capacity) {
        factor_in(buffer.data());
    } else if (const Scratch<T> memory(A.rows * ld); memory) {
        factor_in(memory.data());
    } else {
        factor_one_by_one(A, tau);
    }
}

/// Where the parts of a packed block lie: V, then F, then V^H in pieces.
template <class T>
struct PackedLayout {
    PackedLayout(Index rows, Index count, const T* memory)
        : m(rows), k(count), width(kernels::table<T>().product.tile_rows), data(const_cast<T*>(memory))
    {
    }

    Index adjoint_offset(Index i) const { return round_up(m, width) * k + round_up(k, width) * (k + i); }
    kernels::Slivers<T> vectors() const { return {data, width, k}; }
    kernels::Slivers<T> factor() const { return {data + round_up(m, width) * k, width, k}; }
    kernels::Slivers<T> adjoint(Index i) const
    {
        return {data + adjoint_offset(i), width, std::min(packed_depth, m - i)};
    }

    /// Takes the rows of V from number `first`, a multiple of packed_head_rows.
    void pack_rows(Index first, const Matrix<const T>& V) const
    {
        const auto pack = kernels::table<T>().packing.pack;
        pack(V, vectors().from(first));
        for (Index i = 0; i < V.rows; i += packed_depth) {
            pack(V.row_range(i, adjoint(first + i).depth).adjoint(), adjoint(first + i));
        }
    }

    /// C = alpha A B^T + beta C, while the `ahead` elements after A are fetched.
    void multiply(T alpha, const kernels::Slivers<T>& A, const kernels::Factor<T>& B, T beta,
                  const Matrix<T>& C, Index ahead = 0) const
    {
        const kernels::Upcoming<T> upcoming{A.from(round_up(C.rows, width)).data, ahead};
        const bool is_far = ahead > 0 && m * k * sizeof(T) > 256 << 10;
        kernels::table<T>().product.multiply({C.rows, C.cols, A.depth, alpha, beta, A.factor(), B, C.data,
                                              C.col_stride, kernels::Shape{}, is_far ? &upcoming : nullptr});
    }

    Index m;
    Index k;
    Index width;
    T* data;
};

/// For a column-major C, with memory for two k x C.cols matrices.
template <class T>
void apply_to_columns(const PackedLayout<T>& H, const Matrix<T>& C, T* memory)
{
    const auto transpose_of = [&](const Matrix<const T>& X) {
        return kernels::in_place(X.transposed(), H.width);
    };
    const Matrix<T> W = column_major(memory, H.k, C.cols, H.k);
    const Matrix<T> FW = column_major(memory + H.k * C.cols, H.k, C.cols, H.k);
    for (Index i = 0; i < H.m; i += packed_depth) {
        H.multiply(T(1), H.adjoint(i), transpose_of(C.row_range(i, H.adjoint(i).depth)), T(i == 0 ? 0 : 1), W,
                   std::min(packed_depth, H.m - i - packed_depth) * H.k);
    }
    H.multiply(T(1), H.factor(), transpose_of(W), T(0), FW);
    const Index height = blas::cached_rows<T>(H.k);
    for (Index i = 0; i < H.m; i += height) {
        H.multiply(T(-1), H.vectors().from(i), transpose_of(FW), T(1),
                   C.row_range(i, std::min(height, H.m - i)), std::min(height, H.m - i - height) * H.k);
    }
}

/// The same on the column-major transpose Ct, with memory for W^T and for a packed left factor.
template <class T>
void apply_to_rows(const PackedLayout<T>& H, const Matrix<T>& Ct, T* memory)
{
    const Index ld = round_up(Ct.rows, H.width);
    const Matrix<T> Wt = column_major(memory, Ct.rows, H.k, ld);
    const auto packed = [&](const Matrix<const T>& X) {
        const kernels::Slivers<T> slivers(memory + ld * H.k, H.width, X.cols);
        kernels::table<T>().packing.pack(X, slivers);
        return slivers;
    };
    for (Index i = 0; i < H.m; i += packed_depth) {
        H.multiply(T(1), packed(Ct.col_range(i, H.adjoint(i).depth)), H.adjoint(i).factor(),
                   T(i == 0 ? 0 : 1), Wt);
    }
    H.multiply(T(1), packed(Wt), H.factor().factor(), T(0), Wt);
    H.multiply(T(-1), packed(Wt), H.vectors().factor(), T(1), Ct);
}

} // namespace

template <class T>
void write_unit_triangle(const Matrix<T>& V)
{
    blas::add_to(T(0), V.row_range(0, V.cols), kernels::Shape::triangle(Uplo::Upper),
                 [](Index i, Index j) { return T(i == j ? 1 : 0); });
}

template <class T>
void apply_one_by_one(const Orthogonal<T>& Q, Form form, const Matrix<T>& C)
{
    for_each_part(Q, form, 1, [&](const Orthogonal<T>& H, Index j) {
        reflect(conjugate_if(form == Form::Adjoint, H.tau_at(0)), H.V, C.row_range(j, C.rows - j));
    });
}

template <class T>
void reflect_by_first_column(T tau, const Matrix<T>& A)
{
    if (A.cols == 1) {
        return;
    }
    if (A.row_stride != 1) {
        reflect<T>(tau, A, A.col_range(1, A.cols - 1));
        return;
    }
    const T top = std::exchange(A(0, 0), T(1));
    larf_left<T>(tau, A.col(0), A.col_range(1, A.cols - 1), nullptr);
    A(0, 0) = top;
}

template <class T>
void factor_one_by_one(const Matrix<T>& A, T* tau)
{
    for (Index j = 0; j < std::min(A.rows, A.cols); ++j) {
        const Index rows = A.rows - j;
        tau[j] = larfg(A(j, j), A.col(j).segment(j + 1, rows - 1));
        reflect_by_first_column(conjugate(tau[j]), A.block(j, j, rows, A.cols - j));
    }
}

template <class T>
bool factor_if_unblocked(const Matrix<T>& A, T* tau)
{
    constexpr Index most_bytes = 40 << 10;
    if (A.row_stride != 1 && A.rows <= 12 && A.cols > kernels::widest_qr_leaf) {
        // Long rows fill the vectors of level 2 operations.
        factor_if_unblocked(A.col_range(0, A.rows), tau);
        apply_one_by_one<T>({A.col_range(0, A.rows), tau}, Form::Adjoint,
                            A.col_range(A.rows, A.cols - A.rows));
        return true;
    }
    if (A.rows <= 5 || is_tiny(A)) {
        factor_tiny(A, tau);
        return true;
    }
    if (A.cols == 1 || (A.cols <= (A.row_stride == 1 ? 4 : 2) && A.rows > 32)) {
        factor_one_by_one(A, tau);
        return true;
    }
    if (A.cols > kernels::widest_qr_leaf || A.rows * A.cols * Index{sizeof(T)} > most_bytes) {
        return false;
    }
    factor_by_leaf(A, tau);
    return true;
}

template <class T>
Index Block<T>::size_for(Index m, Index k)
{
    // It covers the blocks of fewer columns, whose padding may be larger.
    return (m + 3 * k) * (round_up(k, 16) + 16);
}

template <class T>
Block<T>::Block(Index m, Index k, T* memory)
    : V(row_major(memory, m, k, padded<T>(k))), F(column_major(&V(m, 0), k, k, V.row_stride)),
      R(row_major(&F(0, k), k, k, V.row_stride)), work(&R(k, 0))
{
    std::fill_n(F.data, k * F.col_stride, T(0));
}

template <class T>
void Block<T>::factor(const ConstMatrix<T>& A, T* tau) const
{
    copy_to_rows(A, V);
    factor_columns(0, V.cols, tau);
}

template <class T>
void Block<T>::factor_columns(Index first, Index count, T* tau) const
{
    const auto& kernel = kernels::qr<T>();
    const Matrix<T> A = V.block(first, first, V.rows - first, count);
    if (count <= kernel.panel_width) {
        kernel.factor({A, tau + first, larfg<T>, &F(first, first), F.col_stride});
        for (Index i = 0; i < count; ++i) {
            for (Index j = i; j < count; ++j) {
                R(first + i, first + j) = std::exchange(A(i, j), T(i == j ? 1 : 0));
            }
        }
        return;
    }
    const Index n1 = round_up(count / 2, kernel.panel_width);
    const Index n2 = count - n1;
    const Index second = first + n1;
    const Matrix<T> V1 = A.col_range(0, n1);
    const Matrix<T> A2 = A.col_range(n1, n2);
    const Matrix<T> F1 = F.block(first, first, n1, n1);
    const Matrix<T> F12 = F.block(first, second, n1, n2);
    const Matrix<T> R12 = R.block(first, second, n1, n2);
    const Matrix<T> W = row_major(work, n1, n2, V.row_stride);

    factor_columns(first, n1, tau);
    for_each_run(first, second, [&](Index j, Index k) {
        const Block run = part(j, k);
        const Matrix<T> C = V.block(j, second, run.V.rows, n2);
        blas::gemm(T(1), run.V.adjoint(), C, T(0), R12.row_range(0, k));
        blas::gemm(T(1), run.F.adjoint(), R12.row_range(0, k), T(0), W.row_range(0, k));
        blas::gemm(T(-1), run.V, W.row_range(0, k), T(1), C);
    });
    blas::omatcopy(T(1), A2.row_range(0, n1), R12);
    clear(A2.row_range(0, n1));

    factor_columns(second, n2, tau);
    blas::gemm(T(1), V1.row_range(n1, A.rows - n1).adjoint(), A2.row_range(n1, A.rows - n1), T(0), W);
    const Matrix<T> FW = column_major(work + n1 * V.row_stride, n1, n2, V.row_stride);
    blas::gemm(T(-1), F1, W, T(0), FW);
    blas::gemm(T(1), FW, F.block(second, second, n2, n2), T(0), F12);
}

template <class T>
Index Block<T>::first_dependent_column(Index first, Index end) const
{
    for (Index j = first + 1; j < end; ++j) {
        Real<T> above = 0;
        for (Index i = first; i < j; ++i) {
            above += abs1(R(i, j)) / 4096;
        }
        if (std::isless(abs1(R(j, j)), above)) {
            return j;
        }
    }
    return end;
}

template <class T>
void Block<T>::store(const ConstMatrix<T>& upper, const Matrix<T>& A) const
{
    blas::omatcopy(T(1), V, A);
    for (Index j = 0; j < V.cols; ++j) {
        for (Index i = 0; i <= j; ++i) {
            A(i, j) = upper(i, j);
        }
    }
}

template <class T>
void Block<T>::gather(const Orthogonal<T>& Q) const
{
    blas::omatcopy(T(1), Q.V, V);
    write_unit_triangle(V);
    for (Index i = 0; i < V.cols; ++i) {
        work[i] = Q.tau_at(i);
    }
    larft<T>({V, Direction::Forward}, work, F);
}

template <class T>
Index packed_block_size(Index m, Index k)
{
    return round_up(PackedLayout<T>(m, k, nullptr).adjoint_offset(m), 16);
}

template <class T>
void pack_block(const Block<T>& block, Form form, T* packed)
{
    const PackedLayout<T> H(block.V.rows, block.V.cols, packed);
    H.pack_rows(0, block.V);
    kernels::table<T>().packing.pack(form == Form::Adjoint ? block.F.adjoint() : block.F, H.factor());
}

template <class T>
void pack_stored_block(const Matrix<const T>& V, const Matrix<const T>& F, T* memory, T* packed)
{
    const PackedLayout<T> H(V.rows, V.cols, packed);
    const Matrix<T> head = column_major(memory, std::min(V.rows, packed_head_rows), V.cols, packed_head_rows);
    blas::omatcopy(T(1), V.row_range(0, head.rows), head);
    write_unit_triangle(head);
    H.pack_rows(0, head);
    for (Index i = head.rows; i < V.rows; i += packed_head_rows) {
        H.pack_rows(i, V.row_range(i, std::min(packed_head_rows, V.rows - i)));
    }
    kernels::table<T>().packing.pack(F, H.factor());
}

template <class T>
void apply_packed(const Orthogonal<T>& Q, Form form, const T* packed, const Matrix<T>& C)
{
    const PackedLayout<T> H(Q.V.rows, Q.V.cols, packed);
    const Index slab = std::min<Index>(192, round_up(C.cols, H.width));
    const Scratch<T> memory(slab * (H.k + std::max(H.k, packed_depth)));
    if (!memory) {
        apply_one_by_one(Q, form, C);
        return;
    }
    for (Index j = 0; j < C.cols; j += slab) {
        const Matrix<T> columns = C.col_range(j, std::min(slab, C.cols - j));
        if (C.row_stride == 1) {
            apply_to_columns(H, columns, memory.data());
        } else {
            apply_to_rows(H, columns.transposed(), memory.data());
        }
    }
}

template <class T>
void factor_panel(const Matrix<T>& A, T* tau, T* memory, T* packed)
{
    const Index k = std::min(A.rows, A.cols);
    const Orthogonal<T> Q{A.col_range(0, k), tau};
    const Block<T> block(A.rows, k, memory);
    block.factor(Q.V, tau);
    block.store(block.R, A.col_range(0, k));
    pack_block(block, Form::Adjoint, packed);
    if (k < A.cols) {
        apply_packed(Q, Form::Adjoint, packed, A.col_range(k, A.cols - k));
    }
}

template struct Block<float>;
template struct Block<double>;
template struct Block<ComplexFloat>;
template struct Block<ComplexDouble>;
MORSE_FOR_ALL_SCALARS(write_unit_triangle);
MORSE_FOR_ALL_SCALARS(apply_one_by_one);
MORSE_FOR_ALL_SCALARS(reflect_by_first_column);
MORSE_FOR_ALL_SCALARS(factor_one_by_one);
MORSE_FOR_ALL_SCALARS(factor_if_unblocked);
MORSE_FOR_ALL_SCALARS(packed_block_size);
MORSE_FOR_ALL_SCALARS(pack_block);
MORSE_FOR_ALL_SCALARS(pack_stored_block);
MORSE_FOR_ALL_SCALARS(apply_packed);
MORSE_FOR_ALL_SCALARS(factor_panel);

} // namespace morse::lapack
