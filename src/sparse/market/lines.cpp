#include "sparse/market/lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdarg>
#include <cstdio>

#include "sparse/market/market.hpp"

namespace morse::market {
namespace {

constexpr auto none = std::string_view::npos;

bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v';
}

bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool is_sign(char c)
{
    return c == '+' || c == '-';
}

/// A number as from_chars wants it: with no leading plus, and an `e` before its exponent.
class Respelled {
public:
    explicit Respelled(std::string_view word)
    {
        if (word.size() > 1 && word[0] == '+' && !is_sign(word[1])) {
            word.remove_prefix(1);
        }
        if (word.size() >= sizeof text_) {
            return;
        }
        // Fortran leaves out the letter when the exponent has three digits.
        const bool lacks_letter =
            word.size() > 5 && word.find('.') != none && is_sign(word.end()[-4]) && is_digit(word.end()[-5]);
        for (std::size_t i = 0; i < word.size(); ++i) {
            if (lacks_letter && i + 4 == word.size()) {
                text_[length_++] = 'e';
            }
            text_[length_++] = std::string_view("dDqQ").find(word[i]) != none ? 'e' : word[i];
        }
    }

    template <class Number>
    std::errc convert(Number& x) const
    {
        const auto [end, error] = std::from_chars(text_, text_ + length_, x);
        return end == text_ + length_ ? error : std::errc::invalid_argument;
    }

private:
    char text_[1024]; // The format's limit on a line.
    std::size_t length_ = 0;
};

const char* likely_cause(std::string_view word)
{
    if (std::any_of(word.begin(), word.end(), [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
        return ": it has a character that is not ASCII";
    }
    return word.find_first_of(",;") != none ? ": numbers take a decimal point, and only blanks between them"
                                            : "";
}

} // namespace

void fail(int status, std::int64_t line, const char* format, ...)
{
    Failure failure{status, line, {}};
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(failure.cause, sizeof failure.cause, format, arguments);
    va_end(arguments);
    throw Failure(failure);
}

Quoted::Quoted(std::string_view word)
{
    constexpr std::size_t most = 24;
    char* out = text;
    *out++ = '"';
    for (const char c : word.substr(0, most)) {
        out += std::snprintf(out, 5, c >= ' ' && c <= '~' ? "%c" : "\\x%02x", static_cast<unsigned char>(c));
    }
    std::snprintf(out, 5, word.size() > most ? "...\"" : "\"");
}

Lines::Lines(std::string_view text) : rest_(text), terminator_(text.find('\n') != none ? '\n' : '\r') {}

void Lines::skip_blanks()
{
    while (at_ != end_ && is_blank(*at_)) {
        ++at_;
    }
}

bool Lines::next()
{
    while (!rest_.empty()) {
        const std::size_t length = std::min(rest_.find(terminator_), rest_.size());
        at_ = rest_.data();
        end_ = at_ + length;
        rest_.remove_prefix(std::min(length + 1, rest_.size()));
        ++number_;
        skip_blanks();
        if (at_ != end_) {
            return true;
        }
    }
    return false;
}

bool Lines::next_data()
{
    while (next()) {
        if (*at_ != '%') {
            return true;
        }
    }
    return false;
}

std::string_view Lines::word()
{
    skip_blanks();
    const char* start = at_;
    at_ = std::find_if(at_, end_, is_blank);
    return {start, at_};
}

double Lines::real(const char* what)
{
    skip_blanks();
    double x = 0;
    const auto [end, error] = std::from_chars(at_, end_, x);
    if (error != std::errc{} || (end != end_ && !is_blank(*end))) {
        return unusual_real(what);
    }
    at_ = end;
    return x;
}

double Lines::unusual_real(const char* what)
{
    const std::string_view text = word();
    if (text.empty() || text[0] == '%') {
        fail(MORSE_ERR_ILLEGAL_VALUE, number_, "%s is missing", what);
    }
    const Respelled respelled(text);
    double x = 0;
    const std::errc error = respelled.convert(x);
    if (error == std::errc{}) {
        return x;
    }
    if (error != std::errc::result_out_of_range) {
        fail(MORSE_ERR_ILLEGAL_VALUE, number_, "%s, %s, is not a number%s", what, Quoted(text).text,
             likely_cause(text));
    }
    long double wide = 0;
    if (respelled.convert(wide) != std::errc{} || std::abs(wide) > 1) {
        fail(MORSE_ERR_ILLEGAL_VALUE, number_, "%s, %s, is out of the range of double precision", what,
             Quoted(text).text);
    }
    return static_cast<double>(wide);
}

std::int64_t Lines::whole(const char* what)
{
    skip_blanks();
    std::int64_t n = 0;
    const auto [end, error] = std::from_chars(at_, end_, n);
    if (error == std::errc{} && (end == end_ || is_blank(*end))) {
        at_ = end;
        return n;
    }
    // A table that was saved as one array of reals has indices such as 3.000e+00.
    const char* start = at_;
    const double x = real(what);
    if (!std::isfinite(x) || x != std::trunc(x)) {
        fail(MORSE_ERR_ILLEGAL_VALUE, number_, "%s, %s, is not a whole number", what,
             Quoted({start, at_}).text);
    }
    if (std::abs(x) >= 0x1p63) {
        fail(MORSE_ERR_ILLEGAL_VALUE, number_, "%s, %s, is too large", what, Quoted({start, at_}).text);
    }
    return static_cast<std::int64_t>(x);
}

void Lines::finish(const char* expected)
{
    skip_blanks();
    if (at_ != end_ && *at_ != '%') {
        fail(MORSE_ERR_ILLEGAL_VALUE, number_, "%s is one word too many: this line should hold %s",
             Quoted(word()).text, expected);
    }
}

} // namespace morse::market
