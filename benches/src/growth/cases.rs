//! The inputs that grow.

use crate::links::{STORES, Store};
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

/// Fills a home with the case at a size, and gives the prompts that it should count.
type Writer = Box<dyn Fn(&Path, usize) -> Result<usize>>;

pub struct Case {
    pub name: String,
    /// The usual one.
    pub size: usize,
    pub write: Writer,
}

pub fn all() -> Vec<Case> {
    let copilot = |name: &str, size, write: fn(&Path, usize) -> Result<usize>| Case {
        name: format!("copilot-chat: {name}"),
        size,
        write: Box::new(write),
    };
    let mut cases = vec![
        copilot("sessions", 1000, sessions),
        copilot("requests", 2000, requests),
        copilot("log entries", 20_000, entries),
        copilot("kB in one request", 25_000, large_request),
        copilot("kB in a per-byte image", 2000, per_byte_image),
    ];
    cases.extend(STORES.iter().flat_map(linked));
    cases
}

/// What a case is called, the parent of each prompt, and how many of so many prompts count.
type Shape = (&'static str, fn(usize) -> Option<usize>, fn(usize) -> usize);

fn linked(store: &'static Store) -> Vec<Case> {
    let chain: fn(usize) -> _ = |at| at.checked_sub(1);
    let star: fn(usize) -> _ = |at| (at > 0).then_some(0);
    let (size, shapes): (_, &[Shape]) = match store.name {
        // Its links point the other way.
        "atif" => (500, &[("sessions", |_| None, |all| all), ("nested subagents", chain, |_| 1)]),
        "copilot-subagents" => {
            (500, &[("subagents", star, |_| 1), ("nested subagents", chain, |_| 1)])
        }
        // Its chats hang on a main one that is missing, which `--strict` refuses.
        "agents-window" => (500, &[("sessions", |_| None, |all| all)]),
        _ if store.joins_sessions => (
            500,
            &[
                ("sessions", |_| None, |all| all),
                ("subagents", star, |_| 1),
                ("nested subagents", chain, |_| 1),
            ],
        ),
        // They keep no branches.
        "codebuddy" => (10_000, &[("messages", chain, |all| all)]),
        _ => (10_000, &[("messages", chain, |all| all), ("branches", star, |_| 2)]),
    };
    let case = |&(name, parent, prompts): &Shape| Case {
        name: format!("{}: {name}", store.name),
        size,
        write: Box::new(move |home, size| {
            store.write(home, &(0..size).map(parent).collect::<Vec<_>>());
            Ok(prompts(size))
        }),
    };
    shapes.iter().map(case).collect()
}

/// A log of Copilot Chat, with its first entry.
fn log(home: &Path, id: usize) -> Result<BufWriter<File>> {
    let folder = home.join(".config/Code/User/workspaceStorage/w/chatSessions");
    std::fs::create_dir_all(&folder)?;
    let mut out = BufWriter::new(File::create(folder.join(format!("{id}.jsonl")))?);
    writeln!(out, r#"{{"kind":0,"v":{{"version":3,"sessionId":"{id}","requests":[]}}}}"#)?;
    Ok(out)
}

/// Pushes a request, to which `more` adds members.
fn request(
    out: &mut impl Write,
    id: usize,
    more: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    write!(
        out,
        r#"{{"kind":2,"k":["requests"],"v":[{{"requestId":"r{id}","message":{{"text":"Fire {id}"}}"#
    )?;
    more(out)?;
    writeln!(out, "}}]}}")?;
    out.flush()
}

fn sessions(home: &Path, count: usize) -> Result<usize> {
    (0..count).try_for_each(|id| request(&mut log(home, id)?, id, |_| Ok(()))).map(|()| count)
}

fn requests(home: &Path, count: usize) -> Result<usize> {
    let mut out = log(home, 0)?;
    let answer = |out: &mut dyn Write| write!(out, r#","response":[{{"value":"Done."}}]"#);
    (0..count).try_for_each(|id| request(&mut out, id, answer)).map(|()| count)
}

fn call(number: usize, output: &str) -> String {
    format!(
        r#"{{"kind":"toolInvocationSerialized","toolId":"read_file","toolCallId":"c{number}","isComplete":true,"resultDetails":{{"input":"{{}}","output":[{{"type":"embed","isText":true,"value":"{output}"}}]}}}}"#
    )
}

/// One response that grows part by part, and has each part rewritten once.
fn entries(home: &Path, count: usize) -> Result<usize> {
    let mut out = log(home, 0)?;
    request(&mut out, 0, |_| Ok(()))?;
    for entry in 0..count {
        let (at, part) = (entry / 2, call(entry / 2, "Read."));
        writeln!(out, r#"{{"kind":2,"k":["requests",0,"response"],"i":{at},"v":[{part}]}}"#)?;
    }
    out.flush().map(|()| 1)
}

/// Calls whose results are 50 kB each.
fn large_request(home: &Path, kb: usize) -> Result<usize> {
    let output = "Cone six. ".repeat(5000);
    let response = |out: &mut dyn Write| {
        write!(out, r#","response":[{{"value":"Reading."}}"#)?;
        (0..kb / 50).try_for_each(|number| write!(out, ",{}", call(number, &output)))?;
        write!(out, "]")
    };
    request(&mut log(home, 0)?, 0, response).map(|()| 1)
}

/// JavaScript writes a typed array as an object with a member for each byte.
fn per_byte_image(home: &Path, kb: usize) -> Result<usize> {
    let image = |out: &mut dyn Write| {
        write!(
            out,
            r#","variableData":{{"variables":[{{"kind":"image","name":"a.png","value":{{"0":137"#
        )?;
        (1..kb * 1000).try_for_each(|at| write!(out, r#","{at}":{}"#, at % 251))?;
        write!(out, "}}}}]}}")
    };
    request(&mut log(home, 0)?, 0, image).map(|()| 1)
}
