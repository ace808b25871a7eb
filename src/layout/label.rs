//! The names of sheets and columns, put together from the parts of a schema.

use crate::json::{Node, Pointer, Text};
use crate::schema::Sub;
use crate::{Error, ErrorKind};

/// The name that a sheet at some place would get.
#[derive(Clone, Default)]
pub(super) struct Label {
    pub(super) text: String,
    /// The node of the schema whose lone surrogate got into the text.
    pub(super) flaw: Option<Pointer>,
    /// Whether it names a property, or a branch of one.
    pub(super) of_property: bool,
}

impl Label {
    /// `part` is the name or the text of `node`.
    pub(super) fn of(node: Node<'_>, part: Text<'_>) -> Self {
        let flaw = part.has_surrogate().then(|| Pointer::to(node));
        Self { text: part.as_str().into(), flaw, of_property: false }
    }

    pub(super) fn join(&self, part: &Self) -> Self {
        let flaw = self.flaw.as_ref().or(part.flaw.as_ref()).cloned();
        Self { flaw, ..self.then(&part.text) }
    }

    pub(super) fn then(&self, part: &str) -> Self {
        Self { text: format!("{}.{part}", self.text), flaw: self.flaw.clone(), of_property: false }
    }

    /// The label of `branch`, one of `count` under `keyword`.
    pub(super) fn branch(&self, keyword: &str, branch: Sub<'_>, count: usize) -> Self {
        let label = self.then(keyword);
        match (branch.title(), branch.node.position()) {
            (Some(title), _) => label.join(&Self::of(branch.node, title)),
            _ if keyword == "dependencies" => {
                label.join(&Self::of(branch.node, branch.node.name()))
            }
            (None, Some(position)) if count > 1 => label.then(&position.to_string()),
            _ => label,
        }
    }

    /// Names that start with one `_` are kept for our own sheets and columns.
    pub(super) fn finished(&self) -> Result<String, Error> {
        if let Some(pointer) = &self.flaw {
            let cause = "a lone surrogate cannot be part of a sheet's or column's name; remove it";
            return Err(Error::new(ErrorKind::Schema, pointer.clone(), cause));
        }
        Ok(if self.text.starts_with('_') { format!("_{}", self.text) } else { self.text.clone() })
    }
}
