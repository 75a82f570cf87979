#include "interface/host_handlers.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "interface/morse_private.hpp"
#include "runtime/loaded_library.hpp"
#include "runtime/loader.hpp"

namespace morse::interface {
namespace {

using runtime::LoadedLibrary;
using runtime::place_of;

int our_place()
{
    return place_of(reinterpret_cast<const void*>(&our_place));
}

void* first_handler(const char* symbol, int first_place)
{
    for (int place = first_place;; ++place) {
        const LoadedLibrary library(place);
        if (!library.exists()) {
            return nullptr;
        }
        void* handler = library.definition(symbol);
        if (handler != nullptr && (place == 0 || !library.is_blas())) {
            return handler;
        }
    }
}

} // namespace

bool belongs_to_other_blas(const void* address)
{
    const runtime::LoaderUse use;
    const int place = place_of(address);
    return place > 0 && place != our_place() && LoadedLibrary(place).is_blas();
}

void* find_hidden_handler(const char* symbol)
{
    const runtime::LoaderUse use;
    void* handler = first_handler(symbol, our_place() + 1);
    const char* suffix = std::strstr(symbol, "_64");
    if (handler != nullptr || suffix == nullptr || !are_calls_widened) {
        return handler;
    }
    char plain[32];
    std::snprintf(plain, sizeof plain, "%.*s%s", static_cast<int>(suffix - symbol), symbol, suffix + 3);
    return first_handler(plain, 0);
}

void* find_hidden_routine(const char* symbol, const void* caller, const char* mark)
{
    const runtime::LoaderUse use;
    const int place = place_of(caller);
    if (place == our_place()) {
        return nullptr;
    }
    // As the loader does: the program's libraries first, then those that came with a plug-in.
    const LoadedLibrary calling(place);
    const auto find = [&calling](const char* name) {
        void* address = dlsym(RTLD_NEXT, name);
        return address != nullptr ? address : calling.look_up(name);
    };
    void* routine = find(mark) != nullptr ? find(symbol) : nullptr;
    return routine != nullptr && LoadedLibrary(place_of(routine)).definition(mark) != nullptr ? routine
                                                                                              : nullptr;
}

} // namespace morse::interface
