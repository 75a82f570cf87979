#include "support/trial.hpp"

#include <atomic>
#include <bit>
#include <cctype>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <unistd.h>

namespace morse::test {
namespace {

constexpr int alarming_flags = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;

std::atomic<const char*> call_in_progress{nullptr};
struct sigaction earlier_action;

void name_the_call(int signal)
{
    const char* call = call_in_progress.load();
    for (const char* text : {"crashed in ", call != nullptr ? call : "the test itself", "\n"}) {
        if (write(STDERR_FILENO, text, std::strlen(text)) < 0) {
            break;
        }
    }
    // The access now faults again, and ends the process as it would have.
    sigaction(signal, &earlier_action, nullptr);
}

bool report_crashes()
{
    struct sigaction action {};
    action.sa_handler = name_the_call;
    return sigaction(SIGSEGV, &action, &earlier_action) == 0;
}

bool agree(const Value& actual, const Value& expected)
{
    return is_finite(expected) ? actual == expected : !is_finite(actual);
}

} // namespace

Trial::Call::Call(Trial& trial, const std::string& name, std::initializer_list<std::string> arguments)
    : owner(&trial), function(exported(trial.precision_.spell(name)))
{
    [[maybe_unused]] static const bool is_reporting = report_crashes();
    trial.last_call_ = trial.precision_.spell(name);
    const char* separator = "(";
    for (const std::string& argument : arguments) {
        trial.last_call_.append(separator).append(argument);
        separator = ", ";
    }
    trial.last_call_ += ")";
    call_in_progress = trial.last_call_.c_str();
    if (trial.conditions_.before_call != nullptr) {
        trial.conditions_.before_call();
    }
    std::feclearexcept(alarming_flags);
}

Trial::Call::~Call()
{
    const bool flagged = std::fetestexcept(alarming_flags) != 0;
    if (owner->conditions_.after_call != nullptr) {
        owner->conditions_.after_call();
    }
    call_in_progress = nullptr;
    if (flagged) {
        owner->flagged_call_ = owner->last_call_;
    }
}

Trial::Trial(Precision precision, int variant, std::uint64_t seed, Conditions conditions)
    : precision_(precision), variant_(variant), conditions_(conditions),
      interface_(static_cast<Interface>(next_digit(conditions.fortran_only ? 1 : 3))), random_(seed),
      placements_(random_.bits() + conditions.placement_seed), unit_increments_(random_.one_in(2))
{
}

int Trial::next_digit(int base)
{
    const int digit = variant_ % base;
    variant_ /= base;
    return digit;
}

Flag Trial::option(std::string_view letters, int first_enumerator)
{
    const int digit = next_digit(static_cast<int>(letters.size()));
    const char letter = letters[static_cast<std::size_t>(digit)];
    return {letter, random_.one_in(2) ? letter : static_cast<char>(std::tolower(letter)),
            first_enumerator + digit};
}

Flag Trial::trans(std::string_view letters)
{
    Flag flag = option(letters, no_transpose.enumerator);
    flag.enumerator = no_transpose.enumerator + static_cast<int>(std::string_view("NTC").find(flag.letter));
    return flag;
}

double Trial::number(Data data)
{
    if (data == Data::Fractions) {
        return random_.fraction(precision_.is_single() ? 24 : 53);
    }
    // Whether a zero element stops a NaN is left open, as it is in the reference.
    return data == Data::Integers ? random_.between(-3, 3) : random_.among({-2, -1, 1, 2});
}

Value Trial::scalar()
{
    if (random_.one_in(2)) {
        return random_.among({0, 1, 1, -1});
    }
    const Data kind = data() == Data::Fractions ? Data::Fractions : Data::WithNaN;
    const double real = number(kind);
    return {real, precision_.is_complex() ? number(kind) : 0};
}

int Trial::increment(int n)
{
    if (conditions_.far_apart && n > 2) {
        return random_.among({-1, 1}) * static_cast<int>((std::int64_t{9} << 28) / (n - 1));
    }
    return unit_increments_ ? 1 : random_.among({-3, -2, -1, 1, 2, 3});
}

Dense Trial::matrix(int rows, int columns, Band band, Data data)
{
    Dense A(rows, columns, band);
    A.for_each([&](int i, int j) {
        const double real = number(data);
        A(i, j) = {real, precision_.is_complex() ? number(data) : 0};
    });
    if ((data == Data::WithNaN || data == Data::WithInf) && columns > 0 && random_.one_in(2)) {
        const int j = random_.between(0, columns - 1);
        if (A.first_row(j) < A.end_row(j)) {
            A(random_.between(A.first_row(j), A.end_row(j) - 1), j)
                .real(data == Data::WithNaN ? not_a_number : infinity);
        }
    }
    return A;
}

Operand Trial::place(const Dense& values, Role role, Storage storage)
{
    const Placement placement{
        .row_major = interface_ == Interface::RowMajor,
        .padding = placements_.among({0, 0, 1, 3, 8}),
        .at_end = !placements_.one_in(3),
        .gap = placements_.one_in(4) ? placements_.between(1, 15) : 0,
        .far_apart = conditions_.far_apart,
    };
    return {precision_, values, role, storage, placement};
}

void Trial::add_to_digest(const Value& value)
{
    for (const double part : {value.real(), value.imag()}) {
        digest_ = Random(digest_ ^ std::bit_cast<std::uint64_t>(part)).bits();
    }
}

Dense Trial::result(const Operand& operand)
{
    require(operand.gaps_are_intact(), "wrote outside an operand");
    Dense values = operand.values();
    if (data() == Data::Fractions) {
        values.for_each([&](int i, int j) { add_to_digest(values(i, j)); });
    }
    return values;
}

void Trial::expect_value(Value actual, Value expected, double relative_error)
{
    add_to_digest(actual);
    const bool is_close =
        is_finite(expected) && std::abs(actual - expected) <= relative_error * std::abs(expected);
    require(data() == Data::Fractions || is_close || agree(actual, expected),
            "gave " + describe(actual) + ", not " + describe(expected));
}

void Trial::compare(const Dense& actual, const Dense& expected)
{
    int wrong = 0;
    std::string first;
    actual.for_each([&](int i, int j) {
        if (!agree(actual(i, j), expected(i, j)) && wrong++ == 0) {
            first = "(" + describe(i) + ", " + describe(j) + ") is " + describe(actual(i, j)) + ", not " +
                    describe(expected(i, j));
        }
    });
    require(wrong == 0, describe(wrong) + " wrong elements; " + first);
}

void Trial::require(bool condition, const std::string& complaint)
{
    if (!condition) {
        faults_ += last_call_ + ": " + complaint + "\n";
    }
}

void Trial::require_no_flags()
{
    if (!flagged_call_.empty()) {
        faults_ += flagged_call_ + ": raised invalid, overflow or divide-by-zero\n";
    }
}

} // namespace morse::test
