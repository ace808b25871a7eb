//! Which names stand for a secret, and how surely.

use std::ops::Range;

use crate::memory::words::WordList;

/// Every name that [`Name::at`] accepts holds one of these, in some letter case.
pub(super) const KEYWORDS: [&str; 19] = [
    "pass",
    "pw",
    "psw",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "salt",
    "pepper",
    "psk",
    "mnemonic",
    "phrase",
    "jwt",
    "bearer",
    "sessid",
    "sessionid",
    "_pat",
    "_pin",
];

/// A longer run of letters is encoded data, and no name.
const LONGEST_NAME: usize = 100;

/// These words make a key a secret, as in `API_KEY`.
static SECRET_KEYS: WordList = WordList::new(
    "access account admin aes api app application auth cipher client consumer crypt crypto decrypt \
     decryption deploy enc encrypt encryption fernet hmac jwt licence license master preshared priv \
     private recovery role root secret security service shared sign signing ssh subscription unseal \
     webhook",
);

/// These words make a key, a token or a pass something else, as in `PUBLIC_KEY` or `eos_token`.
static OTHER_THINGS: WordList = WordList::new(
    "bos by cache cancel cancellation cls color compiler continuation current dedup design end eos \
     expected fastcgi first foreign gpg grpc high host idempotency last low mask must next object \
     pad page partition prev previous proxy pub public publishable query render routing row s3 second \
     sep should single sort start stop test tests unique unk uwsgi",
);

/// A name that begins with one of these is a question or a limit, as in `has_password`.
static QUESTIONS: WordList = WordList::new(
    "allow ask can check enable enter fetch find forgot get has hashed hide invalid is load max min \
     missing need needs no num parse read require requires show skip use validate verify wrong",
);

/// These endings leave a name as it was, as in `DB_PASSWORD_PROD`.
static VARIANTS: WordList = WordList::new(
    "admin alt b64 backup base base64 ci confirm confirmation current data default dev development \
     hex live local main master new old phrase plain plaintext prd previous primary prod production qa \
     raw readonly replica ro root rw sandbox secondary stage staging stg str string test testing text \
     uat v value",
);

/// A name that ends in one of these tells something about a secret, as in `PASSWORD_FILE`.
static PROPERTIES: WordList = WordList::new(
    "address age alg algorithm alias arn at bits budget checksum class cmd column command count date \
     days digest dir domain duration email enabled encoding endpoint env error expiration expires expiry \
     field file filename fingerprint format hash hasher hours minutes encoder validator backend header hint host id ids index issuer kind label len \
     length lifetime limit location manager max message method min mode ms name names param path \
     pattern placeholder policy port prefix prompt provider ref regex region required rotation \
     rounds scheme scope seconds sha size source status stdin strategy suffix time timeout title ttl \
     type uri url usage user username var version",
);

/// How strongly a name suggests that its value is a secret. The weaker the suggestion is, the more
/// the value must look like a secret itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// Only a long, random value is a secret, as for `STRIPE_KEY`.
    Faint,
    /// A value that is not made of words is a secret, as for `auth`.
    Doubtful,
    /// Any value but a very short one is a secret, as for `API_KEY`.
    Credential,
    /// Any value is a secret.
    Password,
}

/// A name that may stand for a secret.
#[derive(Clone)]
pub(super) struct Name<'t> {
    pub(super) text: &'t str,
    pub(super) span: Range<usize>,
    pub(super) strength: Strength,
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-".contains(byte)
}

/// Widens the span of a keyword to that of the name that holds it, but not to before `earliest`.
pub(super) fn span_around(text: &str, keyword: Range<usize>, earliest: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let before = bytes[earliest..keyword.start].iter().rev().take(LONGEST_NAME);
    let after = bytes[keyword.end..].iter().take(LONGEST_NAME);
    let mut start = keyword.start - before.take_while(|byte| is_name_byte(byte)).count();
    let end = keyword.end + after.take_while(|byte| is_name_byte(byte)).count();
    // The `n` of an escaped line break is no part of the name after it.
    if start < keyword.start && text[..start].ends_with('\\') && b"nrt".contains(&bytes[start]) {
        start += 1;
    }
    start..end
}

/// Splits a name at punctuation, digits and the humps of camel case, and gives it in lower case
/// with a space between its words.
pub(super) fn spaced_words(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut words = String::with_capacity(name.len() + 4);
    for (at, byte) in bytes.iter().enumerate() {
        if !byte.is_ascii_alphabetic() {
            words.push(' ');
            continue;
        }
        let follows_small = at > 0 && bytes[at - 1].is_ascii_lowercase();
        let precedes_small = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if byte.is_ascii_uppercase() && (follows_small || precedes_small) {
            words.push(' ');
        }
        words.push(char::from(byte.to_ascii_lowercase()));
    }
    words
}

/// Tells what `word` suggests after the word `before`, which is empty at the start of a name.
fn strength_of_word(before: &str, word: &str) -> Option<Strength> {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let strength = match word {
        _ if ends_in(&["password", "passwd", "passphrase", "passcode"]) => Strength::Password,
        "dbpass" | "dbpwd" | "pgpass" | "requirepass" | "masterauth" | "sshpass" | "storepass"
        | "keypass" | "rootpw" | "bindpw" | "mnemonic" => Strength::Password,
        "phrase" if matches!(before, "pass" | "seed" | "recovery") => Strength::Password,
        _ if ends_in(&["secret"]) => Strength::Credential,
        "key" | "token" | "pass" if OTHER_THINGS.contains(before) => return None,
        "pwd" | "pswd" | "psw" => Strength::Password,
        "pass" | "pw" if before.is_empty() => Strength::Credential,
        "pass" | "pw" => Strength::Password,
        "pin" if matches!(before, "card" | "sim" | "user" | "admin" | "hsm") => Strength::Password,
        "psk" => Strength::Credential,
        "key" if SECRET_KEYS.contains(before) => Strength::Credential,
        "keys" if SECRET_KEYS.contains(before) => Strength::Doubtful,
        _ if ends_in(&["token", "secretaccesskey"]) => Strength::Credential,
        _ if word.strip_suffix("key").is_some_and(|kind| SECRET_KEYS.contains(kind)) => {
            Strength::Credential
        }
        "auth" | "cred" | "creds" | "credential" | "credentials" | "salt" | "pepper"
        | "passwords" | "secrets" => Strength::Doubtful,
        "key" | "keys" | "tokens" | "jwt" | "bearer" | "pat" | "phpsessid" | "jsessionid" => {
            Strength::Faint
        }
        _ => return None,
    };
    Some(strength)
}

/// Tells how strongly `name` suggests a secret, if at all.
fn strength_of(name: &str) -> Option<Strength> {
    let spaced = spaced_words(name);
    let words: Vec<&str> = spaced.split_ascii_whitespace().collect();
    let mut strongest = None;
    for (at, word) in words.iter().enumerate() {
        let before = if at == 0 { "" } else { words[at - 1] };
        let Some(mut strength) = strength_of_word(before, word) else { continue };
        let mut ending = words[at + 1..].iter().filter(|word| !VARIANTS.contains(word));
        if let Some(last) = ending.next_back() {
            if PROPERTIES.contains(last) {
                continue;
            }
            // `DB_PASSWORD_BILLING` is a password, but `tokenBucket` is no token.
            strength = match strength {
                Strength::Password if at > 0 && is_upper_case(name) => Strength::Credential,
                Strength::Password => Strength::Doubtful,
                _ if is_upper_case(name) => strength.min(Strength::Doubtful),
                _ => Strength::Faint,
            };
        }
        strongest = strongest.max(Some(strength));
    }
    let last_member = spaced_words(name.rsplit('.').next()?);
    let first_word = last_member.split_ascii_whitespace().next().unwrap_or_default();
    if QUESTIONS.contains(first_word) { strongest.min(Some(Strength::Faint)) } else { strongest }
}

/// Tells whether `name` is written as environment variables and constants are.
pub(super) fn is_upper_case(name: &str) -> bool {
    !name.contains(|char: char| char.is_ascii_lowercase())
}

impl<'t> Name<'t> {
    /// Reads the name at `span`. Returns `None` if it does not suggest a secret.
    pub(super) fn at(text: &'t str, span: Range<usize>) -> Option<Self> {
        let name = &text[span.clone()];
        if name.len() > LONGEST_NAME || name.ends_with(['.', '-']) {
            return None;
        }
        let before = &text[..span.start];
        let mut strength = strength_of(name)?;
        let small_name = name.to_ascii_lowercase();
        if small_name == "key" || small_name == "pass" {
            // People write "API key" and "first pass" as two words.
            let words = before.strip_suffix(' ').unwrap_or_default();
            let kind = &words[words.trim_end_matches(char::is_alphabetic).len()..];
            strength = strength_of_word(&kind.to_ascii_lowercase(), &small_name)?;
        }
        if (before.ends_with('/') || name == "PASS")
            && text[span.end..].starts_with([':', ' '])
            && !text[span.end..].starts_with(" --")
        {
            // It is the end of a path, as in "/etc/passwd: denied", or the verdict on a test.
            strength = Strength::Faint;
        }
        Some(Self { text: name, span, strength })
    }

    /// Reads the key of a fact, which may hold spaces and any punctuation.
    pub(super) fn of_key(key: &'t str) -> Option<Self> {
        Some(Self { text: key, span: 0..key.len(), strength: strength_of(key)? })
    }

    /// Tells whether the value is likely to be several words.
    pub(super) fn is_phrase(&self) -> bool {
        let name = self.text.to_ascii_lowercase();
        name.contains("phrase") || name.contains("mnemonic")
    }
}
