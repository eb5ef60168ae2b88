"""The pages that the editor sees, a module for each part of the menu."""
