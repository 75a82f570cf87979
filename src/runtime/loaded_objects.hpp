// Finds symbols in the objects that the loader has mapped, which go by their place in load order.
// It reads their own tables: dlsym would wait for a constructor that is running on another thread, and that
// may be waiting for this one.
#pragma once

namespace morse::runtime {

inline constexpr int no_place = -1;

/// The place of the object that holds an address. The executable's is 0.
int place_of(const void* address);

/// The first object, from place `first` on, that defines the symbol.
int place_defining(const char* symbol, int first = 0);

/// The object's own definition, or null.
void* definition_at(int place, const char* symbol);

bool is_blas_at(int place);

/// The definition in the first object that defines `mark`, or null.
void* definition_beside(const char* mark, const char* symbol);

/// What `symbol` would mean to the code at `address` without any preload: the first definition in its
/// library or in those that it needs. Null if there is none, or if a library is loaded under another name.
void* linked_definition(const void* address, const char* symbol);

/// The same from the loader, which knows every name of a library, but may keep us waiting.
void* loaders_definition(const void* address, const char* symbol);

/// A number that grows whenever an object is unloaded.
unsigned long long unloadings();

} // namespace morse::runtime
