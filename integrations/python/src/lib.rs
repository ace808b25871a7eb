//! The module `living_memory._native`. The Python files beside it check the arguments and word the
//! documentation, and `_native.pyi` has its types.

#![forbid(unsafe_code)]

mod converter;
mod errors;
mod json;
mod reader;
mod records;
mod table;
mod task;
mod text;

/// The native part of living_memory. Nothing in it is public.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::converter::Converter;
    #[pymodule_export]
    use super::reader::{Reader, Shape};
    #[pymodule_export]
    use super::table::Table;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
