//! Writes a made-up database of Cursor's editor into a home folder. A seed always gives the same rows.
//!
//! Usage: `cargo run --release -p agentscroll-benches --bin cursor-store HOME [MEGABYTES] [SEED]`
//!
//! It prints the key of a conversation of median size, for `agentscroll show`.

use fastrand::Rng;
use rusqlite::Connection;
use serde_json::{Value, json};
use std::error::Error;
use std::path::{Path, PathBuf};

type Outcome<T> = Result<T, Box<dyn Error>>;

const WORKSPACES: usize = 20;

/// Conversations that are written in turns, so that their rows are not neighbours in the file.
const OPEN: usize = 4;

const WORDS: &str = "the kiln glaze ramp let fn return self cone shelf firing = { } ( ) -> clay \
    temperature \"bisque\" schedule if else for in // and of to Result<()> café";

/// Most members of a real bubble are empty.
const EMPTY: &str = "approximateLintErrors lints codebaseContextChunks commits pullRequests \
    attachedCodeChunks assistantSuggestedDiffs gitDiffs interpreterResults images attachedFolders \
    attachedFoldersNew userResponsesToSuggestedCodeBlocks suggestedCodeBlocks relevantFiles \
    diffsForCompressingFiles toolResults notepads capabilities multiFileLinterErrors diffHistories \
    recentLocationsHistory recentlyViewedFiles fileDiffTrajectories docsReferences webReferences \
    aiWebSearchResults attachedFoldersListDirResults humanChanges summarizedComposers cursorRules \
    contextPieces editTrailContexts allThinkingBlocks diffsSinceLastApply deletedFiles codeBlocks \
    supportedTools attachedFileCodeChunksMetadataOnly consoleLogs uiElementPicked knowledgeItems \
    documentationSelections externalLinks projectLayouts capabilityContexts todos";

struct Conversation {
    id: String,
    workspace: usize,
    created: i64,
    turns_left: usize,
    headers: Vec<Value>,
    size: usize,
}

struct Writer {
    database: Connection,
    random: Rng,
    /// Every text is a stretch of this.
    prose: String,
    now: i64,
    size: usize,
}

fn create(folder: &Path) -> Outcome<Connection> {
    let path = folder.join("state.vscdb");
    if path.exists() {
        return Err(format!("{} is there already", path.display()).into());
    }
    std::fs::create_dir_all(folder)?;
    let database = Connection::open(path)?;
    database.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
        CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);",
    )?;
    Ok(database)
}

impl Writer {
    fn id(&mut self) -> String {
        let hex = format!("{:032x}", self.random.u128(..));
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    /// Lengths are even on a logarithmic scale, so most texts are short.
    fn text(&mut self, least: f64, most: f64) -> String {
        let len = (least * (most / least).powf(self.random.f64())) as usize;
        let start = self.prose.floor_char_boundary(self.random.usize(..self.prose.len() - len));
        self.prose[start..self.prose.floor_char_boundary(start + len)].to_owned()
    }

    fn put(&mut self, chat: &mut Conversation, key: &str, value: &Value) -> Outcome<()> {
        let value = value.to_string();
        self.size += value.len();
        chat.size += value.len();
        let mut insert = self.database.prepare_cached("INSERT INTO cursorDiskKV VALUES (?, ?)")?;
        insert.execute([key, &value])?;
        Ok(())
    }

    fn bubble(&mut self, chat: &mut Conversation, kind: u8, own: Value) -> Outcome<String> {
        let id = self.id();
        self.now += self.random.i64(100..20_000);
        let time = agentscroll::Timestamp::from_millis(self.now);
        let mut bubble = json!({"_v": 3, "type": kind, "bubbleId": id, "createdAt": time, "text": "",
            "unifiedMode": 2, "tokenCount": {"inputTokens": 0, "outputTokens": 0}});
        EMPTY.split_whitespace().for_each(|key| bubble[key] = json!([]));
        for (key, value) in own.as_object().into_iter().flatten() {
            bubble[key] = value.clone();
        }
        chat.headers.push(json!({"bubbleId": id, "type": kind}));
        self.put(chat, &format!("bubbleId:{}:{id}", chat.id), &bubble).map(|()| id)
    }

    fn tool(&mut self, response: &str) -> Value {
        let path = format!("src/glaze_{}.rs", self.random.u8(..));
        let (tool, name, arguments, result) = match self.random.u8(..10) {
            0..4 => (
                40,
                "read_file",
                json!({"target_file": path}),
                json!({"contents": self.text(5e2, 4e4)}),
            ),
            4..6 => (
                41,
                "grep",
                json!({"pattern": "cone"}),
                json!({"success": {"content": self.text(2e2, 8e3)}}),
            ),
            6 => (
                9,
                "codebase_search",
                json!({"query": "ramp"}),
                json!({"codeResults": [self.text(2e4, 1e5)]}),
            ),
            7 => {
                let result =
                    json!({"output": self.text(50.0, 2e4), "exitCode": self.random.u8(..8) / 7});
                (15, "run_terminal_cmd", json!({"command": "cargo test"}), result)
            }
            _ => {
                let [old, new, diff] = [(); 3].map(|()| self.text(1e2, 4e3));
                let arguments = json!({"file_path": path, "old_string": old, "new_string": new});
                (
                    38,
                    "search_replace",
                    arguments,
                    json!({"diff": {"chunks": [{"diffString": diff}]}}),
                )
            }
        };
        json!({"capabilityType": 15, "toolFormerData": {"tool": tool, "name": name,
            "toolCallId": self.id(), "modelCallId": response, "status": "completed",
            "rawArgs": arguments.to_string(), "params": arguments.to_string(), "result": result.to_string()}})
    }

    fn turn(&mut self, chat: &mut Conversation) -> Outcome<()> {
        let prompt = json!({"text": self.text(30.0, 1500.0), "requestId": self.id(),
            "modelInfo": {"modelName": "gpt-5"}});
        let prompt = self.bubble(chat, 1, prompt)?;
        let context =
            json!({"gitStatusRaw": "On branch main\n", "projectLayouts": [self.text(4e3, 2e4)]});
        self.put(chat, &format!("messageRequestContext:{}:{prompt}", chat.id), &context)?;
        for _ in 0..self.random.usize(..10) {
            let thinking = json!({"text": self.text(1e2, 3e3), "signature": self.text(2e2, 2e3)});
            self.bubble(chat, 2, json!({"capabilityType": 30, "thinking": thinking}))?;
            let (text, response) = (self.text(50.0, 400.0), self.id());
            self.bubble(chat, 2, json!({"text": text}))?;
            for _ in 0..self.random.usize(1..4) {
                let tool = self.tool(&response);
                self.bubble(chat, 2, tool)?;
            }
        }
        let (input, output) = (self.random.u32(9_000..150_000), self.random.u32(100..6_000));
        let reply = json!({"text": self.text(2e2, 4e3), "tokenCount": {"inputTokens": input, "outputTokens": output}});
        self.bubble(chat, 2, reply)?;
        let (key, files) = (format!("checkpointId:{}:{}", chat.id, self.id()), self.text(5e2, 3e4));
        self.put(chat, &key, &json!({"files": [files]}))
    }

    fn open(&mut self) -> Conversation {
        let (id, workspace) = (self.id(), self.random.usize(..WORKSPACES));
        let turns_left = 21_f64.powf(self.random.f64()) as usize;
        Conversation { id, workspace, created: self.now, turns_left, headers: Vec::new(), size: 0 }
    }

    fn close(&mut self, chat: &mut Conversation) -> Outcome<()> {
        let composer = json!({"_v": 10, "composerId": chat.id, "name": self.text(15.0, 40.0),
            "createdAt": chat.created, "lastUpdatedAt": self.now, "status": "completed",
            "fullConversationHeadersOnly": std::mem::take(&mut chat.headers), "usageData": {},
            "modelConfig": {"modelName": "gpt-5"}, "speculativeSummarizationEncryptionKey": self.id(),
            "originalFileStates": {"file:///src/glaze.rs": {"content": self.text(2e3, 2e5)}}});
        self.put(chat, &format!("composerData:{}", chat.id), &composer)
    }
}

/// Only the database of its workspace says where a conversation belongs.
fn write_workspaces(user: &Path, chats: &[Conversation]) -> Outcome<()> {
    for number in 0..WORKSPACES {
        let folder = user.join(format!("workspaceStorage/{number:032x}"));
        let own = chats.iter().filter(|chat| chat.workspace == number);
        let own: Vec<_> =
            own.map(|it| json!({"composerId": it.id, "createdAt": it.created})).collect();
        let insert = "INSERT INTO ItemTable VALUES ('composer.composerData', ?)";
        create(&folder)?.execute(insert, [json!({"allComposers": own}).to_string()])?;
        let workspace = json!({"folder": format!("file:///home/dev/projects/kiln-{number}")});
        std::fs::write(folder.join("workspace.json"), workspace.to_string())?;
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1);
    let home =
        PathBuf::from(arguments.next().ok_or("usage: cursor-store HOME [MEGABYTES] [SEED]")?);
    let megabytes: usize = arguments.next().map_or(Ok(2000), |it| it.parse())?;
    let mut random = Rng::with_seed(arguments.next().map_or(Ok(1), |it| it.parse())?);

    let words: Vec<_> = WORDS.split_whitespace().collect();
    let word =
        |_| [words[random.usize(..words.len())], if random.u8(..9) == 0 { "\n    " } else { " " }];
    let prose = (0..200_000).flat_map(word).collect();
    let user = home.join(".config/Cursor/User");
    let database = create(&user.join("globalStorage"))?;
    let mut writer = Writer { database, random, prose, now: 1_767_225_600_000, size: 0 };

    writer.database.execute_batch("BEGIN")?;
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    // Keys, the index and pages that are not full add about a seventh.
    while writer.size < megabytes * 875_000 {
        open.resize_with(OPEN, || writer.open());
        let mut chat = open.swap_remove(writer.random.usize(..OPEN));
        writer.turn(&mut chat)?;
        chat.turns_left -= 1;
        if chat.turns_left > 0 {
            open.push(chat);
        } else {
            writer.close(&mut chat)?;
            closed.push(chat);
        }
    }
    // One that never got a turn would be no session.
    open.retain(|chat| !chat.headers.is_empty());
    open.iter_mut().try_for_each(|chat| writer.close(chat))?;
    closed.append(&mut open);
    writer.database.execute_batch("COMMIT; PRAGMA journal_mode = WAL")?;
    write_workspaces(&user, &closed)?;

    closed.sort_by_key(|chat| chat.size);
    eprintln!("{} conversations", closed.len());
    println!("cursor:{}", closed.get(closed.len() / 2).ok_or("the size is too small")?.id);
    Ok(())
}
