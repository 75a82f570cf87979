// The reduction in two stages: to a band by products, and from there by chasing bulges.
#include "blas/level3.hpp"
#include "blas/matrix_copy.hpp"
#include "blas/product.hpp"
#include "blas/scale.hpp"
#include "kernels/band_chase.hpp"
#include "kernels/family.hpp"
#include "kernels/table.hpp"
#include "spectral/chase.hpp"
#include "spectral/symmetric/reduction.hpp"

namespace morse::spectral {
namespace {

using kernels::widest_chase;

/// Elements above the diagonal, and in all, in a column of the chased band.
constexpr Index room_above = 16;
constexpr Index band_rows = room_above + 2 * widest_chase + 1;
/// A sweep's reflection in progress, and its tau.
constexpr Index sweep_state = widest_chase + 16;

Index band_size(Index n)
{
    return round_up((n + 2 * widest_chase) * band_rows, 16);
}

/// The first stage, on a copy of the lower triangle in tiles that the micro-kernel reads where they lie.
/// Those on the diagonal are whole.
///
/// With Y = A V and W = Y F - V (F^H V^H Y F) / 2, a block of reflections I - V F V^H takes A to
/// A - V W^H - W V^H. The next panel is updated and factored first, so that one visit to a tile both updates
/// it and multiplies it by the next V. Tile rows and columns are dealt into classes, and a task takes the
/// tiles of one pair of classes, with sums of its own.
template <class T>
class BandReduction {
public:
    static Index size_for(Index n, Index b)
    {
        const Index tiles = ceil_div(n, tile_order(b));
        return block_size(n, b) + tiles * row_size(n, b) + tiles * (tiles + 1) / 2 * tile_size(b);
    }

    BandReduction(const Matrix<T>& A, Index b, T* tau, T* memory)
        : A_(A), n_(A.rows), b_(b), nb_(tile_order(b)), tiles_(ceil_div(n_, nb_)), row_size_(row_size(n_, b)),
          tau_(tau), memory_(memory), rows_(memory + block_size(n_, b)), product_(kernels::table<T>().product)
    {
    }

    void run()
    {
        for_each_tile_row(n_ / b_, [&](Index J) { load_column(J); });
        while (first_ + b_ < n_) {
            const Index update_depth = 2 * k_;
            const lapack::Block<T> block = factor_panel();
            classes_ = classes_for(n_ - first_);
            runtime::parallel_for(classes_ * classes_, threads(n_ / b_), [&](Index task) {
                // The larger tasks, which have the diagonal tiles, come first.
                visit_tiles((task + task / classes_) % classes_, task % classes_, update_depth, block.V);
            });
            for_each_tile_row(1, [&](Index I) { sum_row(I, block); });
            const Matrix<T> M = share_of_m(top());
            for (Index I = top() + 1; I < tiles_; ++I) {
                blas::axpy<T>(T(1), {share_of_m(I).data, k_ * k_, 1}, {M.data, k_ * k_, 1});
            }
            blas::trmm(Uplo::Lower, Diag::NonUnit, T(-0.5), block.F.adjoint(), M);
            complete_factors(top(), M);
            for_each_tile_row(2, [&](Index I) {
                if (I > top()) {
                    complete_factors(I, M);
                }
                update_panel(I);
            });
        }
    }

private:
    using Range = runtime::Range;

    static Index tile_order(Index b) { return 3 * b; }
    static Index tile_size(Index b) { return round_up(9 * b * b, 16); }
    static Index classes_for(Index m) { return std::max<Index>(2, m / 900); }
    static Index block_size(Index n, Index b) { return round_up(lapack::Block<T>::size_for(n, b), 16); }
    static Index packed_size(Index b)
    {
        return round_up(round_up(3 * b, kernels::table<T>().product.tile_rows) * 2 * b, 16);
    }
    /// Each tile row has (V W) packed, (W V), its term of V^H Y F, and two sums for each class.
    static Index row_size(Index n, Index b)
    {
        return packed_size(b) + round_up((7 + 6 * classes_for(n)) * b * b, 16);
    }

    /// For so many products of the remaining rows with a square of the band's width.
    int threads(Index products) const
    {
        return runtime::threads_for(
            blas::product_time<T>(static_cast<double>((n_ - first_) * b_ * b_ * products)));
    }

    template <class Task>
    void for_each_tile_row(Index products, const Task& task) const
    {
        runtime::parallel_for(tiles_ - top(), threads(products), [&](Index i) { task(top() + i); });
    }

    Index top() const { return first_ / nb_; }

    /// Dealing to and fro gives the classes equal parts of a triangle.
    Index next_in_class(Index I, Index kind) const
    {
        const auto turn = [&](Index i) { return (tiles_ - 1 - i) % (2 * classes_); };
        while (I < tiles_ && turn(I) != kind && turn(I) != 2 * classes_ - 1 - kind) {
            ++I;
        }
        return I;
    }

    /// The rows of a tile row that remain.
    Range live(Index I) const
    {
        const Index first = std::max(first_, I * nb_);
        return {first, std::min(n_, (I + 1) * nb_) - first};
    }

    T* tile_data(Index I, Index J) const
    {
        return rows_ + tiles_ * row_size_ + (J * tiles_ - J * (J + 1) / 2 + I) * tile_size(b_);
    }
    Matrix<T> live_rows(Index I, T* data, Index cols) const
    {
        return column_major(data + live(I).first - I * nb_, live(I).count, cols, nb_);
    }
    Matrix<T> tile(Index I, Index J) const
    {
        return live_rows(I, tile_data(I, J), nb_).col_range(live(J).first - J * nb_, live(J).count);
    }

    kernels::Slivers<T> left_factor(Index I, Index depth) const
    {
        return {rows_ + I * row_size_, product_.tile_rows, depth};
    }
    T* unpacked(Index I) const { return rows_ + I * row_size_ + packed_size(b_); }
    Matrix<T> right_factor(Index I, Index depth) const { return live_rows(I, unpacked(I), depth); }
    Matrix<T> share_of_m(Index I) const { return column_major(unpacked(I) + 2 * nb_ * b_, k_, k_, k_); }
    T* sum(Index I, Index number) const { return unpacked(I) + (7 + 3 * number) * b_ * b_; }
    Matrix<T> row_sum(Index I, Index kind) const { return live_rows(I, sum(I, 2 * kind), k_); }
    /// What the tiles under the diagonal give as their mirror images, transposed.
    Matrix<T> column_sum(Index J, Index kind) const
    {
        return column_major(sum(J, 2 * kind + 1), k_, live(J).count, k_);
    }

    /// C = C + alpha A B^T, while `size` elements at `next` are fetched.
    void multiply(T alpha, const kernels::Factor<T>& A, const Matrix<const T>& B, const Matrix<T>& C,
                  const T* next, Index size) const
    {
        const kernels::Upcoming<T> upcoming{next, size};
        product_.multiply({C.rows, C.cols, B.cols, alpha, T(1), A, in_place(B), C.data, C.col_stride,
                           kernels::Shape{}, next != nullptr ? &upcoming : nullptr});
    }
    kernels::Factor<T> in_place(const Matrix<const T>& A) const
    {
        return kernels::in_place(A, product_.tile_rows);
    }

    void load_column(Index J) const
    {
        const Matrix<T> D = tile(J, J);
        for (Index j = 0; j < D.cols; ++j) {
            for (Index i = j; i < D.rows; ++i) {
                D(i, j) = A_(J * nb_ + i, J * nb_ + j);
                D(j, i) = conjugate(D(i, j));
            }
        }
        for (Index I = J + 1; I < tiles_; ++I) {
            blas::omatcopy(T(1), A_.block(I * nb_, J * nb_, live(I).count, nb_), tile(I, J));
        }
    }

    /// Factors what lies under the band in the first columns that remain, and leaves those behind.
    lapack::Block<T> factor_panel()
    {
        const Matrix<T> panel = A_.block(first_ + b_, first_, n_ - first_ - b_, b_);
        k_ = std::min(panel.rows, b_);
        const lapack::Block<T> block(panel.rows, k_, memory_);
        if (k_ == b_) {
            block.factor(panel, tau_ + first_);
            block.store(block.R, panel);
        } else {
            lapack::factor_one_by_one(panel, tau_ + first_);
            block.gather({panel.col_range(0, k_), tau_ + first_});
        }
        first_ += b_;
        return block;
    }

    /// Makes the last block's update, and multiplies by V. The rows of its packed factors start at the last
    /// panel, so the update does too.
    void visit_tiles(Index row_class, Index column_class, Index depth, const Matrix<T>& V) const
    {
        const auto v_of = [&](Index I) {
            return V.row_range(live(I).first - first_, live(I).count).transposed();
        };
        for (Index I = next_in_class(top(), row_class); I < tiles_; I = next_in_class(I + 1, row_class)) {
            std::fill_n(sum(I, 2 * column_class), nb_ * b_, T(0));
        }
        const Index quarter = nb_ * nb_ / 4;
        for (Index J = next_in_class(top(), column_class); J < tiles_;
             J = next_in_class(J + 1, column_class)) {
            std::fill_n(sum(J, 2 * row_class + 1), nb_ * b_, T(0));
            for (Index I = next_in_class(J, row_class), below = 0; I < tiles_; I = below) {
                below = next_in_class(I + 1, row_class);
                const T* const next = tile_data(below < tiles_ ? below : I, J);
                const Matrix<T> C = tile(I, J);
                if (depth > 0) {
                    const Index above = live(I).first > I * nb_ ? b_ : 0;
                    multiply(T(-1), left_factor(I, depth).factor(), right_factor(J, depth).conjugated(),
                             C.row_range(-above, above + C.rows), next, 2 * quarter);
                }
                multiply(T(1), in_place(C), v_of(J), row_sum(I, column_class), next + 2 * quarter, quarter);
                if (I > J) {
                    multiply(T(1), in_place(v_of(I)), C.adjoint(), column_sum(J, row_class),
                             next + 3 * quarter, quarter);
                }
            }
        }
    }

    /// Leaves Y F in the place of W, and V beside it.
    void sum_row(Index I, const lapack::Block<T>& block) const
    {
        const Matrix<T> W = right_factor(I, 2 * k_).col_range(0, k_);
        const Matrix<T> V = right_factor(I, 2 * k_).col_range(k_, k_);
        const auto add = [&](Index from, Index to) {
            blas::axpy<T>(T(1), {sum(I, from), nb_ * b_, 1}, {sum(I, to), nb_ * b_, 1});
        };
        for (Index kind = 1; kind < classes_; ++kind) {
            add(2 * kind, 0);
            add(2 * kind + 1, 1);
        }
        blas::gemm(T(1), row_sum(I, 0), block.F, T(0), W);
        blas::gemm(T(1), column_sum(I, 0).transposed(), block.F, T(1), W);
        blas::omatcopy(T(1), block.V.row_range(live(I).first - first_, V.rows), V);
        blas::gemm(T(1), V.adjoint(), W, T(0), share_of_m(I));
    }

    void complete_factors(Index I, const Matrix<T>& M) const
    {
        const Matrix<T> W = right_factor(I, 2 * k_).col_range(0, k_);
        const Matrix<T> V = right_factor(I, 2 * k_).col_range(k_, k_);
        blas::gemm(T(1), V, M, T(1), W);
        kernels::table<T>().packing.pack(V, left_factor(I, 2 * k_));
        kernels::table<T>().packing.pack(W, left_factor(I, 2 * k_).from(0, k_));
    }

    /// Updates a tile row's part of the next panel, and returns it to the matrix.
    void update_panel(Index I) const
    {
        const Matrix<T> C = tile(I, top()).col_range(0, k_);
        const Matrix<T> home = A_.block(live(I).first, first_, C.rows, k_);
        multiply(T(-1), left_factor(I, 2 * k_).factor(),
                 right_factor(top(), 2 * k_).row_range(0, k_).conjugated(), C, nullptr, 0);
        if (I > top()) {
            blas::omatcopy(T(1), C, home);
        } else {
            blas::add_to(T(0), home, kernels::Shape::triangle(Uplo::Lower), C);
        }
    }

    Matrix<T> A_;
    Index n_;
    Index b_;
    Index nb_;
    Index tiles_;
    Index row_size_;
    T* tau_;
    T* memory_;
    T* rows_;
    const kernels::ProductKernels<T>& product_;
    Index first_ = 0; ///< The first row and column that remain.
    Index k_ = 0;     ///< Reflections in the block that acts on those.
    Index classes_ = 0;
};

} // namespace

template <class T>
Index TwoStage<T>::band_width()
{
    return settings().tile_size != 0 ? std::min(settings().tile_size, widest_chase) : widest_chase;
}

template <class T>
Index TwoStage<T>::second_q_size_for(Index n)
{
    return ChasedReflections<T>::size_for(n, band_width());
}

template <class T>
Index TwoStage<T>::work_size_for(Index n)
{
    return std::max(BandReduction<T>::size_for(n, band_width()), band_size(n) + n * sweep_state);
}

template <class T>
TwoStage<T>::TwoStage(const Matrix<T>& A, T* tau, T* work) : A_(A), b_(band_width()), tau_(tau)
{
    BandReduction<T>(A, b_, tau_, work).run();
}

template <class T>
lapack::Orthogonal<T> TwoStage<T>::first_q() const
{
    const Index m = A_.rows - b_;
    return {A_.block(b_, 0, m, m), tau_};
}

template <class T>
void TwoStage<T>::chase(T* memory, T* work, Real<T>* d, Real<T>* e)
{
    const auto& kernel = kernels::family<kernels::ChaseKernels<T>>();
    const Index n = A_.rows;
    if (memory != nullptr) {
        chased_.emplace(n, b_, memory);
    }
    const kernels::ChasedBand<T> band{work + room_above, band_rows - 1, b_};
    std::fill_n(work, band_size(n), T(0));
    Real<T> largest = 0;
    for (Index j = 0; j < n; ++j) {
        for (Index i = j; i < std::min(n, j + b_ + 1); ++i) {
            band(i, j) = i == j ? std::real(A_(i, j)) : A_(i, j);
            largest = std::max(largest, abs1(band(i, j)));
        }
    }
    const ExactScale scale(largest, reduction_exponent<T>);
    const auto root = static_cast<Real<T>>(scale.root());
    std::transform(work, work + band_size(n), work, [=](T x) { return x * root * root; });

    T* const states = work + band_size(n);
    chase_bulges(n, b_, 35.0 * sizeof(T) * parts<T>, [&](Index sweep, Index step) {
        T* const v = states + sweep * sweep_state;
        T& tau = v[widest_chase];
        const Index j = sweep + 1 + step * b_;
        if (step == 0) {
            tau = kernel.annihilate(&band(j, sweep), b_, v);
        }
        if (chased_) {
            chased_->store(sweep, step, v, std::min(b_, n - j), tau);
        }
        tau = kernel.chase(band, j, v, tau);
    });
    for (Index j = 0; d != nullptr && j < n; ++j) {
        d[j] = scale.undo(std::real(band(j, j)));
        e[j] = scale.undo(std::real(band(j + 1, j)));
    }
}

template class TwoStage<float>;
template class TwoStage<double>;
template class TwoStage<ComplexFloat>;
template class TwoStage<ComplexDouble>;

} // namespace morse::spectral
