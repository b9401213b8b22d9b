# Writes pairs.csv (invented data) and openair.csv (openair's own statistics of it). Run it in this folder.
suppressMessages(library(openair))
set.seed(1)
n <- 120
obs <- round(rlnorm(n, 3, 0.6), 1)
obs[1:6] <- c(0, 0, 10, 10, -2, NA)
pairs <- data.frame(
  obs = obs,
  good = round(0.8 * obs + rnorm(n, 3, 6), 1),
  poor = round(120 - obs + rnorm(n, 0, 30), 1), # takes the other branch of IOA
  patchy = ifelse(obs > 30, NA, round(obs + rnorm(n, 0, 4), 1))
)
pairs$good[1:5] <- c(0, 3, 5, 20, -3) # 0/0, x/0, both edges of FAC2, and two negative values
write.csv(pairs, "pairs.csv", row.names = FALSE, na = "")

wanted <- c("FAC2", "MB", "MGE", "NMB", "NMGE", "RMSE", "r", "COE", "IOA")
rows <- lapply(names(pairs)[-1], function(name) cbind(model = name, modStats(pairs, mod = name, obs = "obs")[wanted]))
out <- file("openair.csv", "w")
writeLines(paste0("# openair ", packageVersion("openair"), ", ", R.version.string), out)
write.csv(do.call(rbind, rows), out, row.names = FALSE)
close(out)
