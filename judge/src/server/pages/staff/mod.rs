//! The pages for teachers and assistants.

pub mod class;
mod counts;
mod gradebook;
pub mod grades;
pub mod log;
pub mod marking;
pub mod overview;
pub mod people;
pub mod problem;
pub mod room;
pub mod similarity;
pub mod student;
pub mod term;
pub mod workers;
