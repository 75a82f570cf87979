// Triangular solves with one right-hand side.
#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/column_group.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
HWY_NOINLINE void divide_extreme(T& x, const T& d)
{
    x = divide(x, d);
}

template <class T>
MORSE_INLINE Run<T, 1> quotient(Run<T, 1> x, const T* divisor)
{
    using One = Run<T, 1>;
    const One d = One::load(divisor);
    if constexpr (is_complex<T>) {
        const One size = larger(absolute(d), swapped(absolute(d)));
        if (!has_safe_reciprocal(size.first_real())) [[unlikely]] {
            T result = value_of(x);
            divide_extreme(result, *divisor);
            return One::load(&result);
        }
        // Smith's method, without its branch. Only the last two steps wait for x.
        const One direction = d / size;
        const One squares = d * direction;
        return Factor<T, 1>(conjugate(value_of(direction))).times(x) / (squares + swapped(squares));
    } else {
        return x / d;
    }
}

/// Forms the dots of some rows of a group with x, or adds the group to the sums of those rows.
template <bool Transposed, int G, class T>
HWY_NOINLINE void apply_rows(const Columns<const T>& A, Index j, Span rows, const T* x, T* sums)
{
    if constexpr (Transposed) {
        dot_columns(BandGroup<T, G>(A, j), false, rows, 0, x, sums + j);
    } else {
        add_columns(BandGroup<T, G>(A, j), false, rows, 0, x + j, 1, sums);
    }
}

/// The time goes to a chain of divisions. Elements in a block on the diagonal, or next to one, are applied
/// one at a time, so that the longer latency of the vector code for the rest stays off that chain.
template <bool Transposed, bool Lower, class T>
class Substitution {
public:
    /// Conjugating x before and after stands for conjugating A.
    static HWY_NOINLINE void solve(const Columns<const T>& A, Diag diag, const Vector<T>& x)
    {
        StackBuffer<T, most_solved> sums;
        StackBuffer<T, most_solved> solved;
        clear_sums(sums.data(), A.rows);
        const auto step = [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
            solve_group<G>(A, diag, x, j, solved.data(), sums.data());
        };
        if constexpr (forward) {
            for_each_group<block>(0, A.cols, step);
        } else {
            for_each_group_backward<block>(0, A.cols, step);
        }
    }

private:
    using One = Run<T, 1>;
    static constexpr bool forward = Lower != Transposed;
    static constexpr int block = group_size<T>;

    template <int G>
    static MORSE_INLINE void solve_group(const Columns<const T>& A, Diag diag, const Vector<T>& x, Index j,
                                         T* solved, T* sums)
    {
        const Index diagonals = Lower ? A.below : A.above;
        if (diagonals > block) {
            sum_far<G>(A, j, solved, sums);
        }
        const One sign = conjugator<T, 1>(A.conj);
        const auto as_stored = [&](One value)
                                   MORSE_INLINE_LAMBDA { return is_complex<T> ? value * sign : value; };
        T* const first = &x[j];
        const Index stride = x.stride;
        One unknowns[G];
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            unknowns[c] = as_stored(One::load(first + c * stride)) - One::load(sums + j + c);
        }
        const BandGroup<T, G> group(A, j);
        if (diagonals >= std::min<Index>(2 * block, A.rows) - 1) [[likely]] {
            subtract_near(A, group, j, 2 * block, solved, unknowns, std::false_type());
        } else {
            subtract_near(A, group, j, diagonals, solved, unknowns, std::true_type());
        }
        solve_corner<0>(group, j, diagonals, diag, unknowns);
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            unknowns[c].store(solved + j + c);
            as_stored(unknowns[c]).store(first + c * stride);
        }
        }

    /// Completes the group's sums of the terms from beyond the previous block.
    template <int G>
    static MORSE_INLINE void sum_far(const Columns<const T>& A, Index j, const T* solved, T* sums)
    {
        const Index start = j & -block;
        const Span far = forward ? Span{0, start - block} : Span{start + 2 * block, A.rows};
        if (far.empty()) {
            return;
        }
        if constexpr (Transposed) {
            apply_rows<true, G>(A, j, far, solved, sums);
        } else if (forward && j == start) {
            apply_rows<false, block>(A, far.end - block, {start, A.rows}, solved, sums);
        } else if (!forward && G == block) {
            const Index end = std::min(far.end, far.first + block);
            for_each_group<block>(far.first, end, [&]<int Far>(Count<Far>, Index k) MORSE_INLINE_LAMBDA {
                apply_rows<false, Far>(A, k, {0, start + block}, solved, sums);
            });
        }
    }

    /// Subtracts the terms of the solved elements that are not far, the last solved last.
    template <int G, class IsNarrow>
    static MORSE_INLINE void subtract_near(const Columns<const T>& A, const BandGroup<T, G>& group, Index j,
                                           Index diagonals, const T* solved, One (&unknowns)[G],
                                           IsNarrow narrow)
    {
        const Index start = j & -block;
        const Index count =
            forward ? std::min(j, j - start + block) : std::min(A.rows, start + 2 * block) - j - G;
        for (Index gap = std::min(count, diagonals); gap > 0; --gap) {
            const Index k = forward ? j - gap : j + G - 1 + gap;
            const Factor<T, 1> known(solved[k]);
            const T* const column = A.column(k) + j;
            MORSE_UNROLL
            for (int step = 0; step < G; ++step) {
                const int c = forward ? step : G - 1 - step;
                if (!narrow || gap + step <= diagonals) {
                    const One a = One::load(Transposed ? group[c] + k : column + c);
                    unknowns[c] = known.template times_plus<true>(a, unknowns[c]);
                }
            }
        }
    }

    /// Solves with the triangle where the group meets the diagonal.
    template <int Step, int G>
    static MORSE_INLINE void solve_corner(const BandGroup<T, G>& group, Index j, Index diagonals, Diag diag,
                                          One (&x)[G])
    {
        constexpr int known = forward ? Step : G - 1 - Step;
        if (diag == Diag::NonUnit) {
            x[known] = quotient(x[known], group[known] + j + known);
        }
        if constexpr (Step + 1 < G) {
            MORSE_UNROLL
            for (int distance = 1; distance < G - Step; ++distance) {
                const int other = forward ? known + distance : known - distance;
                if (distance <= diagonals) [[likely]] {
                    const Factor<T, 1> a(Transposed ? group[other][j + known] : group[known][j + other]);
                    x[other] = a.template times_plus<true>(x[known], x[other]);
                }
            }
            solve_corner<Step + 1>(group, j, diagonals, diag, x);
        }
    }
};

template <bool Transposed, class T>
void solve(const Columns<const T>& A, Diag diag, const Vector<T>& x)
{
    (A.above < 0 ? Substitution<Transposed, true, T>::solve
                 : Substitution<Transposed, false, T>::solve)(A, diag, x);
}

} // namespace

template <class T>
void fill(SubstitutionKernels<T>& kernels)
{
    kernels = {{solve<false, T>, solve<true, T>}};
}

template void fill(SubstitutionKernels<float>&);
template void fill(SubstitutionKernels<double>&);
template void fill(SubstitutionKernels<ComplexFloat>&);
template void fill(SubstitutionKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();
