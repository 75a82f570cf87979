#include "tile/orthogonal.hpp"

#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/scale.hpp"
#include "lapack/householder.hpp"
#include "tile/factorization.hpp"
#include "tile/qr.hpp"

namespace morse::tile {
namespace {

using lapack::Block;
using lapack::Form;
using lapack::Orthogonal;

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
    return size < 5000 || is_complex<T> ? 96 : 144;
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

/// Writes out the ones and zeros that Householder vectors imply.
template <class T>
void write_unit_triangle(const Matrix<T>& V)
{
    for (Index j = 0; j < V.cols; ++j) {
        for (Index i = 0; i <= j; ++i) {
            V(i, j) = T(i == j ? 1 : 0);
        }
    }
}

/// Replaces the vectors of I - V F V^H by that matrix times (X, 0), for an upper triangular X or, if X has
/// no data, the identity. F may be the upper triangle of V, and `memory` holds a square of V's width.
template <class T>
void expand_block(const Matrix<T>& V, const Matrix<T>& F, const Matrix<T>& X, T* memory)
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

// The three paths of the factorization return false if memory is refused, before any change to the matrix.

template <class T>
bool geqrf_by_blocks(const Matrix<T>& A, T* tau, Index nb)
{
    const Index block_elements = Block<T>::size_for(A.rows, nb);
    const Scratch<T> memory(block_elements + lapack::packed_block_size<T>(A.rows, nb));
    if (!memory) {
        return false;
    }
    for (Index j = 0; j < std::min(A.rows, A.cols); j += nb) {
        const Index k = std::min({nb, A.rows - j, A.cols - j});
        const Matrix<T> rest = A.block(j, j + k, A.rows - j, A.cols - j - k);
        T* packed = rest.empty() ? nullptr : memory.data() + block_elements;
        const auto Q = lapack::factor_panel(A.block(j, j, rest.rows, k), tau + j, memory.data(), packed);
        apply_on_threads(Q, Form::Adjoint, packed, rest);
    }
    return true;
}

template <class T>
bool geqrf_by_tiles(const char* routine, const Matrix<T>& A, T* tau, Index nb)
{
    const Index order = std::min(A.rows, A.cols);
    Factorization<T> job(routine, A, nb,
                         static_cast<double>(A.rows * A.cols) * static_cast<double>(order) * 2 / 3);
    const Index slots = runtime::available_threads() <= 4 ? 2 : 3;
    const Index work_size = Block<T>::size_for(A.rows, nb);
    const Index packed_size = lapack::packed_block_size<T>(A.rows, nb);
    const Scratch<T> memory(work_size + slots * packed_size);
    if (!memory) {
        return false;
    }
    TileMatrix<T> taus(column_major(tau, order, 1, order), nb, 1, 1);
    TileMatrix<T> work(column_major(memory.data(), work_size, 1, work_size), work_size, 1, 1);
    TileMatrix<T> packed(column_major(memory.data() + work_size, packed_size, slots, packed_size),
                         packed_size, 1, 1);
    const auto submit = [&](auto& executor, auto& /*info*/) {
        submit_geqrf(executor, job.tiles(), taus, work, packed);
    };
    return job.run(submit, taus, work, packed).has_value();
}

/// The rows of a slice of a tall matrix that stays in cache, or 0 if the matrix is not so tall.
template <class T>
Index slice_rows(const Matrix<T>& A)
{
    if (A.cols <= 4 || A.cols > 256 || A.rows < 32 * A.cols) {
        return 0;
    }
    const Index rows = std::max(8 * A.cols, (256 << 10) / Index{sizeof(T)} / round_up(A.cols, 16));
    return A.rows >= 4 * rows ? rows : 0;
}

/// Each slice of the rows below the first n is reduced to a triangle, on its own. That leaves the first n
/// coordinates alone, so the reflections of the short stack of these rows and the triangles have the tau and
/// the R of the whole matrix, and its vectors once each slice's reduction is undone.
template <class T>
bool geqrf_by_slices(const char* routine, const Matrix<T>& A, T* tau, Index most_rows)
{
    const Index n = A.cols;
    const Index slices = ceil_div(A.rows - n, most_rows);
    const Index threads = std::min<Index>(runtime::threads_for(block_time(A, n)), slices);
    const Index own_size = Block<T>::size_for(most_rows, n) + round_up(n, 16);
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

    // A slice keeps its triangular factor F where its R would be.
    for_each_slice([&](const Matrix<T>& slice, const Matrix<T>& R, T* own) {
        const Block<T> block(slice.rows, n, own);
        block.factor(slice, own + Block<T>::size_for(most_rows, n));
        block.store(block.F, slice);
        blas::add_to(T(0), R, {}, [&](Index i, Index j) { return i <= j ? block.R(i, j) : T(0); });
    });
    blas::omatcopy(T(1), A.row_range(0, n), stack.row_range(0, n));
    const Index next_rows = slice_rows(stack);
    if (!(next_rows > 0 && geqrf_by_slices(routine, stack, tau, next_rows)) &&
        !geqrf_by_blocks(stack, tau, std::min(n, block_size<T>(n)))) {
        lapack::factor_one_by_one(stack, tau);
    }
    blas::omatcopy(T(1), stack.row_range(0, n), A.row_range(0, n));

    for_each_slice([&](const Matrix<T>& slice, const Matrix<T>& X, T* own) {
        expand_block(slice, slice.row_range(0, n), X, own);
    });
    return true;
}

/// Applies Q's reflections, a block at a time, to matrices of at most `cols` columns.
template <class T>
class BlockApplier {
public:
    BlockApplier(const Orthogonal<T>& Q, Index cols)
        : is_tall_(Q.V.rows > std::max<Index>(1024, 8 * cols)),
          nb_(std::min(Q.V.cols, block_size<T>(std::min(Q.V.rows, 2 * cols)))),
          block_size_(Block<T>::size_for(is_tall_ ? 0 : Q.V.rows, nb_)),
          memory_(block_size_ +
                  (is_tall_ ? nb_ * std::max(nb_, cols) : lapack::packed_block_size<T>(Q.V.rows, nb_)))
    {
    }

    explicit operator bool() const { return static_cast<bool>(memory_); }
    Index nb() const { return nb_; }
    /// Room for nb x nb elements, which apply() overwrites.
    T* work() const { return memory_.data() + block_size_; }

    /// Returns the block's triangular factor, which lasts until the next call.
    Matrix<T> apply(const Orthogonal<T>& H, const Matrix<T>& C) const
    {
        const Index k = H.V.cols;
        if (!is_tall_ && !C.empty()) {
            const Block<T> block(H.V.rows, k, memory_.data());
            block.gather(H);
            lapack::pack_block(block, Form::Plain, work());
            apply_on_threads(H, Form::Plain, work(), C);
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
            lapack::larfb(V, Uplo::Upper, F, C, {work(), k, C.cols, C.cols, 1});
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

} // namespace

template <class T>
void geqrf(const char* routine, const Matrix<T>& A, T* tau)
{
    const Index order = std::min(A.rows, A.cols);
    const Index forced = settings().tile_size;
    const Index nb = forced != 0 ? forced : block_size<T>(order);
    const Index slice = forced == 0 ? slice_rows(A) : 0;
    if (slice > 0 && geqrf_by_slices(routine, A, tau, slice)) {
        return;
    }
    if ((forced != 0 ? A.rows > forced : order >= (is_complex<T> ? 160 : 200)) &&
        geqrf_by_tiles(routine, A, tau, nb)) {
        return;
    }
    log_recursive(routine, A);
    if (!lapack::factor_if_unblocked(A, tau) && !geqrf_by_blocks(A, tau, std::min(order, nb))) {
        lapack::factor_one_by_one(A, tau);
    }
}

template <class T>
void orgqr(const Orthogonal<T>& Q, const Matrix<T>& A)
{
    const Index k = Q.V.cols;
    if (k < A.cols) {
        set_to_zero(A.col_range(k, A.cols - k));
    }
    for (Index j = k; j < A.cols; ++j) {
        A(j, j) = 1;
    }
    // Only then does a block repay its triangular factor.
    if (k >= 4 && A.cols > 12 && parts<T> * A.rows * A.cols > 3600) {
        if (const BlockApplier<T> blocks(Q, A.cols); blocks) {
            for (Index j = (k - 1) / blocks.nb() * blocks.nb(); j >= 0; j -= blocks.nb()) {
                const Index count = std::min(blocks.nb(), k - j);
                const Matrix<T> F =
                    blocks.apply(Q.part(j, count), A.block(j, j + count, A.rows - j, A.cols - j - count));
                expand_block(A.block(j, j, A.rows - j, count), F, {}, blocks.work());
                set_to_zero(A.block(0, j, j, count));
            }
            return;
        }
    }
    for (Index j = k - 1; j >= 0; --j) {
        lapack::reflect_by_first_column(Q.tau_at(j), A.block(j, j, A.rows - j, A.cols - j));
        blas::scal(-Q.tau_at(j), A.col(j).segment(j + 1, A.rows - j - 1));
        A(j, j) = T(1) - Q.tau_at(j);
        for (Index i = 0; i < j; ++i) {
            A(i, j) = 0;
        }
    }
}

MORSE_FOR_ALL_SCALARS(geqrf);
MORSE_FOR_ALL_SCALARS(orgqr);

} // namespace morse::tile
