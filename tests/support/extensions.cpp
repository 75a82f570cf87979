#include "support/extensions.hpp"

#include <cctype>
#include <cstring>
#include <deque>

namespace morse::test {
namespace {

Dense stored_for(Trial& trial, Flag trans, int rows, int columns)
{
    return trans.letter == 'N' ? trial.matrix(rows, columns) : trial.matrix(columns, rows);
}

void axpby(Trial& trial, const std::string& name, Shape shape)
{
    const int n = shape.m * shape.n;
    const Value alpha = trial.scalar();
    const Value beta = trial.scalar();
    const Dense X = trial.matrix(n, 1);
    const Dense Y = trial.matrix(n, 1);
    const Operand x = trial.place(X, input_times(alpha), strided(trial.increment(n)));
    const Operand y = trial.place(Y, output_times(beta), strided(trial.increment(n)));
    trial.call(name, n, Scalar(alpha), x, x.stride(), Scalar(beta), y, y.stride());
    trial.expect(y, [&] { return multiply_add(alpha, X, column({1}), beta, Y); });
}

void gemmt(Trial& trial, const std::string& name, Shape shape)
{
    const Flag uplo = trial.uplo();
    const Flag transa = trial.trans();
    const Flag transb = trial.trans();
    const Value alpha = trial.scalar();
    const Value beta = trial.scalar();
    const Dense A = stored_for(trial, transa, shape.m, shape.k);
    const Dense B = stored_for(trial, transb, shape.k, shape.m);
    const Dense C = trial.matrix(shape.m, shape.m, triangle(uplo.letter));
    const Operand a = trial.place(A, input_times(alpha));
    const Operand b = trial.place(B, input_times(alpha));
    const Operand c = trial.place(C, output_times(beta));
    trial.call_with_layout(name, uplo, transa, transb, shape.m, shape.k, Scalar(alpha), a, a.stride(), b,
                           b.stride(), Scalar(beta), c, c.stride());
    trial.expect(c, [&] { return multiply_add(alpha, op(transa.letter, A), op(transb.letter, B), beta, C); });
}

/// What the copies share: they may conjugate without transposing, and take a layout in Fortran too.
struct Copy {
    Copy(Trial& trial, Shape shape)
        : trans(trial.trans("NTCR")), alpha(trial.scalar()), A(trial.matrix(shape.m, shape.n)),
          B(scaled(alpha, trans.letter == 'R' ? op('T', op('C', A)) : op(trans.letter, A))),
          row_major(trial.interface() == Interface::RowMajor ||
                    (trial.interface() == Interface::Fortran && trial.random().one_in(2))),
          order(row_major ? Flag{'R', 'r', 101} : Flag{'C', 'C', 102})
    {
        trans.enumerator = trans.letter == 'R' ? 114 : trans.enumerator;
    }

    Placement placement(Trial& trial) const
    {
        return {.row_major = row_major, .padding = trial.random().among({0, 0, 1, 5})};
    }

    Flag trans;
    Value alpha;
    Dense A;
    Dense B;
    bool row_major;
    Flag order;
};

void omatcopy(Trial& trial, const std::string& name, Shape shape)
{
    const Copy copy(trial, shape);
    const Operand a(trial.precision(), copy.A, input_times(copy.alpha), {}, copy.placement(trial));
    const Operand b(trial.precision(), copy.B, Role::Output, {}, copy.placement(trial));
    trial.call(name, copy.order, copy.trans, shape.m, shape.n, Scalar(copy.alpha), a, a.stride(), b,
               b.stride());
    trial.expect(b, [&] { return copy.B; });
}

/// The array is one long vector, in which places outside both matrices must keep their values.
void imatcopy(Trial& trial, const std::string& name, Shape shape)
{
    const Copy copy(trial, {shape.m, trial.random().one_in(3) ? shape.m : shape.n, 0});
    const auto stride = [&](const Dense& M) {
        return std::max(1, copy.row_major ? M.columns() : M.rows()) + copy.placement(trial).padding;
    };
    const int lda = stride(copy.A);
    const int ldb = stride(copy.B);
    const auto place = [&](int i, int j, int ld) { return copy.row_major ? i * ld + j : i + j * ld; };
    const auto extent = [&](const Dense& M, int ld) {
        return M.rows() * M.columns() == 0 ? 0 : place(M.rows() - 1, M.columns() - 1, ld) + 1;
    };
    Dense before(std::max(extent(copy.A, lda), extent(copy.B, ldb)), 1, {}, 77);
    copy.A.for_each([&](int i, int j) { before(place(i, j, lda)) = copy.A(i, j); });
    const Operand a = trial.place(before, Role::Update, strided(1));
    trial.call(name, copy.order, copy.trans, copy.A.rows(), copy.A.columns(), Scalar(copy.alpha), a, lda,
               ldb);
    trial.expect(a, [&] {
        Dense after = before;
        const Dense actual = a.values();
        copy.A.for_each([&](int i, int j) { after(place(i, j, lda)) = actual(place(i, j, lda)); });
        copy.B.for_each([&](int i, int j) { after(place(i, j, ldb)) = copy.B(i, j); });
        return after;
    });
}

/// Options and scalars of a group of products.
struct ProductOptions {
    explicit ProductOptions(Trial& trial)
        : transa(any_letter(trial, "NTC")), transb(any_letter(trial, "NTC")), alpha(trial.scalar()),
          beta(trial.scalar())
    {
    }

    Dense result(const Dense& A, const Dense& B, const Dense& C) const
    {
        return multiply_add(alpha, op(transa.letter, A), op(transb.letter, B), beta, C);
    }

    Flag transa;
    Flag transb;
    Value alpha;
    Value beta;
};

/// An argument with an entry for each group or product.
class Array {
public:
    void append(const void* entry, std::size_t size)
    {
        bytes_.resize(bytes_.size() + size);
        std::memcpy(&bytes_[bytes_.size() - size], entry, size);
    }
    void append(int number) { append(&number, sizeof number); }
    void append(const Operand& operand)
    {
        const void* address = operand.data();
        append(&address, sizeof address);
    }
    void append(const Trial& trial, Flag flag)
    {
        trial.interface() == Interface::Fortran ? append(&flag.spelled, 1) : append(flag.enumerator);
    }
    void append(const Trial& trial, const Scalar& scalar)
    {
        append(by_reference(trial.precision(), scalar), static_cast<std::size_t>(trial.precision().bytes()));
    }
    const void* operator*() const { return bytes_.data(); }

private:
    std::vector<std::byte> bytes_;
};

void gemm_batch(Trial& trial, const std::string& name, Shape shape)
{
    struct {
        Array transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, sizes;
    } all;
    std::deque<Operand> inputs;
    std::deque<Operand> outputs;
    std::vector<Dense> expected;
    const int groups = trial.random().between(0, 4);
    for (int g = 0; g < groups; ++g) {
        const ProductOptions options(trial);
        const int m = shape.m / (g + 1);
        const int n = shape.n / 2 + g;
        const int size = trial.random().among({0, 1, 2, 7});
        const Placement placement{.row_major = trial.interface() == Interface::RowMajor, .padding = g};
        // The operands of one product too many give an empty group its leading dimensions.
        for (int i = 0; i < std::max(size, 1); ++i) {
            const Dense A = stored_for(trial, options.transa, m, shape.k);
            const Dense B = stored_for(trial, options.transb, shape.k, n);
            const Dense C = trial.matrix(m, n);
            const Operand& a =
                inputs.emplace_back(trial.precision(), A, input_times(options.alpha), Storage{}, placement);
            const Operand& b =
                inputs.emplace_back(trial.precision(), B, input_times(options.alpha), Storage{}, placement);
            const Operand& c = outputs.emplace_back(trial.precision(), C, Role::Update, Storage{}, placement);
            expected.push_back(size > 0 ? options.result(A, B, C) : C);
            if (size > 0) {
                all.a.append(a);
                all.b.append(b);
                all.c.append(c);
            }
        }
        all.transa.append(trial, options.transa);
        all.transb.append(trial, options.transb);
        all.m.append(m);
        all.n.append(n);
        all.k.append(shape.k);
        all.alpha.append(trial, Scalar(options.alpha));
        all.beta.append(trial, Scalar(options.beta));
        all.lda.append(inputs[inputs.size() - 2].stride());
        all.ldb.append(inputs.back().stride());
        all.ldc.append(outputs.back().stride());
        all.sizes.append(size);
    }
    trial.call_with_layout(name, *all.transa, *all.transb, *all.m, *all.n, *all.k, *all.alpha, *all.a,
                           *all.lda, *all.b, *all.ldb, *all.beta, *all.c, *all.ldc, groups, *all.sizes);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        trial.expect(outputs[i], [&] { return expected[i]; });
    }
}

/// Matrices of one size, as consecutive blocks of one operand.
struct Stack {
    Stack(Trial& trial, bool transposed, int m, int n, int count)
        : row_major(trial.interface() == Interface::RowMajor), rows(transposed ? n : m),
          columns(transposed ? m : n),
          all(trial.matrix(row_major ? count * rows : rows, row_major ? columns : count * columns)),
          operand(trial.place(all, Role::Update)),
          stride(count > 1 ? operand.stride() * (row_major ? rows : columns) : 0)
    {
    }

    Dense item(const Dense& values, int i) const
    {
        return block(values, row_major ? i * rows : 0, row_major ? 0 : i * columns, rows, columns);
    }

    bool row_major;
    int rows;
    int columns;
    Dense all;
    Operand operand;
    int stride;
};

void gemm_batch_strided(Trial& trial, const std::string& name, Shape shape)
{
    const auto [m, n, k] = shape;
    const ProductOptions options(trial);
    const int size = trial.random().among({0, 1, 2, 5, m * n < 2000 ? 40 : 3});
    const bool shares_a = trial.random().one_in(3);
    const Stack a(trial, options.transa.letter != 'N', m, k, size);
    const Stack b(trial, options.transb.letter != 'N', k, n, size);
    const Stack c(trial, false, m, n, size);
    trial.call_with_layout(name, options.transa, options.transb, m, n, k, Scalar(options.alpha), a.operand,
                           a.operand.stride(), shares_a ? 0 : a.stride, b.operand, b.operand.stride(),
                           b.stride, Scalar(options.beta), c.operand, c.operand.stride(), c.stride, size);
    const Dense results = trial.result(c.operand);
    for (int i = 0; i < size && trial.data() != Data::Fractions; ++i) {
        trial.compare(c.item(results, i),
                      options.result(a.item(a.all, shares_a ? 0 : i), b.item(b.all, i), c.item(c.all, i)));
    }
}

} // namespace

Flag any_letter(Trial& trial, std::string_view letters)
{
    const int choice = trial.random().between(0, static_cast<int>(letters.size()) - 1);
    const char letter = letters[static_cast<std::size_t>(choice)];
    return {letter, trial.random().one_in(2) ? letter : static_cast<char>(std::tolower(letter)),
            no_transpose.enumerator + choice};
}

std::vector<Routine> extension_routines()
{
    std::vector<Routine> all{
        {"?axpby", "sdcz", axpby},
        {"?gemmt", "sdcz", gemmt},
        {"?gemmtr", "sdcz", gemmt},
        {"?omatcopy", "sdcz", omatcopy},
        {"?imatcopy", "sdcz", imatcopy},
        {"?gemm_batch", "sdcz", gemm_batch},
        {"?gemm_batch_strided", "sdcz", gemm_batch_strided},
    };
    for (const std::vector<Routine>& auxiliaries : {matrix_auxiliaries(), transform_auxiliaries()}) {
        for (Routine routine : auxiliaries) {
            routine.has_c_form = false;
            all.push_back(routine);
        }
    }
    return all;
}

} // namespace morse::test
