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
template <bool Transposed, bool IsBand, int G, class T>
HWY_NOINLINE void apply_rows(const Columns<const T>& A, Index j, Span rows, const T* x, T* sums)
{
    const std::conditional_t<IsBand, BandGroup<T, G>, DenseGroup<T, G>> group(A, j);
    const Index lead = rows.first & (width<T> - 1);
    if constexpr (Transposed) {
        dot_columns(group, false, rows, lead, x, sums + j);
    } else {
        add_columns(group, false, rows, lead, x + j, 1, sums);
    }
}

/// The time goes to a chain of divisions. Elements in a block on the diagonal, or next to one, are applied
/// one at a time, so that the longer latency of the vector code for the rest stays off that chain.
template <bool Transposed, bool Lower, bool IsBand, class T>
class Substitution {
public:
    static HWY_NOINLINE void solve(const Columns<const T>& A, Diag diag, const Vector<T>& x)
    {
        StackBuffer<T, most_solved> sums;
        StackBuffer<T, most_solved> solved;
        clear_sums(sums.data(), A.rows);
        const auto step = [&]<int G>(Count<G>, Index j) MORSE_INLINE_LAMBDA {
            if (IsBand && A.cols >= 128) {
                prefetch<G>(A, forward ? j + 24 : j - 24);
            }
            solve_group<G>(A, diag, x, j, solved.data(), sums.data());
        };
        if constexpr (forward) {
            for_each_group<block, divisor>(0, A.cols, step);
        } else {
            for_each_group_backward<block, divisor>(0, A.cols, step);
        }
    }

private:
    using One = Run<T, 1>;
    static constexpr bool forward = Lower != Transposed;
    static constexpr int block = group_size<T>;
    /// Bands make do with fewer sizes of group.
    static constexpr int divisor = IsBand ? block : 2;

    /// How many diagonals lie beside the main one, as far as near terms are concerned.
    static MORSE_INLINE Index reach(const Columns<const T>& A)
    {
        return IsBand ? std::max(A.below, A.above) : 2 * block;
    }

    /// A band this long may be part of one that comes from memory, in runs too short for the hardware to
    /// follow.
    template <int G>
    static MORSE_INLINE void prefetch(const Columns<const T>& A, Index j)
    {
        const Index bytes = (reach(A) + 1) * Index{sizeof(T)};
        for (Index c = j; c < j + G; ++c) {
            const auto* const run =
                reinterpret_cast<const char*>(A.data + c * (A.ld + 1) - (Lower ? 0 : reach(A)));
            for (Index byte = 0; byte < bytes; byte += 64) {
                __builtin_prefetch(run + byte);
            }
        }
    }

    /// A narrow band has near terms only.
    static MORSE_INLINE bool has_far_terms(const Columns<const T>& A) { return reach(A) >= 2 * block; }

    /// Conjugating x before and after stands for conjugating A.
    template <int G>
    static MORSE_INLINE void solve_group(const Columns<const T>& A, Diag diag, const Vector<T>& x, Index j,
                                         T* solved, T* sums)
    {
        // With no divisions to hide behind, scalar work on the previous block would cost more than it saves.
        // Not so for columns of doubles, where doing without it made the time vary twofold between processes.
        const bool is_quick =
            diag == Diag::Unit && !is_complex<T> && (Transposed ? A.rows > 32 : std::is_same_v<T, float>);
        const Index lag = is_quick ? 0 : block;
        if (has_far_terms(A)) {
            sum_far<G>(A, j, lag, solved, sums);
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
        const DenseGroup<T, G> group(A, j);
        subtract_near(A, group, j, lag, solved, unknowns);
        solve_corner<0>(group, j, reach(A), diag, unknowns);
        MORSE_UNROLL
        for (int c = 0; c < G; ++c) {
            unknowns[c].store(solved + j + c);
            as_stored(unknowns[c]).store(first + c * stride);
        }
    }

    /// Completes the group's sums of the terms that lie more than `lag` before its block.
    template <int G>
    static MORSE_INLINE void sum_far(const Columns<const T>& A, Index j, Index lag, const T* solved, T* sums)
    {
        const Index start = j & -block;
        const Span far = forward ? Span{0, start - lag} : Span{start + block + lag, A.rows};
        if (far.empty()) {
            return;
        }
        if constexpr (Transposed) {
            apply_rows<true, IsBand, G>(A, j, far, solved, sums);
        } else if (forward && j == start) {
            apply_rows<false, IsBand, block>(A, far.end - block, {start, A.rows}, solved, sums);
        } else if (!forward && G == block) {
            const Index end = std::min(far.end, far.first + block);
            for_each_group<block, divisor>(
                far.first, end, [&]<int Far>(Count<Far>, Index k) MORSE_INLINE_LAMBDA {
                    apply_rows<false, IsBand, Far>(A, k, {0, start + block}, solved, sums);
                });
        }
    }

    /// Subtracts the other terms from outside the group, the last solved last.
    template <int G>
    static MORSE_INLINE void subtract_near(const Columns<const T>& A, const DenseGroup<T, G>& group, Index j,
                                           Index lag, const T* solved, One (&unknowns)[G])
    {
        const Index start = j & -block;
        const Index in_blocks = lag + (forward ? j - start : start + block - j - G);
        const Index count = std::min(forward ? j : A.rows - j - G, has_far_terms(A) ? in_blocks : reach(A));
        Index k = forward ? j - count : j + G - 1 + count;
        const T* column = A.column(k) + j;
        Index to_next = forward ? A.ld + A.growth * k : -A.ld - A.growth * (k - 1);
        for (Index gap = count; gap > 0;
             --gap, k += forward ? 1 : -1, column += to_next, to_next += A.growth) {
            const Factor<T, 1> known(solved[k]);
            MORSE_UNROLL
            for (int step = 0; step < G; ++step) {
                const int c = forward ? step : G - 1 - step;
                if (!IsBand || gap + step <= reach(A)) {
                    const One a = One::load(Transposed ? group[c] + k : column + c);
                    unknowns[c] = known.template times_plus<true>(a, unknowns[c]);
                }
            }
        }
    }

    /// Solves with the triangle where the group meets the diagonal.
    template <int Step, int G>
    static MORSE_INLINE void solve_corner(const DenseGroup<T, G>& group, Index j, Index diagonals, Diag diag,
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

template <bool Transposed, bool Lower, class T>
MORSE_INLINE auto solver(bool is_band)
{
    return is_band ? Substitution<Transposed, Lower, true, T>::solve
                   : Substitution<Transposed, Lower, false, T>::solve;
}

template <bool Transposed, class T>
void solve(const Columns<const T>& A, Diag diag, const Vector<T>& x)
{
    const bool is_band = std::max(A.below, A.above) < A.rows - 1;
    (A.above < 0 ? solver<Transposed, true, T>(is_band) : solver<Transposed, false, T>(is_band))(A, diag, x);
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
