//! `export --redact`.

use crate::{Scratch, session_of, turn};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

const LOG: &str = ".claude/projects/-kiln/s.jsonl";

/// All that an export in this format writes, and its standard error.
fn export(scratch: &Scratch, format: &str, options: &[&str]) -> (String, String) {
    let folder: &[&str] = if format == "parquet" { &["--output", "tables"] } else { &[] };
    let mut run = scratch.run(&[&["export", "--format", format], folder, options].concat());
    assert_eq!(run.status, Some(0), "{}", run.err);
    for file in scratch.0.path().join("tables").read_dir().into_iter().flatten() {
        let file = std::fs::File::open(file.unwrap().path()).unwrap();
        let batches = ParquetRecordBatchReaderBuilder::try_new(file).unwrap().build().unwrap();
        run.out.extend(batches.map(|batch| format!("{:?}", batch.unwrap())));
    }
    (run.out, run.err)
}

#[test]
fn no_format_keeps_a_secret() {
    let body = "a1B2".repeat(9);
    for format in ["jsonl", "markdown", "parquet"] {
        let scratch = Scratch::new();
        scratch.write(LOG, &session_of(|| ["gh", "p_", &body].concat()));
        assert!(export(&scratch, format, &[]).0.contains(&body));
        let (out, err) = export(&scratch, format, &["--redact"]);
        assert!(out.contains("REDACTED:github") && !(out + &err).contains(&body), "{format}");
    }
}

#[test]
fn every_format_gives_the_same_counts() {
    let scratch = Scratch::new();
    scratch.write(LOG, &turn("s", "log in\nDB_PASS=tiger", "as ACME-1 or ACME-2, pin=77"));
    let patterns = ["--redact-pattern", r"ACME-\d", "--redact-pattern", r"pin=pin=(?<secret>\d+)"];
    for format in ["jsonl", "markdown", "parquet"] {
        let (_, err) = export(&scratch, format, &patterns);
        assert_eq!(err, "Redacted: 2 custom, 1 password, 1 pin\n");
    }
}

#[test]
fn a_bad_pattern_is_wrong_usage() {
    let run = Scratch::new().run(&["export", "--redact-pattern", "a=("]);
    assert_eq!(run.status, Some(2));
    assert!(run.err.contains("unclosed group"), "{}", run.err);
}

#[test]
fn a_named_file_that_fails_still_fails_the_job() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "no history");
    assert_eq!(scratch.run(&["export", "notes.txt", "--redact-pattern", "notes"]).status, Some(1));
}
