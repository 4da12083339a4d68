//! A cut or a corrupt record costs no other record, and is reported with its place.

use crate::trial::exceptions::{ALIKE, LINKS, UNPLACED};
use crate::trial::json::{self, spliced};
use crate::trial::{Exception, Failures, Form, Outcome, Trial, each_piece, stores};
use std::collections::HashMap;
use std::ops::Range;

/// Whether a warning points into these bytes. It may point at the comma before or after them.
fn reported(trial: &Trial<'_>, outcome: &Outcome, place: Range<usize>) -> Result<(), String> {
    let piece = trial.piece;
    // No reader can tell damaged prose from prose, and not every file of a store is read.
    if piece.form == Form::Text || !piece.is_source && outcome.equals(trial.clean).is_ok() {
        return Ok(());
    }
    let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || b",[]".contains(byte);
    let start = place.start - piece.bytes[..place.start].iter().rev().take_while(is_filler).count();
    let end = place.end + piece.bytes[place.end..].iter().take_while(is_filler).count();
    outcome.reports((!trial.is_alone()).then_some(&piece.path), |it| {
        let is_near = it.offset.is_some_and(|at| (start..=end).contains(&(at as usize)));
        it.is_problem()
            && match piece.form {
                // An index that many sessions share has its place in the message.
                _ if !piece.is_source
                    && ["byte ", "line "].iter().any(|unit| it.message.starts_with(unit)) =>
                {
                    true
                }
                Form::Lines | Form::Encoded => {
                    is_near && it.line.is_none_or(|line| line == piece.line_at(place.start))
                }
                _ if piece.is_cell() => it.offset.is_some() || it.message.contains('`'),
                _ => is_near,
            }
    })
}

const CUT: &[Exception] = &[
    LINKS,
    UNPLACED,
    ALIKE,
    ("The whole file is one record.", &[".copilotmd*: cut"]),
    ("What is left of the session holds no prompt.", &[".aider.chat.history.md*: cut"]),
    ("A value in a row is read whole or not at all.", &["state.vscdb ItemTable.value*: cut"]),
    ("Protobuf that is cut between two fields is valid.", &["antigravity*.db *: place of a cut"]),
    ("Too little is left to tell the format.", &["chatreplay.json: place of a cut"]),
];

#[test]
fn a_cut_costs_only_what_lies_behind_it() {
    each_piece(CUT, |trial| {
        let (piece, records) = (trial.piece, trial.piece.records());
        let (bytes, len) = (&piece.bytes, piece.bytes.trim_ascii_end().len());
        let mut lacking = HashMap::new();
        for end in trial.draw(1..len) {
            let torn = records.iter().find(|it| it.start < end && end < it.end);
            let (whole, outcome) = (torn.map_or(end, |it| it.start), trial.read(&bytes[..end]));
            let lost = piece.text(piece.around(whole..end).start..bytes.len());
            trial.note("cut", end, outcome.keeps(trial.clean, &lost));
            // Too little is left to tell the format, and by the above none of it was said.
            if trial.is_alone() && outcome.error.is_some() {
                continue;
            }
            if piece.form == Form::Lines && whole > 0 {
                let expected = lacking.entry(whole).or_insert_with(|| trial.read(&bytes[..whole]));
                trial.note("cut, against whole lines", end, outcome.equals(expected));
            }
            if torn.is_some() || !matches!(piece.form, Form::Lines | Form::Encoded) {
                let start = records.iter().rfind(|it| it.start < end).map_or(0, |it| it.start);
                trial.note("place of a cut", end, reported(trial, &outcome, start..end));
            }
        }
    });
}

/// What crashes, disks and slips of the hand do to one record. Each leaves the length as it is.
fn corruptions(record: &[u8], random: &mut fastrand::Rng) -> Vec<(&'static str, Vec<u8>)> {
    let filled =
        |range: Range<usize>, byte| spliced(record, range.clone(), vec![byte; range.len()]);
    let (at, len) = (random.usize(..record.len()), record.len());
    let mut all = vec![
        ("zeroed", filled(0..len, 0)),
        ("second half lost", filled(at.max(1)..len, b' ')),
        ("first half lost", filled(0..at, b' ')),
        ("overwritten", filled(at..len.min(at + 24), 0xff)),
    ];
    for (name, marks) in [("quote lost", "\""), ("bracket lost", "{}[]<>"), ("comma lost", ",:")] {
        let places: Vec<_> =
            (0..len).filter(|at| marks.as_bytes().contains(&record[*at])).collect();
        all.extend(random.choice(places).map(|at| (name, filled(at..at + 1, b' '))));
    }
    all
}

/// False for a change that leaves a valid file, which only says something else.
fn is_damage(trial: &Trial<'_>, bytes: &[u8], record: Range<usize>) -> bool {
    // A bad escape is repaired, and costs one character.
    let is_json = |bytes| {
        let text = String::from_utf8_lossy(bytes).replace("\\\\", "?");
        json::is_valid(text.replace("\\\"", "?").replace('\\', "?").as_bytes())
    };
    match trial.piece.form {
        Form::Lines => !is_json(&bytes[record]),
        Form::Document => !is_json(bytes),
        _ => bytes != trial.piece.bytes,
    }
}

const CORRUPT: &[Exception] = &[
    LINKS,
    UNPLACED,
    ALIKE,
    ("What is left holds no prompt, so there is no session.", &["logs.json alone"]),
    (
        "Other records build on this one.",
        &[
            "6e3141a0.jsonl*: corrupt record",
            ".gjc/*a1b8.jsonl*: corrupt record",
            ".kimi-code/*main/wire.jsonl*: corrupt record",
            "c0de0001*.jsonl alone: corrupt first record",
        ],
    ),
    (
        "What is left of the record is read as part of another.",
        &[
            ".codex/sessions/*: against",
            ".kiro/*messages.jsonl*: against",
            "threads.data*: corrupt record",
            "conversations_v2.value*: corrupt record",
            "d7b3.jsonl alone: against",
            "chatreplay.json*: corrupt record",
        ],
    ),
    ("The whole file is one record.", &[".copilotmd*: corrupt", ".copilotmd*: detection"]),
    (
        "What is sound in the damaged line is kept too.",
        &["hatSessions/*: against", ".gemini/tmp/kiln/*: against"],
    ),
];

#[test]
fn a_corrupt_record_costs_no_other() {
    each_piece(CORRUPT, |trial| {
        let (piece, records) = (trial.piece, trial.piece.records());
        // The first record is the one by which most formats are known.
        let mut chosen = trial.draw(records.iter().skip(1));
        chosen.extend(records.first());
        for record in chosen {
            let which = if record == &records[0] { "first record" } else { "record" };
            let lost = piece.text(piece.around(record.clone()));
            let blank = spliced(&piece.bytes, record.clone(), " ".repeat(record.len()));
            let lacking =
                (piece.form == Form::Lines && records.len() > 1).then(|| trial.read(&blank));
            let all = corruptions(&piece.bytes[record.clone()], &mut trial.random);
            for (how, corrupt) in trial.draw(all) {
                let bytes = spliced(&piece.bytes, record.clone(), corrupt);
                if !is_damage(trial, &bytes, record.clone()) {
                    continue;
                }
                let (outcome, case) = (trial.read(&bytes), format!("{how} at {record:?}"));
                trial.note(&format!("corrupt {which}"), &case, outcome.keeps(trial.clean, &lost));
                if trial.is_alone() && records.len() > 1 {
                    trial.note("detection", &case, outcome.has_format_of(trial.clean));
                }
                if trial.is_alone() && outcome.error.is_some() {
                    continue;
                }
                // What is left of the record may tell whose the file is, which the others cannot.
                let agents =
                    |it: &Outcome| it.headers.iter().map(|it| it.agent.clone()).collect::<Vec<_>>();
                if let Some(lacking) = lacking
                    .as_ref()
                    .filter(|it| !trial.is_alone() || agents(it) == agents(&outcome))
                {
                    // An object that is whole at the end of the line is tried as a record.
                    let verdict = match bytes[record.clone()].trim_ascii_end().ends_with(b"}") {
                        true => outcome.keeps(lacking, ""),
                        false => outcome.equals(lacking),
                    };
                    trial.note("against the other lines", &case, verdict);
                }
                if piece.is_json() || how == "zeroed" {
                    trial.note("place", &case, reported(trial, &outcome, record.clone()));
                }
            }
        }
    });
}

/// SQLite itself decides what a damaged page takes along. No loss is silent, and nothing is made up.
#[test]
fn a_damaged_database_is_reported() {
    let mut failures = Failures::default();
    for store in stores() {
        for file in store.files.iter().filter(|file| store.home.path(file).exists()) {
            let (path, bytes) =
                (store.home.path(file), std::fs::read(store.home.path(file)).unwrap());
            if !bytes.starts_with(b"SQLite format 3") {
                continue;
            }
            let (clean, size) =
                (store.read(), usize::from(u16::from_be_bytes([bytes[16], bytes[17]])));
            let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
            for page in crate::trial::draw(&mut random, (0..bytes.len()).step_by(size)) {
                let zeroed = spliced(&bytes, page..page + size, vec![0; size]);
                let cut = bytes[..page + random.usize(1..size)].to_vec();
                for (how, damaged) in [("page zeroed", zeroed), ("cut", cut)] {
                    store.home.write(file, &damaged);
                    let outcome = store.read();
                    let verdict = outcome.equals(&clean).or_else(|why| {
                        let found = outcome.reports(Some(&path), |it| it.is_problem());
                        found.map_err(|silence| format!("{page}: {why}; {silence}"))
                    });
                    failures.note(format!("{file}: {how}"), verdict);
                }
            }
            store.home.write(file, bytes);
        }
    }
    failures.assert_none_but(&[]);
}
