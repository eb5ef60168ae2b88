"""What the tables say, as plain values for `status` and the console. Nothing here starts Spark."""
