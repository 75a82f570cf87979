// The objects that the dynamic loader has mapped, by their place in load order. Callers hold a LoaderUse.
#pragma once

namespace morse::runtime {

inline constexpr int no_place = -1;

/// The place of the object that holds an address. The executable's is 0.
int place_of(const void* address);

/// A loaded library, held open while its symbols are read.
class LoadedLibrary {
public:
    explicit LoadedLibrary(int place);
    ~LoadedLibrary();
    LoadedLibrary(const LoadedLibrary&) = delete;
    LoadedLibrary& operator=(const LoadedLibrary&) = delete;

    bool exists() const { return exists_; }

    /// The first definition in the library or in those that it depends on.
    void* look_up(const char* symbol) const;

    /// The library's own definition, not that of one that it depends on.
    void* definition(const char* symbol) const;

    bool is_blas() const;

private:
    int place_;
    bool exists_ = false;
    void* handle_ = nullptr;
};

} // namespace morse::runtime
