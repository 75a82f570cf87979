// Scalars are doubles in every precision.
#include "spectral/singular/qr_iteration.hpp"

#include <functional>

#include "blas/level1.hpp"
#include "spectral/rotation_queue.hpp"
#include "spectral/singular/bisection.hpp"

namespace morse::spectral {
namespace {

/// Smaller blocks converge before bisection has narrowed its intervals.
constexpr Index least_bisected_order = 5;

/// For `squares`, the sum of those of f and g. The root and the division run side by side.
MORSE_INLINE Givens quick_givens(double f, double g, double squares)
{
    const double root = std::sqrt(squares);
    const double reciprocal = 1 / squares;
    return {std::abs(f) * reciprocal * root, g * std::copysign(reciprocal, f) * root, std::copysign(root, f)};
}

/// A multiple of the first column of B^T B - shift^2, where B starts with (d e), and the shift is the smaller
/// singular value of its corner (f g; 0 h). Its elements are at most `size`.
MORSE_INLINE std::pair<double, double> shifted_column(double d, double e, double f, double g, double h,
                                                      double size)
{
    if (size < 0x1p-40 || size > 0x1p45) [[unlikely]] {
        for (double* x : {&d, &e, &f, &g, &h}) {
            *x /= size;
        }
    }
    const double product = f * h;
    const double root = std::sqrt(((f + h) * (f + h) + g * g) * ((f - h) * (f - h) + g * g));
    const double larger_square = (f * f + h * h + g * g + root) / 2;
    return {d * d * larger_square - product * product, d * e * larger_square};
}

/// An unreduced block, seen so that the bulge runs down. Upwards, it is the reversed transpose.
template <class R>
struct Chain {
    Vector<R> d;
    Vector<R> e;
    Index first_column;

    Index last() const { return d.size - 1; }
};

/// Zeroes the first element of e that no singular value depends on, and returns -1.
/// With none, it returns an estimate of the smallest value.
template <class R>
double split_or_estimate(const Chain<R>& B, double tolerance)
{
    double bound = std::abs(B.d[0]);
    double least = bound;
    for (Index i = 0; i < B.last(); ++i) {
        const double beside = std::abs(B.e[i]);
        if (beside <= tolerance * bound) {
            B.e[i] = 0;
            return -1;
        }
        bound = std::abs(B.d[i + 1]) * (bound / (bound + beside));
        least = std::min(least, bound);
    }
    return least;
}

template <class T>
class Iteration {
public:
    using R = Real<T>;

    Iteration(const Bidiagonal<R>& B, const Rotated<T>& vectors)
        : n_(B.n), d_(B.d), e_(B.e), left_(vectors.left), also_left_(vectors.also_left),
          right_(vectors.right), has_vectors_(vectors.are_wanted())
    {
    }

    void make_upper()
    {
        start({{d_, n_, 1}, {e_, n_ - 1, 1}, 0});
        for (Index i = 0; i + 1 < n_; ++i) {
            const Givens turn(d_[i], e_[i]);
            d_[i] = static_cast<R>(turn.r);
            e_[i] = static_cast<R>(turn.s * d_[i + 1]);
            d_[i + 1] = static_cast<R>(turn.c * d_[i + 1]);
            push_left(turn);
        }
    }

    /// Returns whether e is now zero.
    bool run()
    {
        Index steps_left = 12 * n_ * n_ + 60;
        Index last = n_ - 1;
        while (last > 0 && steps_left > 0) {
            const Index first = find_block(last);
            if (first == last) {
                --last;
            } else {
                steps_left -= work_on(first, last);
            }
        }
        left_.flush();
        also_left_.flush();
        right_.flush();
        return last <= 0;
    }

private:
    static constexpr double epsilon = std::numeric_limits<R>::epsilon();
    static constexpr double tolerance = 4 * epsilon;
    /// A shift costs the smallest value so many units in its last place, times the order, at most.
    static constexpr double most_loss = sizeof(R) == sizeof(double) ? 100 : 10;

    /// The first row of the unreduced block that ends at `last`. Sets largest_.
    Index find_block(Index last)
    {
        if (last < known_first_) {
            least_ = 0;
        }
        const double negligible = std::max(tolerance * least_, 8 * double{std::numeric_limits<R>::min()});
        R largest = std::abs(d_[last]);
        Index first = last;
        for (; first > 0 && std::abs(e_[first - 1]) > negligible; --first) {
            largest = std::max(largest, std::max(std::abs(d_[first - 1]), std::abs(e_[first - 1])));
        }
        if (first > 0) {
            e_[first - 1] = 0;
        }
        largest_ = largest;
        return first;
    }

    /// Splits a block, solves it, or sweeps over it. Returns the steps of the sweep.
    Index work_on(Index first, Index last)
    {
        const Index order = last - first + 1;
        if (first > last_before_ || last < first_before_) {
            is_upwards_ = std::abs(d_[first]) < std::abs(d_[last]);
        }
        Chain<R> B{{d_ + first, order, 1}, {e_ + first, order - 1, 1}, first};
        if (is_upwards_ && order > 2) {
            B = {B.d.reversed(), B.e.reversed(), last};
        }
        first_before_ = first;
        last_before_ = last;
        if (std::abs(B.e[order - 2]) <= tolerance * std::abs(B.d[order - 1])) {
            B.e[order - 2] = 0;
            return 0;
        }
        if (order == 2) {
            finish_pair(B);
            return 0;
        }
        // An estimate holds for all later parts of its block, so it is renewed only while it is small.
        const double shiftable = largest_ / (most_loss * static_cast<double>(n_));
        if (least_ <= shiftable) {
            const double estimate = split_or_estimate(B, tolerance);
            if (estimate < 0) {
                return 0;
            }
            least_ = estimate;
            known_first_ = first;
            if (!has_vectors_ && order >= least_bisected_order &&
                find_values_by_bisection(order, d_ + first, e_ + first, least_)) {
                std::fill(e_ + first, e_ + last, R(0));
                return 0;
            }
        }
        start(B);
        if (least_ <= shiftable) {
            sweep_without_shift(B);
        } else {
            sweep(B);
        }
        return order;
    }

    void finish_pair(const Chain<R>& B)
    {
        const auto [left, right] = solve_two_by_two(B.d[0], B.e[0], B.d[1]);
        B.d[0] = static_cast<R>(left.r);
        B.d[1] = static_cast<R>(right.r);
        B.e[0] = 0;
        start(B);
        push(B, right, left);
    }

    /// It has no subtraction, so even tiny elements keep their digits.
    void sweep_without_shift(const Chain<R>& B)
    {
        Givens of_columns(1, 0, 0);
        Givens of_rows(1, 0, 0);
        for (Index i = 0; i < B.last(); ++i) {
            of_columns = Givens(B.d[i] * of_columns.c, B.e[i]);
            if (i > 0) {
                B.e[i - 1] = static_cast<R>(of_rows.s * of_columns.r);
            }
            of_rows = Givens(of_rows.c * of_columns.r, B.d[i + 1] * of_columns.s);
            B.d[i] = static_cast<R>(of_rows.r);
            push(B, of_columns, of_rows);
        }
        const double corner = B.d[B.last()] * of_columns.c;
        B.d[B.last()] = static_cast<R>(corner * of_rows.c);
        B.e[B.last() - 1] = static_cast<R>(corner * of_rows.s);
    }

    /// The two rotations of a step. Where the range allows, the second does not wait for the first's root.
    static MORSE_INLINE std::pair<Givens, Givens> rotations(double f, double g, double d, double e,
                                                            double next_d, bool is_moderate)
    {
        if (is_moderate) {
            const double top = f * d + g * e;
            const double bulge = g * next_d;
            const double squares = f * f + g * g;
            const double long_squares = top * top + bulge * bulge;
            if (std::min(squares, long_squares) > 0x1p-600) [[likely]] {
                const Givens of_columns = quick_givens(f, g, squares);
                const Givens of_rows = quick_givens(top, bulge, long_squares);
                return {of_columns, {of_rows.c, of_rows.s, of_rows.r / of_columns.r}};
            }
        }
        const Givens of_columns(f, g);
        return {of_columns, {of_columns.c * d + of_columns.s * e, of_columns.s * next_d}};
    }

    void sweep(const Chain<R> B)
    {
        const bool is_moderate = largest_ < 0x1p100;
        double d = B.d[0];
        double e = B.e[0];
        auto [f, g] = shifted_column(d, e, B.d[B.last() - 1], B.e[B.last() - 1], B.d[B.last()], largest_);
        for (Index i = 0; i < B.last(); ++i) {
            const double next_d = B.d[i + 1];
            const double next_e = i + 1 < B.last() ? B.e[i + 1] : 0;
            const auto [of_columns, of_rows] = rotations(f, g, d, e, next_d, is_moderate);
            if (i > 0) {
                B.e[i - 1] = static_cast<R>(of_columns.r);
            }
            B.d[i] = static_cast<R>(of_rows.r);
            const double above = of_columns.c * e - of_columns.s * d;
            const double below = of_columns.c * next_d;
            f = of_rows.c * above + of_rows.s * below;
            d = of_rows.c * below - of_rows.s * above;
            g = of_rows.s * next_e;
            e = of_rows.c * next_e;
            push(B, of_columns, of_rows);
        }
        B.e[B.last() - 1] = static_cast<R>(f);
        B.d[B.last()] = static_cast<R>(d);
    }

    void start(const Chain<R>& B)
    {
        left_.start(B.first_column, B.d.stride);
        also_left_.start(B.first_column, B.d.stride);
        right_.start(B.first_column, B.d.stride);
    }

    MORSE_INLINE void push_left(const Givens& turn)
    {
        left_.push(static_cast<R>(turn.c), static_cast<R>(turn.s));
        also_left_.push(static_cast<R>(turn.c), static_cast<R>(turn.s));
    }

    MORSE_INLINE void push(const Chain<R>& B, const Givens& of_columns, const Givens& of_rows)
    {
        const Givens right = B.d.stride > 0 ? of_columns : of_rows;
        right_.push(static_cast<R>(right.c), static_cast<R>(right.s));
        push_left(B.d.stride > 0 ? of_rows : of_columns);
    }

    Index n_;
    R* d_;
    R* e_;
    RotationQueue<T> left_;
    RotationQueue<T> also_left_;
    RotationQueue<T> right_;
    bool has_vectors_;
    double largest_ = 0; ///< Element of the block.
    double least_ = 0;   ///< About the smallest value of the rows from known_first_ on, or less.
    Index known_first_ = 0;
    Index first_before_ = -1; ///< The block of the last sweep.
    Index last_before_ = -1;
    bool is_upwards_ = false;
};

/// The power of two that lifts a tiny matrix well clear of the numbers that the iteration takes for zero.
template <class R>
R lift_for(const Bidiagonal<R>& B)
{
    constexpr auto tiny = static_cast<R>(sizeof(R) == sizeof(double) ? 0x1p-400 : 0x1p-40);
    const auto is_tiny = [](R x) { return std::abs(x) < tiny; };
    return std::all_of(B.d, B.d + B.n, is_tiny) && std::all_of(B.e, B.e + B.n - 1, is_tiny) ? 1 / tiny : 1;
}

template <class R>
void scale(R factor, const Bidiagonal<R>& B)
{
    if (factor != 1) {
        blas::scal(factor, Vector<R>{B.d, B.n, 1});
        blas::scal(factor, Vector<R>{B.e, B.n - 1, 1});
    }
}

template <class T>
void sort_with_vectors(Index n, Real<T>* d, const Rotated<T>& vectors)
{
    for (Index i = 0; i < n; ++i) {
        if (d[i] < 0 && vectors.right.rows > 0) {
            blas::scal(T(-1), vectors.right.col(i));
        }
        d[i] = std::abs(d[i]);
    }
    if (std::is_sorted(d, d + n, std::greater<>())) {
        return;
    }
    if (!vectors.are_wanted()) {
        std::sort(d, d + n, std::greater<>());
        return;
    }
    for (Index last = n - 1; last > 0; --last) {
        Index least = 0;
        for (Index i = 1; i <= last; ++i) {
            least = d[i] <= d[least] ? i : least;
        }
        std::swap(d[least], d[last]);
        for (const Matrix<T>* A : {&vectors.left, &vectors.also_left, &vectors.right}) {
            if (least != last && A->rows > 0) {
                blas::swap(A->col(least), A->col(last));
            }
        }
    }
}

} // namespace

TwoByTwo solve_two_by_two(double f, double g, double h)
{
    if (std::abs(h) > std::abs(f)) {
        const auto [left, right] = solve_two_by_two(h, g, f);
        return {{right.s, right.c, left.r}, {left.s, left.c, right.r}};
    }
    if (std::abs(f) <= std::abs(g) * 0x1p-54) {
        return {{1, h / g, g}, {f / g, 1, std::abs(h) > 1 ? f / (g / h) : f / g * h}};
    }
    const double gap = (std::abs(f) - std::abs(h)) / std::abs(f);
    const double slope = g / f;
    const double sum = std::sqrt((2 - gap) * (2 - gap) + slope * slope);
    const double difference = gap == 0 ? std::abs(slope) : std::sqrt(gap * gap + slope * slope);
    const double growth = (sum + difference) / 2;
    const double tangent = (slope / (sum + 2 - gap) + slope / (difference + gap)) * (1 + growth);
    const double length = std::sqrt(tangent * tangent + 4);
    const double c = 2 / length;
    const double s = tangent / length;
    return {{(c + s * slope) / growth, h / f * s / growth, f * growth}, {c, s, h / growth}};
}

Givens::Givens(double f, double g) : c(1), s(0), r(f)
{
    if (g == 0) {
        return;
    }
    const double size = std::max(std::abs(f), std::abs(g));
    double unit = 1;
    if (size < 0x1p-500 || size > 0x1p500) {
        unit = size > 1 ? 0x1p600 : 0x1p-600;
        f /= unit;
        g /= unit;
    }
    const double length = std::copysign(std::sqrt(f * f + g * g), f == 0 ? 1 : f);
    c = f / length;
    s = g / length;
    r = length * unit;
}

template <class T>
Index iterate_qr(const Bidiagonal<Real<T>>& B, const Rotated<T>& vectors)
{
    if (B.n > 1) {
        const Real<T> lift = lift_for(B);
        scale(lift, B);
        Iteration<T> iteration(B, vectors);
        if (B.uplo == Uplo::Lower) {
            iteration.make_upper();
        }
        const bool has_converged = iteration.run();
        scale(1 / lift, B);
        if (!has_converged) {
            return B.n - 1 - std::count(B.e, B.e + B.n - 1, Real<T>(0));
        }
    }
    sort_with_vectors(B.n, B.d, vectors);
    return 0;
}

MORSE_FOR_ALL_SCALARS(iterate_qr);

} // namespace morse::spectral
