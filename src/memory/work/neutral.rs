//! A line of output without what differs from one run to the next: folders, positions, numbers,
//! times and hashes. Two lines that are equal in this form state the same error.

/// A word of hexadecimal digits is a hash from this length on, which is git's shortest.
const SHORTEST_HASH: usize = 7;
/// A number after one of these words says which error it is, as in "status 404".
const BEFORE_A_CODE: [&str; 4] = ["status", "code", "http", "errno"];
/// A file in one of these folders usually has a name that was made up for one run.
const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp/", "/var/folders/"];
const PUNCTUATION: [char; 15] =
    ['\'', '"', '`', '‘', '’', '“', '”', '(', ')', '[', ']', '<', '>', ',', ';'];

/// The lasting words of `line`, in lower case, with one space between them.
pub(super) fn words_of(line: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for piece in line.split_whitespace() {
        let piece = piece.trim_end_matches([':', '.']).trim_matches(PUNCTUATION);
        for word in lasting_part(piece).split(|char: char| !char.is_alphanumeric() && char != '_') {
            let is_code = words.last().is_some_and(|last| BEFORE_A_CODE.contains(&last.as_str()));
            if !word.is_empty() && (is_code || !varies(word)) {
                words.push(word.to_lowercase());
            }
        }
    }
    words.join(" ")
}

/// The name of the file, if `piece` is a position such as `src/a.rs:12:5` or `a.ts(3,1)`.
pub(super) fn file_of_position(piece: &str) -> Option<&str> {
    let name = piece.rsplit(['/', '\\']).next()?;
    let (file, after) = name.split_once([':', '('])?;
    let (_, extension) = file.rsplit_once('.')?;
    let is_position = extension.starts_with(char::is_alphabetic)
        && after.starts_with(|char: char| char.is_ascii_digit());
    is_position.then_some(file)
}

/// What is kept of a run of characters without spaces. Of a path that is the file's name, since
/// the lack of one file is not the lack of another. Of a position it is nothing.
fn lasting_part(piece: &str) -> &str {
    if let Some((_scheme, address)) = piece.split_once("://") {
        return address.split('/').next().unwrap_or_default();
    }
    if file_of_position(piece).is_some() || is_uuid(piece) {
        return "";
    }
    // A package such as `@scope/name` is no path.
    if piece.starts_with('@') {
        return piece;
    }
    let (folder, name) =
        piece.trim_end_matches('/').rsplit_once(['/', '\\']).unwrap_or(("", piece));
    let is_temporary = TEMPORARY_FOLDERS.iter().any(|start| piece.starts_with(start));
    let is_made_up = is_temporary && (folder == "/tmp" || !name.contains('.'));
    if is_made_up || is_uuid(name) { "" } else { name }
}

/// Whether `piece` begins with a UUID, some parts of which may look like words.
fn is_uuid(piece: &str) -> bool {
    piece.split(['-', '.']).map(str::len).take(5).eq([8, 4, 4, 4, 12])
}

/// Whether `word` is a number, a number with its unit, or a hash. `TS2345` and `utf8` are not.
fn varies(word: &str) -> bool {
    let is_hash = word.len() >= SHORTEST_HASH
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.bytes().any(|byte| byte.is_ascii_digit());
    is_hash || word.starts_with(|char: char| char.is_ascii_digit())
}
