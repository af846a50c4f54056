//! Differences between images, and their report.
