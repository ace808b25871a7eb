//! Which facts a conversation has not been told.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fact::Fact;
use super::{Ledger, holding, without_hidden};
use crate::memory::Result;

/// How the facts stood when a conversation was last told. Times are in milliseconds since 1970.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    of_project: ScopeMark,
    everywhere: ScopeMark,
    time: i64,
    /// When the next fact expires.
    next_expiry: Option<i64>,
}

/// How one scope of the journal stood.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct ScopeMark {
    stamp: String,
    revisions: usize,
    /// When its first revision was written. That differs if the scope was forgotten and begun anew.
    began: i64,
}

impl ScopeMark {
    fn new(stamp: String, revisions: &[Fact]) -> Self {
        let began = revisions.first().map_or(0, |fact| fact.recorded.as_millisecond());
        Self { stamp, revisions: revisions.len(), began }
    }

    /// The keys of those of `revisions` that were written after `earlier`. This is their mark.
    fn keys_written_since(&self, earlier: &Self, revisions: &[Fact]) -> HashSet<String> {
        let known = if earlier.began == self.began { earlier.revisions } else { 0 };
        revisions.iter().skip(known).map(|fact| fact.key.clone()).collect()
    }
}

fn expiry(fact: &Fact) -> Option<i64> {
    fact.until.map(Timestamp::as_millisecond)
}

impl Ledger {
    /// The facts that have changed or expired since `mark`, the latest written first. It moves the
    /// mark. Without a mark they are all that are not retired. If there is no news, it costs two
    /// calls of `stat`, which matters since it runs at every prompt.
    pub(crate) fn news(&self, mark: &mut Option<Mark>, now: Timestamp) -> Result<Vec<Fact>> {
        let time = now.as_millisecond();
        let project_stamp = self.journal.stamp(&self.own_scope());
        let everywhere_stamp = self.journal.stamp(&self.everywhere_scope());
        if let Some(mark) = mark
            && mark.of_project.stamp == project_stamp
            && mark.everywhere.stamp == everywhere_stamp
            && mark.next_expiry.is_none_or(|expiry| time < expiry)
        {
            return Ok(Vec::new());
        }

        let project_revisions = self.journal.read(&self.own_scope())?;
        let everywhere_revisions = self.journal.read(&self.everywhere_scope())?;
        let of_project = ScopeMark::new(project_stamp, &project_revisions);
        let everywhere = ScopeMark::new(everywhere_stamp, &everywhere_revisions);
        let earlier = mark.clone().unwrap_or_default();
        let changed_here = of_project.keys_written_since(&earlier.of_project, &project_revisions);
        let changed_everywhere =
            everywhere.keys_written_since(&earlier.everywhere, &everywhere_revisions);

        let mut facts = holding(project_revisions, None);
        facts.extend(holding(everywhere_revisions, None));
        let mut facts = without_hidden(facts);
        let next_expiry = facts.iter().filter_map(expiry).filter(|&expiry| expiry > time).min();
        if mark.is_none() {
            facts.retain(|fact| !fact.is_retired);
        } else {
            facts.retain(|fact| {
                // Retiring a project's fact uncovers the one for everywhere, which is then news too.
                changed_here.contains(&fact.key)
                    || (fact.is_everywhere() && changed_everywhere.contains(&fact.key))
                    || expiry(fact).is_some_and(|expiry| earlier.time < expiry && expiry <= time)
            });
        }
        facts.sort_by_key(|fact| Reverse(fact.recorded));
        *mark = Some(Mark { of_project, everywhere, time, next_expiry });
        Ok(facts)
    }
}
