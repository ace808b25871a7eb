//! `search`, `show`, `sessions`, `forget` and `mcp`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::memory::{Forget, Scope, Search, Show};
use super::console::{self, Paint, Progress, escape_controls, print};
use super::error::Result as Outcome;
use super::plural::counted;
use super::store::lock_wait;
use crate::integrations::mcp::{self, Asker};
use crate::integrations::settled_memory;
use crate::memory::facts::{Author, Fact, Ledger};
use crate::memory::forget::Forgetting;
use crate::memory::index::{Entry, Index, Stored};
use crate::memory::search::{self, Filter, Hit, Query};
use crate::memory::text::{one_line, spelled_out};
use crate::memory::turn::Role;
use crate::memory::{Memory, home, project, secrets, time};

const EXCERPT: usize = 300;

/// The memory home and its conversations, with nothing left half forgotten.
pub(super) fn memory() -> Outcome<(PathBuf, Memory)> {
    let home = home::memory()?;
    let memory = lock_wait(&home, |lock_wait| settled_memory(&home, lock_wait))?;
    Ok((home, memory))
}

/// The project that was named, else the current folder's.
pub(super) fn project_of(named: Option<&Path>) -> String {
    project::named(named.unwrap_or(Path::new(".")))
}

impl Scope {
    /// `None` for all.
    fn resolve(&self) -> Option<String> {
        (!self.all).then(|| project_of(self.project.as_deref()))
    }
}

fn stamp(millisecond: i64) -> String {
    format!("{:.3}", time::of_millisecond(millisecond))
}

fn minute(millisecond: i64) -> String {
    time::minute(time::of_millisecond(millisecond))
}

fn turn_json(session: &Entry, turn: &Stored, text: &str) -> serde_json::Value {
    json!({
        "session": session.key, "turn": turn.number, "time": stamp(turn.time), "role": turn.role.name(),
        "project": session.project, "text": text,
    })
}

/// One hit, ready for either kind of output.
struct Found {
    heading: String,
    text: String,
    json: serde_json::Value,
}

fn found_fact(fact: &Fact, query: &Query, score: f32) -> Found {
    let [key, source] = [&fact.key, &fact.source].map(|it| secrets::masked(it.clone()));
    let text = format!(
        "{}: {}",
        one_line(&key, EXCERPT),
        query.excerpt(&secrets::masked_value(&fact.key, &fact.value), EXCERPT)
    );
    let writer = if fact.writer == Author::Model { ", written by the model" } else { "" };
    let json = json!({
        "session": null, "turn": null, "time": stamp(fact.since.as_millisecond()), "role": "fact",
        "project": Some(&fact.project).filter(|_| !fact.is_everywhere()), "text": text, "score": rounded(score),
        "key": key, "source": source, "writer": fact.writer.name(),
    });
    Found {
        heading: format!(
            "{}  fact, from {}{writer}",
            time::minute(fact.since),
            one_line(&source, 80)
        ),
        text,
        json,
    }
}

fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1000.0).round() / 1000.0
}

fn found_turn(Hit { session, turn, score }: &Hit, query: &Query, with_project: bool) -> Found {
    let text = query.excerpt(&turn.text, EXCERPT);
    let mut json = turn_json(session, turn, &text);
    json["score"] = rounded(*score).into();
    let project =
        if with_project { session.project.as_deref().unwrap_or("(project unknown)") } else { "" };
    let heading = format!(
        "{}  {}  turn {}  {}  {project}",
        minute(turn.time),
        session.key,
        turn.number,
        turn.role.name()
    );
    Found { heading, text, json }
}

pub(super) fn search(args: &Search) -> Outcome {
    let ((home, memory), query) = (memory()?, Query::new(&args.query.join(" ")));
    let role = args.role.as_deref().and_then(|it| Role::parse(it).ok());
    let mut filter = Filter {
        project: args.scope.resolve(),
        times: time::between(args.since, args.until),
        role,
        limit: args.limit,
    };
    let held = || {
        Ledger::new(&home, &home::user_name(), filter.project.as_deref())?
            .in_force(args.scope.all, time::now())
    };
    let held = if role.is_none() {
        held().inspect_err(|it| console::warn(it)).unwrap_or_default()
    } else {
        Vec::new()
    };
    let facts = search::facts(held.iter(), &query, &filter);
    filter.limit -= facts.len();
    let hits = match args.role.as_deref() {
        Some("fact") => Vec::new(),
        _ => Index::query(&memory, &Progress::of_indexing(), |index| {
            search::turns(index, &query, &filter)
        })?,
    };
    let top = hits.first().map_or(0.0, |it| it.score);
    let facts = facts.iter().map(|(share, fact)| found_fact(fact, &query, top + share));
    let (paint, mut out) = (Paint::for_output(), String::new());
    for Found { heading, text, json } in
        facts.chain(hits.iter().map(|it| found_turn(it, &query, args.scope.all)))
    {
        if args.json {
            out += &console::json_line(&json);
            continue;
        }
        out += &format!(
            "{}{}\n  ",
            if out.is_empty() { "" } else { "\n" },
            paint.heading(&escape_controls(heading.trim_end()))
        );
        let done = query.matches(&text).into_iter().fold(0, |done, span| {
            out.extend([&text[done..span.start], &paint.matched(&text[span.clone()])]);
            span.end
        });
        out.extend([&text[done..], "\n"]);
    }
    if let Some(project) = filter.project.filter(|_| out.is_empty()) {
        console::note_on_terminal(format_args!(
            "nothing matches in {project}; --all searches every project"
        ));
    }
    console::write_output(out)
}

pub(super) fn show(args: &Show) -> Outcome {
    let paint = Paint::for_output();
    let out = Index::query(&memory()?.1, &Progress::of_indexing(), |index| {
        let session = index.named(&args.session, None)?;
        let (project, turns) = (
            session.project.as_deref().unwrap_or("project unknown"),
            counted(session.turns as u64, "turn"),
        );
        let mut out = if args.json {
            String::new()
        } else {
            escape_controls(&format!("{}  {project}  {turns}", session.key)) + "\n"
        };
        index.each_turn(session.id, args.turns.clone().unwrap_or(0..usize::MAX), |turn| {
            if args.json {
                out += &console::json_line(&turn_json(&session, &turn, &turn.text));
            } else {
                let heading = paint.heading(&format!(
                    "[{}] {}, {}",
                    turn.number,
                    turn.role.name(),
                    minute(turn.time)
                ));
                out += &format!(
                    "\n{heading}\n{}\n",
                    spelled_out(&turn.text.replace("\r\n", "\n"), &['\n', '\t'])
                );
            }
            true
        })?;
        Ok(out)
    })?;
    console::write_output(out)
}

pub(super) fn sessions(scope: &Scope, json: bool) -> Outcome {
    let project = scope.resolve();
    let out = Index::query(&memory()?.1, &Progress::of_indexing(), |index| {
        let mut out = String::new();
        for Entry { id, key, project, turns, first, last } in index.entries(project.as_deref())? {
            let prompt = index
                .first_prompt(id)?
                .map(|it| one_line(&it.text, if json { EXCERPT } else { 70 }));
            let date = time::day(time::of_millisecond(first));
            if json {
                let (time, last) = (stamp(first), stamp(last));
                out += &console::json_line(&json!({
                    "session": key, "date": date, "time": time, "last": last, "turns": turns, "project": project, "first_prompt": prompt,
                }));
            } else {
                let project = if scope.all {
                    project.unwrap_or("(project unknown)".into()) + "  "
                } else {
                    String::new()
                };
                out += &(escape_controls(&format!(
                    "{date}  {key}  {turns:>4}  {project}{}",
                    prompt.unwrap_or_default()
                )) + "\n");
            }
        }
        Ok(out)
    })?;
    if let Some(project) = project.filter(|_| out.is_empty()) {
        console::note_on_terminal(format_args!(
            "no conversation is stored for {project}; --all lists every project's"
        ));
    }
    console::write_output(out)
}

pub(super) fn forget(args: &Forget) -> Outcome {
    let (home, memory) = memory()?;
    let (forgetting, what) = match &args.session {
        Some(prefix) => Forgetting::of_session(&memory, prefix).map(|it| {
            let what = format!("the conversation {}", it.sessions.concat());
            (it, what)
        })?,
        None => {
            let project = project_of(args.project.as_deref());
            let forgetting = Forgetting::of_project(&memory, &home, &project)?;
            let facts = if forgetting.facts.is_empty() { "" } else { " and all facts" };
            let what = format!(
                "{}{facts} of {project}",
                counted(forgetting.sessions.len() as u64, "conversation")
            );
            (forgetting, what)
        }
    };
    let is_empty = forgetting.sessions.is_empty() && forgetting.facts.is_empty();
    let mut forks = Vec::new();
    if !is_empty {
        if !args.yes
            && !console::need_terminal()
                .and_then(|()| console::confirm(&format!("Delete {what} for good?")))?
        {
            return print("Nothing was changed.");
        }
        forks = Index::query(&memory, &Progress::of_indexing(), |index| {
            index.forks_of(&forgetting.sessions)
        })
        .unwrap_or_default();
        forgetting.begin(&home)?;
        self::memory()?;
    }
    let remains =
        "Claude Code's own transcripts, your backups, and what other conversations quoted";
    if args.json {
        return console::print_json(
            &json!({"sessions": forgetting.sessions, "facts": !forgetting.facts.is_empty(), "forks": forks, "may_remain": remains}),
        );
    }
    if is_empty {
        return print(format_args!("Nothing was forgotten: there are {what}."));
    }
    print(format_args!("Forgot {what}."))?;
    forks.iter().try_for_each(|fork| {
        print(format_args!(
            "The fork {fork} has a copy of its beginning; forget that one too to be rid of it."
        ))
    })?;
    print(format_args!("These may still hold the text: {remains}."))
}

pub(super) fn mcp(scope: Scope, owner: Option<String>) -> Outcome {
    let project =
        project_of(scope.project.or_else(|| home::variable("CLAUDE_PROJECT_DIR")).as_deref());
    mcp::serve(Asker {
        home: home::memory()?,
        project,
        owner: owner.unwrap_or_else(home::user_name),
        crosses_projects: scope.all,
    })?;
    Ok(())
}
