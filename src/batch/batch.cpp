#include "batch/batch.hpp"

#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "kernels/table.hpp"
#include "lapack/inverse.hpp"
#include "runtime/threads.hpp"
#include "tile/solvers.hpp"

namespace morse::batch {
namespace {

template <class T>
Index invert(const Matrix<T>& A, lapack::Pivot* ipiv, T* column)
{
    const Index info = tile::getrf(A, ipiv);
    return info != 0 ? info : lapack::getri(A, ipiv, {column, A.rows, 1});
}

/// Returns LAPACK's info, or -1 if a large matrix cannot have memory for its pivots and one column.
template <class T>
__attribute__((noinline)) Index invert_large(const Matrix<T>& A)
{
    constexpr Index most_on_stack = 256;
    if (A.rows <= most_on_stack) {
        lapack::Pivot ipiv[most_on_stack];
        StackBuffer<T, most_on_stack> column;
        return invert(A, ipiv, column.data());
    }
    const Scratch<lapack::Pivot> ipiv(A.rows);
    const Scratch<T> column(A.rows);
    return ipiv && column ? invert(A, ipiv.data(), column.data()) : -1;
}

template <class T>
Index invert(const Matrix<const T>& A, const Matrix<T>& X)
{
    if (A.data != X.data) {
        blas::omatcopy(T(1), A, X);
    }
    if (A.rows > kernels::inverse_leaf_order) {
        return invert_large(X);
    }
    lapack::Pivot ipiv[kernels::inverse_leaf_order];
    StackBuffer<T, kernels::inverse_leaf_order> column;
    return invert(X, ipiv, column.data());
}

template <class T>
void run_member(const Problem<T>& p, Index i)
{
    const Matrix<const T> A = column_major(p.A[i], p.n, p.n, p.A.ld);
    const Matrix<T> X = column_major(p.result[i], p.n, p.cols, p.result.ld);
    const bool upper = p.uplo == Uplo::Upper;
    const tile::Op transposition = p.conjugate ? tile::Op::Adjoint : tile::Op::Transpose;
    switch (p.action) {
    case Action::Invert:
        p.info[i] = static_cast<std::int32_t>(invert(A, X));
        break;
    case Action::Getrf:
        p.info[i] = static_cast<std::int32_t>(tile::getrf(X, p.new_pivots[i]));
        break;
    case Action::Getrs:
        tile::getrs(p.transpose ? transposition : tile::Op::None, A, p.given_pivots[i], X);
        break;
    case Action::Potrf:
        p.info[i] = static_cast<std::int32_t>(tile::potrf(upper ? X.transposed() : X));
        break;
    case Action::Potrs:
        tile::potrs(upper && is_complex<T> ? A.adjoint() : (upper ? A.transposed() : A), X);
        break;
    }
}

/// Beyond these orders, a matrix fills the vectors well enough by itself.
template <class T>
bool suits_lanes(const Problem<T>& p, Index width)
{
    const bool solves = p.action == Action::Getrs || p.action == Action::Potrs;
    const Index largest = width >= 8 ? kernels::largest_interleaved_order : 4 * width;
    return width > 1 && std::max(p.n, p.cols) <= largest && (solves || p.n == p.cols);
}

template <class T>
void run_by_lanes(const Problem<T>& p, runtime::Range members, T* memory)
{
    const auto& kernel = kernels::table<T>().batch;
    const Index end = members.first + members.count;
    for (Index first = members.first; first < end; first += kernel.width) {
        std::uint32_t left = kernel.run(p, first, std::min(kernel.width, end - first), memory);
        for (Index i = first; left != 0; ++i, left >>= 1U) {
            if ((left & 1U) != 0) {
                run_member(p, i);
            }
        }
    }
}

template <class T>
void run_members(const Problem<T>& p, runtime::Range members, Index width)
{
    if (p.info != nullptr) {
        std::fill_n(p.info + members.first, members.count, 0);
    }
    if (p.n == 0 || p.cols == 0) {
        return;
    }
    if (width > 1) {
        if (const Scratch<T> memory(width * p.elements_per_lane()); memory) {
            run_by_lanes(p, members, memory.data());
            return;
        }
    }
    for (Index i = members.first; i < members.first + members.count; ++i) {
        run_member(p, i);
    }
}

} // namespace

template <class T>
void run(const Problem<T>& problem)
{
    const Index lanes = kernels::table<T>().batch.width;
    const Index width = suits_lanes(problem, lanes) ? lanes : 1;
    const auto n = static_cast<double>(problem.n);
    const double share_of_cube = problem.action == Action::Invert ? 1 : 0.3;
    const double each =
        blas::product_time<T>(share_of_cube * n * (n + 16) * static_cast<double>(problem.cols + 4));
    const double total = each * static_cast<double>(problem.count);
    const int threads = runtime::threads_for(total);
    // A few large members each take all the threads in turn.
    const bool shares_members = problem.count < 4 * threads && runtime::threads_for(each / 64) == threads;
    const Index pieces = shares_members ? 1 : std::min<Index>(threads, ceil_div(problem.count, width));
    runtime::parallel_for(pieces, threads, [&](Index piece) {
        run_members(problem, runtime::share(problem.count, width, pieces, piece), width);
    });
}

MORSE_FOR_ALL_SCALARS(run);

} // namespace morse::batch
