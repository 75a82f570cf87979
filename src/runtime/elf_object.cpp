#include "runtime/elf_object.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <cstring>

namespace morse::runtime {

const ElfObject::Item* ElfObject::item_of(ElfW(Sxword) tag, const Item* previous) const
{
    const auto* item = previous != nullptr ? previous + 1 : items_;
    while (item != nullptr && item->d_tag != tag) {
        item = item->d_tag != DT_NULL ? item + 1 : nullptr;
    }
    return item;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF holds addresses as integers.
ElfObject::ElfObject(const dl_phdr_info& info)
    : base_(info.dlpi_addr), path_(info.dlpi_name), segments_(info.dlpi_phdr, info.dlpi_phnum)
{
    for (const auto& segment : segments_) {
        if (segment.p_type == PT_DYNAMIC) {
            items_ = reinterpret_cast<const Item*>(base_ + segment.p_vaddr);
        }
    }
}

template <class T>
const T* ElfObject::table_of(ElfW(Sxword) tag) const
{
    const auto* item = item_of(tag);
    if (item == nullptr) {
        return nullptr;
    }
    // The loader has added the base, unless the section is read-only.
    const auto address = item->d_un.d_ptr;
    return reinterpret_cast<const T*>(address < base_ ? address + base_ : address);
}

void* ElfObject::address_of(const Symbol& symbol) const
{
    const auto address = base_ + symbol.st_value;
    using Resolver = void*(unsigned long);
    return ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC
               ? reinterpret_cast<Resolver*>(address)(getauxval(AT_HWCAP))
               : reinterpret_cast<void*>(address);
}
// NOLINTEND(performance-no-int-to-ptr)

/// Those with the name's hash, or all of them if there is no GNU hash table.
std::span<const ElfObject::Symbol> ElfObject::candidates(std::string_view name) const
{
    const auto* symbols = table_of<Symbol>(DT_SYMTAB);
    const auto* header = table_of<std::uint32_t>(DT_GNU_HASH);
    if (header == nullptr) {
        const auto* classic = table_of<std::uint32_t>(DT_HASH);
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

void* ElfObject::definition(const char* name) const
{
    const char* strings = table_of<char>(DT_STRTAB);
    for (const Symbol& symbol : candidates(name)) {
        if (symbol.st_shndx != SHN_UNDEF && std::strcmp(strings + symbol.st_name, name) == 0) {
            return address_of(symbol);
        }
    }
    return nullptr;
}

std::string_view ElfObject::text_of(const Item* item) const
{
    return item != nullptr ? table_of<char>(DT_STRTAB) + item->d_un.d_val : "";
}

bool ElfObject::holds(const void* address) const
{
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - base_;
    return std::ranges::any_of(segments_, [offset](const auto& segment) {
        return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
    });
}

} // namespace morse::runtime
