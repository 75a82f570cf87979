// The `morse` command.
#include <exception>
#include <iostream>
#include <string>

#include <CLI/CLI.hpp>

#include "morse.h"

namespace {

std::string version()
{
    int major = 0;
    int minor = 0;
    int patch = 0;
    MORSE_Version(&major, &minor, &patch);
    return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch);
}

void print_info()
{
    std::string text(MORSE_Describe(nullptr, 0), '\0');
    MORSE_Describe(text.data(), text.size() + 1);
    std::cout << text;
}

int run(int argc, char** argv)
{
    CLI::App app("MORSE, a drop-in BLAS, CBLAS, LAPACK and LAPACKE", "morse");
    app.set_version_flag("--version", version());
    app.add_subcommand("info", "Print the version, instruction set, threads and settings")
        ->callback(print_info);

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error);
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return 1;
    }
    return std::cout.flush() ? 0 : 1;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "morse: " << error.what() << '\n';
        return 1;
    }
}
