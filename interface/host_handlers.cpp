#include "interface/host_handlers.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "interface/morse_private.hpp"
#include "runtime/loaded_objects.hpp"
#include "runtime/loader.hpp"

namespace morse::interface {
namespace {

using runtime::definition_at;
using runtime::no_place;
using runtime::place_defining;
using runtime::place_of;

int our_place()
{
    return place_of(reinterpret_cast<const void*>(&our_place));
}

void* first_handler(const char* symbol, int first_place)
{
    int place = place_defining(symbol, first_place);
    while (place > 0 && runtime::is_blas_at(place)) {
        place = place_defining(symbol, place + 1);
    }
    return definition_at(place, symbol);
}

} // namespace

bool belongs_to_other_blas(const void* address)
{
    const int place = place_of(address);
    return place > 0 && place != our_place() && runtime::is_blas_at(place);
}

void* find_hidden_handler(const char* symbol)
{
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
    if (place_of(caller) == our_place() || place_defining(mark) == no_place) {
        return nullptr;
    }
    // As the loader does: the program's libraries first, then those that came with a plug-in.
    const runtime::LoaderUse use;
    const auto find = [caller](const char* name) {
        void* address = dlsym(RTLD_NEXT, name);
        dlerror(); // The host should not find a failure there.
        return address != nullptr ? address : runtime::loaders_definition(caller, name);
    };
    void* routine = find(mark) != nullptr ? find(symbol) : nullptr;
    return definition_at(place_of(routine), mark) != nullptr ? routine : nullptr;
}

} // namespace morse::interface
