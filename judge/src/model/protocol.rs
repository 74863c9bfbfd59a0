//! The conventions by which a checker or an interactor is called and gives its verdict.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// `input output answer`; the exit code is the verdict, and `points` a fraction.
    Testlib,
    /// As testlib, but `points` are the case's score.
    #[serde(skip_deserializing)]
    Polygon,
    /// `input answer feedback/ < output`; exit code 42 accepts and 43 rejects.
    #[serde(alias = "kattis")]
    Icpc,
    /// `input answer output`; prints the fraction that the output earns.
    Cms,
    /// As testlib, but what it prints is the verdict, and partial marks are rounded down to whole points. Hydro, Luogu
    /// and LemonLime run testlib's programs so.
    #[serde(skip_deserializing)]
    RoundedTestlib,
    /// As the last, but `points` are first rounded to a whole percentage, and nothing else gives partial marks.
    #[serde(skip_deserializing)]
    Uoj,
    /// `input answer output`; exit code 0 accepts, and any other rejects.
    #[serde(skip_deserializing)]
    Hustoj,
    /// `input output < input`; exit code 0 accepts and 1 rejects.
    #[serde(skip_deserializing)]
    Qduoj,
    /// `input output answer points score message`; writes whole points and a message to the last two files.
    #[serde(skip_deserializing)]
    Lemon,
    /// Reads the files `input`, `user_out` and `answer`, and prints a percentage.
    #[serde(skip_deserializing)]
    Syzoj,
    /// `input output answer`, or `input answer` for an interactor; exit code 0 accepts and 1 rejects.
    #[serde(skip_deserializing)]
    Dmoj,
    /// As testlib, but `points` are the case's score, and accept the output.
    #[serde(skip_deserializing)]
    DmojTestlib,
    /// As the last, but it prints `partial 1/3`, and an interactor gets `input answer`.
    #[serde(skip_deserializing)]
    Coci,
    /// `answer output input`; exit code 0 accepts and 1 rejects, unless two printed lines give a fraction.
    #[serde(skip_deserializing)]
    Peg,
    /// The judge's own runner of a checker that DMOJ would call in Python.
    #[serde(skip_deserializing)]
    DmojPython,
}

impl Protocol {
    /// Whether a verdict or a checker's marks depend on what the case is worth.
    pub fn needs_points(self) -> bool {
        matches!(self, Self::Polygon | Self::RoundedTestlib | Self::Uoj | Self::Lemon | Self::Syzoj)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Testlib | Self::Polygon | Self::RoundedTestlib | Self::DmojTestlib => "testlib",
            Self::Icpc => "ICPC",
            Self::Cms => "CMS",
            Self::Uoj => "UOJ",
            Self::Hustoj => "HUSTOJ",
            Self::Qduoj => "QDUOJ",
            Self::Lemon => "Lemon",
            Self::Syzoj => "SYZOJ",
            Self::Dmoj | Self::DmojPython => "DMOJ",
            Self::Coci => "COCI",
            Self::Peg => "PEG",
        })
    }
}
