# R installs no test suite, but its help pages' examples assert their results. This runs those on linear algebra,
# and all of the Matrix package's.

topics <- list(
  base = c("backsolve", "chol", "chol2inv", "crossprod", "det", "eigen", "kappa", "kronecker", "matmult", "norm",
           "outer", "qr", "qraux", "solve", "svd"),
  stats = c("alias", "anova.lm", "aov", "ar", "arima", "cancor", "cmdscale", "cov.wt", "factanal", "glm",
            "influence.measures", "lm", "lmfit", "loess", "lsfit", "mahalanobis", "manova", "nls", "poly", "ppr",
            "prcomp", "predict.lm", "princomp", "smooth.spline", "summary.manova"),
  Matrix = sub("\\.Rd$", "", names(tools::Rd_db("Matrix")))
)

run_examples <- function(package, names) {
  library(package, character.only = TRUE)
  pages <- tools::Rd_db(package)
  for (topic in names) {
    page <- pages[[paste0(topic, ".Rd")]]
    stopifnot(!is.null(page))
    code <- tempfile()
    tools::Rd2ex(page, code, commentDonttest = TRUE)
    if (file.exists(code)) {
      set.seed(1)
      result <- try(capture.output(suppressWarnings(suppressMessages(source(code, local = new.env())))))
      cat(if (inherits(result, "try-error")) "FAILED " else "PASSED ", package, "::", topic, "\n", sep = "")
    }
  }
}

pdf(NULL)
invisible(mapply(run_examples, names(topics), topics))
