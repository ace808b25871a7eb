//! What is masked and what is not, and what becomes of encoded data and escape sequences.

use serde_json::Value;

use crate::claude::*;

const RANDOM: &str = "Vn3Qe8Ty1Bk6Wd4Hs9Lm2Xc7Rf5Pz0GaJu68";
const HASH: &str = "4be1a07c93d25f68e0b7c41a9d3f2e8567c0ab19";

/// Imports each text as a turn of one conversation, and returns the turns as they are shown.
fn imported(claude: &Claude, texts: &[String]) -> Vec<Value> {
    let turns: Vec<_> = texts.iter().map(|text| assistant(text)).collect();
    claude.transcribe("s", "app", &turns);
    claude.out(&["import"]);
    let shown = claude.turns("s");
    assert_eq!(shown.len(), texts.len());
    shown
}

/// Checks that `secret`, put in the place of `§` in each shape, is masked, and nothing else is.
#[track_caller]
fn assert_masked(secret: &str, shapes: &[&str]) {
    let claude = Claude::new();
    let texts: Vec<_> = shapes.iter().map(|shape| shape.replace('§', secret)).collect();
    for (shape, shown) in shapes.iter().zip(imported(&claude, &texts)) {
        assert_eq!(shown, shape.replace('§', "[masked]"));
    }
    assert_eq!(claude.search(secret), [] as [Value; 0]);
}

#[test]
fn a_password_is_masked_even_if_it_is_a_plain_word() {
    assert_masked(
        "marmalade",
        &[
            "DB_PASSWORD_PROD=§\nDB_PORT=5432",
            "DB_PASSWORD_BILLING=§",
            "PGPASSWORD=§ psql shop",
            "spring.datasource.password=§",
            "[client]\npassword = §\nport = 3306",
            "val password: String = \"§\"",
            "$cfg['Servers'][$i]['password'] = '§';",
            "props.put(\"password\", \"§\");",
            "auth: { user: 'bob', pass: '§' }",
            r#"{\\\"password\\\":\\\"§\\\"}"#,
            "env:\n  - name: SMTP_PASSWORD\n    value: §\n  - name: PORT\n    value: 25",
            "apiVersion: v1\ndata:\n  shop: §\nkind: Secret\nmetadata:\n  name: db",
            "kind: Secret\nstringData:\n  shop: §\n---\nkind: ConfigMap\ndata:\n  mode: fast",
            "<server><id>repo</id><password>§</password></server>",
            "<property name=\"hibernate.connection.password\" value=\"§\"/>",
            "FROM debian\nENV DB_PASSWORD §\nRUN true",
            "create user shop password '§';",
            "SET PASSWORD FOR 'a'@'h' = PASSWORD('§');",
            "docker exec db mysqldump -u root -p§ shop",
            "helm install --set auth.rootPassword=§,replicas=2",
            "host=db user=shop password=§ dbname=shop",
        ],
    );
}

#[test]
fn a_password_is_masked_even_if_it_looks_like_a_variable() {
    assert_masked(
        "very_long_value",
        &["POSTGRES_PASSWORD: §", "db:\n  password: §\n  port: 5432", "--password=§ --verbose"],
    );
}

#[test]
fn a_key_is_masked_under_any_name_that_suggests_one() {
    assert_masked(
        RANDOM,
        &[
            "API_KEY_2=§",
            "API_KEY_BILLING=§",
            "ENCRYPTION_KEY=§",
            "MAILGUN_KEY: §",
            "AZURE_DEVOPS_PAT=§",
            "users:\n- user:\n    client-key-data: §\n    token: §",
            "const apiKey: string = `§`;",
            "<Map apiKey={\"§\"} />",
            "{\"auths\": {\"registry.test\": {\"auth\": \"§\"}}}",
            "AccountName=shop;AccountKey=§;EndpointSuffix=x",
            "npm config set //registry.test/:_authToken §",
            "Secret access key: §",
            "[Interface]\nPrivateKey = §",
        ],
    );
}

#[test]
fn hashes_settings_code_and_prose_stay_as_they_are() {
    let texts = [
        "MAX_TOKENS=4096",
        "ACCESS_TOKEN_EXPIRE_MINUTES=1440",
        "PASSWORD_FILE=/run/secrets/db",
        "PWD=/home/bob",
        "API_KEY=${{ secrets.API_KEY }}",
        "PASSWORD=\nUSER=bob",
        &format!("CACHE_KEY={HASH}"),
        &format!("key: {HASH}"),
        &format!("password_hash = \"{HASH}\""),
        &format!("PUBLIC_KEY={RANDOM}"),
        "password = request.form[\"password\"]",
        "password = input('Enter password: ')",
        "print(\"password: \" + password + \"!\")",
        "connect(password=password, token=self.token)",
        "privateKey: Uint8Array;",
        "if token == \"identifier\":",
        "pass `force_zip64` to it",
        "pub private_key: Option<Vec<u8>>,",
        "const refreshToken = randomBytes(32).toString('hex');",
        "password: hashedPassword,",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
        "<label for=\"password\">Password</label>",
        "password VARCHAR(255) NOT NULL,",
        "mysql -u root -p shop",
        "docker run --name mysql -p3306:3306 mysql",
        "--- PASS: TestLogin2 (0.00s)",
        "/etc/passwd: Permission denied",
        "The password is incorrect",
        "\"registry-auth-token\": \"^5.0.2\",",
    ]
    .map(String::from);
    for (text, shown) in texts.iter().zip(imported(&Claude::new(), &texts)) {
        assert_eq!(shown, *text);
    }
}

#[test]
fn the_key_of_a_fact_is_judged_as_a_name_in_text_is() {
    let claude = Claude::new();
    let set = |key, value| claude.out(&["fact", "set", key, value, "--source=me"]);
    for (key, secret) in [
        ("DB_PASSWORD_PROD", "correct horse"),
        ("encryption key", "marmalade"),
        ("billing.api_key_2", RANDOM),
    ] {
        set(key, secret);
        assert_eq!(claude.json(&["search", key])[0]["text"], format!("{key}: [masked]"));
        assert_eq!(claude.out(&["search", secret]), "", "{key}");
    }
    for (key, value) in
        [("max_tokens", "4096"), ("password.policy", "twelve letters"), ("auth", "keycloak")]
    {
        set(key, value);
        assert_eq!(claude.json(&["search", value])[0]["text"], format!("{key}: {value}"));
    }
}

/// Draws `length` characters from `alphabet`, in lines of `width`.
fn noise(alphabet: &str, length: usize, width: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut text = String::new();
    for count in 1..=length {
        text.push(rng.choice(alphabet.chars().collect::<Vec<_>>()).unwrap());
        if count % width == 0 {
            text.push('\n');
        }
    }
    text
}

#[test]
fn encoded_data_adds_few_tokens_and_hides_no_word() {
    const LENGTH: usize = 600_000;
    let letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    // Were all of it cut like names from code, each text would give at least twice these tokens.
    let data = [
        ("base64", noise(&format!("{letters}+/"), LENGTH, usize::MAX), 9_000),
        ("base64 in lines", noise(&format!("{letters}+/"), LENGTH, 76), 9_000),
        ("base64url", noise(&format!("{letters}-_"), LENGTH, usize::MAX), 9_000),
        ("hex in groups", noise("0123456789abcdef", LENGTH, 6).replace('\n', " "), 25_000),
        ("hex in lines", noise("0123456789abcdef", LENGTH, 60), 9_000),
        ("one word", noise("abcdefghijklmnopqrstuvwxyz._", LENGTH, usize::MAX), 25_000),
    ];
    let path = "services/billing/src/main/java/com/shop/invoices/InvoiceRenderingServiceImpl.java";
    for (kind, data, most_terms) in data {
        let claude = Claude::new();
        imported(&claude, &[format!("wombat {data} numbat parseManifest {HASH} {path}")]);
        for query in ["wombat", "numbat", "manifest", &HASH[..7], HASH, path, "rendering"] {
            assert_eq!(claude.search(query).len(), 1, "{kind}: {query}");
        }
        let mut files = claude.files(".cache").into_keys();
        let index = files.find(|file| file.ends_with("index.sqlite")).unwrap();
        let db = rusqlite::Connection::open(claude.path(index)).unwrap();
        db.execute_batch("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, tokens, row)")
            .unwrap();
        let terms: i64 = db.query_row("SELECT count(*) FROM terms", [], |row| row.get(0)).unwrap();
        assert!(terms < most_terms, "{kind}: {terms}");
    }
}

#[test]
fn an_id_is_found_inside_encoded_data() {
    let claude = Claude::new();
    let id = "kTqWzR8mVbXe-JpLcY4nHdSfGu";
    let data = "aQzKvN7xEwMhUjBt2rDyOiFgZsPl";
    let checksum = format!("sha512-X{data}+Y{data}/Qw==");
    imported(&claude, &[format!("https://files.test/{data}/{id}/preview"), checksum.clone()]);
    assert_eq!(column(&claude.search(id), "turn"), [0]);
    assert_eq!(column(&claude.search("preview"), "turn"), [0]);
    assert_eq!(claude.search(&checksum)[0]["turn"], 1);
}

#[test]
fn escape_sequences_are_dropped_and_nothing_else() {
    let cases = [
        ("\x1b[38:5:196mwombat\x1b[0m digs", "wombat digs"),
        ("\x1b[1mbold\x1b(B\x1b[mplain \x1b[?25l\x1b[2 qé", "boldplain é"),
        ("see \x1b]8;;https://a.test\x1b\\the page\x1b]8;;\x1b\\ now", "see the page now"),
        ("\x1b]0;title\x07prompt", "prompt"),
        ("one\x1b[1Ctwo", "one two"),
        ("cut \x1b[31\nnext \x1b[日本", "cut \nnext 日本"),
    ];
    let kept = [
        "open \x1b]0;numbat\nand \x07 more",
        "open \x1bPq quokka and more",
        "lone \x1bword and \x1b word \x1b",
        "other \x00\x08\x7f codes \x1b\x1b stay",
    ];
    let cases: Vec<_> = cases.into_iter().chain(kept.map(|text| (text, text))).collect();
    let claude = Claude::new();
    let texts: Vec<_> = cases.iter().map(|(text, _)| text.to_string()).collect();
    for ((_, expected), shown) in cases.iter().zip(imported(&claude, &texts)) {
        assert_eq!(shown, *expected);
    }
    for word in ["wombat", "numbat", "quokka"] {
        assert_eq!(claude.search(word).len(), 1, "{word}");
    }
}
