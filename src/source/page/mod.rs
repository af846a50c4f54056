//! Web pages as sources.
