// The passes over the rows of a Bunch-Kaufman panel.
#include "kernels/indefinite.hpp"
#include "core/scratch.hpp"
#include "kernels/simd/fill.hpp"

#include "kernels/indefinite_solve.hpp"

HWY_BEFORE_NAMESPACE();
namespace morse::kernels::MORSE_TARGET {
namespace {

template <class T>
using Line = typename SymmetricMatrix<T>::Line;

/// From a column of a sliver to the next.
template <class T>
constexpr Index slot_stride = tile_rows<T>* parts<T>;

/// The place of element (i, 0).
template <class T>
MORSE_INLINE Real<T>* row_of(const Slivers<T>& X, Index i)
{
    const auto row = static_cast<std::size_t>(i);
    return X.data + row / tile_rows<T> * X.depth * slot_stride<T> + row % tile_rows<T>;
}

template <class T>
MORSE_INLINE hn::Mask<Tag<T>> lanes_in(Span rows, Index first)
{
    return hn::AndNot(first_lanes<T>(rows.first - first), first_lanes<T>(rows.end - first));
}

/// Brings a column up to date one sliver at a time, and finds its largest element on the way.
template <class T>
class ColumnPass {
public:
    MORSE_INLINE ColumnPass(const IndefinitePanel<T>& panel, const Candidate& candidate, Span rows)
        : panel_(panel), j_(candidate.column), depth_(candidate.depth), slot_(candidate.slot),
          stored_(rows.within(panel.A.stored == Uplo::Lower ? Span{j_, rows.end} : Span{0, j_ + 1})),
          mirrored_(rows.within(panel.A.stored == Uplo::Lower ? Span{0, j_} : Span{j_ + 1, rows.end}))
    {
    }

    /// The rows from `first`, where a pack starts.
    template <int Packs>
    void form(Index first)
    {
        constexpr Index height = Packs * lanes<T>;
        const Span gathered = mirrored_.within({first, first + height});
        const Line<T> mirror = panel_.A.mirrored_part(j_);
        for (Index i = gathered.first; i < gathered.end; ++i) {
            // A row's elements are too far apart for the hardware to fetch ahead.
            __builtin_prefetch(mirror.data + (i + tile_rows<T>)*mirror.stride, 1, 2);
            buffer_.data()[i - first] = mirror.data[i * mirror.stride];
        }
        const T* column = panel_.A.stored_part(j_).data + first;
        Pack<T> sums[Packs];
        if constexpr (is_complex<T>) {
            panel_.A.is_hermitian ? multiply<true>(first, sums) : multiply<false>(first, sums);
        } else {
            multiply<false>(first, sums);
        }
        Real<T>* w = row_of(panel_.W, first) + slot_ * slot_stride<T>;
        const bool is_plain = first > stored_.first && first + height < stored_.end;
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            const Index i = first + v * lanes<T>;
            Pack<T> x;
            Vec<T> size;
            if (is_plain) {
                x = sub(load(column + v * lanes<T>), sums[v]);
                size = magnitude(x);
            } else {
                x = load(column + v * lanes<T>, Part<T>(stored_.first - i, stored_.end - i));
                auto wanted = lanes_in<T>(stored_, i);
                if (!gathered.empty()) {
                    const Pack<T> image = load(buffer_.data() + v * lanes<T>);
                    const auto is_mirrored = lanes_in<T>(mirrored_, i);
                    x = choose(is_mirrored, mirror.conj ? conjugated(image) : image, x);
                    wanted = hn::Or(wanted, is_mirrored);
                }
                x = choose(wanted, sub(x, sums[v]), zero<T>());
                size = hn::IfThenZeroElse(only_lane<T>(j_ - i), magnitude(x));
            }
            store_split(x, w + v * lanes<T>);
            const auto is_larger = hn::Gt(size, largest_);
            largest_ = hn::IfThenElse(is_larger, size, largest_);
            found_in_ = hn::IfThenElse(is_larger, hn::Set(Tag<T>(), static_cast<Real<T>>(i)), found_in_);
        }
    }

    MORSE_INLINE Largest<Real<T>> largest() const
    {
        const Tag<T> d;
        const Vec<T> size = hn::MaxOfLanes(d, largest_);
        const Vec<T> rows = hn::IfThenElse(hn::Eq(largest_, size), hn::Add(found_in_, hn::Iota(d, 0)),
                                           hn::Set(d, std::numeric_limits<Real<T>>::max()));
        return {hn::GetLane(size), static_cast<Index>(hn::GetLane(hn::MinOfLanes(d, rows)))};
    }

private:
    /// These rows of L, times row j of W. Odd and even terms are summed apart, which halves the chains.
    template <bool Conjugate, int Packs>
    MORSE_INLINE void multiply(Index first, Pack<T> (&sums)[Packs]) const
    {
        RegisterTile<T, Packs, 1> even;
        RegisterTile<T, Packs, 1> odd;
        even.clear();
        odd.clear();
        const Real<T>* l = row_of(panel_.L, first);
        const Real<T>* w = row_of(panel_.W, j_);
        const auto step = [&](RegisterTile<T, Packs, 1> & tile) HWY_ATTR __attribute__((always_inline))
        {
            tile.template add_packed_product<Conjugate, false>(l, w, 1, tile_rows<T>);
            l += slot_stride<T>;
            w += slot_stride<T>;
        };
        Index left = depth_;
        for (; left >= 2; left -= 2) {
            step(even);
            step(odd);
        }
        if (left != 0) {
            step(even);
        }
        MORSE_UNROLL
        for (int v = 0; v < Packs; ++v) {
            sums[v] = add(even.at[0][v], odd.at[0][v]);
        }
    }

    StackBuffer<T, tile_rows<T>> buffer_;
    Vec<T> largest_ = hn::Zero(Tag<T>());
    Vec<T> found_in_ = hn::Zero(Tag<T>()); ///< The first row of a pack. No dense matrix has 2^24.
    const IndefinitePanel<T>& panel_;
    Index j_;
    Index depth_;
    Index slot_;
    Span stored_;
    Span mirrored_;
};

template <class T>
Largest<Real<T>> form(const IndefinitePanel<T>& panel, const Candidate& candidate, Span rows)
{
    ColumnPass<T> pass(panel, candidate, rows);
    for (Index i = rows.first / lanes<T> * lanes<T>, end = 0; i < rows.end; i = end) {
        end = std::min(rows.end, (i / tile_rows<T> + 1) * tile_rows<T>);
        if (end - i > 2 * lanes<T>) {
            pass.template form<3>(i);
        } else if (end - i > lanes<T>) {
            pass.template form<2>(i);
        } else {
            pass.template form<1>(i);
        }
    }
    return pass.largest();
}

template <class T>
MORSE_INLINE void move_column(const SymmetricMatrix<T>& A, Index from, Index to, Span rows)
{
    if (rows.empty()) {
        return;
    }
    const Line<T> source = A.part(rows.first, from);
    const Line<T> target = A.part(rows.first, to);
    Index i = rows.first;
    if (source.stride == 1 && target.stride == 1) {
        for (; i + lanes<T> <= rows.end; i += lanes<T>) {
            store(load(source.data + i), target.data + i);
        }
        const Part<T> rest(rows.end - i);
        store(load(source.data + i, rest), target.data + i, rest);
    }
    for (; (source.stride != 1 || target.stride != 1) && i < rows.end; ++i) {
        target.set(i, source.get(i));
    }
}

/// Writes those of the rows of a pack, from i, that are wanted.
template <class T>
MORSE_INLINE void write(Pack<T> x, const Line<T>& column, Index i, Span rows)
{
    if (column.stride != 1) {
        StackBuffer<T, lanes<T>> buffer;
        store(x, buffer.data());
        for (Index row = std::max(i, rows.first); row < std::min(i + lanes<T>, rows.end); ++row) {
            column.set(row, buffer.data()[row - i]);
        }
    } else if (i >= rows.first && i + lanes<T> <= rows.end) {
        store(x, column.data + i);
    } else {
        store(x, column.data + i, Part<T>(rows.first - i, rows.end - i));
    }
}

template <int Order, class T>
void divide_by_block(const IndefinitePanel<T>& panel, const Elimination<T>& step, Span rows)
{
    const InversePack<T> inverse(step.inverse);
    const Line<T> first = panel.A.part(rows.first, step.columns[0]);
    const Line<T> second = panel.A.part(rows.first, step.columns[1]);
    const Index source = (step.source - step.slot) * slot_stride<T>;
    const Index L_to_W = panel.W.data - panel.L.data;
    Slivers<T> L = panel.L;
    L.data += step.slot * slot_stride<T>;
    for (Index i = rows.first / lanes<T> * lanes<T>; i < rows.end; i += lanes<T>) {
        Real<T>* l = row_of(L, i);
        Real<T>* w = l + L_to_W;
        const Pack<T> x = load_split<T>(w + source);
        if constexpr (Order == 1) {
            const Pack<T> quotient = inverse.times(x);
            if (source != 0) {
                store_split(x, w);
            }
            store_split(quotient, l);
            write(quotient, first, i, rows);
        } else {
            const Pack<T> y = load_split<T>(w + slot_stride<T>);
            const Pack<T> left = inverse.first_of(x, y);
            const Pack<T> right = inverse.second_of(x, y);
            store_split(left, l);
            store_split(right, l + slot_stride<T>);
            write(left, first, i, rows);
            write(right, second, i, rows);
        }
    }
}

template <class T>
void eliminate(const IndefinitePanel<T>& panel, const Elimination<T>& step, Span rows)
{
    if (const Span moved = step.moved.within(rows); !moved.empty()) {
        move_column(panel.A, step.columns[1], step.target, moved.within({0, step.target}));
        move_column(panel.A, step.columns[1], step.target, moved.within({step.target + 1, moved.end}));
    }
    step.order == 1 ? divide_by_block<1>(panel, step, rows) : divide_by_block<2>(panel, step, rows);
}

} // namespace
} // namespace morse::kernels::MORSE_TARGET
HWY_AFTER_NAMESPACE();

namespace morse::kernels::MORSE_TARGET {

template <class T>
void fill(const IndefiniteKernels<T>*& kernels)
{
    static constexpr IndefiniteKernels<T> ours{form<T>, eliminate<T>, solve_sliver<T>, solve_columns<T>};
    kernels = &ours;
}

template void fill(const IndefiniteKernels<float>*&);
template void fill(const IndefiniteKernels<double>*&);
template void fill(const IndefiniteKernels<ComplexFloat>*&);
template void fill(const IndefiniteKernels<ComplexDouble>*&);

} // namespace morse::kernels::MORSE_TARGET
