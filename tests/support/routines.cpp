#include "support/routines.hpp"

#include "support/compact_solvers.hpp"
#include "support/residuals.hpp"

namespace morse::test {
namespace {

constexpr std::size_t enough_faults = 600;

std::uint64_t seed_of(const std::string& name, Shape shape, std::size_t index)
{
    std::uint64_t seed = index;
    for (const char letter : name + describe(shape.m) + "x" + describe(shape.n) + "x" + describe(shape.k)) {
        seed = Random(seed + static_cast<unsigned char>(letter)).bits();
    }
    return seed;
}

} // namespace

std::vector<Subject> subjects(Group group)
{
    constexpr std::array tables{level1_routines, level2_routines, level3_routines, lapack_routines,
                                extension_routines};
    std::vector<Subject> all;
    std::vector<Routine> routines = tables.at(static_cast<std::size_t>(group))();
    if (group == Group::Lapack) {
        for (const auto& more : {inverse_routines(), orthogonal_routines(), compact_solver_routines()}) {
            routines.insert(routines.end(), more.begin(), more.end());
        }
    }
    for (const Routine& routine : routines) {
        for (const char letter : routine.letters) {
            all.push_back({routine, {letter}});
        }
    }
    return all;
}

Outcome check(const Subject& subject, const std::vector<Shape>& shapes, const Conditions& conditions)
{
    Outcome outcome;
    Conditions possible = conditions;
    possible.fortran_only = conditions.fortran_only || !subject.routine.has_c_form;
    int variant =
        shapes.empty() ? 0 : Random(seed_of(subject.name(), shapes[0], 0)).between(0, variant_count - 1);
    for (std::size_t i = 0; i < shapes.size() && outcome.faults.size() < enough_faults; ++i) {
        Trial trial(subject.precision, variant++, seed_of(subject.name(), shapes[i], i), possible);
        subject.routine.check(trial, subject.routine.pattern, shapes[i]);
        if (conditions.data == Data::Integers || conditions.data == Data::Fractions) {
            trial.require_no_flags();
        }
        outcome.faults += trial.faults();
        outcome.digest = Random(outcome.digest).bits() ^ trial.digest();
    }
    return outcome;
}

Shape shape_of_order(Group group, int order)
{
    if (group == Group::Level1) {
        return {order * order, 0, 0};
    }
    return {order, order + 3, group == Group::Level3 ? order - 1 : order / 4 + 1};
}

std::string check_everything(int order, const Conditions& conditions, std::string_view letters)
{
    std::string faults;
    for (const Group group : {Group::Level1, Group::Level2, Group::Level3, Group::Lapack, Group::Extension}) {
        for (const Subject& subject : subjects(group)) {
            if (letters.find(subject.precision.letter) != std::string_view::npos) {
                faults += check(subject, {shape_of_order(group, order)}, conditions).faults;
            }
        }
    }
    return faults;
}

void wake_workers()
{
    constexpr int n = 1 << 21;
    constexpr int one = 1;
    static const GuardedPages zeros(n * sizeof(double));
    static void* const ddot = exported("ddot_");
    invoke<double>(ddot, &n, zeros.bytes().data(), &one, zeros.bytes().data(), &one);
}

Dense solvable_triangle(Trial& trial, int n, Band band)
{
    Dense T = trial.matrix(n, n, band, trial.data() == Data::WithInf ? Data::WithNaN : trial.data());
    if (trial.data() == Data::Fractions) {
        T = scaled(1.0 / (n + 1), T);
    }
    for (int i = 0; i < n; ++i) {
        const double size = trial.random().among({-4, -1, 1, 2});
        const Value power =
            trial.precision().is_complex() && trial.random().one_in(2) ? Value(0, size) : size;
        T(i, i) = trial.data() == Data::Fractions ? power + T(i, i) : power;
    }
    return T;
}

Dense right_hand_side(Trial& trial, const Dense& T, int columns)
{
    Dense X = trial.matrix(T.rows(), columns);
    if (trial.data() == Data::Fractions) {
        return X;
    }
    // A NaN or an infinity is to spread in the solve, so it enters B only where X has it.
    const auto finite_part = [](Dense A) {
        A.for_each([&](int i, int j) { A(i, j) = is_finite(A(i, j)) ? A(i, j) : 1; });
        return A;
    };
    Dense B = trial.data() == Data::Integers ? product(T, X) : product(finite_part(T), finite_part(X));
    B.for_each([&](int i, int j) { B(i, j) = is_finite(X(i, j)) ? B(i, j) : X(i, j); });
    return B;
}

} // namespace morse::test
