//! Has Python programs forked from an interpreter that has already started; see `sitecustomize.py`.

pub mod hook;
pub mod pytest;
pub mod trial;
