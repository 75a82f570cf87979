// Finds functions in the loaded objects' own tables. dlsym would wait for a constructor that is running on
// another thread, which may be waiting for this one.
#pragma once

namespace morse::watch {

/// The definition in the first object that defines `mark`, or null.
void* definition_beside(const char* mark, const char* symbol);

/// What `symbol` would mean to the code at `address` without any preload: the first definition in its
/// library or in those that it needs. Null if there is none, or if a library is loaded under another name.
void* linked_definition(const void* address, const char* symbol);

/// A number that grows whenever an object is unloaded.
unsigned long long unloadings();

} // namespace morse::watch
