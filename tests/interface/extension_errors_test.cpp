// Illegal arguments of CBLAS, the extensions and the auxiliaries, in a program that has only xerbla_.
// Every array is null, so a routine that went on to touch one would fault.
#include <gtest/gtest.h>

#include <array>
#include <cblas.h>

#include "support/arguments.hpp"
#include "support/xerbla.hpp"

namespace morse::test {
namespace {

using Reports = std::vector<std::string>;

constexpr const double* no_array = nullptr;

template <class... Arguments>
Reports reports_of(const std::string& name, const Arguments&... arguments)
{
    invoke<void>(exported(name), by_reference({'d'}, arguments)...);
    return take_error_reports();
}

TEST(CblasErrors, ReachXerblaAsTheColumnMajorCall)
{
    const auto gemm = [](CBLAS_LAYOUT layout, int m, int n, int lda, int ldb) {
        cblas_dgemm(layout, CblasNoTrans, CblasNoTrans, m, n, 2, 1, nullptr, lda, nullptr, ldb, 0, nullptr,
                    2);
        return take_error_reports();
    };
    EXPECT_EQ(gemm(CblasColMajor, -1, 2, 2, 2), Reports{"DGEMM 3"});
    EXPECT_EQ(gemm(CblasRowMajor, -1, 2, 2, 2), Reports{"DGEMM 4"});
    EXPECT_EQ(gemm(CblasRowMajor, -1, -1, 2, 2), Reports{"DGEMM 3"});
    EXPECT_EQ(gemm(CblasColMajor, 2, 2, 1, 2), Reports{"DGEMM 8"});
    EXPECT_EQ(gemm(CblasRowMajor, 2, 2, 1, 2), Reports{"DGEMM 10"});
    EXPECT_EQ(gemm(CBLAS_LAYOUT{}, 2, 2, 2, 2), Reports{"DGEMM 0"});
}

TEST(ExtensionErrors, Gemmt)
{
    const auto gemmt = [](char uplo, char transb, int n, int k, int lda, int ldb, int ldc) {
        return reports_of("dgemmtr_", uplo, 'N', transb, n, k, 1.0, no_array, lda, no_array, ldb, 0.0,
                          no_array, ldc);
    };
    EXPECT_EQ(gemmt('?', 'N', 3, 2, 3, 2, 3), Reports{"DGEMMTR 1"});
    EXPECT_EQ(gemmt('L', '?', 3, 2, 3, 2, 3), Reports{"DGEMMTR 3"});
    EXPECT_EQ(gemmt('L', 'N', -1, 2, 3, 2, 3), Reports{"DGEMMTR 4"});
    EXPECT_EQ(gemmt('L', 'N', 3, -1, 3, 2, 3), Reports{"DGEMMTR 5"});
    EXPECT_EQ(gemmt('L', 'N', 3, 2, 2, 2, 3), Reports{"DGEMMTR 8"});
    EXPECT_EQ(gemmt('L', 'T', 3, 2, 3, 2, 3), Reports{"DGEMMTR 10"});
    EXPECT_EQ(gemmt('L', 'N', 3, 2, 3, 2, 2), Reports{"DGEMMTR 13"});
}

TEST(ExtensionErrors, Copies)
{
    const auto omatcopy = [](char order, char trans, int rows, int columns, int lda, int ldb) {
        return reports_of("domatcopy_", order, trans, rows, columns, 1.0, no_array, lda, no_array, ldb);
    };
    EXPECT_EQ(omatcopy('?', 'N', 2, 3, 3, 3), Reports{"DOMATCOPY 1"});
    EXPECT_EQ(omatcopy('C', '?', 2, 3, 3, 3), Reports{"DOMATCOPY 2"});
    EXPECT_EQ(omatcopy('C', 'N', -1, 3, 3, 3), Reports{"DOMATCOPY 3"});
    EXPECT_EQ(omatcopy('C', 'N', 2, -1, 3, 3), Reports{"DOMATCOPY 4"});
    EXPECT_EQ(omatcopy('R', 'N', 2, 3, 2, 3), Reports{"DOMATCOPY 7"});
    EXPECT_EQ(omatcopy('C', 'T', 2, 3, 2, 2), Reports{"DOMATCOPY 9"});
    EXPECT_EQ(reports_of("dimatcopy_", 'C', 'T', 2, 3, 1.0, no_array, 2, 2), Reports{"DIMATCOPY 8"});
}

TEST(ExtensionErrors, ABatchChecksEveryGroupBeforeItStarts)
{
    const auto batch = [](int second_m, int groups, int second_size) {
        const std::array m{2, second_m};
        const std::array twos{2, 2};
        const std::array ones{1.0, 1.0};
        const std::array sizes{1, second_size};
        const char* plain = "NN";
        return reports_of("dgemm_batch_", plain, plain, m, twos, twos, ones, no_array, twos, no_array, twos,
                          ones, no_array, twos, groups, sizes);
    };
    EXPECT_EQ(batch(-1, 2, 1), Reports{"DGEMM_BATCH 3"});
    EXPECT_EQ(batch(3, 2, 1), Reports{"DGEMM_BATCH 8"});
    EXPECT_EQ(batch(2, -1, 1), Reports{"DGEMM_BATCH 14"});
    EXPECT_EQ(batch(2, 2, -1), Reports{"DGEMM_BATCH 15"});
}

TEST(ExtensionErrors, StridedBatch)
{
    const auto batch = [](int stride_a, int ldb, int ldc, int stride_c, int size) {
        return reports_of("dgemm_batch_strided_", 'N', 'N', 2, 2, 2, 1.0, no_array, 2, stride_a, no_array,
                          ldb, 4, 0.0, no_array, ldc, stride_c, size);
    };
    EXPECT_EQ(batch(-1, 2, 2, 4, 2), Reports{"DGEMM_BATCH_STRIDED 9"});
    EXPECT_EQ(batch(4, 1, 2, 4, 2), Reports{"DGEMM_BATCH_STRIDED 11"});
    EXPECT_EQ(batch(4, 2, 1, 4, 2), Reports{"DGEMM_BATCH_STRIDED 15"});
    EXPECT_EQ(batch(4, 2, 2, 0, 2), Reports{"DGEMM_BATCH_STRIDED 16"});
    EXPECT_EQ(batch(4, 2, 2, 4, -1), Reports{"DGEMM_BATCH_STRIDED 17"});
}

TEST(AuxiliaryErrors, Lascl)
{
    const auto expect_illegal = [](int position, char type, int kl, int ku, double from, double to, int m,
                                   int n, int lda) {
        int info = 0;
        EXPECT_EQ(reports_of("dlascl_", type, kl, ku, from, to, m, n, no_array, lda, &info),
                  Reports{"DLASCL " + std::to_string(position)});
        EXPECT_EQ(info, -position);
    };
    expect_illegal(1, '?', 0, 0, 1, 2, 3, 3, 3);
    expect_illegal(2, 'Z', 3, 0, 1, 2, 3, 3, 9);
    expect_illegal(3, 'B', 1, 2, 1, 2, 3, 3, 9);
    expect_illegal(4, 'G', 0, 0, 0, 2, 3, 3, 3);
    expect_illegal(4, 'G', 0, 0, not_a_number, 2, 3, 3, 3);
    expect_illegal(5, 'G', 0, 0, 1, not_a_number, 3, 3, 3);
    expect_illegal(6, 'G', 0, 0, 1, 2, -1, 3, 3);
    expect_illegal(7, 'Q', 1, 1, 1, 2, 3, 4, 3);
    expect_illegal(9, 'H', 0, 0, 1, 2, 3, 3, 2);
    expect_illegal(9, 'Z', 1, 1, 1, 2, 3, 3, 3);
}

TEST(AuxiliaryErrors, Lasr)
{
    const auto lasr = [](char side, char pivot, char direct, int m, int n, int lda) {
        return reports_of("dlasr_", side, pivot, direct, m, n, no_array, no_array, no_array, lda);
    };
    EXPECT_EQ(lasr('?', 'V', 'F', 2, 2, 2), Reports{"DLASR 1"});
    EXPECT_EQ(lasr('L', '?', 'F', 2, 2, 2), Reports{"DLASR 2"});
    EXPECT_EQ(lasr('L', 'V', '?', 2, 2, 2), Reports{"DLASR 3"});
    EXPECT_EQ(lasr('L', 'V', 'F', -1, 2, 2), Reports{"DLASR 4"});
    EXPECT_EQ(lasr('L', 'V', 'F', 2, -1, 2), Reports{"DLASR 5"});
    EXPECT_EQ(lasr('L', 'V', 'F', 2, 2, 1), Reports{"DLASR 9"});
}

} // namespace
} // namespace morse::test
