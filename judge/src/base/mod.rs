//! What any program needs: reading files and zips as users save them, and writing files whole or not at all.

pub mod archive;
pub mod destination;
pub mod files;
pub mod host;
mod inherit;
mod regex_cache;
pub mod tls;

pub(crate) use inherit::inherit;
pub use regex_cache::regex;
pub mod pace;
