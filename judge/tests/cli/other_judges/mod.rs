//! The packages of other online judges.

mod cms;
mod dmoj;
mod exporting;
mod fps;
mod hydro;
mod lemon;
mod luogu;
mod many;
mod qduoj;
mod uoj;
