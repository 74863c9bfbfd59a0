//! The routes by which a learning platform sends people here, and the staff's page about it.

pub mod entering;
pub mod frames;
pub mod launches;
pub mod launching;
pub mod registering;
pub mod staff;
