//! rust_mutants
