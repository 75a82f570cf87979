// Triangular solves with one right-hand side.
#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/column_group.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
HWY_NOINLINE T divide_extreme(T x, T d)
{
    return divide(x, d);
}

template <class T>
MORSE_INLINE Run<T, 1> quotient(Run<T, 1> x, const T* divisor)
{
    using One = Run<T, 1>;
    const One d = One::load(divisor);
    if constexpr (is_complex<T>) {
        const One size = larger(absolute(d), swapped(absolute(d)));
        if (!has_safe_reciprocal(size.first().real())) [[unlikely]] {
            const T result = divide_extreme(x.first(), *divisor);
            return One::load(&result);
        }
        // Smith's method, without its branch. Only the last two steps wait for x.
        const One direction = d / size;
        const One squares = d * direction;
        return Factor<T, 1>(conjugate(direction.first())).times(x) / (squares + swapped(squares));
    } else {
        return x / d;
    }
}

/// Solves with the triangle where a group meets the diagonal, in place. Works on the matrix as stored.
template <bool Transposed, bool Lower, class T, int G>
MORSE_INLINE void solve_corner(const ColumnGroup<T, G>& group, Index j, Index diagonals, Diag diag,
                               Run<T, 1> (&x)[G])
{
    constexpr bool forward = Lower != Transposed;
    MORSE_UNROLL
    for (int step = 0; step < G; ++step) {
        const int known = forward ? step : G - 1 - step;
        if (diag == Diag::NonUnit) {
            x[known] = quotient(x[known], group[known] + j + known);
        }
        MORSE_UNROLL
        for (int distance = 1; step + distance < G; ++distance) {
            const int other = forward ? known + distance : known - distance;
            if (distance <= diagonals) {
                const Factor<T, 1> a(Transposed ? group[other][j + known] : group[known][j + other]);
                x[other] = a.template times_plus<true>(x[known], x[other]);
            }
        }
    }
}

/// Conjugating x before and after stands for conjugating A.
template <bool Transposed, bool Lower, class T>
HWY_NOINLINE void solve_as(const Columns<const T>& matrix, Diag diag, const Vector<T>& vector)
{
    using One = Run<T, 1>;
    const Columns<const T> A = matrix;
    const Vector<T> x = vector;
    const auto as_stored = [&](One value) MORSE_INLINE_LAMBDA {
        return is_complex<T> ? value * conjugator<T, 1>(A.conj) : value;
    };
    StackBuffer<T, most_solved> sums_buffer;
    StackBuffer<T, most_solved> solved_buffer;
    T* const sums = sums_buffer.data();
    T* const solved = solved_buffer.data();
    if (!Transposed) {
        clear_sums(sums, A.rows);
    }

    const auto solve_group = [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
        const ColumnGroup<T, G> group(A, j);
        const Span outside = Lower ? Span{j + G, A.rows} : Span{0, j};
        if (Transposed) {
            dot_columns(group, false, outside, 0, solved, sums + j);
        }
        One unknowns[G];
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            unknowns[c] = as_stored(One::load(&x[j + c])) - One::load(sums + j + c);
        }
        solve_corner<Transposed, Lower>(group, j, Lower ? A.below : A.above, diag, unknowns);
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            unknowns[c].store(solved + j + c);
            as_stored(unknowns[c]).store(&x[j + c]);
        }
        if (!Transposed && !outside.empty()) {
            add_columns(group, false, outside, 0, solved + j, sums);
        }
    };
    if constexpr (Lower != Transposed) {
        for_each_group<group_size<T>>(0, A.cols, solve_group);
    } else {
        for_each_group_backward<group_size<T>>(0, A.cols, solve_group);
    }
}

template <class T>
void solve(const Columns<const T>& A, bool transposed, Diag diag, const Vector<T>& x)
{
    const bool lower = A.above < 0;
    if (transposed) {
        return lower ? solve_as<true, true>(A, diag, x) : solve_as<true, false>(A, diag, x);
    }
    return lower ? solve_as<false, true>(A, diag, x) : solve_as<false, false>(A, diag, x);
}

} // namespace

template <class T>
void fill(SubstitutionKernels<T>& kernels)
{
    kernels = {solve<T>};
}

template void fill(SubstitutionKernels<float>&);
template void fill(SubstitutionKernels<double>&);
template void fill(SubstitutionKernels<ComplexFloat>&);
template void fill(SubstitutionKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
