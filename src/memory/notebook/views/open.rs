//! Records whole, as JSON.

use serde_json::{Value, json};

use super::paging;
use crate::memory::brief::without_reminder_tags;
use crate::memory::notebook::core::event::{Event, Kind};
use crate::memory::notebook::core::record::{Record, Standing};
use crate::memory::notebook::core::rules::{changed_files_warning, moved_commit_warning};
use crate::memory::notebook::core::{Book, Project, Ruled, refuse};

/// Sets a member, unless there is nothing to say.
fn set(object: &mut Value, name: &str, value: impl Into<Value>) {
    let value = value.into();
    if !value.is_null() && value != "" && value.as_array().is_none_or(|items| !items.is_empty()) {
        object[name] = value;
    }
}

impl Book<'_> {
    pub(crate) fn open(&self, project: &Project, labels: &str, offset: usize) -> Ruled<Value> {
        let mut events: Vec<Event> = Vec::new();
        for label in labels.split(',').filter(|label| !label.trim().is_empty()) {
            let event = self.resolve(Some(project), label)?;
            if events.iter().all(|other| other.id != event.id) {
                events.push(event);
            }
        }
        if events.is_empty() {
            return refuse("labels names nothing; give a list such as A3,Q1");
        }
        paging::page(events.into_iter().map(|event| self.whole(&self.record(event))), offset)
    }

    /// What any event says: its texts, when and where it was written, and the state of the code.
    fn said_in(&self, event: &Event) -> Value {
        let mut said = json!({"written": format!("{:.0}", event.time()), "home": event.home});
        for (column, text) in event.texts() {
            said[column] = without_reminder_tags(text).into();
        }
        set(&mut said, "conversation", event.conversation.as_str());
        set(&mut said, "commit", event.commit.as_str());
        set(&mut said, "labels_there", self.other_meanings(event));
        if !event.user_said.is_empty() {
            let unverified = match self.home.all_names.contains(&event.home) {
                true => "unverified: it was found in no stored turn that the user typed",
                false => "unverified here: another home wrote it, and no conversation came with it",
            };
            said["user_said_in"] =
                if event.said_in.is_empty() { unverified } else { &event.said_in }.into();
        }
        said
    }

    fn link(&self, from: &Event, id: &str) -> Option<String> {
        let label = self.get(id).map(|target| self.label_from(&from.project_id, &target));
        label.or((!id.is_empty()).then(|| "a record that is not here".into()))
    }

    /// Each record by its label and its state.
    fn listing(&self, events: Vec<Event>) -> String {
        let entry = |event: Event| self.label_and_state(&self.record(event));
        Vec::from_iter(events.into_iter().map(entry)).join(", ")
    }

    pub(crate) fn whole(&self, record: &Record) -> Value {
        let event = &record.event;
        let mut whole = self.said_in(event);
        whole["label"] = self.label(event).into();
        whole["kind"] = event.kind.name().into();
        whole["project"] = self.name_of(&event.project_id, &event.project).into();
        whole["state"] = record.state().into();
        set(&mut whole, "supersedes", self.link(event, &event.supersedes));
        set(&mut whole, "superseded_by", self.listing(record.replacements.clone()));
        match event.kind {
            Kind::Question => self.add_of_question(&mut whole, record),
            Kind::Attempt => self.add_of_attempt(&mut whole, record),
            _ => self.add_of_shared(&mut whole, record),
        }

        let mut warnings = Vec::from_iter(changed_files_warning(event));
        let mut closings = Vec::new();
        for closing in record.closings() {
            let mut judged = self.judge_citations(closing);
            let mut said = self.closing(closing);
            set(&mut said, "cites", judged.citations.join(", "));
            closings.push(said);
            warnings.append(&mut judged.warnings);
            warnings.extend(changed_files_warning(closing));
            if event.kind == Kind::Attempt {
                warnings.extend(moved_commit_warning(event, closing));
            }
        }
        set(&mut whole, "closings", closings);
        set(&mut whole, "warnings", warnings);
        let postscripts = record
            .later(Kind::Postscript)
            .map(|postscript| self.postscript_whole(record, postscript));
        set(&mut whole, "postscripts", Vec::from_iter(postscripts));
        whole
    }

    fn closing(&self, closing: &Event) -> Value {
        let mut said = self.said_in(closing);
        let name = match closing.kind {
            Kind::Fix => "resolution",
            Kind::Decision => "decision",
            _ => "verdict",
        };
        set(&mut said, name, closing.verdict.as_str());
        set(&mut said, "invalidates", closing.invalidates.as_str());
        set(&mut said, "result_is", (!closing.result.is_empty()).then_some("measurement"));
        set(&mut said, "blocked_by", self.link(closing, &closing.prompted_by));
        said
    }

    fn postscript_whole(&self, record: &Record, postscript: &Event) -> Value {
        let mut said = self.said_in(postscript);
        set(&mut said, "text_is", self.footing_of(record, postscript));
        set(&mut said, "answer_is", postscript.answer_is.as_str());
        if record.event.kind.is_shared() {
            said["from"] = self.name_of(&postscript.side_id, "").into();
        }
        said
    }

    fn add_of_question(&self, whole: &mut Value, question: &Record) {
        let event = &question.event;
        set(whole, "parent", self.link(event, &event.about));
        set(whole, "waited", (!event.front.is_empty()).then_some(true));
        // Members are given in the order of their names, so this one comes before `closings`.
        set(whole, "answer_standing", question.standing().map(Standing::words));
        set(whole, "attempts", self.listing(self.under(event, Kind::Attempt, None)));
        set(whole, "subquestions", self.listing(self.under(event, Kind::Question, None)));
    }

    fn add_of_attempt(&self, whole: &mut Value, attempt: &Record) {
        let event = &attempt.event;
        set(whole, "question", self.link(event, &event.about));
        set(whole, "prompted_by", self.link(event, &event.prompted_by));
        set(whole, "why_now_is", (!event.why_now.is_empty()).then_some("interpretation"));
        set(whole, "verdict", (!attempt.is_open()).then(|| attempt.state()));
        set(whole, "false_readings", self.false_reading_lines(attempt));
        let standing = self.record_with_id(&event.about).and_then(|question| question.standing());
        set(
            whole,
            "answer_over_it",
            standing.filter(|standing| standing.has_fallen()).map(Standing::words),
        );
    }

    fn add_of_shared(&self, whole: &mut Value, record: &Record) {
        let event = &record.event;
        whole["owner"] = self.name_of(&event.owner_id, &event.owner).into();
        set(whole, "attempt", self.link(event, &event.about));
        set(whole, "stopped", event.stopped.parse::<bool>().ok());
        let by_side = |event: &Event| {
            let mut said = self.said_in(event);
            said["from"] = self.name_of(&event.side_id, "").into();
            said
        };
        let with_replies = |query: &Event| {
            let replies = record.later(Kind::Reply).filter(|reply| reply.prompted_by == query.id);
            let mut said = by_side(query);
            set(&mut said, "replies", Vec::from_iter(replies.map(by_side)));
            said
        };
        set(whole, "queries", Vec::from_iter(record.later(Kind::Query).map(with_replies)));
    }
}
