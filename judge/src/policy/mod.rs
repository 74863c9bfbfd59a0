//! Turns what the cases earned into a grade, by `[penalties]` and the teacher's adjustments. It changes no verdict.

mod deadlines;
mod forbidden;
mod grades;
mod lateness;
mod penalties;
mod syntax;

pub use grades::finish_grades;
pub use penalties::apply;
