//! Tables, the usage report and Parquet, on scratch homes and on the fixture.

use agentscroll::tables::TableName;
use agentscroll::{GroupBy, History, Prices};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, TimestampMillisecondType as Time};
use arrow_array::{Array, RecordBatch};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Value, json};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
const PRICES: &str = r#"{"kiln-1": {"input_cost_per_token": 0.5, "output_cost_per_token": 2}}"#;

fn column(batches: &[RecordBatch], name: &str) -> Vec<Value> {
    let cell = |it: &dyn Array, row| {
        let text = it.as_string_opt::<i64>().map(|it| json!(it.value(row)));
        let value = text
            .or_else(|| it.as_primitive_opt::<Int64Type>().map(|it| json!(it.value(row))))
            .or_else(|| it.as_primitive_opt::<Float64Type>().map(|it| json!(it.value(row))))
            .or_else(|| it.as_primitive_opt::<Time>().map(|it| json!(it.value(row))))
            .or_else(|| it.as_boolean_opt().map(|it| json!(it.value(row))));
        value.filter(|_| it.is_valid(row)).unwrap_or_default()
    };
    batches.iter().flat_map(|it| (0..it.num_rows()).map(move |row| cell(&it[name], row))).collect()
}

/// Session `b` is a fork of `a` with one more call, and ends in half a line.
fn home() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".claude/projects/-kiln");
    fs::create_dir_all(&folder).unwrap();
    let reply = |id: &str, model: &str, content: Value| {
        let usage = json!({"input_tokens": 10, "output_tokens": 3});
        json!({"id": id, "role": "assistant", "model": model, "content": [content], "usage": usage})
    };
    let call =
        |id: &str| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}});
    let result = json!({"type": "tool_result", "tool_use_id": "fire", "content": "cracked", "is_error": true});
    let messages = [
        ("01T23:00", json!({"role": "user", "content": "Fire it"})),
        ("01T23:01", reply("msg_1", "kiln-1", call("fire"))),
        ("01T23:02", json!({"role": "user", "content": [result]})),
        ("02T12:00", reply("msg_2", "wheel-9", call("cool"))),
    ];
    for (session, count, tail) in [("a", 3, ""), ("b", 4, r#"{"type": "us"#)] {
        let line = |(number, (time, message)): (usize, &(&str, Value))| {
            let record = json!({
                "type": message["role"], "sessionId": session, "cwd": "/kiln", "message": message,
                "uuid": format!("u{number}"), "timestamp": format!("2026-03-{time}:00Z"),
                "parentUuid": number.checked_sub(1).map(|it| format!("u{it}")),
            });
            format!("{record}\n")
        };
        let lines: String = messages[..count].iter().enumerate().map(line).collect();
        fs::write(folder.join(format!("{session}.jsonl")), lines + tail).unwrap();
    }
    fs::write(home.path().join("prices.json"), PRICES).unwrap();
    home
}

fn run(home: &TempDir, zone: &str, arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agentscroll"));
    command.args(arguments.split(' ')).args(["--home", "."]).current_dir(home).env_clear();
    let output = command.env("HOME", home.path()).env("TZ", zone).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn rows_are_joined_and_a_fork_pays_once() {
    use TableName::{Messages, Sessions, ToolCalls, Usage};
    let home = home();
    let tables = History::at(home.path()).tables().prices(Prices::from_json(PRICES).unwrap());
    for (table, name, expected) in [
        (Usage, "session_key", json!(["claude-code:a", "claude-code:b"])),
        (Usage, "estimated_cost", json!([11.0, null])),
        (Sessions, "messages", json!([3, 1])),
        (Sessions, "unpriced_models", json!([null, r#"["wheel-9"]"#])),
        (Messages, "is_prompt", json!([true, false, false, false, false, false, false])),
        (ToolCalls, "project", json!(["/kiln", "/kiln", "/kiln"])),
        (ToolCalls, "result", json!(["cracked", "cracked", null])),
        (ToolCalls, "status", json!(["error", "error", null])),
        (ToolCalls, "inherited", json!([false, true, false])),
    ] {
        let read = tables.read(table).unwrap();
        assert_eq!(json!(column(&read.batches, name)), expected, "{table}.{name}");
        assert_eq!(read.diagnostics.len(), 1, "{table}");
    }
}

#[test]
fn totals_equal_those_of_a_scan() {
    let history = History::at(FIXTURE);
    let totals = history.scan().unwrap().totals;
    let read = |name| history.tables().read(name).unwrap().batches;
    let together: Vec<_> = history.tables().batches(TableName::ALL).map(Result::unwrap).collect();
    for &name in TableName::ALL {
        let batches = together.iter().filter(|(it, _)| *it == name).map(|(_, it)| it.clone());
        let (alone, together) = (read(name), batches.collect::<Vec<_>>());
        // The sessions of one store come together in a second pass, so the order may differ.
        for field in name.schema().fields() {
            let [alone, together] = [&alone, &together].map(|batches| {
                let mut cells = column(batches, field.name());
                cells.sort_by_cached_key(Value::to_string);
                cells
            });
            assert_eq!(alone, together, "{name}.{}", field.name());
        }
    }
    let [sessions, usage, messages] =
        [TableName::Sessions, TableName::Usage, TableName::Messages].map(read);
    let tokens = &totals.usage;
    for (name, total) in
        [("input", tokens.input), ("cache_read", tokens.cache_read), ("output", tokens.output)]
    {
        for table in [&sessions, &usage] {
            assert_eq!(Some(column(table, name).iter().filter_map(Value::as_u64).sum()), total);
        }
    }
    let count = |name, value| column(&messages, name).iter().filter(|it| **it == value).count();
    assert_eq!(count("is_prompt", true) as u64, totals.prompts);
    assert_eq!(count("inherited", false) as u64, totals.messages);
    assert_eq!(column(&sessions, "agent").len() as u64, totals.sessions);
    let report = history.usage(GroupBy::Model, &Prices::new()).unwrap().totals.usage;
    assert_eq!((report.input, report.output), (tokens.input, tokens.output));
}

#[test]
fn usage_goes_by_the_local_day_and_names_what_has_no_price() {
    let home = home();
    let days = |zone| {
        let report: Value = serde_json::from_str(&run(&home, zone, "usage --json").1).unwrap();
        let groups = report["groups"].as_array().unwrap().iter();
        json!(groups.map(|it| [&it["key"], &it["usage"]["input"]]).collect::<Vec<_>>())
    };
    assert_eq!(days("UTC0"), json!([["2026-03-01", 10], ["2026-03-02", 10]]));
    assert_eq!(days("JST-9"), json!([["2026-03-02", 20]]));
    let (_, text) = run(&home, "UTC0", "usage --by model --prices prices.json");
    let rows = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_eq!(
        rows.skip(1).take(3).collect::<Vec<_>>(),
        ["kiln-1 10 - - 3 $11.00 -", "wheel-9 10 - - 3 no price -", "total 20 - - 6 $11.00+ -"]
    );
    assert_eq!(run(&home, "UTC0", "usage --strict").0, Some(1));
    assert_eq!(run(&home, "UTC0", "usage --prices gone.json").0, Some(1));
}

#[test]
fn parquet_has_a_file_for_each_table_even_an_empty_one() {
    let home = home();
    assert_eq!(run(&home, "UTC0", "export --format parquet").0, Some(2));
    assert_eq!(run(&home, "UTC0", "export --output out").0, Some(2));
    assert_eq!(run(&home, "UTC0", "export --format parquet --output out").0, Some(0));
    for (name, rows) in TableName::ALL.iter().zip([2, 7, 3, 2, 0]) {
        let file = fs::File::open(home.path().join(format!("out/{name}.parquet"))).unwrap();
        let reader = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        assert_eq!(reader.schema().fields(), name.schema().fields());
        assert_eq!(reader.build().unwrap().map(|it| it.unwrap().num_rows()).sum::<usize>(), rows);
    }
    assert_eq!(run(&home, "UTC0", "export --format parquet --output out --strict").0, Some(1));
}
