% Times backslash on a general matrix, and checks the result.
randn("seed", 7);
A = randn(3000);
b = randn(3000, 1);
for round = 1:3
  tic;
  x = A \ b;
  printf("seconds %f\n", toc);
end
assert(norm(A * x - b) < 1e-14 * norm(A, 1) * norm(x));
