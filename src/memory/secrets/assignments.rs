//! The rules for the ways in which a value is given to a name.
//!
//! A rule describes only what stands between the name and the value. Every rule therefore works
//! with every name that `names` accepts.

use std::ops::Range;

use super::literal;
use super::names::{self, Name, Strength};
use super::pattern::Pattern;
use super::values::{self, Surroundings};
use crate::memory::words;

/// A rule looks no further than this many bytes from a name, which keeps masking linear.
const REACH: usize = 160;

/// A value is judged by this many bytes at its start, for the same reason.
const JUDGED: usize = 64;

/// How the value after a name is written.
#[derive(Clone, Copy)]
enum Value {
    /// It is a string in quotes.
    Quoted,
    /// It is a string in quotes, or a bare word in these surroundings.
    Any(Surroundings),
    /// It is a list of strings.
    List,
    /// It is the text of an XML element.
    Element,
    /// It is the indented lines that follow.
    Block,
    /// It is several small words, which end the line.
    Phrase,
}

pub(super) struct Rule {
    #[cfg_attr(not(test), expect(dead_code))]
    pub(super) name: &'static str,
    /// This tells whether the rule is for a name.
    takes: fn(&Name<'_>) -> bool,
    /// One of these is within reach after the name, or else the rule is not even compiled.
    keywords: &'static [&'static str],
    /// The text before the name must match this, if it is given.
    before: Option<Pattern>,
    /// This matches from the end of the name to the start of the value.
    between: Pattern,
    value: Value,
    /// A form that often holds other things than values takes no name as stronger than this.
    at_most: Strength,
    /// The secret in each example stands between `«` and `»`.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(super) examples: &'static [&'static str],
}

pub(super) static RULES: [Rule; 25] = [
    Rule {
        name: "a phrase without quotes",
        takes: is_password,
        keywords: &["=", ":"],
        before: None,
        between: Pattern::new(r"^ \x20? [=:] \x20*"),
        value: Value::Phrase,
        at_most: Strength::Password,
        examples: &["MNEMONIC=«ripple vague oak tunnel»\n", "SMTP_PASS=«abcd efgh ijkl mnop»"],
    },
    Rule {
        name: "a setting",
        takes: any_name,
        keywords: &["="],
        before: None,
        between: Pattern::new(r"^="),
        value: Value::Any(Surroundings::Settings),
        at_most: Strength::Password,
        examples: &[
            "DB_PASSWORD_PROD=«swordfish»",
            "DB_PASSWORD=«ab(Xk9fQ2mZ»\n",
            "export API_KEY_2='«…»'",
            "ENCRYPTION_KEY=«9f3c2ab71d41be07d9aac07d1e55f2a1»",
            "STRIPE_KEY=«…»",
            "Server=db;Pwd=«a,b;c»;User Id=sa",
            "/hook?access_token=«…»&page=2",
            "//registry.test/:_authToken=«…»",
            r#"HOST=a\nSMTP_PASS=«p&ss#1»\nPORT=25"#,
            r#"<user name="bob" password="«swordfish»"/>"#,
        ],
    },
    Rule {
        name: "a field",
        takes: any_name,
        keywords: &[":"],
        before: None,
        between: Pattern::new(r"^ (?: <quote> <blank>* : <blank>* | \** <blank>? : \** <blank>+ )"),
        value: Value::Any(Surroundings::Field),
        at_most: Strength::Password,
        examples: &[
            "POSTGRES_PASSWORD: «postgres»\n",
            "    client-key-data: «…»",
            r#"{"clientSecret":"«a \"b\" c»","id":7}"#,
            r#"{\"api_key\": \"«…»\"}"#,
            "X-Api-Key: «…»",
            "**API key:** `«…»`",
        ],
    },
    Rule {
        name: "a string in a field without a space",
        takes: any_name,
        keywords: &[":'", ":\""],
        before: None,
        between: Pattern::new(r"^:"),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &["{password:'«swordfish»'}"],
    },
    Rule {
        name: "a field without a space",
        takes: any_name,
        keywords: &[":"],
        before: None,
        between: Pattern::new(r"^:"),
        value: Value::Any(Surroundings::Field),
        at_most: Strength::Doubtful,
        examples: &["-H x-api-key:«…»"],
    },
    Rule {
        name: "an assignment",
        takes: any_name,
        keywords: &["=", "<-"],
        before: None,
        between: Pattern::new(
            r"^ <quote>? [\]}]? (?: \[ [^\]\n]+ \] )? <blank>* (?: => | (?: : | \? | \|\| | \?\? )? = | <- ) <blank>*",
        ),
        value: Value::Any(Surroundings::Code),
        at_most: Strength::Password,
        examples: &[
            r#"app.config["SECRET_KEY"] = b"«swordfish»""#,
            "'password' => '«swordfish»',",
            "api_keys['stripe'] = '«…»'",
            r#"apiKey := "«…»""#,
            "aws_secret_access_key = «…»",
            "password = «swordfish»\n",
        ],
    },
    Rule {
        name: "an assignment with a type",
        takes: any_name,
        keywords: &["="],
        before: None,
        between: Pattern::new(
            r"^ (?: [?!]? <blank>* : [\w\x20&'.:<>\[\]|?;]+ | \[\w*\]\x20* | (?:\x20As)? \x20+ [\w\[\]()]+ \x20+ )
                :?= <blank>*",
        ),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[
            r#"const API_KEY: &'static str = "«…»";"#,
            r#"password: str | None = "«swordfish»""#,
            r#"var dbPassword string = "«swordfish»""#,
            r#"char wifi_password[32] = "«swordfish»";"#,
        ],
    },
    Rule {
        name: "a string that is wrapped, or is on the next line",
        takes: any_name,
        keywords: &["=", ":"],
        before: None,
        between: Pattern::new(
            r"^ (?: =\{ | <quote>? \]? (?: : [\w\x20&'.:<>\[\]|?]+ = | <blank>* (?: :?= | : | => )
                               | \x20\{\x20get;[\w\x20;]*\}\x20= )
                <blank>* (?: \(? <newline> <blank>* | ConvertTo-SecureString\x20
                           | (?: (?: new\x20 )? (?: Some | (?:Secret|Secure)?(?:Str|String)? | \[\]byte | Buffer | bytes )
                                 (?: (?: :: | \. ) (?: new | from | fromhex ) )? \( | Field\((?:default=)? )+ ) )",
        ),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[
            r#"let password = Some(String::from("«swordfish»"));"#,
            r#"var jwtSecret = []byte("«swordfish»")"#,
            "const apiKey =\n  '«…»';",
            r#"public string Password { get; set; } = new String("«swordfish»");"#,
        ],
    },
    Rule {
        name: "a comparison or a fallback",
        takes: is_not_of_a_parser,
        keywords: &["==", "!=", "||", "??", " or ", "?:", "unwrap_or", "{ get;"],
        before: None,
        between: Pattern::new(
            r"^ (?: <quote> [\])] )? (?: \x20* (?: [=!]==? | \|\| | \?\? | \?: | or\x20 | \{\x20get;[\w\x20;]*\}\x20= ) \x20*
                                  | \.unwrap_or (?: \( | _else\(\|_\|\x20 ) )",
        ),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[
            "process.env.JWT_SECRET || '«swordfish»'",
            r#"if password == "«swordfish»":"#,
            r#"public string Password { get; set; } = "«swordfish»";"#,
        ],
    },
    Rule {
        name: "a variable's default",
        takes: any_name,
        keywords: &["}"],
        before: Some(Pattern::new(r"\$\{ $")),
        between: Pattern::new(r"^ : (?: [-=] | \b )"),
        value: Value::Any(Surroundings::Settings),
        at_most: Strength::Password,
        examples: &["PASSWORD=${DB_PASSWORD:-«swordfish»}", "${db.password:«swordfish»}"],
    },
    Rule {
        name: "a name and a value as arguments",
        takes: any_name,
        keywords: &[","],
        before: Some(Pattern::new(
            r"(?i: env | get | set | put | add | define | fetch | insert | header | config | property | \.of | fill )
              \w* \( \s* <quote> \#? $",
        )),
        between: Pattern::new(r"^ <quote> , \s* (?: default \x20? = \x20? )?"),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[
            "define('DB_PASSWORD', '«swordfish»');",
            r#"os.getenv("SECRET_KEY", default="«swordfish»")"#,
            r#"req.Header.Set("X-Api-Key", "«…»")"#,
        ],
    },
    Rule {
        name: "the argument of a setter",
        takes: is_setter,
        keywords: &["(\"", "('", "(\\\""],
        before: None,
        between: Pattern::new(r"^ \("),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[r#"source.setPassword("«swordfish»");"#, r#"builder().apiKey("«…»")"#],
    },
    Rule {
        name: "a string that is constructed",
        takes: any_name,
        keywords: &["(\"", "{\""],
        before: Some(Pattern::new(r"[sS]tring \x20 $")),
        between: Pattern::new(r"^ [({]"),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[r#"std::string password{"«swordfish»"};"#],
    },
    Rule {
        name: "a pair of a name and a value",
        takes: any_name,
        keywords: &["value", "Value"],
        before: Some(Pattern::new(
            r"(?: (?i: name | key ) <quote>? \x20* [:=\x20] \x20* <quote>? [\w/]* | < ) $",
        )),
        between: Pattern::new(
            r"^ <quote>? (?: [,\x20\t] | <newline> )+ <quote>?
                (?: (?: Parameter )? [vV]alue <quote>? \x20* [:=] | --value[\x20=] ) \x20*",
        ),
        value: Value::Any(Surroundings::Settings),
        at_most: Strength::Password,
        examples: &[
            "- name: DB_PASSWORD\n  value: «swordfish»",
            "  12→- name: DB_PASSWORD\n  13→  value: \"«swordfish»\"",
            "k8s/db.yaml:12:  - name: DB_PASSWORD\nk8s/db.yaml-13-    value: «swordfish»",
            r#"{"name": "API_TOKEN", "value": "«…»"}"#,
            r#"<add key="ApiKey" value="«…»" />"#,
            "ParameterKey=DBPassword,ParameterValue=«swordfish»",
            "put-parameter --name /prod/db-password --value «swordfish»",
        ],
    },
    Rule {
        name: "a Terraform variable",
        takes: any_name,
        keywords: &["default", "value"],
        before: Some(Pattern::new(r"(?: variable | output ) \x20 <quote> $")),
        between: Pattern::new(r"^ <quote> \x20* \{ [^{}]*? \b (?: default | value ) \x20* = \x20*"),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &["variable \"db_password\" {\n  type = string\n  default = \"«swordfish»\"\n}"],
    },
    Rule {
        name: "an XML element",
        takes: any_name,
        keywords: &[">"],
        before: Some(Pattern::new(r"< (?: \w+: )? $ | (?: name | key ) (?: = <quote> | > ) $")),
        between: Pattern::new(
            r"^ (?: </\w+> \s* <(?: value | string )> | <quote>? (?: \x20 [\w:]+ = [^<>]* )? > (?: \s* <value> )? )
                \s* (?: <!\[CDATA\[ )?",
        ),
        value: Value::Element,
        at_most: Strength::Password,
        examples: &[
            "<password>«swordfish»</password>",
            r#"<wsse:Password Type="text"><![CDATA[«swordfish»]]></wsse:Password>"#,
            r#"<entry key="db.password">«swordfish»</entry>"#,
            "<key>APIKey</key>\n<string>«…»</string>",
        ],
    },
    Rule {
        name: "a block of YAML",
        takes: any_name,
        keywords: &[": |", ": >"],
        before: None,
        between: Pattern::new(r"^ : \x20 [|>] [+-]? \r? \n \x20+"),
        value: Value::Block,
        at_most: Strength::Password,
        examples: &["api_key: >-\n  «…\n  …»\nport: 80"],
    },
    Rule {
        name: "a value on the next line of YAML",
        takes: any_name,
        keywords: &[":\n", ":\r"],
        before: None,
        between: Pattern::new(r"^ : <newline> \x20+ (?: -\x20 )?"),
        value: Value::Any(Surroundings::Field),
        at_most: Strength::Doubtful,
        examples: &["api_keys:\n  - «…»"],
    },
    Rule {
        name: "a list",
        takes: any_name,
        keywords: &["["],
        before: None,
        between: Pattern::new(r"^ <quote>? \x20* [:=] \x20* \[ \s*"),
        value: Value::List,
        at_most: Strength::Doubtful,
        examples: &[r#"API_KEYS = ["«…", "…»"]"#],
    },
    Rule {
        name: "a directive",
        takes: any_name,
        keywords: &[" ", "\t"],
        before: Some(Pattern::new(
            r"(?: \b (?: ENV | ARG | SetEnv | setenv | setx | \#define | fastcgi_param | set\x20-[a-zA-Z]+
                       | (?: config | configure | secrets ) (?: \x20set )? (?: \x20--\w+ )? | CONFIG\x20SET )
                | \#define | \b machine \s+ \S+ (?: \s+ login \s+ \S+ )? | (?m: ^ ) \s* (?:default\x20)? login \s+ \S+ ) \s+ <quote>? (?: //\S+: )? $",
        )),
        between: Pattern::new(r"^ <quote>? <blank>+"),
        value: Value::Any(Surroundings::Settings),
        at_most: Strength::Password,
        examples: &[
            "ENV DB_PASSWORD «swordfish»",
            r#"#define WIFI_PASS "«swordfish»""#,
            "aws configure set aws_secret_access_key «…»",
            "machine git.test login bob password «swordfish»",
            "machine git.test\n  login bob\n  password «swordfish»",
        ],
    },
    Rule {
        name: "an option of a command",
        takes: is_option,
        keywords: &[" "],
        before: None,
        between: Pattern::new(r"^ (?: \x20+ | <quote> , \x20* )"),
        value: Value::Any(Surroundings::Settings),
        at_most: Strength::Password,
        examples: &[
            "login --password «swordfish» --verbose",
            "keytool -storepass «changeit»",
            r#"["--api-key", "«…»"]"#,
            "requirepass «swordfish»",
        ],
    },
    Rule {
        name: "a password in SQL",
        takes: is_password,
        keywords: &["'", "\""],
        before: Some(Pattern::new(
            r"(?: (?i: set | with | encrypted | login | superuser | createdb | (?: user | role ) \x20 \S+ ) \s+ | (?m: ^ ) \s* ) $",
        )),
        between: Pattern::new(
            r"^ (?: \x20 (?i: for ) \x20 \S+ )? (?: \x20? = \x20? (?i: password\( | crypt\( )? | \x20+ )",
        ),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &[
            "CREATE ROLE app WITH LOGIN PASSWORD '«swordfish»';",
            "  password \"«swordfish»\"",
        ],
    },
    Rule {
        name: "a cell of a table",
        takes: is_strong,
        keywords: &["|", "\t", "  "],
        before: None,
        between: Pattern::new(r"^ `? (?: \x20* \| \x20* | \t+ | \x20{2,} )"),
        value: Value::Any(Surroundings::Code),
        at_most: Strength::Doubtful,
        examples: &["| DB_PASSWORD | «hunter2» |", "token      «…»"],
    },
    Rule {
        name: "a quoted password in a sentence",
        takes: is_password,
        keywords: &["is \"", "is '", "is `", "to \"", "to '"],
        before: None,
        between: Pattern::new(r"^ \x20 (?: is | to ) \x20"),
        value: Value::Quoted,
        at_most: Strength::Password,
        examples: &["my password is '«swordfish»'."],
    },
    Rule {
        name: "a sentence",
        takes: is_strong,
        keywords: &[" "],
        before: None,
        between: Pattern::new(
            r"^ \x20 (?: (?: for \x20 (?: \S+ \x20 ){1,3} )? (?: is | was | to ) (?: \x20now )? :? \x20
                       | for (?: \x20 [^\s:]+ ){1,3} : \x20 | [07] \x20 )?",
        ),
        value: Value::Any(Surroundings::Code),
        at_most: Strength::Doubtful,
        examples: &["the password for staging is «hunter2» now", "use the token «…»"],
    },
];

fn any_name(_: &Name<'_>) -> bool {
    true
}

/// Tells whether `name` is strong enough to stand for a secret even where no sign follows it.
/// In prose, "pass" is mostly a verb.
fn is_strong(name: &Name<'_>) -> bool {
    name.strength >= Strength::Credential && !name.text.eq_ignore_ascii_case("pass")
}

/// Tells whether `name` is anything but the bare `token` that parsers compare with keywords.
fn is_not_of_a_parser(name: &Name<'_>) -> bool {
    name.text != "token"
}

fn is_password(name: &Name<'_>) -> bool {
    name.strength == Strength::Password
}

/// Tells whether a function of this name takes the secret itself, as `setPassword` and a builder's
/// `.password` do.
fn is_setter(name: &Name<'_>) -> bool {
    let words = names::spaced_words(name.text.rsplit('.').next().unwrap_or_default());
    let is_verb = matches!(words.split_whitespace().next(), Some("set" | "with"));
    is_verb || name.text.starts_with('.')
}

/// Tells whether `name` takes its value after a space, as options and a few settings do.
fn is_option(name: &Name<'_>) -> bool {
    name.text.starts_with('-') || matches!(name.text, "requirepass" | "masterauth" | "rootpw")
}

/// Measures a secret of several words that ends its line.
fn phrase_length(name: &Name<'_>, text: &str) -> Option<usize> {
    /// Mail providers give out passwords as four groups of this many letters.
    const GROUP: usize = 4;
    let rest = text.trim_start_matches(|char: char| char.is_ascii_lowercase() || char == ' ');
    let phrase = text[..text.len() - rest.len()].trim_end();
    let ends_line = rest.is_empty() || rest.starts_with(['\n', '\r']) || rest.starts_with("\\n");
    let is_grouped = phrase.split(' ').map(str::len).eq([GROUP; 4]);
    let is_phrase = name.is_phrase() && !phrase.split(' ').take(2).any(words::is_stop_word);
    (ends_line && phrase.contains(' ') && (is_phrase || is_grouped)).then_some(phrase.len())
}

fn quoted_secret(name: &Name<'_>, text: &str) -> Option<Range<usize>> {
    let span = literal::quoted(text)?;
    let contents = literal::head(&text[span.clone()], JUDGED);

    let is_secret =
        !values::is_between_strings(contents) && values::is_secret_literal(name, contents);
    is_secret.then_some(span)
}

fn bare_secret(name: &Name<'_>, text: &str, surroundings: Surroundings) -> Option<Range<usize>> {
    // A value is judged by its beginning, and read to its end only if it is a secret.
    let (value, rest) = text.split_at(literal::bare_length(literal::head(text, JUDGED)));
    let is_secret = values::is_secret_bare(name, value, literal::head(rest, REACH), surroundings);
    is_secret.then(|| 0..literal::bare_length(text))
}

impl Rule {
    /// Finds the secret that this rule sees after `name`.
    pub(super) fn secret_after(&self, name: &Name<'_>, text: &str) -> Option<Range<usize>> {
        let after = literal::head(&text[name.span.end..], REACH);
        if !(self.takes)(name) || !self.keywords.iter().any(|keyword| after.contains(keyword)) {
            return None;
        }
        let between = &after[..self.between.regex().find(after.as_bytes())?.end()];
        if let Some(before) = &self.before {
            let reach = name.span.start.saturating_sub(REACH)..name.span.start;
            before.regex().find(&text.as_bytes()[reach])?;
        }
        let name = Name { strength: name.strength.min(self.at_most), ..name.clone() };
        let start = name.span.end + between.len();
        let secret = self.read_secret(&name, between, &text[start..])?;
        Some(start + secret.start..start + secret.end)
    }

    /// Finds the secret with which `text` begins, if its value is one.
    fn read_secret(&self, name: &Name<'_>, between: &str, text: &str) -> Option<Range<usize>> {
        let length = match self.value {
            Value::Any(surroundings) if literal::quoted(text).is_none() => {
                return bare_secret(name, text, surroundings);
            }
            Value::Quoted | Value::Any(_) => return quoted_secret(name, text),
            Value::List => {
                let first = quoted_secret(name, text)?;
                let more = literal::rest_of_list_length(&text[first.end..]);
                return Some(first.start..first.end + more);
            }
            Value::Element => literal::element_length(text)?,
            Value::Phrase => phrase_length(name, text)?,
            Value::Block => {
                let first_line = literal::head(text, JUDGED).lines().next()?;
                let indentation = between.rsplit('\n').next()?;
                let is_secret = values::is_secret_literal(name, first_line);
                return is_secret.then(|| 0..literal::block_length(text, indentation));
            }
        };
        values::is_secret_literal(name, literal::head(&text[..length], JUDGED)).then_some(0..length)
    }
}

/// Finds the secret that is given to `name` in `text`, by the first rule that sees one.
pub(super) fn secret_given_to(name: &Name<'_>, text: &str) -> Option<Range<usize>> {
    RULES.iter().find_map(|rule| rule.secret_after(name, text))
}
