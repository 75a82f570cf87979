#include "comparison.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>

#include "spectral/residuals.hpp"

namespace morse::test {
namespace {

/// Eight bytes hold a number of any type. No buffer is empty, since some routines write one element anyway.
std::vector<std::uint64_t> encoded(const Argument& argument)
{
    std::vector<std::uint64_t> buffer(argument.numbers.size() + 2);
    for (std::size_t i = 0; i < argument.numbers.size(); ++i) {
        const double number = argument.numbers[i];
        if (argument.type == Type::Double) {
            buffer[i] = std::bit_cast<std::uint64_t>(number);
        } else {
            const std::uint32_t bits = argument.type == Type::Float
                                           ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                                           : static_cast<std::uint32_t>(static_cast<int>(number));
            buffer[i / 2] |= std::uint64_t{bits} << (i % 2 * 32);
        }
    }
    return buffer;
}

Numbers decoded(const Argument& argument, const std::vector<std::uint64_t>& buffer)
{
    Numbers numbers(argument.numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto bits = static_cast<std::uint32_t>(buffer[i / 2] >> (i % 2 * 32));
        if (argument.type == Type::Double) {
            numbers[i] = std::bit_cast<double>(buffer[i]);
        } else if (argument.type == Type::Float) {
            numbers[i] = std::bit_cast<float>(bits);
        } else {
            numbers[i] = static_cast<int>(bits);
        }
    }
    return numbers;
}

/// Floating-point values have registers of their own, so one prototype serves every routine.
struct Registers {
    static constexpr std::size_t word_count = 26;
    std::vector<std::uintptr_t> words;
    std::vector<double> values;

    template <class Result, std::size_t... I>
    Result call(void* function, std::index_sequence<I...> /*all*/) const
    {
        return reinterpret_cast<Result (*)(double, double, decltype(I)...)>(function)(values[0], values[1],
                                                                                      words[I]...);
    }

    template <class Result>
    Value call(void* function)
    {
        words.resize(word_count);
        values.resize(2);
        const auto result = call<Result>(function, std::make_index_sequence<word_count>());
        return {static_cast<double>(std::real(result)), static_cast<double>(std::imag(result))};
    }
};

Results results_of(const Case& c, void* function)
{
    std::vector<std::vector<std::uint64_t>> buffers;
    Registers registers;
    for (const Argument& argument : c.arguments()) {
        const std::uint64_t* data = buffers.emplace_back(encoded(argument)).data();
        if (argument.is_array || c.form() == Form::Fortran) {
            registers.words.push_back(reinterpret_cast<std::uintptr_t>(data));
        } else if (argument.type == Type::Integer) {
            registers.words.push_back(*data);
        } else {
            registers.values.push_back(std::bit_cast<double>(*data));
        }
    }
    registers.words.insert(registers.words.end(), c.flag_count(), 1);

    const bool is_complex = c.result().parts == 2;
    Value returned;
    if (c.result().type == Type::Integer) {
        returned = registers.call<int>(function);
    } else if (c.result().type == Type::Float) {
        returned =
            is_complex ? registers.call<std::complex<float>>(function) : registers.call<float>(function);
    } else {
        returned = is_complex ? registers.call<Value>(function) : registers.call<double>(function);
    }
    Results results;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        results.push_back(decoded(c.arguments()[i], buffers[i]));
    }
    results.push_back({returned.real(), returned.imag()});
    return results;
}

class Comparison {
public:
    Comparison(const Case& c, void* ours, void* reference)
        : case_(c), ours_(results_of(c, ours)), theirs_(results_of(c, reference))
    {
    }

    std::string verdict(Spread spread) const
    {
        const Special special = case_.special();
        if (info(theirs_) < 0) {
            return "the call is illegal";
        }
        // A NaN changes the choice of pivots, and the reference steps over some beside zeros.
        if (special == Special::NaN && spread == Spread::Loose) {
            return has_failed(theirs_) && !has_failed(ours_) ? "a NaN was lost" : "";
        }
        if (info(ours_) != info(theirs_)) {
            return "info is " + std::to_string(info(ours_)) + ", not " + std::to_string(info(theirs_));
        }
        // The libraries stop at different points, and leave the range in different ways.
        if (info(theirs_) > 0 || (is_scaled() && has_failed(theirs_))) {
            return "";
        }
        for (std::size_t k = 0; k < ours_.size(); ++k) {
            if (std::string text = argument(k).is_compared ? difference_in(k) : ""; !text.empty()) {
                return text;
            }
        }
        return judgement();
    }

private:
    std::string judgement() const
    {
        if (case_.judges().empty()) {
            return "";
        }
        const Calls calls{case_.precision(), case_.given(), ours_, theirs_};
        for (const Judge& judge : case_.judges()) {
            if (const double error = judge.error(calls); !(error < most_spectral_error)) {
                return std::string("the error of ") + judge.subject + " is " + std::to_string(error);
            }
        }
        return "";
    }

    bool is_scaled() const { return case_.scale() != 1; }

    const Argument& argument(std::size_t k) const
    {
        return k < case_.arguments().size() ? case_.arguments()[k] : case_.result();
    }

    int info(const Results& results) const
    {
        for (std::size_t k = 0; k < results.size(); ++k) {
            if (argument(k).is_info) {
                return static_cast<int>(results[k][0]);
            }
        }
        return 0;
    }

    /// Whether info says so, or an element has ceased to be finite.
    bool has_failed(const Results& results) const
    {
        bool has_spread = false;
        for (std::size_t k = 0; k < results.size(); ++k) {
            const Argument& given = argument(k);
            for (std::size_t i = 0; given.is_compared && i < given.numbers.size(); ++i) {
                has_spread =
                    has_spread || (is_finite(given.numbers, i, given) && !is_finite(results[k], i, given));
            }
        }
        return has_spread || info(results) > 0;
    }

    /// Of the element that has this number as a part.
    static bool is_finite(const Numbers& numbers, std::size_t i, const Argument& given)
    {
        const std::size_t first = i - i % given.parts;
        return std::isfinite(numbers[first]) && std::isfinite(numbers[first + given.parts - 1]);
    }

    /// Rounding errors are relative to the largest number. Scaled factors hold numbers of several scales, and
    /// each is judged within its own.
    double tolerance(const Numbers& sizes, double expected) const
    {
        const Precision precision = case_.precision();
        const double limit = std::abs(expected) * (precision.is_single() ? 0x1p30 : 0x1p200);
        const auto end =
            is_scaled() && expected != 0 ? std::upper_bound(sizes.begin(), sizes.end(), limit) : sizes.end();
        const double scale = std::max(end == sizes.begin() ? 0 : end[-1], is_scaled() ? 0.0 : 1.0);
        return (8 + case_.largest_size()) * 4 * (precision.epsilon() * scale + precision.smallest_normal());
    }

    /// The reference is no guide here: its complex stedc works in the gaps of Z.
    std::string changed_gap_in(std::size_t k) const
    {
        const Argument& given = argument(k);
        const Numbers before = decoded(given, encoded(given));
        for (std::size_t i = 0; i < before.size(); ++i) {
            if (given.is_gap[i] && ours_[k][i] != before[i]) {
                return "number " + std::to_string(i) + " of argument " + std::to_string(k + 1) +
                       " has changed";
            }
        }
        return "";
    }

    std::string difference_in(std::size_t k) const
    {
        const Argument& given = argument(k);
        if (!given.is_unique) {
            return changed_gap_in(k);
        }
        Numbers sizes;
        for (std::size_t i = 0; i < given.numbers.size(); ++i) {
            if (!given.is_gap[i] && std::isfinite(theirs_[k][i])) {
                sizes.push_back(std::abs(theirs_[k][i]));
            }
        }
        if (is_scaled()) {
            sizes.push_back(case_.scale());
            std::sort(sizes.begin(), sizes.end());
        } else if (!sizes.empty()) {
            sizes = {*std::max_element(sizes.begin(), sizes.end())};
        }
        for (std::size_t i = 0; i < given.numbers.size(); ++i) {
            const double actual = ours_[k][i];
            const double expected = theirs_[k][i];
            const double allowed =
                given.is_gap[i] || given.type == Type::Integer ? 0 : tolerance(sizes, expected);
            const bool is_right = is_finite(theirs_[k], i, given) ? std::abs(actual - expected) <= allowed
                                                                  : !is_finite(ours_[k], i, given);
            if (!is_right) {
                char text[120];
                std::snprintf(text, sizeof text, "number %zu of argument %zu is %.9g, not %.9g", i, k + 1,
                              actual, expected);
                return text;
            }
        }
        return "";
    }

    const Case& case_;
    Results ours_;
    Results theirs_;
};

} // namespace

std::string difference(const Case& c, Spread spread, void* ours, void* reference)
{
    return Comparison(c, ours, reference).verdict(spread);
}

} // namespace morse::test
