//! The rules for secrets that their own form, or their place in a URL or a command, gives away.
//!
//! A search for the next match starts where the last one ended. So that the work stays linear, no
//! pattern has one alternative that reads far ahead beside another that matches early.

use std::ops::Range;

use super::pattern::Pattern;
use super::values;

pub(super) struct Rule {
    #[cfg_attr(not(test), expect(dead_code))]
    pub(super) name: &'static str,
    /// The rule is run only on a text that holds one of these, in some letter case.
    pub(super) keywords: &'static [&'static str],
    /// If the pattern has groups, those that take part are the secrets. Otherwise the match is.
    pattern: Pattern,
    /// The secret in each example stands between `«` and `»`.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(super) examples: &'static [&'static str],
}

pub(super) static RULES: [Rule; 38] = [
    // The lines of a key may each follow a prefix, as in a diff, and its end may be cut off.
    Rule {
        name: "a private key",
        keywords: &["private key-", "private key block-"],
        pattern: Pattern::new(
            r"-----BEGIN [A-Z0-9\x20]* PRIVATE\x20KEY [A-Z\x20]* -----
              (?: (?: [^-] | -{1,4}[^-] )* -+----END [A-Z0-9\x20]* -----
                | (?: (?: \s | \\[nr] )* [A-Za-z0-9+/=]{16,} | \r?\n [^\n]* [A-Za-z0-9+/=]{48} )* )",
        ),
        examples: &[
            "«-----BEGIN RSA PRIVATE KEY-----\n…\n-----END RSA PRIVATE KEY-----» is it",
            "«-----BEGIN PRIVATE KEY-----\n2→……» and so on",
        ],
    },
    Rule {
        name: "the end of a private key",
        keywords: &["private key-", "private key block-"],
        pattern: Pattern::new(
            r"(?: [A-Za-z0-9+/=]{48} [^\n]* \n [^\n]*? )+ (?: \n [^\n]*? )?
              -----END [A-Z0-9\x20]* PRIVATE\x20KEY [A-Z\x20]* -----",
        ),
        examples: &["9→«……\n10→…\n11→-----END PRIVATE KEY-----»"],
    },
    // These are the first lines of the RSA, EC, OpenSSH and PKCS #8 forms, in base64.
    Rule {
        name: "a private key in base64",
        keywords: &["LS0tLS1CRUdJTi"],
        pattern: Pattern::new(
            r"LS0tLS1CRUdJTi (?: BSU0EgUFJJVkFURS | BFQyBQUklWQVRF | BPUEVOU1NIIFBSSVZBVEU | BQUklWQVRF )
              [A-Za-z0-9+/=]+ (?: \r?\n \x20* [A-Za-z0-9+/=]{20,} )*",
        ),
        examples: &["id_rsa: «LS0tLS1CRUdJTiBQUklWQVRF…»"],
    },
    Rule {
        name: "a key of PuTTY or age",
        keywords: &["Private-Lines", "AGE-SECRET"],
        pattern: Pattern::new(
            r"Private-Lines: \x20 \d+ \s+ ( [A-Za-z0-9+/=]{16,} (?: \s+ [A-Za-z0-9+/=]{16,} )* )
            | ( AGE-SECRET-KEY-1 [A-Z0-9]{50,} )",
        ),
        examples: &["Private-Lines: 2\n«…\n…»\nComment: mine"],
    },
    Rule {
        name: "a JSON Web Token",
        keywords: &["eyJ"],
        pattern: Pattern::new(r"eyJ [\w-]{8,} \. [\w-]{8,} \. [\w-]*"),
        examples: &["«eyJhbGciOiJI.eyJzdWIiOiIx.…»"],
    },
    // Only a prefix in which words end asks for a boundary, since a token may follow `\n`.
    Rule {
        name: "a token of a model provider",
        keywords: &["sk-", "hf_", "gsk_", "r8_", "xai-", "pplx-", "nvapi-", "lsv2_", "pcsk_"],
        pattern: Pattern::new(
            r"sk-(?: ant | proj | svcacct | admin | or | lf )- [\w-]{16,} | \b sk- \w{20,} [\w-]*
            | (?: hf_ | gsk_ | r8_ | xai- | pplx- ) [A-Za-z0-9]{30,} | (?: nvapi- | lsv2_ | pcsk_ ) [\w-]{30,}",
        ),
        examples: &["«sk-ant-api03-…»", "«sk-…»", "«hf_…»"],
    },
    Rule {
        name: "a token of a code host",
        keywords: &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "glrt-",
            "gldt-",
            "glptt-",
            "ATATT",
            "ATBB",
        ],
        pattern: Pattern::new(
            r"gh[pousr]_ [A-Za-z0-9]{16,} | (?: github_pat_ | gl(?: pat | rt | dt | ptt )- | ATATT3 | \bATBB ) [\w=-]{16,}",
        ),
        examples: &["«ghp_…»", "«github_pat_…»", "«glpat-…»"],
    },
    Rule {
        name: "a token of a package registry",
        keywords: &["npm_", "pypi-", "dckr_pat_", "rubygems_"],
        pattern: Pattern::new(
            r"(?: npm | rubygems )_ [A-Za-z0-9]{30,} | (?: pypi-Ag | dckr_pat_ ) [\w-]{16,}",
        ),
        examples: &["«npm_…»", "«pypi-AgE…»"],
    },
    Rule {
        name: "a key of a cloud",
        keywords: &["AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-", "_v1_", "hvs.", ".atlasv1.", "8Q~"],
        pattern: Pattern::new(
            r"\b (?: AKIA | ASIA ) [A-Z0-9]{16,} | (?: AKIA | ASIA ) [A-Z0-9]{16} \b | AIza [\w-]{30,}
            | (?: ya29\. | GOCSPX- | hvs\. | do[por]_v1_ | \.atlasv1\. ) [\w-]{16,} | 8Q~ [\w.~-]{30,}",
        ),
        examples: &["«AIza…»", "«dop_v1_…»", "«hvs.…»"],
    },
    Rule {
        name: "a token of another service",
        keywords: &[
            "k_live_",
            "k_test_",
            "whsec_",
            "shpat_",
            "shpss_",
            "shpca_",
            "lin_api_",
            "sbp_",
            "sb_secret_",
            "ntn_",
            "glsa_",
            "sntry",
            "PMAK-",
            "tskey-",
            "sq0",
            "xkeysib-",
            "dp.st.",
            "figd_",
            "nfp_",
        ],
        pattern: Pattern::new(
            r"(?: [sr]k_live | [sr]k_test | whsec | shp(?: at | ss | ca ) | lin_api | sbp )_ [A-Za-z0-9]{16,}
            | (?: sb_secret_ | \bntn_ | glsa_ | sntry[su]_ | PMAK- | tskey- | sq0(?: atp | csp )- | xkeysib-
                | dp\.st\.(?: \w+\. )? | figd_ | \bnfp_ ) [\w-]{22,}",
        ),
        examples: &["«sk_live_…»", "«whsec_…»", "«tskey-auth-…»"],
    },
    Rule {
        name: "a token of a chat or mail service",
        keywords: &["xox", "xapp-", "SG.", ":AA"],
        pattern: Pattern::new(
            r"(?: xox[abcdeprs] | xapp )- [A-Za-z0-9-]{10,} | SG\. [\w-]{16,} \. [\w-]{16,}
            | \d{8,10} :AA [\w-]{30,}",
        ),
        examples: &["«xoxb-…»", "«SG.….…»", "/bot«123456789:AA…»/getMe"],
    },
    Rule {
        name: "the address of a webhook",
        keywords: &["hooks.slack", "/api/webhooks/", "/webhookb2/"],
        pattern: Pattern::new(
            r"hooks\.slack\.com/ (?: services | workflows | triggers ) / [\w/]{20,}
            | /api/webhooks/ \d+ / [\w-]{20,} | /webhookb2/ [\w@/-]{40,}",
        ),
        examples: &["https://«hooks.slack.com/services/…»", "discord.com«/api/webhooks/12/…»"],
    },
    // Digits before a path are a port, and no password.
    Rule {
        name: "a password in a URL",
        keywords: &["://"],
        pattern: Pattern::new(
            r#":// [^\s/:"'<>]* : ( \d+ | \d* [^\s\d/?\#"<>@] [^\s"<>@]* (?: @ [^\s"<>/@]* )* ) @"#,
        ),
        examples: &["postgres://app:«p/a@ss»@db.test/shop", "redis://:«swordfish»@cache"],
    },
    Rule {
        name: "a token as the user of a URL",
        keywords: &["://"],
        pattern: Pattern::new(r":// ( [\w-]{20,} ) (?: :x-oauth-basic | : )? @"),
        examples: &["https://«…»@git.test/x"],
    },
    Rule {
        name: "the signature or the key of a URL",
        keywords: &["sig=", "signature=", "?key=", "&key="],
        pattern: Pattern::new(
            r"[?&;] (?: sig | key | (?: X-Amz- | X-Goog- )? Signature ) = ( [\w%+/=~-]{20,} )",
        ),
        examples: &["/report?sv=2024&sig=«…%3D»&se=1"],
    },
    Rule {
        name: "a connection string of Go's MySQL driver",
        keywords: &["@tcp(", "@unix("],
        pattern: Pattern::new(r#"\w : ( [^\s"'`:]+ ) @ (?: tcp | unix ) \("#),
        examples: &["app:«swordfish»@tcp(db:3306)/shop"],
    },
    Rule {
        name: "a connection string of Oracle",
        keywords: &["jdbc:oracle", "sqlplus", "expdp", "impdp"],
        pattern: Pattern::new(
            r"(?: jdbc:oracle:\w+: | (?: sqlplus | expdp | impdp ) \x20 (?: -\w\x20 )? ) \w+ / ( [^\s@]+ )",
        ),
        examples: &["sqlplus scott/«tiger»@orcl"],
    },
    Rule {
        name: "a line of .pgpass",
        keywords: &[":543", ":6432:", ":*:"],
        pattern: Pattern::new(
            r#"[\w*] : (?: 543\d | 6432 | \* ) : [A-Za-z_*][\w-]* : [A-Za-z_][\w.-]* : ( [^\s"'\\]+ )"#,
        ),
        examples: &["db.test:5432:shop:app:«swordfish»"],
    },
    Rule {
        name: "an Authorization header",
        keywords: &["authorization"],
        pattern: Pattern::new(
            r"(?i: authorization ) <quote>? \]? \x20* [:=,\x20] >? \x20* <quote>?
              (?: (?i: basic | bearer | token | api-?key | key | bot | ssws | negotiate | ntlm ) \x20+ ( [\w.~+/=:|-]{8,} )
                | ( [A-Za-z/+]*[0-9][\w.~+/=-]{15,} ) )",
        ),
        examples: &["Authorization: Basic «YTpi0w==»", r#"headers["authorization"] = "«…»""#],
    },
    Rule {
        name: "a bearer token",
        keywords: &["Bearer "],
        pattern: Pattern::new(r"\b Bearer \x20+ ( [\w.~+/=|-]{20,} )"),
        examples: &["send Bearer «…» with it"],
    },
    Rule {
        name: "a cookie",
        keywords: &["cookie", " -b \"", " -b '"],
        pattern: Pattern::new(
            r#"(?: (?i: cookie ) <quote>? : \x20* | (?: --cookie | \x20-b ) \x20 ) <quote>?
               (?: [\w.-]+ = [^\s;"'\\]{0,11} ; \x20? )*
               [\w.-]+ = ( [\w%.+/=:|-]{12,} (?: ; \x20? [a-z_][\w.-]* = [\w%.+/=:|-]+ | ; \x20? [A-Z_]{3}[\w.-]* = [\w%.+/=:|-]+ )* )"#,
        ),
        examples: &["Set-Cookie: sid=«…»; Path=/", "Cookie: theme=dark; session=«…; csrf=…»"],
    },
    Rule {
        name: "a user and a password as arguments",
        keywords: &[
            "auth(",
            "auth=(",
            "auth = (",
            "login(",
            "credential(",
            "credentials(",
            "getconnection(",
        ],
        pattern: Pattern::new(
            r#"(?: [aA]uth (?: \x20?=\x20? )? | \.login | Credentials? | getConnection ) \(
               (?: [^,()\n]+ , \x20* ){1,2} \\?["'] ( [^"'\\\s]+ ) \\?["'] \)"#,
        ),
        examples: &["get(url, auth=('bob', '«swordfish»'))", r#"smtp.login(user, "«swordfish»")"#],
    },
    Rule {
        name: "a user of a database",
        keywords: &["identified "],
        pattern: Pattern::new(
            r#"(?i: identified \x20 (?: with \x20 \S+ \x20 )? by \x20 (?: password \x20 )? ) ' ( [^'\n]+ ) '
             | (?: IDENTIFIED \x20 BY \x20 "? | identified \x20 by \x20 " ) ( [^\s"';]+ )"#,
        ),
        examples: &[
            "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '«swordfish»';",
            "CREATE USER scott IDENTIFIED BY «tiger»;",
        ],
    },
    Rule {
        name: "the user of an HTTP or SMB client",
        keywords: &["curl ", "smbclient "],
        pattern: Pattern::new(
            r#"\b (?: curl | smbclient ) <arguments> (?: -[a-zA-Z]*[uU] | --user | --proxy-user ) [\x20=]* <quote>?
               [\w.@$\\{}-]* [:%] ( [^\s"'\\]+ )"#,
        ),
        examples: &["curl -s \\\n  -u bob:«swordfish» host"],
    },
    Rule {
        name: "a password joined to -p",
        keywords: &["mysql", "mariadb", "7z", "rar "],
        pattern: Pattern::new(
            r"\b (?: mysql (?: dump | admin | import | check | sh )? | mariadb (?: -\w+ )? | 7z[az]? | (?:un)?rar )
              <arguments> -p <secret>",
        ),
        examples: &["mysql -u root -p«swordfish» shop", "mysqldump -p'«a b»' shop"],
    },
    Rule {
        name: "a password after -p",
        keywords: &["sshpass", " login ", "mongo"],
        pattern: Pattern::new(
            r"\b (?: sshpass \x20 -p \x20?
                   | (?: (?: docker | podman | az | oc | cf | registry | skopeo ) \x20 login
                       | mongo (?: sh | dump | restore | export | import )? ) <arguments> -p \x20 ) <secret>",
        ),
        examples: &["sshpass -p «swordfish» ssh -p 22 host", "docker login -u bob -p «swordfish»"],
    },
    Rule {
        name: "a password after -P",
        keywords: &["sqlcmd", "bcp ", "zip ", "mosquitto_", "ipmitool"],
        pattern: Pattern::new(
            r"\b (?: sqlcmd | bcp | (?:un)?zip | mosquitto_[ps]ub | ipmitool ) <arguments> -P \x20? <secret>",
        ),
        examples: &["sqlcmd -S db -U sa -P '«swordfish»'"],
    },
    Rule {
        name: "the password of Redis",
        keywords: &["redis-cli", "valkey-cli"],
        pattern: Pattern::new(r"-cli <arguments> (?: -a | AUTH ) \x20 <secret>"),
        examples: &["redis-cli -h cache -a «swordfish» ping"],
    },
    Rule {
        name: "the password of LDAP",
        keywords: &["ldap"],
        pattern: Pattern::new(r"\b ldap[a-z]+ <arguments> -w \x20 <secret>"),
        examples: &["ldapsearch -D cn=admin -w «swordfish»"],
    },
    Rule {
        name: "a password as a plain argument",
        keywords: &["pass:", "htpasswd", "rabbitmqctl", "mysqladmin", "-SecureString", "net user "],
        pattern: Pattern::new(
            r"(?: -pass(?: in | out | word )? \x20 pass: | htpasswd \x20 -[a-zA-Z]*b[a-zA-Z]* \x20 \S+ \x20 \S+ \x20
                | rabbitmqctl \x20 (?: add_user | change_password ) \x20 \S+ \x20
                | net \x20 user \x20 \w+ \x20
                | mysqladmin \x20 -u \x20? \w+ \x20 password \x20 | ConvertTo-SecureString \x20 (?: -String \x20 )? ) <secret>",
        ),
        examples: &["openssl rsa -passin pass:«swordfish»", "htpasswd -bc users bob «swordfish»"],
    },
    Rule {
        name: "a token after login",
        keywords: &["vault login ", "cargo login "],
        pattern: Pattern::new(r#"(?: vault | cargo ) \x20 login \x20 ( [\w.][\w./+-]{19,} )"#),
        examples: &["cargo login «…»"],
    },
    Rule {
        name: "the user of HTTPie or lftp",
        keywords: &["http -a ", "https -a ", "lftp "],
        pattern: Pattern::new(
            r#"(?: https? \x20 -a | lftp \x20 -u ) \x20 [\w.@-]+ [:,] ( [^\s\x22']+ )"#,
        ),
        examples: &["http -a bob:«swordfish» host"],
    },
    Rule {
        name: "a connection to MySQL in PHP",
        keywords: &["mysqli", "mysql_connect("],
        pattern: Pattern::new(
            r#"(?: mysqli | mysqli?_connect ) \( (?: [^,()\n]+ , \x20* ){2} ["'] ( [^"'\s]+ ) ["']"#,
        ),
        examples: &["new mysqli($host, 'root', '«swordfish»', 'shop')"],
    },
    Rule {
        name: "a private member of a JSON Web Key",
        keywords: &["\"kty\""],
        pattern: Pattern::new(r#"" (?: [dpqk] | d[pq] | qi ) " : \x20? " ( [\w/-]{20,} ) ""#),
        examples: &[r#"{"kty":"EC","d":"«…»"}"#],
    },
    Rule {
        name: "the logins of Docker",
        keywords: &[".dockerconfigjson"],
        pattern: Pattern::new(r#"\.dockerconfigjson <quote>? : \x20* <quote>? ( [\w+/=]{20,} )"#),
        examples: &[".dockerconfigjson: «…»"],
    },
    Rule {
        name: "a password that is piped to a command",
        keywords: &["sudo -S", "chpasswd", "-stdin", "--with-token"],
        pattern: Pattern::new(
            r"\b echo \x20 (?: -n \x20 )? <secret> \x20* \| \x20*
              (?: sudo \x20 -S | (?: sudo \x20 )? chpasswd | [^\n|]* (?: --password-stdin | --with-token | passwd \x20 --stdin ) )",
        ),
        examples: &["echo '«swordfish»' | sudo -S ls", "RUN echo «root:swordfish» | chpasswd"],
    },
    Rule {
        name: "a secret that is stored with gh",
        keywords: &["secret set "],
        pattern: Pattern::new(r"secret \x20 set <arguments> (?: -b | --body ) [\x20=]? <secret>"),
        examples: &["gh secret set DEPLOY --body \"«swordfish»\""],
    },
    Rule {
        name: "a value before its name",
        keywords: &["- value:", "{\"value\":"],
        pattern: Pattern::new(
            r#"(?: -\x20value | \{"value" ) : \x20* ["']? ( [^\s"']+ ) ["']? (?: ,\x20* | \r?\n\x20* )
               "? (?: name | key ) "? : \x20* ["']? \w* (?i: password | secret | token | api_?key ) \b"#,
        ),
        examples: &["- value: «swordfish»\n  name: DB_PASSWORD"],
    },
];

/// Tells whether `value` is a pair of ports, as in `docker run --name mysql -p3306:3306`.
fn is_port_mapping(value: &str) -> bool {
    value.contains(':') && value.chars().all(|char| char.is_ascii_digit() || char == ':')
}

impl Rule {
    /// Adds the span of each secret that the rule finds in `text` to `spans`.
    pub(super) fn find_secrets(&self, text: &str, spans: &mut Vec<Range<usize>>) {
        let regex = self.pattern.regex();
        if regex.captures_len() == 1 {
            spans.extend(regex.find_iter(text.as_bytes()).map(|found| found.range()));
            return;
        }
        for groups in regex.captures_iter(text.as_bytes()) {
            for group in groups.iter().skip(1).flatten() {
                let Some(value) = text.get(group.range()) else { continue };
                if !values::is_placeholder(value) && !is_port_mapping(value) {
                    spans.push(group.range());
                }
            }
        }
    }
}
