//! The rules that hold for every file of the fixture home.

mod common;

use agentscroll::{Agent, Detail, Event, Message, Part, Reader, Session, Source};
use common::fixture_home;
use std::collections::HashSet;

fn sources() -> Vec<Source> {
    fixture_home().sources().unwrap()
}

/// The sources that can be read from bytes, with those bytes.
fn files() -> impl Iterator<Item = (Source, Vec<u8>)> {
    let files = sources().into_iter().map(|it| (std::fs::read(&it.path).unwrap(), it));
    files.filter(|(bytes, _)| !bytes.starts_with(b"SQLite format 3")).map(|(bytes, it)| (it, bytes))
}

fn is_json(bytes: &[u8]) -> bool {
    serde_json::Deserializer::from_slice(bytes)
        .into_iter::<serde_json::Value>()
        .all(|it| it.is_ok())
}

fn messages(sessions: &[Session]) -> impl Iterator<Item = &Message> {
    sessions.iter().flat_map(|session| &session.chats).flat_map(|chat| &chat.messages)
}

#[test]
fn every_agent_has_fixtures_that_read_clean() {
    let diagnosis = fixture_home().diagnose().unwrap();
    let found: Vec<_> = diagnosis
        .scan
        .agents
        .iter()
        .filter(|it| it.totals.prompts > 0)
        .map(|it| &*it.agent)
        .collect();
    assert_eq!(found, Agent::all().iter().map(Agent::id).collect::<Vec<_>>());
    assert_eq!((diagnosis.notes, diagnosis.scan.diagnostics), (vec![], vec![]));
    for source in sources() {
        assert_eq!(agentscroll::validate(&source.path).unwrap(), [], "{source:?}");
    }
}

#[test]
fn a_file_tells_its_agent() {
    for source in sources() {
        let sessions = agentscroll::read_all(&source.path).unwrap();
        assert_eq!(sessions[0].agent, source.agent, "{source:?}");
    }
}

/// Agents that write the same format may be told apart only by their folders.
#[test]
fn content_alone_tells_the_format() {
    for (source, bytes) in files() {
        let hinted = Reader::new().agent(&source.agent).read_all_bytes(bytes.clone()).unwrap();
        let detected = agentscroll::read_all_bytes(bytes).unwrap();
        assert_eq!(detected[0].format, hinted[0].format, "{source:?}");
    }
}

#[test]
fn ids_are_stable_under_append() {
    for (source, bytes) in files().filter(|(it, _)| it.path.extension().unwrap() == "jsonl") {
        let ids = |bytes: &[u8]| -> HashSet<_> {
            let sessions = Reader::new().agent(&source.agent).read_all_bytes(bytes).unwrap();
            let prompts = messages(&sessions).filter(|it| it.role == agentscroll::Role::User);
            prompts.map(|it| it.id.clone()).collect()
        };
        let all = ids(&bytes);
        for end in (0..bytes.len()).filter(|at| bytes[*at] == b'\n') {
            assert!(ids(&bytes[..=end]).is_subset(&all), "{source:?} up to {end}");
        }
    }
}

#[test]
fn stream_and_load_agree() {
    for source in sources() {
        let loaded = agentscroll::read_all(&source.path).unwrap();
        let mut expected: Vec<_> = messages(&loaded).cloned().collect();
        let mut streamed: Vec<_> =
            agentscroll::stream(&source.path).unwrap().messages().map(Result::unwrap).collect();
        for messages in [&mut expected, &mut streamed] {
            messages.sort_by(|a, b| a.id.cmp(&b.id));
        }
        assert_eq!(streamed, expected, "{source:?}");
    }
}

#[test]
fn events_come_in_their_order() {
    let (mut open, mut chats, mut ids) = (None, Vec::new(), HashSet::new());
    let mut ends = 0;
    for event in sources().iter().flat_map(|source| agentscroll::stream(&source.path).unwrap()) {
        match event.unwrap() {
            Event::SessionStart { session, .. } => assert_eq!(open.replace(session), None),
            Event::ChatStart { chat, .. } => chats.push(chat.to_string()),
            Event::Message { session, chat, message, .. } => {
                assert!(open == Some(session) && chats.contains(&chat.to_string()));
                assert!(ids.insert(message.id));
            }
            Event::Superseded { ids: earlier, .. } => {
                assert!(earlier.iter().all(|id| ids.contains(id)))
            }
            Event::SessionEnd { session, header, .. } => {
                assert_eq!(open.take(), Some(session));
                assert_eq!(
                    header.chats.iter().map(|chat| chat.id.clone()).collect::<Vec<_>>(),
                    chats
                );
                (chats, ids, ends) = (Vec::new(), HashSet::new(), ends + 1);
            }
            other => panic!("{other:?}"),
        }
    }
    assert!(ends >= sources().len());
}

#[test]
fn detail_levels_differ_only_in_parts_and_refs() {
    let read =
        |detail| fixture_home().detail(detail).sessions().map(Result::unwrap).collect::<Vec<_>>();
    let reduced = |mut sessions: Vec<Session>, keep: fn(&Part) -> bool| {
        for session in &mut sessions {
            session.detail = Detail::Full;
            for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
                message.parts.retain(keep);
                message.refs.clear();
            }
        }
        sessions
    };
    let is_said = |part: &Part| {
        matches!(part, Part::Text { .. } | Part::Reasoning { .. } | Part::ToolCall(_))
    };
    assert_eq!(reduced(read(Detail::Summary), |_| true), reduced(read(Detail::Full), |_| false));
    assert_eq!(reduced(read(Detail::Text), |_| true), reduced(read(Detail::Full), is_said));
}

#[test]
fn neither_buffer_size_nor_threads_change_the_result() {
    for source in sources() {
        let read = |buffer, threads| {
            Reader::new().buffer_size(buffer).threads(threads).read_all(&source.path).unwrap()
        };
        let expected = read(1 << 20, 1);
        for (buffer, threads) in [(1, 1), (63, 2), (200, 5)] {
            assert_eq!(read(buffer, threads), expected, "{source:?}");
        }
    }
}

#[test]
fn calls_are_unique_and_results_name_them() {
    for session in fixture_home().sessions().map(Result::unwrap) {
        let mut calls = HashSet::new();
        for part in messages(std::slice::from_ref(&session)).flat_map(|message| &message.parts) {
            match part {
                Part::ToolCall(call) => assert!(calls.insert(&call.id), "{call:?}"),
                Part::ToolResult(result) => assert!(calls.contains(&result.call_id), "{result:?}"),
                Part::FileEdit(edit) => {
                    assert!(edit.call_id.as_ref().is_none_or(|id| calls.contains(id)))
                }
                _ => {}
            }
        }
        let spawns =
            session.chats.iter().filter_map(|chat| chat.parent.as_ref()?.tool_call_id.as_ref());
        spawns.for_each(|id| assert!(calls.contains(id), "{id}"));
    }
}

#[test]
fn every_ref_survives_storage_and_gives_its_bytes() {
    let sessions: Vec<_> = fixture_home().sessions().map(Result::unwrap).collect();
    let stored: Vec<Session> =
        serde_json::from_str(&serde_json::to_string(&sessions).unwrap()).unwrap();
    assert_eq!(stored, sessions);
    let refs: Vec<_> = messages(&stored).flat_map(|message| &message.refs).collect();
    assert!(refs.len() >= sessions.len());
    for reference in refs {
        let bytes = agentscroll::raw(reference).unwrap();
        assert!(!bytes.is_empty() && (is_json(&bytes) || !bytes.starts_with(b"{")), "{reference}");
    }
}

/// Bytes are changed, dropped and repeated at random. No outcome is asked for but that the levels
/// agree on the number of messages, and that strict parsers accept the output.
#[test]
fn mangled_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let pieces: [&[u8]; 12] = [
        b"\"",
        b"{",
        b"}",
        b"[",
        b"]",
        b",",
        b"\n",
        b"\\",
        b"\xff",
        b"null",
        b"9999999999999999999",
        b"-",
    ];
    for (source, original) in files() {
        for round in 0..80 {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len());
                let end = bytes.len().min(at + random.usize(..40));
                match random.u8(..3) {
                    0 => drop(bytes.drain(at..end)),
                    1 => drop(bytes.splice(
                        at..at,
                        original[random.usize(..original.len())..].iter().copied().take(300),
                    )),
                    _ => drop(bytes.splice(at..at, random.choice(pieces).unwrap().iter().copied())),
                }
            }
            let reader = Reader::new().agent(&source.agent).threads(1);
            let [summary, full] = [Detail::Summary, Detail::Full].map(|detail| {
                match reader.clone().detail(detail).read_all_bytes(bytes.clone()) {
                    Err(error) if error.code() == agentscroll::ErrorCode::NoSession => Vec::new(),
                    outcome => outcome.unwrap(),
                }
            });
            assert_eq!(
                messages(&summary).count(),
                messages(&full).count(),
                "{source:?}, round {round}"
            );
            serde_json::from_str::<Vec<Session>>(&serde_json::to_string(&full).unwrap()).unwrap();
            reader.validate_bytes(bytes).unwrap();
        }
    }
}
