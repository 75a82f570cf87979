#include "watch/integer_width.hpp"

#include <cstdint>
#include <initializer_list>

#include "runtime/loaded_library.hpp"
#include "runtime/loader.hpp"
#include "watch/symbols.hpp"

namespace morse::watch {
namespace {

using runtime::LoadedLibrary;
using runtime::place_of;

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

/// Only the loader knows all the names that a library goes by, but it may keep us waiting.
void* look_up(const void* caller, const char* symbol, bool asks_loader)
{
    if (!asks_loader) {
        return linked_definition(caller, symbol);
    }
    const int place = place_of(caller);
    return place > 0 ? LoadedLibrary(place).look_up(symbol) : nullptr;
}

Width width_of_all_others()
{
    bool has_narrow = false;
    bool has_wide = false;
    for (int place = place_of(reinterpret_cast<void*>(&width_of)) + 1;; ++place) {
        const LoadedLibrary library(place);
        if (!library.exists()) {
            return !has_wide ? Width::Narrow : has_narrow ? Width::Unclear : Width::Wide;
        }
        if (void* dasum = library.definition("dasum_")) {
            if (library.definition("MORSE_Version") == nullptr) {
                (width_of(dasum) == Width::Wide ? has_wide : has_narrow) = true;
            }
        }
        // SciPy's calls come to the plain names too. Only our own library of its names has both widths.
        has_narrow = has_narrow || (library.definition("scipy_dasum_") != nullptr &&
                                    library.definition("scipy_dasum_64_") == nullptr);
    }
}

} // namespace

Width integer_width_of(const void* caller)
{
    const runtime::LoaderUse use;
    for (const bool asks_loader : {false, true}) {
        if (void* dasum = look_up(caller, "dasum_", asks_loader)) {
            return width_of(dasum);
        }
        if (look_up(caller, "scipy_dasum_", asks_loader) != nullptr) {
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
