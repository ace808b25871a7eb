//! What to do about a file that cannot be read as JSON values.

use super::Advice;
use crate::input::{DecodeError, Error, Syntax, TEXT_AFTER_ARRAY, UNCLOSED_ARRAY};
use crate::json::Problem;

impl Advice for Error {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::File(error) => return error.advice(),
            Self::Decode { cause: DecodeError::Utf32 | DecodeError::BrokenUtf16, .. } => {
                "save it as UTF-8"
            }
            Self::Decode { cause: DecodeError::BrokenPacking { .. }, .. } => "fetch it again",
            Self::Decode { cause: DecodeError::OtherPacking(_), .. } => {
                "unpack it first, since only gzip and zstd are read"
            }
            Self::NotJson { problem: Problem::Syntax(TEXT_AFTER_ARRAY), .. } => {
                "for one value per line, use --from=jsonl"
            }
            Self::NotJson { problem: Problem::Syntax(UNCLOSED_ARRAY), .. } => "is the file whole?",
            Self::Refused { syntax: Syntax::Lines, cause, location, .. } if cause.is_miscut() => {
                if location.line > 1 {
                    "correct the line, or skip it with --keep-going"
                } else {
                    "if the file is pretty-printed, or has no line feed between its values, \
                     name it .json or use --from=json"
                }
            }
            Self::Refused { syntax, skips_lines: true, .. } if *syntax != Syntax::Lines => {
                "--keep-going skips only whole lines, so for one value per line add --from=jsonl"
            }
            Self::NotJson { .. } | Self::Refused { .. } => return None,
        };
        Some(advice.into())
    }
}
