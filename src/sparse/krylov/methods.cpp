// The recurrences. All precondition on the right, or symmetrically, so r is the system's own residual.
#include "sparse/krylov/search.hpp"

namespace morse::sparse {
namespace {

/// Conjugate gradients.
void cg(Search& s)
{
    Vec& r = s.r;
    Vec p(s.recorder);
    Vec q(s.recorder);
    Vec room(s.recorder);
    p = s.M(r, room);
    Scalar rho = real(dot(r, p));
    Scalar curvature(s.recorder);
    for (bool is_first = true; s.is_running(); is_first = false) {
        q = s.A * p;
        const Scalar last = std::exchange(curvature, real(dot(p, q)));
        if (!is_first) {
            sqrt(curvature / last); // Halts at a change of sign.
        }
        const Scalar alpha = rho / curvature;
        r -= alpha * q;
        s.advance(alpha * p, norm(r));
        const Input z = s.M(r, room);
        const Scalar next = real(dot(r, z));
        // The second form stands a preconditioner that is not quite linear.
        p = s.M.is_pointwise() ? z + next / rho * p : z - dot(q, z) / curvature * p;
        rho = next;
    }
}

/// Van der Vorst's stabilised biconjugate gradients.
void bicgstab(Search& s)
{
    Vec& r = s.r;
    const Vec shadow = s.shadow();
    Vec p(s.recorder);
    Vec v(s.recorder);
    Vec t(s.recorder);
    Vec room_y(s.recorder);
    Vec room_z(s.recorder);
    p = r;
    Scalar rho = dot(shadow, r);
    while (s.is_running()) {
        const Input y = s.M(p, room_y);
        v = s.A * y;
        const Scalar alpha = rho / dot(shadow, v);
        r -= alpha * v;
        // Where M is dear, it pays to look whether half a step was enough.
        if (!s.M.is_pointwise()) {
            if (const Scalar halfway = norm(r); s.would_converge(halfway)) {
                s.advance(alpha * y, halfway);
                s.recorder.flush();
                continue;
            }
        }
        const Input z = s.M(r, room_z);
        t = s.A * z;
        const Scalar omega = quotient_or_zero(dot(t, r), dot(t, t));
        t = r - omega * t; // z may still be a view of r.
        swap(r, t);
        s.advance(alpha * y + omega * z, norm(r));
        const Scalar next = dot(shadow, r);
        const Scalar gamma = next / rho * alpha;
        p = r + gamma / omega * p - gamma * v;
        rho = next;
    }
}

/// Sonneveld's conjugate gradients squared.
void cgs(Search& s)
{
    Vec& r = s.r;
    const Vec shadow = s.shadow();
    Vec p(s.recorder);
    Vec q(s.recorder);
    Vec u(s.recorder);
    Vec v(s.recorder);
    Vec room(s.recorder);
    u = r;
    p = r;
    Scalar rho = dot(shadow, r);
    while (s.is_running()) {
        v = s.A * s.M(p, room);
        const Scalar alpha = rho / dot(shadow, v);
        q = u - alpha * v;
        u += q;
        const Input z = s.M(u, room);
        v = s.A * z;
        r -= alpha * v;
        s.advance(alpha * z, norm(r));
        const Scalar next = dot(shadow, r);
        const Scalar beta = next / rho;
        const Scalar square = beta * beta;
        u = r + beta * q;
        p = u + beta * q + square * p;
        rho = next;
    }
}

/// Freund and Nachtigal's quasi-minimal residuals for A M, on coupled two-term recurrences.
/// v and w keep their lengths, rho and xi.
void qmr(Search& s)
{
    Vec& r = s.r;
    const Scalar one(s.recorder);
    Vec v(s.recorder);
    Vec w = s.shadow();
    Vec p(s.recorder);
    Vec q(s.recorder);
    Vec t(s.recorder);
    Vec d(s.recorder);
    Vec Ad(s.recorder);
    Vec room(s.recorder);
    const auto times_M_adjoint = [&](const Vec& y) -> Input {
        if (s.setting.M_adjoint == s.setting.M) {
            return s.M(y, room);
        }
        room = *s.setting.M_adjoint * y;
        return room.input();
    };
    v = r;
    w = times_M_adjoint(w);
    for (Vec* each : {&p, &q, &d, &Ad}) {
        each->clear();
    }
    Scalar rho = norm(v);
    Scalar xi = norm(w);
    Scalar epsilon = one;
    Scalar cosine = one;
    Scalar tangent(s.recorder, 0);
    Scalar eta(s.recorder, -1);
    while (s.is_running()) {
        const Scalar delta = dot(w, v) / (rho * xi);
        const Scalar for_q = conj(rho * delta / epsilon);
        const Scalar over_xi = one / xi;
        p = one / rho * v - xi * delta / epsilon * p;
        q = over_xi * w - for_q * q;
        const Input z = s.M(p, room);
        t = s.A * z;
        epsilon = dot(q, t);
        const Scalar beta = epsilon / delta;
        const Scalar for_w = conj(beta) * over_xi;
        v = t - beta / rho * v;
        const Scalar last_rho = std::exchange(rho, norm(v));
        const Scalar last_tangent = std::exchange(tangent, rho / (cosine * abs(beta)));
        const Scalar last_cosine = std::exchange(cosine, one / sqrt(one + tangent * tangent));
        const Scalar ratio = cosine / last_cosine;
        const Scalar kept = last_tangent * last_tangent * cosine * cosine;
        eta = Scalar(s.recorder, 0) - eta * last_rho / beta * ratio * ratio;
        d = eta * z + kept * d;
        Ad = eta * t + kept * Ad;
        r -= Ad;
        s.advance(d, norm(r));
        t = *s.setting.A_adjoint * q;
        w = times_M_adjoint(t) - for_w * w;
        xi = norm(w);
    }
}

/// Freund's transpose-free QMR. Each product is an iteration.
void tfqmr(Search& s)
{
    Vec& r = s.r;
    const Scalar one(s.recorder);
    const Vec shadow = s.shadow();
    Vec u(s.recorder);
    Vec w(s.recorder);
    Vec v(s.recorder);
    Vec Az(s.recorder);
    Vec d(s.recorder);
    Vec Ad(s.recorder);
    Vec room(s.recorder);
    u = r;
    w = r;
    for (Vec* each : {&v, &d, &Ad}) {
        each->clear();
    }
    Scalar rho = dot(shadow, r);
    Scalar tau = norm(r);
    Scalar carried(s.recorder, 0);
    Index steps = 0;
    const auto half_step = [&](const Scalar& alpha, const Input& z) {
        const Scalar sigma = carried / alpha;
        w -= alpha * Az;
        d = z + sigma * d;
        Ad = Az + sigma * Ad;
        const Scalar tangent = norm(w) / tau;
        const Scalar cosine_squared = one / (one + tangent * tangent);
        const Scalar eta = cosine_squared * alpha;
        tau = tau * tangent * sqrt(cosine_squared);
        carried = tangent * tangent * eta;
        r -= eta * Ad;
        const Scalar residual = norm(r);
        s.advance(eta * d, residual);
        // Only rounding lets the residual pass this bound, and then it falls no further.
        sqrt(Scalar(s.recorder, 2 * std::sqrt(static_cast<double>(++steps + 1))) * tau - residual);
    };
    while (s.is_running()) {
        Input z = s.M(u, room);
        Az = s.A * z;
        v += Az;
        const Scalar alpha = rho / dot(shadow, v);
        half_step(alpha, z);
        u -= alpha * v;
        if (!s.is_running()) {
            return;
        }
        z = s.M(u, room);
        Az = s.A * z;
        half_step(alpha, z);
        const Scalar next = dot(shadow, w);
        const Scalar beta = next / rho;
        v = beta * Az + beta * beta * v;
        u = w + beta * u;
        rho = next;
    }
}

/// Paige and Saunders's minimal residuals. The Lanczos vector v keeps its length beta, in M's norm.
void minres(Search& s)
{
    Vec& r = s.r;
    const Scalar one(s.recorder);
    const Scalar zero(s.recorder, 0);
    Vec v(s.recorder);
    Vec last_v(s.recorder);
    Vec z(s.recorder);
    Vec t(s.recorder);
    Vec w(s.recorder);
    Vec last_w(s.recorder);
    v = r;
    for (Vec* each : {&last_v, &w, &last_w}) {
        each->clear();
    }
    Input Mv = s.M(v, t);
    Scalar beta = sqrt(dot(v, Mv));
    Scalar last_beta = one;
    Scalar phi_bar = beta;
    Scalar cosine = zero - one;
    Scalar sine = zero;
    Scalar delta_bar = zero;
    Scalar epsilon = zero;
    while (s.is_running()) {
        const Scalar back = beta / last_beta;
        z = one / beta * Mv;
        t = s.A * z;
        last_v = t - back * last_v;
        const Scalar alpha = real(dot(z, last_v));
        last_v -= alpha / beta * v;
        swap(v, last_v);
        Mv = s.M(v, t);
        last_beta = std::exchange(beta, sqrt(dot(v, Mv)));

        const Scalar delta = cosine * delta_bar + sine * alpha;
        const Scalar gamma_bar = sine * delta_bar - cosine * alpha;
        const Scalar last_epsilon = std::exchange(epsilon, sine * beta);
        const Scalar over_gamma = one / sqrt(gamma_bar * gamma_bar + beta * beta);
        delta_bar = zero - cosine * beta;
        cosine = gamma_bar * over_gamma;
        sine = beta * over_gamma;
        const Scalar phi = cosine * phi_bar;
        phi_bar = sine * phi_bar;

        const Sum next_r = sine * sine * r - phi * over_gamma * v;
        last_w = over_gamma * z - delta * over_gamma * w - last_epsilon * over_gamma * last_w;
        swap(w, last_w);
        r = next_r;
        s.advance(phi * w, norm(r));
    }
}

/// x += M r: Jacobi's method if M is his.
void richardson(Search& s)
{
    Vec z(s.recorder);
    Vec Az(s.recorder);
    while (s.is_running()) {
        z = s.M(s.r, Az);
        Az = s.A * z;
        s.r -= Az;
        s.advance(z, norm(s.r));
    }
}

/// Van Gijzen and Sonneveld's IDR(s) with biorthogonal vectors. Each product is an iteration.
/// The search gets the smoothed iterate, whose residual never rises.
class Idr {
public:
    explicit Idr(Search& search)
        : s_(search), count_(static_cast<std::size_t>(search.setting.shadow)),
          P_(make_vectors(s_.recorder, s_.setting.shadow)), G_(make_vectors(s_.recorder, s_.setting.shadow)),
          U_(make_vectors(s_.recorder, s_.setting.shadow)), PG_(count_ * count_, Scalar(s_.recorder, 0))
    {
        for (std::size_t k = 0; k < count_; ++k) {
            P_[k].randomize();
            G_[k].clear();
            U_[k].clear();
            PG(k, k) = one_;
        }
        r_ = s_.r;
        gap_.clear();
    }

    void run()
    {
        while (true) {
            std::vector<Scalar> f = shadows_of(r_);
            for (std::size_t k = 0; k < count_; ++k) {
                if (!s_.is_running()) {
                    return;
                }
                add_direction(k, f);
            }
            if (!s_.is_running()) {
                return;
            }
            enter_next_space();
        }
    }

private:
    Scalar& PG(std::size_t i, std::size_t k) { return PG_[i + k * count_]; }

    std::vector<Scalar> shadows_of(const Vec& y)
    {
        std::vector<Scalar> products;
        products.reserve(count_);
        for (const Vec& p : P_) {
            products.push_back(dot(p, y));
        }
        return products;
    }

    /// Forward substitution with columns [first, end) of P^H G, which also updates the rest of y.
    void eliminate(std::size_t first, std::size_t end, std::vector<Scalar>& y)
    {
        for (std::size_t j = first; j < end; ++j) {
            y[j] = y[j] / PG(j, j);
            for (std::size_t i = j + 1; i < count_; ++i) {
                y[i] = y[i] - y[j] * PG(i, j);
            }
        }
    }

    static Sum combined(const std::vector<Vec>& V, const std::vector<Scalar>& c, std::size_t first,
                        std::size_t end)
    {
        Sum sum;
        for (std::size_t j = first; j < end; ++j) {
            sum = std::move(sum) + c[j] * V[j];
        }
        return sum;
    }

    void add_direction(std::size_t k, std::vector<Scalar>& f)
    {
        std::vector<Scalar> c = f;
        eliminate(k, count_, c);
        t_ = r_ - combined(G_, c, k, count_);
        U_[k] = combined(U_, c, k, count_) + omega_ * s_.M(t_, room_);
        G_[k] = s_.A * U_[k];
        c = shadows_of(G_[k]);
        eliminate(0, k, c);
        std::copy(c.begin() + static_cast<Index>(k), c.end(), &PG(k, k));
        eliminate(k, k + 1, f);
        if (k > 0) {
            G_[k] -= combined(G_, c, 0, k);
            U_[k] -= combined(U_, c, 0, k);
        }
        move(f[k], U_[k], G_[k]);
    }

    void enter_next_space()
    {
        const Input z = s_.M(r_, room_);
        t_ = s_.A * z;
        const Scalar along = dot(t_, r_);
        const Scalar length = norm(t_);
        // The least residual, unless t is so nearly normal to r that the next steps would lose accuracy.
        const Scalar shortfall = Scalar(s_.recorder, 0.7) * length * norm(r_) / abs(along);
        omega_ = along / length / length * larger(one_, shortfall);
        move(omega_, z, t_);
    }

    void move(const Scalar& length, const Input& z, const Vec& Az)
    {
        gap_ = remaining_ * gap_ + length * z;
        r_ -= length * Az;
        t_ = s_.r - r_;
        const Scalar gamma = quotient_or_zero(dot(t_, s_.r), dot(t_, t_));
        remaining_ = one_ - gamma;
        s_.r -= gamma * t_;
        s_.advance(gamma * gap_, norm(s_.r));
    }

    Search& s_;
    std::size_t count_;
    std::vector<Vec> P_;
    std::vector<Vec> G_; ///< A U.
    std::vector<Vec> U_;
    std::vector<Scalar> PG_;
    Vec r_{s_.recorder};
    Vec gap_{s_.recorder}; ///< Times remaining_, the iterate less the smoothed one.
    Vec t_{s_.recorder};
    Vec room_{s_.recorder};
    Scalar one_{s_.recorder};
    Scalar omega_{s_.recorder};
    Scalar remaining_{s_.recorder};
};

} // namespace

void run_method(Method method, Search& search)
{
    switch (method) {
    case Method::Cg:
    case Method::BlockCg:
        cg(search);
        break;
    case Method::Bicgstab:
        bicgstab(search);
        break;
    case Method::Cgs:
        cgs(search);
        break;
    case Method::Qmr:
        qmr(search);
        break;
    case Method::Tfqmr:
        tfqmr(search);
        break;
    case Method::Idr:
        Idr(search).run();
        break;
    case Method::Minres:
        minres(search);
        break;
    case Method::Jacobi:
    case Method::AsyncJacobi:
        richardson(search);
        break;
    default:
        gmres(search);
    }
}

Preconditioning::Preconditioning(Recorder& recorder, Map* M)
    : M_(M), is_diagonal_(M != nullptr && M->diagonal() != nullptr)
{
    if (is_diagonal_) {
        recorder.settled().weigh_by(*M);
    }
}

Input Preconditioning::operator()(const Input& r, Vec& room) const
{
    if (is_pointwise()) {
        return {r.recorder, r.data, is_diagonal_};
    }
    room = *M_ * r;
    return room.input();
}

Search::Search(const Setting& chosen, Vec& residual, Vec& solution, Vec& saved, const Watch& watch,
               const Reporter& reporter)
    : recorder(*residual.recorder), setting(chosen), A(*chosen.A), M(recorder, chosen.M), r(residual),
      x(solution), saved_(saved), watch_(watch), reporter_(reporter)
{
    recorder.flush();
    recorder.restart(watch);
}

bool Search::is_running()
{
    if (reporter_.monitor != nullptr) {
        recorder.flush();
    } else if (M.is_pointwise() && ++asked_ % recorder.machine().lag() != 0) {
        return true;
    }
    watch_ = recorder.machine().watch();
    report();
    return !watch_.is_halted();
}

bool Search::note(double residual)
{
    observe(watch_, residual, 0);
    report();
    return !watch_.is_halted();
}

void Search::report()
{
    while (reported_ < watch_.iterations) {
        ++reported_;
        if (reporter_.asks_to_stop(reported_, watch_.recent[reported_ % Watch::remembered])) {
            halt(Status::Stopped);
        }
    }
}

Vec Search::shadow()
{
    Vec made(recorder);
    if (setting.follows_breakdown) {
        made.randomize();
    } else {
        made = r;
    }
    return made;
}

const Watch& Search::finish()
{
    recorder.settled();
    recorder.restart();
    return watch_;
}

} // namespace morse::sparse
