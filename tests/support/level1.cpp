#include "support/routines.hpp"

namespace morse::test {
namespace {

/// A vector with any increment. At increment 0 its elements are one and the same, updated in turn.
struct Vector {
    Vector(Trial& trial, int n, Role role) : Vector(trial, trial.matrix(n, 1), role, true) {}

    Vector(Trial& trial, Dense initial, Role role, bool may_repeat)
        : inc(may_repeat && trial.random().one_in(8) ? 0 : trial.increment(initial.rows())),
          values(inc == 0 ? block(initial, 0, 0, std::min(1, initial.rows()), 1) : std::move(initial)),
          operand(trial.place(values, role, strided(inc)))
    {
    }

    Value& operator[](int i) { return values(inc == 0 ? 0 : i); }

    void verify(Trial& trial) const
    {
        trial.expect(operand, [&] { return values; });
    }

    int inc;
    Dense values;
    Operand operand;
};

template <class... Arguments>
double call_real(Trial& trial, const std::string& name, const Arguments&... arguments)
{
    return trial.precision().is_single() ? trial.call<float>(name, arguments...)
                                         : trial.call<double>(name, arguments...);
}

/// The oracle of the routines that replace each pair (x, y) by (a x + b y, c x + d y).
void rotate(Trial& trial, int n, Vector& x, Vector& y, std::array<double, 4> h)
{
    for (int i = 0; i < n; ++i) {
        const Value old = x[i];
        x[i] = h[0] * old + h[1] * y[i];
        y[i] = h[2] * old + h[3] * y[i];
    }
    x.verify(trial);
    y.verify(trial);
}

/// Many rotations of one element would grow beyond exact integers, so only short vectors get increment 0.
constexpr int few_rotations = 5;

void swap(Trial& trial, const std::string& name, Shape shape)
{
    Vector x(trial, shape.m, Role::Update);
    Vector y(trial, shape.m, Role::Update);
    trial.call(name, shape.m, x.operand, x.inc, y.operand, y.inc);
    for (int i = 0; i < shape.m; ++i) {
        std::swap(x[i], y[i]);
    }
    x.verify(trial);
    y.verify(trial);
}

void copy(Trial& trial, const std::string& name, Shape shape)
{
    Vector x(trial, shape.m, Role::Input);
    Vector y(trial, shape.m, Role::Output);
    trial.call(name, shape.m, x.operand, x.inc, y.operand, y.inc);
    for (int i = 0; i < shape.m; ++i) {
        y[i] = x[i];
    }
    y.verify(trial);
}

template <class Factor>
void scal(Trial& trial, const std::string& name, Shape shape)
{
    const Value alpha = std::is_same_v<Factor, RealScalar> ? trial.scalar().real() : trial.scalar();
    Vector x(trial, shape.m, Role::Update);
    trial.call(name, shape.m, Factor(alpha), x.operand, x.inc);
    for (int i = 0; i < shape.m && x.inc > 0; ++i) {
        x[i] = times(alpha, x[i]);
    }
    x.verify(trial);
}

void axpy(Trial& trial, const std::string& name, Shape shape)
{
    const Value alpha = trial.scalar();
    Vector x(trial, shape.m, input_times(alpha));
    Vector y(trial, shape.m, Role::Update);
    trial.call(name, shape.m, Scalar(alpha), x.operand, x.inc, y.operand, y.inc);
    for (int i = 0; i < shape.m && alpha != 0.0; ++i) {
        y[i] += times(alpha, x[i]);
    }
    y.verify(trial);
}

Value call_complex_dot(Trial& trial, const std::string& name, int n, const Vector& x, const Vector& y)
{
    if (trial.interface() != Interface::Fortran) {
        const Operand sum = trial.place(Dense(1, 1), Role::Output);
        trial.call(name + "_sub", n, x.operand, x.inc, y.operand, y.inc, sum);
        return trial.result(sum)(0);
    }
    if (trial.precision().is_single()) {
        return trial.call<std::complex<float>>(name, n, x.operand, x.inc, y.operand, y.inc);
    }
    return trial.call<Value>(name, n, x.operand, x.inc, y.operand, y.inc);
}

void dot(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    Vector x(trial, n, Role::Input);
    Vector y(trial, n, Role::Input);
    Value sum = 0;
    for (int i = 0; i < n; ++i) {
        sum += times(name == "?dotc" ? std::conj(x[i]) : x[i], y[i]);
    }
    if (name == "sdsdot") {
        const Scalar start(trial.scalar());
        trial.expect_value(trial.call<float>(name, n, start, x.operand, x.inc, y.operand, y.inc),
                           start.wide + sum);
    } else if (name == "dsdot") {
        trial.expect_value(trial.call<double>(name, n, x.operand, x.inc, y.operand, y.inc), sum);
    } else if (name == "?dot") {
        trial.expect_value(call_real(trial, name, n, x.operand, x.inc, y.operand, y.inc), sum);
    } else {
        trial.expect_value(call_complex_dot(trial, name, n, x, y), sum);
    }
}

void nrm2(Trial& trial, const std::string& name, Shape shape)
{
    Vector x(trial, shape.m, Role::Input);
    double sum = 0;
    for (int i = 0; i < shape.m; ++i) {
        sum += times(x[i], std::conj(x[i])).real();
    }
    trial.expect_value(call_real(trial, name, shape.m, x.operand, x.inc), std::sqrt(sum),
                       2 * trial.precision().epsilon());
}

void asum(Trial& trial, const std::string& name, Shape shape)
{
    Vector x(trial, shape.m, Role::Input);
    double sum = 0;
    for (int i = 0; i < shape.m && x.inc > 0; ++i) {
        sum += abs1(x[i]);
    }
    trial.expect_value(call_real(trial, name, shape.m, x.operand, x.inc), sum);
}

void iamax(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    Dense values = trial.matrix(n, 1);
    // A tie for the largest, anywhere. Among complex numbers it is one only by abs1.
    for (const Value peak : {trial.precision().is_complex() ? Value(4, -5) : 9, Value(-9)}) {
        if (n > 0 && !trial.random().one_in(4)) {
            values(trial.random().between(0, n - 1)) = peak;
        }
    }
    Vector x(trial, values, Role::Input, true);
    const int found = trial.interface() == Interface::Fortran
                          ? trial.call<int>(name, n, x.operand, x.inc) - (n > 0 && x.inc > 0 ? 1 : 0)
                          : static_cast<int>(trial.call<std::size_t>(name, n, x.operand, x.inc));
    int largest = 0;
    for (int i = 0; i < n && x.inc > 0; ++i) {
        largest = abs1(x[i]) > abs1(x[largest]) ? i : largest;
    }
    trial.require(found >= 0 && found < std::max(1, n), "the index is out of range");
    if (trial.data() != Data::WithNaN) {
        trial.expect_value(found, largest);
    }
}

void rot(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    Vector x(trial, trial.matrix(n, 1), Role::Update, n <= few_rotations);
    Vector y(trial, trial.matrix(n, 1), Role::Update, n <= few_rotations);
    const Dense cs =
        trial.matrix(2, 1, {}, trial.data() == Data::Fractions ? Data::Fractions : Data::Integers);
    const double c = cs(0).real() + 4;
    const double s = cs(1).real() - 4;
    trial.call(name, n, x.operand, x.inc, y.operand, y.inc, RealScalar(c), RealScalar(s));
    rotate(trial, n, x, y, {c, s, -s, c});
}

void rotm(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m;
    Vector x(trial, trial.matrix(n, 1), Role::Update, n <= few_rotations);
    Vector y(trial, trial.matrix(n, 1), Role::Update, n <= few_rotations);
    const int form = trial.random().between(-2, 1);
    const auto given = [](bool is_used, double value) { return is_used ? value : not_a_number; };
    const bool diagonal = form == -1 || form == 1;
    const bool off_diagonal = form == -1 || form == 0;
    const Dense entries = column({static_cast<double>(form), given(diagonal, 2), given(off_diagonal, -3),
                                  given(off_diagonal, 5), given(diagonal, -2)});
    trial.call(name, n, x.operand, x.inc, y.operand, y.inc, trial.place(entries, Role::Input, strided(1)));
    rotate(
        trial, form == -2 ? 0 : n, x, y,
        {diagonal ? 2.0 : 1.0, off_diagonal ? 5.0 : 1.0, off_diagonal ? -3.0 : -1.0, diagonal ? -2.0 : 1.0});
}

} // namespace

std::vector<Routine> level1_routines()
{
    return {
        {"?swap", "sdcz", swap},
        {"?copy", "sdcz", copy},
        {"?scal", "sdcz", scal<Scalar>},
        {"?#scal", "cz", scal<RealScalar>},
        {"?axpy", "sdcz", axpy},
        {"?dot", "sd", dot},
        {"?dotu", "cz", dot},
        {"?dotc", "cz", dot},
        {"sdsdot", "s", dot},
        {"dsdot", "s", dot},
        {"?nrm2", "sd", nrm2},
        {"#?nrm2", "cz", nrm2},
        {"?asum", "sd", asum},
        {"#?asum", "cz", asum},
        {"i?amax", "sdcz", iamax},
        {"?rot", "sd", rot},
        {"?#rot", "cz", rot},
        {"?rotm", "sd", rotm},
    };
}

} // namespace morse::test
