// Each of these is a chain of dependent operations. Divisions stay off it where they can, and several
// right-hand sides run side by side.
#include "lapack/tridiagonal.hpp"

#include "core/scratch.hpp"
#include "lapack/solve_loops.hpp"
#include "lapack/tiny.hpp"

namespace morse::lapack {
namespace {

constexpr int side_by_side = 4;

/// Calls body<Cols>(group) for groups of columns.
template <class T, class Body>
void for_each_group(const Matrix<T>& B, const Body& body)
{
    for_each_column_group(B, side_by_side, 2, [&](const Matrix<T>& group) {
        tiny::with_constant<side_by_side>(group.cols,
                                          [&]<int Cols>() { body.template operator()<Cols>(group); });
    });
}

/// What a step of gtsv does to a right-hand side.
template <class T>
struct Step {
    T multiplier;
    bool swaps;

    /// Finishes b[0], which `current` stands for, and returns what stands for b[1].
    MORSE_INLINE T apply(T current, T* b) const
    {
        const T next = b[1];
        b[0] = swaps ? next : current;
        return swaps ? current - multiplier * next : next - multiplier * current;
    }
};

/// Takes the steps from `first` to `end`, on b too unless that is null, and records them. Returns where it
/// stopped.
template <class T, class Record>
MORSE_INLINE Index eliminate(T* dl, T* d, T* du, T* b, Index n, Index first, Index end, const Record& record)
{
    T diagonal = d[first];
    T upper = du[first];
    T current = b != nullptr ? b[first] : T(0);
    Index i = first;
    for (; i < end; ++i) {
        const T lower = dl[i];
        const T next = d[i + 1];
        const T beyond = i + 2 < n ? du[i + 1] : T(0);
        const auto ratio = [](T x, T y) { return is_complex<T> ? quotient(x, y) : divide(x, y); };
        Step<T> step{};
        if (std::isgreaterequal(abs1(diagonal), abs1(lower))) {
            if (diagonal == T(0)) {
                break;
            }
            step = {ratio(lower, diagonal), false};
            d[i] = diagonal;
            du[i] = upper;
            dl[i] = i + 2 < n ? T(0) : lower;
            diagonal = next - step.multiplier * upper;
            upper = beyond;
        } else {
            step = {ratio(diagonal, lower), true};
            d[i] = lower;
            du[i] = next;
            dl[i] = i + 2 < n ? beyond : lower;
            diagonal = upper - step.multiplier * next;
            upper = -step.multiplier * beyond;
        }
        if (b != nullptr) {
            current = step.apply(current, b + i);
        }
        record(i, step);
    }
    d[i] = diagonal;
    if (b != nullptr) {
        b[i] = current;
    }
    if (i + 1 < n) {
        du[i] = upper;
    }
    return i;
}

template <int Cols, class T>
void repeat_steps(const Step<T>* steps, const Matrix<T> B)
{
    T current[Cols];
    MORSE_UNROLL
    for (int c = 0; c < Cols; ++c) {
        current[c] = B(0, c);
    }
    for (Index i = 0; i + 1 < B.rows; ++i) {
        const Step<T> step = steps[i];
        MORSE_UNROLL
        for (int c = 0; c < Cols; ++c) {
            current[c] = step.apply(current[c], B.data + i + c * B.col_stride);
        }
    }
    MORSE_UNROLL
    for (int c = 0; c < Cols; ++c) {
        B(B.rows - 1, c) = current[c];
    }
}

template <int Cols, class T>
MORSE_INLINE void substitute_back(const T* d, const T* du, const T* du2, const Matrix<T> B)
{
    T near[Cols] = {};
    T far[Cols] = {};
    for (Index i = B.rows - 1; i >= 0; --i) {
        const T diagonal = d[i];
        const T first = i + 1 < B.rows ? du[i] : T(0);
        const T second = i + 2 < B.rows ? du2[i] : T(0);
        const bool is_safe = has_safe_reciprocal(diagonal);
        const T scale = reciprocal(is_safe ? diagonal : T(1));
        MORSE_UNROLL
        for (int c = 0; c < Cols; ++c) {
            T& x = B.data[i + c * B.col_stride];
            const T sum = x - second * far[c] - first * near[c];
            far[c] = near[c];
            x = near[c] = is_safe ? sum * scale : divide(sum, diagonal);
        }
    }
}

/// Factors L D L^H, and calls visit(i, L(i, i - 1)) for each row while the next pivot is on its way.
template <class T, class Visit>
Index factor_ldl(Index n, Real<T>* d, T* e, Visit visit)
{
    // Where its square is in range, e need not wait for the division.
    constexpr auto limit = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p60 : 0x1p500);
    Real<T> pivot = n > 0 ? d[0] : 0;
    T multiplier = 0;
    for (Index i = 0; i < n; ++i) {
        d[i] = pivot;
        if (std::islessequal(pivot, Real<T>(0))) {
            return i + 1;
        }
        visit(i, multiplier);
        if (i + 1 < n) {
            const T lower = e[i];
            if (std::isless(abs1(lower), limit) && std::isgreater(abs1(lower), 1 / limit)) [[likely]] {
                const Real<T> next = d[i + 1] - std::real(lower * conjugate(lower)) / pivot;
                multiplier = lower / pivot;
                pivot = next;
            } else {
                multiplier = lower / pivot;
                pivot = d[i + 1] - std::real(multiplier * conjugate(lower));
            }
            e[i] = multiplier;
        }
    }
    return 0;
}

/// Solves with L.
template <int Cols, class T>
void ldl_forward(bool is_upper, const T* e, const Matrix<T> B)
{
    T x[Cols] = {};
    for (Index i = 0; i < B.rows; ++i) {
        const T multiplier = i > 0 ? conjugate_if(is_upper, e[i - 1]) : T(0);
        MORSE_UNROLL
        for (int c = 0; c < Cols; ++c) {
            T& b = B.data[i + c * B.col_stride];
            b = x[c] = b - multiplier * x[c];
        }
    }
}

/// Solves with D L^H. The right-hand sides are in `y`, which is laid out as X and may be X.
template <int Cols, class T>
void ldl_backward(bool is_upper, const Real<T>* d, const T* e, const T* y, const Matrix<T> X)
{
    T x[Cols] = {};
    for (Index i = X.rows - 1; i >= 0; --i) {
        const T multiplier = i + 1 < X.rows ? conjugate_if(!is_upper, e[i]) : T(0);
        const Real<T> diagonal = d[i];
        const bool shares_division = Cols * parts<T> > 1 && has_safe_reciprocal(diagonal);
        const Real<T> scale = 1 / (shares_division ? diagonal : 1);
        MORSE_UNROLL
        for (int c = 0; c < Cols; ++c) {
            const Index at = i + c * X.col_stride;
            X.data[at] = x[c] = (shares_division ? y[at] * scale : y[at] / diagonal) - multiplier * x[c];
        }
    }
}

/// LAPACK's format has no room for the multipliers, so columns after the first take them a batch at a time.
template <class T>
[[gnu::noinline]] Index eliminate_in_batches(T* dl, T* d, T* du, const Matrix<T>& B)
{
    constexpr Index batch = 1024;
    StackBuffer<T, batch * sizeof(Step<T>) / sizeof(T)> memory;
    auto* const steps = reinterpret_cast<Step<T>*>(memory.data());
    const Index n = B.rows;
    for (Index first = 0; first + 1 < n; first += batch) {
        const Index end = std::min(first + batch, n - 1);
        const Index reached = eliminate(dl, d, du, B.data, n, first, end,
                                        [=](Index i, Step<T> step) { steps[i - first] = step; });
        for_each_group(B.block(first, 1, reached - first + 1, B.cols - 1),
                       [&]<int Cols>(const Matrix<T>& X) { repeat_steps<Cols>(steps, X); });
        if (reached < end) {
            return reached;
        }
    }
    return n - 1;
}

} // namespace

template <class T>
Index gtsv(T* dl, T* d, T* du, const Matrix<T>& B)
{
    const Index n = B.rows;
    if (n == 0) {
        return 0;
    }
    const Index reached = n == 1       ? 0
                          : B.cols > 1 ? eliminate_in_batches(dl, d, du, B)
                                       : eliminate(dl, d, du, B.cols > 0 ? B.data : nullptr, n, 0, n - 1,
                                                   [](Index, Step<T>) {});
    if (d[reached] == T(0)) {
        return reached + 1;
    }
    if (B.cols == 1) {
        substitute_back<1>(d, du, dl, column_major(B.data, n, 1, n));
    } else {
        for_each_group(B, [&]<int Cols>(const Matrix<T>& X) { substitute_back<Cols>(d, du, dl, X); });
    }
    return 0;
}

template <class T>
Index pttrf(Index n, Real<T>* d, T* e)
{
    return factor_ldl(n, d, e, [](Index, T) {});
}

template <class T>
void pttrs(Uplo uplo, const Real<T>* d, const T* e, const Matrix<T>& B)
{
    for_each_group(B, [&]<int Cols>(const Matrix<T>& X) {
        ldl_forward<Cols>(uplo == Uplo::Upper, e, X);
        ldl_backward<Cols>(uplo == Uplo::Upper, d, e, X.data, X);
    });
}

template <class T>
Index ptsv(Real<T>* d, T* e, const Matrix<T>& B)
{
    const Index n = B.rows;
    if (B.cols == 1 && n >= 32) {
        // B must stay as it is if the factorization fails.
        if (const Scratch<T> memory(n); memory) {
            const Index info = factor_ldl(
                n, d, e, [b = B.data, y = memory.data(), last = T(0)](Index i, T multiplier) mutable {
                    y[i] = last = b[i] - multiplier * last;
                });
            if (info == 0) {
                ldl_backward<1>(false, d, e, memory.data(), B);
            }
            return info;
        }
    }
    const Index info = pttrf(n, d, e);
    if (info == 0) {
        pttrs(Uplo::Lower, d, e, B);
    }
    return info;
}

MORSE_FOR_ALL_SCALARS(gtsv);
MORSE_FOR_ALL_SCALARS(pttrf);
MORSE_FOR_ALL_SCALARS(pttrs);
MORSE_FOR_ALL_SCALARS(ptsv);

} // namespace morse::lapack
