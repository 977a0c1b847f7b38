//! The files that a program writes: its data folder, saves, recordings and reports.

pub(crate) mod bundle;
pub(crate) mod checks;
pub(crate) mod deletion;
pub(crate) mod file_lock;
pub mod home;
