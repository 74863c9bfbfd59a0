//! Turns what the cases earned into a grade, by `[penalties]` and the teacher's adjustments. It changes no verdict.

pub mod best_groups;
mod deadlines;
mod forbidden;
mod grades;
mod lateness;
pub mod marks;
mod penalties;
pub mod scoreboard;
pub mod slip_days;
mod syntax;
pub mod term;

pub use grades::finish_grades;
pub use penalties::apply;
