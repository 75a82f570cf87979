#include "interface/host_handlers.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <initializer_list>

#include "runtime/loader.hpp"

namespace morse::interface {
namespace {

constexpr int none = -1;

/// The place in load order of the first object that `matches`. The executable's is 0.
template <class Predicate>
int find_object(const Predicate& matches)
{
    struct Search {
        const Predicate* matches;
        int place;
    } search{&matches, none};
    const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* context) {
        Search& state = *static_cast<Search*>(context);
        return (*state.matches)(*object, ++state.place) ? 1 : 0;
    };
    return dl_iterate_phdr(visit, &search) != 0 ? search.place : none;
}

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

int our_place()
{
    return place_of(reinterpret_cast<const void*>(&our_place));
}

/// A loaded library, held open while its symbols are read.
class Library {
public:
    explicit Library(int place) : place_(place)
    {
        // The loader holds a lock while it lists objects, so the library is opened afterwards.
        char path[PATH_MAX];
        exists_ =
            none != find_object([&](const dl_phdr_info& object, int candidate) {
                return candidate == place && std::snprintf(path, sizeof path, "%s", object.dlpi_name) >= 0;
            });
        handle_ = exists_ ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    }
    ~Library()
    {
        if (handle_ != nullptr) {
            dlclose(handle_);
        }
        dlerror(); // The host should not find our failed look-ups there.
    }
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;

    bool exists() const { return exists_; }

    /// The first definition in the library or in those that it depends on.
    void* look_up(const char* symbol) const { return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr; }

    /// The library's own definition, not that of one that it depends on.
    void* definition(const char* symbol) const
    {
        void* address = look_up(symbol);
        return address != nullptr && place_of(address) == place_ ? address : nullptr;
    }

    bool is_blas() const
    {
        const auto marks = {"dgemm_", "cblas_dgemm", "dgetrf_", "dgemm_64_", "dgetrf_64_"};
        return std::any_of(marks.begin(), marks.end(),
                           [this](const char* symbol) { return definition(symbol) != nullptr; });
    }

private:
    int place_;
    bool exists_ = false;
    void* handle_ = nullptr;
};

} // namespace

bool belongs_to_other_blas(const void* address)
{
    const runtime::LoaderUse use;
    const int place = place_of(address);
    return place > 0 && place != our_place() && Library(place).is_blas();
}

void* find_hidden_handler(const char* symbol)
{
    const runtime::LoaderUse use;
    for (int place = our_place() + 1;; ++place) {
        const Library library(place);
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
    const Library calling(place);
    const auto find = [&calling](const char* name) {
        void* address = dlsym(RTLD_NEXT, name);
        return address != nullptr ? address : calling.look_up(name);
    };
    void* routine = find(mark) != nullptr ? find(symbol) : nullptr;
    return routine != nullptr && Library(place_of(routine)).definition(mark) != nullptr ? routine : nullptr;
}

} // namespace morse::interface
