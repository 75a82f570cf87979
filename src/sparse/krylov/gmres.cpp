// One cycle of Saad's flexible GMRES. Its scalars are on the host.
#include "sparse/krylov/search.hpp"

namespace morse::sparse {
namespace {

using Numbers = std::vector<ComplexDouble>;

/// The least-squares problem, kept triangular by rotations.
class Hessenberg {
public:
    double residual() const { return std::abs(g_.back()); }

    /// Adds a column, whose last element is real. Returns false if it depends on the others.
    bool append(Numbers h, double negligible)
    {
        const std::size_t j = R_.size();
        for (std::size_t i = 0; i < j; ++i) {
            const auto [c, s] = rotations_[i];
            const ComplexDouble upper = std::conj(c) * h[i] + s * h[i + 1];
            h[i + 1] = c * h[i + 1] - s * h[i];
            h[i] = upper;
        }
        const double below = h[j + 1].real();
        const double diagonal = std::hypot(std::abs(h[j]), below);
        if (diagonal <= negligible) {
            return false;
        }
        const auto [c, s] = rotations_.emplace_back(h[j] / diagonal, below / diagonal);
        g_.push_back(-s * g_[j]);
        g_[j] *= std::conj(c);
        h[j] = diagonal;
        R_.push_back(std::move(h));
        return true;
    }

    Numbers solution() const
    {
        Numbers y(g_.begin(), g_.end() - 1);
        for (std::size_t j = y.size(); j-- > 0;) {
            y[j] /= R_[j][j].real();
            for (std::size_t i = 0; i < j; ++i) {
                y[i] -= y[j] * R_[j][i];
            }
        }
        return y;
    }

private:
    std::vector<Numbers> R_;
    std::vector<std::pair<ComplexDouble, double>> rotations_;
    Numbers g_{1};
};

/// Arnoldi's process for B = A M, by classical Gram-Schmidt. The vectors u keep their lengths.
///
/// A step reads the basis twice: for the products with w = B u, and to subtract it from w. If B is cheap, one
/// pass does both for two steps. It multiplies w itself, and corrects that by B U = U K, where K is known.
class Arnoldi {
public:
    explicit Arnoldi(Search& search)
        : s_(search), epsilon_(s_.recorder.machine().precision.epsilon()), U_{s_.r.input()}, lengths_{1}
    {
        owned_.reserve(2 * static_cast<std::size_t>(s_.setting.restart));
    }

    /// The next column of the Hessenberg matrix for the orthonormal basis, and its length.
    std::pair<Numbers, double> step(bool is_last, double residual)
    {
        const std::size_t j = K_.size();
        Z_.push_back(s_.M(U_[j], s_.M.is_pointwise() ? t_ : owned_.emplace_back(s_.recorder)));
        if (projections_.empty()) {
            w_ = s_.A * Z_[j];
            projections_ = s_.recorder.values(project(w_));
            drift_.resize(j);
            drift_.emplace_back();
        }
        const double size = projections_.back().real();
        Numbers c = coefficients(std::exchange(projections_, {}));
        if (!std::isfinite(size) || size == 0) {
            return {Numbers(j + 2), size};
        }

        // One round loses orthogonality as the square of the basis's condition, which the residual shows.
        const bool needs_two_rounds = residual < std::pow(epsilon_, 0.4);
        Vec& u = owned_.emplace_back(s_.recorder);
        const bool looks_ahead = !is_last && !needs_two_rounds && s_.M.is_pointwise() && s_.A.entries() >= 0;
        double length = looks_ahead ? subtract_and_look_ahead(u, c, size) : subtract(u, w_, c, size);
        if (needs_two_rounds || std::isless(length, 1e-3)) {
            projections_.clear();
            const Numbers rest = coefficients(s_.recorder.values(project(u)));
            length = subtract(u, u, rest, 1);
            for (std::size_t i = 0; i <= j; ++i) {
                c[i] += size * rest[i];
            }
        }
        U_.push_back(u);
        lengths_.push_back(length);
        c.emplace_back(size);
        K_.push_back(c);
        for (std::size_t i = 0; i < c.size(); ++i) {
            c[i] *= lengths_[i] / lengths_[j];
        }
        return {c, size / lengths_[j]};
    }

    /// M V y, for the orthonormal basis V.
    Sum combination(const Numbers& y)
    {
        Sum sum;
        for (std::size_t j = 0; j < y.size(); ++j) {
            sum = std::move(sum) + Scalar(s_.recorder, y[j] / lengths_[j]) * Z_[j];
        }
        return sum;
    }

private:
    /// U^H y, and then the length of y.
    std::vector<Scalar> project(const Vec& y)
    {
        std::vector<Scalar> found;
        found.reserve(U_.size() + 2);
        for (const Input& u : U_) {
            found.push_back(dot(u, y));
        }
        found.push_back(norm(y));
        return found;
    }

    Numbers coefficients(Numbers projections) const
    {
        projections.pop_back();
        for (std::size_t i = 0; i < projections.size(); ++i) {
            projections[i] /= lengths_[i] * lengths_[i];
        }
        return projections;
    }

    /// (y - U c) / size.
    Sum remainder(const Vec& y, const Numbers& c, double size)
    {
        Sum sum = Scalar(s_.recorder, 1 / size) * y;
        for (std::size_t i = 0; i < c.size(); ++i) {
            sum = std::move(sum) - Scalar(s_.recorder, c[i] / size) * U_[i];
        }
        return sum;
    }

    /// Sets u to the remainder, and returns its length.
    double subtract(Vec& u, const Vec& y, const Numbers& c, double size)
    {
        u = remainder(y, c, size);
        return s_.recorder.value(norm(u));
    }

    /// Also leaves B u in w, and its projections, unless rounding errors have grown too much.
    double subtract_and_look_ahead(Vec& u, const Numbers& c, double size)
    {
        const std::size_t j = K_.size();
        Numbers Kc(j + 1);
        ComplexDouble drift = c[j] * drift_[j] / size;
        for (std::size_t i = 0; i < j; ++i) {
            drift += c[i] * drift_[i] / size;
            for (std::size_t k = 0; k <= i + 1; ++k) {
                Kc[k] += K_[i][k] * c[i];
            }
        }
        drift = -std::polar(std::abs(drift) + epsilon_ * size / lengths_[j], std::arg(drift));
        if (std::abs(drift) > std::pow(epsilon_, 0.6) * size) {
            return subtract(u, w_, c, size);
        }
        drift_.push_back(drift);

        const Sum next_u = remainder(w_, c, size);
        const Sum next_w = remainder(t_, Kc, size) - Scalar(s_.recorder, c[j] / size) * w_;
        t_ = s_.A * s_.M(w_, t_);
        u = next_u;
        t_ = next_w;
        swap(w_, t_);
        U_.push_back(u);
        std::vector<Scalar> found = project(w_);
        U_.pop_back();
        found.push_back(norm(u));
        projections_ = s_.recorder.values(found);
        const double length = projections_.back().real();
        projections_.pop_back();
        if (!std::isfinite(projections_.back().real())) {
            projections_.clear();
        }
        return length;
    }

    Search& s_;
    double epsilon_;
    std::vector<Vec> owned_;
    std::vector<Input> U_;
    std::vector<Input> Z_; ///< M U.
    std::vector<double> lengths_;
    std::vector<Numbers> K_;
    Vec w_{s_.recorder};
    Vec t_{s_.recorder};
    Numbers projections_; ///< Of w, if it has been found ahead.
    Numbers drift_;       ///< A sample of the errors in the columns of B U = U K.
};

} // namespace

void gmres(Search& s)
{
    Arnoldi basis(s);
    Hessenberg H;
    for (int left = s.setting.restart; left > 0; --left) {
        const auto [h, size] = basis.step(left == 1, H.residual());
        if (!std::isfinite(size) || !std::isfinite(h.back().real())) {
            s.halt(Status::NotFinite);
            break;
        }
        if (!H.append(h, s.recorder.machine().precision.epsilon() * size)) {
            s.halt(Status::Breakdown);
            break;
        }
        if (!s.note(H.residual())) {
            break;
        }
    }
    s.x = basis.combination(H.solution());
}

} // namespace morse::sparse
