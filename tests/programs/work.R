# Times lm or prcomp, and checks the result. Usage: Rscript work.R lm|prcomp

timed <- function(work) {
  for (round in 1:3) cat(sprintf("seconds %f\n", system.time(result <- work())[["elapsed"]]))
  result
}

set.seed(7)
if (commandArgs(trailingOnly = TRUE) == "lm") {
  x <- matrix(rnorm(20000 * 300), ncol = 300)
  y <- rowSums(x)
  stopifnot(abs(coef(timed(function() lm(y ~ x)))[-1] - 1) < 1e-10)
} else {
  x <- matrix(rnorm(5000 * 800), ncol = 800)
  stopifnot(all.equal(sum(timed(function() prcomp(x))$sdev^2), sum(apply(x, 2, var))))
}
