//! Made-up recordings, transcripts and hook events, in a scratch home.

use std::cell::Cell;
use std::ops::Deref;

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch, finish};

pub const FROM: &str = "--from=anthropic/claude_code/raw_api_bodies";
pub const RECORDING: &str = ".local/share/living-memory/anthropic/claude_code/raw_api_bodies";
pub const BANK: &str = "Documents/living-memory/anthropic/claude_code/raw_api_bodies.mtsv";
pub const TRANSCRIPTS: &str = "Documents/living-memory/anthropic/claude_code/transcripts.mtsv";

pub struct Claude {
    scratch: Scratch,
    /// Seconds on a clock that ticks with each request and each line.
    pub clock: Cell<u32>,
}

impl Deref for Claude {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

pub fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

pub fn user(said: &str) -> Value {
    json!({"role": "user", "content": text(said)})
}

pub fn assistant(said: &str) -> Value {
    json!({"role": "assistant", "content": text(said)})
}

/// A call and its result.
pub fn tool(id: &str, name: &str, input: Value, result: &str) -> [Value; 2] {
    [
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": result}]}),
    ]
}

pub fn request(messages: &[Value]) -> Value {
    let tools = json!([{"name": "Bash", "description": "Runs a command", "input_schema": {"type": "object"}}]);
    json!({"model": "m", "system": text("Be brief."), "tools": tools, "messages": messages})
}

pub fn lines(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn column(rows: &[Value], name: &str) -> Vec<Value> {
    rows.iter().map(|row| row[name].clone()).collect()
}

impl Claude {
    pub fn new() -> Self {
        Self { scratch: Scratch::new(), clock: Cell::new(0) }
    }

    fn tick(&self) -> (u32, String) {
        let now = self.clock.get() + 1;
        self.clock.set(now);
        (
            now,
            format!(
                "2026-03-{:02}T{:02}:{:02}:{:02}.000Z",
                1 + now / 86_400,
                now / 3600 % 24,
                now / 60 % 60,
                now % 60
            ),
        )
    }

    /// Records one request. Returns its number, from which its files and its response are named.
    pub fn record_as(&self, session: &str, source: &str, request: &Value, content: Value) -> u32 {
        let (n, timestamp) = self.tick();
        let response = json!({"id": format!("msg{n}"), "role": "assistant", "content": content, "stop_reason": "end_turn"});
        self.write(format!("{RECORDING}/{n}.request.json"), request.to_string());
        self.write(format!("{RECORDING}/{n}.response.json"), response.to_string());
        let line = json!({
            "timestamp": timestamp, "session_id": session, "query_source": source, "model": "m", "message_id": format!("msg{n}"),
            "request_file": format!("{n}.request.json"), "response_file": format!("{n}.response.json"),
        });
        self.append(format!("{RECORDING}/index.jsonl"), format!("{line}\n"));
        n
    }

    pub fn record(&self, session: &str, messages: &[Value], answer: &str) -> u32 {
        self.record_as(session, "sdk", &request(messages), text(answer))
    }

    pub fn store(&self) -> Ran {
        self.run(&[FROM, "-o", BANK, RECORDING])
    }

    #[track_caller]
    pub fn stored(&self) {
        let ran = self.store();
        assert_eq!(ran.status, 0, "{}", ran.said);
    }

    /// The names of the body files that are left.
    pub fn bodies(&self) -> Vec<String> {
        let names = self
            .files(RECORDING)
            .into_keys()
            .map(|path| path.file_name().unwrap().to_str().unwrap().to_owned());
        names.filter(|name| name.ends_with(".json")).collect()
    }

    /// Lines of a transcript, each on a line of its own.
    pub fn transcript_lines(&self, session: &str, project: &str, messages: &[Value]) -> String {
        let line = |message: &Value| {
            let (n, timestamp) = self.tick();
            let line = json!({
                "type": message["role"], "message": message, "uuid": format!("u{n}"), "timestamp": timestamp,
                "sessionId": session, "cwd": self.path(project), "isSidechain": false,
            });
            format!("{line}\n")
        };
        messages.iter().map(line).collect()
    }

    /// Adds to a session's transcript, and returns what it added.
    pub fn transcribe(&self, session: &str, project: &str, messages: &[Value]) -> String {
        let lines = self.transcript_lines(session, project, messages);
        std::fs::create_dir_all(self.path(".claude/projects/p")).unwrap();
        self.append(format!(".claude/projects/p/{session}.jsonl"), &lines);
        lines
    }

    /// Imports a conversation of one prompt and one answer, in the project `app`.
    pub fn said(&self, session: &str, prompt: &str, answer: &str) {
        self.transcribe(session, "app", &[user(prompt), assistant(answer)]);
        self.out(&["import"]);
    }

    pub fn hook(&self, input: &str) -> Ran {
        self.feed(&[FROM, "--add-context=claude-code", "-o", BANK, RECORDING], input)
    }

    #[track_caller]
    pub fn event(&self, session: &str, project: &str, mut event: Value) -> String {
        (event["session_id"], event["cwd"]) = (session.into(), json!(self.path(project)));
        let ran = self.hook(&event.to_string());
        assert_eq!(ran.status, 0, "{}", ran.said);
        assert!(ran.out.encode_utf16().count() <= 10_000);
        ran.out
    }

    #[track_caller]
    pub fn start(&self, session: &str, project: &str) -> String {
        self.event(
            session,
            project,
            json!({"hook_event_name": "SessionStart", "source": "startup"}),
        )
    }

    #[track_caller]
    pub fn prompt(&self, session: &str, project: &str, prompt: &str) -> String {
        self.event(
            session,
            project,
            json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}),
        )
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Vec<Value> {
        lines(&self.out(&[args, &["--json"]].concat()))
    }

    #[track_caller]
    pub fn search(&self, query: &str) -> Vec<Value> {
        lines(&self.out(&["search", "--all", "--json", "--", query]))
    }

    /// The text of each turn of a session.
    #[track_caller]
    pub fn turns(&self, session: &str) -> Vec<Value> {
        column(&self.json(&["show", session]), "text")
    }

    /// The files below `folder` that hold `text`.
    pub fn holding(&self, folder: &str, text: &str) -> Vec<std::path::PathBuf> {
        let holds =
            |bytes: &[u8]| bytes.windows(text.len()).any(|window| window == text.as_bytes());
        self.files(folder)
            .into_iter()
            .filter(|(_, bytes)| holds(bytes))
            .map(|(path, _)| path)
            .collect()
    }
}

/// The records of one sheet of a context, cut into fields.
pub fn sheet<'a>(context: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let sheet =
        context.split('\x0c').find(|sheet| sheet.lines().next() == Some(name)).unwrap_or_default();
    let rows: Vec<Vec<_>> = sheet.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert!(rows.iter().all(|row| row.len() == rows[0].len()), "{sheet}");
    rows.into_iter().skip(1).collect()
}

pub const SETTINGS: &str = ".claude/settings.json";
pub const INSTALL: [&str; 2] = ["--install=claude-code", "--yes"];

/// The installed hooks, run as the client runs them.
impl Claude {
    /// A scratch home with the default install.
    pub fn installed() -> Self {
        let claude = Self::new();
        claude.out(&INSTALL);
        claude
    }

    /// The shell command that is installed for `event`.
    pub fn hook_command(&self, event: &str) -> String {
        let settings: Value = serde_json::from_str(&self.read(SETTINGS)).unwrap();
        settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().into()
    }

    pub fn hook_input(&self, event: &str, session: &str, project: &str) -> String {
        let prompt = "Which database did we choose for billing?";
        json!({"hook_event_name": event, "session_id": session, "cwd": self.path(project), "prompt": prompt}).to_string()
    }

    /// Runs the installed hook of `event` with these variables, and returns what it prints.
    #[track_caller]
    pub fn fire(
        &self,
        event: &str,
        session: &str,
        project: &str,
        variables: &[(&str, &str)],
    ) -> String {
        let mut command = self.shell(&self.hook_command(event));
        let ran = finish(
            command.envs(variables.iter().copied()),
            &self.hook_input(event, session, project),
        );
        assert_eq!(ran.status, 0, "{event}: {}", ran.said);
        ran.out
    }

    /// Leaves a request and a response as a client does that writes no index. They are dated
    /// `second` seconds into the clock's first day.
    pub fn record_without_index(&self, session: &str, second: u64, words: &str) {
        let mut body = request(&[user(words)]);
        body["metadata"] = json!({"user_id": json!({"session_id": session}).to_string()});
        let response = json!({"content": text(words)});
        for (kind, contents, delay) in [("request", body, 0), ("response", response, 1)] {
            let name = format!("{RECORDING}/{session}-{second}.{kind}.json");
            let time = std::time::UNIX_EPOCH
                + std::time::Duration::from_secs(1_772_323_200 + second + delay);
            self.write(&name, contents.to_string());
            std::fs::File::open(self.path(name)).unwrap().set_modified(time).unwrap();
        }
    }

    /// The ids of all stored conversations, the latest first.
    pub fn session_ids(&self) -> Vec<Value> {
        column(&self.json(&["sessions", "--all"]), "session")
    }

    /// Checks that no file of the memory, the cache or the recording holds `word`.
    #[track_caller]
    pub fn assert_no_trace_of(&self, word: &str) {
        let files = ["Documents", ".cache", ".local"].map(|folder| self.holding(folder, word));
        assert_eq!(files.concat(), Vec::<std::path::PathBuf>::new());
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}

#[track_caller]
pub fn assert_lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "{words:?} is in {text:?}");
}
