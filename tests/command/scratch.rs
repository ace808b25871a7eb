//! A scratch folder that is the command's `HOME` and its working directory.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub said: String,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("tmp")).unwrap();
        Self { _folder: folder, root }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn append(&self, name: impl AsRef<Path>, more: impl AsRef<[u8]>) -> &Self {
        let mut file = fs::File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(more.as_ref()).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file below `folder`, by its path from the scratch folder.
    pub fn files(&self, folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(&folder)).into_iter().flatten().flatten() {
            let name = folder.as_ref().join(entry.file_name());
            match fs::read(entry.path()) {
                Ok(contents) => drop(files.insert(name, contents)),
                Err(_) => files.extend(self.files(name)),
            }
        }
        files
    }

    /// Copies one of the banks in `tests/banks`.
    pub fn copy_bank(&self, name: &str, to: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/banks").join(name);
        for (path, contents) in self.files(&from) {
            self.write(Path::new(to).join(path.strip_prefix(&from).unwrap()), contents);
        }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_living-memory"), args)
    }

    /// A shell script, in which `$0` is the command.
    pub fn shell(&self, script: &str) -> Command {
        self.program("/bin/sh", &["-c", script, env!("CARGO_BIN_EXE_living-memory")])
    }

    fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear();
        command.env("HOME", &self.root).env("TMPDIR", self.path("tmp")).env("TZ", "UTC");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.feed(args, "")
    }

    pub fn feed(&self, args: &[&str], input: &str) -> Ran {
        finish(&mut self.command(args), input)
    }

    /// The output of a run that must succeed.
    #[track_caller]
    pub fn out(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.status, 0, "{args:?}: {}", ran.said);
        ran.out
    }
}

pub fn finish(command: &mut Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        said: text(output.stderr),
    }
}

impl Ran {
    /// Checks for status 1, no output, and a message with `words`.
    #[track_caller]
    pub fn refused(&self, words: &str) {
        assert!(self.status == 1 && self.out.is_empty() && self.said.contains(words), "{self:?}");
    }
}
