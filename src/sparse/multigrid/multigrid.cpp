#include "sparse/multigrid/multigrid.hpp"

#include <cfenv>

#include "kernels/family.hpp"
#include "sparse/multigrid/cycle.hpp"
#include "sparse/multigrid/cycle_recipe.hpp"
#include "sparse/status.hpp"

namespace morse::sparse {
namespace {

constexpr Index most_levels = 32;

/// A sweep's influence decays into subnormal numbers, which some processors take a hundred times as long
/// over. Workers copy the mode. The flags are restored too, since scales are found by trial.
class FlushToZero {
public:
    FlushToZero()
    {
        std::fegetenv(&saved_);
#ifdef __x86_64__
        __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000U);
#endif
    }
    FlushToZero(const FlushToZero&) = delete;
    FlushToZero& operator=(const FlushToZero&) = delete;
    ~FlushToZero()
    {
        std::fesetenv(&saved_);
    }

private:
    std::fenv_t saved_{};
};

/// The order from which a dense inverse is too dear beside the finest level.
Index largest_exact_order(Index rows)
{
    return std::clamp<Index>(static_cast<Index>(std::sqrt(static_cast<double>(rows)) * 0.5), 48, 400);
}

template <class T>
Array<Double<T>> dense_over_pivots(const Csr<T>& A, const Array<Single<T>>& pivots, double scale)
{
    Array<Double<T>> dense(A.rows * A.rows, 0);
    for (Index i = 0; i < A.rows; ++i) {
        for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            dense[i + A.columns[k] * A.rows] = Double<T>(A.values[k]) * scale / Double<T>(pivots[i]);
        }
    }
    return dense;
}

/// Central differences of a fast flow give entries of the diagonal's sign, on which sweeps diverge. This adds
/// the least diffusion that removes them, as upwinding would have. Symmetric ones are left alone.
template <class T>
Csr<T> upwinded(const Csr<T>& A)
{
    const Pattern pattern = pattern_of(A);
    Csr<T> B{A.rows, A.cols, A.starts.copy(), A.columns.copy(), Array<T>(A.nonzeros())};
    for_rows(A.rows, A.nonzeros(), [&](Index i) {
        const Index diagonal = pattern.search(i, i);
        const Real<T> sign = std::real(A.values[diagonal]) < 0 ? -1 : 1;
        Real<T> total = 0;
        for (Index k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            const Index mirror = pattern.find(A.columns[k], i);
            const Real<T> own = sign * std::real(A.values[k]);
            const Real<T> other = mirror < 0 ? 0 : sign * std::real(A.values[mirror]);
            const Real<T> added =
                sign * std::clamp<Real<T>>(std::max(own, other), 0, std::abs(own - other) / 2);
            B.values[k] = A.values[k] - added;
            total += added;
        }
        B.values[diagonal] += total;
    });
    return B;
}

template <class T>
class Multigrid final : public Refreshable<T> {
public:
    Multigrid(const Csr<T>& A, const Survey& survey, bool one_level) : is_alone_(one_level)
    {
        // Cycles point at these.
        aggregates_.reserve(most_levels);
        take(A, survey, !one_level);
    }

    void refresh(const Csr<T>& A) override { take(A, survey_of(A), false); }
    void apply(const T* r, T* z) override { run(*own_, r, z); }

    void apply_adjoint(const T* r, T* z) override
    {
        if (!hermitian_ && !adjoint_) {
            adjoint_ = build(adjoint_of(*A_), false, &own_->cycle);
        }
        run(hermitian_ ? *own_ : *adjoint_, r, z);
    }

    Recipe<T> recipe() const override { return cycle_recipe(*A_, aggregates_, own_->cycle, scale_); }

private:
    struct Hierarchy {
        Cycle<Single<T>> cycle;
        Array<T> inverse_pivots;
    };

    void take(const Csr<T>& A, const Survey& survey, bool coarsens)
    {
        for (Index i = 0; survey.zero_diagonals > 0; ++i) {
            if (const Index k = pattern_of(A).find(i, i); k < 0 || A.values[k] == T(0)) {
                throw ZeroPivot{"multigrid", i};
            }
        }
        if (!fits_multigrid(survey)) {
            throw failure(Status::ZeroPivot,
                          "the diagonal's range is too wide for multigrid without scaling");
        }
        const bool upwinds = !survey.hermitian && survey.unopposed_share > 1e-3;
        upwinded_ = upwinds ? upwinded(A) : Csr<T>();
        A_ = upwinds ? &upwinded_ : &A;
        hermitian_ = survey.hermitian;
        scale_ =
            std::ldexp(1.0, -(std::ilogb(survey.least_diagonal) + std::ilogb(survey.largest_diagonal)) / 2);
        adjoint_.reset();
        own_.reset();
        own_ = build(*A_, coarsens, nullptr);
    }

    /// Adds a level's aggregates, unless there is little to gain from them.
    void coarsen(const Csr<T>& A)
    {
        if (A.rows > largest_exact_order(A_->rows) && std::ssize(aggregates_) < most_levels) {
            Aggregates found = aggregate(A, hermitian_, scale_);
            if (found.count() > 0 && 4 * found.count() <= 3 * A.rows) {
                aggregates_.push_back(std::move(found));
            }
        }
    }

    std::unique_ptr<Hierarchy> build(const Csr<T>& finest, bool coarsens, const Cycle<Single<T>>* mirror)
    {
        auto result = std::make_unique<Hierarchy>();
        result->inverse_pivots = Array<T>(finest.rows);
        Csr<T> coarse;
        for (Index depth = 0;; ++depth) {
            const Csr<T>& A = depth == 0 ? finest : coarse;
            if (coarsens) {
                coarsen(A);
            }
            const Aggregates* aggregates = depth < std::ssize(aggregates_) ? &aggregates_[depth] : nullptr;
            const Smoother<Single<T>>* twin = mirror != nullptr ? &mirror->smoother(depth) : nullptr;
            SmootherInput<T> input{aggregates != nullptr ? aggregates->blocks : Blocks(A.rows, A.nonzeros()),
                                   scale_, depth == 0 ? result->inverse_pivots.data() : nullptr, twin,
                                   is_alone_};
            if (twin != nullptr) {
                input.blocks = twin->blocks;
            }
            result->cycle.add_level(smoother_of(A, input), aggregates);
            if (aggregates != nullptr) {
                coarse = coarse_matrix(A, *aggregates);
                continue;
            }
            if (A.rows <= largest_exact_order(finest.rows)) {
                result->cycle.solve_last_level(
                    dense_over_pivots(A, result->cycle.smoother(depth).pivots, scale_),
                    std::max(1e-12, 100.0 * std::numeric_limits<Real<T>>::epsilon()));
            }
            return result;
        }
    }

    /// Brings r's largest element near 1, by a power of two. The last call's is tried first.
    void narrow(Hierarchy& hierarchy, const T* r)
    {
        constexpr int limit = std::numeric_limits<Real<T>>::max_exponent - 2;
        constexpr int near = 16;
        const Blocks& blocks = hierarchy.cycle.smoother(0).blocks;
        largest_.resize(blocks.count());
        for (int trial = 0; trial < 2 * limit / 100 + 2; ++trial) {
            const Real<T> factor = std::ldexp(Real<T>(1), exponent_);
            blocks.each(0.3, [&](Index block, Span rows) {
                largest_[block] =
                    kernels_.narrow(rows.first, rows.end, factor, hierarchy.inverse_pivots.data(), r,
                                    hierarchy.cycle.vector());
            });
            used_exponent_ = exponent_;
            const int size =
                std::clamp(std::ilogb(*std::max_element(largest_.begin(), largest_.end())), -100, 100);
            exponent_ = std::clamp(exponent_ - size, -limit, limit);
            if (std::abs(size) <= near || exponent_ == used_exponent_) {
                return;
            }
        }
    }

    void run(Hierarchy& hierarchy, const T* r, T* z)
    {
        const FlushToZero mode;
        narrow(hierarchy, r);
        hierarchy.cycle.run();
        const Real<T> factor = std::ldexp(Real<T>(1), -used_exponent_);
        hierarchy.cycle.smoother(0).blocks.each(0.3, [&](Index /*block*/, Span rows) {
            kernels_.widen(rows.first, rows.end, factor, hierarchy.cycle.vector(), z);
        });
    }

    kernels::SliceKernels<T> kernels_ = kernels::family<kernels::SliceKernels<T>>();
    const Csr<T>* A_ = nullptr;
    Csr<T> upwinded_;
    bool is_alone_;
    bool hermitian_ = false;

    double scale_ = 1;
    int exponent_ = 0;
    int used_exponent_ = 0;
    std::vector<float> largest_;
    std::vector<Aggregates> aggregates_;
    std::unique_ptr<Hierarchy> own_;
    std::unique_ptr<Hierarchy> adjoint_;
};

} // namespace

bool fits_multigrid(const Survey& survey)
{
    return survey.zero_diagonals == 0 && survey.least_diagonal > 1e-300 && survey.largest_diagonal < 1e300 &&
           survey.largest_diagonal * 1e-40 < survey.least_diagonal;
}

template <class T>
Built<T> multigrid(const Csr<T>& A, const Survey& survey, bool one_level)
{
    return std::make_unique<Multigrid<T>>(A, survey, one_level);
}

MORSE_FOR_ALL_SCALARS(multigrid);

} // namespace morse::sparse
