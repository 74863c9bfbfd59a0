//! Grades a class: from the download to the grading folder.

pub mod gradebook;
pub mod intake;
