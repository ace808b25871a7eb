//! Writes a made-up transcript whose lines hang in a tree, as the client's do.

use serde_json::{Value, json};

use crate::claude::{Claude, assistant, user};

pub struct Writer<'c> {
    claude: &'c Claude,
    session: String,
    /// Members that every line gets.
    pub common: Value,
    /// The line from which the next will hang. Set it to an earlier one to rewind.
    pub tip: Value,
}

impl<'c> Writer<'c> {
    /// Begins a conversation in the project `app`.
    pub fn new(claude: &'c Claude, session: &str) -> Self {
        claude.transcribe(session, "app", &[]);
        Self { claude, session: session.into(), common: json!({}), tip: Value::Null }
    }

    pub fn path(&self) -> String {
        format!(".claude/projects/p/{}.jsonl", self.session)
    }

    /// Adds a line that has no place in the tree.
    pub fn note(&mut self, line: Value) -> &mut Self {
        self.claude.append(self.path(), format!("{line}\n"));
        self
    }

    /// Adds a line with `message`, and with the members of `more`.
    pub fn line(&mut self, message: Value, more: Value) -> &mut Self {
        let text = self.claude.transcript_lines(&self.session, "app", &[message]);
        let mut line: Value = serde_json::from_str(&text).unwrap();
        line["parentUuid"] = std::mem::replace(&mut self.tip, line["uuid"].clone());
        for (name, value) in [&self.common, &more].into_iter().flat_map(Value::as_object).flatten()
        {
            line[name] = value.clone();
        }
        self.note(line)
    }

    pub fn ask(&mut self, prompt: &str) -> &mut Self {
        self.line(user(prompt), Value::Null)
    }

    pub fn answer(&mut self, answer: &str) -> &mut Self {
        self.line(assistant(answer), Value::Null)
    }

    pub fn call(&mut self, id: &str, tool: &str, input: Value) -> &mut Self {
        let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        self.line(json!({"role": "assistant", "content": [block]}), Value::Null)
    }

    pub fn result(&mut self, id: &str, text: &str, is_error: bool) -> &mut Self {
        self.line(result(id, text, is_error), Value::Null)
    }

    /// A call that succeeds with `output`.
    pub fn does(&mut self, tool: &str, input: Value, output: &str) -> &mut Self {
        let id = format!("call{}", self.claude.clock.get());
        self.call(&id, tool, input).result(&id, output, false)
    }

    pub fn edits(&mut self, file: &str) -> &mut Self {
        let input = json!({"file_path": self.claude.path("app").join(file), "old_string": "a", "new_string": "b"});
        self.does("Edit", input, "Updated.")
    }

    pub fn progress(&mut self) -> &mut Self {
        self.line(Value::Null, json!({"type": "progress"}))
    }

    pub fn compact(&mut self) -> &mut Self {
        let boundary = json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "logicalParentUuid": self.tip});
        self.line(Value::Null, boundary)
            .line(user("The summary."), json!({"isCompactSummary": true}))
    }
}

pub fn result(id: &str, text: &str, is_error: bool) -> Value {
    let block =
        json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
    json!({"role": "user", "content": [block]})
}

/// The input of a call that writes the list of things to do, from pairs of a text and a status.
pub fn todos(items: &[[&str; 2]]) -> Value {
    let item = |[content, status]: &[&str; 2]| json!({"content": content, "status": status});
    json!({"todos": Vec::from_iter(items.iter().map(item))})
}
