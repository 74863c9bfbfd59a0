//! `judge harden`: finds wrong programs that a problem's cases accept, and the inputs that would reject them.

mod budget;
mod examiner;
mod mutation;
mod new_cases;
mod packing;
mod pool;
mod steps;
mod survivors;
pub mod wrong_solutions;

pub use budget::Plan;
pub use new_cases::folder_for_cases;
pub use steps::harden;
