//! Who is answered, and what is left as it was.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::client::Viewer;
use super::markup::fill;
use crate::claude::*;

#[test]
fn no_token_another_host_and_a_method_that_writes_are_refused() {
    let claude = Claude::new();
    claude.said("chat", "herons wade", "They do.");
    let viewer = Viewer::of(&claude);
    let (host, root) = (&viewer.host, &viewer.root);
    let page = format!("{root}/conversations");
    let refused = |method: &str, target: &str, host: &str, status| {
        let response = viewer.ask(method, target, host);
        assert_eq!(response.status, status, "{method} {target} at {host}");
        assert_lacks(&response.body, "herons");
        assert_lacks(&(response.head + &response.body), root);
    };

    let wrong = [&root[..root.len() - 1], &format!("{root}x"), &Viewer::of(&claude).root.clone()];
    for target in wrong.iter().chain(&["/", "/conversations", &format!("/x{page}")]) {
        refused("GET", target, host, 403);
    }
    for host in ["example.invalid", "127.0.0.1.example.invalid", "localhost.example.invalid:80", ""]
    {
        refused("GET", &page, host, 403);
    }
    refused("GET", &format!("http://example.invalid{page}"), host, 403);
    for method in ["POST", "PUT", "DELETE", "PATCH", "OPTIONS"] {
        refused(method, &page, host, 405);
    }

    let response = viewer.ask("GET", &page, &host.replace("127.0.0.1", "localhost"));
    assert_has(&response.body, "herons");
    assert_has(&response.head, "content-security-policy: default-src 'none';");
    assert_has(&response.head, "referrer-policy: no-referrer");
    let response = viewer.ask("HEAD", &page, host);
    assert_eq!((response.status, &*response.body), (200, ""));
}

#[test]
fn the_browser_s_arguments_lead_to_the_token_only_once() {
    let claude = Claude::new();
    for opener in ["bin/xdg-open", "bin/open"] {
        claude.write(opener, "#!/bin/sh\necho \"$1\" > opened\n");
        fs::set_permissions(claude.path(opener), fs::Permissions::from_mode(0o700)).unwrap();
    }
    assert!(claude.shell("mkfifo opened").status().unwrap().success());
    let mut command = claude.command(&["view", "--port=0"]);
    command.env("PATH", claude.path("bin"));
    let viewer = Viewer::start(command);

    let opened = claude.read("opened");
    assert_lacks(&opened, &viewer.root);
    let ticket = opened.trim_end().strip_prefix(&format!("http://{}", viewer.host)).unwrap();
    assert_has(
        &viewer.ask("GET", ticket, &viewer.host).head,
        &format!("location: {}/", viewer.root),
    );
    assert_eq!(viewer.ask("GET", ticket, &viewer.host).status, 403);
}

#[test]
fn a_port_in_use_is_named() {
    let claude = Claude::new();
    let first = Viewer::of(&claude);
    let port = first.host.replace("127.0.0.1:", "--port=");
    claude.run(&["view", "--no-open", &port]).refused("--port");
}

#[test]
fn a_visit_leaves_the_memory_home_as_it_was() {
    let claude = Claude::new();
    assert_has(&Viewer::of(&claude).all_pages(&[])["/"], "--install=all");
    assert!(!claude.path("Documents").exists());

    fill(&claude, "herons wade");
    // Any command that may write would store this, and mend those.
    claude.transcribe("unstored", "app", &[user("later")]);
    fs::remove_file(claude.path(TRANSCRIPTS).join(".inputs")).unwrap();
    fs::remove_dir_all(claude.path(".cache")).unwrap();
    let before = claude.files("Documents");
    Viewer::of(&claude).all_pages(&["/search?q=herons", "/context?prompt=herons+wade", "/health"]);
    claude.out(&["view", "--all", "--out=me.html"]);
    assert!(claude.files("Documents") == before);
}

#[test]
fn a_viewer_of_one_project_shows_nothing_of_another() {
    let claude = Claude::new();
    fill(&claude, "herons");
    claude.said("own", "egrets stalk", "They do.");
    let viewer = Viewer::start(claude.command(&["view", "--port=0", "--no-open", "--project=app"]));
    let other = format!("project={}", claude.path("herons").display());
    let asked = ["/", "/conversations", "/facts", "/files", "/context", "/search"]
        .map(|section| format!("{section}?q=todo&{other}"));
    let pages = viewer.all_pages(&asked.each_ref().map(String::as_str));
    assert_has(&pages["/conversations"], "egrets");
    for page in pages.values() {
        // Only the links that were asked for by that name may repeat it.
        assert_lacks(&page.replace("%2Fherons", ""), "herons");
    }
    for address in ["/conversations/claude-code:chat", "/conversations/chat/0", "/notebook/study"] {
        assert_eq!(viewer.get(address).status, 404, "{address}");
    }
}
