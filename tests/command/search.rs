//! `search`, `show` and `sessions`, and the index behind them.

use serde_json::json;

use crate::claude::*;

#[test]
fn words_are_found_whole_and_by_their_parts() {
    let claude = Claude::new();
    let texts = [
        "Call parse_config in src/db.rs",
        "the buildSessionCookie helper",
        "当用户登录时",
        "接続エラーが出ました",
        "서버가 멈췄어요",
        "Naïve CAFÉS were running",
        "we chose Straße",
    ];
    claude.transcribe("s", "app", &texts.map(user));
    claude.out(&["import"]);
    let queries: [&[&str]; 7] = [
        &[
            "parse_config",
            "parse",
            "config",
            "parseConfig",
            "src/db.rs",
            "db.rs",
            "/home/x/src/db.rs",
        ],
        &["buildSessionCookie", "cookie", "buildsessioncookie", "session_cookie"],
        &["用户", "登录", "户", "用户登录失败了吗"],
        &["エラー", "ｴﾗｰ", "接続"],
        &["서버", "서버를"],
        &["naive", "cafe", "runs", "cafe\u{301}"],
        &["strasse", "choose"],
    ];
    for (turn, queries) in queries.iter().enumerate() {
        queries
            .iter()
            .for_each(|query| assert_eq!(column(&claude.search(query), "turn"), [turn], "{query}"));
    }
    assert!(claude.search("parse_manifest").is_empty());
}

#[test]
fn the_exact_text_comes_first_and_long_output_last() {
    let claude = Claude::new();
    let log = format!(
        "{}error: pool timed out while waiting\n{}",
        "config ok, parse ok, deploy ok\n".repeat(300),
        "retry\n".repeat(50)
    );
    claude.transcribe(
        "a",
        "app",
        &[
            user("parse the config"),
            assistant("While waiting, the pool error timed us out."),
            user("deploy on Tuesday"),
        ],
    );
    claude.transcribe("b", "app", &tool("t", "Bash", json!({"command": "make"}), &log));
    claude.transcribe(
        "c",
        "app",
        &[assistant(&format!("{} parse_config {}", "some words ".repeat(40), "more ".repeat(40)))],
    );
    claude.out(&["import"]);
    for (query, session) in
        [("parse_config", "c"), ("error: pool timed out while waiting", "b"), ("deploy", "a")]
    {
        let hit = claude.search(query).remove(0);
        assert_eq!(hit["session"], session, "{hit}");
        assert!(hit["text"].as_str().unwrap().contains(query), "{hit}");
    }
    assert_eq!(column(&claude.search("\"pool timed out\" config"), "session"), ["b"]);
}

#[test]
fn filters_and_dates_choose_among_the_hits() {
    let claude = Claude::new();
    for (day, session) in [(0, "early"), (10, "middle"), (20, "late")] {
        claude.clock.set(day * 86_400);
        claude.said(session, "the release", "the release is out");
    }
    let found = |more: &[&str]| {
        column(&claude.json(&[&["search", "release", "--project=app"], more].concat()), "session")
    };
    assert_eq!(found(&["--role=user"]), ["late", "middle", "early"]);
    assert_eq!(found(&["--since=2026-03-11", "--until=2026-03-11"]), ["middle", "middle"]);
    assert_eq!(found(&["--limit=1"]).len(), 1);
    assert_eq!(found(&["--limit=0"]).len(), 0);
    assert_eq!(claude.search("what about the release on 1 March 2026?")[0]["session"], "early");
    assert_eq!(claude.search("out")[0]["time"], "2026-03-21T00:00:02.000Z");
    assert_eq!(
        column(&claude.json(&["sessions", "--all"]), "session"),
        ["late", "middle", "early"]
    );
    assert_eq!(
        column(&claude.json(&["show", "mid", "--turns=1-9"]), "text"),
        ["the release is out"]
    );
    claude.said("midway", "x", "y");
    claude.run(&["show", "mid"]).refused("2 conversations begin so");
    claude.run(&["show", "none"]).refused("no conversation");
}

#[test]
fn no_query_fails_and_no_control_code_is_printed() {
    let claude = Claude::new();
    claude.said(
        "s",
        "NEAR AND \u{1b}]0;title\u{7} \u{1b}[31mred\u{1b}[0m \u{9b}2J \u{202e}",
        &"é 日本 ß ".repeat(200),
    );
    let pieces = [
        "\"", "'", "(", ")", "*", "^", ":", "-", "NEAR", " AND ", "OR", "{a}", " ", "red", "é",
        "\u{301}", "日本", "\\", "½", "ǅ", "__", "?", "31 May", "\u{1b}",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut outs = vec![
        claude.out(&["show", "s"]),
        claude.out(&["sessions", "--all"]),
        claude.out(&["show", "s", "--json"]),
    ];
    for _ in 0..60 {
        let query: String =
            (0..rng.usize(..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        outs.push(claude.out(&["search", "--all", "--", &query]));
    }
    assert!(outs.iter().all(|out| {
        out.chars().all(|char| char == '\n' || (!char.is_control() && char != '\u{202e}'))
    }));
    assert_eq!(claude.search("red").len(), 1);
}

#[test]
fn secrets_are_in_the_bank_and_nowhere_else() {
    let claude = Claude::new();
    let body = "Zq7Xw2Vr9Tb4Nm6Kp1Ls8Hd3Gf5Jc0YaUe42";
    let hash = "9f3c2ab71d41be07d9aac07d1e55f2a1b2c3d4e5";
    let secrets = [
        format!("ghp_{body}"),
        format!("sk-ant-api03-{body}"),
        format!("postgres://admin:{body}@db.test/shop"),
        format!("-----BEGIN RSA PRIVATE KEY-----\n{body}\n{body}==\n-----END RSA PRIVATE KEY-----"),
        format!("-----BEGIN PRIVATE KEY-----\n{body}"),
        format!("eyJhbGciOiJI.eyJzdWIiOiIx.{body}"),
        format!("DB_PASSWORD={body}"),
        format!("?token={body}&a=1"),
        format!(r#"{{"api_key": "{body}"}}"#),
        format!("Authorization: Bearer {body}"),
        format!("password='a {body}'"),
        format!(
            "-----BEGIN EC PRIVATE KEY-----\n-{body}{body}\n-{body}\n------END EC PRIVATE KEY-----"
        ),
        format!("1→-----BEGIN OPENSSH PRIVATE KEY-----\n2→{body}{body}\nkey.pem-3-{body}{body}"),
        format!("\n9→{body}{body}\n10→{body}{body}\n11→{body}\n12→-----END PRIVATE KEY-----"),
        format!("password=Summer({body})"),
        format!("password=a,{body};b"),
        format!("password=\"{{{body}}}\""),
        format!("postgres://u:p/{body}@host/db"),
        format!("https://{body}@git.test/x"),
        format!("SECRET_KEY_BASE={body}"),
        format!("Server=db;Pwd={body};"),
        format!("login --password {body}"),
        format!("curl -s -u me:{body} host"),
    ];
    for (number, secret) in secrets.iter().enumerate() {
        let said = format!("deploy {hash} with {secret}");
        let [call, result] = tool("t", "Bash", json!({"command": said}), &said);
        claude.transcribe(
            &format!("s{number}"),
            "app",
            &[user(&said), call, result, assistant(&said)],
        );
    }
    let code = "let token = next_token(); password: String, max_tokens=100, unexpected token: EOF, http://localhost:3000?email=a@b.test, task-list-of-the-whole-working-week";
    claude.said("code", code, "ok");
    let mut outs = vec![
        claude.start("now", "app"),
        claude.out(&["sessions", "--all"]),
        claude.out(&["search", "--all", "--limit=99", "deploy"]),
    ];
    outs.extend((0..secrets.len()).map(|number| claude.out(&["show", &format!("s{number}")])));
    outs.iter().for_each(|out| assert!(!out.contains(&body[..12]) && out.contains(hash), "{out}"));
    assert!(!claude.search(&hash[..7]).is_empty());
    assert!(!claude.search(&hash[..12]).is_empty());
    claude.out(&["fact", "set", "db.password", "correct horse", "--source=me"]);
    assert!(!(claude.out(&["search", "db"]) + &claude.start("later", "")).contains("horse"));
    assert!(claude.search(body).is_empty());
    assert_eq!(claude.turns("code")[0], code);
    assert!(claude.holding(".cache", body).is_empty());
    assert!(claude.holding(".cache", &body[..12].to_lowercase()).is_empty());
    assert!(!claude.holding(TRANSCRIPTS, body).is_empty());
}

#[test]
fn a_damaged_or_impossible_index_costs_no_answer() {
    let claude = Claude::new();
    claude.said("s", "about wombats", "they dig");
    let (path, whole) =
        claude.files(".cache").into_iter().find(|file| file.0.ends_with("index.sqlite")).unwrap();
    let mut scrambled = whole.clone();
    scrambled[4096..].fill(0x55);
    for damaged in [&b"junk"[..], b"", &whole[..whole.len() / 2], &scrambled] {
        claude.write(&path, damaged);
        assert_eq!(claude.search("wombats").len(), 1);
    }
    std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    claude.write(".cache", "");
    assert_eq!(claude.search("wombats").len(), 1);
    assert!(claude.start("now", "app").contains("they dig"));
}

#[test]
fn many_processes_at_once_leave_a_sound_index() {
    let claude = Claude::new();
    for number in 0..12 {
        claude.record(&format!("s{number}"), &[user(&format!("wombat {number}"))], "they dig");
    }
    let event =
        r#"{"hook_event_name":"UserPromptSubmit","session_id":"now","prompt":"do wombats dig?"}"#;
    let scratch = &*claude;
    std::thread::scope(|scope| {
        for number in 0..10 {
            let args: &[&str] = if number < 8 {
                &[FROM, "--add-context=claude-code", "-o", BANK, RECORDING]
            } else {
                &["search", "--all", "dig"]
            };
            scope.spawn(move || assert_eq!(scratch.feed(args, event).status, 0));
        }
    });
    claude.stored();
    assert_eq!(claude.json(&["search", "--all", "--limit=99", "wombat"]).len(), 12);
    let path =
        claude.files(".cache").into_keys().find(|path| path.ends_with("index.sqlite")).unwrap();
    let db = rusqlite::Connection::open(claude.path(path)).unwrap();
    assert_eq!(
        db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
}

#[test]
fn an_old_turn_is_found_by_words_that_thousands_of_later_turns_hold() {
    let claude = Claude::new();
    claude.transcribe(
        "old",
        "app",
        &[user("green yellow"), user("green wombat"), user("a wombat")],
    );
    let later: Vec<_> = (0..5200).map(|number| user(["green", "yellow"][number % 2])).collect();
    claude.transcribe("new", "app", &later);
    claude.out(&["import"]);
    assert_eq!(
        ["yellow green", "wombat green"]
            .map(|query| claude.search(query).remove(0)["text"].clone()),
        ["green yellow", "green wombat"]
    );
}
