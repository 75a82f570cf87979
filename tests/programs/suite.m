% Runs Octave's own tests of linear algebra, dense and sparse. A failure is named by its file and a hash of its code.
% Given such names, it looks for those failures alone.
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

function failures = run_tests(file, seed)
  rand("state", seed);
  randn("state", seed);
  log = evalc("[passed, total] = test(file, 'quiet', stdout);");
  [~, name] = fileparts(file);
  printf("%s%s", log, repmat(["PASSED " name "\n"], 1, passed));
  failures = {};
  for block = strsplit(log, "***** ")
    if !isempty(regexp(block{1}, "!!!!! (?!known)", "once"))
      failures{end + 1} = [name "#" hash("md5", strsplit(block{1}, "!!!!!"){1})(1:8)];
      printf("FAILED %s\n", failures{end});
    end
  end
end

names = argv()(!cellfun(@isempty, strfind(argv(), "#")));
for file = files
  [~, name] = fileparts(file{1});
  sought = names(startsWith(names, [name "#"]));
  if isempty(names)
    run_tests(file{1}, 1);
  end
  % Some tests start from random vectors, and fail at one start in five on any library.
  for seed = 1:20
    if !isempty(sought)
      sought = setdiff(sought, run_tests(file{1}, seed));
    end
  end
end
