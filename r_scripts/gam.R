# A penalised cubic regression spline of y on x. The knots and the basis at the knots let the caller evaluate
# the curve, and refit it on resampled blocks, without another call.
fit_spline <- function(x, y, k) {
  rows <- data.frame(x = x, y = y)
  formula <- y ~ s(x, k = k, bs = "cr")
  fit <- mgcv::bam(formula, data = rows, method = "fREML", discrete = nrow(rows) > 2000)
  smooth <- fit$smooth[[1]]
  penalty <- matrix(0, k, k)
  penalty[-1, -1] <- fit$sp * smooth$S[[1]]
  basis <- cbind(1, mgcv::PredictMat(smooth, data.frame(x = smooth$xp)))
  list(
    knots = smooth$xp,
    basis = t(basis),
    penalty = penalty,
    scale = fit$sig2
  )
}

versions <- function() {
  list(R = as.character(getRversion()), mgcv = as.character(packageVersion("mgcv")))
}
