"""The Delta tables: their schemas, and reading and writing them with or without Spark."""
