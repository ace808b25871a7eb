//! What a person should know of an export that has succeeded. The command words it.

pub(crate) enum Notice {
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
