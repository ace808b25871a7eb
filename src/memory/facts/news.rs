//! Which facts a session has not been told.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Fact, Ledger, holding, unhidden};
use crate::failure::Outcome;

/// What was so when a session was last told. Each pair is of the project's facts, then of those
/// for everywhere, and each time is in milliseconds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    stamps: [String; 2],
    /// How many events there were, and when the first was written, which `forget` would change.
    counts: [(usize, i64); 2],
    time: i64,
    next_expiry: Option<i64>,
}

impl Ledger {
    /// The facts that have changed or expired since `mark`, the latest written first, and moves the
    /// mark. With none, that is all that are not retired. If there are none it costs two `stat`s.
    pub(crate) fn news(&self, mark: &mut Option<Mark>, now: Timestamp) -> Outcome<Vec<Fact>> {
        let (ledgers, time) = ([self.clone(), self.everywhere()], now.as_millisecond());
        let stamps = ledgers.each_ref().map(|it| it.bank.stamp_of(&it.name()));
        if mark
            .as_ref()
            .is_some_and(|it| it.stamps == stamps && it.next_expiry.is_none_or(|next| time < next))
        {
            return Ok(Vec::new());
        }
        let events = [ledgers[0].events()?, ledgers[1].events()?];
        let counts = events
            .each_ref()
            .map(|it| (it.len(), it.first().map_or(0, |it| it.recorded.as_millisecond())));
        let mut changed = std::collections::HashSet::new();
        for (at, events) in events.iter().enumerate() {
            let told = mark
                .as_ref()
                .map(|it| it.counts[at])
                .filter(|it| it.1 == counts[at].1)
                .map_or(0, |it| it.0);
            changed.extend(events.iter().skip(told).map(|it| (it.key.clone(), it.is_everywhere())));
        }
        let mut facts = unhidden(events.into_iter().flat_map(|it| holding(it, None)).collect());
        let expiry = |fact: &Fact| fact.until.map(Timestamp::as_millisecond);
        let next_expiry = facts.iter().filter_map(expiry).filter(|&it| it > time).min();
        facts.retain(|fact| match mark {
            None => !fact.is_retired,
            // Retiring a project's fact uncovers the one for everywhere.
            Some(mark) => {
                [false, fact.is_everywhere()]
                    .into_iter()
                    .any(|it| changed.contains(&(fact.key.clone(), it)))
                    || expiry(fact).is_some_and(|it| mark.time < it && it <= time)
            }
        });
        facts.sort_by_key(|it| std::cmp::Reverse(it.recorded));
        *mark = Some(Mark { stamps, counts, time, next_expiry });
        Ok(facts)
    }
}
