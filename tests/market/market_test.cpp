// The Matrix Market reader and writer.
#include <algorithm>
#include <clocale>
#include <cmath>
#include <csignal>
#include <cstring>
#include <glob.h>
#include <string>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

#include <gtest/gtest.h>

#include "morse_market.h"
#include "support/random.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* text, size_t size);

namespace morse::test {
namespace {

using namespace std::string_literals;
using Values = std::vector<double>;

struct Matrix : morse_market_matrix {
    Matrix() : morse_market_matrix{} {}
    ~Matrix() { morse_market_free(this); }
    Matrix(const Matrix&) = delete;
    Matrix& operator=(const Matrix&) = delete;

    int parse(const std::string& text, int wanted)
    {
        return morse_market_parse(text.data(), std::ssize(text), wanted, this);
    }
    Values numbers() const { return {values, values + entries * (field == MORSE_MARKET_COMPLEX ? 2 : 1)}; }
};

std::string file(const std::string& rest)
{
    return "%%MatrixMarket matrix " + rest;
}

Values dense(const std::string& text)
{
    Matrix A;
    EXPECT_EQ(A.parse(text, MORSE_MARKET_ARRAY), MORSE_SUCCESS) << text << A.message;
    return A.numbers();
}

Values dense_from(const std::string& path)
{
    Matrix A;
    EXPECT_EQ(morse_market_read(path.c_str(), MORSE_MARKET_ARRAY, &A), MORSE_SUCCESS) << A.message;
    return A.numbers();
}

std::vector<std::string> paths(const std::string& pattern)
{
    glob_t found{};
    glob(pattern.c_str(), 0, nullptr, &found);
    std::vector<std::string> all(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return all;
}

struct Form {
    const char* text;
    Values elements;
};

const Form forms[] = {
    {"coordinate real general\n2 3 4\n2 3 1.5\n1 1 -2\n2 3 .25\n1 2 0\n", {-2, 0, 0, 0, 0, 1.75}},
    {"coordinate real symmetric\n2 2 2\n2 1 3\n2 2 4\n", {0, 3, 3, 4}},
    {"coordinate real symmetric\n2 2 2\n1 2 3\n2 2 4\n", {0, 3, 3, 4}},
    {"coordinate integer skew-symmetric\n2 2 2\n2 1 30000000000\n1 1 0\n", {0, 3e10, -3e10, 0}},
    {"coordinate pattern symmetric\n2 2 1\n2 1\n", {0, 1, 1, 0}},
    {"coordinate complex hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n", {5, 0, 1, 2, 1, -2, 0, 0}},
    {"coordinate complex symmetric\n2 2 1\n2 1 1 2\n", {0, 0, 1, 2, 1, 2, 0, 0}},
    {"coordinate complex skew-symmetric\n2 2 1\n2 1 1 2\n", {0, 0, 1, 2, -1, -2, 0, 0}},
    {"coordinate real general\n0 0 0\n", {}},
    {"array real general\n3 1\n0.1\n0\n1e-310\n", {0.1, 0, 1e-310}},
    {"array real general\n0 2000000000\n", {}},
    {"array real symmetric\n2 2\n1\n2\n3\n", {1, 2, 2, 3}},
    {"array integer skew-symmetric\n3 3\n1\n2\n3\n", {0, 1, 2, -1, 0, 3, -2, -3, 0}},
    {"array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", {1, 0, 2, 3, 2, -3, 4, 0}},
};

/// An empty folder for the length of a test.
class MarketFiles : public testing::Test {
protected:
    void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
    void TearDown() override
    {
        for (const std::string& path : paths(folder + "/*")) {
            unlink(path.c_str());
        }
        EXPECT_EQ(rmdir(folder.c_str()), 0) << "a draft was left behind";
    }

    std::string folder = testing::TempDir() + "morse-market-XXXXXX";
};

TEST_F(MarketFiles, EveryFormIsReadAndWrittenInEveryFormat)
{
    const std::string path = folder + "/A.mtx";
    for (const Form& form : forms) {
        EXPECT_EQ(dense(file(form.text)), form.elements) << form.text;
        for (const int format : {MORSE_MARKET_AS_STORED, MORSE_MARKET_COORDINATE}) {
            Matrix A;
            ASSERT_EQ(A.parse(file(form.text), format), MORSE_SUCCESS);
            ASSERT_EQ(morse_market_write(path.c_str(), &A), MORSE_SUCCESS) << A.message;
            EXPECT_EQ(dense_from(path), form.elements) << form.text;
        }
    }
}

TEST(Market, NumbersAsOtherProgramsSpellThem)
{
    EXPECT_EQ(
        dense(file(
            "array double general\n9 1\n1.5D+01\n-2.d-1\n+3\n.5E1\n0.25-102\n1.0+100\n1Q0\n1e-400\n-Inf")),
        (Values{15, -0.2, 3, 5, 0.25e-102, 1e100, 1, 0, -HUGE_VAL}));
    EXPECT_EQ(dense(file("coordinate real general\n2 1 1\n2.000e+00 +1 7\n")), (Values{0, 7}));
}

TEST(Market, FilesAsPeopleSaveThem)
{
    for (const std::string& text :
         {file("coordinate real general\r\n% caf\xe9\r\n\r\n2 1 1\r\n2 1 7\r\n\r\n"),
          file("coordinate real general\r2 1 1\r2 1 7\r"),
          file("coordinate real general\n2 1 1\n% a note\n\t2\t1\t7  % another\n%"),
          "\xef\xbb\xbf" + file("coordinate real general\n2 1 1\n2 1 7"),
          "\n %matrixmarket  MATRIX Coordinate REAL General \n2 1 1\n2 1 7\n"s}) {
        EXPECT_EQ(dense(text), (Values{0, 7}));
    }
}

TEST(Market, FaultsGiveTheirLineAndCause)
{
    const std::string general = file("coordinate real general\n% a comment\n");
    const struct {
        std::string text;
        int line;
        const char* cause;
        int status = MORSE_ERR_ILLEGAL_VALUE;
    } faults[] = {
        {"", 1, "empty"},
        {"2 2 1\n1 1 1\n", 1, "banner"},
        {file("coordinate real\n"), 1, "nothing where it should have general"},
        {file("array pattern general\n1 1\n1\n"), 1, "pattern"},
        {general, 2, "ends before"},
        {general + "2 2\n", 3, "entries is missing"},
        {general + "-2 2 0\n", 3, "negative"},
        {general + "3000000000 2 0\n", 3, "limit", MORSE_ERR_INTERNAL_LIMIT},
        {general + "2 2 99999999999999999999\n", 3, "too large"},
        {general + "2 2 9000000000000000000\n1 1 1\n", 3, "claims"},
        {file("array real general\n2000000000 2000000000\n1\n"), 2, "claims 4000000000000000000"},
        {general + "2 2 2\n1 1 1\n\n\n", 3, "ends at line 6 after 1"},
        {general + "2 2 1\n1 1 1\n2 2 1\n", 5, "goes on"},
        {general + "2 2 1\n0 1 1\n", 4, "between 1 and 2"},
        {general + "2 2 1\n1 3 1\n", 4, "column index, 3"},
        {general + "2 2 1\n1.5 1 1\n", 4, "whole"},
        {general + "2 2 1\n1 1\n", 4, "value is missing"},
        {general + "2 2 1\n1 1 1 2\n", 4, "too many"},
        {general + "2 2 1\n1 1 1,5\n", 4, "decimal point"},
        {general + "2 2 1\n1 1 1e999\n", 4, "range"},
        {general + "2 2 1\n1 1 1.5-2\n", 4, "not a number"},
        {general + "2 2 1\n1 1 \xe2\x88\x92\x1b\n", 4,
         R"("\xe2\x88\x92\x1b", is not a number: it has a character)"},
        {file("array integer general\n1 1\n1.5\n"), 3, "whole"},
        {file("array real symmetric\n2 3\n"), 2, "square"},
        {file("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), 4, "opposite sides"},
        {file("coordinate real skew-symmetric\n2 2 1\n1 1 1\n"), 3, "zero"},
        {file("coordinate complex hermitian\n2 2 1\n1 1 1 1\n"), 3, "real"},
        {"\x1f\x8b\x08", 0, "gzip", MORSE_ERR_NOT_SUPPORTED},
        {"\xff\xfe%\0%\0"s, 0, "UTF-16", MORSE_ERR_NOT_SUPPORTED},
    };
    for (const auto& fault : faults) {
        Matrix A;
        EXPECT_EQ(A.parse(fault.text, MORSE_MARKET_AS_STORED), fault.status) << fault.text;
        EXPECT_EQ(A.line, fault.line) << A.message;
        EXPECT_NE(std::strstr(A.message, fault.cause), nullptr) << A.message;
    }
}

TEST_F(MarketFiles, RefusalsOfTheSystem)
{
    Matrix A;
    EXPECT_EQ(morse_market_read((folder + "/absent").c_str(), 0, &A), MORSE_ERR_FILESYSTEM);
    EXPECT_NE(std::strstr(A.message, "absent: cannot open"), nullptr) << A.message;
    EXPECT_EQ(morse_market_read(folder.c_str(), 0, &A), MORSE_ERR_FILESYSTEM);
    EXPECT_EQ(morse_market_read("/dev/zero", 0, &A), MORSE_ERR_NOT_SUPPORTED);
    EXPECT_EQ(morse_market_read(nullptr, 0, &A), MORSE_ERR_ILLEGAL_VALUE);
    EXPECT_EQ(A.parse(file("coordinate real general\n2000000000 2000000000 0\n"), MORSE_MARKET_ARRAY),
              MORSE_ERR_OUT_OF_RESOURCES);
}

TEST_F(MarketFiles, AFailedWriteKeepsTheOldFile)
{
    const std::string path = folder + "/x.mtx";
    const std::string link = folder + "/link.mtx";
    Random random(1);
    Values x(2000);
    std::generate(x.begin(), x.end(),
                  [&] { return std::ldexp(random.fraction(53), random.between(-900, 900)); });
    morse_market_matrix X{};
    X.rows = X.entries = std::ssize(x);
    X.columns = 1;
    X.values = x.data();
    X.format = MORSE_MARKET_ARRAY;
    ASSERT_EQ(morse_market_write(path.c_str(), &X), MORSE_SUCCESS);
    ASSERT_EQ(chmod(path.c_str(), 0640), 0);
    ASSERT_EQ(symlink("x.mtx", link.c_str()), 0);
    x[0] = 1;
    ASSERT_EQ(morse_market_write(link.c_str(), &X), MORSE_SUCCESS);
    struct stat status {};
    stat(path.c_str(), &status);
    EXPECT_EQ(status.st_mode & ACCESSPERMS, 0640U);

    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{1000, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const int outcome = morse_market_write(path.c_str(), &X);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(outcome, MORSE_ERR_FILESYSTEM);
    X.field = MORSE_MARKET_INTEGER;
    EXPECT_EQ(morse_market_write(path.c_str(), &X), MORSE_ERR_ILLEGAL_VALUE);
    EXPECT_EQ(dense_from(path), x);
}

TEST_F(MarketFiles, ALocaleWithADecimalComma)
{
    if (std::setlocale(LC_NUMERIC, "comma") == nullptr) {
        GTEST_SKIP() << "CTest names the locale in LOCPATH";
    }
    Matrix A;
    A.parse(file("array real general\n3 1\n1.5\n2.5D0\n1.5e-400\n"), MORSE_MARKET_ARRAY);
    morse_market_write((folder + "/A.mtx").c_str(), &A);
    std::setlocale(LC_NUMERIC, "C");
    EXPECT_EQ(dense_from(folder + "/A.mtx"), (Values{1.5, 2.5, 0}));
}

TEST(Market, SeededMutations)
{
    const std::string pieces[] = {"\n", "\r", " ", "%",   "-",    "+",   ".",          "0",          "1",
                                  "2",  "D",  "e", "\0"s, "\xff", "nan", "2147483647", "99999999999"};
    Random random(9);
    for (int round = 0; round < 20000; ++round) {
        std::string text = file(forms[round % std::size(forms)].text);
        const int first = random.one_in(8) ? 0 : static_cast<int>(text.find('\n'));
        for (int edits = random.between(1, 3); edits > 0; --edits) {
            text.replace(random.between(first, static_cast<int>(text.size())),
                         random.among({0, 0, 1, 1, 2, 9}),
                         random.one_in(4) ? "" : pieces[random.between(0, std::size(pieces) - 1)]);
        }
        // With no null after it, so that the sanitizer sees a read past the end.
        const std::vector<char> exact(text.begin(), text.end());
        ASSERT_EQ(LLVMFuzzerTestOneInput(exact.data(), exact.size()), 0);
    }
}

TEST(Market, OtherProgramsFiles)
{
    const auto samples = paths(MORSE_SHARED_DIR "/data/m*/*.mtx");
    if (samples.empty()) {
        GTEST_SKIP() << "there is no " MORSE_SHARED_DIR;
    }
    for (const std::string& path : samples) {
        Matrix A;
        EXPECT_EQ(morse_market_read(path.c_str(), MORSE_MARKET_COORDINATE, &A), MORSE_SUCCESS) << A.message;
        EXPECT_GT(A.entries, 0) << path;
    }
}

} // namespace
} // namespace morse::test
