//! Jobs, and the pipeline that joins a source to its outputs.
