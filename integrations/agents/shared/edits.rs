//! The changes to a file that a call's text describes.
//!
//! That text has a line `name: value` for each argument, in the order of the names, and a value may
//! have lines of its own. Where those could be taken for arguments, this gives nothing rather than a guess.

use super::patch::HEADINGS;

pub(crate) enum Edit<'t> {
    /// `old` is empty for a file that is written whole.
    Replacement { old: &'t str, new: &'t str },
    /// Lines that begin with `+`, `-` or a space, under headings that name files.
    Patch(&'t str),
}

/// How some tools call their arguments.
struct Arguments {
    tools: &'static [&'static str],
    new: &'static str,
    old: Option<&'static str>,
    /// The short ones that may follow those, the last first.
    later: &'static [&'static str],
}

const ARGUMENTS: [Arguments; 7] = [
    Arguments {
        tools: &["Edit", "replace"],
        new: "new_string",
        old: Some("old_string"),
        later: &["replace_all"],
    },
    Arguments {
        tools: &["MultiEdit"],
        new: "new_string",
        old: Some("old_string"),
        later: &["file_path", "replace_all"],
    },
    Arguments {
        tools: &["edit", "multiedit"],
        new: "newString",
        old: Some("oldString"),
        later: &["filePath", "replaceAll"],
    },
    Arguments {
        tools: &["edit", "str_replace", "str_replace_editor"],
        new: "new_str",
        old: Some("old_str"),
        later: &["path"],
    },
    Arguments {
        tools: &["Write", "write", "write_file"],
        new: "content",
        old: None,
        later: &["modified_by_user", "file_path", "filePath"],
    },
    Arguments {
        tools: &["create", "str_replace_editor"],
        new: "file_text",
        old: None,
        later: &["path"],
    },
    Arguments { tools: &["NotebookEdit"], new: "new_source", old: None, later: &["notebook_path"] },
];

/// `text` is that of the turn of a call of `tool`.
pub(crate) fn edits_in<'t>(tool: &str, text: &'t str) -> Option<Vec<Edit<'t>>> {
    if matches!(tool, "apply_patch" | "patch") {
        let start = HEADINGS.iter().filter_map(|heading| text.find(heading)).min()?;
        let patch = &text[start..];
        return Some(vec![Edit::Patch(patch.split("\n*** End Patch").next().unwrap_or(patch))]);
    }
    let mut fitting = ARGUMENTS.iter().filter(|arguments| arguments.tools.contains(&tool));
    fitting.find_map(|arguments| arguments.edits_in(text))
}

/// Whether the edit that `text` describes was made wherever its old text was found.
pub(crate) fn replaces_all(text: &str) -> bool {
    ["\nreplace_all: true", "\nreplaceAll: true"].iter().any(|last| text.ends_with(last))
}

impl Arguments {
    fn edits_in<'t>(&self, text: &'t str) -> Option<Vec<Edit<'t>>> {
        let (_, values) = text.split_once(&marker(self.new))?;
        let Some(old) = self.old else {
            return Some(vec![Edit::Replacement { old: "", new: self.value(values) }]);
        };
        let replacement = |pair: &'t str| {
            let (new, rest) = pair.split_once(&marker(old))?;
            let has_doubtful_line = rest.contains(&marker(old))
                || self.later.iter().any(|name| new.contains(&marker(name)));
            let (old, new) = (self.value(rest), new.strip_prefix(' ')?);
            // The last value of a text has lost the white space at its end, so the other must too.
            let is_last = rest.len() <= old.len() + 1 && text.ends_with(pair);
            let new = if is_last { new.trim_end() } else { new };
            (!has_doubtful_line).then_some(Edit::Replacement { old, new })
        };
        values.split(&marker(self.new)).map(replacement).collect()
    }

    /// What follows the colon of an argument, without the later arguments.
    fn value<'t>(&self, mut text: &'t str) -> &'t str {
        for name in self.later {
            if let Some((before, last)) = text.rsplit_once(&marker(name))
                && !last.contains('\n')
            {
                text = before;
            }
        }
        text.strip_prefix(' ').unwrap_or(text)
    }
}

/// An empty value at the end of a text has lost the space after its colon, so that is no part of this.
fn marker(name: &str) -> String {
    format!("\n{name}:")
}
