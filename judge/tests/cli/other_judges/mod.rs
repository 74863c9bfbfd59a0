//! The packages of other online judges.

mod cms;
mod dmoj;
mod fps;
mod lemon;
mod many;
mod qduoj;
