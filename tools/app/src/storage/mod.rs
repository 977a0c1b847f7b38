//! The files that a program writes: its data folder, saves, recordings and reports.

pub(crate) mod bundle;
pub(crate) mod checks;
mod file_lock;
pub mod home;
pub(crate) mod match_files;
pub(crate) mod saves;
