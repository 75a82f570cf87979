// The library under test, opened at run time.
#pragma once

#include <string>

namespace bench {

class Library {
public:
    /// Throws if it cannot be loaded. It stays loaded until the process ends.
    explicit Library(const std::string& path);

    /// The address of a symbol, or null.
    void* find(const std::string& symbol) const;
    /// Version, kernels and threads, as far as the library tells them.
    std::string describe() const;

private:
    void* handle;
};

} // namespace bench
