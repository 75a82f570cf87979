#include "library.hpp"

#include <array>
#include <dlfcn.h>
#include <stdexcept>

namespace bench {
namespace {

template <typename Returned, typename... Arguments>
Returned ask(const Library& library, const std::string& symbol, Arguments... arguments)
{
    void* function = library.find(symbol);
    if (function == nullptr) {
        throw std::runtime_error("the library lacks " + symbol);
    }
    return reinterpret_cast<Returned (*)(Arguments...)>(function)(arguments...);
}

std::string threads(const Library& library, const std::string& symbol)
{
    return ", threads: " + std::to_string(ask<int>(library, symbol));
}

} // namespace

Library::Library(const std::string& path) : handle(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL))
{
    if (handle == nullptr) {
        throw std::runtime_error(dlerror()); // NOLINT(concurrency-mt-unsafe): there is one thread so far.
    }
}

void* Library::find(const std::string& symbol) const
{
    return dlsym(handle, symbol.c_str());
}

std::string Library::describe() const
{
    if (find("MORSE_Version") != nullptr) {
        int major = 0;
        int minor = 0;
        int patch = 0;
        ask<int>(*this, "MORSE_Version", &major, &minor, &patch);
        return "MORSE " + std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
    }
    if (find("openblas_get_config") != nullptr) {
        return ask<const char*>(*this, "openblas_get_config") + threads(*this, "openblas_get_num_threads");
    }
    if (find("MKL_Get_Version_String") != nullptr) {
        std::array<char, 256> text{};
        ask<void>(*this, "MKL_Get_Version_String", text.data(), static_cast<int>(text.size()) - 1);
        const std::string version = text.data();
        return version.substr(0, version.find("-Product")) + threads(*this, "MKL_Get_Max_Threads");
    }
    if (find("bli_info_get_version_str") != nullptr) {
        ask<void>(*this, "bli_init");
        return std::string("BLIS ") + ask<const char*>(*this, "bli_info_get_version_str") + " " +
               ask<const char*>(*this, "bli_arch_string", ask<int>(*this, "bli_arch_query_id")) +
               threads(*this, "bli_thread_get_num_threads");
    }
    return "version unknown";
}

} // namespace bench
