//! Every log, compressed as agents do it: a zstd frame for each line, bare or behind a header.

use crate::common::Home;
use crate::trial::json::spliced;
use crate::trial::{Form, Outcome, Trial, each_source};
use agentscroll::Reader;
use std::io::Write;

fn bare(line: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(&[line, b"\n"].concat()).unwrap();
    encoder.finish().unwrap()
}

fn headed(line: &[u8]) -> Vec<u8> {
    let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
    compressor.include_checksum(true).unwrap();
    let frame = compressor.compress(line).unwrap();
    crate::common::frame(&frame, line.len())
}

fn each_packing(property: impl Fn(&mut Trial<'_>, &[Vec<u8>], &dyn Fn(&[u8]) -> Outcome)) {
    let home = Home::new();
    let offsets = (
        "A removed request that has lost its id is named by its offset.",
        &[
            "c0de0001-*.jsonl alone: byte",
            "c0de0001-*.jsonl alone: start",
            "c0de0001-*.jsonl alone: torn",
            "c0de0001-*.jsonl alone: zeroed",
        ][..],
    );
    each_source(&[offsets], |trial| {
        let piece = trial.piece;
        if piece.form != Form::Lines {
            return;
        }
        let reader = Reader::new().threads(1).agent(&trial.clean.headers[0].agent);
        let is_framed = piece.name.ends_with("glaze.events.jsonl");
        for (name, pack) in [("a.zstd", bare as fn(&[u8]) -> _), ("a.frames", headed)] {
            if name == "a.zstd" || is_framed {
                let frames: Vec<_> =
                    piece.records().into_iter().map(|it| pack(&piece.bytes[it])).collect();
                let read =
                    |bytes: &[u8]| Outcome::of_sessions(reader.read_all(home.write(name, bytes)));
                property(trial, &frames, &read);
            }
        }
    });
}

fn warns_on(outcome: &Outcome, line: usize) -> Result<(), String> {
    let path = outcome.headers.first().and_then(|it| it.sources.first()).map(|it| &*it.path);
    outcome.reports(path, |it| it.is_problem() && it.line == Some(line as u64 + 1))
}

#[test]
fn a_corrupt_frame_costs_only_itself() {
    each_packing(|trial, frames, read| {
        trial.note("sound", "", read(&frames.concat()).keeps(trial.clean, ""));
        for at in trial.draw((0..frames.len()).filter(|_| frames.len() > 1)) {
            let with = |frame: &[u8]| {
                read(&[&frames[..at].concat(), frame, &frames[at + 1..].concat()].concat())
            };
            let (frame, lacking) = (&frames[at], with(b""));
            let place = trial.random.usize(18..frame.len());
            let mut all = vec![
                ("byte changed", spliced(frame, place..place + 1, [!frame[place]])),
                ("zeroed", vec![0; frame.len()]),
                ("start overwritten", spliced(frame, 0..16, [7; 16])),
            ];
            // A writer died, and the next one went on.
            all.extend((at + 1 < frames.len()).then(|| ("torn", frame[..place].to_vec())));
            for (how, corrupt) in trial.draw(all) {
                let outcome = with(&corrupt);
                trial.note(how, at, outcome.equals(&lacking).and(warns_on(&outcome, at)));
            }
        }
    });
}

#[test]
fn a_cut_keeps_the_frames_before_it() {
    each_packing(|trial, frames, read| {
        for at in trial.draw(1..frames.len()) {
            let whole = frames[..at].concat();
            // Before the checksum, since a line that lacks only that is kept.
            let end = trial.random.usize(1..frames[at].len() - 8);
            let outcome = read(&[&whole, &frames[at][..end]].concat());
            trial.note("cut", at, outcome.equals(&read(&whole)).and(warns_on(&outcome, at)));
        }
    });
}
