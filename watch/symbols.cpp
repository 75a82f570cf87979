#include "watch/symbols.hpp"

#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "runtime/loaded_library.hpp"
#include "runtime/loader.hpp"

namespace morse::watch {
namespace {

using Object = const link_map*;
using Symbol = ElfW(Sym);

/// The list of objects does not change while `action` runs.
template <class Action>
void with_list_held(Action action)
{
    const runtime::LoaderUse use;
    dl_iterate_phdr(
        [](dl_phdr_info* first, std::size_t /*size*/, void* context) {
            (*static_cast<Action*>(context))(*first);
            return 1;
        },
        &action);
}

template <class Predicate>
Object first_object(Predicate matches)
{
    Object object = _r_debug.r_map;
    while (object != nullptr && !matches(object)) {
        object = object->l_next;
    }
    return object;
}

const ElfW(Dyn) * item_of(Object object, ElfW(Sxword) tag, const ElfW(Dyn) * previous = nullptr)
{
    const auto* item = previous != nullptr ? previous + 1 : object->l_ld;
    while (item != nullptr && item->d_tag != tag) {
        item = item->d_tag != DT_NULL ? item + 1 : nullptr;
    }
    return item;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF holds addresses as integers.
template <class T>
const T* table_of(Object object, ElfW(Sxword) tag)
{
    const auto* item = item_of(object, tag);
    if (item == nullptr) {
        return nullptr;
    }
    // The loader has added the base, unless the section is read-only.
    const auto address = item->d_un.d_ptr;
    return reinterpret_cast<const T*>(address < object->l_addr ? address + object->l_addr : address);
}

void* address_of(Object object, const Symbol& symbol)
{
    const auto address = object->l_addr + symbol.st_value;
    using Resolver = void*(unsigned long);
    return ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC
               ? reinterpret_cast<Resolver*>(address)(getauxval(AT_HWCAP))
               : reinterpret_cast<void*>(address);
}
// NOLINTEND(performance-no-int-to-ptr)

/// Those with the name's hash, or all of them if there is no GNU hash table.
std::span<const Symbol> candidates(Object object, std::string_view name)
{
    const auto* symbols = table_of<Symbol>(object, DT_SYMTAB);
    const auto* header = table_of<std::uint32_t>(object, DT_GNU_HASH);
    if (header == nullptr) {
        const auto* classic = table_of<std::uint32_t>(object, DT_HASH);
        return {symbols, classic != nullptr ? classic[1] : 0};
    }
    std::uint32_t hash = 5381;
    for (const unsigned char letter : name) {
        hash = hash * 33 + letter;
    }
    const std::uint32_t bucket_count = header[0];
    const std::uint32_t first_hashed = header[1];
    const std::uint32_t* buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    const std::uint32_t first = bucket_count > 0 ? buckets[hash % bucket_count] : 0;
    if (first == 0) {
        return {};
    }
    // An odd word ends the chain.
    const std::uint32_t* chain = buckets + bucket_count + (first - first_hashed);
    std::size_t count = 1;
    while (chain[count - 1] % 2 == 0) {
        ++count;
    }
    return {symbols + first, count};
}

void* definition(Object object, const char* name)
{
    const char* strings = table_of<char>(object, DT_STRTAB);
    for (const Symbol& symbol : candidates(object, name)) {
        if (symbol.st_shndx != SHN_UNDEF && std::strcmp(strings + symbol.st_name, name) == 0) {
            return address_of(object, symbol);
        }
    }
    return nullptr;
}

const char* text_of(Object object, const ElfW(Dyn) * item)
{
    return item != nullptr ? table_of<char>(object, DT_STRTAB) + item->d_un.d_val : "";
}

Object object_named(std::string_view name)
{
    const Object by_soname =
        first_object([name](Object object) { return name == text_of(object, item_of(object, DT_SONAME)); });
    return by_soname != nullptr ? by_soname : first_object([name](Object object) {
        return name == object->l_name || name == basename(object->l_name);
    });
}

/// Breadth first, as the loader goes.
void* search_from(Object start, const char* symbol)
{
    Object queue[512] = {start};
    Object* end = queue + 1;
    for (const Object* next = queue; next != end; ++next) {
        // An executable's own definition may be a wrapper, which leads back to the stubs.
        if (void* found = *next != _r_debug.r_map ? definition(*next, symbol) : nullptr) {
            return found;
        }
        for (const auto* item = item_of(*next, DT_NEEDED); item != nullptr && end != std::end(queue);
             item = item_of(*next, DT_NEEDED, item)) {
            const Object needed = object_named(text_of(*next, item));
            if (needed != nullptr && std::find(queue, end, needed) == end) {
                *end++ = needed;
            }
        }
    }
    return nullptr;
}

} // namespace

void* definition_beside(const char* mark, const char* symbol)
{
    void* found = nullptr;
    with_list_held([&](const dl_phdr_info& /*first*/) {
        const Object marked =
            first_object([mark](Object object) { return definition(object, mark) != nullptr; });
        found = marked != nullptr ? definition(marked, symbol) : nullptr;
    });
    return found;
}

void* linked_definition(const void* address, const char* symbol)
{
    void* found = nullptr;
    with_list_held([&](const dl_phdr_info& /*first*/) {
        int place = runtime::place_of(address);
        const Object start = first_object([&place](Object /*object*/) { return place-- == 0; });
        found = start != nullptr ? search_from(start, symbol) : nullptr;
    });
    return found;
}

unsigned long long unloadings()
{
    unsigned long long count = 0;
    with_list_held([&count](const dl_phdr_info& first) { count = first.dlpi_subs; });
    return count;
}

} // namespace morse::watch
