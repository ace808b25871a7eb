//! `--since` and `--until` with times that count back from now.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::claude::*;

/// Imports one conversation about wombats for each name, which took place so many hours ago.
fn with_conversations(ages: &[(&str, i64)]) -> Claude {
    let claude = Claude::new();
    for (session, hours) in ages {
        let time = Timestamp::now() - SignedDuration::from_hours(*hours);
        let line = json!({
            "type": "user", "message": user(&format!("wombats, {session}")), "uuid": session,
            "timestamp": format!("{time:.3}"), "sessionId": session, "cwd": claude.path("app"),
        });
        claude.write(format!(".claude/projects/p/{session}.jsonl"), format!("{line}\n"));
    }
    claude.out(&["import"]);
    claude
}

fn found(claude: &Claude, options: &[&str]) -> Vec<String> {
    let hits = claude.json(&[&["search", "--all", "wombats"], options].concat());
    let mut sessions: Vec<_> =
        hits.iter().map(|hit| hit["session"].as_str().unwrap().to_owned()).collect();
    sessions.sort();
    sessions
}

#[test]
fn a_span_means_so_long_ago() {
    let claude = with_conversations(&[("hour", 1), ("days", 72), ("weeks", 240)]);
    assert_eq!(found(&claude, &["--since=12h"]), ["hour"]);
    assert_eq!(found(&claude, &["--since=7d"]), ["days", "hour"]);
    assert_eq!(found(&claude, &["--since=7 days ago"]), ["days", "hour"]);
    assert_eq!(found(&claude, &["--since=2w", "--until=2d"]), ["days", "weeks"]);
}

#[test]
fn today_and_yesterday_are_whole_days() {
    let day = || Timestamp::now().as_second() / 86_400;
    loop {
        let began = day();
        let claude = with_conversations(&[("today", 0), ("yesterday", 24), ("before", 48)]);
        let today = found(&claude, &["--since=today"]);
        let yesterday = found(&claude, &["--since=yesterday", "--until=Yesterday"]);
        // A run across midnight shows nothing, and is repeated.
        if day() == began {
            assert_eq!(today, ["today"]);
            assert_eq!(yesterday, ["yesterday"]);
            return;
        }
    }
}

#[test]
fn a_time_that_cannot_be_read_is_refused_with_the_spellings() {
    let claude = Claude::new();
    for (time, words) in
        [("tomorrow", "yesterday"), ("6m", "6mo for months"), ("19000y", "before the calendar")]
    {
        let ran = claude.run(&["search", "--since", time, "wombats"]);
        assert_eq!(ran.status, 2);
        assert_has(&ran.said, words);
    }
}
