//! What is indexed, and how it is found.

use crate::common::fixture_home;
use crate::{Scene, found, record, said, scratch, talk, tool, with};
use agentscroll::{Agent, ErrorCode, Hit, Index, PassageKind, Query, Role};
use serde_json::json;
use std::collections::BTreeSet;

/// With its matches in brackets.
fn marked(hit: &Hit) -> String {
    let fragments = hit.fragments.iter();
    assert_eq!(fragments.clone().map(|it| &*it.text).collect::<String>(), hit.snippet);
    fragments
        .map(|it| if it.matched { format!("[{}]", it.text) } else { it.text.clone() })
        .collect()
}

#[test]
fn a_word_finds_the_session_of_every_agent() {
    let (index, _data) = scratch(fixture_home());
    assert_eq!(index.update().unwrap().diagnostics, []);
    let mut agents = BTreeSet::new();
    for session in fixture_home().sessions().map(Result::unwrap) {
        let messages = session.chats.iter().flat_map(|chat| &chat.messages);
        for message in messages.filter(|message| !message.inherited) {
            let text = message.text();
            let Some(word) = text.split_whitespace().max_by_key(|word| word.len()) else {
                continue;
            };
            let query = Query::new(word).agents([&session.agent]).hits(99).refresh(false);
            let results = index.search(&query).unwrap().sessions;
            let own = results.iter().find(|it| it.session.key == session.key);
            let mut ids = own.iter().flat_map(|it| &it.hits).flat_map(|hit| &hit.message_id);
            assert!(ids.any(|id| *id == message.id), "{word} in {}", session.key);
            agents.insert(session.agent.clone());
        }
    }
    assert_eq!(agents, Agent::all().iter().map(|agent| agent.id().to_owned()).collect());
    let again = index.update().unwrap();
    assert_eq!(again.files_read, 0);
    assert_eq!(again.sessions as usize, fixture_home().list().unwrap().sessions.len());
}

#[test]
fn words_phrases_prefixes_and_scripts() {
    let scene = Scene::of(&[
        ("snake", "Raise max_pool_size in src/db.rs"),
        ("camel", "Is poolSize on GitHub?"),
        ("prose", "The size of the pool, and the db in src"),
        ("french", "Crème brûlée à la Straße"),
        ("chinese", "数据库连接池太小了"),
        ("japanese", "ガラスの釉薬をtestする"),
        ("syntax", "NEAR(a b) AND NOT c"),
    ]);
    for (text, expected) in [
        ("pool", "camel prose snake"),
        ("size pool", "camel prose snake"),
        ("pool nothing", ""),
        ("pool_size", "camel snake"),
        ("poolSize", "camel snake"),
        ("POOLSIZE", "camel"),
        ("github", "camel"),
        ("\"on github\"", "camel"),
        ("src/db.rs", "snake"),
        ("db.rs", "snake"),
        ("\"size of the pool\"", "prose"),
        ("\"the size pool\"", ""),
        ("\"size of the po\"*", "prose"),
        ("rais", ""),
        ("rais*", "snake"),
        ("max_po*", "snake"),
        ("CREME brulee strasse", "french"),
        ("cre\u{300}me", "french"),
        ("池", "chinese"),
        ("连接", "chinese"),
        ("数据库连接池", "chinese"),
        ("接连", ""),
        ("釉薬 test", "japanese"),
        ("ｶﾞﾗｽ", "japanese"),
        ("カラス", ""),
        ("NEAR(", "syntax"),
        ("AND NOT", "syntax"),
        ("raise OR github", ""),
        ("-raise ^max {src}: \0", "snake"),
        ("\"raise src", "snake"),
        ("'; DROP TABLE words; --", ""),
        ("*", ""),
        ("\"\" - · \0 🙂", ""),
        (&"raise ".repeat(50_000), "snake"),
        (&"池".repeat(50_000), ""),
        (&"x".repeat(500_000), ""),
    ] {
        let mut ids = scene.find(text);
        ids.sort();
        assert_eq!(ids.join(" "), expected, "{text:.40}");
    }
    for (text, expected) in [("rai", 1), ("rai ", 0), ("\"raise ma", 1), ("\"rai\"", 0)] {
        assert_eq!(
            found(&scene.index, Query::new(text).as_you_type(true)).len(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn what_is_indexed() {
    let scene = Scene::new();
    let failure = format!("{}\nlast", "x".repeat(998));
    let edit = json!({ "file_path": "/work/kiln/ramp.toml", "old_string": "a", "new_string": "b" });
    let records = [
        &[said("a", 0, "Fire it\nslowly")][..],
        &tool("a", 1, "Bash", json!({ "command": "ls -l", "description": "List" }), Ok("cone")),
        &tool("a", 3, "Bash", json!({ "command": "make" }), Err(&failure)),
        &tool("a", 5, "Edit", edit, Ok("Edited")),
        &[record(
            "a",
            7,
            json!([{ "type": "thinking", "thinking": "Hm" }, { "type": "text", "text": "Done" }]),
        )],
    ];
    scene.write("a", &records.concat());
    scene.update();
    let passages = scene.index.passages("a", 0, 99).unwrap();
    let lines = passages.iter().map(|it| format!("{} {} {:.30}", it.position, it.kind, it.text));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            "0 text Fire it\nslowly",
            "1 command ls -l",
            "2 command make",
            &format!("3 failure {}", "x".repeat(30)),
            "4 path /work/kiln/ramp.toml",
            "5 text Done",
        ]
    );
    assert_eq!(passages[3].text.len(), 998);
    assert_eq!(scene.index.passages("claude-code:a", 4, 1).unwrap(), passages[4..5]);
    let session = scene.index.get("claude-code:").unwrap();
    assert_eq!(
        (session.title.as_deref(), session.prompts, session.passages),
        (Some("Fire it"), 1, 6)
    );
    assert_eq!(scene.index.get("b").unwrap_err().code(), ErrorCode::NoSession);
}

#[test]
fn a_long_text_is_several_passages() {
    let scene = Scene::of(&[("a", &format!("{}needle", "hay bale\n".repeat(4000)))]);
    let results = scene.index.search(&Query::new("needle")).unwrap();
    assert_eq!(results.sessions[0].hits[0].position, 2);
    assert_eq!(scene.texts("a").join("\n").len(), 36_006);
}

#[test]
fn ranking() {
    let scene = Scene::new();
    scene.write("apart", &talk("apart", &["Hello", "Hello", "glaze", "crawls"]));
    scene.write("reply", &talk("reply", &["Hello", "Hello", "Hello", "The glaze crawls"]));
    scene.write("prompt", &talk("prompt", &["Hello", "Hello", "The glaze crawls", "Hello"]));
    scene.write("title", &talk("title", &["The glaze crawls", "Hello", "Hello", "Hello"]));
    assert_eq!(scene.find("glaze crawls"), ["title", "prompt", "reply", "apart"]);
    let page = Query::new("glaze crawls").offset(1).limit(2);
    assert_eq!(scene.index.search(&page).unwrap().total, 4);
    assert_eq!(found(&scene.index, page), ["prompt", "reply"]);

    let scene = Scene::of(&[("camel", "poolSize"), ("prose", "pool size"), ("snake", "pool_size")]);
    assert_eq!(scene.find("pool_size")[0], "snake");
    assert_eq!(scene.find("poolSize")[0], "camel");
}

#[test]
fn hits_and_snippets() {
    let scene = Scene::new();
    let long = format!("{}the\n\u{1b} Cone  melts {}", "early ".repeat(20), "lateness ".repeat(30));
    let mut records = talk("a", &["Which cone?", &long, "Set maxTempC: 窯の温度", "Rewound"]);
    records.push(with(said("a", 4, "Again"), "parentUuid", "a-1"));
    records.push(json!({ "type": "custom-title", "customTitle": "Friday's firing" }));
    scene.write("a", &records);
    let hits = |text: &str| scene.index.search(&Query::new(text)).unwrap().sessions.remove(0).hits;
    let cut = format!("…early early early early the [Cone] melts{}…", " lateness".repeat(15));
    for (text, expected) in [
        ("cone", &["Which [cone]?", &cut][..]),
        ("temp 温度", &["Set max[Temp]C: 窯の[温度]"]),
        ("\"which cone\" friday", &["[Which cone]?", "[Friday]'s firing"]),
    ] {
        assert_eq!(hits(text).iter().map(marked).collect::<Vec<_>>(), expected);
    }
    let [prompt, title] = &hits("which friday")[..] else { panic!() };
    assert_eq!((prompt.message_id.as_deref(), prompt.role), (Some("a-0"), Some(Role::User)));
    assert_eq!(prompt.timestamp, "2026-03-01T00:00:00Z".parse().ok());
    assert_eq!((title.kind, &title.message_id, title.role), (PassageKind::Title, &None, None));
    assert_eq!([prompt.superseded, hits("rewound")[0].superseded], [false, true]);
}

#[test]
fn filters() {
    let scene = Scene::new();
    let write = json!({ "file_path": "/work/kiln/src/db.rs", "content": "" });
    let [call, result] = tool("old", 1, "Write", write, Ok("Written"));
    scene.write("old", &[said("old", 0, "clay"), call, result]);
    let new = [said("new", 60, "About src/db.rs"), said("new", 61, "clay")];
    scene.write("new", &new.map(|record| with(record, "cwd", "/work/kilns/two")));
    scene.home.write(".codex/history.jsonl", r#"{"session_id":"c","ts":1772409600,"text":"clay"}"#);
    let (clay, one) = (|| Query::new("clay"), "2026-03-01T01:00:00Z".parse().unwrap());
    for (query, expected) in [
        (clay().agents(["codex"]), "c"),
        (clay().project("/work/kiln"), "old"),
        (clay().project("/work"), "new old"),
        (clay().since(one), "c new"),
        (clay().until(one), "old"),
        (clay().role(Role::Assistant), "new"),
        (clay().file("db.rs"), "old"),
        (clay().file("kiln/src"), "old"),
        (clay().file("b.rs"), ""),
        (clay().file("src/db"), ""),
        (Query::new(" ").file("src\\db.rs"), "old"),
    ] {
        let mut ids = found(&scene.index, query.clone());
        ids.sort();
        assert_eq!(ids.join(" "), expected, "{query:?}");
    }
    assert_eq!(scene.find(""), ["c", "new", "old"]);
    let narrow =
        Index::at(scene.index.path(), scene.home.history().agents(["claude-code"]).since(one));
    assert_eq!(found(&narrow, clay()), ["new"]);
    assert!(found(&narrow, clay().agents(["codex"])).is_empty());
    assert_eq!(narrow.update().unwrap().missing, 0);
    assert_eq!(
        narrow.search(&clay().agents(["x"])).unwrap_err().code(),
        ErrorCode::InvalidArgument
    );
    let misspelt = serde_json::from_str("\"usr\"").unwrap();
    let error = narrow.search(&clay().role(misspelt)).unwrap_err();
    assert_eq!(error.message(), "expected one of: user, assistant, tool, system");
}
