# A penalised cubic regression spline of y on x with k knots, at each x.
trend <- function(x, y, k) {
  fitted(mgcv::gam(y ~ s(x, k = k, bs = "cr"), method = "REML"))
}
