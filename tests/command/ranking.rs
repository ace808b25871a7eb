//! Which passages `search` gives, and in which order.

use serde_json::{Value, json};

use crate::claude::*;

/// `count` commands with their results, which have nothing to do with any query.
fn busywork(count: usize) -> Vec<Value> {
    let call = |number| tool(&format!("busy{number}"), "Bash", json!({"command": "ls"}), "a.txt");
    (0..count).flat_map(call).collect()
}

fn texts(hits: &[Value]) -> Vec<&str> {
    hits.iter().map(|hit| hit["text"].as_str().unwrap()).collect()
}

#[test]
fn the_answer_after_the_matching_words_comes_before_remarks_and_output() {
    let claude = Claude::new();
    let cause = "It happens because two workers share one temporary folder, and the first to finish \
        removes it. Each now makes a folder of its own.";
    let mut messages =
        vec![user("Uploads vanish at night. Can you look?"), assistant("Let me look.")];
    messages.extend(tool("t", "Bash", json!({"command": "cat log"}), "uploads vanish: night run"));
    messages.push(assistant(cause));
    claude.transcribe("night", "app", &messages);
    claude.said("other", "Why is the logo blurry?", "It is blurry because it is scaled up.");
    let hits = claude.search("why did uploads vanish at night");
    assert_eq!(texts(&hits)[..2], ["Uploads vanish at night. Can you look?", cause]);
    assert!(hits.iter().all(|hit| hit["session"] == "night"), "{hits:?}");
    assert_eq!(hits[0]["agent"], "claude-code");
    assert_eq!(hits[0]["title"], "Uploads vanish at night. Can you look?");
    assert_eq!(hits[0]["abandoned"], false);
}

#[test]
fn a_term_counts_more_where_it_is_said_more_often() {
    let claude = Claude::new();
    let often = "otter and otter and otter and heron";
    let once = "heron and heron and heron and otter";
    claude.transcribe(
        "s",
        "app",
        &[[assistant(once)].into(), busywork(9), [assistant(often)].into()].concat(),
    );
    claude.out(&["import"]);
    assert_eq!(texts(&claude.search("otter")), [often, once]);
    assert_eq!(texts(&claude.search("heron")), [once, often]);
}

#[test]
fn every_sentence_of_a_long_turn_is_found_whole_in_one_passage() {
    let claude = Claude::new();
    let mut rng = fastrand::Rng::with_seed(12);
    let fillers = ["alpha", "bravo", "größe", "日本", "x", "src/lib.rs", "🦀"];
    let mut sentences = Vec::new();
    let mut turn = String::new();
    for number in 0..40 {
        let words: Vec<_> =
            (0..rng.usize(1..30)).map(|_| fillers[rng.usize(..fillers.len())]).collect();
        sentences.push(format!("Mark{number}x {}.", words.join(" ")));
        turn += &sentences[number];
        turn += [" ", " ", "\n", "\n\n"][rng.usize(..4)];
    }
    claude.said("s", "Go on.", &turn);
    for (number, sentence) in sentences.iter().enumerate() {
        let hits = claude.search(&format!("mark{number}x"));
        assert_eq!(hits.len(), 1, "{hits:?}");
        assert_has(texts(&hits)[0], sentence);
        assert!(texts(&hits)[0].chars().count() <= 450, "{hits:?}");
    }
}

#[test]
fn the_end_of_a_pasted_document_and_a_phrase_across_two_passages_are_found() {
    let claude = Claude::new();
    let filler = "Nothing of note stands in this line of the document. ".repeat(8);
    let document =
        format!("{filler}Red kite\n\nflies south. {}The quoll_id is last.", filler.repeat(100));
    claude.said("s", &document, "Read.");
    assert_has(texts(&claude.search("quoll_id"))[0], "The quoll_id is last.");
    assert_eq!(claude.search("\"red kite flies south\"").len(), 1);
    assert_eq!(claude.search("\"kite south\"").len(), 0);
}

#[test]
fn a_repeated_error_leads_once_and_leaves_room_for_its_cause() {
    let claude = Claude::new();
    let error = "cannot bind the socket: address already in use";
    let mut messages = vec![user("Start it.")];
    for number in 0..15 {
        let output = format!("attempt {number}\n{error}");
        messages.extend(tool(&format!("t{number}"), "Bash", json!({"command": "serve"}), &output));
    }
    messages
        .push(assistant("That was because an older server was still running, so I stopped it."));
    claude.transcribe("s", "app", &messages);
    claude.said(
        "near",
        "Is the address in use?",
        "I cannot bind it because that socket is already taken.",
    );
    let hits = claude.search(error);
    assert_has(texts(&hits)[0], error);
    assert_has(&texts(&hits)[..4].concat(), "an older server");
}

#[test]
fn a_passage_that_was_handed_on_is_given_once() {
    let claude = Claude::new();
    let plan = "First move the ledger into its own crate, then give it a trait for storage, and last port the tests.";
    claude.said("one", "Plan it.", plan);
    claude.said("two", plan, "Done.");
    assert_eq!(texts(&claude.search("ledger")), [plan]);
}

#[test]
fn a_word_that_the_memory_lacks_is_tried_as_its_nearest_spelling() {
    let claude = Claude::new();
    claude.said("s", "Is the connection to kubernetes up?", "See parse_manifest and the pager.");
    claude.said("t", "A sheet of paper.", "Yes, a flash of rain on Redis.");
    for (typed, turn) in
        [("connectoin", 0), ("kuberntes", 0), ("kubernettes", 0), ("parse_manifwst", 1)]
    {
        assert_eq!(column(&claude.search(typed), "turn"), [turn], "{typed}");
    }
    assert_eq!(claude.search("kuberntes")[0]["respelled"], json!({"kuberntes": "kubernetes"}));
    let printed = claude.out(&["search", "--all", "kuberntes"]);
    assert!(printed.starts_with("Tried \"kubernetes\" for \"kuberntes\""), "{printed}");
    assert_eq!(claude.search("\"kuberntes\"").len(), 0);
    assert_eq!(column(&claude.search("redsi"), "session"), ["t"]);
    for sound_word in ["flask", "rails"] {
        assert_eq!(claude.search(sound_word).len(), 0, "{sound_word}");
    }
    let known = claude.search("pager");
    assert_eq!(column(&known, "session"), ["s"]);
    assert_eq!(known[0].get("respelled"), None);
}

#[test]
fn a_conversation_is_found_by_its_latest_title_until_it_is_forgotten() {
    let claude = Claude::new();
    claude.said("s", "Look at this.", "It is fine.");
    for title in ["Numbat migration", "Quokka rollout"] {
        let line = json!({"type": "custom-title", "customTitle": title, "sessionId": "s"});
        claude.append(".claude/projects/p/s.jsonl", format!("{line}\n"));
        claude.out(&["import"]);
        assert_eq!(column(&claude.search(title), "title"), [title]);
    }
    assert_eq!(claude.search("numbat").len(), 0);
    claude.out(&["forget", "s", "--yes"]);
    assert_eq!(claude.holding(".cache", "uokka").len(), 0);
}

#[test]
fn what_a_rewind_abandoned_ranks_below_what_stood_and_is_marked() {
    let claude = Claude::new();
    let lines = [
        ("a", None, user("Pick a queue.")),
        ("b", Some("a"), assistant("Which kind?")),
        ("c", Some("b"), user("A fast one.")),
        (
            "d",
            Some("c"),
            assistant("The broker is Kafka, because that broker is the fastest broker."),
        ),
        ("e", Some("b"), user("A simple one.")),
        ("f", Some("e"), assistant("Then take NATS as the broker.")),
    ];
    for (second, (id, parent, message)) in lines.into_iter().enumerate() {
        let line = json!({
            "type": message["role"], "message": message, "uuid": id, "parentUuid": parent, "sessionId": "s",
            "timestamp": format!("2026-03-01T00:00:0{second}.000Z"), "cwd": claude.path("app"),
        });
        std::fs::create_dir_all(claude.path(".claude/projects/p")).unwrap();
        claude.append(".claude/projects/p/s.jsonl", format!("{line}\n"));
    }
    claude.out(&["import"]);
    assert_eq!(column(&claude.search("broker"), "abandoned"), [false, true]);
    assert_has(texts(&claude.search("which broker did we take?"))[0], "NATS");
    assert_has(&claude.out(&["search", "--all", "kafka"]), "(abandoned)");
    assert_lacks(&claude.prompt("new", "app", "Why did we choose the Kafka broker?"), "Kafka");
}

#[test]
fn a_matching_prompt_comes_with_how_its_work_ended() {
    let claude = Claude::new();
    let ending = "Done: the cron entry used local time, and it now uses UTC.";
    let messages = [
        vec![
            user("The invoice mailer runs twice in October."),
            assistant("Let me see why the invoice mailer runs twice."),
        ],
        busywork(150),
        vec![assistant(ending)],
    ];
    claude.transcribe("old", "app", &messages.concat());
    claude.out(&["import"]);
    let context = claude.prompt("new", "app", "Why did the invoice mailer run twice?");
    let given: Vec<_> = sheet(&context, "related").iter().map(|record| record[4]).collect();
    assert_eq!(given, ["The invoice mailer runs twice in October.", ending]);
}

#[test]
fn a_question_about_the_past_is_answered_more_readily_than_an_order() {
    let claude = Claude::new();
    claude.said("old", "Hello.", "Thumbnails are cached on disk, because scaling them is slow.");
    assert_has(
        &claude.prompt("one", "app", "Why were the gallery's thumbnails cached?"),
        "on disk",
    );
    assert_eq!(claude.prompt("two", "app", "Make the gallery's thumbnails cached."), "");
}

#[test]
fn raw_output_is_never_given_alone() {
    let claude = Claude::new();
    let prompt = "What is FROBNICATE_LIMIT_EXCEEDED?";
    claude.transcribe(
        "old",
        "app",
        &tool("t", "Bash", json!({"command": "make"}), "FROBNICATE_LIMIT_EXCEEDED"),
    );
    claude.out(&["import"]);
    assert_eq!(claude.prompt("one", "app", prompt), "");
    claude.transcribe(
        "old",
        "app",
        &[assistant("The quota was used up, so I asked for a larger one.")],
    );
    claude.out(&["import"]);
    let context = claude.prompt("two", "app", prompt);
    let roles: Vec<_> = sheet(&context, "related").iter().map(|record| record[3]).collect();
    assert_eq!(roles, ["tool", "assistant"]);
}

#[test]
fn the_passages_at_a_prompt_are_bounded_and_may_come_again_after_a_compaction() {
    let claude = Claude::new();
    for number in 0..12 {
        let answer =
            format!("The ledger rounds cents down in case {number}. {}", "It is so. ".repeat(38));
        claude.said(&format!("s{number}"), "Hello.", &answer);
    }
    let prompt = "How does the ledger round cents?";
    let context = claude.prompt("new", "app", prompt);
    assert!((1_800..=2_500).contains(&context.encode_utf16().count()), "{context}");
    assert_eq!(claude.prompt("new", "app", prompt), "");
    claude.event("new", "app", json!({"hook_event_name": "SessionStart", "source": "compact"}));
    assert_eq!(claude.prompt("new", "app", prompt), context);
}

#[test]
fn an_index_that_grew_and_lost_a_conversation_ranks_like_one_that_was_built_at_once() {
    let claude = Claude::new();
    let mut rng = fastrand::Rng::with_seed(7);
    let words = ["otter", "heron", "because", "parse_config", "weir", "the", "sluice.", "eel?"];
    let mut message = |id: String| {
        let text: Vec<_> =
            (0..rng.usize(1..120)).map(|_| words[rng.usize(..words.len())]).collect();
        match rng.usize(..3) {
            0 => vec![user(&text.join(" "))],
            1 => vec![assistant(&text.join(" "))],
            _ => tool(&id, "Bash", json!({"command": "make"}), &text.join(" ")).into(),
        }
    };
    // So many conversations at once have the index compacted.
    for (round, sessions) in [60, 5, 5, 5].into_iter().enumerate() {
        for session in 0..sessions {
            claude.transcribe(&format!("s{session:02}"), "app", &message(format!("t{round}")));
        }
        claude.out(&["import"]);
    }
    claude.out(&["forget", "s03", "--yes"]);
    let queries =
        ["otter", "weir parse_config", "why was the eel at the sluice?", "\"heron weir\""];
    let grown = queries.map(|query| claude.search(query));
    assert!(grown.iter().all(|hits| hits.len() == 10));
    std::fs::remove_dir_all(claude.path(".cache")).unwrap();
    assert_eq!(queries.map(|query| claude.search(query)), grown);
}

#[test]
fn words_that_fill_the_output_of_tools_still_tell_a_prompts_topic() {
    let claude = Claude::new();
    let noisy =
        |number| tool(&format!("t{number}"), "Bash", json!({"command": "ls"}), "staging migration");
    claude.transcribe("logs", "app", &(0..300).flat_map(noisy).collect::<Vec<_>>());
    claude.said("old", "Hello.", "The staging migration broke because a table was missing.");
    assert_has(
        &claude.prompt("new", "app", "Why did the staging migration fail?"),
        "a table was missing",
    );
}

#[test]
fn a_name_in_a_question_is_found_first_even_deep_in_long_output() {
    let claude = Claude::new();
    let log = format!("{0}gateway_timeout_ms = 900\n{0}", "nothing of note\n".repeat(3000));
    claude.transcribe("log", "app", &tool("t", "Bash", json!({"command": "env"}), &log));
    for number in 0..25 {
        let answer = "The timeout is configured at the gateway, because that sees every request.";
        claude.transcribe(&format!("s{number}"), "app", &[assistant(answer)]);
    }
    claude.out(&["import"]);
    let hits = claude.search("where is gateway_timeout_ms configured?");
    assert_has(texts(&hits)[0], "gateway_timeout_ms = 900");
    assert_eq!(hits[1]["role"], "assistant");
}
