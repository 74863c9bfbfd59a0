//! An `[assignments.NAME]` table: some problems, and the terms on which students hand them in.

use std::net::IpAddr;
use std::num::NonZeroU32;

use ipnet::IpNet;
use serde::Deserialize;
use toml::Value;

use crate::model::{Bound, LateRule, Moment, Period, ShowHidden};
use crate::problem::Deadline;

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AssignmentTable {
    /// What students read in place of its name.
    pub title: Option<String>,
    #[serde(default)]
    pub kind: AssignmentKind,
    /// The names of its problems.
    pub problems: Vec<String>,
    /// Before this, students cannot see it or its problems.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub opens: Option<Opening>,
    /// Later work is late. It overrides the problem's deadline and the project's.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub deadline: Option<Deadline>,
    /// Later work is refused.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub closes: Option<Deadline>,
    /// Its share of the term. By default that is its points.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    pub weight: Option<Weight>,
    /// Which of a student's submissions gives the score.
    #[serde(default)]
    pub counts: Counts,
    /// For each problem: like "10/day", or a number for all time.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
    pub max_submissions: MaxSubmissions,
    /// What students see of hidden cases. By default that depends on the kind.
    show_hidden: Option<ShowHidden>,
    /// Those with the same `team` in the roster share their submissions.
    #[serde(default)]
    pub teams: bool,
    /// Of an exam, from when each student starts, like "90m".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub duration: Option<Span>,
    /// Those from which an exam may be sat, like "10.1.0.0/16". By default, any.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub networks: Vec<Network>,
    /// Of a contest. By default, "icpc".
    pub scoring: Option<ContestScoring>,
    /// For how long before a contest closes its scoreboard shows no new verdict, like "1h".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub freeze: Option<Span>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum AssignmentKind {
    #[default]
    Homework,
    Exam,
    Contest,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ContestScoring {
    /// By problems solved, and then by time.
    #[default]
    #[serde(alias = "ICPC")]
    Icpc,
    /// By points. Each group counts with its best score.
    #[serde(alias = "IOI")]
    Ioi,
}

/// A length of time, in seconds.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Span(pub i64);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(pub IpNet);

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Counts {
    /// After penalties.
    #[default]
    Best,
    Last,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Opening(pub Moment);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct Weight(pub f64);

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct SlipDayCount(pub u16);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct MaxSubmissions {
    pub count: u32,
    /// The count is for any stretch of this length. With none, it is for all time.
    pub period: Option<Period>,
}

impl AssignmentKind {
    /// Those that have a clock, a room and questions.
    pub const TIMED: [Self; 2] = [Self::Exam, Self::Contest];
}

impl AssignmentTable {
    /// The rule for lateness of a problem whose own is `own`. With no deadline, nothing is late.
    pub fn late_rule(&self, own: &LateRule) -> LateRule {
        let deadline = self.deadline.map(|deadline| deadline.0).or(own.deadline);
        let deadline = deadline.filter(|_| self.kind == AssignmentKind::Homework);
        LateRule { deadline, rate: own.rate.filter(|_| deadline.is_some()), ..own.clone() }
    }

    pub fn show_hidden(&self) -> ShowHidden {
        self.show_hidden.unwrap_or(match self.kind {
            AssignmentKind::Homework => ShowHidden::Verdicts,
            AssignmentKind::Exam => ShowHidden::Nothing,
            AssignmentKind::Contest if self.scoring == Some(ContestScoring::Ioi) => ShowHidden::Groups,
            AssignmentKind::Contest => ShowHidden::Overall,
        })
    }

    /// Why its keys do not fit its kind, with the fix. Such a key would leave a teacher with a rule that is not kept.
    pub fn misfit(&self) -> Option<String> {
        use AssignmentKind::*;
        let of_kinds = [
            ("duration", self.duration.is_some(), Exam),
            ("networks", !self.networks.is_empty(), Exam),
            ("scoring", self.scoring.is_some(), Contest),
            ("freeze", self.freeze.is_some(), Contest),
        ];
        if let Some((key, _, kind)) = of_kinds.iter().find(|(_, is_set, kind)| *is_set && *kind != self.kind) {
            let kind = format!("{kind:?}").to_lowercase();
            return Some(format!("has `{key}`, which needs `kind = \"{kind}\"`; add that, or remove the key"));
        }
        let cause = match self.kind {
            Exam | Contest if self.deadline.is_some() => {
                "has a `deadline`, but only homework can be late; use `closes`"
            }
            Exam if self.teams => "is an exam, which each student sits alone; remove `teams`, or make it a contest",
            Exam if self.duration.is_some_and(|it| it.0 == 0) => "would last no time; give it a longer `duration`",
            Exam if self.duration.is_none() && self.closes.is_none() => "would never end; add `duration` or `closes`",
            Contest if self.opens.is_none() || self.closes.is_none() => "is a contest; give it `opens` and `closes`",
            Contest if self.counts == Counts::Last => "is a contest, in which the best counts; remove `counts`",
            _ => return None,
        };
        Some(cause.into())
    }
}

impl TryFrom<Value> for Span {
    type Error = &'static str;

    /// A bare number is refused, since it could be minutes or seconds; and so is `1:30`.
    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let written = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
        let by_clock = || written.parse::<jiff::civil::Time>().ok().filter(|_| written.matches(':').count() == 2);
        let with_colons = || by_clock().map(|time| time.duration_since(jiff::civil::Time::midnight()).unsigned_abs());
        let span = humantime::parse_duration(&written).ok().or_else(with_colons).map(|span| span.as_secs());
        let seconds = span.filter(|seconds| *seconds <= 366 * Period::Day.seconds());
        seconds.map(|it| Self(it as i64)).ok_or("write a length of time with its unit, like \"90m\" or \"1h 30m\"")
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let network = written.trim().parse().or_else(|_| written.trim().parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| "write a network like \"10.1.0.0/16\", or one address")
    }
}

impl Default for MaxSubmissions {
    fn default() -> Self {
        Self { count: 50, period: Some(Period::Day) }
    }
}

impl TryFrom<Value> for MaxSubmissions {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        const ADVICE: &str = "write it like \"10/day\" or \"3/hour\" or, for all time, like 20";
        let written = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase).replace(" per ", "/");
        let (count, period) = written.split_once('/').unwrap_or((&written, ""));
        let period = match period.trim() {
            "" => None,
            "day" | "d" => Some(Period::Day),
            "hour" | "h" => Some(Period::Hour),
            _ => return Err(ADVICE),
        };
        Ok(Self { count: count.trim().parse::<NonZeroU32>().map_err(|_| ADVICE)?.get(), period })
    }
}

impl TryFrom<Value> for Weight {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let written = value.as_str().map_or_else(|| value.to_string(), String::from);
        let weight = written.trim_end_matches('%').trim().parse().ok().filter(|it| (0.0..=1e9).contains(it));
        weight.map(Self).ok_or("a weight is a number from 0 up; write it like 20")
    }
}

impl TryFrom<Value> for SlipDayCount {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let days = value.as_integer().and_then(|days| days.try_into().ok()).filter(|days| *days <= 365);
        days.map(Self).ok_or("slip days are a whole number from 0 to 365; write it like 3")
    }
}

impl TryFrom<Value> for Opening {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Moment::parse(&value.as_str().map_or_else(|| value.to_string(), String::from), Bound::First).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_for_a_period_or_for_all_time() {
        let read = |value: Value| MaxSubmissions::try_from(value).ok().map(|it| (it.count, it.period));
        assert_eq!(read(20.into()), Some((20, None)));
        assert_eq!(read("10 per Day".into()), Some((10, Some(Period::Day))));
        assert_eq!(read("3/h".into()), Some((3, Some(Period::Hour))));
        for wrong in [0.into(), (-1).into(), "10/week".into(), "many".into()] {
            assert_eq!(read(wrong), None);
        }
    }

    #[test]
    fn a_length_of_time_needs_its_unit() {
        let read = |value: Value| Span::try_from(value).ok().map(|it| it.0);
        for right in ["90m", "90M", "1h 30m", "1h30min", "90 minutes", "1.5h", "01:30:00"] {
            assert_eq!(read(right.into()), Some(5400), "{right}");
        }
        assert_eq!([90.into(), "90".into(), "01:30".into(), "-1h".into(), "9y".into()].map(read), [None; 5]);
    }

    #[test]
    fn weights_and_slip_days_are_never_negative() {
        let weights = [20.into(), 2.5.into(), "20 %".into(), (-1).into(), f64::NAN.into(), "half".into()];
        let weights = weights.map(|it: Value| Weight::try_from(it).ok().map(|it| it.0));
        assert_eq!(weights, [Some(20.0), Some(2.5), Some(20.0), None, None, None]);
        let days = [3.into(), (-1).into(), 1.5.into(), 366.into()];
        assert_eq!(days.map(|it: Value| SlipDayCount::try_from(it).ok().map(|it| it.0)), [Some(3), None, None, None]);
    }
}
