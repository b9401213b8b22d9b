# Writes the invented data and R's own answers for it. From this folder: Rscript make_reference.R
set.seed(20)
n <- 600
observed <- round(rgamma(n, 4, 0.2), 2)
wind <- round(runif(n, 0, 10), 2)
predicted <- round(4 + 14 * log1p(observed / 8) - 0.3 * wind + rnorm(n, 0, 2.5), 2)
rows <- data.frame(observed, predicted, wind)
write.csv(rows, "rows.csv", row.names = FALSE)

losses <- round(matrix(runif(24), 6, 4) + rep(c(0, 0.1, 0.3, 0.5), each = 6), 1)  # rounding makes ties
colnames(losses) <- c("a", "b", "c", "d")
write.csv(losses, "losses.csv", row.names = FALSE)

line <- lm(predicted ~ observed)
several <- coef(lm(observed ~ predicted + wind))
friedman <- friedman.test(losses)
forward <- mgcv::gam(predicted ~ s(observed, bs = "cr"), method = "REML")
reverse <- mgcv::gam(observed ~ s(predicted, bs = "cr"), method = "REML")
at <- c(10, 15, 20, 25, 30)
curve <- predict(forward, data.frame(observed = at), se.fit = TRUE)
values <- c(
  intercept = coef(line)[[1]], slope = coef(line)[[2]], r2_regression = summary(line)$r.squared,
  lm_intercept = several[[1]], lm_predicted = several[[2]], lm_wind = several[[3]],
  friedman = friedman$statistic[[1]], friedman_p = friedman$p.value,
  tukey = qtukey(0.95, 4, Inf),
  forward_edf = sum(forward$edf[-1]), reverse_edf = sum(reverse$edf[-1]),
  setNames(as.vector(curve$fit), paste0("forward_", at)),
  setNames(as.vector(curve$se.fit), paste0("forward_se_", at)),
  setNames(as.vector(predict(reverse, data.frame(predicted = at))), paste0("reverse_", at))
)
header <- sprintf("# R %s, mgcv %s", getRversion(), packageVersion("mgcv"))
writeLines(c(header, sprintf("%s = %.15g", names(values), values)), "values.toml")
