// Each argument that the reference checks, made illegal in turn.
#include <csetjmp>

#include "support/sweep.hpp"
#include "support/xerbla.hpp"

namespace morse::test {
namespace {

/// A letter for each argument: t transpose, u triangle, s side, d diagonal, n size, k bandwidth, l leading
/// dimension, b, g and f that of a symmetric, a general and a factored band, i increment, e info, and '.' for
/// data.
struct Signature {
    std::string pattern;
    std::string letters;
    std::string arguments;
};

std::vector<Signature> signatures()
{
    return {
        {"?gemv", "sdcz", "tnn..l.i..i"},   {"?gbmv", "sdcz", "tnnkk..g.i..i"},
        {"?symv", "sd", "un..l.i..i"},      {"?hemv", "cz", "un..l.i..i"},
        {"?sbmv", "sd", "unk..b.i..i"},     {"?hbmv", "cz", "unk..b.i..i"},
        {"?spmv", "sd", "un...i..i"},       {"?hpmv", "cz", "un...i..i"},
        {"?trmv", "sdcz", "utdn.l.i"},      {"?trsv", "sdcz", "utdn.l.i"},
        {"?tbmv", "sdcz", "utdnk.b.i"},     {"?tbsv", "sdcz", "utdnk.b.i"},
        {"?tpmv", "sdcz", "utdn..i"},       {"?tpsv", "sdcz", "utdn..i"},
        {"?ger", "sd", "nn..i.i.l"},        {"?geru", "cz", "nn..i.i.l"},
        {"?gerc", "cz", "nn..i.i.l"},       {"?syr", "sd", "un..i.l"},
        {"?her", "cz", "un..i.l"},          {"?spr", "sd", "un..i."},
        {"?hpr", "cz", "un..i."},           {"?syr2", "sd", "un..i.i.l"},
        {"?her2", "cz", "un..i.i.l"},       {"?spr2", "sd", "un..i.i."},
        {"?hpr2", "cz", "un..i.i."},        {"?gemm", "sdcz", "ttnnn..l.l..l"},
        {"?symm", "sdcz", "sunn..l.l..l"},  {"?hemm", "cz", "sunn..l.l..l"},
        {"?syrk", "sdcz", "utnn..l..l"},    {"?herk", "cz", "utnn..l..l"},
        {"?syr2k", "sdcz", "utnn..l.l..l"}, {"?her2k", "cz", "utnn..l.l..l"},
        {"?trmm", "sdcz", "sutdnn..l.l"},   {"?trsm", "sdcz", "sutdnn..l.l"},
        {"?potrf", "sdcz", "un.le"},        {"?potrs", "sdcz", "unn.l.le"},
        {"?posv", "sdcz", "unn.l.le"},      {"?getrf", "sdcz", "nn.l.e"},
        {"?getrs", "sdcz", "tnn.l..le"},    {"?gesv", "sdcz", "nn.l..le"},
        {"?trtri", "sdcz", "udn.le"},       {"?trtrs", "sdcz", "utdnn.l.le"},
        {"?potri", "sdcz", "un.le"},        {"?lauum", "sdcz", "un.le"},
        {"?getri", "sdcz", "n.l..le"},      {"?sytrf", "sdcz", "un.l..ie"},
        {"?hetrf", "cz", "un.l..ie"},       {"?sytrs", "sdcz", "unn.l..le"},
        {"?hetrs", "cz", "unn.l..le"},      {"?sysv", "sdcz", "unn.l..l.ie"},
        {"?hesv", "cz", "unn.l..l.ie"},     {"?gbtrf", "sdcz", "nnkk.f.e"},
        {"?gbtrs", "sdcz", "tnkkn.f..le"},  {"?pbtrf", "sdcz", "unk.be"},
        {"?pbtrs", "sdcz", "unkn.b.le"},    {"?gtsv", "sdcz", "nn....le"},
        {"?pttrf", "sdcz", "n..e"},         {"?pttrs", "sd", "nn...le"},
        {"?pttrs", "cz", "unn...le"},       {"?pptrf", "sdcz", "un.e"},
        {"?pptrs", "sdcz", "unn..le"},      {"?ppsv", "sdcz", "unn..le"},
        {"?gbsv", "sdcz", "nkkn.f..le"},    {"?pbsv", "sdcz", "unkn.b.le"},
        {"?ptsv", "sdcz", "nn...le"},
    };
}

const void* value_of(char kind, bool legal)
{
    static constexpr std::array numbers{-1, 0, 1, 2, 3, 4};
    const auto number = [&](int good, int bad) { return &numbers.at(1 + (legal ? good : bad)); };
    switch (kind) {
    case 'n':
        return number(2, -1);
    case 'k':
        return number(1, -1);
    case 'l':
    case 'b':
        return number(2, 1);
    case 'g':
        return number(3, 2);
    case 'f':
        return number(4, 3);
    case 'i':
        return number(1, 0);
    case 't':
    case 'd':
        return legal ? "N" : "/";
    default:
        return legal ? "L" : "/";
    }
}

/// Calls with the arguments from `first` to `last` illegal, and returns info. A write to data would fault.
int call_illegally(const std::string& name, const std::string& kinds, std::size_t first, std::size_t last)
{
    static const Operand data({'z'}, Dense(4, 4, {}, 1), Role::Input);
    int info = 0;
    std::array<const void*, 13> a{};
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        a.at(i) = kinds[i] == '.' ? data.data() : value_of(kinds[i], i < first || i > last);
        a.at(i) = kinds[i] == 'e' ? &info : a.at(i);
    }
    // What follows a routine's own arguments stands for junk in the hidden string lengths.
    invoke<void>(exported(name + "_"), a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                 a[11], a[12]);
    return info;
}

void check_position(const std::string& name, const std::string& kinds, std::size_t i)
{
    const int position = static_cast<int>(i) + 1;
    std::string report = name + " " + describe(position);
    std::transform(report.begin(), report.end(), report.begin(), toupper);
    for (const std::size_t last : {i, kinds.size()}) {
        EXPECT_EQ(call_illegally(name, kinds, i, last), kinds.ends_with('e') ? -position : 0) << report;
        EXPECT_EQ(take_error_reports(), std::vector{report});
    }
}

TEST(IllegalArguments, TheFirstIsReportedOnce)
{
    take_error_reports();
    for (const auto& [pattern, letters, kinds] : signatures()) {
        for (const char letter : letters) {
            for (std::size_t i = kinds.find_first_not_of(".e"); i != std::string::npos;
                 i = kinds.find_first_not_of(".e", i + 1)) {
                check_position(Precision{letter}.spell(pattern), kinds, i);
            }
        }
    }
}

TEST(IllegalArguments, LapackeCountsTheLayout)
{
    for_each_trial(2, [](Trial& trial) {
        const int shift = trial.interface() == Interface::Fortran ? 0 : 1;
        const Operand a = trial.place(Dense(2, 2, {}, 1), Role::Input);
        EXPECT_EQ(trial.call_lapack("?potrf", 'L', -1, a, a.stride()), -2 - shift);
        EXPECT_EQ(trial.call_lapack("?gesv", 2, -1, a, a.stride(), Pivots(2), a, a.stride()), -2 - shift);
        EXPECT_EQ(take_error_reports().size(), 2U);
    });
}

void expect_calls_still_work()
{
    after_error_report(nullptr);
    take_error_reports();
    EXPECT_EQ(check_everything(150, with_threads, "d"), "");
}

TEST(IllegalArguments, TheHandlerMayThrow)
{
    after_error_report([] { throw std::invalid_argument("from the handler"); });
    for (const Signature& routine : signatures()) {
        const std::string name = Precision{routine.letters.back()}.spell(routine.pattern);
        EXPECT_THROW(call_illegally(name, routine.arguments, 0, 0), std::invalid_argument) << name;
    }
    expect_calls_still_work();
}

std::jmp_buf before_the_call;

template <class... Arguments>
bool jumps_out_of(void* function, Arguments... arguments)
{
    if (setjmp(before_the_call) != 0) {
        return true;
    }
    invoke<void>(function, arguments...);
    return false;
}

TEST(IllegalArguments, TheHandlerMayJump)
{
    after_error_report([] { std::longjmp(before_the_call, 1); });
    const int n = -1;
    double x = 0;
    int info = 0;
    for (int repeat = 0; repeat < 20; ++repeat) {
        EXPECT_TRUE(jumps_out_of(exported("dgemm_"), "N", "N", &n, &n, &n, &x, &x, &n, &x, &n, &x, &x, &n));
        EXPECT_TRUE(jumps_out_of(exported("dpotrf_"), "L", &n, &x, &n, &info));
    }
    expect_calls_still_work();
}

} // namespace
} // namespace morse::test
