//! What counts as an error, as the same error, and as the same command. Going through the command
//! for each of these cases would take a conversation apiece.

use super::command_line::CommandLine;
use super::error_lines::Errors;
use super::run::Run;

fn are_same(one: &str, other: &str) -> bool {
    Errors::of_failure(one).are_same_as(&Errors::of_failure(other))
}

#[test]
fn the_line_that_states_the_error_is_found() {
    for (before, line, after) in [
        (
            "   Compiling app",
            "error[E0432]: unresolved import `rand`",
            "error: could not compile `app`",
        ),
        ("Traceback (most recent call last):\n  File \"a.py\", line 3", "KeyError: 'port'", ""),
        ("> tsc", "src/a.ts(3,9): error TS2304: Cannot find name 'db'.", "Found 1 error."),
        ("ok  \tapp/a\t0.1s", "--- FAIL: TestRefund (0.02s)", "FAIL\nFAIL\tapp/b\t0.3s"),
        ("", "FAILED tests/test_a.py::test_refund - assert 1 == 2", "== 1 failed in 0.1s =="),
        ("  ✓ reports an error: none", "✕ rounds the total (3 ms)", "Tests: 1 failed, 1 passed"),
        ("warning: unused", "a.c:4:1: error: expected ';'", "make: *** [all] Error 1"),
        ("", "bash: line 1: python: command not found", ""),
        ("", "unknown flag: --stat", "Usage: tool diff\nFlags:\n  --web"),
        ("Connecting\nto the\nserver", "Could not reach the queue", "Bye now"),
        ("", "the lock is held by another process", ""),
    ] {
        let errors = Errors::of_failure(&format!("Exit code 1\n{before}\n{line}\n{after}"));
        let found: Vec<_> = errors.lines.iter().map(|line| line.text.as_str()).collect();
        assert_eq!(found, [line]);
    }
}

#[test]
fn some_failures_have_no_error() {
    for (command, exit, output) in [
        ("make", 1, "Exit code 1"),
        ("npm test", 1, "Exit code 1\nTests: 2 failed, 5 passed\n ELIFECYCLE  Test failed."),
        ("grep -r Error: logs | grep today", 1, "Exit code 1\nError: the disk is full"),
        ("ls docs/*.md", 1, "Exit code 1\nzsh: no matches found: docs/*.md"),
        ("cd app && cat gone.txt", 1, "Exit code 1\ncat: gone.txt: No such file or directory"),
        ("npm start", 143, "Exit code 143\nCommand timed out after 2m"),
    ] {
        assert!(Run::failed(command, output, Some(exit)).errors.lines.is_empty(), "{command}");
    }
}

#[test]
fn errors_that_only_look_alike_are_told_apart() {
    for (one, other) in [
        ("Error: Cannot find module 'left-pad'", "Error: Cannot find module 'express'"),
        ("error: cannot open conf/db.yml", "error: cannot open conf/mail.yml"),
        ("Error: Request failed with status 404", "Error: Request failed with status 500"),
        (
            "error[E0308]: mismatched types\n --> src/a.rs:1:2",
            "error[E0308]: mismatched types\n --> src/b.rs:1:2",
        ),
        ("--- FAIL: TestA\nError: not equal", "--- FAIL: TestB\nError: not equal"),
    ] {
        assert!(are_same(one, one) && !are_same(one, other), "{one}");
    }
}

#[test]
fn folders_numbers_times_and_hashes_make_no_other_error() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut vary = |template: &str| {
        let folder: String = (0..6).map(|_| random.lowercase()).collect();
        let uuid = [8, 4, 4, 4, 12]
            .map(|length| (0..length).map(|_| random.digit(16)).collect::<String>());
        (template.replace("<dir>", &format!("/home/{folder}/app")))
            .replace("<name>", &folder)
            .replace("<n>", &random.u32(..70_000).to_string())
            .replace("<hash>", &format!("{:08x}7", random.u32(..)))
            .replace("<uuid>", &uuid.join("-"))
            .replace(
                "<time>",
                &format!("2026-03-0{}T10:{}:00.5Z", random.u8(1..9), random.u8(10..60)),
            )
    };
    for template in [
        "<dir>/src/<name>.ts(<n>,<n>): error TS2304: Cannot find name 'db'.",
        "<time> [worker-<n>] Error: connect ECONNREFUSED 127.0.0.1:<n> after <n>ms",
        "fatal: Unable to create '<dir>/.git/index.lock': File exists.",
        "error: object <hash> of job <uuid> is corrupt in /tmp/<name>",
        "--- FAIL: TestRefund (0.<n>s)",
    ] {
        for _ in 0..50 {
            let [one, other] = [vary(template), vary(template)];
            assert!(are_same(&one, &other), "{one}\n{other}");
        }
    }
}

#[test]
fn only_what_changes_nothing_is_cut_from_a_command() {
    for (line, core) in [
        ("cd 'my app' && make check 2>&1 | tail -n 20", "make check"),
        ("cd app\nmake | tail -30 | head -5", "make"),
        ("make || tail log", "make || tail log"),
        ("ps aux | grep node", "ps aux | grep node"),
        ("ssh host 'make | tail -3'", "ssh host 'make | tail -3'"),
        ("make | tail -3 && make install", "make | tail -3 && make install"),
        ("cd app", "cd app"),
    ] {
        assert_eq!(CommandLine::new(line).core, core);
    }
}

#[test]
fn a_command_covers_another_if_it_does_as_much() {
    for (passed, failed, covers) in [
        ("PORT=1 uv run pytest -q", "pytest", true),
        ("cargo test", "cargo test refund::rounds", true),
        (
            "git add b && git commit -m \"$(cat <<'E'\nx\nE\n)\" && git push",
            "git add a \\\n c && git commit -m 'y z' && git push",
            true,
        ),
        ("cargo test refund", "cargo test", false),
        ("cargo test --no-run", "cargo test", false),
        ("make lint", "make build && make lint", false),
        ("echo cargo test", "cargo test", false),
    ] {
        assert_eq!(CommandLine::new(passed).covers(&CommandLine::new(failed)), covers, "{passed}");
    }
}

#[test]
fn any_text_is_judged_without_a_panic() {
    const PIECES: [&str; 22] = [
        "cd ", "&&", "|", " tail", "\"", "'", "$(", ")", "\\", "\n", " ", "é", "✕ ", "error: ",
        "/", "a.rs:1:2", "[", "]", "<<E", "2>&1", "-", ";",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let text: String =
            (0..random.usize(..12)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let run = Run::failed(&text, &text.repeat(40), Some(1));
        assert!(text.contains(&run.line.core), "{text:?}");
        assert!(!run.line.resembles(&run.line), "{text:?}");
    }
}
