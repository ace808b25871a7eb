//! The client's `settings.json` and `.claude.json`, and our entries in them.

use std::path::{Path, PathBuf};

use super::super::{config_folder, state_file};
use super::record::Record;
use super::setup::quoted_path;
use super::{EVENTS, Setup, VARIABLE, usual_recording};
use crate::bank::read_if_present;
use crate::convert::batches::count_lines;
use crate::failure::{Failure, Outcome};
use crate::files::{self, Durability};
use crate::json::edit::Document;
use crate::json::write::quoted;
use crate::json::{Node, Pointer, Type};
use crate::memory::home;

const EMPTY: &[u8] = b"{}\n";
const SERVER: &str = "/mcpServers/living-memory";
const ALLOW: &str = "/permissions/allow";
/// The server's tools that only read.
const READING: [&str; 3] =
    ["mcp__living-memory__search", "mcp__living-memory__show", "mcp__living-memory__facts"];

pub(crate) struct ClientFile {
    pub(crate) path: PathBuf,
    /// `None` if there is no such file.
    held: Option<Vec<u8>>,
    document: Document,
    /// Why it cannot be edited, if it is not JSON. It is then never written.
    pub(crate) fault: Option<Failure>,
}

impl ClientFile {
    fn open(path: PathBuf) -> Outcome<Self> {
        let held = read_if_present(&path)?;
        let text = held.as_deref().unwrap_or(EMPTY);
        let document = Document::parse(text).map_err(|fault| {
            let place = format!(
                "{}:{}",
                path.display(),
                count_lines(&text[..fault.offset.min(text.len())]) + 1
            );
            Failure::at(
                place,
                format_args!("{}; correct the file, and run this again", fault.problem),
            )
        });
        let fault = document.as_ref().err().cloned();
        Ok(Self {
            path,
            held,
            document: document.unwrap_or_else(|_| Document::parse(EMPTY).expect("it is JSON")),
            fault,
        })
    }

    fn expect(&self, pointer: &str, of_type: Type) -> Outcome {
        let Some(_) = self.document.at(pointer).filter(|it| !it.is(of_type)) else { return Ok(()) };
        let what = if pointer.is_empty() { "it" } else { pointer };
        Err(Failure::at(
            self.path.display(),
            format_args!("{what} is not a JSON {}; correct it, and run this again", of_type.name()),
        ))
    }

    /// Makes sure of a container, and notes one that the user had left empty.
    fn provide(&mut self, pointer: &str, empty: &str, record: &mut Record) {
        match self.document.at(pointer).map(Node::len) {
            None => self.document.set(pointer, empty),
            Some(0) => record
                .replaced
                .extend(self.document.source(pointer).map(|it| (pointer.into(), it.into()))),
            Some(_) => {}
        }
    }

    fn replace(&mut self, pointer: &str, value: &str, record: &mut Record) {
        record.replaced.extend(self.document.source(pointer).map(|it| (pointer.into(), it.into())));
        self.document.set(pointer, value);
    }

    /// Takes out what is at `pointer`, and each container around it that this leaves empty.
    fn take_out(&mut self, mut pointer: &str, record: &Record) {
        while let Some((parent, _)) = pointer.rsplit_once('/') {
            if let Some(before) =
                record.replaced.get(pointer).filter(|it| Document::parse(it.as_bytes()).is_ok())
            {
                return self.document.set(pointer, before);
            }
            self.document.remove(pointer);
            pointer =
                if self.document.at(parent).is_some_and(|it| it.len() == 0) { parent } else { "" };
        }
    }

    fn save(&self) -> Outcome {
        let text = self.document.to_bytes();
        if self.fault.is_some() || self.held.as_deref().unwrap_or(EMPTY) == text {
            return Ok(());
        }
        // A link stays one, even if what it names is not there yet.
        let targets = std::iter::successors(Some(self.path.clone()), |it| {
            Some(it.parent()?.join(it.read_link().ok()?))
        });
        files::replace(&targets.take(40).last().unwrap_or_default(), &text, Durability::Synced)
            .map_err(Into::into)
    }
}

pub(crate) struct Client {
    pub(crate) settings: ClientFile,
    pub(crate) state: ClientFile,
    /// What its hooks run, if they are ours or the reference's.
    pub(crate) setup: Option<Setup>,
    record: Option<Record>,
}

impl Client {
    pub(crate) fn open() -> Outcome<Self> {
        let (settings, state) = (
            ClientFile::open(config_folder()?.join("settings.json"))?,
            ClientFile::open(state_file()?)?,
        );
        settings.fault.clone().map_or(Ok(()), Err)?;
        let mut client =
            Self { record: Record::load(&settings.path), settings, state, setup: None };
        client.setup = client.hooks().into_iter().next().map(|(_, setup)| setup);
        Ok(client)
    }

    /// Each of our hooks, after its pointer.
    fn hooks(&self) -> Vec<(String, Setup)> {
        let groups = self
            .settings
            .document
            .at("/hooks")
            .into_iter()
            .flat_map(Node::children)
            .flat_map(Node::children);
        let hooks = groups.filter_map(|group| group.get("hooks")).flat_map(Node::children);
        hooks
            .filter_map(|hook| {
                Setup::of(hook).map(|setup| (Pointer::to(hook).as_str().into(), setup))
            })
            .collect()
    }

    pub(crate) fn has_hook(&self, event: &str) -> bool {
        self.hooks().iter().any(|(pointer, _)| pointer.starts_with(&format!("/hooks/{event}/")))
    }

    pub(crate) fn unknown_arguments(&self) -> Vec<String> {
        self.hooks().into_iter().flat_map(|(_, setup)| setup.unknown).collect()
    }

    /// The reference has no hook at the end of a session.
    pub(super) fn is_ours(&self) -> bool {
        self.has_hook("SessionEnd")
    }

    pub(crate) fn inherits_keep_files(&self) -> bool {
        let was_inherited =
            !self.is_ours() || self.record.as_ref().is_some_and(|it| it.inherits_keep_files);
        was_inherited && self.setup.as_ref().is_some_and(|it| it.keep_files)
    }

    pub(crate) fn has_server(&self) -> bool {
        self.state.document.at(SERVER).is_some()
    }

    pub(crate) fn turns_hooks_off(&self) -> bool {
        self.settings.document.at("/disableAllHooks").and_then(Node::as_bool) == Some(true)
    }

    /// Where the settings have the client record.
    pub(crate) fn variable(&self) -> Option<&str> {
        self.settings.document.at("/env")?.text_of(VARIABLE)
    }

    /// Refuses files in which our entries have no place.
    pub(super) fn check(&self) -> Outcome {
        self.state.fault.clone().map_or(Ok(()), Err)?;
        ["", "/env", "/hooks", "/permissions"]
            .iter()
            .try_for_each(|it| self.settings.expect(it, Type::Object))?;
        EVENTS
            .iter()
            .try_for_each(|event| self.settings.expect(&format!("/hooks/{event}"), Type::Array))?;
        self.settings.expect(ALLOW, Type::Array)?;
        ["", "/mcpServers"].iter().try_for_each(|it| self.state.expect(it, Type::Object))
    }

    /// Takes our entries out of the documents, and returns the record that the install kept.
    fn take_out(&mut self) -> Record {
        let record = self.record.take().unwrap_or_default();
        let recordings = self.hooks().into_iter().map(|(_, it)| it.folder).chain(usual_recording());
        let is_ours = recordings
            .map(|it| format!("file:{}", it.display()))
            .any(|it| Some(&*it) == self.variable());
        if is_ours {
            self.settings.take_out(&format!("/env/{VARIABLE}"), &record);
        }
        while let Some((pointer, _)) = self.hooks().pop() {
            let list = pointer.rsplit_once('/').map_or("", |it| it.0);
            let is_alone = self.settings.document.at(list).is_some_and(|it| it.len() == 1);
            self.settings.take_out(
                list.strip_suffix("/hooks").filter(|_| is_alone).unwrap_or(&pointer),
                &record,
            );
        }
        for name in READING.iter().filter(|it| !record.allowed.contains(**it)) {
            let allowed = self.settings.document.at(ALLOW).filter(|it| it.is(Type::Array));
            if let Some(at) =
                allowed.and_then(|it| it.children().position(|it| it.as_str() == Some(name)))
            {
                self.settings.take_out(&format!("{ALLOW}/{at}"), &record);
            }
        }
        if self.has_server() {
            self.state.take_out(SERVER, &record);
        }
        record
    }

    /// Reads the files again: a person may have taken long to answer, and the client writes to them.
    fn reopen(&mut self) -> Outcome {
        *self = Self::open()?;
        Ok(())
    }

    pub(super) fn install(&mut self, setup: &Setup, home: &Path) -> Outcome {
        self.reopen()?;
        self.check()?;
        let inherits_keep_files = self.inherits_keep_files();
        let mut record = Record { inherits_keep_files, ..Record::default() };
        if self.setup.is_some() {
            record.created = self.take_out().created;
        }
        record.created.extend(
            [&self.settings, &self.state]
                .iter()
                .filter(|it| it.held.is_none())
                .map(|it| it.path.clone()),
        );

        let settings = &mut self.settings;
        if setup.records() {
            settings.provide("/env", "{}", &mut record);
            settings.replace(&format!("/env/{VARIABLE}"), &quoted(&setup.variable()), &mut record);
        }
        settings.provide("/hooks", "{}", &mut record);
        for event in EVENTS {
            let list = format!("/hooks/{event}");
            settings.provide(&list, "[]", &mut record);
            settings.document.add(&list, None, &setup.group(event));
        }
        settings.provide("/permissions", "{}", &mut record);
        settings.provide(ALLOW, "[]", &mut record);
        for name in READING {
            match settings
                .document
                .at(ALLOW)
                .is_some_and(|it| it.children().any(|it| it.as_str() == Some(name)))
            {
                true => record.allowed.extend([name.into()]),
                false => settings.document.add(ALLOW, None, &quoted(name)),
            }
        }
        let (program, home) = (quoted_path(&setup.program), quoted_path(home));
        let server = format!(
            r#"{{"type":"stdio","command":{program},"args":["mcp"],"env":{{"{}":{home}}}}}"#,
            home::VARIABLE
        );
        self.state.provide("/mcpServers", "{}", &mut record);
        self.state.replace(SERVER, &server, &mut record);

        record.save(&self.settings.path)?;
        self.settings.save()?;
        self.state.save()
    }

    /// Whether there is anything for [`Client::uninstall`] to do.
    pub(crate) fn is_installed(&self) -> bool {
        self.setup.is_some() || self.record.is_some()
    }

    pub(crate) fn uninstall(mut self) -> Outcome {
        self.reopen()?;
        let record = self.take_out();
        // The hooks go last, since they are what shows that there is an install.
        for file in [&self.state, &self.settings] {
            let is_empty =
                file.fault.is_none() && file.document.at("").is_some_and(|it| it.len() == 0);
            match is_empty && record.created.contains(&file.path) && !file.path.is_symlink() {
                true => files::remove(&file.path)?,
                false => file.save()?,
            }
        }
        Record::remove(&self.settings.path)
    }
}
