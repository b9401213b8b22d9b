# Data frames from rds and rda files, as plain vectors.

describe_column <- function(name, values) {
  described <- function(kind, values, ...) list(name = enc2utf8(name), kind = kind, values = values, ...)
  if (inherits(values, "Date")) return(described("date", as.double(values)))
  if (inherits(values, "POSIXt")) {
    zone <- c(intersect(attr(values, "tzone")[1], OlsonNames()), "UTC")[1]
    return(described("instant", as.double(as.POSIXct(values)), zone = zone))
  }
  if (is.factor(values) || is.character(values)) return(described("text", enc2utf8(as.character(values))))
  described("number", as.double(unclass(values)))
}

# Lists and matrices inside a frame (geometries, nested tables) are left out.
describe_columns <- function(frame) {
  is_flat <- function(values) inherits(values, "POSIXlt") || (is.atomic(values) && NCOL(values) == 1)
  flat <- Filter(is_flat, unclass(frame))
  unname(Map(describe_column, names(flat), flat))
}

stored_objects <- function(path) {
  connection <- gzfile(path, "rb")
  on.exit(close(connection))
  if (!identical(readBin(connection, "raw", 2), charToRaw("RD"))) return(list(data = readRDS(path)))
  stored <- new.env()
  load(path, envir = stored)
  as.list(stored, sorted = TRUE)
}

# The columns of the one frame that is meant, or else the names of the frames to choose from.
read_frames <- function(path, chosen) {
  objects <- tryCatch(suppressWarnings(stored_objects(path)), error = identity)
  if (inherits(objects, "error")) return(list(problem = conditionMessage(objects)))
  frames <- Filter(is.data.frame, objects)
  meant <- if (nzchar(chosen) && length(objects) > 1) frames[names(frames) == chosen] else frames
  if (length(meant) != 1) return(list(frames = as.character(names(frames))))
  list(columns = describe_columns(meant[[1]]))
}
