// The `morse` command.
#include <exception>
#include <iostream>
#include <new>
#include <string>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "morse.h"
#include "run.hpp"
#include "solve.hpp"

namespace {

using morse::cli::Options;

/// No size above this fits in memory, and sums of a few stay within an int.
constexpr int largest_size = 1 << 29;
/// A tile's elements are counted in an int.
constexpr int largest_tile = 46340;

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

CLI::Option* add_number(CLI::App& command, const char* name, int& value, int least, const char* help,
                        int most = largest_size)
{
    CLI::Option* option =
        command.add_option(name, value, help)->check(CLI::Range(least, most).description(""));
    return value > 0 ? option->capture_default_str() : option;
}

/// Adds --NAME and --noNAME. The last one given counts.
void add_switch(CLI::App& command, const std::string& name, bool& value, const std::string& help)
{
    command
        .add_flag_callback(
            "--" + name, [&value] { value = true; }, help + (value ? " (default)" : ""))
        ->trigger_on_parse();
    command
        .add_flag_callback(
            "--no" + name, [&value] { value = false; }, value ? "Do not" : "Do not (default)")
        ->trigger_on_parse();
}

CLI::App& add_tile_command(CLI::App& app, const char* name, const char* help, Options& options)
{
    CLI::App& command = *app.add_subcommand(name, help);
    command.set_help_flag("-h,--h,--help", "Print this help message and exit");
    command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    command.footer(
        "Algorithms: " + morse::cli::algorithm_names() +
        "\nA name may carry a precision and a level, as in dpotrf, dpotrf_tile and zgels_tile_async.");
    command.add_option("--precision", options.precisions, "Any of the letters s, d, c and z")
        ->capture_default_str();
    command.add_option("--level", options.levels, "The interfaces to call, with commas between")
        ->check(CLI::IsMember({"lapack", "tile", "async"}))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    add_number(command, "--threads", options.threads, 1, "CPU threads in each process (default: all)", 1024);
    add_number(command, "--gpus", options.gpus, 0, "GPUs in each process (default: 0)");
    add_switch(command, "cpu", options.cpu, "Let CPUs also run the kernels that GPUs have");
    add_number(command, "--p", options.grid_rows, 1,
               "Rows of the grid of MPI processes (default: the squarest grid)");
    command.add_flag("--ooc", options.out_of_core, "Keep the tiles out of core");
    add_number(command, "--m", options.m, 1, options.m > 0 ? "Rows" : "Rows (default: n)");
    add_number(command, "--n", options.n, 1, "Columns, and the order of a square matrix");
    add_number(command, "--k", options.k, 1, "The inner dimension of a product");
    add_number(command, "--nrhs", options.nrhs, 1, "Right-hand sides");
    add_number(command, "--lda", options.lda, 1, "The least leading dimension of arrays");
    add_number(command, "--nb", options.nb, 1, "The tile size", largest_tile);
    add_number(command, "--ib", options.ib, 1, "The inner block size; no more than nb is used");
    add_number(command, "--rhblk", options.rhblk, 0,
               "If above 0, QR and LQ use a tree, over groups of so many tiles");
    command.add_option("--threshold", options.threshold, "The largest scaled residual that passes")
        ->check(CLI::Range(0.0, 1e30).description(""))
        ->capture_default_str();
    add_switch(command, "inv", options.inverse, "Invert with Cholesky and square LU factors, and check that");
    add_switch(command, "profile", options.profile, "Print the time in each kernel");
    add_switch(command, "trace", options.trace,
               "Record all tasks for Perfetto, in $MORSE_TRACE or morse_trace.json");
    add_switch(command, "dag", options.dag, "Write the last call's tasks for Graphviz, in morse_dag.dot");
    return command;
}

const CLI::App& add_test_command(CLI::App& app, Options& options)
{
    options.precisions = "sdcz";
    options.m = 157;
    options.n = 107;
    options.k = 83;
    options.nrhs = 43;
    options.nb = 32;
    options.ib = 12;
    options.rhblk = 2;
    options.check = options.inverse = true;
    CLI::App& command =
        add_tile_command(app, "test", "Check the tile interface's routines, with all their flags", options);
    command.add_option("algorithms", options.words, "[THREADS GPUS] ALGORITHM... [M N [LDA]] (default: all)")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    return command;
}

const CLI::App& add_time_command(CLI::App& app, Options& options)
{
    CLI::App& command = add_tile_command(app, "time", "Time the tile interface's routines", options);
    command.add_option("algorithms", options.words, "What to time")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->required();
    command.add_option("--n_range", options.n_range, "The values of n, as START:STOP:STEP")
        ->capture_default_str()
        ->excludes("--n");
    add_number(command, "--niter", options.iterations, 1, "Timed runs at each size");
    add_switch(command, "warmup", options.warmup, "Run once more before timing");
    add_switch(command, "check", options.check, "Check the results");
    return command;
}

/// Only for the help text: parse_run reads the words, so that CLI11 never interprets the command's own.
void add_run_command(CLI::App& app)
{
    CLI::App& command = *app.add_subcommand("run", "Run a program on MORSE, in place of its BLAS and LAPACK");
    command.add_flag("--report")->description("End with a table of the routines called, on standard error");
    command.add_option("command", "The program and its arguments")->required();
    command.footer("With MORSE_VERBOSE=1, each call is logged.");
}

const CLI::App& add_solve_command(CLI::App& app, morse::cli::SolveRequest& request)
{
    CLI::App& command =
        *app.add_subcommand("solve", "Solve a sparse system or eigenproblem from Matrix Market files");
    command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    command.add_option("matrix", request.matrix, "A square matrix")
        ->required()
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
    command.add_option("--rhs", request.rhs, "Right-hand sides, one to a column (default: all ones)");
    command.add_option("--method", request.method, "One of: " + morse::cli::method_names());
    command.add_option("--precond", request.precond, "One of: " + morse::cli::precond_names());
    command
        .add_option("--tol", request.tolerance, "The largest true residual, relative to the right-hand side")
        ->capture_default_str();
    add_number(command, "--max-iterations", request.max_iterations, 1, "The limit for each right-hand side");
    add_number(command, "--restart", request.restart, 1, "The size of GMRES's basis");
    CLI::Option* eigs = add_number(command, "--eigs", request.eigenvalues, 1,
                                   "Find so many of the smallest eigenvalues instead")
                            ->excludes("--rhs");
    command.add_flag("--largest", request.largest, "Find the largest eigenvalues")->needs(eigs);
    command.add_option("--mass", request.mass, "The matrix B of A x = w B x")->needs(eigs);
    command.add_flag("--gpu", request.gpu, "Solve on the GPU");
    command.add_option("--out", request.out, "Write the solutions or the eigenvectors to this file");
    command.add_option("--plot", request.plot, "Draw the residuals in this SVG file");
    command.add_flag("--json", request.json, "Print the result as JSON");
    command.footer("The exit status is 0 if it converged, 1 if not, and 2 or more after any other fault.");
    return command;
}

int run(int argc, char** argv)
{
    if (const auto request = morse::cli::parse_run(argv)) {
        return morse::cli::run_command(*request);
    }
    CLI::App app("MORSE, a drop-in BLAS, CBLAS, LAPACK and LAPACKE", "morse");
    app.set_version_flag("--version", version());
    app.add_subcommand("info", "Print the version, instruction set, threads and settings")
        ->callback(print_info);
    add_run_command(app);
    Options testing;
    Options timing;
    const CLI::App& test = add_test_command(app, testing);
    const CLI::App& time = add_time_command(app, timing);
    morse::cli::SolveRequest solving;
    const CLI::App& solve = add_solve_command(app, solving);
    app.require_subcommand(0, 1);

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error);
    }
    if (app.get_subcommands().empty() || app.got_subcommand("run")) {
        std::cerr << app.help();
        return 1;
    }
    if (solve.parsed()) {
        return morse::cli::run_solve(solving);
    }
    if (test.parsed()) {
        return morse::cli::run_tests(testing);
    }
    if (time.parsed()) {
        return morse::cli::run_timings(timing);
    }
    return std::cout.flush() ? 0 : 1;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::bad_alloc&) {
        std::cerr << "morse: out of memory\n";
        return 1;
    } catch (const std::exception& error) {
        std::cerr << "morse: " << error.what() << '\n';
        return 1;
    }
}
