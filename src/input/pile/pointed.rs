//! The records are the elements of the list that a pointer leads to, in each text.

use super::cutter::Cutter;
use super::error::{Error, Result};
use super::report::Extent;
use super::window::End;
use crate::json::{Node, Type, push_token, tokens};

/// An error names no more lists than this.
const MAX_NAMED_LISTS: usize = 12;

/// The way through one text.
#[derive(Default)]
struct Search {
    /// The tokens that lead to the window.
    tokens: Vec<String>,
    has_found: bool,
    /// The pointers of the lists that were passed over.
    other_lists: Vec<String>,
}

/// The tokens of a pointer that a person has written, who may leave out its first slash.
pub(crate) fn tokens_of(pointer: &str) -> Vec<String> {
    let slash = if pointer.is_empty() || pointer.starts_with('/') { "" } else { "/" };
    tokens(&format!("{slash}{pointer}")).map(String::from).collect()
}

pub(super) fn pointer_of(tokens: &[String]) -> String {
    let mut pointer = Vec::new();
    for token in tokens {
        pointer.push(b'/');
        push_token(&mut pointer, token.as_bytes());
    }
    String::from_utf8_lossy(&pointer).into_owned()
}

impl Cutter<'_> {
    pub(super) fn cut_pointed_text(&mut self, pointer: &[String]) -> Result {
        // Pages that were saved as one list are each a text, unless the pointer chooses one of them.
        let names_a_member = pointer.first().is_some_and(|token| token.parse::<u64>().is_err());
        if names_a_member && self.window.bytes()[0] == b'[' {
            return self.each_element(|cutter, _| cutter.cut_page(pointer));
        }
        self.cut_page(pointer)
    }

    fn cut_page(&mut self, pointer: &[String]) -> Result {
        let line = self.window.line;
        let mut search = Search::default();
        self.follow(pointer, &mut search)?;
        if search.has_found {
            return Ok(());
        }
        let fault = Error::NoList {
            location: self.window.location_of(line),
            pointer: pointer_of(pointer),
            lists: search.other_lists,
        };
        if self.rules.skips_faults { self.skip(fault, Extent::Value) } else { Err(fault) }
    }

    /// Moves past the value at the window, and cuts the list that `pointer` leads to in it.
    fn follow(&mut self, pointer: &[String], search: &mut Search) -> Result {
        match (pointer.split_first(), self.window.bytes()[0]) {
            (None, b'[') => {
                search.has_found = true;
                self.each_element(|cutter, _| cutter.cut_record())
            }
            (Some((wanted, rest)), b'{') => self.each_member(|cutter, name| {
                if name == *wanted && search.has_found {
                    return Err(Error::RepeatedList { location: cutter.window.location(), name });
                }
                let rest = (name == *wanted).then_some(rest);
                cutter.enter(name, rest, search)
            }),
            (Some((wanted, rest)), b'[') if wanted.parse::<u64>().is_ok() => {
                search.note_list(None);
                self.each_element(|cutter, index| {
                    let token = index.to_string();
                    let rest = (token == *wanted).then_some(rest);
                    cutter.enter(token, rest, search)
                })
            }
            _ => self.pass_over(search),
        }
    }

    /// Moves past the child called `token`. It follows the `rest` of the pointer in it, if given.
    fn enter(&mut self, token: String, rest: Option<&[String]>, search: &mut Search) -> Result {
        search.tokens.push(token);
        match rest {
            Some(rest) => self.follow(rest, search)?,
            None => self.pass_over(search)?,
        }
        search.tokens.pop();
        Ok(())
    }

    /// Moves past the value at the window. It must be JSON all the same, since a fault in it could
    /// hide the records.
    fn pass_over(&mut self, search: &mut Search) -> Result {
        let length = match (self.window.value_end()?, self.window.bytes()[0]) {
            (End::At(length), _) => length,
            (End::Far, b'{') => {
                return self.each_member(|cutter, name| cutter.enter(name, None, search));
            }
            (End::Far, b'[') => {
                search.note_list(None);
                // No list inside another is named, and a search that has found notes none.
                let mut inside = Search { has_found: true, ..Search::default() };
                return self.each_element(|cutter, _| cutter.pass_over(&mut inside));
            }
            (End::Far | End::Never, _) => self.whole_value(None)?,
        };
        self.check(length)?;
        self.window.advance(length);
        search.note_lists_in(self.tape.root());
        Ok(())
    }
}

impl Search {
    fn has_room(&self) -> bool {
        !self.has_found && self.other_lists.len() < MAX_NAMED_LISTS
    }

    /// Notes the list at the window, or the one that is `inside` the value there.
    fn note_list(&mut self, inside: Option<Node<'_>>) {
        if self.has_room() {
            let inner = inside.map(crate::Pointer::to).unwrap_or_default();
            self.other_lists.push(pointer_of(&self.tokens) + inner.as_str());
        }
    }

    fn note_lists_in(&mut self, node: Node<'_>) {
        match node.of_type() {
            Type::Array => self.note_list(Some(node)),
            Type::Object if self.has_room() => {
                for member in node.children() {
                    self.note_lists_in(member);
                }
            }
            _ => {}
        }
    }
}
