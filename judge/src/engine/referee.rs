//! A problem that is ready to judge with.

use crate::model::Result;
use crate::problem::Problem;

pub struct Referee<'a> {
    pub problem: &'a Problem,
}

impl<'a> Referee<'a> {
    pub fn new(_engine: &super::Engine, problem: &'a Problem) -> Result<Self> {
        Ok(Self { problem })
    }
}
