//! Ruby source in, mutants out.
#![allow(unused_variables)]

/// The built-in parser, run as the adapter `command`, in `dir`.
pub fn mutator(command: Vec<String>, dir: &camino::Utf8Path) -> Box<dyn mutate_core::Mutator> {
    todo!()
}

/// The body of `mutate adapter ruby`.
pub fn serve() -> std::process::ExitCode {
    todo!()
}
