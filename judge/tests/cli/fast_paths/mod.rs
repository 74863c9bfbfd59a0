//! The fast paths are taken, and change no verdict.

mod builds;
mod forking;
mod forking_pytest;
mod java_builds;
mod shared_jvm;
mod sleepers;
