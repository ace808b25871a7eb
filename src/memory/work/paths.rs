//! Which stored paths a person means by one that they type. A conversation has absolute paths,
//! which may lie in a linked worktree, and the file or the worktree may be gone since.

use std::path::{Path, PathBuf};

use crate::files::canonical;
use crate::memory::env::Env;
use crate::memory::project::{self, Project};

/// How well a stored path fits. A later variant fits better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// It is not meant, but may have been.
    Similar,
    /// What was typed names a folder on its way, or its name without the extension.
    Inside,
    /// It ends with what was typed.
    End,
    /// It is that file, or lies in that folder, in some working tree of the project.
    Exact,
}

pub(super) struct TypedPath<'e> {
    env: &'e Env,
    typed: PathBuf,
    /// Its absolute forms, with and without symbolic links followed.
    absolute: [PathBuf; 2],
    project: &'e Project,
    /// Its path from the top of its working tree, if it lies in one.
    from_top: Option<PathBuf>,
    /// Whether it may be only a part of a path. One that names what is there is not.
    may_be_partial: bool,
}

impl<'e> TypedPath<'e> {
    /// A relative path counts from `base`.
    pub(super) fn new(typed: &Path, base: &Path, project: &'e Project, env: &'e Env) -> Self {
        let literal = project::literal(&base.join(typed));
        let resolved = canonical(&literal);
        let top = resolved.ancestors().find(|top| is_working_tree(top, project, env));
        Self {
            env,
            typed: typed.to_string_lossy().replace('\\', "/").into(),
            from_top: top.and_then(|top| resolved.strip_prefix(top).ok()).map(PathBuf::from),
            may_be_partial: typed.is_relative() && !literal.exists(),
            absolute: [literal, resolved],
            project,
        }
    }

    /// The name of the file that is meant, if the path seems to be a file's and no folder's.
    pub(super) fn file_name(&self) -> Option<&str> {
        let [literal, resolved] = &self.absolute;
        let name = self.typed.file_name()?;
        let is_plain = [literal, resolved].iter().all(|path| path.file_name() == Some(name));
        (is_plain && !resolved.is_dir()).then(|| name.to_str())?
    }

    /// `project` is that of the conversation which has `stored`.
    pub(super) fn fit(&self, stored: &str, project: Option<&str>) -> Option<Fit> {
        let path = Path::new(stored);
        let own_top = project.filter(|_| self.project.has(project)).map(Path::new);
        if self.absolute.iter().any(|absolute| path.starts_with(absolute))
            || own_top.is_some_and(|own_top| self.is_in_worktree(path, own_top))
        {
            return Some(Fit::Exact);
        }
        // A conversation may have been brought over from Windows.
        let slashed = stored.replace('\\', "/");
        let path = Path::new(&slashed);
        let short = Path::new(shortened(&slashed, project));
        if self.may_be_partial && path.ends_with(&self.typed) {
            return Some(Fit::End);
        }
        let is_inside = short.ancestors().any(|folder| folder.ends_with(&self.typed))
            || path.with_extension("").ends_with(&self.typed);
        if self.may_be_partial && is_inside {
            return Some(Fit::Inside);
        }
        let stem = self.typed.file_stem()?.to_str()?.to_lowercase();
        path.file_name()?.to_str()?.to_lowercase().contains(&stem).then_some(Fit::Similar)
    }

    /// Whether `path` is the same file or folder in another working tree of the project.
    /// `own_top` is the path that the project had in the conversation.
    fn is_in_worktree(&self, path: &Path, own_top: &Path) -> bool {
        let Some(from_top) = &self.from_top else { return false };
        if path.starts_with(own_top.join(from_top)) {
            return true;
        }
        let depth = from_top.components().count();
        let ending_so = path.ancestors().filter(|place| depth > 0 && place.ends_with(from_top));
        ending_so.filter_map(|place| place.ancestors().nth(depth)).any(|top| {
            is_working_tree(top, self.project, self.env)
                || (!top.exists() && may_have_been_worktree(top, own_top, depth))
        })
    }
}

/// Git forgets a worktree that is removed, so only its place can tell. A path of several parts
/// is unlikely to be the same by chance, and needs less.
fn may_have_been_worktree(top: &Path, project: &Path, depth: usize) -> bool {
    let is_for_worktrees = |folder: &Path| {
        folder.file_name().is_some_and(|name| name.to_string_lossy().contains("worktree"))
    };
    let is_in_usual_place =
        top.parent() == project.parent() || top.parent().is_some_and(is_for_worktrees);
    let is_apart = !top.starts_with(project) && !project.starts_with(top);
    is_in_usual_place || (depth > 1 && is_apart)
}

/// Whether `top` is one of the project's paths, or a live worktree of one.
fn is_working_tree(top: &Path, project: &Project, env: &Env) -> bool {
    project.has(top.to_str())
        || (top.join(".git").is_file() && project.has(Some(&project::of(top, env))))
}

/// `path` from the top of `project`, if it lies there, and otherwise whole.
pub(crate) fn shortened<'p>(path: &'p str, project: Option<&str>) -> &'p str {
    let inside = project.and_then(|project| path.strip_prefix(project)?.strip_prefix('/'));
    inside.unwrap_or(path)
}

/// The first `most` of `paths`, each shortened, and how many more there are.
pub(crate) fn listed(paths: &[String], project: Option<&str>, most: usize) -> String {
    let shown: Vec<_> = paths.iter().take(most).map(|path| shortened(path, project)).collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
