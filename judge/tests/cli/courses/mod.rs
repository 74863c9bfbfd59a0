//! The tests that courses already have: GitHub Classroom's, Classroom 50's and VPL's.

mod classroom;
mod maven;
mod vpl;
