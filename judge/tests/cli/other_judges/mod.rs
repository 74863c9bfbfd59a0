//! The packages of other online judges.

mod fps;
mod lemon;
mod many;
mod qduoj;
