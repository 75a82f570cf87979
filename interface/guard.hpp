// Keeps Inf and NaN from the reference routines that cannot bear them. guards.txt says which those are.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>

#include "interface/flags.hpp"
#include "spectral/nonsymmetric/pairs.hpp"

/// Declares `morse_reference_NAME`. Using that name makes the build keep the reference's NAME under it.
#define MORSE_REFERENCE extern "C" __attribute__((visibility("hidden")))

namespace morse::interface {

/// Looks at a call's inputs, and points each that is not finite to zeros instead. The reference then still
/// judges the other arguments and sets its other results, after which the entry reports a failure.
/// An input whose sizes are illegal is not read.
class Guard {
public:
    explicit Guard(bool is_query) : is_query_(is_query) {}
    ~Guard();
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

    template <class T>
    [[gnu::noinline]] void general(T*& a, Index m, Index n, Index lda)
    {
        if (lda >= m) {
            check(a, {.rows = m, .cols = n, .below = m, .above = n, .stride = lda}, lda * n);
        }
    }

    /// A triangle, and `below` diagonals under it.
    template <class T>
    [[gnu::noinline]] void upper(T*& a, Index n, Index lda, Index below)
    {
        if (lda >= n) {
            check(a, {.rows = n, .cols = n, .below = below, .above = n, .stride = lda}, lda * n);
        }
    }

    template <class T>
    [[gnu::noinline]] void triangle(const char* uplo, T*& a, Index n, Index lda, Symmetry symmetry)
    {
        if (lda >= n) {
            check(a, half(uplo, n, n, lda, symmetry), lda * n);
        }
    }

    template <class T>
    [[gnu::noinline]] void band(const char* uplo, T*& ab, Index n, Index kd, Index ldab)
    {
        if (kd >= 0 && ldab > kd) {
            Shape shape = half(uplo, n, kd, ldab - 1, Symmetry::Hermitian);
            shape.origin = shape.above;
            check(ab, shape, ldab * n);
        }
    }

    template <class T>
    [[gnu::noinline]] void packed(const char* uplo, T*& ap, Index n, Symmetry symmetry)
    {
        Shape shape = half(uplo, n, n, 0, symmetry);
        shape.is_packed = true;
        check(ap, shape, n * (n + 1) / 2);
    }

    /// Or bidiagonal.
    template <class R>
    [[gnu::noinline]] void tridiagonal(R*& d, R*& e, Index n)
    {
        general(d, n, 1, n);
        general(e, n - 1, 1, n);
    }

    /// Its ends may be infinite, but not NaN.
    template <class R>
    [[gnu::noinline]] void interval(const char* range, const R*& vl, const R*& vu)
    {
        static constexpr R ends[] = {0, 1};
        if (!is_query_ && is(range, 'V') && std::isunordered(*vl, *vu)) {
            is_spoilt_ = true;
            vl = &ends[0];
            vu = &ends[1];
        }
    }

    /// Replaces an option whose path fails on zeros, if any input is now those.
    void avoid(const char*& flag, char letter, const char* instead) const
    {
        flag = is_spoilt_ && is(flag, letter) ? instead : flag;
    }

    /// Replaces an option whose path is broken, by one that gives the same results.
    static void mend(const char*& flag, char letter, const char* instead, bool is_broken)
    {
        flag = is_broken && is(flag, letter) ? instead : flag;
    }

    /// For some jobs LAPACKE allocates no workspace, though the routine writes to it.
    template <class T>
    void provide(T*& work, Index count)
    {
        work = work != nullptr ? work : static_cast<T*>(zeros(std::max<Index>(count, 1), sizeof(T)));
    }

    /// False if the memory for zeros was refused, so that the reference cannot be called.
    bool has_stand_ins() const { return !is_refused_; }

    /// Whether that is so, or an input was not finite in a call that is otherwise legal.
    bool must_fail(const Int* info) const { return is_refused_ || (is_spoilt_ && *info >= 0); }

    /// Whether the reference has solved the caller's own problem.
    bool has_results(const Int* info) const { return !is_spoilt_ && !is_query_ && *info == 0; }

private:
    /// Element (i, j) is read if -above <= i - j <= below. Unless packed, it lies at origin + i + j stride.
    struct Shape {
        Index rows, cols, below, above, stride;
        Index origin = 0;
        bool is_packed = false;
        bool has_real_diagonal = false;
    };

    static Shape half(const char* uplo, Index n, Index width, Index stride, Symmetry symmetry);

    template <class T>
    void check(T*& a, const Shape& shape, Index extent)
    {
        using Scalar = std::remove_const_t<T>;
        const auto* parts = reinterpret_cast<const Real<Scalar>*>(a);
        if (!is_query_ && !is_finite(parts, is_complex<Scalar> ? 2 : 1, shape)) {
            a = static_cast<T*>(zeros(extent, sizeof(T)));
        }
    }

    template <class R>
    bool is_finite(const R* a, Index parts, const Shape& shape);

    void* zeros(Index count, std::size_t size);

    void* stand_ins_[2] = {};
    int stand_in_count_ = 0;
    bool is_spoilt_ = false;
    bool is_query_;
    bool is_refused_ = false;
};

/// For the real Schur form that a driver of the reference has left in `a`.
template <class R>
[[gnu::noinline]] void keep_pairs(const R* a, Index n, Index lda, R* im)
{
    spectral::nonsymmetric::keep_pairs<R>(column_major(a, n, n, lda), {im, n, 1});
}

/// Fills a result with NaN.
template <class T>
[[gnu::noinline]] void spoil(T* a, Index rows, Index cols = 1, Index lda = 0)
{
    constexpr Index parts = is_complex<T> ? 2 : 1;
    for (Index j = 0; j < cols; ++j) {
        std::fill_n(reinterpret_cast<Real<T>*>(a + j * lda), parts * rows,
                    std::numeric_limits<Real<T>>::quiet_NaN());
    }
}

} // namespace morse::interface
