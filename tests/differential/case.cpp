#include "case.hpp"

#include <algorithm>
#include <cmath>

namespace morse::test {
namespace {

/// It would spoil any result that it entered.
constexpr double gap_value = 7e5;

} // namespace

Case::Case(std::string name, Precision precision, Form form, bool has_result_argument, Special special,
           std::uint64_t seed)
    : name_(std::move(name)), precision_(precision), form_(form), has_result_argument_(has_result_argument),
      special_(special), random_(seed)
{
}

void Case::layout(bool may_be_row_major)
{
    if (form_ != Form::Fortran) {
        is_row_major_ = may_be_row_major && random_.one_in(2);
        integer(is_row_major_ ? 101 : 102);
    }
}

char Case::letter(std::string_view letters)
{
    const char chosen = letters[random_.between(0, static_cast<int>(letters.size()) - 1)];
    const bool is_small = chosen >= 'A' && random_.one_in(3);
    arguments_.push_back(
        {.numbers = {static_cast<double>(is_small ? chosen - 'A' + 'a' : chosen)}, .is_gap = {}});
    options_ += {' ', chosen};
    ++flag_count_;
    return chosen;
}

char Case::option(std::string_view letters, int first_enumerator)
{
    const char chosen = letter(letters);
    if (form_ == Form::Cblas) {
        const std::string_view all = first_enumerator == 111 ? "NTC" : letters;
        last().numbers[0] = first_enumerator + static_cast<int>(all.find(chosen));
    }
    return chosen;
}

int Case::integer(int value)
{
    arguments_.push_back({.numbers = {static_cast<double>(value)}, .is_gap = {}});
    options_ += ' ' + std::to_string(value);
    return value;
}

int Case::size(int most)
{
    // A call's sizes are of one kind more often than not.
    const bool is_large = random_.one_in(largest_size_ > 70 ? 2 : 25);
    const int n = between(0, is_large ? most : std::min(most, random_.among({4, 12, 12, 40, 70})));
    largest_size_ = std::max(largest_size_, n);
    return n;
}

Value Case::number(double least, double most)
{
    const auto part = [&] { return random_.fraction(precision_.is_single() ? 24 : 53); };
    const double size = least + (most - least) * std::abs(part());
    const double angle = 4 * part();
    return precision_.is_complex() ? std::polar(size, angle) : Value(std::copysign(size, angle));
}

Value Case::drawn_scalar()
{
    return random_.one_in(2) ? Value(random_.among({0, 1, 1, -1})) : number(0.25, 2);
}

void Case::scalar(Value value, int parts)
{
    Argument& argument = add_array(1, parts);
    argument.is_gap.assign(parts, false);
    argument.numbers = {value.real(), value.imag()};
    argument.numbers.resize(parts);
    argument.is_array = parts == 2;
    argument.is_compared = false;
    options_ += value.imag() == 0 ? ' ' + std::to_string(value.real()) : " z";
}

Argument& Case::add_array(int extent, int parts)
{
    const int own_parts = precision_.is_complex() ? 2 : 1;
    const std::size_t count = std::max(extent, 0) * static_cast<std::size_t>(parts != 0 ? parts : own_parts);
    arguments_.push_back({.type = real_type(),
                          .parts = parts != 0 ? parts : own_parts,
                          .numbers = std::vector<double>(count, gap_value),
                          .is_gap = std::vector<bool>(count, true),
                          .is_array = true,
                          .is_compared = true});
    return last();
}

double Case::scale() const
{
    const double huge = precision_.is_single() ? 0x1p80 : 0x1p700;
    if (special_ == Special::Huge) {
        return huge;
    }
    return special_ == Special::Tiny ? 1 / huge : 1;
}

void Case::set(Argument& array, int place, int column, Value value)
{
    value *= operand_count_ == 0 ? scale() : 1;
    if (operand_count_ == 0 && special_ == Special::Singular && column == zero_column_) {
        value = 0;
    }
    for (int part = 0; part < array.parts; ++part) {
        array.numbers[place * array.parts + part] = part == 0 ? value.real() : value.imag();
        array.is_gap[place * array.parts + part] = false;
    }
}

Value Case::element(int i, int j, int order, const Pattern& pattern)
{
    const bool is_large = i == (pattern.rows.empty() ? j : pattern.rows[j]);
    // The multiplier is a prime above every order, so no two columns have the same size.
    const double size = 1 + static_cast<double>(j * 3001 % order) / order;
    Value value = is_large ? number(size, size) : number(0, pattern.others / (2.5 * std::sqrt(order)));
    if (i == j && (pattern.is_positive || pattern.has_real_diagonal)) {
        value = std::copysign(std::abs(value), pattern.is_positive ? 1 : value.real());
    }
    return !is_large && special_ == Special::Zeros && random_.one_in(2) ? 0.0 * value : value;
}

void Case::fill(const Storage& storage, const Pattern& pattern)
{
    Argument& array = add_array(storage.extent, 0);
    const int order = std::max(storage.rows, storage.columns);
    zero_column_ = random_.between(0, std::max(storage.columns - 1, 0));
    for (int j = 0; j < storage.columns; ++j) {
        for (int i = std::max(0, j - storage.above); i < std::min(storage.rows, j + storage.below + 1); ++i) {
            const int place = storage.origin + i * storage.row_step + j * storage.column_step;
            set(array, place, j, element(i, j, order, pattern));
        }
    }
    ++operand_count_;
}

void Case::vector(int n, int least, bool may_repeat)
{
    int increment = random_.one_in(2) ? 1 : random_.between(least, 3);
    increment = increment == 0 && !may_repeat ? 2 : increment;
    const int step = std::abs(increment);
    Argument& array = add_array(n > 0 ? (n - 1) * step + 1 : 0, 0);
    for (int i = 0; i < n; ++i) {
        const Value value = number(0, 1);
        set(array, i * step, -1, special_ == Special::Zeros && random_.one_in(2) ? 0.0 * value : value);
    }
    ++operand_count_;
    integer(increment);
}

void Case::matrix(int rows, int columns, const Pattern& pattern)
{
    const int ld = std::max(1, is_row_major_ ? columns : rows) + random_.among({0, 0, 1, 5});
    const int lines = is_row_major_ ? rows : columns;
    fill({rows, columns, rows, columns, 0, is_row_major_ ? ld : 1, is_row_major_ ? 1 : ld, ld * lines},
         pattern);
    integer(ld);
}

void Case::band(int rows, int columns, int below, int above, const Pattern& pattern)
{
    const int ld = below + above + 1 + random_.among({0, 0, 1, 5});
    if (is_row_major_) {
        fill({rows, columns, below, above, below, ld - 1, 1, ld * rows}, pattern);
    } else {
        fill({rows, columns, below, above, above, 1, ld - 1, ld * columns}, pattern);
    }
    integer(ld);
}

void Case::packed(char uplo, int n, const Pattern& pattern)
{
    Argument& array = add_array(n * (n + 1) / 2, 0);
    const bool ends_on_diagonal = (uplo == 'U') != is_row_major_;
    zero_column_ = random_.between(0, std::max(n - 1, 0));
    for (int j = 0, place = 0; j < n; ++j) {
        for (int i = ends_on_diagonal ? 0 : j; i < (ends_on_diagonal ? j + 1 : n); ++i) {
            set(array, place++, j, element(i, j, n, pattern));
        }
    }
    ++operand_count_;
}

void Case::array(int n, int parts, double least, double most)
{
    Argument& array = add_array(n, parts);
    for (int i = 0; i < n; ++i) {
        const Value value = number(least, most);
        set(array, i, -1, array.parts == 1 && least > 0 ? std::abs(value) : value);
    }
    ++operand_count_;
}

void Case::integers(const std::vector<int>& values)
{
    arguments_.push_back({.numbers = {values.begin(), values.end()},
                          .is_gap = std::vector<bool>(values.size()),
                          .is_array = true,
                          .is_compared = true});
}

void Case::work(int n)
{
    add_array(std::max(n, 1), 0).is_compared = false;
}

void Case::work_and_length(int least)
{
    const int length = random_.one_in(2) ? std::max(least, 1) : 64 * least + 4200;
    work(length);
    integer(length);
}

void Case::info()
{
    if (form_ == Form::Lapacke) {
        returns(Type::Integer);
        result_.is_info = true;
    } else {
        integers({77});
        last().is_info = true;
    }
}

void Case::returns(Type type, int parts)
{
    const Argument result{type, parts, std::vector<double>(parts), std::vector<bool>(parts), true, true};
    if (has_result_argument_) {
        arguments_.push_back(result);
    } else {
        result_ = result;
    }
}

Argument& Case::first_operand()
{
    return *std::find_if(arguments_.begin(), arguments_.end(),
                         [](const Argument& each) { return each.is_array; });
}

Results Case::given() const
{
    Results all;
    for (const Argument& each : arguments_) {
        all.push_back(each.is_compared ? each.numbers : Numbers());
    }
    return all;
}

void Case::finish()
{
    std::vector<double*> places;
    for (Argument& argument : arguments_) {
        const bool is_data = argument.is_compared && argument.type != Type::Integer;
        for (std::size_t i = 0; is_data && i < argument.numbers.size(); ++i) {
            // The zeros are the imaginary parts of a real diagonal.
            if (!argument.is_gap[i] && argument.numbers[i] != 0) {
                places.push_back(&argument.numbers[i]);
            }
        }
    }
    if (!places.empty() && (special_ == Special::NaN || special_ == Special::Infinity)) {
        *places[random_.between(0, static_cast<int>(places.size()) - 1)] =
            special_ == Special::NaN ? not_a_number : random_.among({infinity, -infinity});
    }
}

std::string Case::description() const
{
    constexpr const char* specials[] = {"ordinary", "zeros", "huge", "tiny", "NaN", "Inf", "singular"};
    return std::string("[") + specials[static_cast<int>(special_)] + "]" + options_;
}

} // namespace morse::test
