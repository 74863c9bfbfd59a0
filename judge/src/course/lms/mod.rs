//! The course's ties to learning platforms, by LTI. A platform's own course is called a context, as in LTI.

pub mod contexts;
mod exchange;
mod grades;
pub mod members;
pub mod outbox;
pub mod platforms;
pub mod tool;
pub mod unlinked;
