//! What editors, shells and tools do to a file that is sound changes nothing that is read from it.

use crate::common::Home;
use crate::trial::json::{self, Node};
use crate::trial::{
    Exception, Failures, Form, Outcome, Piece, draw, each_piece, each_source, stores,
};
use agentscroll::Reader;

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[derive(Clone, Copy, Default)]
struct Style {
    indent: Option<&'static str>,
    /// What follows a comma and a colon.
    space: &'static str,
    order: Option<Order>,
}

type Order = fn(&mut [(String, String)]);

fn written(node: &Node, text: &str, style: Style, depth: usize) -> String {
    if node.children.is_empty() {
        return text[node.span.clone()].to_owned();
    }
    let (open, close) = (&text[node.span.start..][..1], &text[node.span.end - 1..][..1]);
    let child = |it: &Node| (text[it.key.clone()].to_owned(), written(it, text, style, depth + 1));
    let mut children: Vec<_> = node.children.iter().map(child).collect();
    style.order.filter(|_| open == "{").into_iter().for_each(|order| order(&mut children));
    let line = |depth| style.indent.map(|it| format!("\n{}", it.repeat(depth))).unwrap_or_default();
    let colon = if open == "{" { format!(":{}", style.space) } else { String::new() };
    let children: Vec<_> = children
        .iter()
        .map(|(key, value)| format!("{}{key}{colon}{value}", line(depth + 1)))
        .collect();
    let comma = if style.indent.is_some() { ",".to_owned() } else { format!(",{}", style.space) };
    format!("{open}{}{}{close}", children.join(&comma), line(depth))
}

fn escaped(text: &str, escapes: fn(char) -> bool) -> String {
    let escape = |it: char| match escapes(it) {
        true => it.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => it.to_string(),
    };
    text.chars().map(escape).collect()
}

fn variants(piece: &Piece, text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let mut all: Vec<(_, Vec<u8>)> = Vec::new();
    let crlf = text.replace("\r\n", "\n").replace('\n', "\r\n");
    if !piece.is_cell() {
        all.extend([
            ("BOM", format!("\u{feff}{text}").into()),
            ("CRLF", crlf.clone().into()),
            (
                "UTF-16 from PowerShell",
                utf16(&format!("{}\r\n", crlf.trim_end_matches(['\r', '\n'])), u16::to_le_bytes),
            ),
            ("UTF-16, big-endian", utf16(text, u16::to_be_bytes)),
            ("no final newline", text.trim_end_matches('\n').into()),
            ("blank lines around", format!("\n\n{text}\n \n").into()),
        ]);
        if piece.form == Form::Text {
            all.push(("CR", text.replace('\n', "\r").into()));
        } else {
            all.push(("blank lines between", text.replace('\n', "\n\n").into()));
        }
    }
    if piece.is_json() {
        let roots = json::nodes(text.as_bytes());
        let styled = |style| -> Vec<u8> {
            roots.iter().flat_map(|it| (written(it, text, style, 0) + "\n").into_bytes()).collect()
        };
        let (compact, spaced) = (Style::default(), Style { space: " ", ..Style::default() });
        all.extend([
            ("compact", styled(compact)),
            ("spaced as by Python", styled(spaced)),
            ("indented", styled(Style { indent: Some("  "), ..spaced })),
            ("indented with tabs", styled(Style { indent: Some("\t"), ..spaced })),
            ("keys sorted", styled(Style { order: Some(<[_]>::sort), ..compact })),
            ("keys reversed", styled(Style { order: Some(<[_]>::reverse), ..compact })),
            ("markup escaped", escaped(text, |it| "<>&'".contains(it)).into()),
        ]);
    }
    all
}

const CONTENT: &[Exception] = &[
    (
        "The id of a message is its line's number.",
        &[".aider.chat.history.md*: blank lines", ".events*: blank lines"],
    ),
    ("Results are members of an object, and keep its order.", &["threads.data 1: keys reversed"]),
];

#[test]
fn another_spelling_reads_the_same() {
    each_piece(CONTENT, |trial| {
        let piece = trial.piece;
        let Ok(text) = str::from_utf8(&piece.bytes) else { return };
        if piece.form == Form::Binary {
            return;
        }
        let all = variants(piece, text);
        for (name, bytes) in trial.draw(all) {
            trial.note(name, "", trial.read(&bytes).reads_like(trial.clean));
        }
        if piece.is_json() && piece.is_source {
            let accented = text.replace(" the ", " thé 窯 😀 ").replace("kiln", "kïln");
            let ascii = escaped(&accented, |it| !it.is_ascii());
            let verdict = trial.read(ascii.as_bytes()).reads_like(&trial.read(accented.as_bytes()));
            trial.note("non-ASCII escaped", "", verdict);
        }
    });
}

/// Detection looks at the start of a file first, and here that is all one member.
#[test]
fn a_document_is_known_by_members_that_come_late() {
    each_source(&[], |trial| {
        let piece = trial.piece;
        if piece.form == Form::Document && piece.bytes[0] == b'{' {
            let member = format!("\"{}\":\"{}\",", json::NEW, "x".repeat(300_000));
            let outcome = trial.read(&json::spliced(&piece.bytes, 1..1, member));
            trial.note("late", "", outcome.reads_like(trial.clean));
        }
    });
}

const ODD_NAME: &str = "my é 窯 100% %41?mode=rw&x#1 [a]";

#[test]
fn a_store_reads_the_same_under_any_path() {
    let mut failures = Failures::default();
    for store in stores() {
        let name = if cfg!(windows) { ODD_NAME.replace('?', "") } else { ODD_NAME.to_owned() };
        let (moved, clean) = (Home::new(), store.read());
        for file in &store.files {
            moved.write(&format!("{name}/{file}"), std::fs::read(store.home.path(file)).unwrap());
        }
        let (old, new) = (store.home.path(""), moved.path(&format!("{name}/")));
        let verdict = store.read_at(&new).moved(&new, &old).reads_like(&clean);
        failures.note(store.files[0].clone(), verdict);
    }
    failures.assert_none_but(&[("A session's id has a digest of its folder.", &[".aider.chat"])]);
}

const NAME: &[Exception] = &[
    ("Only its name tells Kilo's database from OpenCode's.", &["kilo.db"]),
    (
        "Only under its own name is a file taken to lie in its place.",
        &[".aider.chat", "CodeBuddyIDE"],
    ),
    ("The name is the id of a subagent or a task.", &["agent-c4e7", "7a9f02.jsonl", ".matterhorn"]),
];

/// The file is taken out of its store, so its name is all that differs.
#[test]
fn a_file_reads_the_same_under_any_name() {
    let (mut failures, mut random) = (Failures::default(), fastrand::Rng::with_seed(9));
    for store in stores() {
        for source in &store.sources {
            let bytes = std::fs::read(&source.path).unwrap();
            let home = Home::new();
            let read = |name: &str| {
                let path = home.write(name, &bytes);
                let sessions = Reader::new().threads(1).read_all(&path);
                std::fs::remove_file(path).unwrap();
                Outcome::of_sessions(sessions)
            };
            let own = source.path.file_name().unwrap().to_str().unwrap();
            let (stem, extension) = own.rsplit_once('.').unwrap_or((own, ""));
            let (clean, odd) = (read(own), ODD_NAME.replace('?', ""));
            for (how, name) in draw(
                &mut random,
                [
                    ("upper case", format!("{stem}.{}", extension.to_uppercase())),
                    ("renamed", format!("{odd}.{extension}")),
                    ("no extension", "copy".to_owned()),
                    ("another extension", format!("{own}.txt")),
                    ("named as a document", "copy.json".to_owned()),
                    ("named as a log", "copy.jsonl".to_owned()),
                ],
            ) {
                let name_of_case = format!("{}: {how}", source.path.display());
                failures.note(name_of_case, read(&name).reads_like(&clean));
            }
        }
    }
    failures.assert_none_but(NAME);
}
