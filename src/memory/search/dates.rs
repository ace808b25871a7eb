//! The days, months and years that a query names.

use jiff::Span;
use jiff::civil::Date;
use jiff::tz::TimeZone;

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

pub(super) enum Period {
    /// The first day and the last.
    Days(Date, Date),
    /// A month, or a day of it, in any year.
    Yearly(i8, Option<i8>),
}

fn days_after(date: Date, days: i64) -> Date {
    date.saturating_add(Span::new().days(days))
}

fn month_of(year: i16, month: i8) -> Option<Period> {
    Date::new(year, month, 1).ok().map(|first| Period::Days(first, first.last_of_month()))
}

impl Period {
    /// Whether a session between these days lies in it, or in the week after, when it is talked of.
    fn covers(&self, first: Date, last: Date) -> bool {
        match *self {
            Self::Days(from, to) => last >= from && first <= days_after(to, 7),
            Self::Yearly(month, day) => {
                [first.year() - 1, first.year(), last.year()].into_iter().any(|year| {
                    let day = day
                        .and_then(|day| Date::new(year, month, day).ok())
                        .map(|it| Self::Days(it, it));
                    day.or_else(|| month_of(year, month)).is_some_and(|it| it.covers(first, last))
                })
            }
        }
    }
}

fn local(millisecond: i64) -> Date {
    time::of_millisecond(millisecond).to_zoned_datetime(TimeZone::system()).date()
}

/// Whether a session between these times lies in one of `periods`.
pub(super) fn cover(periods: &[Period], first: i64, last: i64) -> bool {
    periods.iter().any(|period| period.covers(local(first), local(last)))
}

/// "yesterday", "last week" and the like.
fn relative(before: &str, word: &str) -> Option<Period> {
    let today = || local(time::now().as_millisecond());
    match (before, word) {
        (_, "today") => Some(Period::Days(today(), today())),
        (_, "yesterday") => Some(Period::Days(days_after(today(), -1), today())),
        ("this", "week") => Some(Period::Days(days_after(today(), -7), today())),
        ("last", "week") => Some(Period::Days(days_after(today(), -14), days_after(today(), -7))),
        ("this", "month") => month_of(today().year(), today().month()),
        ("last", "month") => Some(days_after(today().first_of_month(), -1))
            .and_then(|it| month_of(it.year(), it.month())),
        _ => None,
    }
}

pub(super) fn named_in(query: &str) -> Vec<Period> {
    let query = query.to_lowercase();
    let words: Vec<_> = query
        .split(|it: char| !it.is_ascii_alphanumeric() && it != '-')
        .filter(|it| !it.is_empty() && *it != "of")
        .take(200)
        .collect();
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |at| word(at).parse::<i16>().ok().filter(|it| (1970..2200).contains(it));
    let day = |at| {
        word(at)
            .trim_end_matches(['s', 't', 'n', 'd', 'r', 'h'])
            .parse::<i8>()
            .ok()
            .filter(|it| (1..32).contains(it))
    };
    let dated = |at: usize| {
        if let Some(date) = word(at).parse().ok().filter(|_| word(at).len() == 10) {
            return Some(Period::Days(date, date));
        }
        if let Some((year, month)) =
            word(at).split_once('-').filter(|(year, month)| (year.len(), month.len()) == (4, 2))
        {
            return month_of(year.parse().ok()?, month.parse().ok()?);
        }
        let before = at.wrapping_sub(1);
        let Some(month) = MONTHS.iter().position(|it| *it == word(at) || it[..3] == *word(at))
        else {
            return relative(word(before), word(at));
        };
        let (month, year) =
            (month as i8 + 1, year(at + 1).or_else(|| day(at + 1).and(year(at + 2))));
        match (day(at + 1).or(day(before)), year) {
            (Some(day), Some(year)) => {
                Date::new(year, month, day).ok().map(|it| Period::Days(it, it))
            }
            (None, Some(year)) => month_of(year, month),
            // "may" and "march" are also verbs.
            (None, None)
                if !matches!(
                    word(before),
                    "in" | "during" | "last" | "early" | "late" | "since"
                ) && (word(at).len() == 3 || month == 3) =>
            {
                None
            }
            (day, None) => Some(Period::Yearly(month, day)),
        }
    };
    let periods: Vec<_> = (0..words.len()).filter_map(dated).collect();
    if !periods.is_empty() {
        return periods;
    }
    let whole =
        |year| Date::new(year, 1, 1).ok().map(|first| Period::Days(first, first.last_of_year()));
    (0..words.len()).filter_map(year).filter_map(whole).collect()
}
