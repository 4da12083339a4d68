use crate::common::{Home, counts, fixture, script};
use agentscroll::formats::ccreq::*;
use agentscroll::{ChatKind, Detail, DiagnosticCode, ErrorCode, History, Reader, Role, Session};
use fastrand::Rng;
use serde_json::{Value, json};

const FORMATS: [Format; 3] = [Format::Markdown, Format::Json, Format::RawRequest];
const EXPORT: &str = "glaze.chatreplay.json";
const MARKDOWN: &str = "panel_editAgent_cc000002.copilotmd";

fn text(name: &str) -> String {
    std::fs::read_to_string(fixture("loose/ccreq").join(name)).unwrap()
}

fn exported() -> Vec<Entry> {
    Entries::from_bytes(text(EXPORT)).unwrap().map(|it| it.unwrap().entry).collect()
}

fn request(text: &str, format: Format) -> (Request, Vec<DiagnosticCode>) {
    let parsed = Entry::parse(text, format).unwrap();
    let Entry::Request(request) = parsed.entry else { panic!("{text}") };
    (request, parsed.diagnostics.iter().map(|it| it.code).collect())
}

fn read(text: impl ToString) -> Session {
    let session = agentscroll::read_bytes(text.to_string()).unwrap();
    assert_eq!((&*session.agent, &session.diagnostics), ("copilot-chat", &vec![]));
    session
}

fn words(random: &mut Rng, pieces: &[&str]) -> String {
    (0..random.usize(1..7)).map(|_| *random.choice(pieces).unwrap()).collect()
}

#[test]
fn uris_parse_and_are_found_as_in_the_editor() {
    use Format::{Json, Markdown, RawRequest};
    for (text, parsed, found) in [
        ("ccreq:latest.request.json", Some((None, RawRequest)), "ccreq:latest.request.json"),
        ("ccreq:ab.request.json", Some((Some("ab"), RawRequest)), "ccreq:ab.request.json"),
        ("(ccreq:ab.jsonl)", Some((Some("ab"), Json)), "ccreq:ab.json"),
        (
            "ccreq:a.json,ccreq:b.json",
            Some((Some("a.json,ccreq:b"), Json)),
            "ccreq:a.json,ccreq:b.json",
        ),
        ("ccreq:latest.json#x", Some((Some("latest"), Json)), "ccreq:latest.json"),
        ("ccreq:a.copilotmd.json", Some((Some("a"), Markdown)), "ccreq:a.copilotmd.json"),
        (
            "ccreq:a.json ccreq:b.copilotmd",
            Some((Some("b"), Markdown)),
            "ccreq:a.json|ccreq:b.copilotmd",
        ),
        ("ccreq:.json CCREQ:a.json ccreq:a .json", None, ""),
    ] {
        let uri = text.parse::<Uri>().ok();
        assert_eq!(uri.as_ref().map(|it| (it.id(), it.format())), parsed, "{text}");
        let links: Vec<_> = Uri::find_all(text).map(|it| &text[it.range]).collect();
        assert_eq!(links.join("|"), found);
    }
    for id in ["", "latest", "a b", "a.request", "a.copilotmd"] {
        assert_eq!(Uri::new(id, Json).unwrap_err().code(), ErrorCode::InvalidUri);
    }
}

#[test]
fn any_uri_round_trips() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        let id =
            words(&mut random, &["a", "7", "__vscode-", ".", "🏺", ".json", "ccreq:", "latestx"]);
        let format = random.choice(FORMATS).unwrap();
        let uri =
            if random.u8(..9) == 0 { Uri::latest(format) } else { Uri::new(id, format).unwrap() };
        assert_eq!(uri.to_string().parse::<Uri>().unwrap(), uri);
        let text = format!("{} {uri}\n{uri})", words(&mut random, &["é", "🏺", " ", "x"]));
        let units: Vec<_> = text.encode_utf16().collect();
        let shown = |it: Link| (it.uri, String::from_utf16(&units[it.utf16_range]).unwrap());
        let links: Vec<_> = Uri::find_all(&text).map(shown).collect();
        assert_eq!(links, vec![(uri.clone(), uri.to_string()); 2]);
    }
}

#[test]
fn markdown_gives_a_typed_request() {
    for text in [text(MARKDOWN), text(MARKDOWN).replace('\n', "\r\n")] {
        let (it, found) = request(&text, Format::Markdown);
        let (metadata, response) = (&it.metadata, it.response.as_ref().unwrap());
        assert_eq!((&*it.id, &*it.name, found), ("cc000002", "panel/editAgent", vec![]));
        assert_eq!((metadata.max_response_tokens, metadata.first_token_ms), (None, None));
        assert_eq!(metadata.tools.as_ref().unwrap().as_str(), r#"[{"name":"read_file"}]"#);
        assert_eq!(metadata.extra, [("shelf".to_owned(), "top: left".to_owned())]);
        assert_eq!(response.context_cleared.as_deref(), Some("900 tokens"));
        assert!(matches!(
            &it.messages[1].content[..],
            [Part::Marker(_), Part::Thinking(_), Part::Text(_)]
        ));
        let session = read(text);
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Which cone?\n~~~\n## Response\n### User | attachment image/png",
                r#"assistant: reasoning Look it up. | Reading. | call read_file {"filePath":"C:\\notes","why":"two\nlines"}"#,
                "tool: result unknown cone 6",
                "assistant: Cone 6. Checking. | call list_dir {} | context context cleared",
            ]
        );
        let usage = session.usage.as_ref().unwrap();
        assert_eq!(
            (counts(usage), usage.costs[0].amount),
            ([Some(40), Some(90), None, Some(10)], 1.5)
        );
        assert_eq!(session.messages()[3].model.as_deref(), Some("model-a-0101"));
    }
    let session = agentscroll::read(fixture("loose/ccreq").join(MARKDOWN)).unwrap();
    let agentscroll::Part::Attachment(image) = &session.messages()[0].parts[1] else { panic!() };
    assert_eq!(
        agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap(),
        [1, 2, 3]
    );
}

fn old_layout(metadata: &str, body: &str, ending: &str) -> String {
    format!(
        "# a - b - 01\n\n## Metadata\n~~~\nourRequestId : t\n{metadata}~~~\n## Request Messages\n\
         ### User\n~~~md\n{body}\n~~~\n\n\n\n{ending}\n\n<style>\n</style>\n"
    )
}

#[test]
fn older_layouts_read_with_each_ending() {
    let metadata =
        "postOptions : {\"n\":1}\ntools           : [\n    {\n        \"a\": []\n    }\n]\n";
    for (ending, outcome, said) in [
        ("## Response\n### Assistant\n````md\nHi\n````\n", Outcome::Success, "Hi"),
        ("## Response\n### Assistant\n```markdown\n<<a>>, <<b>>\n```\n", Outcome::Success, "a|b"),
        ("## Response (truncated)\n### Assistant\n```markdown\nH\n```\n", Outcome::Truncated, "H"),
        ("<a id=\"response\"></a>\n## FAILED: too\nhot", Outcome::Failure, "too\nhot"),
        ("## CANCELED", Outcome::Cancelled, ""),
    ] {
        let body = "Q\n\ncopilot_cache_control: {\"type\":\"ephemeral\"}";
        let (it, found) = request(&old_layout(metadata, body, ending), Format::Markdown);
        let response = it.response.unwrap();
        assert_eq!((&*it.name, found, response.outcome), ("a - b", vec![], outcome));
        assert_eq!(response.reason.unwrap_or(response.choices.join("|")), said);
        assert_eq!(it.messages[0].content, [Part::Text("Q".into()), Part::CacheBreakpoint]);
        assert_eq!(it.metadata.tools.unwrap().as_str(), r#"[{"a":[]}]"#);
    }
    let completion = "# c - 02\n\n## Metadata\n~~~\nourRequestId: t\n~~~\n\n\n## FAILED: cold";
    assert_eq!(request(completion, Format::Markdown).0.response.unwrap().reason.unwrap(), "cold");

    let flat = json!({"id": "03", "kind": "request", "type": "ChatMLFailure", "name": "panel/x", "model": "m",
        "messages": [{"role": 1, "content": [{"type": 1, "text": "Q"}]}],
        "result": {"type": "length", "truncatedValue": "H"}});
    assert_eq!(script(&read(flat).chats[0]), ["user: Q", "assistant: H"]);
}

#[test]
fn ambiguous_markdown_warns() {
    let answer = "## Response\n### Assistant\n~~~md\nHi\n~~~\n";
    for body in [&*text(MARKDOWN), "Q\n~~~\n\n\n\n## CANCELED\nR"] {
        let (it, found) = request(&old_layout("usage : {}\n", body, answer), Format::Markdown);
        assert_eq!((found, it.messages.len()), (vec![DiagnosticCode::Ambiguous], 1));
        assert_eq!(
            (it.messages[0].text().lines().last().unwrap(), &*it.response.unwrap().choices[0]),
            (body.lines().last().unwrap(), "Hi")
        );
    }
    for body in
        ["Q\n~~~\n\n### Tool\n~~~md\n🛠️ c9\nR", "Q\n~~~\n\n### Assistant\n~~~md\nreasoning: a\nb"]
    {
        assert_eq!(
            request(&old_layout("", body, answer), Format::Markdown).1,
            [DiagnosticCode::Ambiguous]
        );
    }
}

#[test]
fn a_tool_calls_arguments_are_restored() {
    let text = "# Tool Call - c__vscode-1\n\n## Request\n~~~\nid   : c__vscode-1\ntool : ls\nargs : {\n  \
        \"path\": \"C:\\\new\"\n}\n~~~\n## Response\n~~~\na\n~~~\n~~~\nb\n~~~\n## Thinking\nthinkingId: t\n~~~\nHm.\n~~~";
    assert_eq!(
        script(&read(text).chats[0]),
        [r#"assistant: reasoning Hm. | call ls {"path":"C:\\new"}"#, "tool: result unknown a\nb"]
    );
}

#[test]
fn the_editors_failures_are_coded() {
    for (text, code) in [
        ("Invalid URI: ccreq:x", ErrorCode::InvalidUri),
        ("Request not found", ErrorCode::RequestNotFound),
        ("Not available\n", ErrorCode::NotAvailable),
        ("Failed to render body: cycle", ErrorCode::RenderFailed),
    ] {
        let parsed = FORMATS.map(|format| Entry::parse(text, format).unwrap_err());
        let others = [agentscroll::read_bytes(text).unwrap_err(), Body::parse(text).unwrap_err()];
        assert!(parsed.iter().chain(&others).all(|error| error.code() == code), "{text}");
    }
}

#[test]
fn the_three_dialects_give_one_conversation() {
    let (user, chat_call) = (
        json!({"role": "user", "content": "Q"}),
        json!({"id": "c", "function": {"name": "ls", "arguments": "{}"}}),
    );
    let chat = json!({"model": "m", "messages": [{"role": "system", "content": "S"}, user,
        {"role": "assistant", "content": "A", "reasoning_text": "R", "tool_calls": [chat_call]},
        {"role": "tool", "tool_call_id": "c", "content": "x"}]});
    let responses = json!({"model": "m", "input": [{"role": "system", "content": "S"}, user,
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "R"}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A"}]},
        {"type": "function_call", "call_id": "c", "name": "ls", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "x"}]});
    let messages = json!({"model": "m", "system": [{"type": "text", "text": "S"}], "messages": [user,
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "R"}, {"type": "text", "text": "A"},
            {"type": "tool_use", "id": "c", "name": "ls", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "x", "is_error": true}]}]});
    for (body, dialect, status) in [
        (chat, "Chat", "unknown"),
        (responses, "Responses", "unknown"),
        (messages, "Messages", "error"),
    ] {
        let text = format!("{body:#}");
        assert!(
            format!("{:?}", Body::parse(&text).unwrap().get().dialect().unwrap())
                .starts_with(dialect)
        );
        let result = format!("tool: result {status} x");
        let expected = [
            "system: context system",
            "user: Q",
            "assistant: reasoning R | A | call ls {}",
            &result,
        ];
        assert_eq!(script(&read(&text).chats[0]), expected);
        let entry = Entry::parse(&text, Format::RawRequest).unwrap().entry;
        assert_eq!(entry.render(Format::RawRequest).unwrap(), text);
    }
}

#[test]
fn an_export_gives_each_message_once() {
    let session = read(text(EXPORT));
    assert_eq!(
        script(&session.chats[0]),
        [
            "system: context system",
            "user: context - | Fire the glaze at cone 6",
            r#"assistant: reasoning One line changes. | call replace_string_in_file {"filePath":"/home/dev/projects/kiln/glaze.txt","oldString":"cone 4","newString":"cone 6"}"#,
            "tool: result unknown Edited. | edit update glaze.txt",
            "assistant: It fires at cone 6 now.",
        ]
    );
    assert_eq!(script(&session.chats[1]), ["user: Name this chat.", "assistant: Glaze firing"]);
    assert_eq!((&*session.id, session.chats[1].kind), ("cc000001", ChatKind::Side));
    assert_eq!(counts(session.usage.as_ref().unwrap()), [Some(170), Some(90), None, Some(33)]);
    assert_eq!(agentscroll::validate_bytes(text(EXPORT)).unwrap(), []);
    let wrong = agentscroll::validate_bytes(text(EXPORT).replacen("4096", "true", 1)).unwrap();
    assert_eq!(wrong[0].field.as_deref(), Some("logs[1].metadata.maxResponseTokens"));
}

/// A history is spelled `u:prompt a:answer c:call t:call s:summary`.
fn round(name: &str, turn: &str, history: &str, answer: &str) -> Value {
    let message = |word: &str| match word.split_once(':').unwrap() {
        ("u", text) => {
            json!({"role": 1, "content": format!("<userRequest>\n{text}\n</userRequest>")})
        }
        ("s", text) => {
            json!({"role": 1, "content": format!("<conversation-summary>{text}</conversation-summary>")})
        }
        ("a", text) => json!({"role": 2, "content": text}),
        ("t", id) => json!({"role": 3, "content": "ok", "toolCallId": id}),
        (_, id) => {
            json!({"role": 2, "toolCalls": [{"id": id, "function": {"name": "runSubagent", "arguments": {"prompt": id}}}]})
        }
    };
    json!({"id": turn, "kind": "request", "type": "ChatMLSuccess", "name": name, "metadata": {"ourRequestId": turn},
        "requestMessages": {"messages": history.split(' ').map(message).collect::<Vec<_>>()},
        "response": {"type": "success", "message": [answer]}})
}

#[test]
fn requests_find_their_chats() {
    let main = |turn, history, answer| round("panel/editAgent", turn, history, answer);
    for (logs, expected) in [
        (
            vec![
                main("1", "u:go", "A"),
                main("2", "u:go a:A u:go", "A"),
                main("3", "s:S u:go", "B"),
            ],
            "main user: go, assistant: A, user: go, assistant: A, user: compaction S | context -, user: go, assistant: B",
        ),
        (
            vec![
                main("1", "u:P", "A"),
                main("2", "u:P a:A u:Q", "B"),
                main("3", "u:P a:A u:R", "C"),
            ],
            "main user: P, assistant: A, user (superseded): Q, assistant (superseded): B, user: R, assistant: C",
        ),
        (
            vec![main("1", "u:P", "A"), main("2", "u:P", "B"), main("3", "u:P a:A u:Q", "C")],
            "main user: P, assistant: A, user: Q, assistant: C; peer user: P, assistant: B",
        ),
        (
            vec![
                main("1", "u:P", "A"),
                round("summarizeConversationHistory-full", "2", "u:P u:sum", "S"),
            ],
            "main user: P, assistant: A; side user: sum, assistant: S",
        ),
        (
            vec![
                main("1", "u:P", ""),
                round("tool/runSubagent", "2", "u:T", "B"),
                main("1", "u:P c:T t:T", "A"),
            ],
            r#"main user: P, assistant: call runSubagent {"prompt":"T"}, tool: result unknown ok, assistant: A; subagent user: T, assistant: B"#,
        ),
    ] {
        let session = read(json!({"prompt": "", "logCount": 0, "logs": logs}));
        let chats = session.chats.iter().map(|it| format!("{} {}", it.kind, script(it).join(", ")));
        assert_eq!(chats.collect::<Vec<_>>().join("; "), expected);
        for parent in session.chats.iter().filter_map(|it| it.parent.as_ref()) {
            assert_eq!(parent.tool_call_id.as_deref(), Some("T"));
        }
    }
}

#[test]
fn damage_costs_one_entry_and_never_panics() {
    let damaged = text(EXPORT).replace("\"Qx\"", "\"Qx");
    let session = agentscroll::read_bytes(damaged).unwrap();
    assert_eq!(
        (session.counts.messages, session.diagnostics[0].code),
        (7, DiagnosticCode::BadRecord)
    );

    let mut random = Rng::with_seed(2);
    for original in [text(EXPORT), text(MARKDOWN)].map(String::into_bytes) {
        for end in (400..original.len() - 40).step_by(original.len() / 150) {
            let cut = agentscroll::read_bytes(&original[..end]).unwrap();
            assert!(cut.diagnostics.iter().any(|it| it.code == DiagnosticCode::TornTail), "{end}");
            let mut bytes = original.clone();
            let piece =
                original[random.usize(..original.len())..].iter().copied().take(random.usize(..80));
            bytes.splice(end..end + random.usize(..30), piece);
            let count = |detail| {
                Reader::new().detail(detail).read_bytes(bytes.clone()).map(|it| it.counts).ok()
            };
            assert_eq!(count(Detail::Summary), count(Detail::Full));
        }
    }
}

#[test]
fn archives_and_the_output_channel_are_found_in_a_folder() {
    let home = Home::new();
    home.write(
        "GitHub Copilot Chat.log",
        "2026-03-02 10:00:00.000 [info] Latest entry: ccreq:latest.copilotmd\n\
         2026-03-02 10:00:00.001 [info] ccreq:0a.copilotmd | markdown\n\
         2026-03-02 10:00:01.000 [info] ccreq:0b.copilotmd | rateLimited | a -> b | 812ms | [panel/editAgent]\r\n",
    );
    let session = History::of([home.path("")]).sessions().next().unwrap().unwrap();
    let [it] = session.messages() else { panic!() };
    assert_eq!(
        (it.model.as_deref(), it.duration_ms, it.error.as_deref()),
        (Some("b"), Some(812), Some("rateLimited"))
    );

    #[cfg(feature = "archive")]
    {
        let mut tar =
            tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
        for entry in &exported()[1..] {
            let (text, mut header) =
                (entry.render(Format::Markdown).unwrap(), tar::Header::new_gnu());
            header.set_size(text.len() as u64);
            let name = format!("{}_{}.copilotmd", "x".repeat(120), entry.id());
            tar.append_data(&mut header, name, text.as_bytes()).unwrap();
        }
        let bytes = tar.into_inner().unwrap().finish().unwrap();
        home.write("sub/glaze_exports.tar.gz", &bytes);
        let session = History::of([home.path("sub")]).sessions().next().unwrap().unwrap();
        assert_eq!((&*session.format, session.counts.messages), ("ccreq-archive", 7));
        assert_eq!((session.usage, session.diagnostics), (read(text(EXPORT)).usage, vec![]));
        let cut = agentscroll::read_bytes(&bytes[..bytes.len() - 60]).unwrap();
        assert!(cut.counts.prompts == 1 && cut.diagnostics[0].is_problem());
    }
    #[cfg(not(feature = "archive"))]
    assert_eq!(
        agentscroll::read_bytes([0x1f, 0x8b, 8]).unwrap_err().code(),
        ErrorCode::FeatureDisabled
    );
}

#[test]
fn the_log_is_bounded_and_tells_of_changes() {
    fn is_portable<T: Send + Sync + 'static>() {}
    is_portable::<(RequestLog, Entries, Parsed, Link, OutputLine)>();

    let (mut log, entries) = (RequestLog::with_limit(3), exported());
    let error = |log: &RequestLog, uri: &str| log.render(&uri.parse().unwrap()).unwrap_err().code();
    assert_eq!(error(&log, "ccreq:latest.json"), ErrorCode::RequestNotFound);
    let (sender, changes) = std::sync::mpsc::channel();
    let listener = log.on_change(move |entry| sender.send(entry.id().to_owned()).unwrap());
    log.extend(entries[..3].iter().cloned());
    assert_eq!(error(&log, "ccreq:e1e1e1e1.copilotmd"), ErrorCode::NotAvailable);
    assert_eq!(error(&log, "ccreq:latest.request.json"), ErrorCode::NotAvailable);
    log.remove_listener(listener);
    assert_eq!(log.push(entries[3].clone()).as_ref(), entries.first());
    assert_eq!(error(&log, "ccreq:e1e1e1e1.json"), ErrorCode::RequestNotFound);
    assert_eq!(changes.iter().collect::<Vec<_>>(), ["e1e1e1e1", "cc000001", "call_1__vscode-7"]);
    assert_eq!(
        (log.latest(), log.get(&"ccreq:cc000001.json".parse().unwrap())),
        (entries.get(3), entries.get(1))
    );

    let mut log = RequestLog::new();
    log.extend(entries.into_iter().cycle().take(101));
    assert_eq!(log.len(), 100);
}

/// Text with everything that marks a section.
fn tricky(random: &mut Rng) -> String {
    let pieces = [
        "clay",
        "\n",
        "🏺",
        "\"",
        "\\",
        "\\n",
        "\t",
        "\r\n",
        "\n~~~\n",
        "\n```\n",
        "~~~~",
        "}",
        "<<",
        "\n## Thinking\n",
        "\n~~~\n\n### User\n~~~md\n",
        "\n~~~\n\n\n\n## CANCELED",
        "\n## Request Messages\n",
        "\n\n<style>\n</style>\n",
    ];
    format!("a{}", words(random, &pieces))
}

fn any_entry(random: &mut Rng) -> Entry {
    let arguments = |random: &mut Rng| json!({"a": tricky(random), "b": [1, {}, []]});
    let call = |random: &mut Rng| json!({"id": "c1", "name": "ls", "arguments": arguments(random)});
    let thinking = json!({"text": tricky(random), "encrypted_len": 4});
    if random.u8(..3) == 0 {
        let response: Vec<_> = (0..random.usize(..3)).map(|_| tricky(random)).collect();
        let thinking = random.bool().then(|| json!({"id": "t", "text": tricky(random)}));
        let call = json!({"kind": "tool_call", "id": "c1", "name": "ls", "arguments": arguments(random),
            "response": response, "thinking": thinking, "edits": []});
        return serde_json::from_value(call).unwrap();
    }
    let mut messages = Vec::new();
    for role in ["system", "user", "assistant", "tool", "user"].iter().take(random.usize(..6)) {
        let answers = *role == "assistant";
        let content = [
            (answers && random.bool())
                .then(|| json!({"type": "marker", "value": {"id": "r", "model": "m"}})),
            (answers && random.bool()).then(|| json!({"type": "thinking", "value": thinking})),
            Some(json!({"type": "text", "value": tricky(random)})),
            (*role == "user" && random.bool())
                .then(|| json!({"type": "image", "value": {"url": "data:,AA"}})),
            random.bool().then(|| json!({"type": "cache_breakpoint"})),
        ];
        messages.push(json!({"role": role, "content": content.iter().flatten().collect::<Vec<_>>(),
            "calls": Vec::from_iter(answers.then(|| call(random))), "call_id": (*role == "tool").then_some("c1")}));
    }
    let response = match random.u8(..5) {
        0 => json!({"outcome": "cancelled", "choices": [], "calls": []}),
        1 => json!({"outcome": "failure", "choices": [], "calls": [], "reason": "too\nhot"}),
        2 => json!({"outcome": "truncated", "choices": [tricky(random)], "calls": []}),
        3 => {
            json!({"outcome": "success", "choices": [tricky(random), tricky(random)], "calls": []})
        }
        _ => {
            json!({"outcome": "success", "choices": [tricky(random)], "calls": [call(random), call(random)]})
        }
    };
    let metadata = json!({"model": random.bool().then_some("m"), "resolved_model": "m-1", "duration_ms": random.u32(..),
        "start_time": "2026-03-02T10:00:00.123Z", "tools": [{"name": "ls", "parameters": arguments(random)}],
        "usage": random.bool().then(|| json!({"prompt_tokens": 9, "nano_aiu": 1})), "extra": [["k", "v: w"]]});
    let request = json!({"kind": "request", "id": "0a", "name": "a - b/c", "metadata": metadata, "messages": messages,
        "prediction": random.bool().then(|| tricky(random)), "response": response});
    serde_json::from_value(request).unwrap()
}

#[test]
fn what_is_rendered_parses_back() {
    let mut random = Rng::with_seed(3);
    for _ in 0..1500 {
        let entry = any_entry(&mut random);
        for format in [Format::Markdown, Format::Json] {
            let text = entry.render(format).unwrap();
            let parsed = Entry::parse(&text, format).unwrap();
            assert_eq!((&parsed.entry, parsed.diagnostics), (&entry, vec![]), "{text}");
        }
        let Entry::Request(sent) = &entry else { continue };
        let (body, found) = request(&entry.render(Format::RawRequest).unwrap(), Format::RawRequest);
        let said = |it: &Request| -> Vec<(Role, _, _)> {
            it.messages.iter().map(|it| (it.role, it.text(), it.calls.clone())).collect()
        };
        assert_eq!(
            (said(&body), body.prediction.as_ref(), found),
            (said(sent), sent.prediction.as_ref(), vec![])
        );
    }
    for entry in exported() {
        assert_eq!(
            Entry::parse(&entry.render(Format::Json).unwrap(), Format::Json).unwrap().entry,
            entry
        );
    }
}

#[test]
fn edits_replay_in_utf16() {
    let texts = || [("glaze.txt".to_owned(), "🏺 cone 4".to_owned())];
    assert_eq!(replay(exported(), texts()).unwrap()["glaze.txt"], "🏺 cone 6");
    let edit = |ranges: &[(u64, u64)]| {
        let replacements: Vec<_> = ranges
            .iter()
            .map(|(start, end)| json!({"start": start, "end": end, "text": "#"}))
            .collect();
        let edits = json!([{"path": "glaze.txt", "replacements": replacements}]);
        serde_json::from_value::<Entry>(
            json!({"kind": "tool_call", "id": "c", "name": "", "response": [], "edits": edits}),
        )
        .unwrap()
    };
    assert_eq!(
        replay([edit(&[(0, 2), (9, 9)]), edit(&[(1, 2)])], texts()).unwrap()["glaze.txt"],
        "##cone 4#"
    );
    assert_eq!(replay([edit(&[(0, 0)])], []).unwrap()["glaze.txt"], "#");
    for (ranges, fault) in [
        (&[(0, 1)][..], "0: offset 1 is inside a surrogate pair"),
        (&[(0, 0), (9, 10)], "1: offset 10 is past the end of the text, at 9"),
        (&[(2, 5), (4, 6)], "1: offset 4 lies before offset 5"),
    ] {
        let error = replay([edit(ranges)], texts()).unwrap_err();
        assert_eq!(
            (error.code(), error.message()),
            (ErrorCode::BadEdit, &*format!("call c, glaze.txt, replacement {fault}"))
        );
    }
}
