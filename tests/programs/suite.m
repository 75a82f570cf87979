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
      code = strsplit(block{1}, "!!!!!"){1};
      failure = [name "#" hash("md5", code)(1:8)];
      printf("FAILED %s\n", failure);
      alone = fopen(fullfile("..", [failure ".tst"]), "w");
      fprintf(alone, "%%!%s\n", strsplit(strtrim(code), "\n"){:});
      fclose(alone);
    end
  end
end

% The arguments are another library's failures. We share one if, run alone, it fails from some random starts only.
for failure = argv()(!cellfun(@isempty, strfind(argv(), "#")))'
  passed = 0;
  for start = 1:100
    evalc("[count, total] = test(fullfile('..', [failure{1} '.tst']), 'quiet', stdout);");
    passed += count;
  end
  if 0 < passed && passed < 100
    printf("FAILED %s - from %d of 100 random starts\n", failure{1}, 100 - passed);
  end
end
