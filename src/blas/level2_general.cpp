// Products of a general matrix and a vector.
//
// Each element of y receives the sums of its chunks in order. The chunks depend on the length of x alone, so
// the result is the same however many elements y has, and however the work is shared.
#include <bit>
#include <utility>

#include "blas/level2.hpp"
#include "blas/stored.hpp"

namespace morse::blas {
namespace detail {
namespace {

using kernels::column_period;
using kernels::sums_padding;

/// The largest tile, as stored. Its pieces of x and of the sums fit on the stack.
template <class T>
constexpr Index tile_rows = 16384 / sizeof(T);
template <class T>
constexpr Index tile_cols = 8192 / sizeof(T);

/// Fewer columns than this are not worth a pass over y of their own.
constexpr Index least_chunk = 128;
/// So many chunks keep the threads busy when y is short.
constexpr Index enough_chunks = 64;

template <class T>
class VectorProduct {
public:
    VectorProduct(const T& alpha, const Stored<const T>& A, const ConstVector<T>& x, const T& beta,
                  const Vector<T>& y)
        : alpha_(alpha), beta_(beta), A_(A), outline_(A.outline()), x_(x), y_(y),
          most_outputs_(A.transposed ? tile_cols<T> : tile_rows<T>), chunk_(chunk_length())
    {
    }

    void run(int threads) const
    {
        if (threads == 1) {
            compute({0, y_.size});
        } else if (!prefers_chunks(threads) || !share_chunks(threads)) {
            runtime::parallel_for(threads, threads, [this, threads](Index thread) {
                compute(column_share(outline_.transposed(), A_.transposed ? 4 : 16, threads, thread));
            });
        }
    }

private:
    Index chunk_length() const
    {
        if (A_.transposed) {
            return even_block(x_.size, tile_rows<T>);
        }
        const auto wanted =
            static_cast<std::size_t>(std::clamp<Index>(x_.size / least_chunk, 1, enough_chunks));
        const Index length = ceil_div(x_.size, static_cast<Index>(std::bit_floor(wanted)));
        return std::min(round_up(length, column_period), tile_cols<T>);
    }

    /// Calls use(sums) with the sums of one tile.
    template <class Use>
    void with_sums(Span outputs, Span inputs, const Use& use) const
    {
        StackBuffer<T, tile_rows<T> + tile_cols<T> + sums_padding> buffer;
        const T* x = contiguous(segment(x_, inputs), buffer.data() + most_outputs_ + sums_padding);
        use(sums_of(A_.block(outputs, inputs), A_.columns.is_dense(), x, buffer.data()));
    }

    void compute(Span all_outputs) const
    {
        for_each_block(all_outputs, even_block(all_outputs.size(), most_outputs_), [&](Span outputs) {
            // In a band, the first chunk does not reach every element of y.
            T beta = beta_;
            if (!outline_.is_rectangle()) {
                scale_or_clear(std::exchange(beta, T(1)), segment(y_, outputs));
            }
            const Span reach = outline_.cols_of(outputs);
            const Span needed{reach.first & -column_period, round_up(reach.end, column_period)};
            for (Index first = reach.first / chunk_ * chunk_; first < reach.end; first += chunk_) {
                const Span chunk{first, std::min(x_.size, first + chunk_)};
                const Span reached = outputs.within(outline_.rows_of(chunk));
                if (!reached.empty()) {
                    with_sums(reached, chunk.within(needed), [&](const T* sums) {
                        add_sums(alpha_, sums, std::exchange(beta, T(1)), segment(y_, reached));
                    });
                }
            }
        });
    }

    /// Threads should read whole columns where they can.
    bool prefers_chunks(int threads) const
    {
        const Index chunks = ceil_div(x_.size, chunk_);
        if (!outline_.is_rectangle() || y_.size > most_outputs_ || chunks == 1) {
            return false;
        }
        const bool divides_well = chunks % threads == 0 || chunks >= 8 * threads;
        return y_.size < 16 * threads || (divides_well && (!A_.transposed || y_.size < 64 * threads));
    }

    bool share_chunks(int threads) const
    {
        const Index chunks = ceil_div(x_.size, chunk_);
        const Scratch<T> kept(chunks * y_.size);
        if (!kept) {
            return false;
        }
        for_each_shared(chunks, threads, [&](Index c) {
            with_sums({0, y_.size}, {c * chunk_, std::min(x_.size, (c + 1) * chunk_)},
                      [&](const T* sums) { std::copy_n(sums, y_.size, kept.data() + c * y_.size); });
        });
        for (Index c = 0; c < chunks; ++c) {
            add_sums(alpha_, kept.data() + c * y_.size, c == 0 ? beta_ : T(1), y_);
        }
        return true;
    }

    T alpha_;
    T beta_;
    Stored<const T> A_;
    Outline outline_;
    Vector<const T> x_;
    Vector<T> y_;
    Index most_outputs_;
    Index chunk_;
};

/// One chunk, one tile, and too little work for threads.
constexpr Index largest_small = 200;
constexpr std::size_t most_small_bytes = 256 << 10;

template <class T>
[[gnu::always_inline]] inline void general_product(const T& alpha, const Stored<const T>& A,
                                                   const ConstVector<T>& x, const T& beta, const Vector<T>& y)
{
    if (x.size <= 0 || y.size <= 0) {
        return;
    }
    if (alpha == T(0)) {
        return scale_or_clear(beta, y);
    }
    if (x.size > largest_small || y.size > largest_small || x.size * y.size * sizeof(T) > most_small_bytes) {
        return multiply(alpha, A, x, beta, y);
    }
    StackBuffer<T, largest_small> x_buffer;
    StackBuffer<T, largest_small + sums_padding> sums;
    add_sums(alpha, sums_of(A, A.columns.is_dense(), contiguous(x, x_buffer.data()), sums.data()), beta, y);
}

} // namespace

template <class T>
[[gnu::noinline]] void multiply(const T& alpha, const Stored<const T>& A, const ConstVector<T>& x,
                                const T& beta, const Vector<T>& y, int threads)
{
    VectorProduct<T>(alpha, A, x, beta, y).run(threads);
}

} // namespace detail

template <class T>
void gemv(const T& alpha, const ConstMatrix<T>& A, const ConstVector<T>& x, const T& beta, const Vector<T>& y)
{
    detail::general_product(alpha, detail::stored(A), x, beta, y);
}

template <class T>
void gbmv(const T& alpha, const ConstBand<T>& A, const ConstVector<T>& x, const T& beta, const Vector<T>& y)
{
    detail::general_product(alpha, detail::stored(A), x, beta, y);
}

#define MORSE_INSTANTIATE(T)                                                                                 \
    template void detail::multiply(const T&, const detail::Stored<const T>&, const ConstVector<T>&,          \
                                   const T&, const Vector<T>&, int);                                         \
    template decltype(gemv<T>) gemv<T>;                                                                      \
    template decltype(gbmv<T>) gbmv<T>;
MORSE_INSTANTIATE(float)
MORSE_INSTANTIATE(double)
MORSE_INSTANTIATE(ComplexFloat)
MORSE_INSTANTIATE(ComplexDouble)

} // namespace morse::blas
