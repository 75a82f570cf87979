// Reads the tables of an executable or library that the loader has mapped.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace morse::runtime {

/// It is valid for as long as the object stays loaded.
class ElfObject {
public:
    explicit ElfObject(const dl_phdr_info& info);

    const char* path() const { return path_; }
    bool holds(const void* address) const;

    /// The object's own, or null.
    void* definition(const char* name) const;

    /// The name by which others ask for it; empty if it has none.
    std::string_view soname() const { return text_of(item_of(DT_SONAME)); }

    /// Calls visit(name) for each library that it needs.
    template <class Visit>
    void for_each_needed(const Visit& visit) const
    {
        for (const Item* item = item_of(DT_NEEDED); item != nullptr; item = item_of(DT_NEEDED, item)) {
            visit(text_of(item));
        }
    }

private:
    using Item = ElfW(Dyn);
    using Symbol = ElfW(Sym);

    const Item* item_of(ElfW(Sxword) tag, const Item* previous = nullptr) const;
    template <class T>
    const T* table_of(ElfW(Sxword) tag) const;
    std::string_view text_of(const Item* item) const;
    std::span<const Symbol> candidates(std::string_view name) const;
    void* address_of(const Symbol& symbol) const;

    std::uintptr_t base_;
    const char* path_;
    std::span<const ElfW(Phdr)> segments_;
    const Item* items_ = nullptr;
};

} // namespace morse::runtime
