//! What all of Ringwright's jobs share. Programs depend on the crate `ringwright`, which exports what is promised.

pub mod anytime;
pub mod error;
pub mod gate;
pub mod page;
pub mod program;
pub mod result_files;
pub mod setting;
pub mod source;
pub mod table;
