//! Rust source in, mutants out.

pub fn mutator() -> Box<dyn mutate_core::Mutator> {
    todo!()
}
