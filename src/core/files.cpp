#include "core/files.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace morse {
namespace {

/// The standard output or error, if it is this file, as when the path is /dev/stdout; otherwise -1.
int standard_stream(const struct stat& file)
{
    for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
        struct stat stream {};
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) {
            return descriptor;
        }
    }
    return -1;
}

} // namespace

void throw_system_error(const char* action)
{
    char reason[96];
    const char* text = strerror_r(errno, reason, sizeof reason);
    FileError error{};
    std::snprintf(error.cause, sizeof error.cause, "%s: %s", action, text);
    throw FileError(error);
}

OutputFile::OutputFile(const char* path)
{
    struct stat old {};
    int descriptor = -1;
    if (stat(path, &old) != 0) {
        if (errno == ENOENT && path[0] != '\0') {
            std::snprintf(target_, sizeof target_, "%s", path);
            descriptor = create_draft();
        }
    } else if (const int stream = standard_stream(old); stream >= 0) {
        descriptor = fcntl(stream, F_DUPFD_CLOEXEC, 0);
    } else if (!S_ISREG(old.st_mode)) {
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else if (access(path, W_OK) == 0 && realpath(path, target_) != nullptr) {
        descriptor = create_draft();
        if (descriptor >= 0) {
            fchmod(descriptor, old.st_mode & ACCESSPERMS);
        }
    }
    if (descriptor < 0) {
        throw_system_error("cannot write it");
    }
    file_ = fdopen(descriptor, "wb");
    if (file_ == nullptr) {
        close(descriptor);
        unlink(draft_);
        errno = ENOMEM;
        throw_system_error("cannot write it");
    }
}

OutputFile::~OutputFile()
{
    if (file_ != nullptr) {
        std::fclose(file_);
    }
    if (draft_[0] != '\0') {
        unlink(draft_);
    }
}

/// In the target's folder, since a file cannot be renamed onto another file system.
int OutputFile::create_draft()
{
    static std::atomic<unsigned> serial;
    const char* slash = std::strrchr(target_, '/');
    const int folder = slash != nullptr ? static_cast<int>(slash + 1 - target_) : 0;
    int descriptor = -1;
    do {
        std::snprintf(draft_, sizeof draft_, "%.*s.morse-%d-%u", folder, target_, getpid(), serial++);
        descriptor = open(draft_, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

void OutputFile::write(std::string_view text)
{
    if (std::fwrite(text.data(), 1, text.size(), file_) != text.size()) {
        throw_system_error("cannot write it");
    }
}

void OutputFile::commit()
{
    const bool is_draft = draft_[0] != '\0';
    // Some file systems report a full disk only at fsync.
    if (std::fflush(file_) != 0 || (is_draft && fsync(fileno(file_)) != 0 && errno != EINVAL) ||
        (is_draft && std::rename(draft_, target_) != 0)) {
        throw_system_error("cannot write it");
    }
    draft_[0] = '\0';
}

} // namespace morse
