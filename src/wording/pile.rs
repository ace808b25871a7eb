//! What to do about an input of `tables` that cannot be read.

use super::{Advice, Caller};
use crate::input::pile::Error;
use crate::json::Problem;

impl Advice for Error {
    fn advice(&self) -> Option<String> {
        Caller::Command.advice_on(self)
    }
}

impl Caller {
    pub(crate) fn advice_on(self, error: &Error) -> Option<String> {
        let (strict, keep_going) = (self.option("strict"), self.option("keep-going"));
        let advice = match error {
            Error::Input(error) => return error.advice(),
            Error::NoFiles(_) => "name a folder that has some, or the files themselves".into(),
            Error::NotJson { problem: Problem::Repeated { .. }, .. } => {
                format!("without {strict}, the last one counts")
            }
            Error::NotJson { can_be_skipped: true, .. } => {
                format!("{keep_going} skips what is faulty")
            }
            Error::Invalid { .. } => {
                format!("correct the record or the schema, or skip it with {keep_going}")
            }
            Error::NoList { lists, .. } if lists.is_empty() => {
                format!("that text has no list at all, and {keep_going} skips it")
            }
            Error::NoList { lists, .. } => {
                let name =
                    |list: &String| if list.is_empty() { "\"\"".into() } else { list.clone() };
                format!(
                    "its lists are at {}",
                    lists.iter().map(name).collect::<Vec<_>>().join(", ")
                )
            }
            Error::TooLarge { list: Some(list), .. } => {
                format!("take its elements as the records, with {}={list}", self.option("path"))
            }
            Error::TooLarge { list: None, .. } => {
                "only the elements of a list are streamed, so split it into several texts".into()
            }
            Error::RepeatedList { .. } => "remove one of the two".into(),
            Error::Changed(_) => "run this again, or on a copy".into(),
            Error::NotJson { .. } | Error::Abandoned => return None,
        };
        Some(advice)
    }
}
