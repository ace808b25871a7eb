//! What a person should know of an export that has succeeded. The command words it.

use crate::json::Type;

#[derive(Clone)]
pub(crate) enum Notice {
    /// A column is text though it has numbers or booleans.
    ColumnAsText { table: String, column: String, reason: TextReason },
    /// A column is JSON text, though nobody asked for that and it is no list of lists.
    ColumnAsJson { table: String, column: String, reason: JsonReason },
    /// The `path` of an option leads to nothing that the option applies to.
    UnusedPath { option: &'static str, path: String },
    /// So many records are scalars though others are objects, as when a log has lines of prose.
    ScalarRecords { table: String, count: u64 },
    /// The object at `path` has too many names to be anything but a map.
    MapAfterAll { path: String },
    /// So many strings had half of a surrogate pair, which has become U+FFFD. The first is in `file`.
    LoneSurrogates { count: u64, file: String },
    /// A column has `count` numbers that are beyond the format's range, and so were written as text.
    NumbersAsText { table: String, column: String, count: u64 },
    /// So many strings were given a leading `'`, because a spreadsheet would run them as formulas.
    GuardedFormulas { count: u64 },
    /// An earlier export wrote these files, and this one has no such tables. They were not removed,
    /// because they have been changed since.
    ChangedFilesLeft { files: Vec<String> },
    /// These files may be tables of an earlier export. They were not removed, because the folder had
    /// no manifest to say so.
    UnrecordedFilesLeft { files: Vec<String> },
}

#[derive(Clone)]
pub(crate) enum TextReason {
    SeveralTypes(Vec<Type>),
    /// An integer is beyond 64 bits.
    HugeInteger,
    /// A float would round one of its integers.
    LongIntegerAmongFloats,
    /// A number is beyond the range of a float.
    OutOfRange,
    /// A schema says that it has dates or times, and it has other strings too.
    NotAllTimes,
    /// Neither microseconds nor nanoseconds can hold all its times.
    NoUnitOfTime,
    /// It has nanoseconds, and the format has none.
    FineTimes,
}

#[derive(Clone, Copy)]
pub(crate) enum JsonReason {
    /// As columns, it would make its table wider than the `limit` of the `format`.
    TooWide { format: &'static str, limit: usize },
    /// It lies within so many objects and lists.
    TooDeep { levels: usize },
}

impl Notice {
    /// The table that it is about, if it is about one.
    pub(super) fn table(&self) -> Option<&str> {
        match self {
            Self::ColumnAsText { table, .. }
            | Self::ColumnAsJson { table, .. }
            | Self::NumbersAsText { table, .. } => Some(table),
            _ => None,
        }
    }
}
