#include "interface/host_handlers.hpp"

#include <dlfcn.h>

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
    for (int place = our_place() + 1;; ++place) {
        const LoadedLibrary library(place);
        if (!library.exists()) {
            return nullptr;
        }
        void* handler = library.definition(symbol);
        if (handler != nullptr && !library.is_blas()) {
            return handler;
        }
    }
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
