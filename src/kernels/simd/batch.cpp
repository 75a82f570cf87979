// Factorizations, solves and inverses of as many tiny matrices at once as a vector has lanes.
#include "kernels/simd/fill.hpp"

#include "kernels/interleaved.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// A lane whose pivot is zero, or otherwise needs care, goes on with zeros and is not written back.
template <class T>
class Group {
public:
    Group(const BatchProblem<T>& problem, Index first, Index count, T* memory)
        : ordinary_(hn::FirstN(Tag<T>(), static_cast<std::size_t>(count))), problem_(problem), first_(first),
          count_(count), n_(problem.n), A_{reinterpret_cast<Pack<T>*>(memory), 1, n_}, B_(A_.from(0, n_))
    {
    }

    std::uint32_t run()
    {
        const bool is_cholesky = is(BatchAction::Potrf) || is(BatchAction::Potrs);
        const bool solves = is(BatchAction::Getrs) || is(BatchAction::Potrs);
        read(problem_.A[first_], problem_.A.ld, problem_.A.stride, n_, is_cholesky, A_);
        if (solves) {
            read(problem_.result[first_], problem_.result.ld, problem_.result.stride, problem_.cols, false,
                 B_);
            is_cholesky ? potrs() : getrs();
        } else {
            is_cholesky ? potrf() : getrf();
        }
        if (is(BatchAction::Invert)) {
            getri();
        }
        std::uint8_t bits[8] = {};
        hn::StoreMaskBits(Tag<T>(), ordinary_, bits);
        const std::uint32_t finished = bits[0] + 256U * bits[1];
        write(solves ? B_ : A_, is(BatchAction::Potrf), finished);
        if (is(BatchAction::Getrf)) {
            write_pivots();
        }
        return ((1U << count_) - 1) & ~finished;
    }

private:
    using R = Real<T>;

    bool is(BatchAction action) const { return problem_.action == action; }

    /// Calls move(i, j, length) for runs of consecutive elements, in the order of their addresses.
    template <class Move>
    MORSE_INLINE void for_each_run(Index ld, Index cols, bool triangle, const Move& move) const
    {
        const bool is_one_run = !triangle && ld == n_;
        for (Index j = 0; j < (is_one_run ? 1 : cols); ++j) {
            const Index first = triangle && problem_.uplo == Uplo::Lower ? j : 0;
            const Index end = triangle && problem_.uplo == Uplo::Upper ? j + 1 : n_;
            move(first, j, is_one_run ? n_ * cols : end - first);
        }
    }

    MORSE_INLINE void read(const T* from, Index ld, Index stride, Index cols, bool triangle,
                           Interleaved<T> to)
    {
        for_each_run(ld, cols, triangle, [&](Index i, Index j, Index length) HWY_ATTR {
            interleave(reinterpret_cast<const R*>(from + i + j * ld), stride * parts<T>, count_,
                       length * parts<T>, &to(i, j).re);
        });
    }

    MORSE_INLINE void write(Interleaved<T> from, bool triangle, std::uint32_t members)
    {
        const Strided<T> to = problem_.result;
        for_each_run(to.ld, problem_.cols, triangle, [&](Index i, Index j, Index length) HWY_ATTR {
            deinterleave(&from(i, j).re, length * parts<T>, members,
                         reinterpret_cast<R*>(to[first_] + i + j * to.ld), to.stride * parts<T>);
        });
    }

    void write_pivots()
    {
        for (Index lane = 0; lane < count_; ++lane) {
            std::int32_t* ipiv = problem_.new_pivots[first_ + lane];
            for (Index k = 0; k < n_; ++k) {
                ipiv[k] = static_cast<std::int32_t>(pivots_[k][lane]) + 1;
            }
        }
    }

    MORSE_INLINE Vec<T> pivots(Index k) const { return hn::LoadU(Tag<T>(), pivots_[k]); }

    /// Drops the lanes in which `size` is too near either end of the range, and returns those that are not.
    MORSE_INLINE hn::Mask<Tag<T>> keep_ordinary(Vec<T> size, R limit)
    {
        const auto in_range =
            hn::And(hn::Gt(size, hn::Set(Tag<T>(), 1 / limit)), hn::Lt(size, hn::Set(Tag<T>(), limit)));
        ordinary_ = hn::And(ordinary_, in_range);
        return ordinary_;
    }

    static constexpr R real_limit = 1 / (2 * std::numeric_limits<R>::min());

    MORSE_INLINE Pack<T> reciprocal_of(Pack<T> x)
    {
        constexpr auto complex_limit = static_cast<R>(sizeof(R) == 4 ? 0x1p50 : 0x1p450);
        const auto usable = keep_ordinary(magnitude(x), is_complex<T> ? complex_limit : real_limit);
        x = choose(usable, x, splat(T(1)));
        const Vec<T> one = hn::IfThenElseZero(usable, hn::Set(Tag<T>(), R(1)));
        if constexpr (is_complex<T>) {
            return mul_real(conjugated(x), hn::Div(one, hn::MulAdd(x.re, x.re, hn::Mul(x.im, x.im))));
        } else {
            return {hn::Div(one, x.re)};
        }
    }

    /// Crout's order, in which each element is written once.
    void getrf()
    {
        const Interleaved<T> A = A_;
        const Interleaved<T> At = A.transposed();
        const Index n = n_;
        for (Index k = 0; k < n; ++k) {
            subtract_product(A.from(k, k), A.from(k, 0), A.from(0, k), n - k, k);
            Pack<T> pivot = A(k, k);
            Vec<T> largest = magnitude(pivot);
            Vec<T> row = hn::Set(Tag<T>(), static_cast<R>(k));
            for (Index i = k + 1; i < n; ++i) {
                const auto is_larger = hn::Gt(magnitude(A(i, k)), largest);
                largest = hn::IfThenElse(is_larger, magnitude(A(i, k)), largest);
                pivot = choose(is_larger, A(i, k), pivot);
                row = hn::IfThenElse(is_larger, hn::Set(Tag<T>(), static_cast<R>(i)), row);
            }
            hn::StoreU(row, Tag<T>(), pivots_[k]);
            const Pack<T> scale = reciprocals_[k] = reciprocal_of(pivot);
            interchange(A, n, n, k, row);
            for (Index i = k + 1; i < n; ++i) {
                A(i, k) = mul(A(i, k), scale);
            }
            subtract_product(At.from(k + 1, k), At.from(k + 1, 0), At.from(0, k), n - k - 1, k);
        }
    }

    /// Solves Y U = I and X L = Y.
    void getri()
    {
        const Interleaved<T> A = A_;
        const Interleaved<T> l = B_;
        const Index n = n_;
        for (Index j = 0; j < n; ++j) {
            for (Index i = 0; i < j; ++i) {
                A(i, j) = mul(minus_dot(zero<T>(), A.from(i, i), A.from(i, j), j - i), reciprocals_[j]);
            }
            A(j, j) = reciprocals_[j];
        }
        for (Index j = n - 2; j >= 0; --j) {
            for (Index i = j + 1; i < n; ++i) {
                l(i, 0) = A(i, j);
                A(i, j) = zero<T>();
            }
            subtract_product(A.from(0, j), A.from(0, j + 1), l.from(j + 1, 0), n, n - j - 1);
        }
        for (Index j = n - 2; j >= 0; --j) {
            interchange(A.transposed(), n, n, j, pivots(j));
        }
    }

    MORSE_INLINE Interleaved<T> lower() const { return problem_.uplo == Uplo::Lower ? A_ : A_.transposed(); }

    void potrf()
    {
        const Interleaved<T> L = lower();
        const Index n = n_;
        const Vec<T> one = hn::Set(Tag<T>(), R(1));
        for (Index k = 0; k < n; ++k) {
            Pack<T> diagonal = zero<T>();
            diagonal.re = L(k, k).re;
            L(k, k) = diagonal;
            subtract_product<true>(L.from(k, k), L.from(k, 0), L.transposed().from(0, k), n - k, k);
            const auto usable = keep_ordinary(L(k, k).re, real_limit);
            diagonal.re = hn::Sqrt(hn::IfThenElse(usable, L(k, k).re, one));
            L(k, k) = diagonal;
            const Vec<T> scale = hn::IfThenElseZero(usable, hn::Div(one, diagonal.re));
            for (Index i = k + 1; i < n; ++i) {
                L(i, k) = mul_real(L(i, k), scale);
            }
        }
    }

    /// Solves with the lower and then the upper triangle of M. The diagonal belongs to either or both.
    void substitute(Interleaved<T> M, Diag lower_diag, Diag upper_diag)
    {
        const Index n = n_;
        for (Index i = 0; i < n; ++i) {
            reciprocals_[i] = reciprocal_of(M(i, i));
        }
        for (Index j = 0; j < problem_.cols; ++j) {
            const Interleaved<T> x = B_.from(0, j);
            for (Index i = 0; i < n; ++i) {
                const Pack<T> sum = minus_dot(x(i, 0), M.from(i, 0), x, i);
                x(i, 0) = lower_diag == Diag::Unit ? sum : mul(sum, reciprocals_[i]);
            }
            for (Index i = n - 1; i >= 0; --i) {
                const Pack<T> sum = minus_dot(x(i, 0), M.from(i, i + 1), x.from(i + 1, 0), n - i - 1);
                x(i, 0) = upper_diag == Diag::Unit ? sum : mul(sum, reciprocals_[i]);
            }
        }
    }

    void potrs()
    {
        const Interleaved<T> L = lower();
        for (Index j = 0; j < n_; ++j) {
            for (Index i = j + 1; i < n_; ++i) {
                L(j, i) = conjugated(L(i, j));
            }
        }
        substitute(A_, Diag::NonUnit, Diag::NonUnit);
    }

    void getrs()
    {
        for (Index lane = 0; lane < lanes<T>; ++lane) {
            const std::int32_t* ipiv = problem_.given_pivots[first_ + std::min(lane, count_ - 1)];
            for (Index k = 0; k < n_; ++k) {
                pivots_[k][lane] = static_cast<R>(ipiv[k] - 1);
            }
        }
        for (Index i = 0; problem_.conjugate && i < n_ * n_; ++i) {
            A_.data[i] = conjugated(A_.data[i]);
        }
        if (problem_.transpose) {
            substitute(A_.transposed(), Diag::NonUnit, Diag::Unit);
        }
        for (Index step = 0; step + 1 < n_; ++step) {
            const Index k = problem_.transpose ? n_ - 2 - step : step;
            interchange(B_, n_, problem_.cols, k, pivots(k));
        }
        if (!problem_.transpose) {
            substitute(A_, Diag::Unit, Diag::NonUnit);
        }
    }

    Pack<T> reciprocals_[largest_interleaved_order];
    alignas(Vec<T>) R pivots_[largest_interleaved_order][lanes<T>]; ///< Rows, counted from 0.
    hn::Mask<Tag<T>> ordinary_;
    const BatchProblem<T>& problem_;
    Index first_;
    Index count_;
    Index n_;
    Interleaved<T> A_;
    Interleaved<T> B_;
};

template <class T>
std::uint32_t run(const BatchProblem<T>& problem, Index first, Index count, T* memory)
{
    return Group<T>(problem, first, count, memory).run();
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(BatchKernels<T>& kernels)
{
    // One lane has nothing to gain, so its kernel is not even compiled.
    if constexpr (1 < lanes<T>) {
        kernels = {lanes<T>, run<T>};
    } else {
        kernels = {1, nullptr};
    }
}

template void fill(BatchKernels<float>&);
template void fill(BatchKernels<double>&);
template void fill(BatchKernels<ComplexFloat>&);
template void fill(BatchKernels<ComplexDouble>&);

} // namespace morse::kernels::MORSE_TARGET
