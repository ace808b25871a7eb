//! Telling a secret from code that handles one, from a placeholder, and from prose.

use super::names::{self, Name, Strength};
use crate::memory::words::{self, WordList};

/// A credential is at least this long. Shorter values are mostly a parser's tokens or test data.
const SHORTEST_CREDENTIAL: usize = 8;
/// Under a name in capitals, which is most likely a setting, a credential may be this short.
const SHORTEST_SETTING: usize = 4;
/// A value that only its look gives away is at least this long, as 96 bits in base64 are.
const SHORTEST_RANDOM: usize = 16;
/// A word that looks like any other, but is this long, is rare enough in prose to be a password.
const SHORTEST_RARE_WORD: usize = 7;
/// Random text changes between small letters, capitals and digits at least once in this many
/// characters. Names change once a word.
const RANDOM_RUN: usize = 4;

/// These words are types, keywords, or what people write in the place of a secret.
static NO_SECRETS: WordList = WordList::new(
    "any argument array async auto await bearer blob bool boolean buffer bytea bytes char changed \
     configured default disabled empty enabled encrypted env error expected expired false field file flag function \
     generated hashed hidden include incorrect inherit int integer invalid lambda masked match missing \
     needed new nil no none not null nullptr number object off ok omit on option optional options parameter \
     password present prompt protected provided read redacted removed required return same-origin self \
     set something str string text this token true undefined unknown unset value varchar void write \
     yes",
);

/// A name from code that ends in one of these is a type, or a variable that holds a secret.
static CODE_ENDINGS: WordList = WordList::new(
    "array buf buffer bytes config credential credentials data field hash hex id input key keys \
     options pair pass passphrase passwd password pw pwd ref schema secret str string token tokens \
     type value",
);

/// The terms of the field that have digits, and so would pass for passwords.
static TERMS: WordList = WordList::new(
    "aes argon base bit bits byte bytes ecdsa ed es float hs int oauth pbkdf pkcs rs rsa secp sha \
     uint utf",
);

/// What the text around a value without quotes is likely to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surroundings {
    /// A settings file, a command line or a URL, in which a word stands for itself.
    Settings,
    /// The value follows a colon, so it may be YAML, a type, an object in code, or prose.
    Field,
    /// The value follows a spaced sign, so it may be code or an INI file.
    Code,
}

fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

fn has_letter(value: &str) -> bool {
    value.contains(char::is_alphabetic)
}

fn is_word_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_'
}

/// Tells whether `value` looks as if a machine had drawn it.
fn looks_random(value: &str) -> bool {
    let is_change = |pair: &&[u8]| {
        let is_hump = pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let are_alphanumeric = pair.iter().all(u8::is_ascii_alphanumeric);
        is_hump || (are_alphanumeric && pair[0].is_ascii_digit() != pair[1].is_ascii_digit())
    };
    let is_random = |piece: &str| {
        let changes = piece.as_bytes().windows(2).filter(is_change).count();
        piece.len() >= SHORTEST_RANDOM && (changes + 1) * RANDOM_RUN > piece.len()
    };
    let is_long_hex = |piece: &str| {
        piece.len() >= SHORTEST_RANDOM && piece.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let mut pieces = value.split(|char: char| !char.is_ascii_alphanumeric());
    !value.contains(' ')
        && ((is_random(value) && !value.contains('.'))
            || pieces.any(|piece| is_random(piece) || is_long_hex(piece)))
}

/// Tells whether `value` mixes letters and digits as passwords do, and is no term like `sha256`.
fn looks_made_up(value: &str) -> bool {
    value.len() >= SHORTEST_RARE_WORD
        && has_digit(value)
        && has_letter(value)
        && !value.contains(' ')
        && !names::spaced_words(value).split(' ').any(|word| TERMS.contains(word))
}

/// Tells whether `value` only says where the secret is to come from, as `${PASSWORD}` does.
pub(super) fn is_reference(value: &str) -> bool {
    if let Some(variable) = value.strip_prefix('$') {
        let name = variable.split(|char| !is_word_char(char)).next().unwrap_or_default();
        let is_variable = name.len() <= 1 || !has_digit(name) || names::is_upper_case(name);
        return is_variable && !looks_random(variable);
    }
    let is_bracketed = value.starts_with(['{', '<', '[']) && !looks_made_up(value);
    let is_format = value.starts_with('%') && (value.len() <= 3 || value.ends_with(['%', 's']));
    let is_template = ["${", "{{", "#{", "$(", "%(", "\\("].iter().any(|mark| value.contains(mark));
    is_bracketed || is_format || is_template || value.starts_with("\\$")
}

/// Tells whether `value` stands in the place of a secret that is not given.
pub(super) fn is_placeholder(value: &str) -> bool {
    let small = value.to_ascii_lowercase();
    let is_blanked = small.chars().all(|char| char == 'x' || !char.is_alphanumeric());
    let is_cut_short = value.ends_with("...") && value.len() < SHORTEST_RANDOM;
    let is_instruction = ["your_", "your-", "your "].iter().any(|start| small.starts_with(start));
    let is_option = value.starts_with("--") && !looks_random(value);
    is_blanked
        || is_option
        || is_cut_short
        || is_instruction
        || is_reference(value)
        || NO_SECRETS.contains(small.trim_end_matches(['.', ':', '?']))
}

/// Tells whether `value` is a path or a URL. A password inside a URL has a rule of its own.
fn is_location(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_file = [".pem", ".key", ".json", ".txt", "id_rsa", "id_ed25519"]
        .iter()
        .any(|end| value.ends_with(end));
    // One in 64 values in base64 begins with a slash.
    let is_encoded = looks_random(value) && !value.contains(['.', '-', '_']);
    (is_path && !is_encoded) || is_file || value.contains("://") || value.starts_with("arn:")
}

/// Tells whether `value`, which is known to be meant literally, is a secret under `name`.
pub(super) fn is_secret_literal(name: &Name<'_>, value: &str) -> bool {
    if is_placeholder(value) || is_location(value) {
        return false;
    }
    let is_variable_name = names::is_upper_case(value)
        && value.contains('_')
        && value.chars().all(is_word_char)
        && !has_digit(value);
    if is_variable_name || value.eq_ignore_ascii_case(name.text) {
        return false;
    }
    match name.strength {
        Strength::Password => name.is_phrase() || !is_sentence(value),
        Strength::Credential => {
            let is_setting = names::is_upper_case(name.text);
            let shortest = if is_setting { SHORTEST_SETTING } else { SHORTEST_CREDENTIAL };
            let is_short_secret = value.len() >= SHORTEST_SETTING && !is_token(name);
            let is_regex = value.starts_with("(?");
            (value.len() >= shortest || is_short_secret) && !is_regex && !is_sentence(value)
        }
        Strength::Doubtful => {
            let is_user_and_password = names::is_upper_case(name.text)
                && value
                    .split_once(':')
                    .is_some_and(|(_, password)| password.len() >= SHORTEST_SETTING)
                && !value.contains(' ');
            is_user_and_password || looks_random(value) || looks_made_up(value)
        }
        Strength::Faint => {
            // Under a bare `key` a hash or a UUID is most likely what something is looked up by.
            let is_hash = value.chars().all(|char| char.is_ascii_hexdigit() || char == '-');
            let is_lookup = is_hash && name.text.trim_start_matches('-') == "key";
            let is_one_piece = !value.contains(['(', '[', '{', '<', ',', '\\']);
            has_digit(value) && is_one_piece && !is_lookup && looks_random(value)
        }
    }
}

/// Tells whether `value` is a label or a message, such as "Enter your password".
fn is_sentence(value: &str) -> bool {
    let is_telling = |word: &str| {
        let word = word.trim_matches(|char: char| !char.is_alphanumeric()).to_ascii_lowercase();
        matches!(word.as_str(), "password" | "token" | "key") || words::is_stop_word(&word)
    };
    let is_written_out = value.starts_with(char::is_uppercase) || value.ends_with(['.', ':', ' ']);
    value.contains(' ') && is_written_out && value.split(' ').any(is_telling) && !has_digit(value)
}

/// Tells whether a string's contents are really the code between two strings. In
/// `"password=" + password + "&"`, the mark after the sign closes a string and opens none.
pub(super) fn is_between_strings(contents: &str) -> bool {
    let is_joined = contents.starts_with(['+', '.']) && contents.ends_with(['+', '.']);
    let is_after_string =
        contents.starts_with([' ', '\n', ',', ')', ';', ']', '}', ':', '\\', '.', '>']);
    is_joined || (is_after_string && !looks_random(contents))
}

/// Tells whether `value` is an expression, such as a call or a member of an object.
fn is_expression(value: &str, surroundings: Surroundings) -> bool {
    let operand = value.trim_start_matches(['&', '*', '!', '@', ':', '-', '(', '.']);
    let rest = operand.trim_start_matches(|char| is_word_char(char) || ".:?$".contains(char));
    let path = operand[..operand.len() - rest.len()].trim_end_matches(['.', ':', '?']);
    let is_member = path.contains(['.', ':']) && path.starts_with(|char: char| !char.is_numeric());
    if rest.starts_with(['(', '[', '<', '{'])
        || ["!(", "![", "->"].iter().any(|sign| rest.starts_with(sign))
    {
        // `Summer(2024)` is a password, where a word stands for itself.
        let may_be_password = surroundings == Surroundings::Settings
            && path.starts_with(char::is_uppercase)
            && has_digit(value);
        let is_noise = looks_random(path) || (has_digit(path) && value.contains(['#', '@', '%']));
        return is_member || !(may_be_password || is_noise);
    }
    if !matches!(rest, "" | "!") || looks_random(value) {
        return false;
    }
    if surroundings == Surroundings::Settings {
        return is_member && !has_digit(path) && ends_like_code(path);
    }
    let has_operator = operand.len() < value.len() && !has_digit(value);
    has_operator || path.contains("::") || (is_member && !path.ends_with(char::is_numeric))
}

/// Tells whether `value` is a name of several words that ends as the names in code do.
fn ends_like_code(value: &str) -> bool {
    let words = names::spaced_words(value);
    let last = words.trim().rsplit_once(' ').map(|(_, last)| last);
    last.is_some_and(|last| CODE_ENDINGS.contains(last)) && !value.ends_with(char::is_numeric)
}

/// Tells whether `value`, which has no quotes and is followed by `rest`, is a secret under `name`.
pub(super) fn is_secret_bare(
    name: &Name<'_>,
    value: &str,
    rest: &str,
    surroundings: Surroundings,
) -> bool {
    let is_in_statement =
        rest == "," || [", ", ",\n", ",\r", ")", ";\n"].iter().any(|end| rest.starts_with(end));
    let is_setting = surroundings == Surroundings::Settings;
    // Code closes its brackets, or goes on after a comma or an opening one.
    let has_stray_bracket = !value.contains([')', ']'])
        && !value.ends_with(['(', '['])
        && !is_in_statement
        && has_digit(value);
    let may_be_code = value.contains(['(', '[']) && !has_stray_bracket;
    if is_setting && names::is_upper_case(name.text) && !may_be_code {
        return is_secret_literal(name, value);
    }
    let is_type = rest.starts_with(" = ");
    if is_type || value.starts_with(['=', '>', '|']) || !is_secret_literal(name, value) {
        return false;
    }
    if is_expression(value, surroundings) {
        return false;
    }
    if looks_random(value) || (is_setting && !is_in_statement) {
        return true;
    }
    let after = rest.trim_start_matches([' ', '\t', '\r']);
    let ends_line = after.is_empty() || after.starts_with(['\n', '#']) || after.starts_with("\\n");
    // A field in code ends in a comma or has a type in camel case, so this one is YAML.
    let is_yaml = surroundings == Surroundings::Field
        && ends_line
        && (names::is_upper_case(name.text) || !value.contains(char::is_uppercase));
    if !is_yaml && value.chars().all(is_word_char) && ends_like_code(value) {
        return false;
    }
    if looks_made_up(value) {
        return true;
    }
    // What is left is a plain word or a number. Only its place can show that it is no variable.
    if is_in_statement || rest.starts_with([';', ',']) {
        return false;
    }
    if !has_letter(value) {
        return value.len() >= SHORTEST_SETTING && !is_token(name);
    }
    let is_password = name.strength == Strength::Password;
    if !ends_line {
        let is_rare_word =
            value.len() > SHORTEST_RARE_WORD && value.chars().all(char::is_lowercase);
        return is_password && is_rare_word;
    }
    let may_be_secret =
        is_password || names::is_upper_case(name.text) || !is_type_or_token(name, value);
    may_be_secret && (surroundings == Surroundings::Field || !may_be_variable(name, value))
}

/// Tells whether a plain word after a spaced sign is more likely code than a value in an INI file.
fn may_be_variable(name: &Name<'_>, value: &str) -> bool {
    let is_member = name.text.starts_with("self.") || name.text.starts_with("this.");
    let is_camel_case = value.starts_with(char::is_lowercase) && value.contains(char::is_uppercase);
    is_member
        || is_camel_case
        || value.contains('_')
        || value.len() < SHORTEST_RARE_WORD
        || CODE_ENDINGS.contains(value)
}

/// Tells whether `name` is a token, which in a parser is no secret at all.
fn is_token(name: &Name<'_>) -> bool {
    name.text.to_ascii_lowercase().contains("token")
}

/// Tells whether a plain word is likely to be the name of a type, or one of a parser's tokens.
fn is_type_or_token(name: &Name<'_>, value: &str) -> bool {
    value.len() < SHORTEST_RANDOM && (value.starts_with(char::is_uppercase) || is_token(name))
}

/// Tells whether all of a fact's value is a secret under its key.
pub(super) fn is_secret_fact(key: &Name<'_>, value: &str) -> bool {
    match key.strength {
        Strength::Password => true,
        // A fact such as "api key: kept in the vault" says where the secret is.
        _ => !value.contains(' ') && is_secret_literal(key, value),
    }
}
