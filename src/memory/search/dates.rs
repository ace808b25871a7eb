//! The days, months and years that a query names.

use std::ops::Range;

use jiff::Span;
use jiff::civil::Date;

use crate::memory::time;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A month may be named by this many of its letters.
const SHORT_MONTH: usize = 3;
/// A number outside this range is a port or a count, and no year.
const YEARS: Range<i16> = 1970..2200;
const DAYS_OF_MONTH: Range<i8> = 1..32;
const WEEK: i64 = 7;
/// Dates are looked for in this many words of a query. What comes later was pasted, not asked.
const MOST_WORDS: usize = 200;

pub(super) enum Period {
    Days {
        first: Date,
        last: Date,
    },
    /// This is a month, or a day of it, in any year.
    Yearly {
        month: i8,
        day: Option<i8>,
    },
}

fn days_after(date: Date, days: i64) -> Date {
    date.saturating_add(Span::new().days(days))
}

fn local_date(millisecond: i64) -> Date {
    time::local(time::of_millisecond(millisecond)).date()
}

impl Period {
    fn day(year: i16, month: i8, day: i8) -> Option<Self> {
        let date = Date::new(year, month, day).ok()?;
        Some(Self::Days { first: date, last: date })
    }

    fn month(year: i16, month: i8) -> Option<Self> {
        let first = Date::new(year, month, 1).ok()?;
        Some(Self::Days { first, last: first.last_of_month() })
    }

    fn year(year: i16) -> Option<Self> {
        let first = Date::new(year, 1, 1).ok()?;
        Some(Self::Days { first, last: first.last_of_year() })
    }

    /// Tells whether a session from the day `began` to the day `ended` lies in the period. The
    /// week after counts too, because that is when people talk of what happened.
    fn covers(&self, began: Date, ended: Date) -> bool {
        match *self {
            Self::Days { first, last } => ended >= first && began <= days_after(last, WEEK),
            Self::Yearly { month, day } => {
                [began.year() - 1, began.year(), ended.year()].into_iter().any(|year| {
                    let of_day = day.and_then(|day| Self::day(year, month, day));
                    let period = of_day.or_else(|| Self::month(year, month));
                    period.is_some_and(|period| period.covers(began, ended))
                })
            }
        }
    }
}

/// Tells whether a session from the millisecond `first` to `last` lies in one of `periods`.
pub(super) fn cover(periods: &[Period], first: i64, last: i64) -> bool {
    periods.iter().any(|period| period.covers(local_date(first), local_date(last)))
}

/// Reads "yesterday", "last week" and the like.
fn relative_period(before: &str, word: &str) -> Option<Period> {
    // The time zone is loaded only for a query that needs it.
    let today = || time::local(time::now()).date();
    let days_ago = |first: i64, last: i64| {
        Some(Period::Days { first: days_after(today(), -first), last: days_after(today(), -last) })
    };
    match (before, word) {
        (_, "today") => days_ago(0, 0),
        (_, "yesterday") => days_ago(1, 0),
        ("this", "week") => days_ago(WEEK, 0),
        ("last", "week") => days_ago(2 * WEEK, WEEK),
        ("this", "month") => Period::month(today().year(), today().month()),
        ("last", "month") => {
            let its_last_day = days_after(today().first_of_month(), -1);
            Period::month(its_last_day.year(), its_last_day.month())
        }
        _ => None,
    }
}

/// Reads `2026-04-03` or `2026-04`.
fn numeric_period(word: &str) -> Option<Period> {
    if word.len() == "2026-04-03".len() {
        let date = word.parse().ok()?;
        return Some(Period::Days { first: date, last: date });
    }
    let (year, month) = word.split_once('-')?;
    if year.len() != 4 || month.len() != 2 {
        return None;
    }
    Period::month(year.parse().ok()?, month.parse().ok()?)
}

fn year_in(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| YEARS.contains(year))
}

/// Reads a day of the month, such as `3` or `3rd`.
fn day_in(word: &str) -> Option<i8> {
    let digits = word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
    digits.parse().ok().filter(|day| DAYS_OF_MONTH.contains(day))
}

fn month_in(word: &str) -> Option<i8> {
    let position = MONTHS.iter().position(|name| *name == word || name[..SHORT_MONTH] == *word)?;
    Some(position as i8 + 1)
}

/// Reads the period that the word at `at` names, together with the words around it.
fn period_at(words: &[&str], at: usize) -> Option<Period> {
    let word_at = |offset| {
        let position = at.checked_add_signed(offset);
        position.and_then(|position| words.get(position).copied()).unwrap_or_default()
    };
    let word = words[at];
    let before = word_at(-1);
    let Some(month) = month_in(word) else {
        return numeric_period(word).or_else(|| relative_period(before, word));
    };
    let day_after = day_in(word_at(1));
    let year = year_in(word_at(if day_after.is_some() { 2 } else { 1 }));
    let day = day_after.or(day_in(before));
    // "May" and "march" are also verbs, and "dec" or "sep" may be a name from code.
    let is_ambiguous = word.len() == SHORT_MONTH || word == "march";
    let is_introduced = matches!(before, "in" | "during" | "last" | "early" | "late" | "since");
    match (day, year) {
        (Some(day), Some(year)) => Period::day(year, month, day),
        (None, Some(year)) => Period::month(year, month),
        (None, None) if is_ambiguous && !is_introduced => None,
        (day, None) => Some(Period::Yearly { month, day }),
    }
}

/// Finds the periods that `query` names. A year alone counts only if nothing finer is named.
pub(super) fn named_in(query: &str) -> Vec<Period> {
    let query = query.to_lowercase();
    let words: Vec<_> = query
        .split(|char: char| !char.is_ascii_alphanumeric() && char != '-')
        .filter(|word| !word.is_empty() && *word != "of")
        .take(MOST_WORDS)
        .collect();
    let periods: Vec<_> = (0..words.len()).filter_map(|at| period_at(&words, at)).collect();
    if !periods.is_empty() {
        return periods;
    }
    words.into_iter().filter_map(year_in).filter_map(Period::year).collect()
}
