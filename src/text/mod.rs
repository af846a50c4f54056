//! Pictures as grids of characters.
