#include "watch/integer_width.hpp"

#include <cstdint>
#include <initializer_list>

#include "runtime/loaded_objects.hpp"
#include "runtime/loader.hpp"

namespace morse::watch {
namespace {

using runtime::definition_at;
using runtime::linked_definition;

/// Its low half is 1, and the whole is negative. Only a call can tell, since some libraries choose as they
/// run.
constexpr std::int64_t one_or_negative = -(std::int64_t{1} << 32U) + 1;

thread_local const void* asked = nullptr;

Width width_of(void* dasum)
{
    using Asum = double(const std::int64_t*, const double*, const std::int64_t*);
    const std::int64_t increment = 1;
    const double x = 1;
    asked = dasum;
    const double sum = reinterpret_cast<Asum*>(dasum)(&one_or_negative, &x, &increment);
    asked = nullptr;
    return sum == 0 ? Width::Wide : Width::Narrow;
}

/// Visits each definition in a library after this one, unless that also defines `unless`.
template <class Visit>
void for_each_later(const char* symbol, const char* unless, const Visit& visit)
{
    int place = runtime::place_of(reinterpret_cast<void*>(&width_of));
    while ((place = runtime::place_defining(symbol, place + 1)) != runtime::no_place) {
        if (void* found = definition_at(place, symbol);
            found != nullptr && definition_at(place, unless) == nullptr) {
            visit(found);
        }
    }
}

Width width_of_all_others()
{
    bool has_narrow = false;
    bool has_wide = false;
    for_each_later("dasum_", "MORSE_Version",
                   [&](void* dasum) { (width_of(dasum) == Width::Wide ? has_wide : has_narrow) = true; });
    // SciPy's calls come to the plain names too. Only our own library of its names has both widths.
    for_each_later("scipy_dasum_", "scipy_dasum_64_", [&](void* /*dasum*/) { has_narrow = true; });
    return !has_wide ? Width::Narrow : has_narrow ? Width::Unclear : Width::Wide;
}

} // namespace

Width integer_width_of(const void* caller)
{
    const runtime::LoaderUse use;
    for (const auto look_up : {linked_definition, runtime::loaders_definition}) {
        if (void* dasum = look_up(caller, "dasum_")) {
            return width_of(dasum);
        }
        if (look_up(caller, "scipy_dasum_") != nullptr) {
            return Width::Narrow;
        }
    }
    return width_of_all_others();
}

void* routine_of_blas_being_asked(const char* name)
{
    return asked != nullptr ? linked_definition(asked, name) : nullptr;
}

} // namespace morse::watch
