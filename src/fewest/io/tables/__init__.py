"""Files and data frames to `Table`."""
