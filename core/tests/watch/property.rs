//! However a file comes to be, the folded updates equal a fresh read.

use super::common::{Home, fixture, jsonl};
use super::*;
use agentscroll::{Detail, ErrorCode, Reader};
use fastrand::Rng;

/// Where the next write ends: inside a line, just before its break, or after it.
fn next_end(content: &[u8], start: usize, rng: &mut Rng) -> usize {
    let anywhere = (start + rng.usize(1..200 + content.len() / 20)).min(content.len());
    let line_break = content[anywhere..].iter().position(|byte| *byte == b'\n');
    match (line_break, rng.u8(..4)) {
        (None, _) | (_, 0) => anywhere,
        (Some(at), 1) => anywhere + at,
        (Some(at), _) => anywhere + at + 1,
    }
}

/// Writes a file anew, in place or by a rename.
fn rewrite(path: &Path, content: &[u8], rng: &mut Rng) {
    let spare = if rng.bool() { path.with_extension("tmp") } else { path.to_owned() };
    std::fs::write(&spare, content).unwrap();
    std::fs::rename(spare, path).unwrap();
}

fn read_all(reader: &Reader, path: &Path) -> Vec<Session> {
    reader.read_all(path).unwrap_or_else(|error| {
        assert_eq!(error.code(), ErrorCode::UnknownFormat, "{error}");
        Vec::new()
    })
}

/// Writes `content` from `written` on in random pieces, and compares at each end of a line.
fn grow(
    fold: &mut Fold,
    reader: &Reader,
    path: &Path,
    content: &[u8],
    mut written: usize,
    rng: &mut Rng,
) {
    while written < content.len() {
        let end = next_end(content, written, rng);
        append(path, &content[written..end]);
        written = end;
        fold.refresh();
        if end == content.len() || content[end - 1..=end].contains(&b'\n') {
            fold.assert_equals(read_all(reader, path), &format!("{} up to {end}", path.display()));
        }
    }
}

fn check_logs(folder: &Path, seed: u64) -> usize {
    let ((_home, logs), mut rng) = (copy(folder), Rng::with_seed(seed));
    for (path, content) in &logs {
        let reader =
            Reader::new().detail([Detail::Summary, Detail::Full, Detail::Full][rng.usize(..3)]);
        // Only its name tells that an empty file is a log.
        let is_named = path.extension().is_some_and(|it| it == "jsonl");
        let start = if is_named { Vec::new() } else { lines(content)[..2].concat() };
        std::fs::write(path, &start).unwrap();
        let mut fold = Fold::new(reader.follow_with(path, manual()).unwrap());
        grow(&mut fold, &reader, path, content, start.len(), &mut rng);

        // A compaction leaves out a line, and the writing goes on.
        let mut lines = lines(content);
        if lines.len() > 2 {
            lines.remove(rng.usize(1..lines.len()));
            let kept = lines[..rng.usize(1..lines.len())].concat();
            rewrite(path, &kept, &mut rng);
            grow(&mut fold, &reader, path, &lines.concat(), kept.len(), &mut rng);
        }
        std::fs::write(path, content).unwrap();
    }
    logs.len()
}

#[test]
fn every_log_of_the_fixtures_in_random_pieces() {
    assert!(check_logs(&fixture(""), 1) > 50);
}

#[test]
#[ignore = "takes a folder of logs from AGENTSCROLL_LOGS"]
fn other_logs_in_random_pieces() {
    assert!(check_logs(Path::new(&std::env::var("AGENTSCROLL_LOGS").unwrap()), 2) > 0);
}

#[cfg(feature = "zstd")]
#[test]
fn appended_frames_in_random_pieces() {
    let (_home, logs) = copy(&fixture("home/.dsh"));
    for (seed, (plain, content)) in (0..8).zip(logs.iter().cycle()) {
        let (path, reader) = (plain.with_extension("jsonl.zstd"), Reader::new());
        let (mut rng, mut rest) = (Rng::with_seed(seed), &content[..]);
        std::fs::remove_file(plain).ok();
        std::fs::write(&path, "").unwrap();
        let mut fold = Fold::new(reader.follow_with(&path, manual()).unwrap());
        while !rest.is_empty() {
            let batch = lines(rest).iter().take(rng.usize(1..4)).map(|line| line.len()).sum();
            let frame = zstd::encode_all(rest.split_off(..batch).unwrap(), 0).unwrap();
            for piece in <[_; 2]>::from(frame.split_at(rng.usize(..frame.len()))) {
                append(&path, piece);
                fold.refresh();
            }
            fold.assert_equals(read_all(&reader, &path), &format!("seed {seed}"));
        }
    }
}

#[test]
fn a_whole_home_whose_logs_grow_side_by_side() {
    check_home(&fixture("home"), 3);
}

#[test]
#[ignore = "takes a home folder from AGENTSCROLL_LOGS"]
fn another_home_whose_logs_grow_side_by_side() {
    check_home(Path::new(&std::env::var("AGENTSCROLL_LOGS").unwrap()), 4);
}

/// Subagents that copy the main chat's lines make ids and origins depend on the order of the files.
#[test]
fn subagents_that_share_lines_and_grow_in_any_order() {
    for seed in 0..5 {
        let (home, mut rng) = (Home::new(), Rng::with_seed(seed));
        let main = home.write(CLAUDE, claude("a", 0, None, "0"));
        let history = home.history().agents(["claude-code"]);
        let mut fold = Fold::new(history.watch_with(manual()).unwrap());
        for step in 0..40 {
            let name = CLAUDE.replace(".jsonl", &format!("/subagents/agent-{}.jsonl", rng.u8(..4)));
            let path = match home.path(&name) {
                _ if rng.u8(..3) == 0 => main.clone(),
                path if path.exists() => path,
                _ => home.write(&name, ""),
            };
            let number = rng.usize(..24);
            append(&path, claude("a", number, number.checked_sub(rng.usize(1..3)), "Cone 6?"));
            fold.refresh();
            let fresh = history.sessions().map(Result::unwrap).collect();
            fold.assert_equals(fresh, &format!("seed {seed}, step {step}"));
        }
    }
}

fn check_home(folder: &Path, seed: u64) {
    let ((home, mut logs), mut rng) = (copy(folder), Rng::with_seed(seed));
    let sources = home.history().sources().unwrap();
    logs.retain(|(path, _)| sources.iter().any(|source| source.path == *path));
    logs.iter().for_each(|(path, _)| std::fs::remove_file(path).unwrap());
    let mut fold = Fold::new(home.history().watch_with(manual()).unwrap());
    let mut left: Vec<_> = logs.iter().map(|(path, content)| (path, &content[..])).collect();
    for round in 0.. {
        for (path, rest) in &mut left {
            let lines = rest.split_inclusive(|byte| *byte == b'\n').take(rng.usize(..4 + round));
            let (piece, later) = rest.split_at(lines.map(<[u8]>::len).sum());
            if !piece.is_empty() {
                std::fs::File::options().create(true).append(true).open(&path).unwrap();
                append(path, piece);
            }
            *rest = later;
        }
        fold.refresh();
        let fresh = home.history().sessions().filter_map(Result::ok).collect();
        fold.assert_equals(fresh, &format!("round {round}"));
        left.retain(|(_, rest)| !rest.is_empty());
        if left.is_empty() {
            break;
        }
    }
}

/// One entry of Copilot's log, which is also applied to `requests`.
fn mutation(requests: &mut Vec<Value>, number: usize, rng: &mut Rng) -> Value {
    let Some(last) = requests.len().checked_sub(1).filter(|_| rng.u8(..4) > 0) else {
        let kept = requests.len().saturating_sub([0, 0, 0, 0, 1, 2][rng.usize(..6)]);
        requests.truncate(kept);
        requests.push(copilot_request(number, &format!("Cone {number}?")));
        return json!({ "kind": 2, "k": ["requests"], "v": [requests[kept]], "i": kept });
    };
    let at = if rng.u8(..5) == 0 { rng.usize(..=last) } else { last };
    let (key, value) = match rng.u8(..8) {
        0 => return json!({ "kind": 1, "k": ["customTitle"], "v": format!("Firing {number}") }),
        1 | 2 => ("modelState", json!({ "value": rng.u8(1..3), "completedAt": 1772442500000_u64 })),
        3 => ("result", json!({ "metadata": { "promptTokens": number, "outputTokens": 7 } })),
        kind => {
            let part = match kind {
                4 => {
                    json!({ "kind": "toolInvocationSerialized", "toolId": "read_file", "toolCallId": format!("c{}", number % 3), "isComplete": true })
                }
                _ => json!({ "value": format!("Hold {number}. ") }),
            };
            let parts = requests[at]["response"].as_array_mut().unwrap();
            let kept = parts.len().saturating_sub(rng.usize(..2));
            parts.splice(kept.., [part.clone()]);
            return json!({ "kind": 2, "k": ["requests", at, "response"], "v": [part], "i": kept });
        }
    };
    requests[at][key] = value.clone();
    json!({ "kind": 1, "k": ["requests", at, key], "v": value })
}

#[test]
fn mutation_logs_with_compactions_and_damage() {
    for seed in 0..20 {
        let (home, reader, mut rng) = (Home::new(), Reader::new(), Rng::with_seed(seed));
        let mut log = jsonl(&[copilot_start(&[])]);
        let (path, mut requests) = (home.write(COPILOT, &log), Vec::new());
        let mut fold = Fold::new(reader.follow_with(&path, manual()).unwrap());
        for number in 0..80 {
            if rng.u8(..25) == 0 {
                log.clear();
                rewrite(&path, b"", &mut rng);
            }
            let (written, entry) = (log.len(), mutation(&mut requests, number, &mut rng));
            log += &jsonl(&[if written == 0 { copilot_start(&requests) } else { entry }]);
            if rng.u8(..40) == 0 {
                log += "{\"kind\":1,\"k\":[\"custom\n{\"kind\":1,\"k\":[\"hasPendingEdits\"],\"v\":true}\n";
            }
            grow(&mut fold, &reader, &path, log.as_bytes(), written, &mut rng);
        }
    }
}
