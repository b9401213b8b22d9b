# The data sets that come inside R packages. Those packages are not loadable here: we fetch none of their
# dependencies, so their objects are read without their classes.

germany <- function(package) {
  stored <- new.env()
  load(file.path(package, "data", "air.rda"), envir = stored)
  position <- attr(stored$stations, "coords")
  list(
    pm10 = t(stored$air),
    site = rownames(stored$air),
    day = stored$dates,
    longitude = position[, 1],
    latitude = position[, 2]
  )
}

marylebone <- function(package) {
  stored <- new.env()
  lazyLoad(file.path(package, "data", "Rdata"), envir = stored)
  lapply(unclass(stored$mydata), as.double)
}

germany_states <- function(package) {
  stored <- new.env()
  load(file.path(package, "data", "air.rda"), envir = stored)
  states <- attr(stored$DE_NUTS1, "polygons")
  rings <- lapply(states, function(state) lapply(attr(state, "Polygons"), function(ring) t(attr(ring, "coords"))))
  setNames(rings, vapply(states, attr, "", "ID"))
}
