"""Who wrote an article, which outlet it credits and when it came out. What the page does not say stays None."""
