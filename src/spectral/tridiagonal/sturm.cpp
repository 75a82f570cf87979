// Part of a spectrum: eigenvalues by multisection, and vectors by twisted factorizations.
#include <atomic>

#include "blas/level3.hpp"
#include "core/scratch.hpp"
#include "kernels/family.hpp"
#include "kernels/secular.hpp"
#include "runtime/threads.hpp"
#include "spectral/tridiagonal/tridiagonal.hpp"

namespace morse::spectral {
namespace {

constexpr Index most_shifts = kernels::SturmKernels::most_shifts;
/// No eigenvalue of the scaled matrix is this large.
constexpr double bound = 3;

const kernels::SturmKernels& sturm_kernels()
{
    return kernels::family<kernels::SturmKernels>();
}

struct Interval {
    double low;
    double high;

    bool is_narrow(double epsilon, double tolerance) const
    {
        return high - low <= std::max(tolerance, epsilon * std::max(std::abs(low), std::abs(high)));
    }
};

/// Lists the intervals that are not yet narrow, each once, and returns their number.
Index list_open(const Interval* intervals, Index count, double epsilon, double tolerance, Interval* open)
{
    Index found = 0;
    for (Index i = 0; i < count; ++i) {
        if (!intervals[i].is_narrow(epsilon, tolerance) &&
            (found == 0 || intervals[i].low != open[found - 1].low)) {
            open[found++] = intervals[i];
        }
    }
    return found;
}

/// Makes nearly orthonormal columns orthonormal, by first-order Gram-Schmidt steps that square the error.
/// Returns false if they are too far from that, or if memory is refused.
template <class R>
bool orthonormalise(const Matrix<R>& Z)
{
    const Index m = Z.cols;
    const Scratch<R> memory(m * m);
    if (!memory) {
        return false;
    }
    const Matrix<R> G = column_major(memory.data(), m, m, m);
    for (int round = 0; round < 3; ++round) {
        blas::syrk(Symmetry::Symmetric, Uplo::Lower, R(1), Z.transposed(), R(0), G);
        double squares = 0;
        for (Index j = 0; j < m; ++j) {
            for (Index i = j + 1; i < m; ++i) {
                squares += static_cast<double>(G(i, j)) * G(i, j);
                G(i, j) = -G(i, j);
            }
            squares += static_cast<double>(G(j, j) - 1) * (G(j, j) - 1);
            G(j, j) = (3 - G(j, j)) / 2;
        }
        if (squares > 1e-4) {
            return false;
        }
        blas::trmm(Uplo::Lower, Diag::NonUnit, R(1), G, Z.transposed());
        if (squares < std::numeric_limits<R>::epsilon()) {
            return true;
        }
    }
    return false;
}

} // namespace

template <class R>
Sturm::Sturm(const Tridiagonal<R>& A, double* memory)
    : n_(A.n), scale_(A.largest(), 0), d_(memory), e_(d_ + n_), squares_(e_ + n_), values_(squares_ + n_)
{
    for (Index i = 0; i < n_; ++i) {
        d_[i] = scale_.apply<double>(A.d[i]);
        e_[i] = i > 0 ? scale_.apply<double>(A.e[i - 1]) : 0;
        squares_[i] = e_[i] * e_[i];
    }
}

bool Sturm::suits(Index count) const
{
    const Index forced = settings().tile_size;
    return forced != 0 ? n_ > forced && count < n_ : n_ >= 48 && count * 160 <= n_ * sturm_kernels().shifts;
}

Index Sturm::count_up_to(long double x) const
{
    const long double scaled = scale_.apply(x);
    if (std::abs(scaled) >= bound) {
        return scaled > 0 ? n_ : 0;
    }
    double shifts[most_shifts];
    double counts[most_shifts];
    std::fill_n(shifts, most_shifts, static_cast<double>(scaled));
    sturm_kernels().count(n_, d_, squares_, shifts, counts);
    return static_cast<Index>(counts[0]);
}

/// Each round shares the kernel's shifts among the intervals that are left.
void Sturm::bisect_some(Index first, Index count, double epsilon, double tolerance, double* values) const
{
    const auto& kernel = sturm_kernels();
    Interval intervals[most_shifts];
    Interval open[most_shifts];
    double shifts[most_shifts] = {};
    double counts[most_shifts];
    std::fill_n(intervals, count, Interval{-bound, bound});
    while (const Index found = list_open(intervals, count, epsilon, tolerance, open)) {
        const Index each = kernel.shifts / found;
        for (Index j = 0; j < found; ++j) {
            const double step = (open[j].high - open[j].low) / static_cast<double>(each + 1);
            for (Index s = 0; s < each; ++s) {
                shifts[j * each + s] = open[j].low + static_cast<double>(s + 1) * step;
            }
        }
        kernel.count(n_, d_, squares_, shifts, counts);
        for (Index i = 0, j = 0; i < count; ++i) {
            Interval& interval = intervals[i];
            if (interval.is_narrow(epsilon, tolerance)) {
                continue;
            }
            j += interval.low != open[j].low ? 1 : 0;
            Index s = j * each;
            for (; s < (j + 1) * each && counts[s] <= static_cast<double>(first + i); ++s) {
                interval.low = shifts[s];
            }
            interval.high = s < (j + 1) * each ? shifts[s] : interval.high;
        }
    }
    for (Index i = 0; i < count; ++i) {
        values[i] = (intervals[i].low + intervals[i].high) / 2;
    }
}

template <class R>
void Sturm::bisect(Index first, Index count, double tolerance, R* values)
{
    const Index pieces = ceil_div(count, sturm_kernels().shifts);
    const double epsilon = std::max<double>(std::numeric_limits<R>::epsilon() / 4, 0x1p-52);
    const double least = std::max(scale_.apply(tolerance), 0x1p-1000);
    runtime::parallel_for(pieces, runtime::threads_for(static_cast<double>(200 * n_ * pieces)),
                          [&](Index piece) {
                              const auto [from, some] = runtime::share(count, 1, pieces, piece);
                              bisect_some(first + from, some, epsilon, least, values_ + from);
                          });
    std::sort(values_, values_ + count);
    std::transform(values_, values_ + count, values,
                   [&](double x) { return static_cast<R>(scale_.undo(x)); });
}

/// Factors A - value from both ends, and joins the two where that gives the least residual, which it returns.
/// x gets the unit vector, and `value` its Rayleigh quotient. `work` has n elements.
double Sturm::twisted_vector(double& value, double* x, double* work) const
{
    const auto nonzero = [](double pivot) { return std::abs(pivot) < 0x1p-200 ? 0x1p-200 : pivot; };
    double* const down = x;
    double* const up = work;
    down[0] = up[n_ - 1] = 0;
    for (Index i = 1, j = n_ - 1; i < n_; ++i, --j) {
        down[i] = e_[i] / nonzero(d_[i - 1] - value - e_[i - 1] * down[i - 1]);
        up[j - 1] = e_[j] / nonzero(d_[j] - value - (i > 1 ? e_[j + 1] * up[j] : 0));
    }
    Index twist = 0;
    double pivot = std::numeric_limits<double>::max();
    for (Index i = 0; i < n_; ++i) {
        const double joined = d_[i] - value - e_[i] * down[i] - (i + 1 < n_ ? e_[i + 1] * up[i] : 0);
        if (std::abs(joined) < std::abs(pivot)) {
            pivot = joined;
            twist = i;
        }
    }
    // Elements that are too small to matter would be slow to multiply, and large ones show a failure.
    const auto moderate = [](double y) {
        return std::abs(y) < 0x1p-400 ? 0 : std::clamp(y, -0x1p200, 0x1p200);
    };
    double squares = 0;
    double element = 1;
    for (Index i = twist; i >= 0; --i) {
        const double next = moderate(-down[i] * element);
        x[i] = element;
        squares += element * element;
        element = next;
    }
    for (Index i = twist + 1; i < n_; ++i) {
        x[i] = moderate(-up[i - 1] * x[i - 1]);
        squares += x[i] * x[i];
    }
    const double inverse = 1 / std::sqrt(squares);
    std::transform(x, x + n_, x, [=](double y) { return y * inverse; });
    value += pivot / squares;
    return squares < 0x1p100 ? std::abs(pivot) * inverse : bound;
}

template <class R>
bool Sturm::find_vectors(const Matrix<R>& Z) const
{
    const double epsilon = std::numeric_limits<R>::epsilon();
    const double most_residual = epsilon * (2 + std::sqrt(static_cast<double>(n_)) / 4);
    const int threads = runtime::threads_for(static_cast<double>(10 * n_ * Z.cols));
    const Scratch<double> memory(2 * n_ * threads);
    std::atomic<bool> is_accurate = static_cast<bool>(memory);
    runtime::parallel_for(threads, threads, [&](Index thread) {
        const auto [first, count] = runtime::share(Z.cols, 1, threads, thread);
        for (Index j = first; is_accurate && j < first + count; ++j) {
            double* const x = memory.data() + 2 * n_ * thread;
            double value = values_[j];
            double residual = twisted_vector(value, x, x + n_);
            for (int again = 0; again < 3 && residual > (again == 0 ? epsilon : most_residual); ++again) {
                residual = twisted_vector(value, x, x + n_);
            }
            if (residual > most_residual || std::abs(value - values_[j]) > 4 * epsilon) {
                is_accurate = false;
            }
            // The squares of smaller elements would be subnormal.
            const double least = sizeof(R) == 4 ? 0x1p-60 : 0x1p-400;
            std::transform(x, x + n_, &Z(0, j),
                           [=](double y) { return static_cast<R>(std::abs(y) < least ? 0 : y); });
        }
    });
    return is_accurate && orthonormalise(Z);
}

template Sturm::Sturm(const Tridiagonal<float>&, double*);
template Sturm::Sturm(const Tridiagonal<double>&, double*);
template void Sturm::bisect(Index, Index, double, float*);
template void Sturm::bisect(Index, Index, double, double*);
template bool Sturm::find_vectors(const Matrix<float>&) const;
template bool Sturm::find_vectors(const Matrix<double>&) const;

} // namespace morse::spectral
