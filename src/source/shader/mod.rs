//! Shader files as sources.
