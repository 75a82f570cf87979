#include "runtime/loaded_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <initializer_list>

namespace morse::runtime {
namespace {

/// The place of the first object that `matches`.
template <class Predicate>
int find_object(const Predicate& matches)
{
    struct Search {
        const Predicate* matches;
        int place;
    } search{&matches, no_place};
    const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* context) {
        Search& state = *static_cast<Search*>(context);
        return (*state.matches)(*object, ++state.place) ? 1 : 0;
    };
    return dl_iterate_phdr(visit, &search) != 0 ? search.place : no_place;
}

} // namespace

int place_of(const void* address)
{
    return find_object([address](const dl_phdr_info& object, int /*place*/) {
        const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - object.dlpi_addr;
        return std::any_of(object.dlpi_phdr, object.dlpi_phdr + object.dlpi_phnum,
                           [offset](const auto& part) {
                               return part.p_type == PT_LOAD && offset - part.p_vaddr < part.p_memsz;
                           });
    });
}

LoadedLibrary::LoadedLibrary(int place) : place_(place)
{
    // The loader holds a lock while it lists objects, so the library is opened afterwards.
    char path[PATH_MAX];
    exists_ = no_place != find_object([&](const dl_phdr_info& object, int candidate) {
                  return candidate == place && std::snprintf(path, sizeof path, "%s", object.dlpi_name) >= 0;
              });
    handle_ = exists_ ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

LoadedLibrary::~LoadedLibrary()
{
    if (handle_ != nullptr) {
        dlclose(handle_);
    }
    dlerror(); // The host should not find our failed look-ups there.
}

void* LoadedLibrary::look_up(const char* symbol) const
{
    return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}

void* LoadedLibrary::definition(const char* symbol) const
{
    void* address = look_up(symbol);
    return address != nullptr && place_of(address) == place_ ? address : nullptr;
}

bool LoadedLibrary::is_blas() const
{
    const auto marks = {"dgemm_", "cblas_dgemm", "dgetrf_", "dgemm_64_", "dgetrf_64_"};
    return std::any_of(marks.begin(), marks.end(),
                       [this](const char* symbol) { return definition(symbol) != nullptr; });
}

} // namespace morse::runtime
