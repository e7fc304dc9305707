# mclust's side of free_mixture.py, which describes the files. Exits with 3 if mclust is missing.
if (!suppressMessages(require(mclust, quietly = TRUE))) quit(status = 3)
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
sizes <- as.integer(arguments[-1])
batch <- sizes[1]; n <- sizes[2]; d <- sizes[3]; K <- sizes[4]; steps <- sizes[5]

doubles <- function(name, count) readBin(file.path(folder, name), "double", count)
cells <- array(doubles("data", batch * n * d), c(d, n, batch))
sets <- lapply(seq_len(batch), function(i) drop(t(matrix(cells[, , i], d))))
identities <- array(diag(d), c(d, d, K))
variance <- if (d == 1) {
  list(modelName = "V", d = 1, G = K, sigmasq = rep(1, K))
} else {
  list(modelName = "VVV", d = d, G = K, sigma = identities, cholsigma = identities)
}
start <- list(pro = rep(1 / K, K), mean = drop(matrix(doubles("start", K * d), d)), variance = variance)
control <- emControl(tol = 0, itmax = steps)
fit <- if (d == 1) emV else emVVV

best <- Inf
for (attempt in seq_len(sizes[6])) {
  used <- system.time(means <- lapply(sets, function(x) fit(x, start, control = control)$parameters$mean))
  best <- min(best, used[["user.self"]] + used[["sys.self"]])
}
writeBin(c(best, as.double(unlist(means))), file.path(folder, "result"))
