//! Tests that are run together, on a copy of the submission with the teacher's files laid over it.

mod altering;
mod captures;
mod definition;
mod expected;
mod framework;
mod parting;
mod printing;
mod supplied_files;
mod tested_solutions;

pub use altering::altered;
pub use definition::{AUTOGRADER_SOURCE, CHECKS, TestMarks, origin_of};
pub use definition::{Prerequisite, Runner, Step, Suite, SuiteMember, TestId, UnitTest, XmlRunner};
pub use expected::ExpectedNames;
pub use framework::{Framework, FrameworkConfig};
pub use parting::Parting;
pub use printing::Printing;
pub use supplied_files::SuppliedFiles;
pub use tested_solutions::{TestedSolution, TestedSolutions};
