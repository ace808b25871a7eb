//! Writing the next revision of a fact.

use jiff::Timestamp;

use super::{Author, Fact, Ledger, layout, read};
use crate::bank::{LockWait, OnRefusal, Writer};
use crate::convert::batches::listed;
use crate::failure::{Failure, Outcome};
use crate::json::write::quoted;
use crate::memory::text::cut;
use crate::memory::time::{Until, When};

pub(crate) enum Action {
    Set {
        value: String,
        until: Option<Until>,
    },
    /// `by` is the key of the fact that replaces it.
    Retire {
        by: Option<String>,
    },
}

pub(crate) struct Change {
    pub(crate) key: String,
    pub(crate) action: Action,
    pub(crate) source: String,
    pub(crate) since: Option<When>,
    /// The revision that the writer has read; 0 for none.
    pub(crate) expect: u64,
    pub(crate) writer: Author,
}

pub(super) fn refuse_empty(what: &str, text: &str) -> Outcome {
    let advice = match what {
        "value" => "to end a fact, retire it",
        "source" => "say who or what said so",
        _ => "name the fact, such as deploy.day",
    };
    if text.trim().is_empty() {
        Err(Failure::Message(format!("the {what} is empty; {advice}")))
    } else {
        Ok(())
    }
}

impl Change {
    fn refusal(&self, cause: String) -> Failure {
        Failure::at(
            format_args!("fact {}", quoted(&cut(&self.key, 100))),
            cause + "; nothing was written",
        )
    }

    /// The revision that it makes after `previous`, if it is written at `now`.
    fn after(&self, ledger: &Ledger, previous: Option<&Fact>, now: Timestamp) -> Outcome<Fact> {
        let floor = previous.map_or(Timestamp::MIN, |it| it.since);
        let since = self.since.map_or(now.max(floor), When::start);
        if since > now.max(floor) {
            return Err(self.refusal(format!(
                "since ({since}) is in the future; set the fact once it is true"
            )));
        }
        if since < floor {
            return Err(self.refusal(format!("since ({since}) is before the previous revision's ({floor}); give that or a later one")));
        }
        let (value, until, by) = match &self.action {
            Action::Set { value, until } => (value.clone(), *until, None),
            Action::Retire { .. } if previous.is_none() => {
                return Err(
                    self.refusal("it was never set, so it cannot be retired; check the key".into())
                );
            }
            Action::Retire { by } => (String::new(), None, by.clone()),
        };
        let too_far = || self.refusal("until is beyond the year 9999; give an earlier one".into());
        let until = until.map(|it| it.counted_from(since).ok_or_else(too_far)).transpose()?;
        if let Some(until) = until.filter(|&until| until <= since) {
            return Err(self.refusal(format!("until ({until}) is not after since ({since}); give a later until or an earlier since")));
        }
        Ok(Fact {
            owner: ledger.owner.clone(),
            project: ledger.project.clone(),
            key: self.key.clone(),
            revision: self.expect + 1,
            is_retired: matches!(self.action, Action::Retire { .. }),
            value,
            source: self.source.clone(),
            since,
            until,
            by: by.unwrap_or_default(),
            writer: self.writer,
            recorded: now,
        })
    }

    /// The revision to answer with, and whether it is new. `history` is that of the key.
    fn settle(&self, ledger: &Ledger, history: &[Fact], now: Timestamp) -> Outcome<(Fact, bool)> {
        let current = history.last().map_or(0, |it| it.revision);
        if current == self.expect {
            return Ok((self.after(ledger, history.last(), now)?, true));
        }
        if let Some((latest, earlier)) = history.split_last().filter(|_| current - 1 == self.expect)
            && self.after(ledger, earlier.last(), latest.recorded).is_ok_and(|it| it == *latest)
        {
            return Ok((latest.clone(), false));
        }
        let option = if self.writer == Author::User { "--expect=" } else { "expect " };
        let cause = format!("the current revision is {current}, not {}", self.expect);
        Err(self.refusal(format!(
            "{cause}; read the fact, and if it should still change, give {option}{current}"
        )))
    }
}

impl Ledger {
    /// Writes `change`, unless it repeats the latest write. Returns the revision that it stands for.
    pub(crate) fn write(
        &self,
        change: &Change,
        clock: impl Fn() -> Timestamp,
        lock_wait: LockWait<'_>,
    ) -> Outcome<Fact> {
        refuse_empty("key", &change.key)?;
        match &change.action {
            Action::Set { value, .. } => refuse_empty("value", value)?,
            Action::Retire { by } => {
                by.iter().try_for_each(|by| refuse_empty("key that replaces it", by))?
            }
        }
        refuse_empty("source", &change.source)?;
        // A refusal creates no bank.
        change.settle(self, &self.history(&change.key)?, clock())?;

        let mut writer = Writer::lock(&self.bank.root, lock_wait)?;
        let mut input = writer.open_input(&self.name())?;
        let mut history = read(&input, u64::MAX)?;
        history.retain(|it| it.key == change.key);
        let (fact, is_new) = change.settle(self, &history, clock())?;
        if is_new {
            let mut values = listed::<_, Failure>([fact.to_json("\"\"")]);
            writer.store(&mut input, layout(), &mut values, OnRefusal::STORE_NOTHING)?;
        }
        Ok(fact)
    }
}
