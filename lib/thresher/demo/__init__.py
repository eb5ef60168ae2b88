"""A small sample web, served on loopback. Its places, organisations and figures are fictional."""
