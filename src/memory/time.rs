//! Times as people type and read them.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::json::write::quoted;

const SPELLINGS: &str = "a date such as 2026-04-03, or a time such as 2026-04-03T09:30:00Z or 2026-04-03T09:30:00+02:00";

/// A moment or a whole day.
#[derive(Clone, Copy, Debug)]
pub(crate) enum When {
    Day(Date),
    Moment(Timestamp),
}

impl When {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let has_date = text.as_bytes().get(..10).is_some_and(|it| it[4] == b'-' && it[7] == b'-');
        let parsed = match text.len() {
            _ if !has_date => None,
            10 => text.parse().ok().map(Self::Day),
            _ => text.parse().ok().map(Self::Moment),
        };
        parsed.ok_or_else(|| {
            format!("{} is not a time that can be read; write {SPELLINGS}", quoted(text))
        })
    }

    /// A day begins at midnight, local time.
    pub(crate) fn start(self) -> Timestamp {
        match self {
            Self::Day(date) => date
                .to_zoned_datetime(TimeZone::system())
                .map_or(Timestamp::MAX, |it| it.timestamp()),
            Self::Moment(time) => time,
        }
    }

    /// The last millisecond that it covers.
    fn last_millisecond(self) -> i64 {
        match self {
            Self::Day(date) => {
                date.tomorrow().map_or(i64::MAX, |it| Self::Day(it).start().as_millisecond() - 1)
            }
            Self::Moment(time) => time.as_millisecond(),
        }
    }
}

/// When something ends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Until {
    At(When),
    After(Span),
}

impl Until {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        if text.strip_suffix(['m', 'M']).is_some_and(|it| it.trim().parse::<u64>().is_ok()) {
            return Err(format!(
                "{} can be read two ways; write {text}o for months or {text}in for minutes",
                quoted(text)
            ));
        }
        When::parse(text).map(Self::At).or_else(|why| {
            text.parse()
                .map(Self::After)
                .map_err(|_| why + ", or a span such as 12h, 30d, 2w or 6mo")
        })
    }

    /// `None` if that is beyond the calendar.
    pub(crate) fn counted_from(self, since: Timestamp) -> Option<Timestamp> {
        match self {
            Self::At(when) => Some(when.start()),
            // Counted in UTC, a day is 24 hours wherever the write is repeated.
            Self::After(span) => {
                Some(since.to_zoned_datetime(TimeZone::UTC).checked_add(span).ok()?.timestamp())
            }
        }
    }
}

pub(crate) fn of_millisecond(time: i64) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or(Timestamp::UNIX_EPOCH)
}

/// The clock, to the millisecond.
pub(crate) fn now() -> Timestamp {
    of_millisecond(Timestamp::now().as_millisecond())
}

/// The local date.
pub(crate) fn day(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).date().to_string()
}

/// The local date and time, to the minute.
pub(crate) fn minute(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The milliseconds from the start of `since` to the end of `until`.
pub(crate) fn between(since: Option<When>, until: Option<When>) -> std::ops::RangeInclusive<i64> {
    since.map_or(i64::MIN, |it| it.start().as_millisecond())
        ..=until.map_or(i64::MAX, When::last_millisecond)
}
