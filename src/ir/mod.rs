//! The scalar intermediate representation.
