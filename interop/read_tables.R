# read_tables.R FROM TO: opens each Parquet or Arrow table in FROM as the manual
# says, and writes what R sees to TO with base R, for pandas to compare.
suppressMessages({
  library(arrow)
  library(dplyr)
})
folders <- commandArgs(trailingOnly = TRUE)
for (path in Sys.glob(file.path(folders[1], c("*.parquet", "*.arrow")))) {
  if (dir.exists(path)) {
    table <- collect(open_dataset(path))
    grouped <- open_dataset(path) |> count(recording, concept) |> collect()
    stopifnot(sum(grouped$n) == nrow(table))
  } else {
    table <- if (endsWith(path, ".arrow")) read_feather(path) else read_parquet(path)
  }
  stopifnot(sapply(table, function(column) class(column)[1]) %in% c("character", "logical", "integer", "numeric"))
  name <- paste0(tools::file_path_sans_ext(basename(path)), ".csv")
  write.csv(table, file.path(folders[2], name), row.names = FALSE, na = "", fileEncoding = "UTF-8")
}
