"""The JSON API, for the platform that Thresher serves."""
