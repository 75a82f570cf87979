// A pivot may come from any column, so the next panel cannot start before the whole update has ended.
// There is no look-ahead: threads share the rows of each step of a panel, and then the update.
#include "blas/product.hpp"
#include "core/scratch.hpp"
#include "core/settings.hpp"
#include "core/verbose.hpp"
#include "lapack/indefinite.hpp"
#include "lapack/indefinite_deal.hpp"
#include "lapack/indefinite_unblocked.hpp"
#include "runtime/crew.hpp"
#include "runtime/threads.hpp"

namespace morse::lapack {
namespace {

using indefinite::Choice, indefinite::Deal, indefinite::real_if, indefinite::Unblocked;
using kernels::Candidate, kernels::Elimination, kernels::Largest, kernels::Span;

constexpr int most_pieces = 16;

/// Left-looking panels, each followed by an update of all that is left. It works on the column-major
/// triangle, whose matrix is the conjugate of a row-major one's, and so are its factors.
template <class T>
class Blocked {
public:
    /// A panel has nb columns, or one more to finish a block.
    static Index size_for(Index n, Index nb) { return 2 * packed_size(n, nb); }

    Blocked(bool is_hermitian, Uplo uplo, const Matrix<T>& A, Index nb, T* memory, const runtime::Crew& crew)
        : panel_{{A.data, std::max(A.row_stride, A.col_stride), A.row_stride == 1 ? uplo : flipped(uplo),
                  is_hermitian},
                 {memory, width(), nb + 1},
                 {memory + packed_size(A.rows, nb), width(), nb + 1}},
          crew_(crew), nb_(nb), is_forward_(uplo == Uplo::Lower), left_{{0, A.rows}, A.rows, 1}
    {
        if (is_forward_ && panel_.A.stored == Uplo::Upper) {
            // Its updates start inside a sliver, and read lanes that belong to no row.
            std::fill_n(memory, packed_size(A.rows, nb), T(0));
        }
    }

    /// Stops with at most `spared` rows left, and returns them.
    Span factor(Index spared, Pivot* ipiv, Index& info)
    {
        while (left_.rows.size() > spared) {
            deal_rows();
            for (depth_ = 0; depth_ < nb_ && left_.rows.size() > spared;) {
                step(ipiv, info);
            }
            if (!left_.rows.empty()) {
                run_pass<false>({});
                update();
            }
        }
        return left_.rows;
    }

private:
    using R = Real<T>;

    static Index width() { return kernels::table<T>().product.tile_rows; }
    static Index packed_size(Index n, Index nb) { return (round_up(n, width()) * (nb + 1)) + width(); }

    /// A row of a packed matrix.
    struct Row {
        R* data;
        Index width;

        R* at(Index slot) const { return data + slot * width * parts<T>; }
        T get(Index slot) const
        {
            if constexpr (is_complex<T>) {
                return {at(slot)[0], at(slot)[width]};
            } else {
                return *at(slot);
            }
        }
        void set(Index slot, T x) const
        {
            at(slot)[(parts<T> - 1) * width] = std::imag(x);
            at(slot)[0] = std::real(x);
        }
    };

    Row row_of_W(Index i) const
    {
        const Index lane = static_cast<std::uint32_t>(i) % static_cast<std::uint32_t>(panel_.W.width);
        return {panel_.W.from(i - lane).data + lane, panel_.W.width};
    }

    Index next_column() const { return is_forward_ ? left_.rows.first : left_.rows.end - 1; }
    Span without_next(Span rows) const
    {
        return is_forward_ ? Span{rows.first + 1, rows.end} : Span{rows.first, rows.end - 1};
    }

    /// Takes the next row from those that are left.
    Index take()
    {
        const Index k = next_column();
        left_.rows = without_next(left_.rows);
        return k;
    }

    /// A new deal moves much of the matrix between caches, so it waits until the chunks are too few.
    void deal_rows()
    {
        const Index rows = left_.rows.size();
        const Index least =
            settings().tile_size != 0 ? 1 : std::lround(1000 * runtime::Crew::distance() / sizeof(T));
        const auto pieces =
            static_cast<int>(std::clamp<Index>(rows / least, 1, std::min(crew_.size(), most_pieces)));
        const Index chunk = round_up(ceil_div(rows, 3 * pieces), width());
        if (pieces != left_.pieces || 3 * chunk <= 2 * left_.chunk) {
            left_.pieces = pieces;
            left_.chunk = chunk;
        }
    }

    /// One pass over the rows that are left: it finishes the last pivot's columns, and forms the candidate.
    template <bool Forms = true>
    MORSE_INLINE Largest<R> run_pass(const Candidate& candidate)
    {
        const auto pass = [](const kernels::IndefinitePanel<T>& panel, const Elimination<T>& pending,
                             const Candidate& wanted, Span rows) {
            const kernels::IndefiniteKernels<T>& kernel = *kernels::table<T>().indefinite;
            if (pending.order != 0) {
                kernel.eliminate(panel, pending, rows);
            }
            return Forms ? kernel.form(panel, wanted, rows) : Largest<R>{};
        };
        Largest<R> largest;
        if (left_.pieces == 1) {
            largest = pass(panel_, pending_, candidate, left_.rows);
        } else {
            largest = crew_.sum(left_.pieces, [pass, panel = &panel_, deal = left_, candidate,
                                               pending = pending_](int piece) {
                Largest<R> mine;
                deal.for_each_run(piece,
                                  [&](Span rows) { mine = mine + pass(*panel, pending, candidate, rows); });
                return mine;
            });
        }
        pending_.order = 0;
        return largest;
    }

    MORSE_INLINE void step(Pivot* ipiv, Index& info)
    {
        const kernels::SymmetricMatrix<T>& A = panel_.A;
        const Index slot = depth_;
        const Largest<R> largest = run_pass({next_column(), slot, slot});
        const Index k = take();
        T a = real_if(A.is_hermitian, row_of_W(k).get(slot));
        const Row rival = row_of_W(largest.row);
        T c = 0;
        const Choice choice = indefinite::choose_pivot(abs1(a), largest.size, [&] {
            const R size = run_pass({largest.row, slot, slot + 1}).size;
            c = real_if(A.is_hermitian, rival.get(slot + 1));
            return indefinite::Rival<R>{size, abs1(c)};
        });
        const Index last = choice == Choice::Block ? take() : k;
        const Index target = choice == Choice::Block || choice == Choice::OtherDiagonal ? largest.row : k;
        indefinite::record(choice, k, last, target, ipiv, info);

        pending_.order = choice == Choice::Block ? 2 : 1;
        pending_.columns[0] = k;
        pending_.columns[1] = last;
        pending_.slot = slot;
        pending_.source = slot;
        pending_.target = target;
        pending_.moved = {};
        if (choice == Choice::Block) {
            const T b = rival.get(slot);
            pending_.inverse = {a, b, c, A.is_hermitian};
            interchange(last, target, slot + 2);
            A.set(last, k, b);
            A.set(last, last, c);
        } else {
            if (choice == Choice::OtherDiagonal) {
                a = c;
                rival.set(slot + 1, conjugate_if(A.is_hermitian, rival.get(slot)));
                pending_.source = slot + 1;
                interchange(k, target, slot);
            }
            pending_.inverse = {choice == Choice::Singular ? T(1) : a, A.is_hermitian};
        }
        A.set(k, k, a);
        depth_ += pending_.order;
        // Every thread reads the next column's row of W, so that must be in its place before the next pass.
        if (choice == Choice::OtherDiagonal) {
            run_pass<false>({});
        }
    }

    /// Row and column `target` become what `last` was, in A and in the first columns of the panel.
    MORSE_INLINE void interchange(Index last, Index target, Index W_cols)
    {
        if (last == target) {
            return;
        }
        const R* from = row_of_W(last).data;
        R* to = row_of_W(target).data;
        const Index stride = panel_.W.width;
        const Index W_to_L = panel_.L.data - panel_.W.data;
        const Index L_end = depth_ * parts<T> * stride;
        const Index W_end = W_cols * parts<T> * stride;
        for (Index p = 0; p < L_end; p += stride) {
            to[p + W_to_L] = from[p + W_to_L];
            to[p] = from[p];
        }
        for (Index p = L_end; p < W_end; p += stride) {
            to[p] = from[p];
        }
        // The next pass moves the rest, but its threads would race for the next column's element.
        const kernels::SymmetricMatrix<T>& A = panel_.A;
        A.set(target, target, A.get(last, last));
        if (const Index next = next_column(); next != target) {
            A.set(next, target, A.get(next, last));
        }
        pending_.moved = without_next(left_.rows);
    }

    /// Rows from i of L or W. The micro-kernel can start inside a sliver, but then not pass its end.
    kernels::Factor<T> factor_from(const kernels::Slivers<T>& X, Index i, bool conj) const
    {
        kernels::Factor<T> rows = X.from(i - i % X.width).factor(conj);
        rows.data += i % X.width;
        return rows;
    }

    /// A -= L W' in some columns of what is left.
    void update_columns(Span cols) const
    {
        const kernels::SymmetricMatrix<T>& A = panel_.A;
        const Index unit = width();
        const Index height = blas::cached_rows<T>(nb_ + 1);
        const Span rows = A.stored == Uplo::Lower ? Span{cols.first / unit * unit, left_.rows.end}
                                                  : Span{left_.rows.first, cols.end};
        for (Index i = rows.first, end = 0; i < rows.end && !cols.empty(); i = end) {
            end = std::min(rows.end, i % unit == 0 ? i + height : round_up(i, unit));
            kernels::Shape shape = kernels::Shape::triangle(A.stored).from(i, cols.first);
            shape.is_triangle = i < cols.end && end > cols.first;
            const kernels::Upcoming<T> upcoming{panel_.L.from(round_up(end, unit)).data,
                                                std::min(height, rows.end - end) * (nb_ + 1)};
            kernels::table<T>().product.multiply(
                {end - i, cols.size(), depth_, T(-1), T(1), factor_from(panel_.L, i, false),
                 factor_from(panel_.W, cols.first, A.is_hermitian), A.data + i + cols.first * A.ld, A.ld,
                 shape, upcoming.packed_size > 0 ? &upcoming : nullptr});
        }
    }

    /// Each thread takes its own columns, the longest first, and then helps with the others'.
    void update() const
    {
        const Span all = left_.rows;
        const Index unit = width();
        const Index slivers = std::max<Index>(96 / unit, 1);
        const Index chunk = left_.pieces == 1 ? slivers * unit : left_.chunk;
        const Index per_chunk = ceil_div(chunk, slivers * unit);
        const Index count = ceil_div(all.end, chunk) * per_chunk;
        const auto update_block = [&](Index task, int piece) {
            const Index block = panel_.A.stored == Uplo::Lower ? task : count - 1 - task;
            const Index start = block / per_chunk * chunk;
            const auto [first, size] = runtime::share(chunk, unit, per_chunk, block % per_chunk);
            const Span cols = all.within({start + first, start + first + size});
            if (!cols.empty() && left_.owner(start) == piece) {
                const Index aligned = std::min(round_up(cols.first, unit), cols.end);
                update_columns({cols.first, aligned});
                update_columns({aligned, cols.end});
            }
        };
        struct alignas(64) Cursor {
            std::atomic<Index> next{0};
        } cursors[most_pieces];
        const Index threads = left_.pieces < most_pieces ? left_.pieces : crew_.size();
        crew_.sum(static_cast<int>(threads), [&](int thread) {
            for (int turn = 0; turn < left_.pieces; ++turn) {
                const int piece = (thread + turn) % left_.pieces;
                for (Index task = cursors[piece].next++; task < count; task = cursors[piece].next++) {
                    update_block(task, piece);
                }
            }
            return 0;
        });
    }

    kernels::IndefinitePanel<T> panel_;
    const runtime::Crew& crew_;
    Index nb_;
    bool is_forward_;
    /// Helpers keep the fields above in their caches.
    alignas(64) Deal left_;
    Index depth_ = 0;
    Elimination<T> pending_;
};

/// Wider panels make the update faster and their own steps slower. It fixes the order of summation.
template <class T>
Index panel_width(Index n)
{
    if (const Index forced = settings().tile_size; forced != 0) {
        return std::min(n, forced);
    }
    return n <= 64 ? n : std::clamp<Index>(16 * std::lround(std::sqrt(n) / 16), 32, 128);
}

template <class T>
int threads_for_order(Index n, Index nb)
{
    if (settings().tile_size != 0) {
        return n > nb ? runtime::available_threads() : 1;
    }
    const double multiply_adds = static_cast<double>(n * n) * static_cast<double>(n) / 6;
    return n < 300 ? 1
                   : static_cast<int>(
                         std::min<Index>(runtime::threads_for(blas::product_time<T>(multiply_adds)), n / 96));
}

/// Returns the rows that are left: the last few, which scalar loops finish sooner, or all if memory is
/// refused.
template <class T>
__attribute__((noinline)) Span factor_blocked(bool is_hermitian, Uplo uplo, const Matrix<T>& A, Pivot* ipiv,
                                              Index& info)
{
    const Index n = A.rows;
    const Index nb = panel_width<T>(n);
    const Scratch<T> memory(Blocked<T>::size_for(n, nb));
    if (!memory) {
        return {0, n};
    }
    const int threads = threads_for_order<T>(n, nb);
    if (settings().verbose && n > nb) {
        log_line("%c%strf n=%td path=tile tile=%td threads=%d", precision_letter<T>,
                 is_hermitian ? "he" : "sy", n, nb, threads);
    }
    for (Index i = 0; is_hermitian && i < n; ++i) {
        A(i, i) = std::real(A(i, i));
    }
    const Index spared = settings().tile_size != 0 ? 1 : (is_complex<T> ? 8 : 14);
    Span left{};
    runtime::Crew::run(threads, [&](const runtime::Crew& crew) {
        left = Blocked<T>(is_hermitian, uplo, A, nb, memory.data(), crew).factor(spared, ipiv, info);
    });
    return left;
}

} // namespace

template <class T>
Index sytrf(Symmetry symmetry, Uplo uplo, const Matrix<T>& A, Pivot* ipiv)
{
    const bool is_hermitian = is_complex<T> && symmetry == Symmetry::Hermitian;
    const Index largest_unblocked =
        settings().tile_size != 0 ? std::min<Index>(settings().tile_size, 8) : (is_complex<T> ? 20 : 28);
    Index info = 0;
    const Span left =
        A.rows > largest_unblocked ? factor_blocked(is_hermitian, uplo, A, ipiv, info) : Span{0, A.rows};
    if (is_hermitian) {
        Unblocked<T, is_complex<T>>(uplo, A, left).factor(ipiv, info);
        return info;
    }
    Unblocked<T, false>(uplo, A, left).factor(ipiv, info);
    return info;
}

MORSE_FOR_ALL_SCALARS(sytrf);

} // namespace morse::lapack
