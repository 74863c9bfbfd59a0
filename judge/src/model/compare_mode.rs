//! The built-in ways to compare an output with its answer.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub enum CompareMode {
    #[default]
    Lines,
    Tokens,
    Exact,
    /// Tokens, with decimal numbers within this absolute or relative error.
    Float(f64),
    /// The default validator of ICPC packages.
    Icpc(IcpcFlags),
    /// Each line of the answer is somewhere in the output, in order.
    Contains,
    /// The last numbers in the output are the answer's, within this error if there is one.
    Numbers(Option<f64>),
    /// The answer is a pattern that is found in the output.
    Regex,
    /// The way of a course system whose tests were imported.
    Course(CourseMode),
    /// Lines in any order, each as often as in the answer.
    Unordered,
    /// The way of a contest system whose problem was imported.
    Contest(ContestMode),
}

/// The first is CMS's and LemonLime's, and those that name no system are DMOJ's. Only the last knows PE.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum ContestMode {
    /// Each line has the answer's words. Blank lines count, except at the end.
    WordsByLine,
    /// The same, but no blank line counts.
    WordsByFilledLine,
    TrimmedLines {
        skips_empty: bool,
    },
    /// Words by line, with numbers within an error of 10 to the power of minus `digits`.
    Floats {
        digits: i16,
        error: FloatError,
    },
    /// The same letters, in any order and case.
    Letters,
    SortedLines,
    SortedWords,
    /// Each right line earns its share, even if the program then fails.
    PointsByLine,
    /// QDUOJ's: the same text, but for CRLF and the whitespace at its very end.
    TrimmedEnd,
    /// LemonLime's: the same lines, but for one empty one at the start and any at the end.
    WholeLines,
    /// HUSTOJ's: the same words, with as much whitespace of any kind between them. What ends a line counts as one.
    SpacedWords,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum FloatError {
    Absolute,
    Relative,
    Either,
}

impl fmt::Display for ContestMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::WordsByLine => "words by line",
            Self::WordsByFilledLine => "DMOJ standard",
            Self::TrimmedLines { .. } => "DMOJ rstripped",
            Self::Floats { error: FloatError::Absolute, .. } => "DMOJ floatsabs",
            Self::Floats { error: FloatError::Relative, .. } => "DMOJ floatsrel",
            Self::Floats { .. } => "DMOJ floats",
            Self::Letters => "DMOJ easy",
            Self::SortedLines => "DMOJ sorted",
            Self::SortedWords => "DMOJ unordered",
            Self::PointsByLine => "DMOJ linecount",
            Self::TrimmedEnd => "QDUOJ",
            Self::WholeLines => "whole lines",
            Self::SpacedWords => "HUSTOJ",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum CourseMode {
    /// GitHub Classroom and its kin trim the output, and then match it.
    Trimmed { matching: Matching, keeps_crlf: bool },
    /// The form of the answer picks the comparison.
    Vpl,
    /// As `Vpl`, with the changes of its newer evaluator.
    Giotes,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Matching {
    Whole,
    Part,
    JavaScriptPattern,
    PythonPattern,
}

impl CompareMode {
    /// Whether it looks for the answer in the output, and ignores the rest.
    pub fn is_search(self) -> bool {
        matches!(self, Self::Contains | Self::Numbers(_) | Self::Regex | Self::Course(_))
    }

    /// What to write instead, if `name` is that of one of testlib's stock checkers.
    pub fn advice_on_stock_checker(name: &str) -> Option<String> {
        let lower = name.trim().to_ascii_lowercase();
        let mode = match lower.trim_start_matches("std::").trim_end_matches(".cpp") {
            "wcmp" | "ncmp" | "icmp" | "hcmp" | "lcmp" => "\"tokens\"",
            "fcmp" => "\"lines\"",
            "yesno" | "nyesno" => "\"tokens\" and ignore_case = true",
            "rcmp4" => "\"float:1e-4\"",
            "rncmp" => "\"float:1.5e-5\"",
            "rcmp" | "acmp" => "\"float:1.5e-6\"",
            "rcmp6" | "dcmp" => "\"float:1e-6\"",
            "rcmp9" => "\"float:1e-9\"",
            _ => return None,
        };
        Some(format!(
            "`{name}` is a stock checker of testlib, and needs no program here; write compare = {mode} instead"
        ))
    }

    /// Whether a right output can serve as the answer.
    pub fn takes_outputs_as_answers(self) -> bool {
        !matches!(self, Self::Contains | Self::Regex | Self::Course(_))
    }
}

/// Whether the text with which a program asks for input is compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    #[default]
    Compare,
    Ignore,
    /// Only the unfinished line before a read is a prompt.
    Inline,
}

impl Prompts {
    /// Whether the input is typed a line at a time, so that prompts can be told from results.
    pub fn needs_typing(self) -> bool {
        self != Self::Compare
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct IcpcFlags {
    pub case_sensitive: bool,
    pub space_change_sensitive: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
}

impl FromStr for CompareMode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let tolerance = |mode: &str, number: &str| {
            let tolerance = number.trim().parse().ok().filter(|tolerance| (0.0..1.0).contains(tolerance));
            tolerance
                .ok_or_else(|| format!("the tolerance in `{text}` must be at least 0 and below 1, like {mode}:1e-6"))
        };
        let lower = text.trim().to_ascii_lowercase();
        match lower.split_once(':').map_or((lower.as_str(), None), |(mode, number)| (mode, Some(number))) {
            ("lines", None) => Ok(Self::Lines),
            ("tokens", None) => Ok(Self::Tokens),
            ("unordered", None) => Ok(Self::Unordered),
            ("exact", None) => Ok(Self::Exact),
            ("contains", None) => Ok(Self::Contains),
            ("regex", None) => Ok(Self::Regex),
            ("float", None) => Ok(Self::Float(1e-6)),
            ("float", Some(number)) => tolerance("float", number).map(Self::Float),
            ("numbers", number) => number.map(|number| tolerance("numbers", number)).transpose().map(Self::Numbers),
            _ => Err(Self::advice_on_stock_checker(text).unwrap_or_else(|| {
                format!(
                    "`{text}` is not a compare mode; use lines, tokens, exact, float:1e-6, unordered, contains, \
                     numbers or regex"
                )
            })),
        }
    }
}

impl TryFrom<String> for CompareMode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for CompareMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Lines => f.write_str("lines"),
            Self::Tokens => f.write_str("tokens"),
            Self::Unordered => f.write_str("unordered"),
            Self::Exact => f.write_str("exact"),
            Self::Float(tolerance) => write!(f, "float:{tolerance:e}"),
            Self::Contains => f.write_str("contains"),
            Self::Numbers(None) => f.write_str("numbers"),
            Self::Numbers(Some(tolerance)) => write!(f, "numbers:{tolerance:e}"),
            Self::Regex => f.write_str("regex"),
            Self::Course(CourseMode::Vpl) => f.write_str("VPL"),
            Self::Course(CourseMode::Giotes) => f.write_str("VPL GIOTES"),
            Self::Course(CourseMode::Trimmed { .. }) => f.write_str("Classroom"),
            Self::Contest(mode) => mode.fmt(f),
            Self::Icpc(flags) => {
                f.write_str("ICPC default")?;
                let switches = [(flags.case_sensitive, "case"), (flags.space_change_sensitive, "space")];
                switches.iter().filter(|(is_on, _)| *is_on).try_for_each(|(_, what)| write!(f, " {what}-sensitive"))?;
                flags.absolute_tolerance.iter().try_for_each(|tolerance| write!(f, " abs:{tolerance:e}"))?;
                flags.relative_tolerance.iter().try_for_each(|tolerance| write!(f, " rel:{tolerance:e}"))
            }
        }
    }
}
