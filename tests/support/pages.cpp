#include "support/pages.hpp"

#include <cerrno>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace morse::test {
namespace {

std::size_t page_size()
{
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

} // namespace

GuardedPages::GuardedPages(std::size_t bytes)
{
    const std::size_t page = page_size();
    const std::size_t size = (bytes + page - 1) / page * page;
    void* start =
        mmap(nullptr, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        throw std::system_error(errno, std::generic_category(), "mmap");
    }
    bytes_ = {static_cast<std::byte*>(start) + page, size};
    if (size >= std::size_t{1} << 30U) {
        // So large a mapping is touched sparsely, and huge pages would make it real.
        madvise(bytes_.data(), size, MADV_NOHUGEPAGE);
    }
    allow(Access::Write);
}

GuardedPages::~GuardedPages()
{
    munmap(bytes_.data() - page_size(), bytes_.size() + 2 * page_size());
}

void GuardedPages::allow(Access access) const
{
    const int readable = access == Access::None ? PROT_NONE : PROT_READ;
    if (mprotect(bytes_.data(), bytes_.size(), access == Access::Write ? readable | PROT_WRITE : readable) !=
        0) {
        throw std::system_error(errno, std::generic_category(), "mprotect");
    }
}

} // namespace morse::test
