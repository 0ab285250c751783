//! The compiled half of the Python package: keyword arguments in, one library call on a thread of its own, data out.
//! `ringwright/_native.pyi` describes it.

mod arguments;
mod attack;
mod audit;
mod effort;
mod errors;
mod fibre;
mod instance;
mod job;
mod keys;
mod traffic;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::arguments::Data;
    #[pymodule_export]
    use crate::attack::attack_problem;
    #[pymodule_export]
    use crate::audit::{Audited, audit};
    #[pymodule_export]
    use crate::effort::Effort;
    #[pymodule_export]
    use crate::fibre::{Compared, Designed, check, check_saved, compare, design};
    #[pymodule_export]
    use crate::keys::argument_names;
    #[pymodule_export]
    const EXAMPLE_PRICES: &str = ringwright::fibre::front_end::EXAMPLE_PRICES;
    #[pymodule_export]
    use crate::instance::{Instance, from_matrix, from_points, generate, read};
    #[pymodule_export]
    use crate::job::{Job, Question};
    #[pymodule_export]
    use crate::traffic::{Attacked, ResultFile, attack, read_result, replay};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| ringwright::cli::run(words))
    }
}
