#include "runtime/loaded_objects.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#include "runtime/elf_object.hpp"
#include "runtime/loader.hpp"

namespace morse::runtime {
namespace {

/// The place of the first object for which matches(info, place) holds. No object comes or goes meanwhile.
template <class Predicate>
int find_object(const Predicate& matches)
{
    struct Search {
        const Predicate* matches;
        int place;
    } search{&matches, no_place};
    const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* context) {
        Search& state = *static_cast<Search*>(context);
        return (*state.matches)(*info, ++state.place) ? 1 : 0;
    };
    const LoaderUse use;
    return dl_iterate_phdr(visit, &search) != 0 ? search.place : no_place;
}

template <class Action>
void with_object_at(int place, const Action& action)
{
    find_object([&](const dl_phdr_info& info, int candidate) {
        if (candidate == place) {
            action(ElfObject(info));
        }
        return candidate >= place;
    });
}

/// Places keep their meaning while `find` runs.
template <class Find>
void* with_places_held(const Find& find)
{
    void* found = nullptr;
    with_object_at(0, [&](const ElfObject& /*program*/) { found = find(); });
    return found;
}

int place_named(std::string_view name)
{
    const int by_soname = find_object(
        [name](const dl_phdr_info& info, int /*place*/) { return ElfObject(info).soname() == name; });
    return by_soname != no_place ? by_soname : find_object([name](const dl_phdr_info& info, int /*place*/) {
        return name == info.dlpi_name || name == basename(info.dlpi_name);
    });
}

/// Breadth first, as the loader goes.
void* search_from(int start, const char* symbol)
{
    int queue[512] = {start};
    int* end = queue + 1;
    const auto enqueue = [&](std::string_view name) {
        const int place = place_named(name);
        if (place != no_place && end != std::end(queue) && std::find(queue, end, place) == end) {
            *end++ = place;
        }
    };
    for (const int* next = queue; next != end; ++next) {
        // An executable's own definition may be a wrapper, which leads back to us.
        if (void* found = *next != 0 ? definition_at(*next, symbol) : nullptr) {
            return found;
        }
        with_object_at(*next, [&](const ElfObject& object) { object.for_each_needed(enqueue); });
    }
    return nullptr;
}

} // namespace

int place_of(const void* address)
{
    return find_object(
        [address](const dl_phdr_info& info, int /*place*/) { return ElfObject(info).holds(address); });
}

int place_defining(const char* symbol, int first)
{
    return find_object([=](const dl_phdr_info& info, int place) {
        return place >= first && ElfObject(info).definition(symbol) != nullptr;
    });
}

void* definition_at(int place, const char* symbol)
{
    void* found = nullptr;
    with_object_at(place, [&](const ElfObject& object) { found = object.definition(symbol); });
    return found;
}

bool is_blas_at(int place)
{
    const auto marks = {"dgemm_", "cblas_dgemm", "dgetrf_", "dgemm_64_", "dgetrf_64_"};
    return std::ranges::any_of(marks,
                               [place](const char* mark) { return definition_at(place, mark) != nullptr; });
}

void* definition_beside(const char* mark, const char* symbol)
{
    return with_places_held([=] { return definition_at(place_defining(mark), symbol); });
}

void* linked_definition(const void* address, const char* symbol)
{
    return with_places_held([=] { return search_from(place_of(address), symbol); });
}

void* loaders_definition(const void* address, const char* symbol)
{
    // The loader holds a lock while it lists objects, so the library is opened afterwards.
    char path[PATH_MAX] = "";
    with_object_at(place_of(address),
                   [&](const ElfObject& object) { std::snprintf(path, sizeof path, "%s", object.path()); });
    if (*path == '\0') {
        return nullptr;
    }
    const LoaderUse use;
    void* found = nullptr;
    if (void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD)) {
        found = dlsym(library, symbol);
        dlclose(library);
    }
    dlerror(); // The host should not find our failed look-ups there.
    return found;
}

unsigned long long unloadings()
{
    unsigned long long count = 0;
    find_object([&count](const dl_phdr_info& first, int /*place*/) {
        count = first.dlpi_subs;
        return true;
    });
    return count;
}

} // namespace morse::runtime
