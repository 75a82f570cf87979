#include "watch/integer_width.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>

#include "runtime/loaded_library.hpp"
#include "runtime/loader.hpp"

namespace morse::watch {
namespace {

using runtime::LoadedLibrary;
using runtime::place_of;

/// Its low half is 1, and the whole is negative. Only a call can tell, since some libraries choose as they
/// run.
constexpr std::int64_t one_or_negative = -(std::int64_t{1} << 32U) + 1;

Width width_of(void* dasum)
{
    using Asum = double(const std::int64_t*, const double*, const std::int64_t*);
    const std::int64_t increment = 1;
    const double x = 1;
    return reinterpret_cast<Asum*>(dasum)(&one_or_negative, &x, &increment) == 0 ? Width::Wide
                                                                                 : Width::Narrow;
}

/// The definition that the executable would take without any preload.
void* look_up_for_program(const char* symbol)
{
    const link_map* program = _r_debug.r_map;
    const char* strings = nullptr;
    for (const auto* item = program->l_ld; item->d_tag != DT_NULL; ++item) {
        if (item->d_tag == DT_STRTAB) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader has made it an address.
            strings = reinterpret_cast<const char*>(item->d_un.d_ptr);
        }
    }
    void* first = nullptr;
    for (const auto* item = program->l_ld; item->d_tag != DT_NULL; ++item) {
        const bool is_needed = item->d_tag == DT_NEEDED;
        if (void* library =
                is_needed ? dlopen(strings + item->d_un.d_val, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
            void* found = dlsym(library, symbol);
            first =
                found != nullptr && (first == nullptr || place_of(found) < place_of(first)) ? found : first;
            dlclose(library);
        }
    }
    dlerror();
    return first;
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
    const int place = place_of(caller);
    void* dasum = place == 0 ? look_up_for_program("dasum_") : LoadedLibrary(place).look_up("dasum_");
    if (dasum != nullptr) {
        return width_of(dasum);
    }
    const bool is_scipy = place > 0 && LoadedLibrary(place).look_up("scipy_dasum_") != nullptr;
    return is_scipy ? Width::Narrow : width_of_all_others();
}

} // namespace morse::watch
