"""Made-up memories for the viewer, and its tests in a browser."""
