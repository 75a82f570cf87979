#include "spectral/nonsymmetric/geev.hpp"

#include <utility>

#include "blas/level1.hpp"
#include "lapack/scaling.hpp"
#include "runtime/threads.hpp"
#include "spectral/nonsymmetric/balance.hpp"
#include "spectral/nonsymmetric/diagonal_blocks.hpp"
#include "spectral/nonsymmetric/eigenvectors.hpp"
#include "spectral/nonsymmetric/hessenberg.hpp"
#include "spectral/nonsymmetric/largest.hpp"
#include "spectral/nonsymmetric/pairs.hpp"
#include "spectral/nonsymmetric/sizes.hpp"
#include "spectral/nonsymmetric/tasks.hpp"
#include "spectral/nonsymmetric/window.hpp"

namespace morse::spectral::nonsymmetric {
namespace {

/// A = Z S Z^H. S replaces A, but only its diagonal blocks do if Z has no rows.
template <class T>
Index decompose(const Matrix<T>& A, Span active, const Matrix<T>& Z, T* memory)
{
    const Index n = A.cols;
    const bool has_vectors = Z.rows > 0;
    if (active.size() <= 1) {
        if (has_vectors) {
            blas::set_band(T(0), T(1), whole(Z));
        }
        return 0;
    }
    if (n <= largest_plain()) {
        const Window<T> window(n, has_vectors, memory);
        blas::omatcopy(T(1), A, window.H);
        window.reduce(active, A, nullptr);
        clear_below_subdiagonal(window.H);
        const Index failed = window.iterate();
        blas::omatcopy(T(1), window.H, A);
        if (has_vectors) {
            blas::omatcopy(T(1), window.V, Z);
        }
        return failed;
    }
    T* const tau = memory;
    gehrd(A, active, tau, memory + in_lines(n));
    if (has_vectors) {
        orghr<T>(A, active, tau, Z);
    }
    clear_below_subdiagonal(A);
    // Z is the identity outside the active rows.
    return hseqr<T>({A, has_vectors, has_vectors ? Z.row_range(active.first, active.size()) : Z}, active,
                    memory);
}

/// Multiplies those of S by to / from.
template <class T>
void scale_eigenvalues(const Matrix<T>& S, Real<T> from, Real<T> to, const Eigenvalues<Real<T>>& values)
{
    using R = Real<T>;
    for (const Vector<R>& part : {values.re, values.im}) {
        lapack::lascl<R>(from, to, whole(column_major(part.data, 1, S.cols, part.stride)));
    }
    if constexpr (!is_complex<T>) {
        keep_pairs<R>(S, values.im);
    }
}

/// Takes a vector of the balanced matrix to one of the caller's.
template <class T>
void unbalance(const Vector<T>& x, Span active, const Real<T>* record, const Real<T>* factors)
{
    if (factors != nullptr) {
        for (Index i = active.first; i < active.end; ++i) {
            x.data[i] *= factors[i];
        }
    }
    for (Index i = active.first - 1; i >= 0; --i) {
        std::swap(x[i], x[static_cast<Index>(record[i]) - 1]);
    }
    for (Index i = active.end; i < x.size; ++i) {
        std::swap(x[i], x[static_cast<Index>(record[i]) - 1]);
    }
}

/// Gives a vector unit length, and makes its largest element real.
template <class R>
void normalize(const Vector<R>& re, const Vector<R>& im, R length)
{
    const R scale = 1 / length;
    Index largest = 0;
    R most = 0;
    for (Index i = 0; i < re.size; ++i) {
        const R x = re[i] * scale;
        const R y = im[i] * scale;
        const R square = x * x + y * y;
        largest = square > most ? i : largest;
        most = std::max(most, square);
    }
    const R unit = scale / std::sqrt(most);
    const R c = re[largest] * unit * scale;
    const R s = im[largest] * unit * scale;
    if (re.stride == 1) {
        blas::rot(re, im, c, s);
    } else {
        blas::scal<std::complex<R>>({c, -s}, {reinterpret_cast<std::complex<R>*>(re.data), re.size, 1});
    }
    im[largest] = 0;
}

/// Of one column, or two that hold the parts of a vector.
template <class T>
void normalize(const Matrix<T>& x)
{
    using R = Real<T>;
    const R length = blas::nrm2<T>(x.col(0));
    if constexpr (is_complex<T>) {
        auto* const reals = reinterpret_cast<R*>(x.data);
        normalize<R>({reals, x.rows, 2}, {reals + 1, x.rows, 2}, length);
    } else if (x.cols == 2) {
        const auto [smaller, larger] = std::minmax({length, blas::nrm2<T>(x.col(1))});
        normalize<R>(x.col(0), x.col(1), larger * std::sqrt(1 + smaller / larger * (smaller / larger)));
    } else {
        blas::scal(1 / length, x.col(0));
    }
}

template <class T>
void finish_vectors(const Matrix<T>& S, Hand hand, const Matrix<T>& V, Span active, const Real<T>* record,
                    T* memory)
{
    const Index n = S.cols;
    auto* const factors = reinterpret_cast<Real<T>*>(memory);
    bool is_scaled = false;
    for (Index i = active.first; i < active.end; ++i) {
        factors[i] = hand == Hand::Right ? record[i] : 1 / record[i];
        is_scaled = is_scaled || record[i] != 1;
    }
    const int threads = is_worth_sharing<T>(n) ? runtime::threads_for(4 * blas::pass_time(V)) : 1;
    runtime::parallel_for(threads, threads, [&](Index piece) {
        const auto [first, count] = runtime::share(n, 1, threads, piece);
        for (Index j = first; j < first + count; ++j) {
            // A pair is done at its second column.
            if (j + 1 < n && order_before(S, j + 2) == 2) {
                continue;
            }
            const Matrix<T> x = V.col_range(j + 1 - order_before(S, j + 1), order_before(S, j + 1));
            for (Index part = 0; part < x.cols; ++part) {
                unbalance(x.col(part), active, record, is_scaled ? factors : nullptr);
            }
            normalize(x);
        }
    });
}

} // namespace

template <class T>
Index geev_size(Index order, bool has_vectors)
{
    const Index for_form = order <= largest_plain()
                               ? Window<T>::size_for(order, has_vectors)
                               : std::max(in_lines(order) + gehrd_size<T>(order), hseqr_size<T>(order));
    return in_lines(order) + std::max(for_form, has_vectors ? eigenvectors_size<T>(order, true) : 0);
}

template <class T>
Index geev(const Matrix<T>& A, Real<T> norm, const Eigenvalues<Real<T>>& values, const Matrix<T>& left,
           const Matrix<T>& right, T* memory)
{
    using R = Real<T>;
    const Index n = A.cols;
    const R small = std::sqrt(std::numeric_limits<R>::min()) / ulp<T>;
    const R safe_norm = norm == 0 ? 0 : std::clamp(norm, small, 1 / small);
    if (safe_norm != norm) {
        lapack::lascl<T>(norm, safe_norm, whole(A));
    }
    auto* const record = reinterpret_cast<R*>(memory);
    memory += in_lines(n);
    const Span active = balance(A, true, safe_norm, record);
    const Index failed = decompose(A, active, right.rows > 0 ? right : left, memory);

    read_eigenvalues<T>(A, {0, n}, values);
    if (safe_norm != norm) {
        scale_eigenvalues(A, safe_norm, norm, values);
    }
    if (failed > 0 || left.rows + right.rows == 0) {
        return failed;
    }
    if (left.rows > 0 && right.rows > 0) {
        blas::omatcopy(T(1), right, left);
    }
    // Balancing may have enlarged what lies outside the active block.
    const R bound = active.size() == n ? 2 * safe_norm * static_cast<R>(n) : largest_part<T>(A, 1);
    for (const Hand hand : {Hand::Left, Hand::Right}) {
        if (const Matrix<T>& V = hand == Hand::Left ? left : right; V.rows > 0) {
            find_eigenvectors<T>(A, bound, hand, true, V, memory);
            finish_vectors(A, hand, V, active, record, memory);
        }
    }
    return 0;
}

MORSE_FOR_ALL_SCALARS(geev_size);
MORSE_FOR_ALL_SCALARS(geev);

} // namespace morse::spectral::nonsymmetric
