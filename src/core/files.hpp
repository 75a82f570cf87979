// Errors of the file system, and output that never leaves half a file.
#pragma once

#include <climits>
#include <cstdio>
#include <string_view>

namespace morse {

struct FileError {
    char cause[160];
};

/// Throws a FileError with `action`, and what errno says.
[[noreturn]] void throw_system_error(const char* action);

/// A file that takes its name only when it is complete. Until then, and after a failure, one that had the
/// name is untouched. A pipe or a device is written directly. Every member but the destructor may throw
/// FileError.
class OutputFile {
public:
    explicit OutputFile(const char* path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view text);
    void commit();

private:
    int create_draft();

    std::FILE* file_ = nullptr;
    char target_[PATH_MAX] = "";
    char draft_[PATH_MAX + 64] = "";
};

} // namespace morse
