// These checks use finite data, since the reference skips some products with zero.
#include "support/extensions.hpp"

namespace morse::test {
namespace {

Dense finite_matrix(Trial& trial, int rows, int columns, Band band = {})
{
    return trial.matrix(rows, columns, band,
                        trial.data() == Data::Fractions ? Data::Fractions : Data::Integers);
}

/// Requires a difference of at most so many units of rounding, in the Frobenius norm.
void require_close(Trial& trial, const Dense& actual, const Dense& expected, double units)
{
    Dense difference = actual;
    difference.for_each([&](int i, int j) { difference(i, j) -= expected(i, j); });
    const double error = frobenius_norm(difference);
    trial.require(error <= units * trial.precision().epsilon() * frobenius_norm(expected),
                  "is off by " + describe(Value(error)));
}

Operand workspace(Trial& trial, int rows, int columns = 1)
{
    return trial.place(Dense(rows, columns), Role::Output);
}

/// The input is also scaled to where its squares overflow, and to where it is subnormal.
void larfg(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m + 1;
    const double smallest = trial.precision().smallest_normal();
    const double scale = trial.random().among({1.0, 1.0, smallest / 1024, 0x1p-12 / smallest});
    const Dense X = trial.matrix(
        n, 1, {}, scale == 1 && trial.data() == Data::Fractions ? Data::Fractions : Data::Integers);
    const Dense rest = block(X, 1, 0, n - 1, 1);
    const Operand alpha = trial.place(column({scale * X(0)}), Role::Update);
    const Operand x =
        trial.place(scaled(scale, rest), Role::Update, strided(trial.random().among({1, 1, 3})));
    const Operand tau = workspace(trial, 1);
    trial.call(name, n, alpha, x, x.stride(), tau);

    const bool is_identity = frobenius_norm(rest) == 0 && X(0).imag() == 0;
    const double beta = is_identity ? X(0).real() : -std::copysign(frobenius_norm(X), X(0).real());
    const double units = 4 + std::sqrt(n);
    require_close(trial, trial.result(tau), column({is_identity ? 0 : (beta - X(0)) / beta}), units);
    require_close(trial, trial.result(x), is_identity ? rest : scaled(1.0 / (X(0) - beta), rest), units);
    require_close(trial, column({trial.result(alpha)(0) / scale}), column({beta}), units + smallest / scale);
}

/// (I - V T V^H) C, or C (I - V T V^H).
Dense reflected(bool on_left, const Dense& V, const Dense& T, const Dense& C)
{
    return on_left ? multiply_add(-1, V, product(T, product(op('C', V), C)), 1, C)
                   : multiply_add(-1, product(product(C, V), T), op('C', V), 1, C);
}

/// What the trailing zeros of v would multiply is left out of the operand, so that it is poison or a fault.
void larf(Trial& trial, const std::string& name, Shape shape)
{
    const Flag side = trial.side();
    const bool on_left = side.letter == 'L';
    const int length = on_left ? shape.m : shape.n;
    const int zeros = on_left ? 0 : trial.random().among({0, 0, 2});
    const int increment = trial.increment(length + zeros);
    const Value tau = trial.scalar();
    const Dense V = finite_matrix(trial, length, 1);
    Dense padded(length + zeros, 1);
    V.for_each([&](int i, int) { padded(i) = V(i); });
    const Dense C = finite_matrix(trial, shape.m, shape.n);
    const Operand v = trial.place(padded, input_times(tau), strided(increment));
    const Operand c = trial.place(C, tau == 0.0 ? Role::Input : Role::Update);
    const Operand work = workspace(trial, on_left ? shape.n : shape.m);
    trial.call(name, side, shape.m, shape.n + zeros, v, increment, Scalar(tau), c, c.stride(), work);
    trial.expect(c, [&] { return reflected(on_left, V, column({tau}), C); });
    trial.require(work.gaps_are_intact(), "wrote outside the workspace");
}

/// k reflectors of some length, whose ones and zeros are poison in the operand.
struct Block {
    Block(Trial& trial, int length, int count)
        : k(std::min(length, count)), direct(any_letter(trial, "FB")), storev(any_letter(trial, "CR")),
          is_forward(direct.letter == 'F'),
          stored(finite_matrix(trial, length, k,
                               is_forward ? Band{Band::all, -1} : Band{length - k - 1, Band::all})),
          V(length, k), v(trial.place(storev.letter == 'C' ? stored : op('C', stored), Role::Input))
    {
        stored.for_each([&](int i, int j) { V(i, j) = stored(i, j); });
        for (int j = 0; j < k; ++j) {
            V(is_forward ? j : length - k + j, j) = 1;
        }
    }

    Band factor_band() const { return triangle(is_forward ? 'U' : 'L'); }

    int k;
    Flag direct;
    Flag storev;
    bool is_forward;
    Dense stored;
    Dense V;
    Operand v;
};

/// The factor is right if its block acts as the reflections do one by one.
void larft(Trial& trial, const std::string& name, Shape shape)
{
    const Block H(trial, shape.m, shape.k);
    const Dense X = finite_matrix(trial, shape.m, 4);
    const Value turn = trial.precision().is_complex() ? Value(1, 1) : 2;
    Dense taus(H.k, 1);
    for (int j = 0; j < H.k; ++j) {
        const double size = frobenius_norm(block(H.V, 0, j, shape.m, 1));
        taus(j) = trial.random().one_in(8) ? 0 : turn / (size * size);
    }
    const Operand tau = trial.place(taus, Role::Input, strided(1));
    const Operand t = trial.place(Dense(H.k, H.k, H.factor_band()), Role::Output);
    trial.call(name, H.direct, H.storev, shape.m, H.k, H.v, H.v.stride(), tau, t, t.stride());

    const Dense rounded = tau.values();
    Dense expected = X;
    for (int step = 0; step < H.k; ++step) {
        const int j = H.is_forward ? H.k - 1 - step : step;
        expected = reflected(true, block(H.V, 0, j, shape.m, 1), column({rounded(j)}), expected);
    }
    require_close(trial, reflected(true, H.V, trial.result(t), X), expected, 8 + 2 * H.k);
}

void larfb(Trial& trial, const std::string& name, Shape shape)
{
    const Flag side = trial.side();
    const Flag trans = trial.trans(trial.precision().is_complex() ? "NC" : "NT");
    const bool on_left = side.letter == 'L';
    const Block H(trial, on_left ? shape.m : shape.n, shape.k);
    const Dense T = finite_matrix(trial, H.k, H.k, H.factor_band());
    const Dense C = finite_matrix(trial, shape.m, shape.n);
    const Operand t = trial.place(T, Role::Input);
    const Operand c = trial.place(C, Role::Update);
    const Operand work = workspace(trial, on_left ? shape.n : shape.m, H.k);
    trial.call(name, side, trans, H.direct, H.storev, shape.m, shape.n, H.k, H.v, H.v.stride(), t, t.stride(),
               c, c.stride(), work, work.stride());
    trial.expect(c, [&] { return reflected(on_left, H.V, op(trans.letter, T), C); });
    trial.require(work.gaps_are_intact(), "wrote outside the workspace");
}

void lasr(Trial& trial, const std::string& name, Shape shape)
{
    const Flag side = trial.side();
    const Flag pivot = trial.trans("VTB");
    const Flag direct = trial.trans("FB");
    const char as_columns = side.letter == 'L' ? 'T' : 'N';
    const Dense A = finite_matrix(trial, shape.m, shape.n);
    Dense B = op(as_columns, A);
    const int count = std::max(B.columns() - 1, 0);
    Dense cosines(count, 1);
    Dense sines(count, 1);
    for (int t = 0; t < count; ++t) {
        const double angle = trial.random().one_in(6) ? 0 : 4 * trial.random().fraction(20);
        cosines(t) = std::cos(angle);
        sines(t) = std::sin(angle);
    }
    const Precision real{trial.precision().is_single() ? 's' : 'd'};
    const Operand c(real, cosines, Role::Input);
    const Operand s(real, sines, Role::Input);
    const Operand a = trial.place(A, Role::Update);
    trial.call(name, side, pivot, direct, shape.m, shape.n, c, s, a, a.stride());

    for (int step = 0; step < count; ++step) {
        const int t = direct.letter == 'F' ? step : count - 1 - step;
        const int p = pivot.letter == 'T' ? 0 : t;
        const int q = pivot.letter == 'B' ? count : t + 1;
        for (int i = 0; i < B.rows(); ++i) {
            const Value x = B(i, p);
            B(i, p) = cosines(t).real() * x + sines(t).real() * B(i, q);
            B(i, q) = cosines(t).real() * B(i, q) - sines(t).real() * x;
        }
    }
    require_close(trial, trial.result(a), op(as_columns, B), 4 + std::sqrt(count));
}

} // namespace

std::vector<Routine> transform_auxiliaries()
{
    return {
        {"?larfg", "sdcz", larfg}, {"?larf", "sdcz", larf}, {"?larft", "sdcz", larft},
        {"?larfb", "sdcz", larfb}, {"?lasr", "sdcz", lasr},
    };
}

} // namespace morse::test
