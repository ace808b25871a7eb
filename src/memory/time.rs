//! Times as people type and read them.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::json::write::quoted;

const SPELLINGS: &str = "a date such as 2026-04-03, or a time such as 2026-04-03T09:30:00Z or 2026-04-03T09:30:00+02:00";
const DATE_LENGTH: usize = "2026-04-03".len();

/// A moment or a whole day.
#[derive(Clone, Copy, Debug)]
pub(crate) enum When {
    Day(Date),
    Moment(Timestamp),
}

/// Tells whether `text` begins with a date that has its dashes. `jiff` would also read `20260403`.
fn begins_with_date(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, ..])
}

/// Reads a span such as `12h` or `30d`. It is `None` if `text` is no span at all.
fn parse_span(text: &str) -> Result<Option<Span>, String> {
    if text.strip_suffix(['m', 'M']).is_some_and(|count| count.trim().parse::<u64>().is_ok()) {
        return Err(format!(
            "{} can be read two ways; write {text}o for months or {text}in for minutes",
            quoted(text)
        ));
    }
    Ok(text.parse().ok())
}

impl When {
    /// Reads a date, a time, `today`, `yesterday`, or a span such as `7d`, which means so long ago.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let not_a_time = match Self::parse_absolute(text) {
            Ok(when) => return Ok(when),
            Err(message) => message,
        };
        let now = local(now());
        let when = if text.eq_ignore_ascii_case("today") {
            Ok(Self::Day(now.date()))
        } else if text.eq_ignore_ascii_case("yesterday") {
            now.date().yesterday().map(Self::Day)
        } else if let Some(span) = parse_span(text)? {
            // `-7d` and `7d ago` are negative spans, and mean the past as well.
            now.checked_sub(span.abs()).map(|then| Self::Moment(then.timestamp()))
        } else {
            return Err(
                not_a_time + ", or today, yesterday, or how long ago, such as 12h, 7d or 2w"
            );
        };
        when.map_err(|_| format!("{} is before the calendar begins; write less", quoted(text)))
    }

    /// Reads only a date or a time. Facts use this, since a span there counts into the future.
    pub(crate) fn parse_absolute(text: &str) -> Result<Self, String> {
        let parsed = if !begins_with_date(text) {
            None
        } else if text.len() == DATE_LENGTH {
            text.parse().ok().map(Self::Day)
        } else {
            text.parse().ok().map(Self::Moment)
        };
        parsed.ok_or_else(|| {
            format!("{} is not a time that can be read; write {SPELLINGS}", quoted(text))
        })
    }

    /// Returns the first moment that it covers. A day begins at midnight, local time.
    pub(crate) fn start(self) -> Timestamp {
        match self {
            Self::Day(date) => date
                .to_zoned_datetime(TimeZone::system())
                .map_or(Timestamp::MAX, |midnight| midnight.timestamp()),
            Self::Moment(time) => time,
        }
    }

    /// Returns the last millisecond that it covers.
    fn last_millisecond(self) -> i64 {
        match self {
            Self::Day(date) => match date.tomorrow() {
                Ok(next_day) => Self::Day(next_day).start().as_millisecond() - 1,
                Err(_) => i64::MAX,
            },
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
        let not_a_time = match When::parse_absolute(text) {
            Ok(when) => return Ok(Self::At(when)),
            Err(message) => message,
        };
        match parse_span(text)? {
            Some(span) => Ok(Self::After(span)),
            None => Err(not_a_time + ", or a span such as 12h, 30d, 2w or 6mo"),
        }
    }

    /// Returns the end of something that began at `since`, or `None` if it is beyond the calendar.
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

/// Returns the time that is so many milliseconds after 1970, or 1970 if it is beyond the calendar.
pub(crate) fn of_millisecond(time: i64) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or(Timestamp::UNIX_EPOCH)
}

/// Reads the clock, to the millisecond.
pub(crate) fn now() -> Timestamp {
    of_millisecond(Timestamp::now().as_millisecond())
}

/// Has another thread find this machine's time zone. That takes a fifth of a search's time, since
/// it lists all the zones that the system has.
pub(crate) fn find_zone_meanwhile() {
    // Without the thread, the zone is found when it is first needed.
    let _ = std::thread::Builder::new().spawn(TimeZone::system);
}

/// Returns `time` in the zone that this machine is set to.
pub(crate) fn local(time: Timestamp) -> ZonedDateTime {
    time.to_zoned_datetime(TimeZone::system())
}

/// Writes the local date.
pub(crate) fn day(time: Timestamp) -> String {
    local(time).date().to_string()
}

/// Writes the local date and time, to the minute.
pub(crate) fn minute(time: Timestamp) -> String {
    local(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Returns the milliseconds from the start of `since` to the end of `until`.
pub(crate) fn between(since: Option<When>, until: Option<When>) -> RangeInclusive<i64> {
    let first = since.map_or(i64::MIN, |since| since.start().as_millisecond());
    let last = until.map_or(i64::MAX, When::last_millisecond);
    first..=last
}
