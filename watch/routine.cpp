#include "watch/routine.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#include "watch/frame.hpp"

extern "C" {
/// Lines such as "cblas_dscal,i:n,f:,p:,i:incx". `f` is a floating-point value, and `p` anything else.
extern const char morse_watch_signatures[];
extern const char morse_watch_ours[];
}

namespace morse::watch {
namespace {

using Text = std::string_view;

Text without_prefix(Text text, std::initializer_list<Text> prefixes)
{
    for (const Text prefix : prefixes) {
        text.remove_prefix(text.starts_with(prefix) ? prefix.size() : 0);
    }
    return text;
}

Text without_suffix(Text text, std::initializer_list<Text> suffixes)
{
    for (const Text suffix : suffixes) {
        text.remove_suffix(text.ends_with(suffix) ? suffix.size() : 0);
    }
    return text;
}

/// What follows the three parts in the line that starts with them. Null if none does.
const char* find_line(const char* lines, const char* prefix, Text name, const char* suffix)
{
    char start[128];
    const int length = std::snprintf(start, sizeof start, "\n%s%.*s%s", prefix, static_cast<int>(name.size()),
                                     name.data(), suffix);
    const char* line = std::strstr(lines, start);
    return line != nullptr ? line + length : nullptr;
}

Text find_signature(const char* prefix, Text name)
{
    const char* rest = find_line(morse_watch_signatures, prefix, name, ",");
    return rest != nullptr ? Text(rest, std::strcspn(rest, "\n")) : Text();
}

std::size_t place_among_sizes(Text name)
{
    const Text usual = name == "rows" ? "m" : name == "cols" ? "n" : name;
    return std::find(size_names.begin(), size_names.end(), usual) - size_names.begin();
}

/// Other integers that lapack.h passes by address may be arrays, and empty.
bool is_scalar(Text name)
{
    return place_among_sizes(name) < size_names.size() || name.starts_with("ld") || name.starts_with("inc") ||
           name == "lwork";
}

char letter_of_enumerator(std::int64_t value)
{
    constexpr Text letters[] = {"RC", "NTCR", "UL", "NU", "LR"};
    const auto kind = static_cast<std::uint64_t>(value - 101) / 10;
    const auto choice = static_cast<std::uint64_t>(value - 101) % 10;
    return kind < std::size(letters) && choice < letters[kind].size() ? letters[kind][choice] : '?';
}

char capital(char letter)
{
    const bool is_small = letter >= 'a' && letter <= 'z';
    return is_small ? static_cast<char>(letter - 'a' + 'A') : letter > ' ' && letter <= '~' ? letter : '?';
}

template <class T>
T value_of(std::uintptr_t word, bool is_by_address)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the stubs save arguments as words.
    const auto* address = reinterpret_cast<const T*>(word);
    return is_by_address && address != nullptr ? *address : static_cast<T>(word);
}

} // namespace

Routine::Routine(Text exported_name)
{
    const Text c_name = without_suffix(exported_name, {"64_", "_64", "_"});
    const Text stem = without_prefix(c_name, {"cblas_", "LAPACKE_"});
    const bool is_standard = without_prefix(c_name, {"morse_", "MORSE_", "RUNTIME_"}) == c_name;
    const Text name = is_standard ? without_suffix(stem, {"_work", "_sub"}) : exported_name;
    std::copy_n(name.begin(), std::min(name.size(), sizeof name_ - 1), name_);
    if (!is_standard) {
        return;
    }
    const bool is_ours = find_line(morse_watch_ours, "", name, "_\n") != nullptr ||
                         find_line(morse_watch_ours, "", c_name, "\n") != nullptr;
    runner_ = is_ours ? Runner::Ours : Runner::Reference;
    is_by_address_ = stem == c_name;
    needs_its_caller_ = is_by_address_ && (name.ends_with("dotc") || name.ends_with("dotu"));
    flop_count_ = flop_count_of(name);

    const Text signature = find_signature(is_by_address_ ? "LAPACK_" : "", c_name);
    if (signature.empty() && is_by_address_) {
        read_signature(find_signature("cblas_", c_name), true);
    } else {
        read_signature(signature, false);
    }
}

void Routine::read_signature(Text signature, bool is_fortran_blas)
{
    if (is_fortran_blas && !Text(name_).ends_with("matcopy")) {
        signature = without_prefix(signature, {"e:layout,"});
    }
    for (int position = 0; signature.size() >= 2 && count_ < most_parameters;) {
        const std::size_t length = std::min(signature.find(','), signature.size());
        const char code = signature[0];
        const Text name(signature.data() + 2, length - 2);
        signature.remove_prefix(std::min(length + 1, signature.size()));
        if (code == 'c' || code == 'e' || (code == 'i' && is_scalar(name))) {
            const auto kind = static_cast<Parameter::Kind>(code == 'e' && is_by_address_ ? 'c' : code);
            size_places_[count_] = place_among_sizes(name);
            parameters_[count_++] = {name, kind, position};
        }
        position += code != 'f' || is_by_address_ ? 1 : 0;
    }
}

void Routine::read(const std::uintptr_t* registers, const std::uintptr_t* stack, bool is_wide,
                   Arguments& arguments) const
{
    for (int i = 0; i < count_; ++i) {
        const int at = parameters_[i].position;
        const std::uintptr_t word = at < argument_registers ? registers[at] : stack[at - argument_registers];
        switch (parameters_[i].kind) {
        case Parameter::Kind::Letter:
            arguments[i] = static_cast<unsigned char>(capital(value_of<char>(word, is_by_address_)));
            break;
        case Parameter::Kind::Enumerator:
            arguments[i] = static_cast<unsigned char>(letter_of_enumerator(value_of<int>(word, false)));
            break;
        case Parameter::Kind::Integer:
            arguments[i] = is_wide ? value_of<std::int64_t>(word, is_by_address_)
                                   : value_of<std::int32_t>(word, is_by_address_);
        }
    }
}

Problem Routine::problem(const Arguments& arguments) const
{
    Problem problem;
    problem.sizes.fill(-1);
    for (int i = 0; i < count_; ++i) {
        if (size_places_[i] < size_names.size()) {
            problem.sizes[size_places_[i]] = arguments[i];
        } else if (parameters_[i].name == "side") {
            problem.is_left = arguments[i] == 'L';
        } else if (parameters_[i].name == "lwork") {
            problem.is_query = arguments[i] < 0;
        }
    }
    return problem;
}

double Routine::flops(const Problem& problem) const
{
    if (flop_count_ == nullptr || problem.is_query) {
        return 0;
    }
    const auto size = [&](Text name) {
        return static_cast<double>(std::max<std::int64_t>(problem.sizes[place_among_sizes(name)], 0));
    };
    const double each = name_[0] == 'c' || name_[0] == 'z' ? 4 : 1;
    return each * flop_count_(size("m"), size("n"), size("k"), size("nrhs"), problem.is_left);
}

void Routine::describe(const Arguments& arguments, char* text, std::size_t size) const
{
    text[0] = '\0';
    for (std::size_t i = 0, used = 0; static_cast<int>(i) < count_ && used < size; ++i) {
        const Text name = parameters_[i].name;
        char value[24] = {static_cast<char>(arguments[i])};
        if (parameters_[i].kind == Parameter::Kind::Integer) {
            std::snprintf(value, sizeof value, "%lld", static_cast<long long>(arguments[i]));
        }
        used += std::snprintf(text + used, size - used, "%s%.*s=%s", i > 0 ? " " : "",
                              static_cast<int>(name.size()), name.data(), value);
    }
}

} // namespace morse::watch
