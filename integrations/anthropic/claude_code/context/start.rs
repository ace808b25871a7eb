//! The sheets at the start of a conversation. They are read from the banks, and need no index.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Instant;

use super::super::install;
use super::super::problems::{self, Problem};
use super::{CAP, Event, Hook, TALLY, Told, left_out, opening};
use crate::failure::{Failure, Outcome};
use crate::memory::brief::{Sheet, field};
use crate::memory::text::{one_line, units};
use crate::memory::turn::{Role, Turn};
use crate::memory::{Memory, PROGRAM, Session, project, time};

const RECENT: usize = 2_900;
const CONVERSATIONS: usize = 12;
const ASKED: usize = 4_000;
/// A path, a command or a problem is shorter than this, unless somebody has worked at it.
const LONG: usize = 700;

pub(super) struct Start<'a> {
    pub(super) hook: &'a Hook,
    pub(super) memory: Option<&'a Memory>,
    pub(super) event: &'a Event,
    pub(super) failure: Option<&'a Failure>,
    pub(super) deadline: Instant,
}

/// `path` as one word of a shell's command.
fn word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

impl Start<'_> {
    pub(super) fn sheets(&self, facts: Outcome<Sheet>, is_after_compaction: bool) -> Vec<Sheet> {
        let sessions = self.memory.map_or(Ok(Vec::new()), Memory::sessions);
        let mut unread: Vec<_> =
            facts.as_ref().err().into_iter().chain(sessions.as_ref().err()).cloned().collect();
        let (own, others): (Vec<_>, Vec<_>) = sessions
            .unwrap_or_default()
            .into_iter()
            .partition(|it| Some(&it.key) == self.event.session.as_ref());
        let mut recent = self.recent(others, &mut unread);
        let last = [self.commands(), self.problems(&unread)];
        let mut sheets: Vec<_> = facts.into_iter().chain([self.data_bank()]).collect();
        let room = |sheets: &[Sheet]| {
            CAP.saturating_sub(
                units(&opening())
                    + TALLY
                    + sheets.iter().chain(&last).map(|it| units(&it.text())).sum::<usize>(),
            )
        };
        if let Some(own) = own.first().filter(|_| is_after_compaction) {
            sheets.push(asked(&own.turns().unwrap_or_default(), ASKED.min(room(&sheets) * 2 / 3)));
        }
        recent.shrink_to(room(&sheets));
        sheets.push(recent);
        sheets.push(left_out(&sheets));
        sheets.extend(last);
        // Only paths and failures of a freak length come to this.
        while units(&opening()) + sheets.iter().map(|it| units(&it.text())).sum::<usize>() > CAP {
            sheets.remove(0);
        }
        self.memory.into_iter().for_each(Told::prune);
        sheets
    }

    fn data_bank(&self) -> Sheet {
        let mut sheet = Sheet::new("data bank", &["source", "reader", "output"], CAP);
        let path = |path: &Path| field(&project::canonical(path).to_string_lossy(), LONG);
        sheet.add(|| {
            vec![
                path(&self.hook.folder),
                self.hook.reader.dialect.name.into(),
                path(&self.hook.bank),
            ]
        });
        sheet
    }

    fn recent(&self, mut sessions: Vec<Session<'_>>, unread: &mut Vec<Failure>) -> Sheet {
        sessions.retain(|it| {
            self.memory
                .and_then(|memory| memory.project_of(&it.key))
                .is_some_and(|it| it == self.event.project)
        });
        let mut dated: Vec<_> =
            sessions.iter().rev().filter_map(|it| Some((it.last_time()?, it))).collect();
        dated.sort_by_key(|(time, _)| Reverse(*time));
        let mut sheet = Sheet::new(
            "recent conversations",
            &["session", "date", "first prompt", "last answer"],
            RECENT,
        );
        for (last, session) in dated {
            if sheet.left_out > 0
                || sheet.records.len() == CONVERSATIONS
                || Instant::now() >= self.deadline
            {
                sheet.left_out += 1;
                continue;
            }
            let [prompt, answer] = [session.first_prompt(), session.last_answer()]
                .map(|it| it.inspect_err(|why| unread.push(why.clone())).ok().flatten());
            let date = time::day(time::of_millisecond(
                answer.as_ref().map_or(last, |it| it.time.max(last)),
            ));
            // The conversation that was left last is the likeliest to be taken up.
            let scale = if sheet.records.is_empty() { 2 } else { 1 };
            let short = |turn: Option<Turn>, limit: usize| {
                turn.map_or("-".into(), |it| one_line(&it.text, limit * scale))
            };
            if prompt.is_some() || answer.is_some() {
                sheet.add(|| {
                    vec![session.key.clone(), date, short(prompt, 140), short(answer, 220)]
                });
            }
        }
        sheet
    }

    fn commands(&self) -> Sheet {
        let program = if install::on_path().is_some() {
            PROGRAM.into()
        } else {
            word(&std::env::current_exe().unwrap_or(PROGRAM.into()))
        };
        let bank = word(&project::canonical(&self.hook.bank));
        let commands = match self.hook.reader.dialect.home_of(&self.hook.bank) {
            Some(_) => vec![
                ("search WORDS".into(), "what was said or done in any earlier conversation"),
                ("show SESSION --turns=0-20".into(), "those turns of a conversation"),
                ("sessions".into(), "all conversations of this project"),
                ("fact list".into(), "all facts, in full"),
            ],
            None => vec![
                (format!("--names {bank}"), "the stored conversations"),
                (format!("rebuild {bank} INPUT"), "one of them, as JSON"),
            ],
        };
        let mut sheet = Sheet::new("commands", &["command", "gives"], CAP);
        for (arguments, gives) in commands {
            sheet.add(|| vec![field(&format!("{program} {arguments}"), LONG), gives.into()]);
        }
        sheet
    }

    fn problems(&self, unread: &[Failure]) -> Sheet {
        let failure = self
            .failure
            .map(|it| format!("just now: {it}"))
            .or_else(|| problems::last_failure(&self.hook.bank));
        let all = failure
            .map(|it| problems::of_failure(&it))
            .into_iter()
            .chain(problems::of_damage(&problems::reading(&self.hook.bank)));
        let mut sheet = Sheet::new("problems", &["problem", "what the user can do"], CAP);
        for Problem { problem, advice } in all.chain(unread.first().map(problems::of_unreadable)) {
            sheet.add(|| {
                vec![field(&problem, LONG), format!("{advice}; `{PROGRAM} status` says more")]
            });
        }
        sheet
    }
}

/// The first prompt, which sets the task, and as many of the latest as fit, in order.
fn asked(turns: &[Turn], limit: usize) -> Sheet {
    let prompts: Vec<_> = turns.iter().filter(|it| it.role == Role::User).collect();
    let longest = (limit / prompts.len().max(1)).saturating_sub(25).clamp(200, 800);
    let mut sheet = Sheet::new("asked in this conversation", &["time", "prompt"], limit);
    for prompt in prompts.iter().take(1).chain(prompts.iter().skip(1).rev()) {
        sheet.add(|| {
            vec![time::minute(time::of_millisecond(prompt.time)), one_line(&prompt.text, longest)]
        });
    }
    sheet.records.get_mut(1..).into_iter().for_each(<[_]>::reverse);
    sheet
}
