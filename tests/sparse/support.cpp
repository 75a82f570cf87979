#include "support.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace morse::test {
namespace {

template <class Real>
void convert(Real* reals, Value* values, std::size_t count, bool is_complex, bool packs)
{
    auto* wide = reinterpret_cast<double*>(values);
    const std::size_t step = is_complex ? 1 : 2;
    for (std::size_t i = 0; i * step < 2 * count; ++i) {
        if (packs) {
            reals[i] = static_cast<Real>(wide[i * step]);
        } else {
            wide[i * step] = reals[i];
        }
    }
}

void convert(Precision precision, const void* packed, const Values& values, bool packs)
{
    auto* wide = const_cast<Value*>(values.data());
    void* narrow = const_cast<void*>(packed);
    if (precision.is_single()) {
        convert(static_cast<float*>(narrow), wide, values.size(), precision.is_complex(), packs);
    } else {
        convert(static_cast<double*>(narrow), wide, values.size(), precision.is_complex(), packs);
    }
}

Values unset(std::int64_t count)
{
    return Values(static_cast<std::size_t>(count), not_a_number);
}

} // namespace

Packed::Packed(Precision precision, const Values& values)
    : precision_(precision), bytes_(values.size() * static_cast<std::size_t>(precision.bytes()))
{
    convert(precision, bytes_.data(), values, true);
}

Values Packed::unpacked() const
{
    Values values(bytes_.size() / static_cast<std::size_t>(precision_.bytes()));
    convert(precision_, bytes_.data(), values, false);
    return values;
}

Values random_values(Precision precision, int count, std::uint64_t seed)
{
    Random random(seed);
    Values values;
    for (int i = 0; i < count; ++i) {
        const double real = random.fraction(20);
        values.emplace_back(real, precision.is_complex() ? random.fraction(20) : 0);
    }
    return values;
}

double length(const Values& x)
{
    long double sum = 0;
    for (const Value element : x) {
        sum += static_cast<long double>(element.real()) * element.real() +
               static_cast<long double>(element.imag()) * element.imag();
    }
    return static_cast<double>(std::sqrt(sum));
}

double distance(const Values& x, const Values& y)
{
    Values difference = x;
    for (std::size_t i = 0; i < x.size(); ++i) {
        difference[i] -= y.at(i);
    }
    return length(difference);
}

Values column(const Values& X, int rows, int j)
{
    return {X.begin() + j * rows, X.begin() + (j + 1) * rows};
}

void Entries::add(int i, int j, Value value)
{
    row.push_back(i);
    col.push_back(j);
    values.push_back(value);
}

Values Entries::times(const Values& x, char trans) const
{
    Values y(static_cast<std::size_t>(trans == 'N' ? rows : cols));
    const std::int32_t* to = trans == 'N' ? row.data() : col.data();
    const std::int32_t* from = trans == 'N' ? col.data() : row.data();
    for (const Value value : values) {
        y[static_cast<std::size_t>(*to++)] +=
            (trans == 'C' ? std::conj(value) : value) * x[static_cast<std::size_t>(*from++)];
    }
    return y;
}

double Entries::residual(const Values& b, const Values& x) const
{
    return distance(b, times(x)) / length(b);
}

Entries grid_matrix(Precision precision, const Grid& grid)
{
    const int n = grid.width * grid.height;
    Entries A{n, n, {}, {}, {}};
    const auto number = [&](int i) {
        return grid.is_shuffled ? static_cast<int>(std::int64_t{i} * 7919 % n) : i;
    };
    for (int i = 0; i < n; ++i) {
        // Powers of i and multiples of 1/8 are exact in every precision.
        const auto weight = [](int a, int b) { return 0.5 + (a + 3 * b) % 11 / 8.0; };
        double diagonal = grid.shift;
        for (const int step : {1, grid.width}) {
            diagonal += weight(i, i + step) + weight(i + 10 * step, i + 11 * step);
            if (i + step < n && (step > 1 || (i + 1) % grid.width != 0)) {
                const Value phase = precision.is_complex() && step == 1 ? Value(0, 1) : 1;
                A.add(number(i), number(i + step), (grid.wind - weight(i, i + step)) * phase);
                A.add(number(i + step), number(i), (-grid.wind - weight(i, i + step)) * std::conj(phase));
            }
        }
        A.add(number(i), number(i), Value(diagonal, precision.is_complex() ? grid.wind : 0));
    }
    A.values = Packed(precision, A.values).unpacked();
    return A;
}

Entries diagonal_matrix(const Values& diagonal)
{
    const int n = static_cast<int>(diagonal.size());
    Entries A{n, n, {}, {}, {}};
    for (int i = 0; const Value value : diagonal) {
        A.add(i, i, value);
        ++i;
    }
    return A;
}

morse_sparse_options options_for(int method, int precond)
{
    morse_sparse_options options{};
    options.method = method;
    options.precond = precond;
    options.device = std::getenv("MORSE_TEST_DEVICE") != nullptr ? MORSE_SPARSE_GPU : MORSE_SPARSE_CPU;
    return options;
}

double tolerance(Precision precision)
{
    return precision.is_single() ? 1.02e-4 : 1.0001e-8;
}

void* find_routine(Precision precision, const char* name)
{
    return dlsym(RTLD_DEFAULT, (precision.spell("morse_sparse_?") + name).c_str());
}

Sparse::Sparse(Precision type, const Entries& A) : precision(type), entries(A)
{
    EXPECT_EQ(call(precision, "coo", &handle, std::int64_t{A.rows}, std::int64_t{A.cols},
                   std::ssize(A.values), A.row.data(), A.col.data(), Packed(precision, A.values).data(), 0),
              MORSE_SPARSE_SUCCESS)
        << morse_sparse_message();
}

Sparse::Sparse(Precision type, const Entries& A, int properties) : precision(type), entries(A)
{
    EXPECT_EQ(call(precision, "operator", &handle, std::int64_t{A.rows}, apply, this, properties),
              MORSE_SPARSE_SUCCESS);
}

int Sparse::apply(void* context, char trans, const void* x, void* y)
{
    Sparse& self = *static_cast<Sparse*>(context);
    const bool fails = self.failing_call >= 0 && self.calls >= self.failing_call;
    ++self.calls;
    const Values input(static_cast<std::size_t>(self.entries.rows));
    convert(self.precision, x, input, false);
    convert(self.precision, y, fails ? unset(self.entries.rows) : self.entries.times(input, trans), true);
    return fails && !self.fails_with_nan ? 7 : 0;
}

Values Sparse::times(const Values& X, char trans) const
{
    const std::int64_t m = trans == 'N' ? entries.rows : entries.cols;
    const std::int64_t n = trans == 'N' ? entries.cols : entries.rows;
    const std::int64_t count = n > 0 ? std::ssize(X) / n : 1;
    Packed Y(precision, unset(m * count));
    EXPECT_EQ(call(precision, "multiply", handle, trans, count, Packed(precision, X).data(), n, Y.data(), m),
              0)
        << morse_sparse_message();
    return Y.unpacked();
}

Solved Sparse::solve(const Values& B, morse_sparse_options options, const Values& guess) const
{
    const std::int64_t n = entries.rows;
    options.use_guess = guess.empty() ? 0 : 1;
    Packed X(precision, guess.empty() ? unset(std::ssize(B)) : guess);
    Solved solved{};
    const int status =
        call(precision, "solve", handle, &options, std::ssize(B) / n, Packed(precision, B).data(), n,
             X.data(), n, static_cast<morse_sparse_result*>(&solved));
    EXPECT_EQ(status, solved.status);
    solved.x = X.unpacked();
    return solved;
}

Values Sparse::precondition(const Values& R, const morse_sparse_options& options) const
{
    const std::int64_t n = entries.rows;
    Packed Z(precision, unset(std::ssize(R)));
    EXPECT_EQ(call(precision, "precondition", handle, &options, std::ssize(R) / n,
                   Packed(precision, R).data(), n, Z.data(), n),
              0)
        << morse_sparse_message();
    return Z.unpacked();
}

Solved Sparse::eigen(int k, morse_sparse_options options, const Sparse* B, const Values& guess) const
{
    const std::int64_t n = entries.rows;
    options.use_guess = guess.empty() ? 0 : 1;
    Packed X(precision, guess.empty() ? unset(n * k) : guess);
    Packed w({precision.spell("#")[0]}, unset(k));
    Solved solved{};
    call(precision, "eigen", handle, B != nullptr ? B->handle : nullptr, &options, std::int64_t{k}, w.data(),
         X.data(), n, static_cast<morse_sparse_result*>(&solved));
    solved.x = X.unpacked();
    for (const Value value : w.unpacked()) {
        solved.w.push_back(value.real());
    }
    return solved;
}

} // namespace morse::test
