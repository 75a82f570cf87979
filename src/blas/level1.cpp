// Level 1 on long vectors.
#include "blas/level1.hpp"

#include <bit>
#include <cstdint>

#include "runtime/threads.hpp"

namespace morse::blas::detail {
namespace {

using kernels::ElementwiseKernels;
using kernels::SumOfSquares;
using runtime::Range;

/// Keeps the pieces of a vector equally aligned.
constexpr Index piece_unit = 64;
constexpr Index most_chunks = 256;
constexpr Index least_chunk_bytes = Index{64} << 10;

/// A strided element costs an instruction, or a cache line.
template <class T>
double pass_time(Index n, Index stride)
{
    constexpr Index per_line = 64 / sizeof(T);
    return streaming_time<T>(stride == 1 ? n : n * std::clamp(std::abs(stride), per_line / 2, per_line));
}

/// Whether the order of the elements could matter, as when a copy shifts a vector along itself.
template <class T>
bool may_overlap(Index n, const T* x, Index incx, const T* y, Index incy)
{
    const auto bytes =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(x) - reinterpret_cast<std::uintptr_t>(y));
    const Index step = incy * static_cast<Index>(sizeof(T));
    return incx == incy && bytes != 0 && bytes % step == 0 && std::abs(bytes / step) < n;
}

template <auto Kernel, class X, class T, class... Scalars>
void shared(Index n, X* x, Index incx, T* y, Index incy, Scalars... scalars)
{
    if (n <= 0) {
        return;
    }
    const auto kernel = kernels::table<T>().elementwise.*Kernel;
    const bool in_order =
        incy == 0 || (incx == 0 && !std::is_const_v<X>) || may_overlap<T>(n, x, incx, y, incy);
    const double time = pass_time<T>(n, incy) + (x == y ? 0 : pass_time<T>(n, incx));
    const int threads = in_order ? 1 : runtime::threads_for(time);
    if (threads == 1) {
        return kernel(n, x, incx, y, incy, scalars...);
    }
    runtime::parallel_for(threads, threads, [=](Index thread) {
        const Range mine = runtime::share(n, piece_unit, threads, thread);
        if (mine.count > 0) {
            kernel(mine.count, x + mine.first * incx, incx, y + mine.first * incy, incy, scalars...);
        }
    });
}

/// Reduces chunks that depend on n alone, and combines their results in order.
template <class T, class Result, class OfChunk, class Combine>
Result in_chunks(Index n, double time, Result of_nothing, const OfChunk& of_chunk, const Combine& combine)
{
    if (n <= 0) {
        return of_nothing;
    }
    const auto wanted = static_cast<std::size_t>(n) * sizeof(T) / least_chunk_bytes;
    const auto chunks = static_cast<Index>(std::bit_floor(std::clamp<std::size_t>(wanted, 1, most_chunks)));
    if (chunks == 1) {
        return of_chunk(0, n);
    }
    // Not an array of Result, which for complex numbers would be zeroed.
    alignas(64) std::byte storage[most_chunks * sizeof(Result)];
    auto* const results = reinterpret_cast<Result*>(storage);
    const int threads = static_cast<int>(std::min<Index>(runtime::threads_for(time), chunks));
    runtime::parallel_for(threads, threads, [results, of_chunk, n, chunks, threads](Index thread) {
        const Range mine = runtime::share(chunks, 1, threads, thread);
        for (Index c = mine.first; c < mine.first + mine.count; ++c) {
            const Range chunk = runtime::share(n, piece_unit, chunks, c);
            results[c] = of_chunk(chunk.first, chunk.count);
        }
    });
    for (Index c = 1; c < chunks; ++c) {
        results[0] = combine(results[0], results[c]);
    }
    return results[0];
}

constexpr auto plus = [](auto a, auto b) { return a + b; };

template <class T, int ConjugateX>
void long_dot(Index n, const T* x, Index incx, const T* y, Index incy, T* result)
{
    const auto of_chunk = [=](Index first, Index count) {
        T sum;
        kernels::table<T>().reduction.dot[ConjugateX](count, x + first * incx, incx, y + first * incy, incy,
                                                      &sum);
        return sum;
    };
    *result = in_chunks<T>(n, pass_time<T>(n, incx) + pass_time<T>(n, incy), T(0), of_chunk, plus);
}

template <class T>
double long_wide_dot(Index n, const T* x, Index incx, const T* y, Index incy)
{
    const auto of_chunk = [=](Index first, Index count) {
        return kernels::table<T>().reduction.wide_dot(count, x + first * incx, incx, y + first * incy, incy);
    };
    return in_chunks<T>(n, pass_time<T>(n, incx) + pass_time<T>(n, incy), 0.0, of_chunk, plus);
}

template <class T>
Real<T> long_asum(Index n, const T* x, Index incx)
{
    const auto of_chunk = [=](Index first, Index count) {
        return kernels::table<T>().reduction.asum(count, x + first * incx, incx);
    };
    return in_chunks<T>(n, pass_time<T>(n, incx), Real<T>(0), of_chunk, plus);
}

/// The sum, in the larger unit. No chunk's sum comes near enough to overflow for this to.
template <class R>
SumOfSquares<R> add_squares(SumOfSquares<R> a, SumOfSquares<R> b)
{
    if (a.unit < b.unit) {
        std::swap(a, b);
    }
    const R ratio = b.unit / a.unit;
    return {a.scaled_sum + b.scaled_sum * ratio * ratio, a.unit};
}

template <class T>
SumOfSquares<Real<T>> long_sum_of_squares(Index n, const T* x, Index incx)
{
    const auto of_chunk = [=](Index first, Index count) {
        return kernels::table<T>().reduction.sum_of_squares(count, x + first * incx, incx);
    };
    return in_chunks<T>(n, pass_time<T>(n, incx), SumOfSquares<Real<T>>{0, 1}, of_chunk,
                        add_squares<Real<T>>);
}

template <class T>
Index long_iamax(Index n, const T* x, Index incx)
{
    struct Candidate {
        Index index;
        Real<T> size;
    };
    const auto of_chunk = [=](Index first, Index count) {
        const Index i = first + kernels::table<T>().reduction.iamax(count, x + first * incx, incx);
        return Candidate{i, abs1(x[i * incx])};
    };
    const auto first_largest = [](Candidate a, Candidate b) {
        return std::isgreater(b.size, a.size) ? b : a;
    };
    return in_chunks<T>(n, pass_time<T>(n, incx), Candidate{0, 0}, of_chunk, first_largest).index;
}

} // namespace

template <class T>
constinit const ElementwiseKernels<T> Level1Drivers<T>::elementwise = {
    shared<&ElementwiseKernels<T>::copy>,  shared<&ElementwiseKernels<T>::swap>,
    shared<&ElementwiseKernels<T>::scale>, shared<&ElementwiseKernels<T>::scale_by_real>,
    shared<&ElementwiseKernels<T>::axpy>,  shared<&ElementwiseKernels<T>::axpby>,
    shared<&ElementwiseKernels<T>::rotate>};

template <class T>
constinit const kernels::ReductionKernels<T> Level1Drivers<T>::reduction = {
    {long_dot<T, 0>, long_dot<T, 1>}, long_wide_dot<T>, long_asum<T>, long_sum_of_squares<T>, long_iamax<T>};

template struct Level1Drivers<float>;
template struct Level1Drivers<double>;
template struct Level1Drivers<ComplexFloat>;
template struct Level1Drivers<ComplexDouble>;

} // namespace morse::blas::detail
