//! A date and time, as platforms write them and as teachers type them.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::text::clipped;

/// How a person may write a day, in jiff's notation and after [`typed_date`] has put one `_` between the words.
/// All are tried, so a date that two of them read differently is refused.
const TYPED_DATES: &str = "%Y-%m-%d %Y/%m/%d %Y.%m.%d %Y年%m月%d日 %d.%m.%Y %d.%m.%y %d/%m/%Y %m/%d/%Y %d-%m-%Y %m-%d-%Y \
    %d/%m/%y %m/%d/%y %y/%m/%d %d_%B_%Y %d_%b_%Y %B_%d_%Y %b_%d_%Y %d-%b-%Y %d-%b-%y";

/// The starts of each month's names as platforms write them, without accents. The longest that fits counts.
/// Croatian is left out, since Czech and Polish use some of its names for other months.
const MONTHS: [&str; 12] = [
    "jan ene gen xan ian tammi ocak stycz янв січ",
    "feb fev helmi subat lut фев лют",
    "mar mrz mrt maa мар берез",
    "apr avr abr huhti nisan kwie апр квіт",
    "may mai mag mei maj touko мая маи трав",
    "jun juin giu xun iun kesa haz czerw июн черв",
    "jul juil lug xul iul heina tem lipc июл лип",
    "aug aou ago agu elo sierp авг серп",
    "sep set szep syys eyl wrze сен верес",
    "oct okt out ott loka ekim pazdz окт жовт",
    "nov noi marras kas ноя листоп",
    "dec dez dic des joulu ara grud дек груд",
];
const YEARS: Range<i16> = 1970..2200;

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?: ^|[\s,t_] )
        (?: (?<hour>\d{1,2}) (?: [:_] | \s?h\s? ) (?<minute>\d\d) (?: [:_](?<second>\d\d) (?:[.,]\d+)? )?
          | (?<packed>\d{1,4}) )
        \s* (?: (?<half>[ap])\.?\s?m\.? | uhr )?
        \s* (?: (?<utc>z|utc|gmt)? \s* (?: (?<sign>[+-]) (?<hours>\d\d?) (?: :?(?<minutes>\d\d) )? )? ) $";
    Regex::new(pattern).expect("the pattern is a constant")
});

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment {
    pub clock: DateTime,
    /// Absent if it was written with no zone.
    pub offset: Option<Offset>,
}

/// Which second stands for a day or a minute that is written without one.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    First,
    Last,
}

impl Moment {
    /// As a person types it. Every word must be understood. An error gives the cause and the fix.
    pub fn parse(written: &str, bound: Bound) -> Result<Self, String> {
        Self::read(written, bound, typed_date)
    }

    /// As a platform or a spreadsheet writes it, in the user's language. It must have a time of day.
    /// `is_day_first` settles a date like 3/10/2026.
    pub fn of_platform(written: &str, bound: Bound, is_day_first: Option<bool>) -> Option<Self> {
        // Chinese, Japanese and Korean put the half of the day before the clock.
        let has_any = |words: &str| words.split(' ').any(|word| written.contains(word));
        let halves = [("上午 午前 오전", " am"), ("下午 午後 오후", " pm")];
        let half = halves.into_iter().find(|(words, _)| has_any(words)).map_or("", |(_, half)| half);
        let read =
            |bound| Self::read(&format!("{written}{half}"), bound, |text| platform_date(text, is_day_first)).ok();
        let has_clock = read(Bound::First)?.clock.hour() == read(Bound::Last)?.clock.hour();
        read(bound).filter(|_| has_clock)
    }

    fn read(written: &str, bound: Bound, date: impl Fn(&str) -> Result<Date, &'static str>) -> Result<Self, String> {
        let fault =
            |cause: &str| format!("`{}` {cause}; write it like 2026-10-01 23:59", clipped(written.as_bytes(), 60));
        let plain =
            written.trim().nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect::<String>().to_lowercase();
        let last = if bound == Bound::Last { 59 } else { 0 };
        let with_clock = CLOCK.captures(&plain).map(|found| (date(&plain[..found.get_match().start()]), found));
        let (date, found) = match with_clock {
            Some((Ok(date), found)) => (date, found),
            // The last number is then the year, or the day.
            with_clock => {
                let cause = |own| {
                    with_clock.and_then(|(date, _)| date.err()).filter(|cause| *cause == AMBIGUOUS).unwrap_or(own)
                };
                let time = Time::constant(if last == 0 { 0 } else { 23 }, last, last, 0);
                return Ok(Self {
                    clock: date(&plain).map_err(|own| fault(cause(own)))?.to_datetime(time),
                    offset: None,
                });
            }
        };
        let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<i32>().ok());
        let (hour, minute) = match (number("packed"), found.name("packed").map_or(0, |digits| digits.len())) {
            (Some(packed), 3..) => (packed / 100, packed % 100),
            (Some(hour), _) if found.name("half").is_some() => (hour, 0),
            (Some(_), _) => return Err(fault(NO_DATE)),
            (None, _) => (number("hour").unwrap_or_default(), number("minute").unwrap_or_default()),
        };
        let hour = match found.name("half").map(|half| half.as_str()) {
            Some(half) if hour <= 12 => hour % 12 + if half == "p" { 12 } else { 0 },
            Some("a") => return Err(fault("has no such time of day")),
            _ => hour,
        };
        let second = number("second").map_or(last, |second| second as i8);
        let time = Time::new(hour as i8, minute as i8, second, 0).map_err(|_| fault("has no such time of day"))?;
        let east = number("hours").map(|hours| hours * 3600 + number("minutes").unwrap_or_default() * 60);
        let east = east.map(|east| if &found["sign"] == "-" { -east } else { east }).or(found.name("utc").map(|_| 0));
        let offset = east.map(Offset::from_seconds).transpose().map_err(|_| fault("has no such offset"))?;
        Ok(Self { clock: date.to_datetime(time), offset })
    }
}

const NO_DATE: &str = "is not a date of the calendar with its year";
const AMBIGUOUS: &str = "could have the day or the month first";

fn typed_date(text: &str) -> Result<Date, &'static str> {
    let words =
        text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !["", "at", "of", "de"].contains(word));
    let words: Vec<_> = words.map(plain_word).collect();
    // Jiff knows only the English months.
    if let [day, month, year] = words[..]
        && day.trim_end_matches('.').parse::<u8>().is_ok()
        && month.chars().all(char::is_alphabetic)
        && year.len() == 4
    {
        return platform_date(&words.join(" "), None);
    }
    // After a dot, a space parts no words.
    let text = words.iter().fold(String::new(), |text, word| match text.chars().last() {
        None | Some('.') => text + word,
        _ => text + "_" + word,
    });
    let read = |format: String| Date::strptime(format, &text).ok().filter(|date| YEARS.contains(&date.year()));
    let formats = TYPED_DATES.split(' ').flat_map(|date| ["", "%A_", "%a_"].map(|weekday| format!("{weekday}{date}")));
    let mut readings = formats.filter_map(read);
    let first = readings.next().ok_or(NO_DATE)?;
    if readings.all(|other| other == first) { Ok(first) } else { Err(AMBIGUOUS) }
}

/// `1st` is `1`, and `oct.` is `oct`.
fn plain_word(word: &str) -> &str {
    if !word.starts_with(|first: char| first.is_ascii_digit()) {
        return if word.starts_with("sept") && word.len() <= 5 { "sep" } else { word.trim_end_matches('.') };
    }
    ["st", "nd", "rd", "th"].into_iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word)
}

fn platform_date(text: &str, is_day_first: Option<bool>) -> Result<Date, &'static str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let digits = text.split(|c| !is_digit(c)).filter(|digits| !digits.is_empty());
    let numbers = digits.map(|digits| digits.parse::<i16>().map_err(|_| NO_DATE)).collect::<Result<Vec<_>, _>>()?;
    // A weekday may look like a month, as `mardi` does. The month is between the numbers, or else just before them.
    let (start, end) = text.find(is_digit).zip(text.rfind(is_digit)).ok_or(NO_DATE)?;
    let [before, between] = [&text[..start], &text[start..end]]
        .map(|part| part.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()));
    let named = match between.clone().next() {
        Some(_) => between.rev().find_map(month_called),
        None => before.rev().take(1).find_map(month_called),
    };
    let has_dots_or_words = !text[start..end].contains(['/', '-']);
    let (year, month, day) = match (named, &numbers[..], is_day_first) {
        (Some(month), &[year @ (1000..), day] | &[day, year], _) => (year, month, day),
        (None, &[year @ (1000..), month, day], _) => (year, month, day),
        (None, &[day, month, year], _) if has_dots_or_words || day > 12 || day == month => (year, month, day),
        (None, &[month, day @ (13..), year], _) | (None, &[month, day, year], Some(false)) => (year, month, day),
        (None, &[day, month, year], Some(true)) => (year, month, day),
        _ => return Err(NO_DATE),
    };
    let year = if year < 100 { year + 2000 } else { year };
    let date = || Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().filter(|date| YEARS.contains(&date.year())).ok_or(NO_DATE)
}

fn month_called(word: &str) -> Option<i16> {
    let names = MONTHS.iter().zip(1..).flat_map(|(names, month)| names.split(' ').map(move |name| (name, month)));
    names.filter(|(name, _)| word.starts_with(name)).max_by_key(|(name, _)| name.len()).map(|(_, month)| month)
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, Bound::First)
    }
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // Results of earlier releases may hold any year.
        let stored = Pieces::parse(&text).map_err(|cause| cause.to_string())?;
        Ok(Self {
            clock: stored.date().to_datetime(stored.time().unwrap_or_default()),
            offset: stored.to_numeric_offset(),
        })
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        format!("{}{}", moment.clock, moment.zone())
    }
}

impl Moment {
    fn zone(self) -> String {
        let minutes = self.offset.map(|offset| offset.seconds() / 60);
        let sign = |minutes| if minutes < 0 { '-' } else { '+' };
        minutes.map(|it| format!("{}{:02}:{:02}", sign(it), it.abs() / 60, it.abs() % 60)).unwrap_or_default()
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let clock = self.clock.strftime(if self.clock.second() == 0 { "%F %R" } else { "%F %T" });
        f.write_str(format!("{clock} {}", self.zone()).trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_person_types_is_read_or_refused() {
        for (written, read) in [
            ("2026-10-01T21:35:07Z", "2026-10-01T21:35:07+00:00"),
            ("2026/10/1 21:35 UTC+2", "2026-10-01T21:35:00+02:00"),
            ("October 1st, 2026 at 12:05 a.m.", "2026-10-01T00:05:00"),
            ("Thursday, 1 October 2026, 9:35\u{202f}PM", "2026-10-01T21:35:00"),
            ("01.10.2026 21:35 Uhr", "2026-10-01T21:35:00"),
            ("1. 10. 2026", "2026-10-01T00:00:00"),
            ("10/13/26 9 pm", "2026-10-13T21:00:00"),
            ("13/10/2026", "2026-10-13T00:00:00"),
            ("13-Oct-26", "2026-10-13T00:00:00"),
            ("1 de octubre de 2026, 21:35", "2026-10-01T21:35:00"),
            ("1. März 2026", "2026-03-01T00:00:00"),
            ("Sept. 1, 2026", "2026-09-01T00:00:00"),
            ("2026年10月1日 21:35", "2026-10-01T21:35:00"),
        ] {
            assert_eq!(written.parse::<Moment>().map(String::from).as_deref(), Ok(read), "{written}");
            assert_eq!(Moment::try_from(read.to_owned()).map(String::from).as_deref(), Ok(read));
        }
        for (written, cause) in [
            ("10/1/2026 21:35", AMBIGUOUS),
            ("10/1/2026", AMBIGUOUS),
            ("26/10/15", AMBIGUOUS),
            ("2026-10-01 25:00", "time of day"),
            ("2026-10-01 13:00 am", "time of day"),
        ] {
            assert!(written.parse::<Moment>().is_err_and(|error| error.contains(cause)), "{written}");
        }
        let no_dates = "Oct 15, 5pm|Oct 15 17:00|15 Oct 23|Oct 2026|15.10.|2026-02-30|Friday, 1 October 2026|\
            1 October 2026 noon|before 1 October 2026|2026-10-01 21:35 CET|2026-10-01 CET 21:35|46296.99|";
        for written in no_dates.split('|') {
            assert!(written.parse::<Moment>().is_err_and(|error| error.contains(NO_DATE)), "{written}");
        }
    }

    #[test]
    fn platforms_write_in_many_languages() {
        let read = |written, order| Moment::of_platform(written, Bound::First, order).map(String::from);
        for written in [
            "Nov 3, 2026 935 PM",
            "mardi 3 nov. 2026 21 h 35",
            "martes, 3 de noviembre de 2026, 21:35",
            "tiistai, 3. marraskuuta 2026, 21:35",
            "вторник, 3 ноября 2026, 21:35",
            "2026年11月3日 星期二 21:35",
            "화요일, 3 11월 2026, 오후 9:35",
            "03.11.26 21:35",
        ] {
            assert_eq!(read(written, None).as_deref(), Some("2026-11-03T21:35:00"), "{written}");
        }
        assert_eq!(read("11/3/2026 21:35", Some(false)).as_deref(), Some("2026-11-03T21:35:00"));
        assert_eq!(read("2026-10-01 21:35:07.123456000 -07:00", None).as_deref(), Some("2026-10-01T21:35:07-07:00"));
        for written in ["11/3/2026 21:35", "3 November 2026", "mardi, 3 listopada 2026, 21:35", "3 Nov 2569 21:35", "-"]
        {
            assert_eq!(read(written, None), None, "{written}");
        }
    }
}
