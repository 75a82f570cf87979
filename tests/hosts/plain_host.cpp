// A program that is linked to no BLAS and no OpenMP. It gets the library by a preload or by dlopen.
#include <fstream>
#include <thread>

#include "hosts/common.hpp"

namespace morse::test {
namespace {

void describe_process(void* library)
{
    require(dlsym(library, "MORSE_Version") != nullptr, "the library is loaded");
    require(dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD) == nullptr, "libgomp is not loaded");
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        require(line.find("cuda.so") == std::string::npos, "nothing of the GPU's is loaded");
    }
    std::printf("threads=%d processors=%d\n", thread_count(), allowed_processors());
}

void count_threads()
{
    require(computes_correctly(20) && computes_correctly(), "the results are right");
    std::printf("%d\n", thread_count());
}

void pin_to_one_processor()
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(sched_getcpu(), &set);
    sched_setaffinity(0, sizeof set, &set);
}

void load_and_unload(const char* path)
{
    const auto use = [path] {
        void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        require(library != nullptr && computes_correctly(700, library), "the results are right");
        require(dlclose(library) == 0, "dlclose succeeds");
    };
    // A thread's exit and a fork both run handlers that the library registered.
    std::thread(use).join();
    use();
    require(holds_in_child([] { return true; }), "fork works after dlclose");
    use();
}

void call_illegally()
{
    using Potrf = void(const char*, const int*, double*, const int*, int*);
    const int n = -1;
    int info = 0;
    reinterpret_cast<Potrf*>(dlsym(RTLD_DEFAULT, "dpotrf_"))("L", &n, nullptr, &n, &info);
    std::printf("returned %d\n", info);
}

void run(const std::string& command, const char* path)
{
    if (command == "describe") {
        describe_process(path == nullptr ? RTLD_DEFAULT : dlopen(path, RTLD_NOW));
    } else if (command == "count") {
        count_threads();
    } else if (command == "count-pinned") {
        pin_to_one_processor();
        count_threads();
    } else if (command == "keep-affinity") {
        const int before = allowed_processors();
        require(computes_correctly() && allowed_processors() == before, "the caller keeps its affinity");
    } else if (command == "unload") {
        load_and_unload(path);
    } else if (command == "plug-in") {
        reinterpret_cast<void (*)()>(dlsym(dlopen(path, RTLD_NOW | RTLD_LOCAL), "print_dots"))();
    } else if (command == "open-and-count") {
        require(dlopen(path, RTLD_NOW | RTLD_LOCAL) != nullptr, "the plug-in opens");
        while (!computes_on_threads()) {
        }
        count_threads();
    } else if (command == "illegal") {
        call_illegally();
    } else {
        require(command == "nothing", "the command is known");
    }
}

} // namespace
} // namespace morse::test

int main(int /*argc*/, char** argv)
{
    alarm(morse::test::patience);
    morse::test::run(argv[1], argv[2]);
}
