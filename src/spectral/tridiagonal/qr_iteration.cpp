// The QR iteration with Wilkinson's shift, in double precision.
//
// A sweep is an explicit QR step in which no rotation is normalised before the next is found. With a(k) =
// d(k) - shift and b(k) = e(k)^2,
//     p(k + 1) = a(k + 1) p(k) - b(k) p(k - 1),    q(k) = p(k)^2 + b(k) q(k - 1),
// rotation k has the cosine p(k) / sqrt(q(k)). So no step waits for a division or a square root. The rest is
// the recurrence of Pal, Walker and Kahan. With vectors, the diagonal changes by increments, as in an
// implicit step, so that a large shift does not swamp its small elements.
#include "spectral/rotation_queue.hpp"
#include "spectral/tridiagonal/tridiagonal.hpp"

namespace morse::spectral {
namespace {

/// With elements under 1/8, q only falls. It starts high, and is raised when it gets low.
constexpr int top_exponent = -3;
constexpr double first_p = 0x1p300;
constexpr double least_q = 0x1p-300;
constexpr double raise = 0x1p450;

/// Smaller squares count as zero.
template <class R>
constexpr double least_square = sizeof(R) == 4 ? 0x1p-125 : 0x1p-600;

/// Stands in for the queue when there are no vectors. Then e holds squares.
struct NoRotations {};

/// One block, in the direction in which it ends with its smaller diagonal element.
template <class R, class Rotations>
class Iteration {
public:
    static constexpr bool has_vectors = !std::is_same_v<Rotations, NoRotations>;

    Iteration(const Tridiagonal<R>& A, Index first_column, Rotations& rotations)
        : d_{A.d, A.n, 1}, e_{A.e, A.n - 1, 1}, first_column_(first_column), rotations_(rotations)
    {
        if (std::abs(A.d[0]) < std::abs(A.d[A.n - 1])) {
            d_ = d_.reversed();
            e_ = e_.reversed();
            first_column_ += A.n - 1;
        }
    }

    /// Returns false if that takes more sweeps than are left.
    bool diagonalise(Index& sweeps_left)
    {
        Index first = 0;
        for (Index last = d_.size - 1; last > 0;) {
            if (is_negligible(last - 1)) {
                e_[--last] = 0;
                continue;
            }
            // A sweep passes small elements unharmed, so a long one need not look for them each time.
            if (has_vectors || first >= last || sweeps_left % 16 == 0) {
                first = start_of_block(last);
            }
            if (last == first + 1) {
                solve_pair(first);
            } else if (sweeps_left-- == 0) {
                return false;
            } else {
                sweep(first, last);
            }
        }
        return true;
    }

private:
    double square(Index k) const { return has_vectors ? static_cast<double>(e_[k]) * e_[k] : e_[k]; }

    bool is_negligible(Index k) const
    {
        constexpr double epsilon = std::numeric_limits<R>::epsilon() / 2;
        return square(k) <=
               epsilon * epsilon * std::abs(static_cast<double>(d_[k]) * d_[k + 1]) + least_square<R>;
    }

    Index start_of_block(Index last) const
    {
        Index first = last - 1;
        while (first > 0 && !is_negligible(first - 1)) {
            --first;
        }
        if (first > 0) {
            e_[first - 1] = 0;
        }
        return first;
    }

    /// The eigenvalues of rows k and k + 1 are d(k) + b / this, and d(k + 1) - b / this.
    double pair_divisor(Index k) const
    {
        const double half = (static_cast<double>(d_[k]) - d_[k + 1]) / 2;
        return half + std::copysign(std::sqrt(half * half + square(k)), half);
    }

    void solve_pair(Index k)
    {
        const double divisor = pair_divisor(k);
        const double change = square(k) / divisor;
        if constexpr (has_vectors) {
            const double tangent = e_[k] / divisor;
            const double cosine = 1 / std::sqrt(1 + tangent * tangent);
            rotations_.start(first_column_ + k * d_.stride, d_.stride);
            rotations_.push(static_cast<R>(cosine), static_cast<R>(tangent * cosine));
        }
        d_[k] = static_cast<R>(d_[k] + change);
        d_[k + 1] = static_cast<R>(d_[k + 1] - change);
        e_[k] = 0;
    }

    void sweep(Index first, Index last)
    {
        const Vector<R> d = d_;
        const Vector<R> e = e_;
        const double shift = d[last] - square(last - 1) / pair_divisor(last - 1);
        double gamma = d[first] - shift;
        double diagonal = d[first]; // gamma + shift
        double old_p = first_p;
        double p = first_p * gamma;
        double q = first_p * first_p;
        double root = first_p;
        // What the next e is a multiple of: the last sine over sqrt(q), or with no vectors the square of
        // that.
        double weight = 0;
        if constexpr (has_vectors) {
            rotations_.start(first_column_ + first * d.stride, d.stride);
        }
        for (Index k = first; k < last; ++k) {
            const double beside = e[k];
            const double below = d[k + 1];
            const double b = has_vectors ? beside * beside : std::max(beside, least_square<R> / 2);
            const double next_p = (below - shift) * p - b * old_p;
            const double part = b * q;
            q = p * p + part;
            double next_gamma = 0;
            if constexpr (has_vectors) {
                const double next_root = std::sqrt(q);
                const double inverse = 1 / next_root;
                const double cosine = p * inverse;
                const double sine = beside * root * inverse;
                rotations_.push(static_cast<R>(cosine), static_cast<R>(sine));
                next_gamma = cosine * (next_p * inverse);
                e[k - (k > first ? 1 : 0)] = static_cast<R>(weight * next_root);
                weight = sine * inverse;
                root = next_root;
                const double moved = sine * sine * (gamma + (below - shift));
                d[k] = static_cast<R>(diagonal + moved);
                diagonal = below - moved;
            } else {
                const double inverse = 1 / q;
                next_gamma = p * next_p * inverse;
                e[k - (k > first ? 1 : 0)] = static_cast<R>(weight * q);
                weight = part * inverse * inverse;
                d[k] = static_cast<R>(gamma + (below - next_gamma));
            }
            gamma = next_gamma;
            old_p = p;
            p = next_p;
            if (q < least_q) [[unlikely]] {
                p *= raise;
                old_p *= raise;
                root *= raise;
                q *= raise * raise;
                weight /= has_vectors ? raise : raise * raise;
            }
        }
        e[last - 1] = static_cast<R>(has_vectors ? weight * p : weight * (p * p));
        d[last] = static_cast<R>(gamma + shift);
    }

    Vector<R> d_;
    Vector<R> e_;
    Index first_column_;
    Rotations& rotations_;
};

template <class R, class Rotations>
Index iterate(const Tridiagonal<R>& A, Rotations& rotations)
{
    Index sweeps_left = 30 * A.n;
    for (Index first = 0; first < A.n;) {
        const Tridiagonal<R> block = A.block(first, A.split(first));
        if (block.n > 1) {
            const ExactScale scale = block.scale_to(top_exponent);
            if constexpr (!Iteration<R, Rotations>::has_vectors) {
                std::transform(block.e, block.e + block.n - 1, block.e, [](R x) { return x * x; });
            }
            const bool has_converged =
                Iteration<R, Rotations>(block, first, rotations).diagonalise(sweeps_left);
            std::transform(block.d, block.d + block.n, block.d, [&](R x) { return scale.undo(x); });
            if (!has_converged) {
                std::transform(block.e, block.e + block.n - 1, block.e, [&](R x) { return scale.undo(x); });
                return std::max<Index>(1, A.n - 1 - std::count(A.e, A.e + A.n - 1, R(0)));
            }
        }
        first += block.n;
    }
    return 0;
}

} // namespace

template <class R>
Index sterf(const Tridiagonal<R>& A)
{
    NoRotations none;
    // Programs expect the very same values with and without vectors from the smallest matrices.
    const Index info = A.n <= 3 ? qr_iteration(A, Matrix<R>{}) : iterate(A, none);
    std::sort(A.d, A.d + A.n);
    return info;
}

template <class T>
Index qr_iteration(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z)
{
    // Real rotations treat a complex column as a real one of twice the length.
    using R = Real<T>;
    RotationQueue<R> rotations(
        column_major(reinterpret_cast<R*>(Z.data), parts<T> * Z.rows, Z.cols, parts<T> * Z.col_stride));
    const Index info = iterate(A, rotations);
    rotations.flush();
    return info;
}

template <class T>
Index steqr(const Tridiagonal<Real<T>>& A, const Matrix<T>& Z)
{
    const Index info = qr_iteration(A, Z);
    for (Index j = 0; info == 0 && j + 1 < A.n; ++j) {
        if (const Index least = std::min_element(A.d + j, A.d + A.n) - A.d; least != j) {
            std::swap(A.d[j], A.d[least]);
            std::swap_ranges(&Z(0, j), &Z(Z.rows, j), &Z(0, least));
        }
    }
    return info;
}

template Index sterf(const Tridiagonal<float>&);
template Index sterf(const Tridiagonal<double>&);
template Index qr_iteration<float>(const Tridiagonal<float>&, const Matrix<float>&);
template Index qr_iteration<double>(const Tridiagonal<double>&, const Matrix<double>&);
MORSE_FOR_ALL_SCALARS(steqr);

} // namespace morse::spectral
