// Unblocked QR with vectors along the rows, so that no sum crosses lanes. One pass over the matrix applies
// a reflection and finds the products of the next column with all others, from which the next one follows.
#include "kernels/qr.hpp"
#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

/// Rows that are summed apart, which keeps the error of a long sum small.
constexpr Index rows_per_sum = 64;

/// Empty braces would leave NEON's vectors undefined.
template <class T, int Count>
MORSE_INLINE void clear(Pack<T> (&packs)[Count])
{
    MORSE_UNROLL
    for (int v = 0; v < Count; ++v) {
        packs[v] = zero<T>();
    }
}

template <class T>
class Leaf {
public:
    explicit Leaf(const QrLeaf<T>& leaf)
        : leaf_(leaf), A_(leaf.A), width_(round_up(A_.cols, lanes<T>)), is_moderate_(columns_are_moderate())
    {
    }

    void factor()
    {
        if (is_moderate_) {
            find_products(0);
        }
        for (Index j = 0; j < std::min(A_.rows, A_.cols); ++j) {
            const Reflection<T> H = reflection(j);
            leaf_.tau[j] = H.tau;
            update_top_row(j, H);
            if (leaf_.factor != nullptr) {
                extend_factor(j, H.tau);
            }
            update_rows_below(j);
        }
    }

private:
    static MORSE_INLINE Index pack_of(Index j) { return j / lanes<T> * lanes<T>; }
    MORSE_INLINE T* row(Index i) const { return A_.data + i * A_.row_stride; }

    /// Only the triangular factor needs the products with earlier vectors.
    MORSE_INLINE Index first_column(Index j) const { return leaf_.factor != nullptr ? 0 : pack_of(j); }

    /// Whether the largest element of each column is moderate, or zero.
    bool columns_are_moderate() const
    {
        const Vec<T> most = hn::Set(Tag<T>(), moderate<T>);
        const Vec<T> least = hn::Set(Tag<T>(), 1 / moderate<T>);
        for (Index p = 0; p < width_; p += lanes<T>) {
            Vec<T> largest = hn::Zero(Tag<T>());
            for (Index i = 0; i < A_.rows; ++i) {
                largest = hn::Max(magnitude(load(row(i) + p)), largest);
            }
            const auto is_tiny = hn::And(hn::Lt(largest, least), hn::Gt(largest, hn::Zero(Tag<T>())));
            if (!hn::AllFalse(Tag<T>(), hn::Or(is_tiny, hn::Gt(largest, most)))) {
                return false;
            }
        }
        return true;
    }

    /// The products of column j with the others, over the rows below j.
    void find_products(Index j)
    {
        for (Index p = first_column(j); p < width_; p += lanes<T>) {
            Pack<T> total = zero<T>();
            for (Index i = j + 1; i < A_.rows;) {
                Pack<T> sum = zero<T>();
                for (const Index end = std::min(A_.rows, i + rows_per_sum / 2); i < end; ++i) {
                    sum = mul_add<true>(load(row(i) + p), splat(row(i)[j]), sum);
                }
                total = add(total, sum);
            }
            store(total, products_.data() + p);
        }
    }

    MORSE_INLINE Reflection<T> reflection(Index j)
    {
        T& alpha = row(j)[j];
        const double squares = is_moderate_ ? std::real(products_.data()[j]) : 0;
        if (std::isgreater(squares, double{1 / (moderate<T> * moderate<T>)})) [[likely]] {
            return reflection_for(alpha, squares);
        }
        const bool is_identity = j + 1 == A_.rows && std::imag(alpha) == 0;
        const T tau =
            is_identity ? T(0) : leaf_.careful_reflection(alpha, A_.col(j).segment(j + 1, A_.rows - j - 1));
        const T beta = alpha;
        find_products(j);
        return {tau, beta, T(1)};
    }

    /// Finishes row j, turns the products into those with the whole vector, and finds the weights: each row
    /// below loses these times its element in column j, which itself counts as zero.
    MORSE_INLINE void update_top_row(Index j, const Reflection<T>& H)
    {
        const Pack<T> scale = splat(H.scale);
        for (Index p = first_column(j); p < width_; p += lanes<T>) {
            const Pack<T> top = load(row(j) + p);
            const Pack<T> product = mul_add<true>(load(products_.data() + p), scale, top);
            const auto is_done = first_lanes<T>(H.tau == T(0) ? lanes<T> : j + 1 - p);
            const Pack<T> change = mul(choose(is_done, zero<T>(), product), splat(conjugate(H.tau)));
            const auto diagonal = only_lane<T>(j - p);
            store(choose(diagonal, splat(H.beta), sub(top, change)), row(j) + p);
            store(choose(diagonal, splat(-H.scale), mul(change, scale)), weights_.data() + p);
            store(product, products_.data() + p);
        }
    }

    MORSE_INLINE void extend_factor(Index j, T tau)
    {
        for (Index p = 0; p <= j; p += lanes<T>) {
            Pack<T> sum = zero<T>();
            for (Index l = p; l < j; ++l) {
                sum = mul_sub<true>(load(leaf_.factor + p + l * leaf_.factor_stride),
                                    splat(products_.data()[l]), sum);
            }
            store(mul(choose(only_lane<T>(j - p), splat(T(1)), sum), splat(tau)),
                  leaf_.factor + p + j * leaf_.factor_stride);
        }
    }

    /// From the right, since every strip reads columns j and j + 1 as they were.
    MORSE_INLINE void update_rows_below(Index j)
    {
        const Index first = first_column(j);
        Index p = j + 1 < A_.rows ? width_ : first;
        if ((p - first) / lanes<T> % 2 != 0) {
            p -= lanes<T>;
            update_strip<1>(j, p);
        }
        while (p > first) {
            p -= 2 * lanes<T>;
            update_strip<2>(j, p);
        }
    }

    template <int Packs>
    void update_strip(Index j, Index p)
    {
        const Index stride = A_.row_stride;
        const Index rows = A_.rows;
        // Where the next products are not wanted, they are taken with zeros.
        const T nothing = 0;
        const bool looks_ahead = is_moderate_ && j + 1 < A_.cols;
        const T* next = looks_ahead ? row(j + 1) + j + 1 : &nothing;
        const Index next_stride = looks_ahead ? stride : 0;
        const Pack<T> next_weight = splat(looks_ahead ? weights_.data()[j + 1] : nothing);

        Pack<T> weights[Packs];
        Pack<T> totals[Packs];
        hn::Mask<Tag<T>> own[Packs];
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            weights[v] = load(weights_.data() + p + v * lanes<T>);
            totals[v] = zero<T>();
            own[v] = only_lane<T>(j - p - v * lanes<T>);
        }
        T* a = row(j + 1);
        const auto update_row = [&](Pack<T> * sums) HWY_ATTR __attribute__((always_inline))
        {
            const Pack<T> x = splat(a[j]);
            const Pack<T> y = mul_sub(x, next_weight, splat(*next));
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                T* part = a + p + v * lanes<T>;
                const Pack<T> updated = mul_sub(x, weights[v], choose(own[v], zero<T>(), load(part)));
                store(updated, part);
                sums[v] = mul_add<true>(updated, y, sums[v]);
            }
            a += stride;
            next += next_stride;
        };

        // The next reflection's top row has no part in the products.
        Pack<T> unused[Packs];
        clear(unused);
        update_row(unused);
        for (Index i = j + 2; i < rows; i += rows_per_sum) {
            Pack<T> even[Packs];
            Pack<T> odd[Packs];
            clear(even);
            clear(odd);
            Index left = std::min(rows - i, rows_per_sum);
            for (; left >= 2; left -= 2) {
                update_row(even);
                update_row(odd);
            }
            if (left != 0) {
                update_row(even);
            }
            MORSE_UNROLL
            for (int v = 0; v < Packs; ++v) {
                totals[v] = add(totals[v], add(even[v], odd[v]));
            }
        }
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            store(totals[v], products_.data() + p + v * lanes<T>);
        }
    }

    StackBuffer<T, widest_qr_leaf> products_;
    StackBuffer<T, widest_qr_leaf> weights_;
    const QrLeaf<T>& leaf_;
    const Matrix<T>& A_;
    Index width_;
    bool is_moderate_;
};

template <class T>
void factor(const QrLeaf<T>& leaf)
{
    Leaf<T>(leaf).factor();
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(const QrKernels<T>*& kernels)
{
    // A panel is one strip: two packs at most.
    static constexpr QrKernels<T> ours{lanes<T>, lanes<T> * (lanes<T> * parts<T> < 16 ? 2 : 1), factor<T>};
    kernels = &ours;
}

template void fill(const QrKernels<float>*&);
template void fill(const QrKernels<double>*&);
template void fill(const QrKernels<ComplexFloat>*&);
template void fill(const QrKernels<ComplexDouble>*&);

} // namespace morse::kernels::MORSE_TARGET
