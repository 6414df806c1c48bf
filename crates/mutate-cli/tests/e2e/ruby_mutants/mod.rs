//! ruby_mutants
