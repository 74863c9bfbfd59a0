//! The JSON API. Each handler describes itself for the OpenAPI document.

pub mod assignments;
mod document;
pub mod events;
pub mod problems;
pub mod staff;
pub mod submissions;

pub use document::{PREFIX, empty_document, method_of, with_errors};
