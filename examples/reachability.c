/* Which vertices of a graph can reach which. Each entry (i, j) of a Matrix Market file is an edge from i to
 * j, whatever its value; an array's zeros are not entries.
 *
 * Usage: reachability GRAPH.mtx [VERTEX]...
 * It counts the pairs that a path joins, and lists what each VERTEX, from 1, can reach.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <morse_bits.h>
#include <morse_market.h>

static int has_path(const uint64_t* A, int64_t lda, int64_t from, int64_t to)
{
    return (int)(A[from * lda + to / 64] >> to % 64 & 1);
}

/* Null if it does not fit in memory. */
static uint64_t* adjacency(const morse_market_matrix* graph, int64_t n, int64_t lda)
{
    const int fits = n * lda / (sysconf(_SC_PAGESIZE) / 8) < sysconf(_SC_PHYS_PAGES);
    uint64_t* A = fits ? calloc((size_t)(n * lda + 1), sizeof(uint64_t)) : NULL;
    for (int64_t e = 0; A != NULL && e < graph->entries; ++e) {
        A[graph->row[e] * lda + graph->column[e] / 64] |= UINT64_C(1) << graph->column[e] % 64;
    }
    return A;
}

static int64_t count_ones(const uint64_t* words, int64_t count)
{
    int64_t ones = 0;
    for (int64_t w = 0; w < count; ++w) {
        ones += __builtin_popcountll(words[w]);
    }
    return ones;
}

static int list_reached(const uint64_t* A, int64_t n, int64_t lda, const char* vertex)
{
    char* end = NULL;
    const int64_t from = strtoll(vertex, &end, 10);
    if (*end != '\0' || from < 1 || from > n) {
        fprintf(stderr, "%s is not a vertex from 1 to %" PRId64 "\n", vertex, n);
        return 1;
    }
    printf("%" PRId64 " reaches:", from);
    for (int64_t to = 0; to < n; ++to) {
        if (has_path(A, lda, from - 1, to)) {
            printf(" %" PRId64, to + 1);
        }
    }
    printf("\n");
    return 0;
}

int main(int argc, char** argv)
{
    morse_market_matrix graph;
    if (argc < 2) {
        fprintf(stderr, "Usage: reachability GRAPH.mtx [VERTEX]...\n");
        return 1;
    }
    if (morse_market_read(argv[1], MORSE_MARKET_COORDINATE, &graph) != MORSE_SUCCESS) {
        fprintf(stderr, "%s\n", graph.message);
        return 1;
    }
    const int64_t n = graph.rows > graph.columns ? graph.rows : graph.columns;
    const int64_t lda = (n + 63) / 64;
    uint64_t* A = adjacency(&graph, n, lda);
    morse_market_free(&graph);
    if (A == NULL) {
        fprintf(stderr, "%" PRId64 " vertices need %.3g GB, which is too much\n", n,
                8e-9 * (double)(n * lda));
        return 1;
    }
    printf("%" PRId64 " vertices, %" PRId64 " edges\n", n, count_ones(A, n * lda));

    int64_t on_cycle = -1;
    morse_bits_closure(n, A, lda);
    morse_bits_find_diagonal(n, A, lda, &on_cycle);

    printf("%" PRId64 " ordered pairs are joined by a path\n", count_ones(A, n * lda));
    if (on_cycle >= 0) {
        printf("vertex %" PRId64 " is the first on a cycle\n", on_cycle + 1);
    } else {
        printf("there is no cycle\n");
    }
    int status = 0;
    for (int i = 2; i < argc; ++i) {
        status |= list_reached(A, n, lda, argv[i]);
    }
    free(A);
    return status;
}
