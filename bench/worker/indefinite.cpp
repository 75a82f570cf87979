// The symmetric and Hermitian indefinite routines.
#include "problem.hpp"
#include "routines.hpp"

namespace bench {
namespace {

/// L D L' or U D U', as sytrf leaves it.
class Factors {
public:
    Factors(const Matrix* A, bool after_call, const int* pivots)
        : A_(A), after_call_(after_call), pivots_(pivots)
    {
    }

    Probe operator()(Probe x) const
    {
        const Index n = A_->shape.rows;
        std::vector<Block> blocks;
        for (Index step = 0; step < n; step = blocks.back().end) {
            const int pivot = pivots_[column(step)];
            const Index end = std::min(n, step + (pivot < 0 ? 2 : 1));
            blocks.push_back({step, end, std::clamp<Index>(std::abs(pivot) - 1, 0, n - 1)});
        }
        for (const Block& block : blocks) {
            std::swap(x[column(block.end - 1)], x[block.target]);
            for_each_multiplier(block,
                                [&](Index i, Index j) { x[j] = x[j] + times(mirrored(at(i, j)), x[i]); });
            multiply_by_diagonal(block, x);
        }
        std::for_each(blocks.rbegin(), blocks.rend(), [&](const Block& block) {
            for_each_multiplier(block, [&](Index i, Index j) { x[i] = x[i] + times(at(i, j), x[j]); });
            std::swap(x[column(block.end - 1)], x[block.target]);
        });
        return x;
    }

private:
    /// The steps of the elimination that one block of D takes.
    struct Block {
        Index first;
        Index end;
        Index target;
    };

    Index column(Index step) const { return A_->shape.above == 0 ? step : A_->shape.rows - 1 - step; }
    Complex at(Index i, Index j) const { return after_call_ ? A_->after(i, j) : A_->before(i, j); }
    Complex mirrored(Complex x) const { return A_->shape.symmetry == Symmetry::Hermitian ? std::conj(x) : x; }

    template <typename Visit>
    void for_each_multiplier(const Block& block, Visit visit) const
    {
        for (Index step = block.first; step < block.end; ++step) {
            for (Index later = block.end; later < A_->shape.rows; ++later) {
                visit(column(later), column(step));
            }
        }
    }

    void multiply_by_diagonal(const Block& block, Probe& x) const
    {
        const Index j = column(block.first);
        const Index i = column(block.end - 1);
        const Sum first = x[j];
        x[j] = times(at(j, j), first);
        if (i != j) {
            x[j] = x[j] + times(mirrored(at(i, j)), x[i]);
            x[i] = times(at(i, j), first) + times(at(i, i), x[i]);
        }
    }

    const Matrix* A_;
    bool after_call_;
    const int* pivots_;
};

/// sytrf, or with `Solves` sysv, on a matrix that needs interchanges and blocks at most steps.
template <Symmetry Kind, bool Solves>
void factor(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index nrhs = Solves ? p.size() : 0;
    const Matrix* A = written(p.matrix(half(n, uplo, Kind)));
    const int* pivots = p.integers(n);
    const Operator factors{n, Factors(A, true, pivots)};
    std::vector<Argument> arguments{uplo, n, A, pivots};
    if (Solves) {
        const Matrix* B = written(p.matrix(n, nrhs));
        arguments = {uplo, n, nrhs, A, pivots, B};
        p.expect(factors * after(*B).op(), before(*B).op());
    }
    if (p.is_fortran()) {
        arguments.insert(arguments.end(), {Bare{p.array(256 * n, p.precision)}, 256 * n});
    }
    p.call_with_info(arguments, product(n, n, n) / 6 + product(n, n, nrhs));
    p.expect(factors, before(*A).op());
}

template <Symmetry Kind>
void sytrs(Problem& p)
{
    const Flag uplo = p.uplo();
    const Index n = p.size();
    const Index nrhs = p.size();
    const Matrix* A = p.dominant(half(n, uplo, Kind));
    const Matrix* B = written(p.matrix(n, nrhs));
    int* pivots = p.integers(n);
    const auto column = [&](Index step) { return uplo.letter == 'L' ? step : n - 1 - step; };
    for (Index step = 0, last = 0; step < n; step = last + 1) {
        last = std::min(n - 1, step + p.random.below(2));
        const auto target = static_cast<int>(column(last + p.random.below(n - last)) + 1);
        pivots[column(step)] = pivots[column(last)] = last == step ? target : -target;
        if (last != step) {
            A->set(column(last), column(step), {4, 1});
        }
    }
    p.call_with_info({uplo, n, nrhs, A, pivots, B}, product(n, n, nrhs));
    p.expect(Operator{n, Factors(A, false, pivots)} * after(*B).op(), before(*B).op());
}

} // namespace

Family indefinite()
{
    return {"lapack",
            {
                {"sytrf", "sdcz", "n", "LU", factor<Symmetry::Symmetric, false>},
                {"sytrf", "cz", "n", "LU", factor<Symmetry::Hermitian, false>, {"chetrf", "zhetrf"}},
                {"sytrs", "sdcz", "nr", "LU", sytrs<Symmetry::Symmetric>},
                {"sytrs", "cz", "nr", "LU", sytrs<Symmetry::Hermitian>, {"chetrs", "zhetrs"}},
                {"sysv", "sdcz", "nr", "LU", factor<Symmetry::Symmetric, true>},
                {"sysv", "cz", "nr", "LU", factor<Symmetry::Hermitian, true>, {"chesv", "zhesv"}},
            }};
}

} // namespace bench
