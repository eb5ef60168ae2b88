"""Articles and records as files for other programs: JSON Lines, CSV, XLSX and WARC."""
