hourly <- data.frame(
  site = factor(c("\u0160iauliai", "NA", 'a"); q("')),
  date = as.POSIXct("2024-01-13 05:00", tz = "Europe/Vilnius"),
  no2 = c(1L, NA, 3L)
)
daily <- data.frame(date = as.Date("2024-01-13"), pm10 = 2.5)
saveRDS(hourly, "frame.rds")
save(hourly, daily, file = "frames.rda", compress = "xz")
