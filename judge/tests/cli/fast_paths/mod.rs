//! The fast paths are taken, and change no verdict.

mod builds;
mod forking;
mod shared_jvm;
mod sleepers;
