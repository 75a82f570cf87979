% Runs Octave's own tests of linear algebra, dense and sparse. A failure is named by its file and a hash of its code.
tests = fullfile(__octave_config_info__("octetcdir"), "tests");
core = {"__eigs__", "chol", "conv2", "det", "dot", "eig", "givens", "gsvd", "hess", "inv", "kron", "lu", ...
        "matrix_type", "mgorth", "ordqz", "ordschur", "pinv", "qr", "qz", "rcond", "schur", "sqrtm", "svd", ...
        "sylvester", "data"};
scripts = __octave_config_info__("fcnfiledir");
files = [strcat(fullfile(tests, "libinterp", "corefcn"), filesep, core, ".cc-tst"), ...
         glob(fullfile(tests, "liboctave", "array", "*Matrix*"))', ...
         fullfile(tests, "fixed", {"diag-perm.tst", "leftdiv.tst", "sparse.tst"}), ...
         glob(fullfile(scripts, "linear-algebra", "*.m"))', ...
         fullfile(scripts, "sparse", {"eigs.m", "svds.m"})];

for file = files
  rand("seed", 1);
  randn("seed", 1);
  log = evalc("[passed, total] = test(file{1}, 'quiet', stdout);");
  [~, name] = fileparts(file{1});
  printf("%s%s", log, repmat(["PASSED " name "\n"], 1, passed));
  for block = strsplit(log, "***** ")
    if !isempty(regexp(block{1}, "!!!!! (?!known)", "once"))
      printf("FAILED %s %s\n", name, hash("md5", strsplit(block{1}, "!!!!!"){1})(1:8));
    end
  end
end
